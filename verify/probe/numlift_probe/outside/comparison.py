"""Sets the values that the new run saved against the original's."""

import functools
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from numlift_probe import syntax
from numlift_probe.outside import leaves
from numlift_probe.outside.findings import Findings, Shape, sentence_for
from numlift_probe.outside.locator import Locator
from numlift_probe.outside.runs import FinishedRun
from numlift_probe.outside.tolerance import Match, Mismatch, Tolerance, follows_clock
from numlift_probe.snapshot import LEAF_LIMIT
from numlift_probe.values import Array, Leaf, Leaves, Opaque, Record, Scalar, Text

_NOUNS = {
    "call": "call",
    "inner": "call",
    "result": "--call result",
    "shown": "cell output",
    "global": "global",
    "local": "local",
    "figure": "plot",
}
# Other runs that may hold arrays of those that are compared.
_SHARERS = ("partner", "rounded")


class Subject(NamedTuple):
    name: str
    context: str = ""
    place: Callable[[str], str] = lambda _name: ""  # looked up only for a difference
    general_name: str = "{}"  # the same for all of a function's calls
    may_show_time: bool = False


class Shown(NamedTuple):
    """What the leaves that were compared can show."""

    telling: bool
    finite: set[Shape]  # the shapes of their floats, unless some are lost
    lost: set[Shape]  # of those that are nothing but NaN or infinity


def _is_suspect(usual: Leaf, wild: Leaf) -> bool:
    if isinstance(usual, Scalar) and isinstance(wild, Scalar) and usual.kind == "float":
        return not follows_clock(usual.value.real, wild.value.real)
    return False


