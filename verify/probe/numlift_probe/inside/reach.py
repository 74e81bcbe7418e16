"""Notes which of the project's files run, and which have a line that runs again and again."""

import sys
import threading
from collections import Counter
from types import FrameType
from typing import Any

from numlift_probe.inside.run import Run

_REPEATS = 3


class _Tracer:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._visits: dict[str, Counter[tuple[int, int]]] = {}
        self._settled: set[str] = set()

    def on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        filename = frame.f_code.co_filename
        if filename not in self._settled and filename not in self._visits:
            if path := self._run.project_path(filename):
                self._visits[filename] = Counter()
                self._run.report("reached", path=path, repeats=False)
            else:
                self._settled.add(filename)
        return None if filename in self._settled else self._on_line

    def _on_line(self, frame: FrameType, event: str, _argument: object) -> Any:
        filename = frame.f_code.co_filename
        if filename in self._settled:
            frame.f_trace_lines = False
        elif event == "line" and not frame.f_code.co_name.endswith("comp>"):
            place = id(frame.f_code), frame.f_lasti
            self._visits[filename][place] += 1
            if self._visits[filename][place] == _REPEATS:
                self._settled.add(filename)
                self._run.report("reached", path=self._run.project_path(filename), repeats=True)
        return self._on_line


def install(run: Run) -> None:
    tracer = _Tracer(run)
    threading.settrace(tracer.on_call)
    sys.settrace(tracer.on_call)
