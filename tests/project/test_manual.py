"""The manual's commands run, and print what it shows.

A page's commands run in order, in an empty folder. They are the lines of `sh` blocks, the lines
after `$` in any block, and lines that start with `mumford`. What follows a `$` line is the start of
its output, where `...` stands for any lines. Without --thorough, slow commands are only parsed.

Running this file as a script rewrites the excerpts of dumps in docs/architecture.md.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
import typer

from mumford import cli
from mumford.curves import load_curve
from mumford.driver.library import generate
from mumford.driver.pipeline import PIPELINE, dump_stage
from mumford_core.language import load_formula
from mumford_core.options import Options

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ARCHITECTURE = ROOT / "docs/architecture.md"
# A comment gives an excerpt's stage, its part of the dump, a text in its first line and its length.
EXCERPT = re.compile(r'(?ms)^(<!-- dump (\w+) (\S+) "([^"]+)" (\d+) -->\n```\n).*?^```')
# Commands that start otherwise install something, or change the checkout.
PROGRAMS = ("mumford", "sage", "cc", "cat", "sed", "echo", "./")
QUICK = re.compile(r"mumford (cost|list|verify \S+\.fml)\b")
# Each of these takes minutes and reads no file, so it is a case of its own.
WHOLE_BENCHMARK = re.compile(r"(mumford bench(?: --all)?) *(?:#|$)")
DOUBLING = """\
compute M = 3(X1^2 - Z1^4)
compute S = 4 X1 Y1^2
compute X3 = M^2 - 2 S
compute Y3 = M(S - X3) - 8 Y1^4
compute Z3 = 2 Y1 Z1
"""
MONTGOMERY_DOUBLING = """\
formula g1/montgomery-xz/dbl-mine
(X3, Z3) = 2 * (X1, Z1)
X3 = (X1^2 - Z1^2)^2
Z3 = 4*X1*Z1*(X1^2 + a*X1*Z1 + Z1^2)
guard Z3 != 0
"""


def commands(page):
    """Each command, with the output that the page shows."""
    found = []
    for language, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text()):
        text = block.replace("\\\n", " ").replace(".venv/bin/", "")
        if text.startswith("$ "):
            found += re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text)
        elif language == "sh" or text.startswith("mumford "):
            lines = re.finditer(r"(?m)^[^#\n].*?(<<'(\w+)'\n(?s:.*?)^\2)?$", text)
            found += [(line[0], "") for line in lines]
    return found


def arguments(command):
    """Return the arguments of a command that only calls Mumford, or else None."""
    words = shlex.split(command, comments=True) if command.startswith("mumford ") else ["|"]
    return None if {"|", ">", ">>", "&&"} & set(words) else words[1:]


def provide(folder):
    """The files that pages take the reader to have."""
    example = re.search(r"(?s)```toml\n(.*?)```", (ROOT / "docs/curves.md").read_text())[1]
    files = {
        "curve.toml": example,
        "my.fml": load_formula("g1/jacobian/dbl-a3").path.read_text(),
        "my-add.fml": load_formula("g1/affine/add").path.read_text(),
        "my-montgomery-doubling.fml": MONTGOMERY_DOUBLING,
        "some-file": DOUBLING,
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    if data := os.environ.get("MUMFORD_TEST_DATA"):
        (folder / "efd").symlink_to(Path(data) / "efd")


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Mumford runs in this process, which starts Sage only once."""
    provide(tmp_path)
    monkeypatch.chdir(tmp_path)
    prelude = (
        f'mumford() {{ {sys.executable} -m mumford "$@"; }}; sage() {{ {sys.executable} "$@"; }}'
    )

    def call(command, shown):
        if (words := arguments(command)) is None:
            status = subprocess.run(["bash", "-ec", f"{prelude}\n{command}"]).returncode
        else:
            monkeypatch.setattr(sys, "argv", ["mumford", *words])
            with pytest.raises(SystemExit) as stop:
                cli.main()
            status = stop.value.code or 0
        out, error = capfd.readouterr()
        if status == 3:
            pytest.skip(error)
        assert status == bool(re.match("refuted|generic", shown)), (command, out, error)
        lines = ("(?:.*\n)*" if x == "..." else f"{re.escape(x)}\n" for x in shown.splitlines())
        assert re.match("".join(lines), out), f"$ {command}\n{out}"

    return call


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_parses_and_the_quick_ones_run(page, run):
    group, targets = typer.main.get_command(cli.app), (ROOT / "Makefile").read_text()
    for command, shown in commands(page):
        if (words := arguments(command)) and not words[0].startswith("-"):
            context = group.make_context("mumford", words)
            group.commands[words[0]].make_context(words[0], context.args, context)
        if target := re.match(r"make ([a-z-]+)", command):
            assert f"\n{target[1]}:" in targets
        if QUICK.match(command) and not page.name.startswith("first-"):
            run(command, shown)


