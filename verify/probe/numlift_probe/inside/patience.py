"""Ends a recording that only wants examples, once it has stopped finding new ones."""

import threading
import time
from collections.abc import Callable

from numlift_probe.inside.run import Run

_LEAST_WAIT = 0.5  # seconds of the processor's time


class Patience:
    """`has_examples` says whether each watch has one, and `finish` reports those in the making."""

    def __init__(
        self, run: Run, has_examples: Callable[[], bool], finish: Callable[[], None]
    ) -> None:
        self._run = run
        self._has_examples = has_examples
        self._finish = finish
        self._clock = time.process_time
        self._deadline = _LEAST_WAIT
        self._has_ended = False

    def renew(self) -> None:
        """Something new was seen. The wait for more is as long as that took."""
        now = self._clock()
        self._deadline = now + max(now, _LEAST_WAIT)

    def _is_alone(self) -> bool:
        """Processes that work together leave shared memory behind when they are ended."""
        run = self._run
        return not run.is_worker and run.rank is None and threading.active_count() == 1

    def check(self) -> None:
        if self._has_ended or self._clock() < self._deadline:
            return
        if self._is_alone() and self._has_examples():
            self._has_ended = True
            self._finish()
            self._run.ask_to_be_ended()
