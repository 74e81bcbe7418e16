"""These tests run on the real cuPyNumeric, in the environment that `make test-cupynumeric` makes.
It comes first on PATH, so a RUN's `python` is that one."""

import os
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.recipes import targets
from tests.verify.conftest import pair, repo, scratch, verdict

__all__ = ["pair", "repo", "scratch", "verdict"]


@pytest.fixture(scope="session")
def cupynumeric_python():
    python = Path(
        os.environ.get("NUMLIFT_CUPYNUMERIC_VENV", ROOT / ".venv-cupynumeric"), "bin/python"
    )
    if not python.exists():
        pytest.skip(f"{python} is missing: run `make test-cupynumeric`")
    return python


@pytest.fixture(autouse=True)
def cupynumeric_first(isolated_environment, monkeypatch, cupynumeric_python):
    for name in list(os.environ):
        if name.startswith(("LEGATE_", "CUPYNUMERIC_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{cupynumeric_python.parent}{os.pathsep}{os.environ['PATH']}")


def legate_environment(cpus):
    """Arrays of two elements are already split, so that small tests meet distribution."""
    return {
        "LEGATE_AUTO_CONFIG": "0",
        "REALM_SYNTHETIC_CORE_MAP": "",
        "LEGATE_CONFIG": f"--cpus {cpus} --utility 1 --sysmem 2000 --min-cpu-chunk 2",
    }


@pytest.fixture
def on_cupynumeric(cupynumeric_python, tmp_path):
    """Runs a program's text, or the file at a Path, without numlift. Gives what it printed."""

    def run(source, *arguments, cpus=2, cwd=tmp_path, env=None):
        env = {**legate_environment(cpus), **(env or {})}
        printed = targets.output_of(cupynumeric_python, source, *arguments, cwd=cwd, env=env)
        return "".join(line for line in printed.splitlines(True) if not line.startswith("[0 - "))

    return run
