"""Picks the calls of changed functions that are made again, in copies of the process.

Those of the main thread are made on other inputs. Those of threads and pool workers are also made
with noise: they share their data and come in any order, so the real ones cannot be given it.
"""

import contextlib
import os
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import TYPE_CHECKING

from numlift_probe.inside import forks
from numlift_probe.inside.calls import Calls
from numlift_probe.inside.noise import Noise
from numlift_probe.inside.outputs import OutputSaver

if TYPE_CHECKING:
    from numlift_probe.inside.replay import Replay

# A first call often finds its fields still blank.
_PICKED_CALLS = (1, 10)
_POOLED_CALLS = 8
# Of processor time, for the copies that one process makes: for each function, and for all.
_SECONDS_EACH = 1.5
_SECONDS = 6


def _clock() -> Callable[[], float]:
    """The processor time of the copies made from now on, unless they were mostly waited for."""
    start = os.times()

    def read() -> float:
        _, _, user, system, elapsed = (a - b for a, b in zip(os.times(), start, strict=True))
        return max(user + system, elapsed / 2.5)

    return read


class Replays:
    def __init__(self, saver: OutputSaver, calls: Calls, noise: Noise) -> None:
        self._saver = saver
        self._calls = calls
        self._noise = noise
        self._functions: list[str] = saver.run.probes["functions"]
        self._tries_inputs = bool(saver.run.probes.get("replay"))
        self._start()
        os.register_at_fork(after_in_child=self._start)

    def _start(self) -> None:
        self.open = ["experiment" not in self._saver.run.probes] * len(self._functions)
        self._counts = [[0, 0] for _ in self._functions]  # by whether they are pooled
        self._seconds = [0.0] * len(self._functions)
        self._waiting: list[tuple[int, Replay, bool]] = []
        self._lock = threading.Lock()

    def _make(self, number: int, replay: "Replay", tries_inputs: bool) -> None:
        spent = _clock()
        left = min(_SECONDS_EACH - self._seconds[number], _SECONDS - sum(self._seconds))
        if left > 0 and forks.may_fork(self._saver.run):
            with contextlib.suppress(Exception), sys.modules["numpy"].errstate(all="ignore"):
                replay.make(tries_inputs, lambda: spent() < left)
        self._seconds[number] += spent()

    def _copy_of_call(self, number: int, frame: FrameType) -> "Replay | None":
        run = self._saver.run
        if run.is_copy or "numpy" not in sys.modules or not forks.may_fork(run):
            return None
        from numlift_probe.inside.replay import Replay

        # An odd argument must not bring the user's program down.
        with contextlib.suppress(Exception):
            return Replay(frame, self._functions[number], self._saver, self._calls, self._noise)
        return None

    def offer(self, number: int) -> None:
        """At the start of a call."""
        is_pooled, frame = self._calls.is_pooled(), sys._getframe(1)
        # The first thread to come must have its copy before another writes to what they share.
        with self._lock:
            counts = self._counts[number]
            counts[is_pooled] += 1
            self.open[number] = counts[True] < _POOLED_CALLS
            tries_inputs = self._tries_inputs and counts[is_pooled] in _PICKED_CALLS
            is_wanted = tries_inputs or (is_pooled and counts[True] <= _POOLED_CALLS)
            replay = self._copy_of_call(number, frame) if is_wanted else None
        if replay and threading.current_thread() is threading.main_thread():
            self._make(number, replay, tries_inputs)
        elif replay:
            # A fork stops the threads of BLAS, under whichever other thread is using them.
            self._waiting.append((number, replay, tries_inputs))

    def finish(self) -> None:
        for waiting in list(self._waiting):
            self._make(*waiting)
