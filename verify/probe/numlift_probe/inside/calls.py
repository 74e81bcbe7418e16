"""Saves what calls into changed functions return, raise and do to their arguments. Every outermost
call is tallied, and some are also saved in full."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

from numlift_probe.inside.outputs import OutputSaver
from numlift_probe.inside.tally import Sampler, Series
from numlift_probe.snapshot import fingerprint
from numlift_probe.transfers import dtype_kind
from numlift_probe.values import Record

_IMMUTABLE = (bool, int, float, complex, str, bytes, type(None))


def _is_numeric(value: Any) -> bool:
    return type(value) in (float, complex) or dtype_kind(value) in ("f", "c")


class _Thread(threading.local):
    depth = 0
    call: "_TalliedCall | None" = None


_thread = _Thread()


def is_in_saved_call() -> bool:
    return isinstance(_thread.call, _SavedCall)


class _PassedCall:
    def __enter__(self) -> None:
        _thread.depth += 1

    def __exit__(self, *_: object) -> None:
        _thread.depth -= 1


_PASSED = _PassedCall()


class _TalliedCall:
    """The price of most calls, so it has no constructor to run."""

    __slots__ = ("depth", "line", "names", "number", "result", "series", "values")
    depth: int
    line: int
    names: tuple[str, ...]
    number: int
    result: object
    series: Series
    values: tuple[Any, ...]

    def __enter__(self) -> None:
        _thread.depth = self.depth = 1
        _thread.call = self
        self.result = None

    def __exit__(self, kind: type | None, _error: object, _trace: object) -> None:
        _thread.call = None
        try:
            result = kind.__name__ if kind else self.result
            self.series.add(self.number, False, result, self.names, self.values)
        finally:
            _thread.depth = 0


class _SavedCall(_TalliedCall):
    def __init__(self, saver: OutputSaver, blank: Record, sampler: Sampler, arguments: Any) -> None:
        self._saver = saver
        self._blank = blank
        self._sampler = sampler
        self._arguments = [pair for pair in arguments if type(pair[1]) not in _IMMUTABLE]
        self._outer = _thread.call
        self.depth = _thread.depth + 1
        self.result = None
        self.line = 0
        self.afterwards: Callable[[], None] | None = None

    def __enter__(self) -> None:
        _thread.depth += 1
        _thread.call = self

    def __exit__(self, kind: type | None, error: Any, trace: Any) -> None:
        _thread.call = self._outer
        try:
            self._save(error, trace)
            if isinstance(self._sampler, Series):
                result = kind.__name__ if kind else self.result
                self._sampler.add(self.number, True, result, self.names, self.values)
        finally:
            _thread.depth -= 1
        if self.afterwards:
            self.afterwards()

    def _save(self, error: BaseException | None, trace: Any) -> None:
        saver = self._saver
        blank = self._blank
        line = self.line if error is None else trace.tb_lineno
        place = f"{blank.place.rpartition(':')[0]}:{line}" if line else blank.place
        outcome = blank._replace(name="the result", place=place)
        result = self.result if error is None else f"raised {type(error).__name__}"
        records = [saver.record(outcome, result, self._sampler)]
        for name, value in self._arguments:
            argument = blank._replace(name=name, context="after" + blank.context[2:])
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
        run, series = self._saver.run, self._saver.tallies.series
        is_special = (
            self._last_call or self._by_inputs or run.is_unordered or "wanted" in run.probes
        )
        # Its calls take the short way in, which matters where there are millions.
        self._usual_thread = None if is_special else self._main_thread
        self._in_order = [series(function) for function in self._functions]
        self._pooled = [series(function, is_pooled=True) for function in self._functions]
        self._inner = [Sampler(sparse=True) for _ in self._functions]

    def begin_test(self, test: str, is_changed: bool) -> None:
        """Calls are numbered within each test, so that adding one disturbs no other."""
        self.finish()
        self._saver.run.test = test
        self._by_inputs = is_changed
        self._forget_counts()

    def pass_over_all(self) -> None:
        """For a copy of the process, whose calls are not the program's."""
        self._by_inputs = True
        _thread.depth += 1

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
        series = self._in_order[number]
        is_usual = threading.get_ident() == self._usual_thread and not _thread.depth
        if is_usual and series.count + 1 < series.next:
            call = _TalliedCall()
            call.number = series.count = series.count + 1
            call.series, call.names, call.values = series, names, values
            return call
        is_pooled = self.is_pooled()
        if _thread.depth:
            is_saved = not is_pooled and not self._by_inputs and self._inner[number].is_due()
            return self._saved(number, self._inner[number], names, values) if is_saved else _PASSED
        if is_pooled or self._by_inputs:
            return self._enter_unordered(number, names, values)
        self._outermost += 1
        is_last = self._outermost == self._last_call
        if series.is_due() or is_last:
            call = self._saved(number, series, names, values)
            call.afterwards = self._stop if is_last else None
        elif series.wants_any and (wanted := series.wanted(series.count)):
            call = self._saved(number, series, names, values, tuple(filter(None, wanted)))
        else:
            call = _TalliedCall()
        call.series, call.number, call.names, call.values = series, series.count, names, values
        return call

    def _saved(
        self,
        number: int,
        sampler: Sampler,
        names: tuple[str, ...],
        values: tuple[Any, ...],
        prefixes: tuple[str, ...] = ("",),
    ) -> _SavedCall:
        """With the arguments whose names have one of the prefixes."""
        kind, what = ("inner", "inner call") if _thread.depth else ("call", "call")
        blank = self._blank(kind, number, f"{what} {sampler.count}", sampler.count)
        caller = sys._getframe(4 if self._saver.run.probes.get("guided") else 3)
        if not self._saver.run.project_path(caller.f_code.co_filename):
            numbers = [fingerprint(value) for value in values if _is_numeric(value)]
            blank = blank._replace(callback_inputs=repr(numbers))
        pairs = zip(names, values, strict=True)
        arguments = [pair for pair in pairs if pair[0].startswith(prefixes)]
        return _SavedCall(self._saver, blank, sampler, arguments)

    def _enter_unordered(self, number: int, names: tuple[str, ...], values: tuple[Any, ...]) -> Any:
        """The calls of a pool, or of a test that changed, are matched by their inputs."""
        series, inputs = self._pooled[number], values
        key = self._saver.tallies.digest(inputs, is_sampled=True)
        # Other workers may be writing to the arguments.
        if self.is_pooled():
            names, values = (), ()
        call = _TalliedCall()
        if series.is_due() or (series.wants_any and series.wanted(key)):
            blank = self._blank("call", number, "a call", 0)
            leaves = self._saver.record(blank, inputs, series).leaves
            digest = hashlib.sha256(repr(leaves).encode()).hexdigest()
            blank = blank._replace(occasion=f"by inputs {digest}")
            call = _SavedCall(self._saver, blank, series, zip(names, values, strict=True))
        call.series, call.number, call.names, call.values = series, key, names, values
        return call

    def returns(self, value: Any) -> Any:
        call = _thread.call
        if call is not None and call.depth == _thread.depth:
            call.result = value
            if type(call) is _SavedCall:
                call.line = sys._getframe(1).f_lineno
        return value

    def emits(self, number: int, value: Any) -> Any:
        """For what a generator yields or a coroutine returns."""
        if self._by_inputs or self.is_pooled():
            return value
        if _thread.depth:
            if self._inner[number].is_due():
                self._save_step("inner", number, self._inner[number], value)
            return value
        series = self._in_order[number]
        is_saved = series.is_due() or (series.wants_any and bool(series.wanted(series.count)))
        if is_saved:
            self._save_step("call", number, series, value)
        series.add(series.count, is_saved, value, (), ())
        return value

    def _save_step(self, kind: str, number: int, sampler: Sampler, value: object) -> None:
        blank = self._blank(kind, number, f"step {sampler.count}", sampler.count)
        self._saver.run.save(
            [self._saver.record(blank._replace(name="the result"), value, sampler)]
        )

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