class Comparison:
    """`varying` names what an earlier comparison of the same RUN had to leave out."""

    def __init__(
        self, request: dict[str, Any], varying: frozenset[str] = frozenset(), slack: float = 1
    ) -> None:
        self.request = request
        self.survey = request["survey"]
        self.old, self.new = FinishedRun(request["old"]), FinishedRun(request["new"])
        repeat = request["repeat"]
        self.repeat = FinishedRun(repeat) if repeat and not repeat["failure"] else self.old
        self.varying = varying
        self.locator = Locator(request)
        folders = [run.folder + "/arrays" for run in (self.new, self.old, self.repeat)]
        folders += [run["folder"] + "/arrays" for run in map(request.get, _SHARERS) if run]
        self.stores = leaves.Stores(folders, request["array_service"])
        changes = self.survey["changes"]
        self.is_across: bool = request["across"]
        # Several processors add their parts of a sum in whatever order they finish.
        is_ordered = all(event["processors"] == 1 for event in self.new.events["runtime"])
        keeps_bits = bool(changes) and all(c["same_bits"] for c in changes)
        exact = keeps_bits and is_ordered and not self.is_across
        tf32 = self.is_across and bool(self.new.events["tf32"])
        limits = request["rtol"], request["atol"]
        self.tolerance = Tolerance(exact, *limits, slack, self.is_across, tf32)
        self.reads_clock = bool(self.old.events["clock"])
        self.findings = Findings()

    def _compare(self, old: Leaf, new: Leaf) -> Mismatch | None:
        return leaves.compare(old, new, self.tolerance, self.stores)

    def _is_unsteady(self, subject: Subject, old: Leaf, repeated: Leaf) -> bool:
        if not isinstance(old, Array | Scalar):
            return False
        if not self.reads_clock:
            return isinstance(old, Array) or old.kind != "int" or "result" in subject.name
        if isinstance(old, Scalar) or old.listed_as or subject.may_show_time:
            return False
        return not (
            isinstance(repeated, Array) and self.stores.arrays.hold_durations(old, repeated)
        )

    def compare_leaves(self, subject: Subject, old: Leaves, new: Leaves, repeat: Leaves) -> Shown:
        telling = False
        finite: set[Shape] = set()
        lost: set[Shape] = set()
        for path, leaf in old.items():
            name = subject.name + path.removesuffix("[:]")
            general_name = subject.general_name.replace("{}", name, 1)
            if path not in new or general_name in self.varying:
                continue
            # Such as a generator, whose state only NumPy shows.
            if self.is_across and isinstance(new[path], Opaque):
                continue
            repeated = repeat.get(path, leaf)
            variation = None if repeated is leaf else self._compare(leaf, repeated)
            if variation and variation.match is not Match.CLOSE:
                is_unsteady = self._is_unsteady(subject, leaf, repeated)
                self.findings.leave_out(general_name, is_unsteady, _is_suspect(leaf, repeated))
                continue
            telling |= leaves.is_telling(leaf)
            if (shape := leaves.float_shape(leaf)) is not None:
                (finite if leaves.is_telling(leaf) else lost).add(shape)
            if mismatch := self._compare(leaf, new[path]):
                is_first = mismatch.match is not Match.CLOSE and not self.findings.differences
                place = subject.place(name) if is_first else ""
                self.findings.add(mismatch, name, subject.context, place)
        return Shown(telling, set() if any(lost) else finite, lost)

    def credit(
        self, side: str, marks: frozenset[str] | set[str], shown: Shown, printed: bool = False
    ) -> None:
        self.findings.lose(side, marks, shown.lost)
        if shown.telling:
            self.findings.vouch(side, marks, shown.finite)
        if shown.telling and not printed:
            self.findings.vouched_by_values.update((side, mark) for mark in marks)

    @functools.cached_property
    def called_by_changed_script(self) -> set[str]:
        """The functions that changed module-level code calls or wraps."""
        sides = ((self.old, self.survey["old_top_level"]), (self.new, self.survey["top_level"]))
        return set(self.survey["rewired"]) | {
            record.owner
            for run, spans in sides
            for record in run.records.values()
            for path, line in record.callers
            if any(p == path and first <= line <= last for p, first, last in spans)
        }

    @functools.cached_property
    def called_alike(self) -> set[str]:
        """The functions that both sides called equally often."""
        uneven = {
            record.owner
            for key, record in self.old.records.items()
            if record.kind == "count" and self.new.records.get(key, record).leaves != record.leaves
        }
        return {
            function
            for function in set(self.survey["functions"]) - uneven
            if self.old.inner_calls(function) == self.new.inner_calls(function)
        }

    def _subject(self, record: Record) -> Subject:
        if record.kind in ("call", "inner"):
            path, _, scope = record.owner.rpartition(":")
            general = f"{{}} of {scope}()"
        else:
            path, scope = record.owner, ""
            general = f"{{}} in {path}" if record.kind == "global" else "{}"

        def place(name: str) -> str:
            is_variable = record.kind in ("call", "inner", "global")
            return (is_variable and self.locator.of_variable(path, scope, name)) or record.place

        return Subject(record.name, record.context, place, general, record.kind == "figure")

    def _explain(self, old: Record, new: Record, repeat: Record) -> None:
        if self.findings.explanations or self.findings.differences:
            return
        subject = self._subject(new)
        for path, leaf in old.leaves.items():
            is_steady = path in new.leaves and repeat.leaves.get(path) == leaf
            mismatch = self._compare(leaf, new.leaves[path]) if is_steady else None
            if mismatch and mismatch.match is Match.DIFFERENT:
                name = new.name + path.removesuffix("[:]")
                sentence = sentence_for(mismatch, name, new.context, subject.place(name))
                self.findings.explanations.append(sentence)
                return

    def _compare_count(self, old: Record, new: Record, repeat: Record, saved: int) -> None:
        if old.leaves != repeat.leaves:
            self.findings.leave_out(old.name, True)
        elif mismatch := self._compare(old.leaves[""], new.leaves[""]):
            self.findings.add(mismatch, old.name, old.context, old.place)
        elif isinstance(count := old.leaves[""], Scalar) and saved < count.value.real:
            function = old.owner.rpartition(":")[2]
            note = (
                f"of the calls of {function}(), the first and ever fewer later ones were compared"
            )
            self.findings.notes[note] = None

    def _compare_record(self, old: Record, new: Record, repeat: Record) -> None:
        shown = self.compare_leaves(self._subject(new), old.leaves, new.leaves, repeat.leaves)
        for side, run, record in (("old", self.old, old), ("new", self.new, new)):
            elsewhere = run.reached_elsewhere(record.process) if record.kind != "test" else set()
            self.credit(side, record.marks | elsewhere, shown)
        if old.cut_short or new.cut_short:
            note = f"{old.name} was compared only in part: up to {LEAF_LIMIT:,} values, 60 deep"
            self.findings.notes[note] = None
        for leaf in old.leaves.values() if old.name == "the result" else ():
            if isinstance(leaf, Opaque):
                self.findings.notes[f"a returned {leaf.type_name} was not looked into"] = None
        if old.kind in _NOUNS and (_NOUNS[old.kind] != "call" or old.name == "the result"):
            self.findings.compared[_NOUNS[old.kind]] += 1

    @functools.cached_property
    def _printed_unevenly(self) -> set[str]:
        old, new = (
            Counter(record.owner for record in run.records.values() if record.kind == "printed")
            for run in (self.old, self.new)
        )
        return set((old - new) + (new - old))

    def _compare_printed(self, old: Record, new: Record, repeat: Record) -> None:
        """Of a number before it was rounded for printing. Nobody sees its last digits, so unless
        every bit must be kept, they only cast doubt."""
        if old.owner in self._printed_unevenly or old.owner in self.varying:
            return
        if old.leaves != repeat.leaves:
            self.findings.unrounded_varying.add(old.owner)
        elif mismatch := self._compare(old.leaves[""], new.leaves[""]):
            if mismatch.match is Match.CLOSE or self.tolerance.exact:
                self.findings.add(mismatch, new.name, "before rounding", new.place)
            else:
                self.findings.hide(old.owner, mismatch, new.name, new.place)

    def _predates_rewrites(self, old: Record, new: Record) -> bool:
        """A global string that was final before any rewritten line ran. One left over from a loop
        over a set follows addresses, which any edit moves. A user's change may be in a data file,
        so there it is compared."""
        return self.request["changes"] is not None and all(
            record.kind == "global"
            and isinstance(record.leaves[""], Text)
            and not record.marks
            and not run.reached_elsewhere(record.process)
            for run, record in ((self.old, old), (self.new, new))
        )

    def _is_passed_over(self, old: Record, new: Record, dead: set[tuple[str, str]]) -> bool:
        is_test_data = bool(self.old.events["tests"]) and syntax.is_test_file(old.owner)
        if (old.owner, old.name) in dead and self.request["changes"] is None:
            if old.leaves != new.leaves:
                self.findings.notes[f"{old.name} is a temporary, and was not compared"] = None
            return True
        if old.leaves != new.leaves and self._predates_rewrites(old, new):
            note = f"{old.name} in {old.owner} differs, but was set before any rewritten line ran"
            self.findings.notes[note] = None
            return True
        return is_test_data or old.owner in self.survey["unpaired"] or (old.owner, old.name) in dead

    def compare_records(self, kinds: tuple[str, ...] | None = None) -> None:
        """A rewrite that keeps every bit keeps its inner calls too. Any other change is free to
        make them differently, so that they only explain."""
        dead = {(c["path"], name) for c in self.survey["changes"] for name in c["dead_names"]}
        saved: Counter[tuple[str, str, str]] = Counter()
        diverted = set()
        for key, old in self.old.records.items():
            new, repeat = self.new.records.get(key), self.repeat.records.get(key, old)
            if not new or (kinds and old.kind not in kinds) or self._is_passed_over(old, new, dead):
                continue
            series = (old.owner, old.process, old.occasion.rpartition(" ")[0])
            is_inner = old.kind == "inner" or old.owner in self.called_by_changed_script
            if is_inner and old.owner not in self.called_alike:
                continue
            # Rounding sends a solver or an optimiser down another path, to the same end.
            if self.findings.is_close and old.callback_inputs != new.callback_inputs:
                diverted.add(old.owner)
            if old.owner in diverted:
                continue
            if old.kind == "printed":
                self._compare_printed(old, new, repeat)
            elif is_inner and not self.tolerance.exact:
                self._explain(old, new, repeat)
            elif old.kind == "count":
                self._compare_count(old, new, repeat, saved[series])
            else:
                self._compare_record(old, new, repeat)
                saved[series] += old.kind == "call" and old.name == "the result"
