"""Follows cuPyNumeric or CuPy from the moment that the program imports it."""

import atexit
import contextlib
import faulthandler
import functools
import importlib.util
import os
import sys
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any

from numlift_probe.inside import work
from numlift_probe.inside.patching import replace_function, when_imported
from numlift_probe.inside.run import Run
from numlift_probe.transfers import BACKENDS, cupy_is_on_stand_in, paused

# Doctor reads the whole stack each time, and has made up its mind about a line long before this.
_DOCTOR_VISITS = 100


def installed() -> list[str]:
    with contextlib.suppress(ImportError, ValueError):
        return [name for name in BACKENDS if importlib.util.find_spec(name)]
    return []


def _diagnose(original: Any, *args: Any, **kwargs: Any) -> None:
    """Doctor takes whatever is indexed for an array, and so fails on `mgrid`."""
    with contextlib.suppress(Exception):
        original(*args, **kwargs)


class Runtimes:
    """`finish` saves the last values, which must be done while the runtime is still up."""

    def __init__(self, run: Run, finish: Callable[[], None]) -> None:
        self._run = run
        self._finish = finish
        self._visits: Counter[tuple[str, int]] = Counter()
        self._is_counting = False
        is_plain = "marks" in run.probes and "anchors" not in run.probes and not run.plan["draws"]
        self._wants_doctor = run.backend == "cupynumeric" and is_plain

    def _start(self, package: Any, **machine: int) -> None:
        name = BACKENDS[package.__name__]
        self._run.report("runtime", name=name, version=package.__version__, **machine)
        # Handlers run last to first, and Legate has just registered its shutdown.
        atexit.unregister(self.finish)
        atexit.register(self.finish)

    def _users_frame(self) -> FrameType | None:
        """For Doctor, which would otherwise blame the probe's frames and report its reads."""
        frame: FrameType | None = None if paused.depth else sys._getframe()
        while frame and not self._run.project_path(frame.f_code.co_filename):
            frame = frame.f_back
        if not frame:
            return None
        line = frame.f_code.co_filename, frame.f_lineno
        self._visits[line] += 1
        return frame if self._visits[line] <= _DOCTOR_VISITS else None

    def _follow_cupynumeric(self, package: Any) -> None:
        runtime = sys.modules["cupynumeric.runtime"].runtime
        ranks = sys.modules["legate.core"].get_legate_runtime().node_count
        self._start(package, processors=runtime.num_procs, gpus=runtime.num_gpus, ranks=ranks)
        # Legate aborts on a fault in a task, and tells only of its own frames.
        crash = os.open(f"{self._run.folder}/crash", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        faulthandler.enable(crash, all_threads=False)
        # These reach into the package, and a release that has moved them must still be verified.
        with contextlib.suppress(KeyError, AttributeError):
            work.watch_cupynumeric()
            self._is_counting = True
        if self._wants_doctor and (doctor := sys.modules.get("cupynumeric._array.doctor")):
            vars(doctor)["find_last_user_frame"] = self._users_frame
            replace_function(type(doctor.doctor), "diagnose", _diagnose)

    def _follow_cupy(self, package: Any) -> None:
        """To be imported is not to be the backend: cuPyNumeric imports CuPy for its own tasks, and
        many libraries do so wherever it is installed."""
        if self._run.backend == "cupynumeric" or "cupynumeric" in sys.modules:
            return

        @functools.cache
        def start() -> None:
            if "cupynumeric" not in sys.modules:
                stands_in = cupy_is_on_stand_in()
                self._start(package, processors=1, gpus=int(not stands_in), stand_in=stands_in)
                self._is_counting = is_watched

        is_watched = False
        with contextlib.suppress(TypeError, AttributeError):
            work.watch_cupy(package, start)
            is_watched = True
        if self._run.backend == "cupy" or not is_watched:
            start()

    def _report_doctor(self) -> None:
        module = sys.modules.get("cupynumeric._array.doctor")
        for finding in module.doctor.results if module and self._wants_doctor else ():
            if path := self._run.project_path(finding.filename):
                details = {"line": finding.lineno, "description": finding.description}
                self._run.report("doctor", path=path, **details)

    def _report_work(self) -> None:
        if self._is_counting:
            self._run.report("work", **work.counts)
            self._report_doctor()
            if work.traffic:
                work.traffic.report()

    def finish(self) -> None:
        self._report_work()
        self._finish()

    def install(self) -> None:
        if self._wants_doctor:
            os.environ.update(CUPYNUMERIC_DOCTOR="1", CUPYNUMERIC_DOCTOR_FILENAME=os.devnull)
        # Registered before the program's own handlers, and so run after them.
        atexit.register(self.finish)
        os.register_at_fork(after_in_child=work.counts.clear)
        when_imported("cupynumeric", self._follow_cupynumeric)
        when_imported("cupy", self._follow_cupy)
