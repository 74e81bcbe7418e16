"""LAPACK in the place of cuBLAS's and cuSOLVER's LU, Cholesky and QR factors, and their solves."""

from typing import Any

import numpy as np

from simulated_device.views import matrix, pointers, scalar, view

LOWER = LEFT = 0
_INT_BYTES = 4


def _lapack(name: str, dtype: str) -> Any:
    # SciPy takes longer to import than most programs that only multiply take to run.
    from scipy.linalg import get_lapack_funcs

    return get_lapack_funcs(name, dtype=dtype)


def getrf(dtype: str, _: int, m: int, n: int, a: int, lda: int, *rest: int) -> None:
    *_work, pivots, info = rest
    factors = matrix(a, dtype, m, n, lda)
    factors[...], swaps, scalar(info, "i4")[...] = _lapack("getrf", dtype)(factors)
    view(pivots, "i4", swaps.shape)[...] = swaps + 1


def getrs(dtype: str, _: int, trans: int, n: int, count: int, *rest: int) -> None:
    a, lda, pivots, b, ldb, info = rest
    factors, sides = matrix(a, dtype, n, n, lda), matrix(b, dtype, n, count, ldb)
    solved = _lapack("getrs", dtype)(factors, view(pivots, "i4", [n]) - 1, sides, trans)
    sides[...], scalar(info, "i4")[...] = solved


def getrf_batched(dtype: str, handle: int, n: int, all_a: int, lda: int, *rest: int) -> None:
    pivots, infos, count = rest
    for i, a in enumerate(pointers(all_a, count)):
        getrf(dtype, handle, n, n, a, lda, pivots + i * n * _INT_BYTES, infos + i * _INT_BYTES)


def getrs_batched(dtype: str, handle: int, trans: int, n: int, sides: int, *rest: int) -> None:
    all_a, lda, pivots, all_b, ldb, info, count = rest
    for i, (a, b) in enumerate(zip(pointers(all_a, count), pointers(all_b, count), strict=True)):
        getrs(dtype, handle, trans, n, sides, a, lda, pivots + i * n * _INT_BYTES, b, ldb, info)


def getri_batched(dtype: str, handle: int, n: int, *rest: int) -> None:
    all_a, lda, pivots, all_c, ldc, infos, count = rest
    for c in pointers(all_c, count):
        matrix(c, dtype, n, n, ldc)[...] = np.eye(n)
    view(infos, "i4", [count]).fill(0)
    getrs_batched(dtype, handle, 0, n, n, all_a, lda, pivots, all_c, ldc, infos, count)


def potrf(dtype: str, _: int, fill: int, n: int, a: int, lda: int, *rest: int) -> None:
    factor = matrix(a, dtype, n, n, lda)
    found = _lapack("potrf", dtype)(factor, lower=fill == LOWER, clean=False)
    factor[...], scalar(rest[-1], "i4")[...] = found


def potrf_batched(dtype: str, handle: int, fill: int, n: int, *rest: int) -> None:
    all_a, lda, infos, count = rest
    for i, a in enumerate(pointers(all_a, count)):
        potrf(dtype, handle, fill, n, a, lda, infos + i * _INT_BYTES)


def potrs(dtype: str, _: int, fill: int, n: int, count: int, *rest: int) -> None:
    a, lda, b, ldb, info = rest
    factor, sides = matrix(a, dtype, n, n, lda), matrix(b, dtype, n, count, ldb)
    sides[...], scalar(info, "i4")[...] = _lapack("potrs", dtype)(factor, sides, fill == LOWER)


def trsm(dtype: str, _: int, side: int, fill: int, trans: int, unit: int, *rest: int) -> None:
    from scipy.linalg import get_blas_funcs

    m, n, alpha, a, lda, b, ldb = rest
    order = m if side == LEFT else n
    triangle, sides = matrix(a, dtype, order, order, lda), matrix(b, dtype, m, n, ldb)
    solve = get_blas_funcs("trsm", dtype=dtype)
    sides[...] = solve(scalar(alpha, dtype), triangle, sides, side, fill == LOWER, trans, unit)


def trsm_batched(dtype: str, *arguments: int) -> None:
    *head, all_a, lda, all_b, ldb, count = arguments
    for a, b in zip(pointers(all_a, count), pointers(all_b, count), strict=True):
        trsm(dtype, *head, a, lda, b, ldb)


def geqrf(dtype: str, _: int, m: int, n: int, a: int, lda: int, tau: int, *rest: int) -> None:
    factors, scales = matrix(a, dtype, m, n, lda), view(tau, dtype, [min(m, n)])
    factors[...], scales[...], _, scalar(rest[-1], "i4")[...] = _lapack("geqrf", dtype)(factors)


def orgqr(dtype: str, _: int, m: int, n: int, k: int, a: int, lda: int, *rest: int) -> None:
    tau, *_work, info = rest
    q = matrix(a, dtype, m, n, lda)
    q[...], _, scalar(info, "i4")[...] = _lapack("orgqr", dtype)(q, view(tau, dtype, [k]))
