"""Gives a value as a small mistake would have made it. The value itself is never written to."""

import sys
from typing import Any

from numlift_probe import transfers

# The ways to disturb. The first two treat a Python integer as a float, which suits a bound.
NUDGE_UP, NUDGE_DOWN, UP, DOWN = range(4)

_GOLDEN = 0.6180339887498949
_MEMBER_LIMIT = 1 << 16
_SCALED_PACKAGES = ("scipy.sparse", "pandas.core.frame", "pandas.core.series", "xarray")


def _members(value: Any) -> list[Any] | None:
    is_sequence = type(value) in (list, tuple) or hasattr(type(value), "_make")
    if (is_sequence or type(value) is dict) and len(value) <= _MEMBER_LIMIT:
        return list(value.values() if type(value) is dict else value)
    return None


def _kind(value: Any) -> str | None:
    """As NumPy has them, if it is a number or holds numbers."""
    numpy = sys.modules.get("numpy")
    if transfers.backend_of(value) or (numpy and isinstance(value, numpy.ndarray | numpy.generic)):
        return str(value.dtype.kind) if value.dtype.kind in "biufc" else None
    if str(type(value).__module__).startswith(_SCALED_PACKAGES):
        return "scaled"
    return {bool: "b", int: "i", float: "f", complex: "c"}.get(type(value))


def can_disturb(value: Any, depth: int = 3) -> bool:
    members = _members(value) if depth else None
    return bool(_kind(value)) or any(can_disturb(member, depth - 1) for member in members or ())


class Disturbance:
    """Floats change by up to `size` of themselves, integers by one, and truth values flip. Unless
    it `moves_zeros`, floats that are zero stay so, as they would under most mistakes."""

    def __init__(self, way: int, size: float, moves_zeros: bool) -> None:
        self.has_acted = False
        self._way = way
        self._sign = 1 if way in (NUDGE_UP, UP) else -1
        self._size = size
        self._moves_zeros = moves_zeros
        self._scalars = 0

    def _float(self, value: Any) -> Any:
        # Equal shares would cancel in a ratio.
        self._scalars += 1
        share = self._sign * self._size * (1 + self._scalars * _GOLDEN % 1) / 2
        moved = value * (1 + share) if value or not self._moves_zeros else value + share
        self.has_acted |= bool(abs(moved - value) > 0)
        return moved

    def _scalar(self, value: Any, kind: str) -> Any:
        if kind in "fc" or (type(value) is int and self._way < UP):
            return self._float(value)
        self.has_acted = True
        if kind == "b":
            return type(value)(not value)
        return value + type(value)(1) if self._sign > 0 else value - type(value)(1)

    def _array(self, numpy: Any, value: Any, kind: str) -> Any:
        moved = value.copy(order="K")
        plain = numpy.asarray(moved)
        if kind == "b":
            plain[...] = ~plain
        elif kind in "iu" and plain.size:
            # They may be indices, so they stay within their range where they have one.
            low, high = plain.min(), plain.max()
            edge = (high if self._sign > 0 else low) if low < high else None
            step = numpy.add if self._sign > 0 else numpy.subtract
            step(plain, 1, out=plain, where=edge is None or plain != edge)
        elif kind in "fc":
            places = numpy.arange(1, plain.size + 1).reshape(plain.shape)
            shares = (places * _GOLDEN % 1 + 1) * (self._sign * self._size / 2)
            sizes = numpy.where(numpy.isfinite(plain), plain, 0)
            if self._moves_zeros:
                sizes[plain == 0] = numpy.abs(sizes).max(initial=0) or 1
            plain += sizes * shares
            self.has_acted |= bool(sizes.any())
        self.has_acted |= kind in "biu" and plain.size > 0
        return moved

    def __call__(self, value: Any, depth: int = 3) -> Any:
        numpy = sys.modules.get("numpy")
        if (members := _members(value) if depth else None) is not None:
            moved = [self(member, depth - 1) for member in members]
            if type(value) is dict:
                return dict(zip(value, moved, strict=True))
            return getattr(type(value), "_make", type(value))(moved)
        if not (kind := _kind(value)):
            return value
        if kind == "scaled":
            self.has_acted = True
            return value * (1 + self._sign * self._size)
        if backend := transfers.backend_of(value):
            with transfers.paused:
                return backend.array(self(transfers.on_host(value)))
        if not numpy:
            return self._scalar(value, kind)
        with numpy.errstate(all="ignore"):
            if isinstance(value, numpy.ndarray):
                return self._array(numpy, value, kind)
            return self._scalar(value, kind)
