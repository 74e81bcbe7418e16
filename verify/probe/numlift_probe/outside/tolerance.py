"""When two numbers count as the same. docs/verification.md gives the rule and its reasons."""

import enum
import math
from collections.abc import Callable
from typing import NamedTuple

_EPSILONS = {"float16": 2.0**-10, "float32": 2.0**-23, "complex64": 2.0**-23}
SINGLE = ("float32", "complex64")
# TF32 rounds each factor to 11 bits, so a product errs by 2^-10, and two runs by twice that.
TF32_RTOL = 2e-3


class Match(enum.Enum):
    CLOSE = enum.auto()
    UNKNOWN = enum.auto()
    DIFFERENT = enum.auto()


class Errors(NamedTuple):
    absolute: float = 0.0
    relative: float = 0.0
    ulps: float = 0.0
    normwise: float = 0.0

    def largest(self, other: "Errors") -> "Errors":
        return Errors(*map(max, self, other))


class Mismatch(NamedTuple):
    """How two values fall short of being identical."""

    match: Match
    detail: str = ""  # "was 0.25, is now 0.5"
    position: str = ""  # "[3, 4]"
    errors: Errors | None = None  # None unless some tolerance would accept it
    rtol_needed: float = math.inf
    rtol_used: float = 0.0
    values: tuple[str, str] | None = None
    differing: int = 0  # of an array's elements
    elements: int = 0
    draw: Callable[[], object] | None = None  # makes a picture of where


def changed(old: object, new: object) -> Mismatch:
    return Mismatch(Match.DIFFERENT, f"was {old}, is now {new}", values=(str(old), str(new)))


def epsilon(dtype: str) -> float:
    return _EPSILONS.get(dtype, 2.0**-52)


class Tolerance(NamedTuple):
    exact: bool
    rtol: float | None
    atol: float | None
    slack: float = 1.0  # widens the default, for the types that have digits to spare
    across: bool = False  # the two sides ran on different backends
    tf32: bool = False  # and one of them multiplied float32 matrices in TF32

    def rounding(self, dtype: str, count: int) -> float:
        """A quarter of the digits may be lost, and a little more over many elements. Backends
        differ in every sum and library function, so across them it is half."""
        slack = self.slack if dtype not in _EPSILONS and not self.across else 1
        if self.tf32 and dtype in SINGLE:
            return TF32_RTOL
        kept = 0.5 if self.across else 0.75
        return math.pow(epsilon(dtype), kept) * (1 + math.log2(max(count, 1)) / 4) * slack

    def relative(self, dtype: str, count: int) -> float:
        return self.rounding(dtype, count) if self.rtol is None else self.rtol

    def absolute(self, dtype: str, count: int, typical: float) -> float:
        """Where terms cancel, the error follows their size and not that of what is left."""
        return self.rounding(dtype, count) / 16 * typical if self.atol is None else self.atol


def typical_size(magnitudes: list[float]) -> float:
    """The lower quartile of the distinct ones: fill values and huge fields must not raise it."""
    distinct = sorted({size for size in magnitudes if 0 < size < math.inf})
    return distinct[len(distinct) // 4] if len(distinct) >= 4 else 0.0


def follows_clock(usual: float, wild: float) -> bool:
    """Whether a number did what a duration, a rate or a date does under a wild clock."""
    is_stretched = wild > 5 * usual + 1e-3 or wild < usual / 5
    return usual >= 0 and wild >= 0 and (is_stretched or wild - usual > 1e7)


def _same_bits(old: float, new: float) -> bool:
    both_nan = math.isnan(old) and math.isnan(new)
    return both_nan or (old == new and math.copysign(1, old) == math.copysign(1, new))


def compare_floats(
    old: complex, new: complex, dtype: str, exact: bool, rtol: float, atol: float
) -> Mismatch | None:
    parts = ((old.real, new.real), (old.imag, new.imag))
    if all(_same_bits(*pair) for pair in parts):
        return None
    if not all(math.isfinite(part) for pair in parts for part in pair):
        return changed(old, new)
    error, size = float(abs(new - old)), float(abs(old))
    spacing = math.ulp(size) * epsilon(dtype) / epsilon("float64")
    errors = Errors(error, error / size if size else 0.0, error / spacing if size else 0.0)
    if not exact and error <= atol + rtol * size:
        return Mismatch(Match.CLOSE, errors=errors, rtol_used=rtol)
    needed = (error - atol) / size if size else math.inf
    return changed(old, new)._replace(errors=errors, rtol_needed=needed)
