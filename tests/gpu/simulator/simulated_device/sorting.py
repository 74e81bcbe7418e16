"""NumPy in the place of Thrust's sorts, which come as machine code. They too are stable."""

from collections.abc import Sequence
from types import ModuleType

import numpy as np
from numpy.typing import DTypeLike

from simulated_device.bindings import memory_exposed
from simulated_device.views import Array, view


def _order(values: Array, descending: bool) -> Array:
    """NaN comes last either way."""
    if descending:
        ranks = np.unique_inverse(values).inverse_indices
        values = np.where(np.isnan(values), 1, -ranks)
    return values.argsort(kind="stable")


@memory_exposed()
def sort(dtype: DTypeLike, data: int, _keys: int, shape: Sequence[int], descending: bool) -> None:
    values = view(data, dtype, shape)
    values[...] = np.take_along_axis(values, _order(values, descending), -1)


@memory_exposed()
def argsort(
    dtype: DTypeLike, order: int, data: int, _keys: int, shape: Sequence[int], descending: bool
) -> None:
    view(order, np.intp, shape)[...] = _order(view(data, dtype, shape), descending)


@memory_exposed()
def lexsort(dtype: DTypeLike, order: int, keys: int, key_count: int, length: int) -> None:
    view(order, np.intp, [length])[...] = np.lexsort(view(keys, dtype, (key_count, length)))


def adapt(thrust: ModuleType) -> None:
    vars(thrust).update(sort=sort, argsort=argsort, lexsort=lexsort)
