"""Finds out whether a mistake in each changed expression would have shown. verify/experiment.c
writes the plan, and draws the conclusions."""

import ast
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from numlift_probe import syntax, transfers
from numlift_probe.inside import forks, lockstep
from numlift_probe.inside.calls import is_in_saved_call
from numlift_probe.inside.disturbance import DOWN, NUDGE_DOWN, UP, Disturbance, can_disturb
from numlift_probe.inside.outputs import OutputSaver
from numlift_probe.inside.trees import Tree

_now = time.monotonic


def add_probes(tree: Tree, plan: dict[str, Any]) -> None:
    parts: dict[str, list[str]] = {}
    for specimen in plan["specimens"]:
        for place, mark in enumerate(specimen["parts"]):
            source = (
                f"__numlift__.experiment.specimens[{specimen['number']}].see({place}, __hole__)"
            )
            parts.setdefault(mark, []).append(source)
    for statement in tree.statements:
        for node in syntax.header_nodes(statement):
            if isinstance(node, ast.expr):
                for source in parts.get(syntax.mark_of(tree.path, node), ()):
                    tree.wrap(node, source)
        if plan["may_cut"] and isinstance(statement, ast.For | ast.While) and not statement.orelse:
            copy, loop = "__numlift__.experiment.copy", hash((tree.path, statement.lineno))
            tree.add_before(statement, f"if {copy}: {copy}.begin_loop({loop})")
            tree.add_before(statement.body[0], f"if {copy} and {copy}.cuts({loop}): break")


class _Specimen:
    def __init__(self, experiment: "Experiment", plan: dict[str, Any]) -> None:
        self.number: int = plan["number"]
        self.plan = plan
        self._experiment = experiment

    def see(self, place: int, value: Any) -> Any:
        raise NotImplementedError


class _Expression(_Specimen):
    disturbance: Disturbance | None = None

    def disturbed(self, way: int) -> Disturbance:
        return Disturbance(way, self.plan["size"], self.plan["moves_zeros"])

    def see(self, place: int, value: Any) -> Any:
        if self.number in self._experiment.due:
            self._experiment.try_out(self, value)
        return self.disturbance(value) if self.disturbance else value


def _truths(value: Any) -> set[bool]:
    value = transfers.on_host(value)
    if type(value) is bool:
        return {value}
    if transfers.dtype_kind(value) != "b":
        return {False, True}
    return {bool(value.any()), bool(value.all())} if value.size else set()


class _Comparison(_Specimen):
    """Waits to see it hold and fail."""

    seen: frozenset[bool] = frozenset()

    def see(self, place: int, value: Any) -> Any:
        if self.number in self._experiment.due:
            for truth in _truths(value) - self.seen:
                self.seen |= {truth}
                self._experiment.report(self.number, "true" if truth else "false")
            if len(self.seen) == 2:
                self._experiment.settle(self.number)
        return value


class _Tie(_Specimen):
    """Waits to see a comparison's two sides equal."""

    left: object = None
    is_seen = False

    def see(self, place: int, value: Any) -> Any:
        if self.number not in self._experiment.due:
            return value
        if place == 0:
            self.left = value
        elif not can_disturb(value) or True in _truths(self.left == value):
            self._experiment.report(self.number, "true")
            self._experiment.settle(self.number)
        elif not self.is_seen:
            self.is_seen = True
            self._experiment.report(self.number, "false")
        return value


_KINDS = {"expression": _Expression, "comparison": _Comparison, "tie": _Tie}


class Experiment:
    """Tries each expression at its first visit, in copies of the process. A whole run instead has
    all of them disturbed from the start, and is judged like any other."""

    def __init__(self, saver: OutputSaver, is_pooled: Callable[[], bool]) -> None:
        self.copy: lockstep.Control | lockstep.Disturbed | None = None
        self._run = saver.run
        self._plan: dict[str, Any] = self._run.probes["experiment"]
        self._is_pooled = is_pooled
        self._saver = saver
        self._spent = 0.0
        self.specimens = {p["number"]: _KINDS[p["kind"]](self, p) for p in self._plan["specimens"]}
        self.due = {number for number, specimen in self.specimens.items() if specimen.plan["due"]}
        self._unsettled = set(self.due)
        self._tried: set[int] = set()
        if not self._plan["whole"]:
            saver.diversion = lambda *_: None

    def report(self, number: int, result: str, way: int = 0) -> None:
        self._run.report("tried", specimen=number, result=result, way=way)

    def settle(self, number: int) -> None:
        self.due.discard(number)
        self._unsettled.discard(number)
        # A launcher takes a rank that stops short for one that has failed.
        if not self._unsettled and not self._run.is_worker and self._run.rank is None:
            os._exit(0)

    def _is_mine(self, number: int) -> bool:
        """Of the workers that come to it, one is enough."""
        try:
            os.close(os.open(f"{self._run.folder}/tried-{number}", os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return False
        return True

    def _become(self, copy: lockstep.Control | lockstep.Disturbed) -> None:
        self.copy, self.due = copy, set()
        self._saver.diversion = copy.see
        self._run.on_exception = copy.fail

    def _race(self, specimen: _Expression, way: int) -> str | None:
        """None in the copies."""
        plan, is_pooled = self._plan, self._is_pooled()
        reading, writing = os.pipe()
        control = forks.fork(self._run, [writing])
        if isinstance(control, forks.Inside):
            self._become(lockstep.Control(control, plan, is_pooled, writing))
            return None
        os.close(writing)
        other = forks.fork(self._run, [reading])
        if isinstance(other, forks.Inside):
            specimen.disturbance = change = specimen.disturbed(way)
            self._become(
                lockstep.Disturbed(other, plan, is_pooled, reading, lambda: change.has_acted)
            )
            return None
        os.close(reading)
        start = _now()
        answer = other.answer(self._plan["seconds"])
        control.answer(0)
        self._spent += _now() - start
        return answer.decode() if answer else "open"

    def _may_fork(self) -> bool:
        """A fork stops the threads of BLAS, under whichever other thread is using them."""
        is_main = threading.current_thread() is threading.main_thread()
        return (
            forks.may_fork(self._run) and is_main and (is_in_saved_call() or not self._is_pooled())
        )

    def _in_copies(self, specimen: _Expression, value: Any) -> tuple[str, int] | None:
        """Tries each way in turn until one shows. None in the copies."""
        way = specimen.plan["way"] if type(value) is int else UP
        if not self._may_fork() or self._spent > self._plan["budget"]:
            return "open", way
        unmoved = None
        while True:
            if (result := self._race(specimen, way)) is None:
                return None
            if result == lockstep.UNMOVED:
                unmoved = result, way
            elif result != lockstep.CRASHED:
                return result, way
            if way == DOWN or (way == NUDGE_DOWN and unmoved):
                return unmoved or (result, way)
            way += 1

    def try_out(self, specimen: _Expression, value: Any) -> None:
        number = specimen.number
        if self._plan["whole"]:
            self.due.discard(number)
            specimen.disturbance = specimen.disturbed(specimen.plan["way"])
            return
        # A value that comes and goes, as with a parameter that may be None, gets its turn later.
        if value is None:
            return
        self.due.discard(number)
        self._tried.add(number)
        if not self._is_mine(number):
            return
        found = self._in_copies(specimen, value) if can_disturb(value) else ("unfit", 0)
        if found is None:
            return
        self.report(number, *found)
        outer = specimen.plan["outer"]
        if found[0] not in (lockstep.SHOWN, "open") and outer not in (None, *self._tried):
            self.due.add(outer)
            self._unsettled.add(outer)
        self.settle(number)
