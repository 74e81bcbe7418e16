"""Reports each changed statement when it first runs, and when it first does something."""

import math
import sys
import threading
from collections.abc import Callable
from typing import Any

from numlift_probe.inside.calls import is_in_unsaved_call
from numlift_probe.inside.outputs import OutputSaver
from numlift_probe.inside.tally import Sampler
from numlift_probe.snapshot import fingerprint, is_blank
from numlift_probe.transfers import backend_of, on_host

Peek = Callable[[], object]

_UNKNOWN = object()


def _value_of(peek: Peek) -> object:
    try:
        return peek()
    except Exception:
        return _UNKNOWN


def _is_array(value: object) -> bool:
    return type(value) is getattr(sys.modules.get("numpy"), "ndarray", None)


def _as_in_numpy(value: Any) -> Any:
    """A backend has 0-d arrays where NumPy has scalars."""
    return on_host(value)[()] if backend_of(value) else value


def _is_float(value: Any) -> bool:
    return value.dtype.kind in "fc" if _is_array(value) else isinstance(value, float | complex)


def _is_void(value: Any, computes: bool) -> bool:
    """Whether it is empty or NaN, or was worked out only to be all zero or false."""
    if not _is_array(value):
        return isinstance(value, float) and math.isnan(value)
    return is_blank(value) or (computes and value.dtype.kind in "biufc" and not value.any())


class Mark:
    """Costs a test of `open` once it has shown an effect."""

    def __init__(self, saver: OutputSaver, name: str) -> None:
        self.open = True
        self._saver = saver
        self._name = name
        self._sampler = Sampler()
        # By thread: its outputs as they were, and the terms that it adds up.
        self._before: dict[int, tuple[list[object], list[object]]] = {}
        self._was_idle = self._was_on_host = False
        self._default: object = _UNKNOWN

    def _prints(self, values: list[Any]) -> list[object]:
        start = self._saver.clock()
        values = list(map(on_host, values))
        self._sampler.cost += sum(value.nbytes for value in values if _is_array(value)) // 8
        found = [fingerprint(value, True) for value in values]
        self._saver.seconds += self._saver.clock() - start
        return found

    def reach(self, outputs: list[Peek], operands: list[Peek], is_judged: bool) -> None:
        if not self._sampler.is_due():
            return
        if self._sampler.count == 1:
            self._saver.reach(self._name)
            if is_in_unsaved_call():
                self._saver.run.report("unsaved", mark=self._name)
        if is_judged:
            terms = list(filter(_is_array, map(_as_in_numpy, map(_value_of, operands))))
            before = self._prints(list(map(_value_of, outputs))), self._prints(terms)
            self._before[threading.get_ident()] = before
        else:
            self.open = False

    def _report_host(self) -> None:
        if not self._was_on_host:
            self._was_on_host = True
            self._saver.run.report("on host", mark=self._name)

    def _judge(self, values: list[object], computes: bool) -> None:
        before, terms = self._before.pop(threading.get_ident())
        if self._saver.run.converts_arrays and any(map(_is_array, values)):
            self._report_host()
        values = list(map(_as_in_numpy, values))
        pairs = zip(values, self._prints(values), before or [None], strict=True)
        if any(now not in (then, *terms) and not _is_void(v, computes) for v, now, then in pairs):
            self.open = False
            self._saver.run.report("effect", mark=self._name, floats=any(map(_is_float, values)))
        elif not self._was_idle:
            self._was_idle = True
            self._saver.run.report("no effect", mark=self._name)

    def leave(self, outputs: list[Peek], computes: bool) -> None:
        if threading.get_ident() in self._before:
            self._judge(list(map(_value_of, outputs)), computes)

    def returning(self, value: Any, computes: bool) -> Any:
        if self.open and threading.get_ident() in self._before:
            self._judge([_UNKNOWN if value is None else value], computes)
        return value

    def passing(self, value: Any) -> Any:
        if self.open:
            self.reach([], [], False)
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
