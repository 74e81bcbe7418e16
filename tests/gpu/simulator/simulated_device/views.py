"""NumPy's views of the device's memory."""

import ctypes
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
# By the letter in a BLAS routine's name, and by cudaDataType.
LETTERS = {"S": "f4", "D": "f8", "C": "c8", "Z": "c16"}
DATA_TYPES = {0: "f4", 1: "f8", 2: "f2", 4: "c8", 5: "c16"}


def view(address: int, dtype: DTypeLike, shape: Sequence[int], steps: Sequence[int] = ()) -> Array:
    """The steps count elements. Without them it is in C order."""
    steps = steps or [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    size = np.dtype(dtype).itemsize
    if not all(shape):
        return np.empty(shape, dtype)
    span = 1 + sum((length - 1) * step for length, step in zip(shape, steps, strict=True))
    memory = (ctypes.c_char * (span * size)).from_address(address)
    return np.ndarray(shape, dtype, memory, strides=[step * size for step in steps])


def scalar(address: int, dtype: DTypeLike) -> Array:
    return view(address, dtype, ())


def matrix(address: int, dtype: DTypeLike, rows: int, columns: int, leading: int) -> Array:
    return view(address, dtype, (rows, columns), (1, leading))


def pointers(address: int, count: int) -> list[int]:
    return [int(pointer) for pointer in view(address, np.intp, [count])]


def real_of(dtype: DTypeLike) -> np.dtype[Any]:
    return np.finfo(dtype).dtype


def operand(
    address: int, dtype: DTypeLike, rows: int, columns: int, leading: int, op: int
) -> Array:
    """Of that shape once the cublasOperation_t has been applied."""
    if not op:
        return matrix(address, dtype, rows, columns, leading)
    transposed = matrix(address, dtype, columns, rows, leading).T
    return transposed.conj() if op == 2 else transposed


def batch(
    address: int, dtype: DTypeLike, count: int, rows: int, columns: int, leading: int
) -> Array:
    return view(address, dtype, (count, rows, columns), (leading * columns, 1, leading))
