"""Compares two runs for a reproducibility rule. The request's `held_to` says how closely:

bits      a run, given as both sides, and its repeat
rounding  likewise, or a run and its repeat as the two sides, to the ordinary tolerance
change    before and after, as in the ordinary comparison
counts    one version at two processor counts
"""

from typing import Any

from numlift_probe.outside import across, results
from numlift_probe.outside.comparison import Comparison
from numlift_probe.outside.findings import listed
from numlift_probe.outside.outputs import compare_all
from numlift_probe.outside.tolerance import Tolerance

REDUCTION_RTOL = 1e-5
# TF32 rounds each factor to 11 bits, so a product errs by 2^-10, and two runs by twice that.
TF32_RTOL = 2e-3
SINGLE = ("float32", "complex64")


class _AcrossCounts(Tolerance):
    single_rtol = REDUCTION_RTOL

    def relative(self, dtype: str, count: int) -> float:
        if self.rtol is not None:
            return self.rtol
        if dtype == "float16":
            return self.rounding(dtype, count)
        return self.single_rtol if dtype in SINGLE else REDUCTION_RTOL

    def absolute(self, dtype: str, count: int, typical: float) -> float:
        return self.relative(dtype, count) * typical if self.atol is None else self.atol


class _WithTf32(_AcrossCounts):
    single_rtol = TF32_RTOL


def _tolerance(request: dict[str, Any], comparison: Comparison) -> Tolerance:
    if request["held_to"] == "counts":
        kind = _WithTf32 if comparison.new.events["tf32"] else _AcrossCounts
        return kind(False, request["rtol"], request["atol"])
    if request["held_to"] == "rounding":
        return Tolerance(False, request["rtol"], request["atol"])
    return Tolerance(True, 0.0, 0.0) if request["held_to"] == "bits" else comparison.tolerance


def _limit(tolerance: Tolerance) -> str:
    usual, single = (tolerance.relative(dtype, 1) for dtype in ("float64", "float32"))
    return f"rtol {usual:g}" + (f" ({single:g} for float32, under TF32)" if single != usual else "")


def answer(request: dict[str, Any]) -> dict[str, Any]:
    comparison = Comparison(request)
    comparison.tolerance = tolerance = _tolerance(request, comparison)
    findings = comparison.findings
    if unrounded := request.get("unrounded"):
        findings.leeway = across.leeway({**request, "old": unrounded, "repeat": None})
    compare_all(comparison)
    limit = _limit(tolerance) if request["held_to"] == "counts" else None
    if findings.differences:
        lines = findings.difference_text(tolerance.exact, 0).splitlines()
        return {"outcome": "different", "explanation": "; ".join(lines), "limit": limit}
    if findings.unsteady and request["held_to"] in ("bits", "rounding"):
        return {"outcome": "different", "explanation": f"{listed(findings.unsteady, 3)} varied"}
    if obstacle := results.why_nothing_follows(None, comparison):
        return {"outcome": "inconclusive", "explanation": obstacle}
    residues = list(findings.residues)
    return {
        "outcome": "close" if findings.is_close or residues else "identical",
        "explanation": f"not compared: {residues[0]}" if residues else None,
        "limit": limit,
        "error": findings.errors.relative,
    }
