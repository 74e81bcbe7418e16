"""Counts what the program has a backend do: operations, allocations and waits for a result."""

import functools
import math
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

from numlift_probe.inside.patching import replace_function
from numlift_probe.transfers import paused

_LAUNCHES = (
    "create_auto_task",
    "create_manual_task",
    "issue_copy",
    "issue_fill",
    "issue_gather",
    "issue_scatter",
    "tree_reduce",
)
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or")
_CUPY_OPERATIONS = (
    *(f"__{form}{name}__" for name in (*_ARITHMETIC, "xor") for form in ("", "r", "i")),
    *(f"__{name}__" for name in ("lt", "le", "gt", "ge", "eq", "ne", "neg", "abs", "invert")),
    *("__setitem__", "all", "any", "argmax", "argmin", "astype", "clip", "copy", "cumsum", "dot"),
    *("fill", "max", "mean", "min", "prod", "sort", "std", "sum", "take", "var"),
)
# `item`, `tolist`, `bool`, `float` and printing all go through it.
_CUPY_SYNC = "get"

counts: Counter[str] = Counter()


def _add(name: str, amount: int = 1) -> None:
    if not paused.depth:
        counts[name] += amount


def _counting(name: str) -> Callable[..., Any]:
    def call(original: Any, /, *args: Any, **kwargs: Any) -> Any:
        _add(name)
        return original(*args, **kwargs)

    return call


def _add_allocation(size: int) -> None:
    _add("allocations")
    _add("allocated_bytes", size)


class _CountingRuntime:
    """Stands between cuPyNumeric and Legate's runtime, whose own methods cannot be replaced."""

    def __init__(self, runtime: Any) -> None:
        self._runtime = runtime
        for name in filter(functools.partial(hasattr, runtime), _LAUNCHES):
            setattr(self, name, functools.partial(_counting("operations"), getattr(runtime, name)))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._runtime, name)

    def create_store(self, dtype: Any, shape: Any = None, *args: Any, **kwargs: Any) -> Any:
        if shape is None:
            # A task decides its size, as for `nonzero`, and the host waits to learn that.
            _add_allocation(0)
            _add("syncs")
        elif (elements := math.prod(shape)) > 1:
            _add_allocation(elements * dtype.size)
        return self._runtime.create_store(dtype, shape, *args, **kwargs)


def watch_cupynumeric() -> None:
    deferred = sys.modules["cupynumeric._thunk.deferred"]
    counting = _CountingRuntime(deferred.legate_runtime)
    replace_function(deferred.DeferredArray, "__numpy_array__", _counting("syncs"))
    for name, module in list(sys.modules.items()):
        names = vars(module) if name.startswith("cupynumeric.") else {}
        if "legate_runtime" in names:
            names["legate_runtime"] = counting
        if "get_legate_runtime" in names:
            names["get_legate_runtime"] = lambda: counting


class _Outermost:
    """One of CuPy's operations may be written in terms of others."""

    def __init__(self) -> None:
        self._is_inside = False

    def __call__(self, original: Any, /, *args: Any, **kwargs: Any) -> Any:
        if self._is_inside:
            return original(*args, **kwargs)
        _add("operations")
        self._is_inside = True
        try:
            return original(*args, **kwargs)
        finally:
            self._is_inside = False


_cupy_operation = _Outermost()


def cupy_callee(function: Any) -> Any:
    """Its ufuncs are compiled objects, so its functions are counted where they are called."""
    module = str(getattr(function, "__module__", None) or type(function).__module__)
    is_function = not isinstance(function, type) and not hasattr(function, "__self__")
    if is_function and module.partition(".")[0] in ("cupy", "cupyx"):
        return functools.partial(_cupy_operation, function)
    return function


def watch_cupy(cupy: Any, on_allocation: Callable[[], None] = lambda: None) -> None:
    class Allocations(cupy.cuda.MemoryHook):  # type: ignore[misc]
        name = "numlift"

        def malloc_postprocess(self, **details: int) -> None:
            if details["size"] > cupy.dtype(complex).itemsize:
                _add_allocation(details["size"])
                on_allocation()

    Allocations().__enter__()
    for name in filter(functools.partial(hasattr, cupy.ndarray), _CUPY_OPERATIONS):
        replace_function(cupy.ndarray, name, _cupy_operation)
    replace_function(cupy.ndarray, _CUPY_SYNC, _counting("syncs"))
