"""Finds out whether this interpreter can compile with Numba."""

import importlib
import importlib.util
import shlex
import sys
from typing import Any


def _problem() -> str | None:
    if not importlib.util.find_spec("numba"):
        return (
            f"it is not installed. `{shlex.quote(sys.executable)} -m pip install numba` installs it"
        )
    try:
        numba = importlib.import_module("numba")
    except ImportError as error:  # as when NumPy is too new for it
        return str(error).rstrip(".")
    return "NUMBA_DISABLE_JIT turns it off" if numba.config.DISABLE_JIT else None


def answer(_request: dict[str, Any]) -> dict[str, Any]:
    return {"python": sys.executable, "problem": _problem()}
