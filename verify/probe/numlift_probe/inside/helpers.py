"""Tells the user's own lines from the helpers that numlift has added to the project."""

import ast
import os
from collections.abc import Iterator
from types import FrameType

from numlift_probe.inside.run import Run
from numlift_probe.inside.trees import Tree

BACKEND_MODULES = ("array_backend.py", "numlift_backend.py")
_MARKS = (b"# numlift: ignore (added by the port)", b"# numlift: ignore (added for guards)")

Line = tuple[str, int]


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


class Helpers:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._lines: dict[str, set[int]] = {}
        self._paths: dict[str, str | None] = {}

    def find_in(self, tree: Tree, source: bytes) -> None:
        text = source.splitlines()
        is_all_helpers = os.path.basename(tree.path) in BACKEND_MODULES
        lines = self._lines[tree.path] = set()
        for statement in tree.module.body:
            first = _first_line(statement)
            heading = b"".join(text[first - 1 : statement.lineno])
            if is_all_helpers or any(mark in heading for mark in _MARKS):
                lines.update(range(first, (statement.end_lineno or first) + 1))

    def __contains__(self, line: Line) -> bool:
        return line[1] in self._lines.get(line[0], ())

    def line_of(self, frame: FrameType, number: int | None = None) -> Line | None:
        """None outside the files that have been looked through."""
        filename = frame.f_code.co_filename
        if filename not in self._paths:
            self._paths[filename] = self._run.project_path(filename)
        path = self._paths[filename]
        return (path, number or frame.f_lineno or 0) if path and path in self._lines else None

    def project_frames(self, frame: FrameType | None) -> Iterator[tuple[FrameType, Line]]:
        """From the innermost outwards."""
        while frame:
            if line := self.line_of(frame):
                yield frame, line
            frame = frame.f_back

    def users_line(self, lines: list[Line]) -> Line | None:
        """The first that is no helper's, or else the first."""
        return next((line for line in lines if line not in self), lines[0] if lines else None)
