"""Replaces the functions in a Cython module's table of exports."""

import contextlib
import ctypes
import functools
import re
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

FOLDER = Path(__file__).resolve().parent
_NO_GPU = -2
Routine = Callable[..., int | None]

# Translated kernels call into it.
device = ctypes.CDLL(str(FOLDER / "libsimulated_device.so"), ctypes.RTLD_GLOBAL)

_signature_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_WIDE = re.compile(r"\*|Handle_t|Stream_t|Info_t|Params_t|Generator_t|int64_t|size_t|long")
# What C points at must outlive the interpreter's own clearing up, when CuPy still frees handles.
_kept: list[object] = []
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_kept))


def parameter_types(signature: str) -> list[Any]:
    """Of a C function's type. Pointers are taken as integers."""
    floats = {"float": ctypes.c_float, "double": ctypes.c_double}
    return [
        floats.get(text.strip()) or (ctypes.c_int64 if _WIDE.search(text) else ctypes.c_int)
        for text in signature.partition("(")[2].rstrip(")").split(",")
    ]


@contextlib.contextmanager
def memory_exposed() -> Iterator[None]:
    device.simulator_expose(device.simulator_current())
    try:
        yield
    finally:
        device.simulator_expose(_NO_GPU)


def callback(routine: Routine, signature: str, failure: int) -> Any:
    """A C function that runs `routine` with the device's memory open to it."""

    def call(*arguments: float) -> int:
        try:
            with memory_exposed():
                return routine(*arguments) or 0
        except BaseException:
            traceback.print_exc()
            return failure

    _kept.append(function := ctypes.CFUNCTYPE(ctypes.c_int, *parameter_types(signature))(call))
    return function


@functools.cache
def returning(status: int) -> Any:
    """A C function that ignores its arguments."""
    _kept.append(function := ctypes.CFUNCTYPE(ctypes.c_int)(lambda: status))
    return function


def rebind(module: ModuleType, function_for: Callable[[str, str], Any]) -> None:
    """`function_for` gets each name and signature, and gives a C function."""
    table = module.__pyx_capi__
    for name, capsule in table.items():
        _kept.append(signature := _signature_of(capsule))
        function = function_for(name, signature.decode())
        table[name] = _new_capsule(ctypes.cast(function, ctypes.c_void_p), signature, None)


def on_device(name: str) -> Any:
    return getattr(device, name, device.simulator_unsupported)


def bind_runtime(module: ModuleType) -> None:
    aliases = {"getLocalRuntimeVersion": "cudaRuntimeGetVersion"}
    rebind(module, lambda name, _: on_device(aliases.get(name, name)))


def skip_missing_libraries(pathfinder: ModuleType) -> None:
    """They take a gigabyte, and none of their code would run."""
    load = pathfinder.load_nvidia_dynamic_lib
    missing = "cublas", "cufft", "cusolver", "cusparse"
    vars(pathfinder)["load_nvidia_dynamic_lib"] = lambda name: name in missing or load(name)
