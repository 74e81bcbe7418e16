"""Whether two calls did the same. Only rounding, the sign of a zero and warnings may differ."""

import itertools
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

# The least rounding_error of values so large that their products overflow.
ROUNDING_OF_OVERFLOWING_FACTORS = 1e143


class Outcome(NamedTuple):
    """`values` has all that the caller can see afterwards, by name, even if the call raised."""

    error: BaseException | None
    values: dict


class Difference(NamedTuple):
    kind: str
    detail: str


def parts(value, path):
    """The value and all that is in it, with the expression for each."""
    yield path, value
    if isinstance(value, list | tuple):
        for k, member in enumerate(value):
            yield from parts(member, f"{path}[{k}]")
    elif isinstance(value, dict):
        for key, member in value.items():
            yield from parts(member, f"{path}[{key!r}]")
    elif isinstance(value, pd.Series | pd.DataFrame):
        yield from parts(value.to_numpy(), f"{path}.values")
        yield from parts(value.index.tolist(), f"{path}.index")
    elif isinstance(value, np.ma.MaskedArray):
        yield from parts(np.asarray(value), f"{path}.data")
        yield f"{path}.mask", np.ma.getmaskarray(value)
    elif isinstance(value, np.ndarray) and value.dtype == object:
        yield from parts(value.ravel().tolist(), f"{path}.flat")


def parts_of(outcome):
    return [part for name, value in outcome.values.items() for part in parts(value, name)]


def layout(array):
    flags = array.flags
    order = "C" * flags.c_contiguous + "F" * flags.f_contiguous or "strided"
    return order if flags.writeable else f"{order}, read-only"


def form_difference(old, new):
    if type(old) is not type(new):
        return Difference("type", f"{type(old).__name__} became {type(new).__name__}")
    if isinstance(old, list | tuple) and len(old) != len(new):
        return Difference("shape", f"{len(old)} items became {len(new)}")
    if isinstance(old, dict) and list(old) != list(new):
        return Difference("names", f"{list(old)} became {list(new)}")
    if isinstance(old, np.ndarray):
        pairs = {"dtype": (old.dtype, new.dtype), "shape": (old.shape, new.shape)}
        for kind, (a, b) in (pairs | {"layout": (layout(old), layout(new))}).items():
            if a != b:
                return Difference(kind, f"{a} became {b}")
    return None


def is_inexact(value):
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "fc" and not isinstance(value, np.ma.MaskedArray)
    return isinstance(value, float | complex | np.inexact)


def rounding_error(values):
    """A bound for a sum of terms as large and as coarse as any of these."""
    arrays = [np.asarray(value) for value in values if is_inexact(value)]
    scale = max(np.abs(array[np.isfinite(array)]).max(initial=1) for array in arrays)
    return np.longdouble(scale) * max(1e-11, *(8 * float(np.finfo(a.dtype).eps) for a in arrays))


def value_difference(old, new, tolerance, nearby):
    """Of two parts of one form. What has parts of its own is compared through those. `nearby` has
    other values that rounding could have given `new`."""
    if isinstance(old, list | tuple | dict | pd.Series | pd.DataFrame | np.ma.MaskedArray):
        return None
    if not isinstance(old, np.ndarray) and not is_inexact(old):
        return None if old == new else Difference("value", f"{old!r:.40} became {new!r:.40}")
    a, b = np.asarray(old), np.asarray(new)
    if a.dtype == object or a.tobytes() == b.tobytes():
        return None
    wrong = (a != b) & ((a == a) | (b == b))
    for other in nearby:
        # A store to integers may have cut a sum off.
        if not form_difference(new, other):
            exact = b.astype(np.clongdouble if b.dtype.kind == "c" else np.longdouble)
            wrong &= ~(abs(a - exact) <= abs(other - exact))
    if wrong.any() and is_inexact(a):
        wrong &= ~(abs(a - b) <= tolerance())
        # Where the products in a sum overflow, a fused multiply-add gives infinity for NaN.
        if a.dtype.kind == "c" or tolerance() > ROUNDING_OF_OVERFLOWING_FACTORS:
            wrong &= np.isfinite(a) | np.isfinite(b)
    return Difference("value", f"{a[wrong][0]} became {b[wrong][0]}") if wrong.any() else None


def aliases(found):
    """The pairs of parts in which a write to one shows in the other."""
    by_owner = defaultdict(list)
    for path, value in found:
        if isinstance(value, np.ndarray | list | pd.Series | pd.DataFrame):
            owner = value
            while not isinstance(owner, pd.Series | pd.DataFrame) and (
                getattr(owner, "base", None) is not None
            ):
                owner = owner.base
            by_owner[id(owner)].append((path, value))
    return {
        f"{path} {'is' if a is b else 'overlaps'} {other}"
        for group in by_owner.values()
        for (path, a), (other, b) in itertools.combinations(group, 2)
        if a is b or np.shares_memory(a, b)
    }


def shared_memory(found):
    """The same for what has been through Numba, which gives an array back as another object."""
    found = [(path, part) for path, part in found if type(part) in (list, np.ndarray)]
    return {
        f"{path} overlaps {other}"
        for (path, a), (other, b) in itertools.combinations(found, 2)
        if (np.shares_memory(a, b) if type(a) is type(b) is np.ndarray else a is b)
    }


def state_difference(old, new, may_round, nearby, sharing):
    if old.values.keys() != new.values.keys():
        return Difference("names", str(sorted(old.values.keys() ^ new.values.keys())))
    before, after = parts_of(old), parts_of(new)
    others = [dict(parts_of(outcome)) for outcome in nearby]

    def tolerance():
        return rounding_error(value for _, value in before) if may_round else 0

    for (path, a), (_, b) in zip(before, after, strict=True):
        near = [other[path] for other in others if path in other]
        if a is not b and (
            found := form_difference(a, b) or value_difference(a, b, tolerance, near)
        ):
            return Difference(found.kind, f"{path}: {found.detail}")
    were, are = sharing(before), sharing(after)
    if were != are:
        return Difference(
            "alias", f"no longer {min(were - are)}" if were - are else min(are - were)
        )
    return None


def difference(old: Outcome, new: Outcome, *, may_round=False, nearby=(), is_compiled=False):
    if type(old.error) is not type(new.error):
        change = "new" if old.error is None else "lost" if new.error is None else "changed"
        return Difference(f"{change} exception", f"{old.error!r:.70} became {new.error!r:.70}")
    with np.errstate(all="ignore"):
        found = state_difference(
            old, new, may_round, nearby, shared_memory if is_compiled else aliases
        )
    if found and old.error is not None:
        return Difference("partial results", f"after {type(old.error).__name__}, {found.detail}")
    return found
