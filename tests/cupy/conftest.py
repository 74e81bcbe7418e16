"""These tests run on the real CuPy: on the stand-in device that `make test-cupy` installs, or under
the interpreter in NUMLIFT_CUPY_PYTHON, which `make test-gpu` sets. It comes first on PATH, so a
RUN's `python` is that one."""

import functools
import os
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.recipes import targets
from tests.verify.conftest import pair, repo, scratch, verdict

__all__ = ["pair", "repo", "scratch", "verdict"]

GIVEN_PYTHON = os.environ.get("NUMLIFT_CUPY_PYTHON")
STAND_IN_VENV = ROOT / ".venv-cupy"


@pytest.fixture(scope="session")
def cupy_python():
    python = Path(GIVEN_PYTHON or STAND_IN_VENV.resolve() / "bin/python")
    if not python.exists():
        pytest.skip(f"{python} is missing: run `make test-cupy`")
    return python


@pytest.fixture(scope="session")
def is_stand_in(cupy_python):
    program = "import sys; print('simulated_device' in sys.modules)"
    return targets.output_of(cupy_python, program, cwd=ROOT) == "True\n"


@pytest.fixture
def only_stand_in(is_stand_in):
    if not is_stand_in:
        pytest.skip("needs the stand-in device")


@pytest.fixture(autouse=True)
def cupy_first(isolated_environment, monkeypatch, cupy_python, tmp_path_factory):
    """Each test has a home of its own, where CuPy would compile every kernel anew."""
    cache = (
        tmp_path_factory.getbasetemp() if GIVEN_PYTHON else cupy_python.parents[1]
    ) / "cupy_cache"
    cache.mkdir(exist_ok=True)
    monkeypatch.setenv("CUPY_CACHE_DIR", str(cache))
    monkeypatch.setenv("PATH", f"{cupy_python.parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def on_numpy(cupy_python, tmp_path):
    return functools.partial(targets.output_of, cupy_python, cwd=tmp_path)


def cupy_environment(shuffle=True):
    """Precompiled headers halve the cost of each new kernel."""
    return {"CUPY_NVRTC_USE_PCH": "1", "SIMULATOR_SHUFFLE": str(int(shuffle))}


@pytest.fixture
def on_cupy(cupy_python, tmp_path):
    """Runs a program's text, or the file at a Path, without numlift. Gives what it printed."""

    def run(source, *arguments, shuffle=True, cwd=tmp_path, env=None):
        settings = cupy_environment(shuffle)
        return targets.output_of(
            cupy_python, source, *arguments, cwd=cwd, env=settings | (env or {})
        )

    return run


@pytest.fixture
def results_of(on_cupy, tmp_path):
    """Runs many programs in one process, and gives each one's `result` with NumPy's arrays."""
    return functools.partial(targets.results_on, on_cupy, "cupy", tmp_path)
