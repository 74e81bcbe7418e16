"""Everything that a comparison turns up, and how it is put to the user."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from numlift_probe.outside.tolerance import Errors, Match, Mismatch

Shape = tuple[int, ...]

# A long sum in another order errs by many last places, and the disturbed original by one.
_ROUNDING_MARGIN = 100


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: list[str], limit: int = 4) -> str:
    if len(items) > limit:
        items = [*items[: limit - 1], f"{len(items) - limit + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _round_up(value: float) -> str:
    unit = 10.0 ** math.floor(math.log10(value))
    return f"{math.ceil(value * 1.001 / unit) * unit:.0e}"


class Leeway(NamedTuple):
    """How far the original's values move when only its rounding changes."""

    moved: dict[tuple[str, str], float]  # by subject and context; infinite if not by an amount
    residue: float  # the largest error that is small beside the program's data


class Findings:
    def __init__(self) -> None:
        self.compared: Counter[str] = Counter()
        self.differences: list[str] = []
        self.explanations: list[str] = []  # differences that decide nothing
        self.doubts: list[str] = []
        self.left_out: dict[str, None] = {}
        self.unsteady: list[str] = []  # variation in the original that no clock accounts for
        self.suspects: list[str] = []  # variation that a clock may or may not account for
        # By the place that prints it: a number that differs in digits that are not printed.
        self.hidden: dict[str, str] = {}
        self.unrounded_varying: set[str] = set()
        self.notes: dict[str, None] = {}
        self.vouched: set[tuple[str, str]] = set()  # sides and marks that something followed from
        self.vouched_by_values: set[tuple[str, str]] = set()  # by more than printed lines
        # By side and mark, the shapes of the floats that followed from it.
        self._finite: dict[tuple[str, str], set[Shape]] = defaultdict(set)
        self._lost: dict[tuple[str, str], set[Shape]] = defaultdict(set)
        self.anything_telling = False
        self.first: dict[str, object] | None = None  # as Difference in verify/verdict.h
        self.is_close = False
        self.rtol_used = 0.0
        self.errors = Errors()
        self._is_numeric = True  # some tolerance would accept every difference
        self._rtol_needed = 0.0
        self.moved: dict[tuple[str, str], float] = {}
        self.leeway: Leeway | None = None
        self.residues: dict[str, None] = {}  # left out, as being nothing but rounding

    def _is_rounding(self, mismatch: Mismatch, subject: str, context: str, place: str) -> bool:
        error = mismatch.errors.absolute if mismatch.errors else math.inf
        self.moved[subject, context] = error
        if not self.leeway or mismatch.match is not Match.DIFFERENT:
            return False
        if not 0 < error <= _ROUNDING_MARGIN * self.leeway.moved.get((subject, context), 0):
            return False
        if error <= self.leeway.residue:
            self.residues[f"{subject}, which is as small as its rounding errors"] = None
        else:
            self.doubts.append(
                f"{sentence_for(mismatch, subject, context, place)}, but rounding alone moves it "
                "as far; shorten the RUN with --set, or give --rtol"
            )
        return True

    def hide(self, owner: str, mismatch: Mismatch, subject: str, place: str) -> None:
        """A number that differs before it is rounded for printing. `float()` of a float32 does
        so on every other backend, by no more than its rounding."""
        error = mismatch.errors.absolute if mismatch.errors else math.inf
        key = subject, owner
        self.moved[key] = max(error, self.moved.get(key, 0))
        if self.leeway:
            allowed = min(self.leeway.residue, _ROUNDING_MARGIN * self.leeway.moved.get(key, 0))
            if 0 < error <= allowed:
                self.is_close = True
                self.errors = self.errors.largest(mismatch.errors or Errors())
                return
        self.hidden.setdefault(owner, sentence_for(mismatch, subject, "before rounding", place))

    def add(self, mismatch: Mismatch, subject: str, context: str = "", place: str = "") -> None:
        if self._is_rounding(mismatch, subject, context, place):
            return
        if mismatch.errors:
            self.errors = self.errors.largest(mismatch.errors)
        if mismatch.match is Match.CLOSE:
            self.is_close = True
            self.rtol_used = max(self.rtol_used, mismatch.rtol_used)
            return
        sentence = sentence_for(mismatch, subject, context, place)
        if mismatch.match is Match.UNKNOWN:
            self.doubts.append(sentence)
            return
        self.differences.append(sentence)
        self.first = self.first or {
            "place": place or None,
            "context": context or None,
            "variable": subject,
            "index": mismatch.position or None,
            **dict(zip(("before", "after"), mismatch.values or (), strict=False)),
            "count": mismatch.differing,
            "total": mismatch.elements,
            "picture": mismatch.draw and mismatch.draw(),
        }
        self._is_numeric &= mismatch.errors is not None
        self._rtol_needed = max(self._rtol_needed, mismatch.rtol_needed)

    def vouch(self, side: str, marks: Iterable[str], finite: Iterable[Shape] = ()) -> None:
        """Something that tells was compared after these marks, with floats of these shapes."""
        self.anything_telling = True
        for mark in marks:
            self.vouched.add((side, mark))
            self._finite[side, mark].update(finite)

    def lose(self, side: str, marks: Iterable[str], shapes: Iterable[Shape]) -> None:
        """Floats of these shapes were nothing but NaN or infinity after these marks."""
        for mark in marks:
            self._lost[side, mark].update(shapes)

    def is_lost_in_nan(self, side: str, mark: str) -> bool:
        """A run that blows up ends the same whatever it computed, while its counters go on."""
        finite = self._finite[side, mark]
        return any(shape not in finite if shape else not finite for shape in self._lost[side, mark])

    def rounded_away(self) -> list[str]:
        return [text for at, text in self.hidden.items() if at not in self.unrounded_varying]

    def has_floats(self, side: str, mark: str) -> bool:
        return bool(self._finite[side, mark])

    def has_float_arrays(self, side: str, mark: str) -> bool:
        return any(self._finite[side, mark])

    def leave_out(self, name: str, is_unsteady: bool, is_suspect: bool = False) -> None:
        self.left_out[name] = None
        if is_suspect and name not in self.suspects:
            self.suspects.append(name)
        if is_unsteady and name not in self.unsteady:
            self.unsteady.append(name)

    def errors_text(self) -> str:
        absolute, relative, ulps, normwise = self.errors
        in_ulps = f"{ulps:,.0f}" if ulps < 1e6 else f"{ulps:.2g}"
        in_norm = f", {normwise:.2g} norm-wise" if normwise else ""
        return f"{absolute:.2g} absolute, {relative:.2g} relative, {in_ulps} ULP{in_norm}"

    def _remedy(self, exact: bool, extra_passes: int) -> str | None:
        if not self._is_numeric or not math.isfinite(self.errors.absolute):
            return None
        if exact:
            return f"this rewrite must give identical bits; largest error {self.errors_text()}"
        rtol = self._rtol_needed
        by_rtol = 0 < rtol < (math.inf if extra_passes else 1e-2)
        options = [f"--rtol {_round_up(rtol)}"] if by_rtol else []
        if self.errors.absolute and (
            rtol >= 1e-2 and (extra_passes or self.errors.absolute < 1e-6)
        ):
            options.append(f"--atol {_round_up(self.errors.absolute)}")
        accept = f"; {' or '.join(options)} would accept it" if options else ""
        cause = f"with {extra_passes:,} extra loop passes, " if extra_passes else ""
        return f"{cause}largest error {self.errors_text()}{accept}"

    def difference_text(self, exact: bool, extra_passes: int) -> str:
        others = len(self.differences) - 1
        lines = [
            self.differences[0],
            f"{counted(others, 'later value')} differed too" if others else None,
            *(f"it may start at {explanation}" for explanation in self.explanations[:1]),
            self._remedy(exact, extra_passes),
        ]
        return "\n".join(filter(None, lines))

    def agreement_text(self) -> str:
        parts = [counted(count, noun) for noun, count in self.compared.items() if count]
        lines = [f"compared {listed([*parts, 'the exit status'], 10)}"]
        unseen = self.explanations + self.rounded_away()
        lines += (f"the outputs agree, though {text}" for text in unseen[:1])
        if self.is_close:
            lines.append(f"largest error {self.errors_text()}")
        return "\n".join([*lines, *self.notes])


def sentence_for(mismatch: Mismatch, subject: str, context: str, place: str) -> str:
    where = f"{place}: " if place else ""
    when = f"{context}, " if context else ""
    verb = "differs" if mismatch.differing == 1 else "differ"
    share = f" ({mismatch.differing:,} of {counted(mismatch.elements, 'element')} {verb})"
    named = subject + mismatch.position
    return f"{where}{when}{named} {mismatch.detail}{share if mismatch.elements else ''}"
