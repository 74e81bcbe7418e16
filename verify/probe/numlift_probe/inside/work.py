"""Counts what the program has a backend do: operations, allocations, transfers and waits."""

import functools
import math
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

from numlift_probe.inside.patching import replace_function
from numlift_probe.inside.traffic import Traffic
from numlift_probe.transfers import backend_of, paused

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
traffic: Traffic | None = None


def _add(name: str) -> None:
    if not paused.depth:
        counts[name] += 1
        if traffic:
            traffic.count(name)


def _add_transfer(direction: str, elements: int, dtype_size: int) -> None:
    """A single number travels with its operation, or costs only the wait."""
    if traffic and not paused.depth and elements > 1:
        traffic.count_transfer(direction, elements, elements * dtype_size)


def _download(original: Any, array: Any, /, *args: Any, **kwargs: Any) -> Any:
    _add("syncs")
    _add_transfer("to_host", array.size, array.dtype.itemsize)
    return original(array, *args, **kwargs)


def _launch(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    _add("operations")
    return original(*args, **kwargs)


def _add_allocation(size: int) -> None:
    if not paused.depth:
        counts.update(allocations=1, allocated_bytes=size)


class _CountingRuntime:
    """Stands between cuPyNumeric and Legate's runtime, whose own methods cannot be replaced."""

    def __init__(self, runtime: Any) -> None:
        self._runtime = runtime
        for name in filter(functools.partial(hasattr, runtime), _LAUNCHES):
            setattr(self, name, functools.partial(_launch, getattr(runtime, name)))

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

    def create_store_from_buffer(self, dtype: Any, shape: Any, *args: Any, **kwargs: Any) -> Any:
        _add_transfer("to_device", math.prod(shape), dtype.size)
        return self._runtime.create_store_from_buffer(dtype, shape, *args, **kwargs)


def watch_cupynumeric() -> None:
    deferred = sys.modules["cupynumeric._thunk.deferred"]
    counting = _CountingRuntime(deferred.legate_runtime)
    replace_function(deferred.DeferredArray, "__numpy_array__", _download)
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


def _cupy_array(original: Any, source: Any, /, *args: Any, **kwargs: Any) -> Any:
    """`array`, `asarray` and the like all come here."""
    array = original(source, *args, **kwargs)
    while isinstance(source, list | tuple) and source:
        source = source[0]
    if not backend_of(source) and not hasattr(source, "__cuda_array_interface__"):
        _add_transfer("to_device", array.size, array.dtype.itemsize)
    return array


def _cupy_set(original: Any, array: Any, /, *args: Any, **kwargs: Any) -> Any:
    _add_transfer("to_device", array.size, array.dtype.itemsize)
    return original(array, *args, **kwargs)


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
    replace_function(cupy.ndarray, _CUPY_SYNC, _download)
    if traffic:
        replace_function(cupy.ndarray, "set", _cupy_set)
        replace_function(cupy._core, "array", _cupy_array)
