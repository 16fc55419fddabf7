import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def test_data():
    """The folder of outside vectors, curves and database formulas."""
    folder = os.environ.get("MUMFORD_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("MUMFORD_TEST_DATA does not name the folder of outside test data")
    return Path(folder)


@pytest.fixture(scope="session")
def cli():
    """Run the `mumford` command as a user does."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "mumford", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run
