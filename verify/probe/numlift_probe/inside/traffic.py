"""Charges a backend's operations, transfers and waits to the line that asked for them, and to the
loops that were running. verify/traffic.c picks the hot loop among those."""

import ast
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator

from numlift_probe import syntax
from numlift_probe.inside.helpers import Helpers, Line
from numlift_probe.inside.run import Run
from numlift_probe.inside.trees import Tree

# The stack does not show which loops were running when one of these was made.
_DEFERRED = ("<lambda>", "<genexpr>")
# A few coefficients are no array's worth. `check` passes over as many.
_HANDFUL = 9


def _callbacks(tree: Tree) -> Iterator[syntax.Function]:
    """What a port gives to a solver, whose loop is then the program's."""
    for node, context in tree.statements.items():
        if isinstance(node, syntax.Function) and context.qualname.startswith("host_callback"):
            yield node


class Traffic:
    """A loop goes by the line of its header, or by that of the call that calls back."""

    def __init__(self, run: Run, helpers: Helpers) -> None:
        self._run = run
        self._helpers = helpers
        self._loops_at: dict[Line, tuple[Line, ...]] = {}  # of its own scope, innermost first
        self._in_callback: set[Line] = set()
        self.passes: Counter[Line] = Counter()
        self._passes_with_arrays: Counter[Line] = Counter()
        self._last_with_array: dict[Line, int] = {}
        self._counts: defaultdict[tuple[Line, ...], Counter[str]] = defaultdict(Counter)
        os.register_at_fork(after_in_child=self._clear)

    def _clear(self) -> None:
        for counts in self.passes, self._passes_with_arrays, self._last_with_array, self._counts:
            counts.clear()

    def add_probes(self, tree: Tree) -> None:
        loops: dict[ast.stmt, Line] = {}
        for node in tree.statements:
            line = tree.path, node.lineno
            if isinstance(node, ast.For | ast.While) and line not in self._helpers:
                loops[node] = line
                tree.add_before(node.body[0], f"__numlift__.traffic.passes[{line}] += 1")
        for number, around in tree.bodies_by_line().items():
            self._loops_at[tree.path, number] = tuple(loops[s] for s in around if s in loops)
        for function in _callbacks(tree):
            if (tree.path, function.lineno) in self._helpers:
                first = function.body[syntax.preamble_length(function.body)]
                tree.add_before(first, "__numlift__.traffic.call_back()")
                lines = range(function.lineno, (function.end_lineno or 0) + 1)
                self._in_callback.update((tree.path, number) for number in lines)

    def call_back(self) -> None:
        lines = [line for _, line in self._helpers.project_frames(sys._getframe())]
        if line := self._helpers.users_line(lines):
            self.passes[line] += 1

    def _place(self) -> tuple[Line, ...]:
        """The user's innermost line, and then the loops around it from the innermost outwards."""
        place: list[Line] = []
        is_called_back = False
        for frame, line in self._helpers.project_frames(sys._getframe()):
            if line in self._helpers:
                is_called_back |= line in self._in_callback
                continue
            place = place or [line]
            if is_called_back:
                place.append(line)
                is_called_back = False
            if frame.f_code.co_name not in _DEFERRED:
                place += self._loops_at.get(line, ())
        return (*place[:1], *dict.fromkeys(place[1:]))

    def count(self, name: str) -> None:
        self._counts[self._place()][name] += 1

    def count_transfer(self, direction: str, elements: int, size: int) -> None:
        place = self._place()
        self._counts[place].update({direction: 1, f"{direction}_bytes": size})
        for loop in place[1:] if elements > _HANDFUL else ():
            if self._last_with_array.get(loop, 0) != self.passes[loop]:
                self._last_with_array[loop] = self.passes[loop]
                self._passes_with_arrays[loop] += 1

    def report(self) -> None:
        numbers = {loop: number for number, loop in enumerate(list(self.passes))}
        loops = [
            {"path": loop[0], "line": loop[1], "passes": self.passes[loop]}
            | {"passes_with_arrays": self._passes_with_arrays[loop]}
            for loop in numbers
        ]
        charges = [
            {"path": place[0][0], "line": place[0][1], **counts}
            | {"loops": [numbers[loop] for loop in place[1:] if loop in numbers]}
            for place, counts in list(self._counts.items())
            if place
        ]
        self._run.report("traffic", loops=loops, charges=charges)
