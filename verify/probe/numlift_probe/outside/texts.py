"""Compares text: words exactly, numbers as numbers, and not what the original itself varies."""

import enum
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from numlift_probe.outside.tolerance import (
    Errors,
    Match,
    Mismatch,
    Tolerance,
    changed,
    compare_floats,
    follows_clock,
    typical_size,
)

NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?:nan|inf)\b)", re.ASCII)
_INTEGER = re.compile(r"[-+]?\d+")
_NOT_FINITE = re.compile(r"\b(?:nan|inf)\b", re.IGNORECASE)
_FRACTION = re.compile(r"\d\.|\de[-+]\d")
_TOKEN = re.compile(NUMBER.pattern + r"|[A-Za-z_]+|\S", re.ASCII)
_SPELLINGS = (
    (re.compile(r"np\.(?:float|complex|u?int|str_)\d*\(([^()]*)\)"), r"\1"),
    (re.compile(r"np\.(True|False)_"), r"\1"),
    (re.compile(r"\barray\(([-+.\de]+|True|False|nan|-?inf)(?:, dtype=\w+)?\)"), r"\1"),
    (re.compile(r"\bat 0x[0-9a-fA-F]+"), "at an address"),
    (re.compile(r"([=*_-])\1{2,}"), r"\1\1\1"),  # rules are padded to a fixed width
)


class Evidence(enum.Enum):
    """What kind of numbers a text holds."""

    FLOATS = enum.auto()
    NAN = enum.auto()
    OTHER = enum.auto()


def tokens(line: str) -> list[str]:
    for spelling, plain in _SPELLINGS:
        line = spelling.sub(plain, line)
    return _TOKEN.findall(line)


def is_float(token: str) -> bool:
    return bool(NUMBER.fullmatch(token)) and not _INTEGER.fullmatch(token)


def last_place(token: str) -> float:
    mantissa, _, exponent = token.lower().partition("e")
    return float(f"1e{int(exponent or 0) - len(mantissa.partition('.')[2])}")


def _compare_tokens(
    old: str, new: str, tolerance: Tolerance, rtol: float, atol: float
) -> Mismatch | None:
    numeric = NUMBER.fullmatch(old) and NUMBER.fullmatch(new)
    if not numeric or not (is_float(old) or is_float(new)):
        return changed(old, new)
    # A change within tolerance can tip the last digit, but hardly that of a short number.
    place = min(last_place(old), last_place(new))
    if place <= 1e5 * rtol * abs(float(old)) and place <= 1e-3 * abs(float(old)):
        atol += 1.01 * place
    return compare_floats(float(old), float(new), "float64", tolerance.exact, rtol, atol)


def _merge(first: Mismatch | None, second: Mismatch | None) -> Mismatch | None:
    if not first or not second:
        return first or second
    failed = [m for m in (first, second) if m.match is Match.DIFFERENT]
    errors: Errors | None = first.errors and second.errors and first.errors.largest(second.errors)
    needed = max((m.rtol_needed for m in failed), default=0.0)
    return [*failed, first][0]._replace(errors=errors, rtol_needed=needed)


class Mask(NamedTuple):
    """The tokens of a line that vary between two runs of the original."""

    places: frozenset[int] = frozenset()
    rest_from: int | None = None  # for a line that varies in length


_NO_MASK = Mask()


def _mask(line: str, repeated: str) -> Mask:
    if line == repeated:
        return _NO_MASK
    a, b = tokens(line), tokens(repeated)
    places = [i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y]
    if len(a) == len(b):
        return Mask(frozenset(places))
    return Mask(rest_from=places[0] if places else min(len(a), len(b)))


def _is_timing(line: str, wild: str, mask: Mask) -> bool:
    a, b = tokens(line), tokens(wild)
    floats = ((a[i], b[i]) for i in mask.places if is_float(a[i]) and is_float(b[i]))
    is_dated = bool(re.search(r"\d:\d\d", line))
    return is_dated or all(follows_clock(float(x), float(y)) for x, y in floats)


def _steady(words: list[str], mask: Mask) -> list[str]:
    return [word for i, word in enumerate(words[: mask.rest_from]) if i not in mask.places]


def compare_line(
    old: str, new: str, tolerance: Tolerance, least_rtol: float, mask: Mask = _NO_MASK
) -> Mismatch | None:
    """Text does not tell its dtype, so `least_rtol` brings in that of the values compared."""
    if old == new:
        return None
    a, b = tokens(old), tokens(new)
    if mask.places and len(a) != len(b):
        mask = Mask(rest_from=min(mask.places))
    a, b = _steady(a, mask), _steady(b, mask)
    whole = changed(_quote(old), _quote(new))
    if len(a) != len(b):
        return whole
    rtol = max(tolerance.relative("float64", 1), least_rtol)
    typical = typical_size([abs(float(word)) for word in a if is_float(word)])
    atol = tolerance.absolute("float64", len(a), typical)
    found = None
    for x, y in zip(a, b, strict=True):
        if x == y:
            continue
        mismatch = _compare_tokens(x, y, tolerance, rtol, atol)
        if mismatch and max(len(old), len(new)) > 100:
            mismatch = mismatch._replace(detail=f"had {x} where it now has {y}")
        found = _merge(found, mismatch)
    is_short = max(len(old), len(new)) <= 100
    return found._replace(detail=whole.detail) if found and is_short else found