@pytest.mark.skipif(not shutil.which("cc"), reason="cc is not installed")
def test_a_first_formula_goes_from_paper_to_kernel(run):
    *steps, last = commands(ROOT / "docs/first-formula.md")
    assert steps[-1][0] == "./double" and last[0] == "mumford check out"
    for command, shown in steps:
        run(command, shown)


def test_a_first_kernel_is_refuted_mended_and_proved(run):
    for command, shown in commands(ROOT / "docs/first-kernel.md")[:4]:
        run(command, shown)
    assert shown.startswith("proved")


@pytest.mark.thorough
@pytest.mark.parametrize("page", [x for x in PAGES if commands(x)], ids=lambda page: page.name)
def test_every_command_runs(page, run):
    for command, shown in commands(page):
        has_data = " efd/" not in command or Path("efd").exists()
        left_out = "--install-completion" in command or WHOLE_BENCHMARK.match(command)
        if command.startswith(PROGRAMS) and has_data and not left_out:
            run(command, shown)


def whole_benchmarks():
    found = ((WHOLE_BENCHMARK.match(x), shown) for page in PAGES for x, shown in commands(page))
    return sorted({(match[1], shown) for match, shown in found if match})


@pytest.mark.thorough
@pytest.mark.parametrize(("command", "shown"), whole_benchmarks())
def test_each_whole_benchmark_of_the_manual_runs(command, shown, run):
    run(command, shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    def headings(path):
        titles = re.findall(r"(?m)^#+ (.*)", path.read_text())
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "code", page.read_text())
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in headings(target)), (name, anchor)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_source_file_that_a_page_names_exists(page):
    """A page may leave out the start of a path, as in `driver/pipeline.py`."""
    folders = ("generator", "verify", "runtime", "templates", "bench", "fuzz", "tests")
    sources = [x.as_posix() for folder in folders for x in (ROOT / folder).rglob("*")]
    named = re.findall(r"`((?:\w+/)+[\w.]+\.(?:py|proc|j2)|runtime/[\w./]+\w)`", page.read_text())
    assert not [name for name in named if not any(x.endswith(f"/{name}") for x in sources)]


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\]\((docs/[\w-]+\.md)", PAGES[0].read_text()))
    assert linked == {f"docs/{page.name}" for page in PAGES[1:]}


def with_current_excerpts(text):
    """Compile the page's example once, and fill each excerpt from the dump that it names."""
    (command,) = (x for x, _ in commands(ARCHITECTURE) if "--dump" in x)
    _, equation, *words = arguments(command)
    flags = dict(zip(words[::2], words[1::2], strict=True))
    options = Options(formulas=(flags["--formula"],), features=(flags["--features"],))
    build = generate(load_curve(equation, flags["--field"]), options).build

    def excerpt(match):
        head, stage, part, start, length = match.groups()
        lines = dump_stage(build, stage).split(f"== {part}\n")[1].splitlines()
        first = next(i for i, line in enumerate(lines) if start in line)
        return head + dedent("\n".join(lines[first : first + int(length)])).rstrip() + "\n```"

    return EXCERPT.sub(excerpt, text)


def test_the_architecture_page_shows_a_current_dump_of_every_stage():
    text = ARCHITECTURE.read_text()
    assert [match[2] for match in EXCERPT.finditer(text)] == [stage.name for stage in PIPELINE]
    assert text == with_current_excerpts(text), f"refresh the page with: python {__file__}"


if __name__ == "__main__":
    ARCHITECTURE.write_text(with_current_excerpts(ARCHITECTURE.read_text()))
