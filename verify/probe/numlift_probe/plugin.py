"""The CUDA plug-in, by ctypes. kernels/cuda/api.h says what each call does.

The probe loads it, and not numlift, since device memory ends with the RUN's process.
"""

import ctypes
import math
import os
from collections.abc import Sequence
from ctypes import c_bool, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

from numlift_probe import nvidia

_MESSAGE_BYTES = 4096
_COUNTS = ("elements", "unequal", "first_unequal", "mismatches", "first_mismatch", "misplaced")
_ERRORS = ("absolute", "relative", "ulps", "rtol_needed", "normwise")
_PARAMETERS: dict[str, list[Any]] = {
    "search": [c_char_p],
    "count": [c_void_p],
    "compare": [c_char_p, c_void_p, c_size_t, c_double, c_double, c_bool, c_void_p],
    "fill": [c_char_p, c_void_p, c_size_t, c_uint64],
    "perturb": [c_char_p, c_void_p, c_size_t, c_uint64, c_double, c_double],
}


class _Piece(ctypes.Structure):
    _fields_ = (("expected", c_void_p), ("actual", c_void_p), ("count", c_size_t))


class _DeviceErrors(ctypes.Structure):
    _fields_ = (*((name, c_uint64) for name in _COUNTS), *((name, c_double) for name in _ERRORS))


def _address(values: Any) -> int:
    """Of an array on a GPU or on the host."""
    if not values.flags.c_contiguous:
        raise ValueError("the CUDA plug-in takes only arrays in C order")
    interface = getattr(values, "__cuda_array_interface__", None) or values.__array_interface__
    return int(interface["data"][0])


def _span(values: Any) -> tuple[bytes, int, int]:
    return values.dtype.name.encode(), _address(values), math.prod(values.shape)


class Plugin:
    """Whatever fails in it raises OSError."""

    def __init__(self, path: str, folders: Sequence[str] = ()) -> None:
        self._library = ctypes.CDLL(path)
        self._call("search", os.fsencode(":".join([*folders, *nvidia.folders()])))

    def _call(self, name: str, *arguments: object) -> None:
        function = getattr(self._library, f"numlift_cuda_{name}")
        function.argtypes, function.restype = [*_PARAMETERS[name], c_char_p], c_bool
        message = ctypes.create_string_buffer(_MESSAGE_BYTES)
        if not function(*arguments, message):
            raise OSError(message.value.decode(errors="replace"))

    def count(self) -> int:
        gpus = c_int()
        self._call("count", ctypes.byref(gpus))
        return gpus.value

    def compare(
        self,
        pairs: Sequence[tuple[Any, Any]],
        rtol: float = 0.0,
        atol: float = 0.0,
        always_merge: bool = False,
    ) -> dict[str, float]:
        """Each pair is an expected array, anywhere, and an actual one on a GPU."""
        dtype = pairs[0][1].dtype
        if any(a.size != b.size or not a.dtype == b.dtype == dtype for a, b in pairs):
            raise ValueError("the arrays differ in size or dtype")
        each = (_Piece(_address(a), _address(b), b.size) for a, b in pairs)
        pieces = (_Piece * len(pairs))(*each)
        found = _DeviceErrors()
        settings = rtol, atol, always_merge, ctypes.byref(found)
        self._call("compare", dtype.name.encode(), pieces, len(pairs), *settings)
        return {name: getattr(found, name) for name in (*_COUNTS, *_ERRORS)}

    def fill(self, values: Any, seed: int) -> None:
        self._call("fill", *_span(values), seed)

    def perturb(self, values: Any, seed: int, size: float, typical: float) -> None:
        self._call("perturb", *_span(values), seed, size, typical)
