"""Tells a backend's arrays from NumPy's, and copies between the two."""

import os
import sys
from typing import Any

BACKENDS = {"cupynumeric": "cuPyNumeric", "cupy": "CuPy"}


class _Pause:
    """While it is entered, what the backend does is the probe's work and not the program's."""

    depth = 0

    def __enter__(self) -> None:
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


paused = _Pause()


def backend_of(value: object) -> Any:
    """The package whose array it is, or None."""
    for name in BACKENDS:
        package = sys.modules.get(name)
        if package and issubclass(type(value), vars(package).get("ndarray", ())):
            return package
    return None


def cupy_is_on_stand_in() -> bool:
    """What stands in for the driver says so itself. To ask CUDA would start it, and a program
    could then no longer fork."""
    return os.environ.get("NUMLIFT_STAND_IN_DEVICE") == "1"


def dtype_kind(value: Any) -> str | None:
    """For an array or a scalar, of NumPy's or of a backend's."""
    is_numpy = type(value).__module__ == "numpy" and hasattr(value, "dtype")
    return str(value.dtype.kind) if is_numpy or backend_of(value) else None


def settled(array: Any) -> Any:
    """CuPy's copies and kernels wait only for the current stream, and the program may have work
    for this array on another."""
    if backend_of(array).__name__ == "cupy":
        array.device.synchronize()
    return array


def download(array: Any) -> Any:
    """Always a copy: cuPyNumeric lends its own memory, and stalls for as long as that is held."""
    is_cupy = backend_of(array).__name__ == "cupy"
    return settled(array).get() if is_cupy else array.__array__().copy()


def on_host(value: Any) -> Any:
    """For the probe to look at: NumPy's copy of a backend's array, and anything else as it is."""
    if not backend_of(value):
        return value
    with paused:
        return download(value)


def overwrite(array: Any, values: Any) -> None:
    with paused:
        settled(array)[...] = backend_of(array).array(values)
        settled(array)


def can_upload(value: Any) -> bool:
    is_plain = type(value) is getattr(sys.modules.get("numpy"), "ndarray", None)
    return is_plain and value.dtype.char in "?bhilqBHILQefdFD" and value.dtype.isnative
