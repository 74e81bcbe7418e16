"""Reports each changed statement when it first runs."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any

from numlift_probe.inside.outputs import OutputSaver

_NO_DEFAULT = object()


class Mark:
    """Costs a test of `open` once it has been reached. The RUN ends with the last of those that
    are `awaited`."""

    def __init__(self, saver: OutputSaver, name: str, awaited: set[str]) -> None:
        self.open = True
        self.awaits_result = True
        self._saver = saver
        self._name = name
        self._awaited = awaited
        self._default: object = _NO_DEFAULT

    def reach(self) -> None:
        self.open = False
        self._saver.reach(self._name)
        if self._name in self._awaited:
            self._awaited.remove(self._name)
            if not self._awaited and self._saver.run.may_be_ended:
                self._saver.run.ask_to_be_ended()

    def made(self, value: Any) -> Any:
        """On another backend, a statement that makes NumPy's arrays has not been tried there."""
        if self.awaits_result and type(value) is getattr(sys.modules.get("numpy"), "ndarray", None):
            self._saver.run.report("on host", mark=self._name)
        self.awaits_result = False
        return value

    def stored(self, outputs: list[Callable[[], object]]) -> None:
        for peek in outputs:
            self.awaits_result = True
            with contextlib.suppress(Exception):
                self.made(peek())
        self.awaits_result = False

    def passing(self, value: Any) -> Any:
        if self.open:
            self.reach()
        return value

    def default(self, value: Any) -> Any:
        self._default = value
        return value

    def argument(self, value: object) -> None:
        """A parameter's default has run only once a call has used it."""
        if value is self._default:
            self.passing(value)

    def overridden(self) -> None:
        if self.open:
            self.open = False
            self._saver.run.report("overridden", mark=self._name)
