"""Keeps a chaotic program on the original's path, so that every call gets the inputs it had there.

The original writes down the floats that each outermost call leaves behind. A run that has it as
partner reads them, once its own have been saved, and takes over those that differ by mere rounding.
So rounding cannot grow, while a mistake stays and shows.
"""

import ast
import contextlib
import functools
import os
import pickle
import sys
from collections.abc import Callable
from typing import Any

from numlift_probe import contents, syntax, transfers
from numlift_probe.inside.nudges import is_float
from numlift_probe.inside.outputs import OutputSaver
from numlift_probe.inside.trees import Tree, statements
from numlift_probe.paths import to_system

_DEPTH = 4
_MOST_MEMBERS = 1000
_ROUNDING_DIGITS = 0.6  # the share of a float's digits that must agree


def add_probes(tree: Tree, functions: list[str]) -> None:
    for node, context in tree.statements.items():
        if not isinstance(node, syntax.Function) or tree.is_compiled(node) or syntax.suspends(node):
            continue
        if f"{tree.path}:" + f"{context.qualname}.{node.name}".lstrip(".") in functions:
            source = f"__numlift__.guide.around({_written_globals(node)})"
            node.decorator_list.append(statements(source, node)[0].value)  # type: ignore[attr-defined]


def _written_globals(function: syntax.Function) -> list[str]:
    written = (s for s in syntax.walk_scope(function) if isinstance(s, ast.stmt))
    parts = (part for s in written for target in syntax.stored(s) for part in ast.walk(target))
    names = {part.id for part in parts if isinstance(part, ast.Name)}
    return sorted(names - syntax.local_names(function))


class Guide:
    def __init__(self, saver: OutputSaver, is_pooled: Callable[[], bool]) -> None:
        self._saver = saver
        self._run = saver.run
        self._is_pooled = is_pooled
        self._partner = self._run.plan["partner"]
        self._pid = os.getpid()
        self._is_in_call = self._has_ended = False
        self._known: dict[str, Any] = {}  # by path: the original's latest value
        self._largest: dict[str, Any] = {}  # and the largest magnitudes that it has had
        self._news: dict[str, Any] = {}  # this call's values; None for one that is as it was

    @functools.cached_property
    def _tape(self) -> Any:
        folder = to_system(self._partner) if self._partner else self._run.folder
        return open(f"{folder}/tape-{self._run.name}", "rb" if self._partner else "wb", 0)

    def _write_down(self, path: str, value: Any) -> Any:
        numpy = sys.modules["numpy"]
        values = numpy.array(transfers.on_host(value))
        is_same = path in self._known and numpy.array_equal(values, self._known[path])
        self._known[path], self._news[path] = values, None if is_same else values
        return value

    def _take_over(self, path: str, value: Any) -> Any:
        numpy, own = sys.modules["numpy"], transfers.on_host(value)
        if path not in self._news:
            return value
        if (original := self._news.pop(path)) is not None:
            self._known[path] = original
        original, largest = self._known[path], self._largest.get(path, 0)
        if original.shape != numpy.shape(own):
            return value
        with numpy.errstate(all="ignore"):
            is_kept = numpy.shape(largest) == original.shape
            self._largest[path] = largest = numpy.fmax(largest if is_kept else 0, abs(original))
            room = largest * float(numpy.finfo(original.dtype).eps) ** _ROUNDING_DIGITS
            taken = numpy.where(abs(own - original) <= room, original, own)
        if transfers.backend_of(value):
            transfers.overwrite(value, taken)
        elif type(value) is not numpy.ndarray:
            return type(value)(taken[()])
        elif value.flags.writeable:
            value[...] = taken
        return value

    def _visit(self, path: str, value: Any, depth: int = _DEPTH) -> Any:
        """Returns what is to stand in its place, which for anything mutable is itself."""
        if is_float(value) or (transfers.backend_of(value) and value.dtype.kind in "fc"):
            return (self._take_over if self._partner else self._write_down)(path, value)
        if not depth or (isinstance(value, list | tuple | dict) and len(value) > _MOST_MEMBERS):
            return value
        if isinstance(value, tuple):
            parts = [self._visit(f"{path}[{i}]", part, depth - 1) for i, part in enumerate(value)]
            return getattr(value, "_make", tuple)(parts)
        if type(value) in (list, dict):
            for i, key in enumerate(range(len(value)) if type(value) is list else list(value)):
                label = key if type(key) is str else i
                value[key] = self._visit(f"{path}[{label}]", value[key], depth - 1)
        elif self._saver.is_own(type(value)):
            for name, member in contents.attributes(value).items():
                if (taken := self._visit(f"{path}.{name}", member, depth - 1)) is not member:
                    object.__setattr__(value, name, taken)
        return value

    def _follow(self, label: str, left: Callable[[], Any]) -> Any:
        self._news = {}
        if self._partner:
            with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
                self._news = pickle.load(self._tape)
        result = left()
        if not self._partner:
            self._tape.write(pickle.dumps(self._news))
            self._has_ended = self._tape.tell() > self._run.plan["array_budget"]
        elif self._news:
            self._has_ended = True
            self._run.report("astray", function=label)
        return result

    def around(self, names: list[str]) -> Callable[[Any], Any]:
        """A decorator, for a function that writes to these globals."""

        def decorate(function: Any) -> Any:
            label, namespace = function.__qualname__, function.__globals__

            def left_by(result: Any, given: Any) -> Any:
                self._visit(f"{label} given", given, _DEPTH + 2)
                for name in names & namespace.keys():
                    namespace[name] = self._visit(f"global {name}", namespace[name])
                return self._visit(f"{label} result", result)

            @functools.wraps(function)
            def guided(*args: Any, **kwargs: Any) -> Any:
                is_apart = self._is_pooled() or os.getpid() != self._pid
                if self._is_in_call or self._has_ended or is_apart or "numpy" not in sys.modules:
                    return function(*args, **kwargs)
                self._is_in_call = True
                try:
                    result = function(*args, **kwargs)
                finally:
                    self._is_in_call = False
                return self._follow(label, lambda: left_by(result, (args, kwargs)))

            return guided

        return decorate
