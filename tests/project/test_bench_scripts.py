"""The scripts in bench/ whose own C calls into an output, and so breaks when outputs change."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).resolve().parents[2] / "bench"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "subject", "row"),
    [
        ("inversion.py", "2^61 - 1", r"Gonda et al\. +[\d,]+ cycles"),
        ("inversion.py", "2^128 - 173", r"Kaliski, whole numbers +[\d,]+ cycles"),
        ("glv.py", "secp256k1", r"secp256k1( +[\d.]+ X){3}"),
        ("stack.py", "secp128r1", r"secp128r1( +\d+\.\d){4}"),
    ],
)
def test_a_script_runs_and_prints_its_row(script, subject, row):
    printed = subprocess.check_output([sys.executable, BENCH / script, subject], text=True)
    assert re.search(row, printed)
