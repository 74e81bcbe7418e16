"""Saves what calls into changed functions return, raise and do to their arguments."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

from numlift_probe.inside.outputs import OutputSaver, Sampler
from numlift_probe.snapshot import fingerprint
from numlift_probe.transfers import dtype_kind
from numlift_probe.values import Record

_IMMUTABLE = (bool, int, float, complex, str, bytes, type(None))


def _is_numeric(value: Any) -> bool:
    return type(value) in (float, complex) or dtype_kind(value) in ("f", "c")


class _Thread(threading.local):
    depth = 0
    call: "_SavedCall | None" = None


_thread = _Thread()


def is_in_unsaved_call() -> bool:
    return _thread.depth > 0 and _thread.call is None


class _PassedCall:
    def __enter__(self) -> None:
        _thread.depth += 1

    def __exit__(self, *_: object) -> None:
        _thread.depth -= 1


_PASSED = _PassedCall()


class _SavedCall:
    def __init__(self, saver: OutputSaver, blank: Record, sampler: Sampler, arguments: Any) -> None:
        self._saver = saver
        self._blank = blank
        self._sampler = sampler
        self._arguments = [
            (name, value, fingerprint(value, False))
            for name, value in arguments
            if type(value) not in _IMMUTABLE
        ]
        self._outer = _thread.call
        self.depth = _thread.depth + 1
        self.result: object = None
        self.place = blank.place
        self.afterwards: Callable[[], None] | None = None

    def __enter__(self) -> None:
        _thread.depth += 1
        _thread.call = self

    def __exit__(self, _kind: object, error: BaseException | None, trace: Any) -> None:
        _thread.call = self._outer
        try:
            self._save(error, trace)
        finally:
            _thread.depth -= 1
        if self.afterwards:
            self.afterwards()

    def _save(self, error: BaseException | None, trace: Any) -> None:
        saver = self._saver
        blank = self._blank._replace(marks=frozenset(saver.reached))
        if error is not None:
            self.place = f"{blank.place.rpartition(':')[0]}:{trace.tb_lineno}"
        outcome = blank._replace(name="the result", place=self.place)
        result = self.result if error is None else f"raised {type(error).__name__}"
        records = [saver.record(outcome, result, self._sampler)]
        for name, value, before in self._arguments:
            # An argument that the call left alone is compared, but vouches for nothing.
            marks = blank.marks if fingerprint(value, False) != before else frozenset()
            argument = blank._replace(name=name, context="after" + blank.context[2:], marks=marks)
            records.append(saver.record(argument, value, self._sampler))
        saver.run.save(records)


class Calls:
    """`stop` ends the run, after as many outermost calls as the plan allows."""

    def __init__(self, saver: OutputSaver, stop: Callable[[], None]) -> None:
        self._saver = saver
        self._functions: list[str] = saver.run.probes["functions"]
        # A launcher takes a rank that stops short for one that has failed.
        may_stop = not saver.run.plan["launched"]
        self._last_call: int | None = saver.run.probes.get("last_call") if may_stop else None
        self._stop = stop
        self._outermost = 0
        self._main_thread = threading.get_ident()
        self._by_inputs = False
        self._forget_counts()
        os.register_at_fork(after_in_child=self._forget_counts)

    def _forget_counts(self) -> None:
        self._in_order = [Sampler() for _ in self._functions]
        self._pooled = [Sampler() for _ in self._functions]
        self._inner = [Sampler(sparse=True) for _ in self._functions]

    def begin_test(self, test: str, is_changed: bool) -> None:
        """Calls are numbered within each test, so that adding one disturbs no other."""
        self.finish()
        self._forget_counts()
        self._saver.begin_test(test)
        self._by_inputs = is_changed

    def is_pooled(self) -> bool:
        return self._saver.run.is_unordered or threading.get_ident() != self._main_thread

    def _blank(self, kind: str, number: int, what: str, count: int) -> Record:
        saver, function = self._saver, self._functions[number]
        frames = list(saver.project_frames())
        callers = ((p, f.f_lineno) for p, f in frames if f.f_code.co_name == "<module>")
        test = f" by {saver.run.test}" if saver.run.test else ""
        return saver.blank(kind, function, count, saver.place())._replace(
            context=f"in {what} of {function.rpartition(':')[2]}(){test}",
            callers=frozenset(callers),
        )

    def enter(self, number: int, names: tuple[str, ...], values: tuple[Any, ...]) -> Any:
        if self._by_inputs or self.is_pooled():
            return _PASSED if _thread.depth else self._enter_unordered(number, names, values)
        is_inner = _thread.depth > 0
        sampler = (self._inner if is_inner else self._in_order)[number]
        self._outermost += not is_inner
        is_last = not is_inner and self._outermost == self._last_call
        if not sampler.is_due() and not is_last:
            return _PASSED
        kind, what = ("inner", "inner call") if is_inner else ("call", "call")
        blank = self._blank(kind, number, f"{what} {sampler.count}", sampler.count)
        if not self._saver.run.project_path(sys._getframe(2).f_code.co_filename):
            numbers = [fingerprint(value, True) for value in values if _is_numeric(value)]
            blank = blank._replace(callback_inputs=repr(numbers))
        call = _SavedCall(self._saver, blank, sampler, zip(names, values, strict=True))
        call.afterwards = self._stop if is_last else None
        return call

    def _enter_unordered(self, number: int, names: tuple[str, ...], values: tuple[Any, ...]) -> Any:
        """The calls of a pool, or of a test that changed, are matched by their inputs."""
        sampler = self._pooled[number]
        if not sampler.is_due():
            return _PASSED
        blank = self._blank("call", number, "a call", 0)
        inputs = self._saver.record(blank, values, sampler).leaves
        digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
        blank = blank._replace(occasion=f"by inputs {digest}")
        # Other workers may be writing to the arguments.
        arguments = () if self.is_pooled() else zip(names, values, strict=True)
        return _SavedCall(self._saver, blank, sampler, arguments)

    def returns(self, value: Any) -> Any:
        call = _thread.call
        if call is not None and call.depth == _thread.depth:
            call.result = value
            call.place = f"{call.place.rpartition(':')[0]}:{sys._getframe(1).f_lineno}"
        return value

    def emits(self, number: int, value: Any) -> Any:
        """For what a generator yields or a coroutine returns."""
        sampler = (self._inner if _thread.depth else self._in_order)[number]
        if not self._by_inputs and not self.is_pooled() and sampler.is_due():
            kind = "inner" if _thread.depth else "call"
            blank = self._blank(kind, number, f"step {sampler.count}", sampler.count)
            record = self._saver.record(blank._replace(name="the result"), value, sampler)
            self._saver.run.save([record])
        return value

    def finish(self) -> None:
        saver = self._saver
        if saver.run.is_unordered or self._by_inputs:
            return
        records = []
        for function, sampler in zip(self._functions, self._in_order, strict=True):
            blank = saver.blank("count", function, "", function.rpartition(":")[0])
            name = f"the number of calls of {function.rpartition(':')[2]}()"
            test = f"in {saver.run.test}" if saver.run.test else ""
            records.append(saver.record(blank._replace(name=name, context=test), sampler.count))
        saver.run.save(records)
        inner = zip(self._functions, self._inner, strict=True)
        counts = {function: sampler.count for function, sampler in inner if sampler.count}
        saver.run.report("inner calls", test=saver.run.test, counts=counts)
