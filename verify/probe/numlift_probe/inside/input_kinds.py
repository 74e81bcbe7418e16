"""Answers a watch that asks what a whole loop may reach, so that it can be compiled.

The watch brings the functions with which the rewritten program will look at the same values, so the
two cannot disagree. See recipes/compile/runtime/ for those, and for the form of a path.
"""

import contextlib
import sys
import types
from collections.abc import Iterator
from typing import Any

from numlift_probe.inside.patience import Patience
from numlift_probe.inside.run import Run

_MOST_PATHS = 600
_MOST_STEPS = 7
_MOST_OBJECTS = 64  # of a list, that are looked into
_MOST_KEYS = 20_000
_THOROUGH = 8  # visits, after which each is twice as far from the last


def _words_of(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names + code.co_freevars
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _words_of(constant)
        elif type(constant) is str and constant.isidentifier():
            yield constant


class _Survey:
    """The kinds of all that some words lead to from one frame."""

    def __init__(self, run: Run, tools: dict[str, Any], frame: types.FrameType, words: set[str]):
        self._run = run
        self._tools = tools
        self._home = frame.f_globals
        self._words = words
        self._values: dict[str, list[Any]] = {}
        self.kinds: dict[str, set[str]] = {}
        variables = frame.f_locals
        for word in sorted(words):
            if word in variables:
                self._add(word, [variables[word]])
            else:
                self.kinds[word] = {"unset"}
        self._follow()

    def _add(self, path: str, values: list[Any]) -> None:
        if path in self._values or len(self._values) >= _MOST_PATHS:
            return
        self._values[path] = values
        with contextlib.suppress(Exception):
            kinds = self._tools["_kinds"]
            self.kinds[path] = kinds(values if "*" in path else values[0], self._home)

    def _try_step(self, path: str, step: str) -> None:
        with contextlib.suppress(Exception):
            values = [self._tools["_step"](owner, step) for owner in self._values[path]]
            self._add(f"{path}.{step}", values)

    def _is_projects(self, filename: object) -> bool:
        return type(filename) is str and self._run.project_path(filename) is not None

    def _look_into_function(self, path: str, function: types.FunctionType) -> None:
        is_home = function.__globals__ is self._home
        if not is_home and not self._is_projects(function.__code__.co_filename):
            return
        words = set(_words_of(function.__code__))
        self._words |= words
        for word in sorted(words):
            if not is_home or word in function.__code__.co_freevars:
                self._try_step(path, f"^{word}")

    def _look_into(self, path: str) -> None:
        values = self._values[path]
        value, kind = values[0], type(values[0])
        if kind in (types.MethodType, property):
            value = value.fget if kind is property else value.__func__
        if type(value) is types.FunctionType:
            self._look_into_function(path, value)
        elif kind is list and "*" not in path:
            if {"[object]", "[dict]"} & self.kinds.get(path, set()):
                self._values.setdefault(f"{path}.*", value[:_MOST_OBJECTS])
        elif kind is dict:
            for word in sorted(word for word in self._words if word in value):
                self._try_step(path, f"'{word}'")
            if "*" not in path and len(value) <= _MOST_KEYS:
                for part in ("#index", "#keys", "#values"):
                    self._try_step(path, part)
        elif (
            kind.__module__.split(".")[0] not in ("builtins", "numpy", "random")
            or kind is type
            or (kind is types.ModuleType and self._is_projects(vars(value).get("__file__")))
        ):
            for word in sorted(self._words):
                self._try_step(path, word)

    def _follow(self) -> None:
        size = None
        while size != (size := (len(self._values), len(self._words))):
            for word in sorted(self._words & self._home.keys()):
                self._add(f"^{word}", [self._home[word]])
            for path in list(self._values):
                if path.count(".") < _MOST_STEPS and "#" not in path:
                    self._look_into(path)


class KindsWatch:
    """It stands where a recorder.Watch does, and is its own visit."""

    def __init__(
        self, run: Run, number: int, watch: dict[str, Any], patience: Patience | None
    ) -> None:
        self._run = run
        self._number = number
        self._watch = watch
        self._patience = patience
        self._tools: dict[str, Any] = {}
        self._visits, self._next = 0, 1
        self._reported: list[dict[str, set[str]]] = []
        self.open = True
        self.visit: object = None

    def has_example(self) -> bool:
        return self._visits > 0

    def finish(self) -> None:
        pass

    def begin(self, _previous: object) -> "KindsWatch":
        self._visits += 1
        if self._visits >= self._next:
            self._next = self._visits + 1 if self._visits < _THOROUGH else 2 * self._visits
            self._look(sys._getframe(1))
            if self._patience:
                self._patience.check()
        return self

    def _look(self, frame: types.FrameType) -> None:
        if not self._tools:
            exec(self._watch["tools"], self._tools)
        kinds = _Survey(self._run, self._tools, frame, set(self._watch["words"])).kinds
        if kinds not in self._reported:
            self._reported.append(kinds)
            self._run.report_visit(
                watch=self._number, kinds={path: sorted(kinds[path]) for path in kinds}
            )
