"""What is special about two runs on different backends, which round differently.

A solver's last residual is nothing but rounding, and no tolerance relative to itself would accept
it. So when values differ, the original runs once more with its own rounding disturbed, and what
that moves about as far is not held against the new code.
"""

import math
from typing import Any

from numlift_probe.outside import leaves
from numlift_probe.outside.comparison import Comparison
from numlift_probe.outside.findings import Leeway
from numlift_probe.outside.outputs import compare_all
from numlift_probe.values import Array, Leaf, Scalar

_SAMPLE = 4099


def _size(leaf: Leaf, comparison: Comparison) -> float:
    if isinstance(leaf, Scalar):
        return abs(leaf.value)
    values = comparison.stores.arrays.load(leaf) if isinstance(leaf, Array) else None
    return 0 if values is None else float(abs(values[:: values.size // _SAMPLE + 1]).max())


def _residue(comparison: Comparison) -> float:
    """Below this, an error is small beside the data that it can have come from."""
    every = (leaf for record in comparison.old.records.values() for leaf in record.leaves.values())
    floats = [
        leaf
        for leaf in every
        if isinstance(leaf, Array | Scalar) and leaves.float_shape(leaf) is not None
    ]
    sizes = ((_size(leaf, comparison), leaf.dtype) for leaf in floats)
    limits = (
        size * comparison.tolerance.rounding(dtype, 1) for size, dtype in sizes if size < math.inf
    )
    return max([comparison.tolerance.rounding("float64", 1), *limits])


def leeway(request: dict[str, Any]) -> Leeway | None:
    rounded = request.get("rounded")
    if not rounded or rounded["failure"]:
        return None
    comparison = Comparison({**request, "new": rounded})
    residue = _residue(comparison)
    comparison.tolerance = comparison.tolerance._replace(rtol=0.0, atol=0.0)
    compare_all(comparison)
    return Leeway(comparison.findings.moved, residue)


def wants_rounded_run(request: dict[str, Any], comparison: Comparison) -> bool:
    findings = comparison.findings
    differs = bool(findings.differences or findings.hidden) and not comparison.new.failure
    return comparison.is_across and differs and not request.get("rounded")
