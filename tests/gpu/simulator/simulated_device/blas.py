"""NumPy in the place of cuBLAS. The parameters are those of cublas_api.h, by BLAS's names."""

from types import ModuleType

import numpy as np

from simulated_device import factors
from simulated_device.bindings import Routine
from simulated_device.libraries import bind_library
from simulated_device.views import DATA_TYPES, Array, matrix, operand, pointers, scalar, view

_NOT_SUPPORTED = 15
_COMPUTE_IN_HALVES = 2, 64, 65


def _update(target: Array, beta: Array, addend: Array) -> None:
    """With a factor of zero the old values are not read."""
    target[...] = addend + beta * target if beta else addend


def _multiply(scalars: str, alpha: int, a: Array, b: Array, beta: int, c: Array) -> None:
    product = a.astype(scalars, copy=False) @ b.astype(scalars, copy=False)
    _update(c, scalar(beta, scalars), scalar(alpha, scalars) * product)


def gemm_ex(_: int, ta: int, tb: int, m: int, n: int, k: int, alpha: int, *rest: int) -> None:
    a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, *how = rest
    scalars = DATA_TYPES[c_type]
    if scalars == "f2" and not (how and how[0] in _COMPUTE_IN_HALVES):
        scalars = "f4"
    left = operand(a, DATA_TYPES[a_type], m, k, lda, ta)
    right = operand(b, DATA_TYPES[b_type], k, n, ldb, tb)
    _multiply(scalars, alpha, left, right, beta, matrix(c, DATA_TYPES[c_type], m, n, ldc))


def gemm_strided_ex(*arguments: int) -> None:
    *head, a, a_type, lda, a_step, b, b_type, ldb, b_step, beta = arguments[:16]
    c, c_type, ldc, c_step, count, *how = arguments[16:]
    size, c_size = (np.dtype(DATA_TYPES[kind]).itemsize for kind in (a_type, c_type))
    for i in range(count):
        inputs = a + i * a_step * size, a_type, lda, b + i * b_step * size, b_type, ldb
        gemm_ex(*head, *inputs, beta, c + i * c_step * c_size, c_type, ldc, *how)


def gemm_batched_ex(*arguments: int) -> None:
    *head, all_a, a_type, lda, all_b, b_type, ldb, beta, all_c, c_type, ldc = arguments[:17]
    count, *how = arguments[17:]
    for a, b, c in zip(*(pointers(each, count) for each in (all_a, all_b, all_c)), strict=True):
        gemm_ex(*head, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, *how)


def gemm(dtype: str, _: int, ta: int, tb: int, m: int, n: int, k: int, *rest: int) -> None:
    alpha, a, lda, b, ldb, beta, c, ldc = rest
    left, right = operand(a, dtype, m, k, lda, ta), operand(b, dtype, k, n, ldb, tb)
    _multiply(dtype, alpha, left, right, beta, matrix(c, dtype, m, n, ldc))


def gemv(dtype: str, _: int, trans: int, m: int, n: int, *rest: int) -> None:
    alpha, a, lda, x, incx, beta, y, incy = rest
    m, n = (n, m) if trans else (m, n)
    left, right = operand(a, dtype, m, n, lda, trans), view(x, dtype, [n], [incx])
    _multiply(dtype, alpha, left, right, beta, view(y, dtype, [m], [incy]))


def geam(dtype: str, _: int, ta: int, tb: int, m: int, n: int, *rest: int) -> None:
    alpha, a, lda, beta, b, ldb, c, ldc = rest
    terms = (scalar(alpha, dtype), a, lda, ta), (scalar(beta, dtype), b, ldb, tb)
    total = sum(factor * operand(at, dtype, m, n, *how) for factor, at, *how in terms if factor)
    matrix(c, dtype, m, n, ldc)[...] = total


def _dot(product: np.ufunc) -> Routine:
    def routine(dtype: str, _: int, n: int, x: int, incx: int, y: int, incy: int, out: int) -> None:
        scalar(out, dtype)[...] = product(view(x, dtype, [n], [incx]), view(y, dtype, [n], [incy]))

    return routine


_ROUTINES: dict[str, Routine] = {
    "GetVersion": lambda _, version: scalar(version, "i4").fill(130000),
    "GemmEx": gemm_ex,
    "SgemmEx": gemm_ex,
    "GemmStridedBatchedEx": gemm_strided_ex,
    "GemmBatchedEx": gemm_batched_ex,
    "?gemm": gemm,
    "?gemv": gemv,
    "?geam": geam,
    "?dot": _dot(np.matmul),
    "?dotu": _dot(np.matmul),
    "?dotc": _dot(np.vecdot),
    "?trsm": factors.trsm,
    "?trsmBatched": factors.trsm_batched,
    "?getrfBatched": factors.getrf_batched,
    "?getrsBatched": factors.getrs_batched,
    "?getriBatched": factors.getri_batched,
}


def bind(module: ModuleType) -> None:
    bind_library(module, _ROUTINES, _NOT_SUPPORTED)
