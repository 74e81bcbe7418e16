"""Random numbers. `RandomState` gets cuRAND's own, from its host generators. `Generator`'s kernels
come as machine code, so CuPy checks the arguments and makes the array, and NumPy fills it."""

import ctypes
import functools
import inspect
import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from simulated_device.bindings import (
    FOLDER,
    callback,
    memory_exposed,
    parameter_types,
    rebind,
    returning,
)
from simulated_device.views import Array, view

_INTERNAL_ERROR = 999
# Those with kernels of their own, and their parameters. CuPy derives the others from these.
_DISTRIBUTIONS = {
    "beta": ("a", "b"),
    "binomial": ("n", "p"),
    "geometric": ("p",),
    "hypergeometric": ("ngood", "nbad", "nsample"),
    "integers": ("low", "high", "endpoint"),
    "logseries": ("p",),
    "poisson": ("lam",),
    "random": (),
    "standard_exponential": (),
    "standard_gamma": ("shape",),
    "standard_normal": (),
    "uniform": ("low", "high"),
}
# By the address of a bit generator's state.
_streams: dict[int, np.random.Generator] = {}


def bind_curand(module: ModuleType) -> None:
    curand = ctypes.CDLL(str(FOLDER.parent / "nvidia/cu13/lib/libcurand.so.10"))

    def function_for(name: str, signature: str) -> Any:
        if name == "curandSetStream":
            return returning(0)
        function = getattr(curand, f"{name}Host" if name == "curandCreateGenerator" else name, None)
        if not function:
            return returning(_INTERNAL_ERROR)
        function.argtypes = parameter_types(signature)
        return callback(function, signature, _INTERNAL_ERROR)

    rebind(module, function_for)


def _start_stream(kind: int, state: int, seed: int, _size: int) -> None:
    _streams[state] = np.random.default_rng([int(kind), int(seed)])


def _filled_by_numpy(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(method)

    @functools.wraps(method)
    def draw(self: Any, *args: Any, **kwargs: Any) -> Any:
        import cupy

        result = method(self, *args, **kwargs)
        given = signature.bind(self, *args, **kwargs).arguments
        parameters = {
            key: _on_host(value) if isinstance(value, cupy.ndarray) else value
            for key, value in given.items()
            if key in _DISTRIBUTIONS[name]
        }
        if name in ("random", "integers"):
            # To narrow these afterwards would not keep them within their bounds.
            parameters["dtype"] = result.dtype
        values = getattr(_streams[self.bit_generator.state()], name)(
            **parameters, size=result.shape
        )
        with memory_exposed():
            _view_of(result)[...] = values
        return result

    return draw


def _view_of(array: Any) -> Array:
    steps = [stride // array.itemsize for stride in array.strides]
    return view(array.data.ptr, array.dtype, array.shape, steps)


@memory_exposed()
def _on_host(array: Any) -> Array:
    """Not by `get`, which numlift would count as one of the program's waits."""
    return _view_of(array).copy()


@memory_exposed()
def _random_raw(_kind: int, state: int, _size: int, out: Any) -> None:
    _view_of(out)[...] = _streams[state].integers(2**32, size=out.shape)


def adapt_generator(module: ModuleType) -> None:
    # Its own copy of CUDA's runtime must launch nothing on a real GPU, if there is one.
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    vars(module).update(init_curand=_start_stream, random_raw=_random_raw)
    for name in _DISTRIBUTIONS:
        setattr(module.Generator, name, _filled_by_numpy(name, getattr(module.Generator, name)))
