"""Gives the verdict on two finished runs, or asks for a repeat of the original first."""

from typing import Any

from numlift_probe import device
from numlift_probe.inside.noise import SHORT_TRIAL
from numlift_probe.outside import across, results
from numlift_probe.outside.comparison import Comparison
from numlift_probe.outside.findings import listed
from numlift_probe.outside.outputs import compare_all

_LEFT_OUT_LIMIT = 12


def repeat_needed(request: dict[str, Any], comparison: Comparison) -> str | None:
    findings = comparison.findings
    if across.wants_rounded_run(request, comparison):
        return "rounded"
    if request["repeat"]:
        # A program that stops by the clock goes wrong under a wild one.
        went_wrong = findings.unsteady or request["repeat"]["failure"]
        return "plain" if request["repeat_is_wild"] and went_wrong else None
    if comparison.new.failure or not (findings.differences or findings.doubts):
        return None
    return "wild" if comparison.reads_clock else "plain"


def _passes(comparison: Comparison) -> list[dict[str, Any]]:
    counts = (
        {
            "place": loop["place"],
            "before": comparison.old.passes(i),
            "after": comparison.new.passes(i),
        }
        for i, loop in enumerate(comparison.survey["loops"])
    )
    return [] if comparison.new.failure else [c for c in counts if c["before"] != c["after"]]


def difference(comparison: Comparison) -> dict[str, Any]:
    findings, new = comparison.findings, comparison.new
    passes = _passes(comparison)
    extra = sum(loop["after"] - loop["before"] for loop in passes)
    lines = []
    if findings.differences:
        lines.append(findings.difference_text(comparison.tolerance.exact, max(extra, 0)))
    if new.failure and not comparison.old.failure:
        at = f" at {new.failed_at}" if new.failed_at and new.events["runtime"] else ""
        ending = f". Its output ends:\n{new.last_words}" if new.last_words else ""
        lines = [f"the new code {new.failure}{at}{ending}", *findings.differences[:1]]
    return {
        "outcome": "different",
        "explanation": "\n".join(lines),
        "changes": results.blamed(comparison),
        "difference": findings.first,
        "passes": passes,
    }


def _may_stop_between_calls(comparison: Comparison) -> bool:
    runs = comparison.old, comparison.new
    is_simple = all(len(run.events["started"]) == 1 and not run.events["tests"] for run in runs)
    in_script = any(c["computing"] and not c["function"] for c in comparison.survey["changes"])
    return is_simple and not in_script and not comparison.called_by_changed_script


def _trial(comparison: Comparison, answer: dict[str, Any]) -> dict[str, Any]:
    """What to do about the noise trial."""
    survey = comparison.survey
    if not comparison.request["wants_noise"]:
        return {"noise_text": "--no-noise was given"}
    if (
        answer["passes"]
        or any(change["adds_passes"] for change in survey["changes"])
        or any(loop["tests_less_often"] for loop in survey["loops"])
    ):
        return {"noise_text": "it does not suit a change to when a loop ends"}
    if not comparison.old.reached | comparison.new.reached or comparison.findings.unsteady:
        return {}
    last_call = SHORT_TRIAL if _may_stop_between_calls(comparison) else None
    shared = {"last_call": last_call, "across": comparison.is_across}
    return {"trial": {"shared": shared, "called_alike": sorted(comparison.called_alike)}}


def _agreement(comparison: Comparison) -> dict[str, Any]:
    findings = comparison.findings
    agreement = "close" if findings.is_close else "identical"
    found, idle = [], []
    for number, change in enumerate(results.counted_changes(comparison)):
        unrun = results.why_it_never_ran(change, comparison)
        unshown = results.why_nothing_follows(change, comparison)
        inactive = results.why_it_was_idle(change, comparison)
        idle += [number] if inactive and not unrun and not findings.doubts else []
        is_doubt = bool(findings.unsteady or findings.doubts)
        reason = unrun or (unshown if is_doubt else inactive or unshown)
        found.append(results.result(change, comparison, agreement, reason))
    answer = {
        "outcome": results.worst([agreement, *(result["outcome"] for result in found)]),
        "explanation": findings.agreement_text(),
        "changes": found,
        "passes": _passes(comparison),
        "idle": idle,
        "agreement": agreement,
        "obstacle": results.why_nothing_follows(None, comparison),
    }
    if not found and (reason := results.why_nothing_follows(None, comparison)):
        answer.update(outcome="inconclusive", explanation=reason)
    return answer | _trial(comparison, answer)


def _other_draws(comparison: Comparison) -> dict[str, Any]:
    reason = "it draws random numbers on the backend, and those are never NumPy's"
    found = [
        results.result(c, comparison, "", results.why_it_never_ran(c, comparison) or reason)
        for c in results.counted_changes(comparison)
    ]
    answer = {"outcome": "inconclusive", "explanation": reason, "obstacle": reason}
    return {**answer, "changes": found, "noise": "not run"}


def answer(request: dict[str, Any]) -> dict[str, Any]:
    comparison = Comparison(request)
    if (
        comparison.is_across
        and comparison.new.events["device draws"]
        and not comparison.new.failure
    ):
        return _other_draws(comparison)
    # Two honest timings may both print as 0.01 s, and would then seem to vouch for the code.
    if comparison.reads_clock and not request["repeat"] and not comparison.new.failure:
        return {"repeat": "wild"}
    findings = comparison.findings
    findings.leeway = across.leeway(request)
    compare_all(comparison)
    if repeat := repeat_needed(request, comparison):
        return {"repeat": repeat}
    findings.notes.update(dict.fromkeys(device.notes(comparison.new.events)))
    if crossings := [event["name"] for event in comparison.new.events["boundary"]]:
        findings.notes[f"arrays were copied to or from the host for {listed(crossings, 6)}"] = None
    if request["repeat"] and request["repeat"]["failure"]:
        findings.leave_out(f"a second run {request['repeat']['failure']}, so its outcome", True)
        findings.differences.clear()
    differs = findings.differences or comparison.new.failure
    varying = list(findings.left_out)
    more = [f"{len(varying) - _LEFT_OUT_LIMIT:,} more"] if len(varying) > _LEFT_OUT_LIMIT else []
    residues = list(findings.residues)[:_LEFT_OUT_LIMIT]
    return {
        "noise": "not run",
        "varying": [*varying, *findings.unrounded_varying],
        "left_out": varying[:_LEFT_OUT_LIMIT] + more + residues,
        "residues": residues,
        "not_finite": comparison.old.not_finite(request["root"]),
        **(difference(comparison) if differs else _agreement(comparison)),
    }
