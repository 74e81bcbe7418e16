"""NumPy in the place of cuSOLVER's dense routines. The parameters are those of cusolverDn.h."""

from types import ModuleType

import numpy as np

from simulated_device import factors
from simulated_device.bindings import Routine
from simulated_device.libraries import bind_library
from simulated_device.views import DATA_TYPES, batch, matrix, real_of, scalar, view

_NOT_SUPPORTED = 9


def _eigh(dtype: str, fill: int, n: int, a: int, lda: int, w: int, info: int, count: int) -> None:
    matrices = batch(a, dtype, count, n, n, lda)
    found = np.linalg.eigh(matrices, "L" if fill == factors.LOWER else "U")
    view(w, real_of(dtype), (count, n))[...], matrices[...] = found
    view(info, "i4", [count]).fill(0)


def xsyevd(*arguments: int) -> None:
    fill, n, a_type, a, lda, _, w, *_work, info = arguments[3:]
    _eigh(DATA_TYPES[a_type], fill, n, a, lda, w, info, 1)


def syevj_batched(dtype: str, *arguments: int) -> None:
    fill, n, a, lda, w, *_work, info, _, count = arguments[2:]
    _eigh(dtype, fill, n, a, lda, w, info, count)


def xgeev(*arguments: int) -> None:
    """Of a real matrix's conjugate pair of vectors, the real and imaginary parts are stored."""
    wants_right, n, a_type, a, lda, w_type, w = arguments[3:10]
    v_type, v, ldv, *_work, info = arguments[13:]
    values, vectors = np.linalg.eig(matrix(a, DATA_TYPES[a_type], n, n, lda))
    view(w, DATA_TYPES[w_type], [n])[...] = values
    if wants_right:
        stored = matrix(v, DATA_TYPES[v_type], n, n, ldv)
        is_real = stored.dtype.kind == "f"
        stored[...] = np.where(values.imag < 0, -vectors.imag, vectors.real) if is_real else vectors
    scalar(info, "i4").fill(0)


def gesvd(dtype: str, _: int, job: int, _job_vt: int, m: int, n: int, *rest: int) -> None:
    a, lda, s, u, ldu, vt, ldvt, *_work, info = rest
    wanted = chr(job & 0xFF)
    left, values, right = np.linalg.svd(matrix(a, dtype, m, n, lda), wanted == "A")
    view(s, real_of(dtype), values.shape)[...] = values
    if wanted != "N":
        matrix(u, dtype, *left.shape, ldu)[...] = left
        matrix(vt, dtype, *right.shape, ldvt)[...] = right
    scalar(info, "i4").fill(0)


def _jacobi_svd(dtype: str, vectors: int, full: bool, count: int, *arguments: int) -> None:
    m, n, a, lda, s, u, ldu, v, ldv, _work, _size, info = arguments
    left, values, right = np.linalg.svd(batch(a, dtype, count, m, n, lda), full)
    view(s, real_of(dtype), values.shape)[...] = values
    if vectors:
        batch(u, dtype, *left.shape, ldu)[...] = left
        batch(v, dtype, *right.mT.shape, ldv)[...] = right.mT.conj()
    view(info, "i4", [count]).fill(0)


def gesvdj(dtype: str, _: int, vectors: int, economy: int, *rest: int) -> None:
    _jacobi_svd(dtype, vectors, not economy, 1, *rest[:-1])


def gesvdj_batched(dtype: str, _: int, vectors: int, *rest: int) -> None:
    _jacobi_svd(dtype, vectors, True, rest[-1], *rest[:-2])


def _two_sizes(*arguments: int) -> None:
    for address in arguments[-2:]:
        scalar(address, "i8").fill(1)


def _version_part(part: int, value: int) -> None:
    scalar(value, "i4").fill((12, 0, 4)[part])


_ROUTINES: dict[str, Routine] = {
    "GetProperty": _version_part,
    "GetVersion": lambda version: scalar(version, "i4").fill(12004),
    "?getrf": factors.getrf,
    "?getrs": factors.getrs,
    "?potrf": factors.potrf,
    "?potrfBatched": factors.potrf_batched,
    "?potrs": factors.potrs,
    "?geqrf": factors.geqrf,
    "?orgqr": factors.orgqr,
    "?ungqr": factors.orgqr,
    "Xsyevd": xsyevd,
    "Xsyevd_bufferSize": _two_sizes,
    "?syevjBatched": syevj_batched,
    "?heevjBatched": syevj_batched,
    "Xgeev": xgeev,
    "Xgeev_bufferSize": _two_sizes,
    "?gesvd": gesvd,
    "?gesvdj": gesvdj,
    "?gesvdjBatched": gesvdj_batched,
}


def bind(module: ModuleType) -> None:
    bind_library(module, _ROUTINES, _NOT_SUPPORTED)
