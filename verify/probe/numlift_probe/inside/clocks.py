"""Notices that a program reads a clock, and in one run of the original, makes clocks run wild.

Other runs get their partner's readings. Where that does not make timings and dates agree, a wild
clock changes them all, so the judge learns which outputs to leave out.
"""

import sys
import time
from typing import Any

from numlift_probe.inside.clock_tape import ClockTape
from numlift_probe.inside.patching import replace_builtin
from numlift_probe.inside.run import Run

_CLOCKS = ("time", "perf_counter", "monotonic", "process_time", "thread_time")
_CALENDARS = ("ctime", "asctime", "strftime", "localtime", "gmtime")
# Other libraries read clocks for their timeouts, which must stay true.
_REPORTERS = ("timeit", "unittest", "logging")

_SPEED = 37.3
_JUMP = 1.371  # seconds added by each reading
_HEAD_START = 400 * 86400 + 4271.0


class _Clocks:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._wild: bool = run.plan["wild_clocks"]
        self._reported: set[str] = set()
        self._readings = 0
        self.tape = ClockTape(run)

    def _is_for_output(self, is_taped: bool) -> bool:
        caller = sys._getframe(3)
        package = str(caller.f_globals.get("__name__")).partition(".")[0]
        if package not in _REPORTERS and not self._run.project_path(caller.f_code.co_filename):
            return False
        # Importing logging, as many libraries do, reads the clock for nobody's benefit.
        if (package, caller.f_code.co_name) != ("logging", "<module>"):
            for event in {"clock", "clock" if is_taped else "own clock"} - self._reported:
                self._reported.add(event)
                self._run.report(event)
        return True

    def replace_clock(self, name: str, unit: float) -> None:
        start = getattr(time, name)()

        def read(original: Any) -> Any:
            now = original()
            if not self._is_for_output(not self._run.is_worker):
                return now
            if not self._wild:
                return self.tape.read(name, now)
            self._readings += 1
            shift = (_HEAD_START + self._readings * _JUMP) * unit
            return type(now)(start + (now - start) * _SPEED + shift)

        replace_builtin(time, name, read)

    def read_calendar(self, original: Any, *args: Any) -> Any:
        """The wild run's time zone moves these, and `datetime` with them."""
        self._is_for_output(False)
        return original(*args)


def install(run: Run) -> ClockTape:
    clocks = _Clocks(run)
    for name in _CLOCKS:
        clocks.replace_clock(name, 1)
        clocks.replace_clock(name + "_ns", 1e9)
    for name in _CALENDARS:
        replace_builtin(time, name, clocks.read_calendar)
    return clocks.tape
