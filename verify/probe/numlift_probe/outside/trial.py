"""Amends the verdict with what the pair of runs with noise showed."""

from typing import Any

from numlift_probe.inside.noise import SHORT_TRIAL, SIZE
from numlift_probe.outside import across, judge, results
from numlift_probe.outside.comparison import Comparison
from numlift_probe.outside.findings import listed
from numlift_probe.outside.outputs import compare_all
from numlift_probe.outside.runs import FinishedRun

# The user chose inputs on which the method behaves; on others its rounding may grow faster.
_SLACK = 256


def _perturbed(run: FinishedRun) -> list[tuple[int, str, list[int]]]:
    return sorted((e["anchor"], e["label"], e["shape"]) for e in run.events["noise"])


def _why_unusable(request: dict[str, Any], old: FinishedRun) -> str | None:
    if not request["new"]:
        return f"with noise, the original {old.failure}".replace(" (--timeout sets the limit)", "")
    if set(old.not_finite(request["root"])) - set(request["plain"]["not_finite"]):
        return "with noise, the original stopped being finite"
    return None


def _has_shown(change: results.Change, comparison: Comparison) -> bool:
    checks = results.why_it_never_ran, results.why_it_was_idle, results.why_nothing_follows
    return not any(check(change, comparison) for check in checks)


def _passed(plain: dict[str, Any], comparison: Comparison) -> dict[str, Any]:
    """Noise may have given an idle change something to do."""
    agreement = "close" if comparison.findings.is_close else "identical"
    found = plain["changes"]
    for number, change in enumerate(results.counted_changes(comparison)):
        if number in plain["idle"] and _has_shown(change, comparison):
            found[number].update(outcome=plain["agreement"], reason=None)
        doubt = comparison.findings.hidden and results.why_nothing_follows(change, comparison)
        if doubt and not found[number]["reason"]:
            found[number].update(outcome="inconclusive", reason=f"with noise, {doubt}")
        found[number]["outcome"] = results.worst([found[number]["outcome"], agreement])
    return {**plain, "outcome": results.worst([result["outcome"] for result in found])}


def _shows_all(plain: dict[str, Any], comparison: Comparison) -> bool:
    """Whether each change that ran on the RUN's own inputs has acted here too."""
    return all(
        _has_shown(change, comparison)
        for number, change in enumerate(results.counted_changes(comparison))
        if number in plain["idle"] or not plain["changes"][number]["reason"]
    )


def _verdict(request: dict[str, Any], old: FinishedRun, is_short: bool) -> dict[str, Any]:
    plain: dict[str, Any] = {**request["plain"], "trial": None}

    def discarded(reason: str) -> dict[str, Any]:
        return {**plain, "noise": "discarded", "noise_text": reason}

    if not old.events["noise"]:
        return {**plain, "noise_text": "no float enters the changed code on both sides"}
    if reason := _why_unusable(request, old):
        return discarded(reason)
    comparison = Comparison(request, frozenset(plain["varying"]), _SLACK)
    findings = comparison.findings
    fails = bool(comparison.new.failure and not old.failure)
    if _perturbed(old) != _perturbed(comparison.new) and not fails:
        return discarded("the two sides did not take the same variables into the changed code")
    drawn = [sorted(e["seed"] for e in run.events["gpu noise"]) for run in (old, comparison.new)]
    if drawn[0] != drawn[1] and not fails:
        return discarded("an array got its noise on the GPU on one side only")
    findings.leeway = across.leeway(request)
    compare_all(comparison)
    if is_short and not _shows_all(plain, comparison):
        return discarded("it was too short")
    if repeat := judge.repeat_needed(request, comparison):
        return {"repeat": repeat}
    if findings.unsteady or findings.doubts:
        return discarded([*findings.doubts, "with noise, the original did not repeat itself"][0])
    if findings.differences and old.events["noise on a view"]:
        return discarded("it went into a view, which the backend may hold as a copy")
    names = list(dict.fromkeys(label.rstrip(".") for _, label, _ in _perturbed(old)))
    noise = f"noise of up to {SIZE:g} on {listed(names, 6)}"
    if findings.differences or fails:
        hint = "If the new code rightly counts on a property that noise breaks, use --no-noise"
        text = f"the RUN's own inputs hide this difference, and {noise} shows it. {hint}"
        return {**plain, **judge.difference(comparison), "noise": "failed", "noise_text": text}
    extent = f", over the first {SHORT_TRIAL} steps" if is_short else ""
    errors = f"; largest error {findings.errors_text()}" if findings.is_close else ""
    text = f"the two also agree with {noise}{extent}{errors}"
    return {**_passed(plain, comparison), "noise": "passed", "noise_text": text}


def answer(request: dict[str, Any]) -> dict[str, Any]:
    """A trial that was cut short counts only if it passed. Otherwise it is made again in full,
    since right code need not agree half-way through a loop."""
    old = FinishedRun(request["old"])
    is_short = bool(old.events["cut"] or old.events["stopped"])
    verdict = _verdict(request, old, is_short)
    if not is_short or verdict.get("repeat") or verdict["noise"] == "passed":
        return verdict
    sides = request["plain"]["trial"].items()
    trial: dict[str, Any] = {
        side: {**probes, "cuts": [], "last_call": None} for side, probes in sides
    }
    return {**request["plain"], "trial": trial}
