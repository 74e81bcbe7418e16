"""What every test of the built program shares."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def numlift_path():
    path = Path(os.environ.get("NUMLIFT", ROOT / "build" / "numlift")).resolve()
    if not os.access(path, os.X_OK):
        pytest.exit(f"{path} is not built: run `make`, or set NUMLIFT", returncode=2)
    return path


@pytest.fixture(scope="session")
def folder_aside(tmp_path_factory):
    """Makes folders away from tmp_path, which is the project."""
    parent = tmp_path_factory.mktemp("aside")
    return lambda: Path(tempfile.mkdtemp(dir=parent))


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path_factory, folder_aside):
    """Puts this interpreter first on PATH, and hides the developer's git settings."""
    for name in list(os.environ):
        if name.startswith("GIT_") or name in (
            "EMAIL",
            "NO_COLOR",
            "XDG_CONFIG_HOME",
            "XDG_CACHE_HOME",
        ):
            monkeypatch.delenv(name)
    base = tmp_path_factory.getbasetemp()
    # Matplotlib would otherwise rebuild its font list for each new home.
    monkeypatch.setenv("MPLCONFIGDIR", str(base / "matplotlib"))
    monkeypatch.setenv("HOME", str(folder_aside()))
    monkeypatch.setenv(
        "LSAN_OPTIONS", f"suppressions='{ROOT}/tests/leaks.supp':print_suppressions=0"
    )
    # A run may start numlift itself, with the probe's libraries preloaded.
    monkeypatch.setenv("ASAN_OPTIONS", "verify_asan_link_order=0")
    # Its idle threads would spin for a tenth of a second in every process.
    monkeypatch.setenv("OPENBLAS_THREAD_TIMEOUT", "16")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(base))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def numlift(numlift_path, tmp_path):
    """Runs the program in tmp_path, or in `cwd`, through the command `under` if there is one.
    A crash or a sanitizer's report fails the test."""

    def run(*arguments, cwd=tmp_path, env=None, text=True, under=(), stdin=subprocess.DEVNULL):
        done = subprocess.run(
            [*under, numlift_path, *map(str, arguments)],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=stdin,
            capture_output=True,
            encoding="utf-8" if text else None,
            errors="replace" if text else None,
            timeout=600,
            check=False,
        )
        messages = done.stderr if text else done.stderr.decode(errors="replace")
        assert done.returncode in (0, 1, 2, 3), messages
        assert "Sanitizer" not in messages, messages
        assert ": runtime error: " not in messages, messages
        return done

    return run
