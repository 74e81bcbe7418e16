"""Noise that keeps structure, for the variables of one anchor.

The plan's `keep` is "all", or "meant" to leave out what may be there by accident. The anchor tells
how the changed code uses each variable: `grids` for their spacing, `counts` as whole numbers, and
`fields` to store into.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from numlift_probe.inside import structure
from numlift_probe.inside.structure import EVEN, WHOLE, Structure


class _Grid(NamedTuple):
    word: str
    measures: list[float]  # its spacings, its ends and its length
    factor: float


class Keeper:
    def __init__(self, keep: str, anchor: dict[str, Any], report: Callable[..., None]) -> None:
        self._keeps_all = keep == "all"
        self._anchor = anchor
        self._report = report
        self._grids: list[_Grid] = []

    def _is_meant(self, found: Structure, label: str) -> bool:
        users = {EVEN: self._anchor["grids"], WHOLE: self._anchor["counts"]}.get(found.phrase, ())
        return not found.is_accident or label in users

    def _wanted(self, values: Any, label: str) -> list[Structure]:
        found = structure.held(values, structure.candidates(values))
        # Whole numbers go without noise, and two grids of them would keep their equal spacings.
        is_even = any(one.phrase == EVEN for one in found)
        may_be_accident = self._keeps_all and label not in self._anchor["fields"]
        return [
            one
            for one in found
            if self._is_meant(one, label)
            or (may_be_accident and (one.phrase, is_even) != (WHOLE, True))
        ]

    def _keep(
        self, values: Any, noisy: Any, wanted: list[Structure], label: str, factor: float
    ) -> Any:
        intact = structure.held(noisy, wanted)
        broken = [one for one in wanted if one not in intact]
        for one in broken:
            self._report("kept", what=f"{label} {one.phrase}", meant=self._is_meant(one, label))
        return structure.restore(values, noisy, wanted, factor) if broken else noisy

    def totals(self, values: Any, noisy: Any, label: str, factor: float) -> Any:
        """For a tuple, which may hold weights or a direction as well as equal spacings."""
        found = structure.held(values, structure.totals(values))
        return self._keep(values, noisy, [s for s in found if not s.is_accident], label, factor)

    def array(self, values: Any, noisy: Any, label: str, word: str, factor: float) -> Any:
        """What to put in place of `values`. `factor` is the gentlest noise."""
        wanted = self._wanted(values, label)
        kept = self._keep(values, noisy, wanted, label, factor)
        if any(one.phrase == EVEN for one in wanted) and values.dtype.kind == "f":
            ends = [values.min(), values.max()]
            measures = [*map(abs, structure.spacings(values)), *ends, ends[1] - ends[0]]
            self._grids.append(_Grid(word.lower(), measures, 1 if kept is values else factor))
        return kept

    def factor(self, value: Any, label: str, word: str, has_twin: bool) -> float | None:
        """For a scalar that must not have noise of its own: `dx` goes with `x`."""
        if isinstance(value, complex | np.complexfloating):
            return None
        grids = [g for g in self._grids if any(math.isclose(value, m) for m in g.measures)]
        named = [grid for grid in grids if grid.word in word.lower()]
        if named or (len(grids) == 1 and not has_twin):
            return (named or grids)[0].factor
        is_count = label in self._anchor["counts"] and abs(value) > 1 and value % 1 == 0
        if is_count and not has_twin:
            self._report("kept", what=f"{label} is a whole number", meant=True)
            return 1
        return None
