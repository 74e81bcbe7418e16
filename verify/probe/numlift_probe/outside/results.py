"""Gives each change its result, from one comparison."""

from typing import Any

from numlift_probe import syntax
from numlift_probe.outside.comparison import Comparison
from numlift_probe.outside.findings import listed
from numlift_probe.transfers import BACKENDS

Change = dict[str, Any]

_BY_SEVERITY = ("identical", "close", "inconclusive", "different")


def _line_of(mark: str) -> int:
    return int(mark.split(":")[-2])


def _lines_of(marks: list[str]) -> str:
    lines = [str(line) for line in sorted(set(map(_line_of, marks)))]
    return f"line{'s' if len(lines) > 1 else ''} {listed(lines)}"


def counted_changes(comparison: Comparison) -> list[Change]:
    """Under pytest, tests that changed along with the code are the RUN and not its subject."""
    changes: list[Change] = comparison.survey["changes"]
    if comparison.request["changes"] is not None or not comparison.old.events["tests"]:
        return changes
    return [change for change in changes if not syntax.is_test_file(change["path"])] or changes


def _why_not_on_backend(change: Change, comparison: Comparison) -> str | None:
    backend, events = BACKENDS.get(comparison.request["backend"]), comparison.new.events
    if not backend:
        return None
    is_idle = events["work"] and not any(event.get("operations") for event in events["work"])
    if is_idle or not events["runtime"]:
        return f"the RUN gave {backend} nothing to do"
    on_host = [event["mark"] for event in events["on host"] if event["mark"] in change["marks"]]
    if on_host:
        return (
            f"{_lines_of(on_host)} worked on NumPy's arrays and not {backend}'s; "
            "pass them through np.asarray where they enter the program"
        )
    return None


def why_it_never_ran(change: Change, comparison: Comparison) -> str | None:
    missed = [mark for mark in change["marks"] if mark not in comparison.new.reached]
    missed_before = [mark for mark in change["old_marks"] if mark not in comparison.old.reached]
    overridden = {
        e["mark"] for r in (comparison.old, comparison.new) for e in r.events["overridden"]
    }
    if change["obstacle"]:
        return str(change["obstacle"])
    if not comparison.new.events["started"]:
        return "the RUN started no Python 3.10 or later that reads PYTHONPATH, so no line was seen"
    if change["compiled"]:
        return "it is in a compiled function, where lines cannot be seen to run"
    if not change["marks"] and not change["old_marks"]:
        return "no statement stands on its lines"
    if hidden := [mark for mark in missed + missed_before if mark in overridden]:
        return f"--set replaced the value on {_lines_of(hidden[:1])}"
    # `fix` names its sites by their lines in the original.
    text = "" if comparison.request["changes"] is None else " of the new code"
    if statements := [mark for mark in missed if mark.endswith("s")]:
        return f"{_lines_of(statements)}{text} never ran"
    if missed:
        return f"part of {_lines_of(missed)}{text} never ran"
    for mark, readers in change["readers"].items():
        if readers and not comparison.new.reached.intersection(readers):
            return f"nothing that reads the value from {_lines_of([mark])} ever ran"
    if missed_before:
        return f"{_lines_of(missed_before)} of the original never ran"
    return _why_not_on_backend(change, comparison)


def why_it_was_idle(change: Change, comparison: Comparison) -> str | None:
    """A copy or a boundary value may well be idle beside statements that do the work. So may
    the conversions of a port."""
    if comparison.request["port"]:
        return None
    run = comparison.new if change["marks"] else comparison.old
    marks = change["marks"] or change["old_marks"]
    idle = [mark for mark in marks if mark in run.idle_marks()]
    acted = any(event["mark"] in marks for event in run.events["effect"])
    idle = [mark for mark in idle if mark in change["computing"] or not acted]
    if not idle:
        return None
    return (
        f"{_lines_of(idle)} left the data as it was, or made only zeros, NaN or empty arrays, "
        "on every visit, so these inputs cannot tell it from doing nothing"
    )


def _why_printing_falls_short(comparison: Comparison, side: str, marks: list[str]) -> str | None:
    """A step number or a shape says nothing of the floats that were worked out before it."""
    findings, run = comparison.findings, comparison.new if side == "new" else comparison.old
    only_printed = {mark for mark in marks if (side, mark) not in findings.vouched_by_values}
    unsaved = [event["mark"] for event in run.events["unsaved"] if event["mark"] in only_printed]
    if unsaved:
        return f"{_lines_of(unsaved)} first ran after the last call that was compared"
    floats = (event["mark"] for event in run.events["effect"] if event["floats"])
    if any(mark in only_printed and not findings.has_floats(side, mark) for mark in floats):
        return "it computes floats, and none was compared after it; return, print or save them"
    return None


def why_nothing_follows(change: Change | None, comparison: Comparison) -> str | None:
    findings = comparison.findings
    if findings.unsteady:
        return f"the original does not repeat itself: {listed(findings.unsteady, 3)} varied"
    if findings.doubts:
        return findings.doubts[0]
    side = "new" if change and change["marks"] else "old"
    marks = (change["marks"] or change["old_marks"]) if change else []
    if any(findings.is_lost_in_nan(side, mark) for mark in marks):
        return "the results after it are nothing but NaN or infinity, which any code could give"
    # Whole arrays that agree outweigh a doubt about a single number.
    if not any(findings.has_float_arrays(side, mark) for mark in marks):
        if hidden := findings.rounded_away():
            return f"the output has too few digits to tell: {hidden[0]}"
        if findings.suspects:
            return f"the original does not repeat itself: {listed(findings.suspects, 3)} varied"
    core = (change["computing"] if change else []) or marks[:1]
    vouched = all((side, mark) in findings.vouched for mark in core)
    if not (vouched if marks else findings.anything_telling):
        return "nothing was compared that it could have affected; return, print or save a result"
    return _why_printing_falls_short(comparison, side, core)


def result(change: Change, comparison: Comparison, outcome: str, reason: str | None) -> Change:
    run = comparison.new if change["marks"] else comparison.old
    marks = change["marks"] or change["old_marks"]
    lines = {mark: range(first, last + 1) for mark, (first, last) in change["spans"].items()}
    missed = {line for mark in marks if mark not in run.reached for line in lines[mark]}
    return {
        "outcome": "inconclusive" if reason else outcome,
        "reason": reason,
        **{name: change[name] for name in ("path", "function", "line")},
        "removal": bool(marks) and not change["marks"],
        "ran": sorted({line for mark in marks for line in lines[mark]} - missed),
        "missed": sorted(missed),
    }


def blamed(comparison: Comparison) -> list[Change]:
    """The results when the runs differ. A change of which no part ran cannot be the cause."""
    changes = counted_changes(comparison)
    reached = comparison.old.reached | comparison.new.reached
    ran = [
        bool(reached & {*c["marks"], *c["old_marks"]}) or c["compiled"] or c.get("foreign")
        for c in changes
    ]
    return [
        result(
            c,
            comparison,
            "different",
            None if did or not any(ran) else why_it_never_ran(c, comparison),
        )
        for c, did in zip(changes, ran, strict=True)
    ]


def worst(outcomes: list[str]) -> str:
    return max(outcomes, key=_BY_SEVERITY.index)
