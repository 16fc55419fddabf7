# `make` sets up, proves, generates and benchmarks. `make test` runs every check.
PYTHON ?= python3
BIN := .venv/bin
MUMFORD := $(BIN)/mumford
READY := .venv/.ready
SHOWCASE := brainpoolP256r1 generic1271 g3-sutherland61

.PHONY: all proofs generated bench test lint test-database papers clean
.NOTPARALLEL:

all: proofs generated bench

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[sage,dev]'
	touch $@

proofs: $(READY)
	$(MUMFORD) verify

generated: $(READY)
	for curve in $(SHOWCASE); do $(MUMFORD) generate $$curve -o generated/$$curve || exit; done

bench: $(READY)
	for curve in $(SHOWCASE); do $(MUMFORD) check generated/$$curve || exit; done
	$(MUMFORD) bench

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint
	$(BIN)/pytest -q -n auto --dist loadfile

# Imports and judges the whole Explicit-Formulas Database; needs MUMFORD_TEST_DATA.
test-database: $(READY)
	MUMFORD_WHOLE_DATABASE=1 $(BIN)/pytest -q tests/test_import.py

# The experiments of the four papers, into build/papers. ARGS may be --quick, or name papers.
papers: $(READY)
	$(BIN)/python bench/papers $(ARGS)

clean:
	rm -rf .venv .hypothesis .mypy_cache .pytest_cache .ruff_cache
