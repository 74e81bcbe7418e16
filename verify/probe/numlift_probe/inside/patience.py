"""Ends a recording that only wants examples, once it has stopped finding new ones."""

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

    def check(self) -> None:
        if self._has_ended or self._clock() < self._deadline:
            return
        if self._run.may_be_ended and self._has_examples():
            self._has_ended = True
            self._finish()
            self._run.ask_to_be_ended()
