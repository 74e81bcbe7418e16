"""SciPy in the place of cuSPARSE, for products of a CSR matrix with dense arrays."""

from types import ModuleType
from typing import Any

import scipy.sparse

from simulated_device.bindings import memory_exposed
from simulated_device.views import Array, view


def _seen(array: Any) -> Array:
    steps = [stride // array.itemsize for stride in array.strides]
    return view(array.data.ptr, array.dtype, array.shape, steps)


def multiply(a: Any, x: Any, transa: bool = False) -> Any:
    import cupy

    if transa:
        raise NotImplementedError("the stand-in multiplies by no transposed sparse matrix")
    product = cupy.empty((a.shape[0], *x.shape[1:]), cupy.result_type(a.dtype, x.dtype), "F")
    with memory_exposed():
        parts = _seen(a.data), _seen(a.indices), _seen(a.indptr)
        _seen(product)[...] = scipy.sparse.csr_matrix(parts, a.shape) @ _seen(x)
    return product


def adapt(cusparse: ModuleType) -> None:
    cusparse.MatDescriptor.create = staticmethod(lambda: None)
    vars(cusparse).update(
        spmv=multiply, spmm=multiply, check_availability=lambda name: name in ("spmv", "spmm")
    )
