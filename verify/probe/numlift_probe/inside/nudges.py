"""Gives floats errors in their last places. verify/judge/spread.c allows for their size.

A gentle nudge is a function of the value. So equal values stay equal, a symmetric matrix stays so,
and a number of few bits, which was worked out exactly, stays as it is. A harsh one is random.
"""

import random
import sys
from typing import Any

_STEPS = {2: 1, 4: 2, 8: 8}  # by a float's size: the most that it moves, in units of its epsilon
_LOW_BITS = {2: 5, 4: 12, 8: 26}  # a number is short if these are all zero
_MIXER = 0x9E3779B97F4A7C15
_SHARES = 64
_EPSILON = sys.float_info.epsilon
_SPLITTER = 2.0**27 + 1


def is_float(value: Any) -> bool:
    """A number or an array, of Python's or NumPy's."""
    if isinstance(value, float | complex):
        return type(value).__module__ in ("builtins", "numpy")
    numpy = sys.modules.get("numpy")
    is_numpy = numpy and (type(value) is numpy.ndarray or isinstance(value, numpy.inexact))
    return bool(is_numpy) and value.dtype.char in "efdFD" and value.dtype.isnative


class Nudges:
    def __init__(self, seed: int, is_harsh: bool) -> None:
        self._random = random.Random(seed)
        self._is_harsh = is_harsh
        # None is so small that rounding would undo it.
        shares = (self._random.uniform(0.3, 1) * (-1) ** i for i in range(_SHARES))
        self._shares = [0.0, *shares][:_SHARES]
        self._generator: Any = None

    def _share_of_number(self, value: float, always: bool) -> float:
        if self._is_harsh:
            return self._shares[self._random.randrange(1, _SHARES)]
        value = abs(float(value))
        scaled = value * _SPLITTER
        is_short = scaled - (scaled - value) == value
        return 0 if is_short and not always else self._shares[1 + hash(value) % (_SHARES - 3)]

    def _shares_of(self, sizes: Any, always: bool) -> Any:
        numpy, width = sys.modules["numpy"], 8 * sizes.itemsize
        if self._is_harsh:
            self._generator = self._generator or numpy.random.Generator(
                numpy.random.PCG64(self._random.getrandbits(64))
            )
            places = self._generator.integers(1, _SHARES, sizes.shape, "u1")
        else:
            bits = sizes.view(f"u{sizes.itemsize}")
            bits = bits ^ (bits >> bits.dtype.type(width // 2)) if always else bits
            ignored = 0 if always else width - _LOW_BITS[sizes.itemsize]
            mixer = ((_MIXER >> (64 - width) | 1) << ignored) % 2**width
            places = (bits * bits.dtype.type(mixer)) >> bits.dtype.type(width - 6)
        return numpy.array(self._shares, sizes.dtype).take(places)

    def _arrays(self, value: Any, terms: tuple[Any, ...], always: bool) -> Any:
        numpy = sys.modules["numpy"]
        moved = numpy.array(value, order="K")
        with numpy.errstate(all="ignore"):
            own = numpy.abs(numpy.atleast_1d(moved))
            sizes = (numpy.abs(terms[0]) + numpy.abs(terms[1])) if terms else own
            sizes = numpy.broadcast_to(sizes, own.shape).astype(own.dtype, copy=False)
            errors = self._shares_of(sizes, always) * sizes
            errors *= _STEPS[own.itemsize] * numpy.finfo(own.dtype).eps
            # Along the value, so that its opposite moves the opposite way, and a zero not at all.
            errors = errors * numpy.where(own > 0, moved / own, self._is_harsh)
            moved += numpy.where(numpy.isfinite(errors), errors, 0).reshape(moved.shape)
        return moved if type(value) is numpy.ndarray else type(value)(moved[()])

    def moved(self, value: Any, terms: tuple[Any, ...] = (), always: bool = False) -> Any:
        """A copy of a float. The error of a sum follows the size of its two `terms`, not its own.
        With `always`, even a short number moves."""
        if not isinstance(value, float):
            return self._arrays(value, terms, always) if "numpy" in sys.modules else value
        size = abs(terms[0]) + abs(terms[1]) if terms else abs(value)
        if not (0 < size < sys.float_info.max and (value or self._is_harsh)):
            return value
        error = float(size) * _STEPS[8] * _EPSILON * self._share_of_number(size, always)
        return value - error if value < 0 else value + error
