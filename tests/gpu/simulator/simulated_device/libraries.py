"""Finds the Python routine that takes the place of each of cuBLAS's and cuSOLVER's functions."""

import functools
import re
from types import ModuleType
from typing import Any

from simulated_device.bindings import Routine, callback, rebind, returning
from simulated_device.views import LETTERS, scalar

_NAME = re.compile(r"(?:cublas|cusolver(?:Dn)?)(.*)")
_SETTING = re.compile(r"Destroy|X?[a-z]*Set[A-Z]")


def _give(value: int, dtype: str, position: int = -1) -> Routine:
    """A routine that answers through one of its arguments."""
    return lambda *arguments: scalar(arguments[position], dtype).fill(value)


def bind_library(module: ModuleType, routines: dict[str, Routine], unsupported: int) -> None:
    """A routine whose name starts with `?` serves the four precisions, and gets the dtype first."""

    def routine_for(name: str) -> Routine | None:
        if name in routines:
            return routines[name]
        if name[:1] in LETTERS and (typed := routines.get(f"?{name[1:]}")):
            return functools.partial(typed, LETTERS[name[0]])
        if name.startswith("Create"):
            return _give(1, "i8")
        if name.endswith("_bufferSize"):
            # Jacobi's methods take their settings, and the size of a batch, after it.
            return _give(1, "i4", -3 if "jBatched" in name else -2 if "j_" in name else -1)
        return _give(0, "i4") if re.fullmatch(r"Get\w+Mode", name) else None

    def function_for(full_name: str, signature: str) -> Any:
        name = _NAME.sub(r"\1", full_name)
        if routine := routine_for(name):
            return callback(routine, signature, unsupported)
        return returning(0 if _SETTING.match(name) else unsupported)

    rebind(module, function_for)
