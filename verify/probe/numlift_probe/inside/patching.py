"""Replaces library functions, now or once the program imports their module."""

import functools
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Action = Callable[[Any], None]


class _Builtin:
    """Stands in for a C function. Like one, it does not bind when it is stored in a class."""

    def __init__(self, original: Any, replacement: Callable[..., Any]) -> None:
        functools.update_wrapper(self, original)
        self._original = original
        self._replacement = replacement

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._replacement(self._original, *args, **kwargs)

    def __reduce__(self) -> str:
        return str(self._original.__name__)


def replace_builtin(owner: Any, name: str, replacement: Callable[..., Any]) -> None:
    """The replacement gets the original as its first argument. Its caller is two frames up."""
    stand_in = _Builtin(getattr(owner, name), replacement)
    stand_in.__module__ = owner.__name__
    setattr(owner, name, stand_in)


def replace_function(owner: Any, name: str, replacement: Callable[..., Any]) -> None:
    """Likewise, for a function or method that is written in Python."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def stand_in(*args: Any, **kwargs: Any) -> Any:
        return replacement(original, *args, **kwargs)

    setattr(owner, name, stand_in)


class _NotifyingLoader:
    def __init__(self, spec: ModuleSpec, actions: list[Action]) -> None:
        self._spec = spec
        self._loader: Any = spec.loader
        self._actions = actions

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        while self._actions:
            self._actions.pop(0)(module)


class _ImportWatcher:
    def __init__(self) -> None:
        self.actions: dict[str, list[Action]] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not self.actions.get(name):
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec and spec.loader:
                spec.loader = _NotifyingLoader(spec, self.actions[name])  # type: ignore[assignment]
                return spec
        return None


_watcher = _ImportWatcher()


def when_imported(name: str, action: Action) -> None:
    if name in sys.modules:
        action(sys.modules[name])
        return
    if _watcher not in sys.meta_path:
        sys.meta_path.insert(0, _watcher)
    _watcher.actions.setdefault(name, []).append(action)
