"""Compares one leaf of a snapshot with its counterpart."""

import cmath
import functools
import textwrap
from typing import TYPE_CHECKING

from numlift_probe.outside import texts
from numlift_probe.outside.tolerance import Match, Mismatch, Tolerance, changed, compare_floats
from numlift_probe.values import Array, Form, Leaf, Opaque, Scalar, Text

if TYPE_CHECKING:
    from numlift_probe.outside.arrays import Arrays


class Stores:
    """Reaches the arrays that runs saved. NumPy is slow to import, and often not needed."""

    def __init__(self, folders: list[str], service: list[str]) -> None:
        self.folders = folders
        self._service = service

    @functools.cached_property
    def arrays(self) -> "Arrays":
        from numlift_probe.outside.arrays import Arrays

        return Arrays(self.folders, self._service)


def describe(leaf: Leaf) -> str:
    match leaf:
        case Scalar(kind, value):
            return f"the {kind} {value}"
        case Array(dtype, shape):
            return f"an array of {dtype} with shape {shape}"
        case Text(text):
            return repr(textwrap.shorten(text[:400], 70, placeholder="..."))
        case Form(description):
            return description
    return f"a {leaf.type_name}"


def is_telling(leaf: Leaf) -> bool:
    """Whether its being the same on both sides says anything."""
    if isinstance(leaf, Scalar):
        return is_finite(leaf)
    if isinstance(leaf, Form):
        return bool(leaf.digest) and not leaf.description.startswith(("a dict", "a set {}", "0 b"))
    if isinstance(leaf, Text):
        return bool(leaf.value)
    return isinstance(leaf, Array) and leaf.telling


def is_finite(leaf: Leaf) -> bool:
    if isinstance(leaf, Scalar):
        return leaf.kind in ("bool", "int") or cmath.isfinite(leaf.value)
    return not isinstance(leaf, Array) or leaf.finite


def float_shape(leaf: Leaf) -> tuple[int, ...] | None:
    """None unless it holds floats."""
    if isinstance(leaf, Scalar):
        return () if leaf.kind in ("float", "complex") else None
    is_float = isinstance(leaf, Array) and ("f" in leaf.dtype or "complex" in leaf.dtype)
    return leaf.shape if isinstance(leaf, Array) and is_float and all(leaf.shape) else None


def _compare_scalars(old: Scalar, new: Scalar, tolerance: Tolerance) -> Mismatch | None:
    if old.kind != new.kind:
        return changed(describe(old), describe(new))
    if old.kind in ("bool", "int"):
        return None if old.value == new.value else changed(old.value, new.value)
    rtol, atol = tolerance.relative(old.dtype, 1), tolerance.absolute(old.dtype, 1, 0)
    return compare_floats(old.value, new.value, old.dtype, tolerance.exact, rtol, atol)


def _compare_arrays(
    old: Array, new: Array, tolerance: Tolerance, stores: Stores
) -> Mismatch | None:
    for trait, a, b in (("shape", old.shape, new.shape), ("dtype", old.dtype, new.dtype)):
        if a != b:
            mismatch = changed(f"{trait} {a}", f"{trait} {b}")
            return mismatch._replace(detail=f"had {trait} {a}, now has {b}")
    return None if old.digest == new.digest else stores.arrays.compare(old, new, tolerance)


def _compare_texts(old: Text, new: Text, tolerance: Tolerance) -> Mismatch | None:
    if old == new:
        return None
    # Unlike in what is printed, spaces are part of a string's value.
    if old.value.split() == new.value.split():
        return changed(repr(old.value[:70]), repr(new.value[:70]))
    mismatch = texts.compare_line(old.value, new.value, tolerance, 0)
    if mismatch and mismatch.match is Match.DIFFERENT:
        pairs = enumerate(zip(old.value, new.value, strict=False))
        start = max(0, next((i for i, (a, b) in pairs if a != b), len(old.value)) - 30)
        shown = (repr(text[start : start + 70]) for text in (old.value, new.value))
        return mismatch._replace(detail=changed(*shown).detail)
    return mismatch


def compare(old: Leaf, new: Leaf, tolerance: Tolerance, stores: Stores) -> Mismatch | None:
    if isinstance(old, Scalar) and isinstance(new, Scalar):
        return _compare_scalars(old, new, tolerance)
    if isinstance(old, Array) and isinstance(new, Array):
        return _compare_arrays(old, new, tolerance, stores)
    if isinstance(old, Text) and isinstance(new, Text):
        return _compare_texts(old, new, tolerance)
    if type(old) is type(new) and (old == new or isinstance(old, Opaque)):
        return None
    if describe(old) == describe(new):
        return Mismatch(Match.DIFFERENT, f"is still {describe(old)}, but with other contents")
    return changed(describe(old), describe(new))
