"""NumPy in the place of cuFFT. The parameters are those of cufft.h."""

import ctypes
import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from simulated_device.bindings import FOLDER, Routine, callback, returning
from simulated_device.views import Array, scalar, view

_NOT_SUPPORTED = 16
_FORWARD = -1
_DTYPES = {"R": "f4", "D": "f8", "C": "c8", "Z": "c16"}


@dataclass
class _Layout:
    embedding: list[int] | None = None  # None where the data are packed
    stride: int = 1
    distance: int = 0

    def of(self, address: int, dtype: str, count: int, shape: list[int]) -> Array:
        if not self.embedding:
            return view(address, dtype, [count, *shape])
        steps = [self.stride * math.prod(self.embedding[axis + 1 :]) for axis in range(len(shape))]
        return view(address, dtype, [count, *shape], [self.distance, *steps])


@dataclass
class _Plan:
    shape: list[int]
    count: int
    source: _Layout
    target: _Layout


_plans: dict[int, _Plan] = {}
_handles = itertools.count(1)


def _plan_1d(handle: int, length: int, _type: int, count: int, work_size: int) -> None:
    _plans[handle] = _Plan([length], count, _Layout(), _Layout())
    scalar(work_size, "i8").fill(0)


def _plan_many(handle: int, rank: int, lengths: int, *rest: int) -> None:
    def layout(embedding: int, stride: int, distance: int) -> _Layout:
        return _Layout(
            view(embedding, "i4", [rank]).tolist() if embedding else None, stride, distance
        )

    *_, count, work_size = rest
    shape = view(lengths, "i4", [rank]).tolist()
    _plans[handle] = _Plan(shape, count, layout(*rest[:3]), layout(*rest[3:6]))
    scalar(work_size, "i8").fill(0)


def _execute(kind: str, handle: int, source: int, target: int, direction: int = 0) -> None:
    """cuFFT scales in neither direction."""
    plan, (takes, gives) = _plans[handle], (_DTYPES[letter] for letter in kind.split("2"))
    full, half = plan.shape, [*plan.shape[:-1], plan.shape[-1] // 2 + 1]
    values = plan.source.of(source, takes, plan.count, half if gives[0] == "f" else full)
    result = plan.target.of(target, gives, plan.count, half if takes[0] == "f" else full)
    axes = range(1, values.ndim)
    if takes[0] == "f":
        result[...] = np.fft.rfftn(values, full, axes)
    elif gives[0] == "f":
        result[...] = np.fft.irfftn(values, full, axes, "forward")
    elif direction == _FORWARD:
        result[...] = np.fft.fftn(values, full, axes)
    else:
        result[...] = np.fft.ifftn(values, full, axes, "forward")


_ROUTINES: dict[str, tuple[Routine, str]] = {
    "GetVersion": (lambda version: scalar(version, "i4").fill(12000), "(int *)"),
    "Create": (lambda handle: scalar(handle, "i4").fill(next(_handles)), "(int *)"),
    "MakePlan1d": (_plan_1d, "(int, int, int, int, size_t *)"),
    "MakePlanMany": (
        _plan_many,
        "(int, int, int *, int *, int, int, int *, int, int, int, int, *)",
    ),
    **{
        f"Exec{kind}": (functools.partial(_execute, kind), "(int, void *, void *, int)")
        for kind in ("C2C", "R2C", "C2R", "Z2Z", "D2Z", "Z2D")
    },
}
_WITHOUT_EFFECT = "Destroy", "SetAutoAllocation", "SetStream", "SetWorkArea"


@functools.cache
def load() -> None:
    """Loads the stubs that install.py made, which CuPy's extension then finds by their name."""
    stubs = ctypes.CDLL(str(FOLDER / "libcufft.so.12"))
    for full_name in (ctypes.c_char_p.in_dll(stubs, "cufft_names").value or b"").decode().split():
        name = full_name.removeprefix("cufft")
        if name in _ROUTINES:
            function = callback(*_ROUTINES[name], _NOT_SUPPORTED)
        else:
            function = returning(0 if name in _WITHOUT_EFFECT else _NOT_SUPPORTED)
        target = ctypes.c_void_p.in_dll(stubs, f"{full_name}_target")
        target.value = ctypes.cast(function, ctypes.c_void_p).value
