"""Finds out whether this interpreter can import Numba."""

import importlib
import importlib.util
import sys
from typing import Any


def _problem() -> str | None:
    if not importlib.util.find_spec("numba"):
        return f"it is not installed. `{sys.executable} -m pip install numba` installs it"
    try:
        importlib.import_module("numba")
    except ImportError as error:  # as when NumPy is too new for it
        return str(error).rstrip(".")
    return None


def answer(_request: dict[str, Any]) -> dict[str, Any]:
    return {"python": sys.executable, "problem": _problem()}
