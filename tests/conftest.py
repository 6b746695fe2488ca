"""Fixtures for all tests."""

import json
import os
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

from chipplace_agents.cli import main
from chipplace_env import ChipplaceError
from chipplace_env.designs import catalog

os.environ["MPLBACKEND"] = "Agg"
DEFAULT_DATA_DIRECTORY = Path(__file__).parents[2] / "shared" / "designs"


@pytest.fixture
def public_benchmark(monkeypatch):
    """A function that locates a public benchmark by `name`, or skips the test if it is missing.

    It returns a catalog name unchanged, and a file name as a path. It searches the catalog's
    directories: CHIPPLACE_DATA, which defaults to ../shared/designs, and the download cache.
    """
    data_directory = os.environ.get("CHIPPLACE_DATA") or str(DEFAULT_DATA_DIRECTORY)
    monkeypatch.setenv("CHIPPLACE_DATA", data_directory)

    def locate_benchmark(name):
        with suppress(KeyError, ChipplaceError):
            return catalog.locate_design_files(name) and name
        for directory in catalog.list_search_directories():
            for path in (directory / name, directory / f"{name}.xz"):
                if path.exists():
                    return path
        pytest.skip(f"{name} was not found: fetch the public designs, or set CHIPPLACE_DATA")

    return locate_benchmark


@pytest.fixture
def cli():
    """A function that runs a chipplace command with `--json`, and returns the parsed output.

    With `expect_error=True`, it asserts that the command fails, and returns its stderr instead.
    """

    def run_command(*arguments, expect_error=False):
        result = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
        assert (result.exit_code != 0) == expect_error, result.output
        return result.stderr if expect_error else json.loads(result.stdout)

    return run_command