def _quote(line: str) -> str:
    line = "".join(c if c.isprintable() else " " for c in line.strip()[:101])
    return f'"{line[:97]}..."' if len(line) > 100 else f'"{line}"'


class Line(NamedTuple):
    number: int
    text: str


def _template(line: Line) -> str:
    return " ".join(NUMBER.sub("#", line.text).split())


def title(line: Line) -> str:
    """For the user: "Took # s"."""
    return _quote(_template(line))


class TextComparison:
    """Of the original's lines with the new ones, given those of a repeat of the original."""

    def __init__(self, old: list[Line], new: list[Line], repeat: list[Line]) -> None:
        self.varying: list[str] = []
        self.floats_vary = False
        self.suspects: set[str] = set()  # those of them that do not look like timings
        self._old, self._new = self._align(old, new, repeat)
        self._matched: list[int] = []  # places in `_old` that were compared

    def _note(self, line: Line) -> None:
        name = title(line)
        if name not in self.varying and len(self.varying) < 20:
            self.varying.append(name)

    def _align(
        self, old: list[Line], new: list[Line], repeat: list[Line]
    ) -> tuple[list[tuple[Line, Mask]], list[Line]]:
        if len(old) != len(repeat):
            old, new, repeat = self._without_occasional_lines(old, new, repeat)
        first, second = ([line.text for line in side] for side in (old, repeat))
        if first != second and Counter(first) == Counter(second):
            self.varying.append("the order of lines")
            old = repeat = sorted(old, key=lambda line: line.text)
            new = sorted(new, key=lambda line: line.text)
        masked = [(a, _mask(a.text, b.text)) for a, b in zip(old, repeat, strict=True)]
        for (line, mask), repeated in zip(masked, repeat, strict=True):
            if mask != _NO_MASK:
                self._note(line)
                words = tokens(line.text)
                self.floats_vary |= any(is_float(words[i]) for i in mask.places)
                if not _is_timing(line.text, repeated.text, mask):
                    self.suspects.add(title(line))
        return masked, new

    def _without_occasional_lines(self, *sides: list[Line]) -> list[list[Line]]:
        old, _, repeat = (Counter(map(_template, side)) for side in sides)
        occasional = (old - repeat) + (repeat - old)
        for line in sides[0] + sides[2]:
            if _template(line) in occasional:
                self._note(line)
        return [[line for line in side if _template(line) not in occasional] for side in sides]

    def in_step(self, tolerance: Tolerance, least_rtol: float) -> Iterator[tuple[Line, Mismatch]]:
        for place, ((old, mask), new) in enumerate(zip(self._old, self._new, strict=False)):
            self._matched.append(place)
            if mismatch := compare_line(old.text, new.text, tolerance, least_rtol, mask):
                yield new, mismatch
                if mismatch.errors is None:
                    return
        if len(self._old) > len(self._new):
            line = self._old[len(self._new)][0]
            yield line, Mismatch(Match.DIFFERENT, f"was {_quote(line.text)}, and is now missing")
        elif len(self._new) > len(self._old):
            line = self._new[len(self._old)]
            yield line, Mismatch(Match.DIFFERENT, f"is new: {_quote(line.text)}")

    def thinned(
        self, tolerance: Tolerance, least_rtol: float, runs_longer: bool
    ) -> Iterator[tuple[Line, Mismatch]]:
        """The new lines may be any subsequence of the old. A loop that runs longer may also
        print more of the lines that it prints again and again."""
        templates = Counter(_template(line) for line, _ in self._old)
        start = 0
        for new in self._new:
            for place in range(start, len(self._old)):
                old, mask = self._old[place]
                mismatch = compare_line(old.text, new.text, tolerance, least_rtol, mask)
                if not mismatch or mismatch.match is Match.CLOSE:
                    self._matched.append(place)
                    start = place + 1
                    yield from [(new, mismatch)] if mismatch else []
                    break
            else:
                if runs_longer and templates[_template(new)] > 1 and not self._says(new):
                    continue
                detail = f"is {_quote(new.text)}, which the original does not print there"
                yield new, Mismatch(Match.DIFFERENT, detail)
                return

    def _says(self, new: Line) -> bool:
        """Whether the original has a line for the same step, going by the first number."""
        step = NUMBER.findall(new.text)[:1]
        alike = (line for line, _ in self._old if _template(line) == _template(new))
        return any(NUMBER.findall(line.text)[:1] == step for line in alike)

    def evidence(self) -> dict[int, Evidence]:
        """By number, the original's lines that were compared and hold a steady number."""
        found = {}
        for line, mask in map(self._old.__getitem__, self._matched):
            text = line.text if mask == _NO_MASK else " ".join(_steady(tokens(line.text), mask))
            if evidence := evidence_in(text):
                found[line.number] = evidence
        return found


def evidence_in(text: str) -> Evidence | None:
    if has_nan(text):
        return Evidence.NAN
    if _FRACTION.search(text):
        return Evidence.FLOATS
    return Evidence.OTHER if re.search(r"\d", text) else None


def has_nan(text: str) -> bool:
    return bool(_NOT_FINITE.search(text))


def split(data: bytes) -> list[Line]:
    lines = data.decode(errors="replace").split("\n")
    return [Line(*pair) for pair in enumerate(lines[:-1] if not lines[-1] else lines, 1)]
