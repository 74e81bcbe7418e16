"""The kernels that RR-compile writes. They share a cache among the runs, so that each is compiled
once. A run that has to see their lines keeps them from Numba instead."""

import ast
import hashlib
import os
import sys
import warnings
from collections.abc import Callable
from typing import Any

from numlift_probe.inside.patching import replace_function, when_imported
from numlift_probe.inside.run import Run
from numlift_probe.inside.trees import Tree, around

_GIVING_UP = "this loop ran uncompiled: "  # as the kernels' helper warns


class _KernelError(BaseException):
    """Passes the handler that would run the original loop, and so hide what a disturbance did."""


def _digest(kernel: ast.FunctionDef, definitions: dict[str, ast.FunctionDef]) -> str:
    """Of all that is compiled into it, wherever in the file that stands."""
    needed = [kernel]
    for function in needed:
        names = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
        called = (definitions[name] for name in sorted(names & definitions.keys()))
        needed += [callee for callee in called if callee not in needed]
    return hashlib.sha256("".join(map(ast.dump, needed)).encode()).hexdigest()[:32]


def add_probes(tree: Tree) -> None:
    """Before any other, since the digests are of the code as it is written."""
    definitions = {function.name: function for function in tree.kernels}
    digests = {function: _digest(function, definitions) for function in tree.kernels}
    for function, digest in digests.items():
        place = function.decorator_list[-1]
        function.decorator_list.append(around(f"__numlift__.kernels.note({digest!r})", place))


class Kernels:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._digests: dict[Any, str] = {}

    def note(self, digest: str) -> Callable[[Any], Any]:
        def decorate(function: Any) -> Any:
            self._digests[function] = digest
            if not self._run.has_kernels:
                self._run.has_kernels = True
                replace_function(warnings, "_showwarnmsg_impl", self._show)
            return function

        return decorate

    def _show(self, original: Any, warning: Any) -> None:
        text, path = str(warning.message), self._run.project_path(warning.filename)
        if path and text.startswith(_GIVING_UP):
            cause = text.removeprefix(_GIVING_UP)
            self._run.report("fallback", path=path, line=warning.lineno, message=cause)
        original(warning)

    def move_cache(self, cache: Any, function: Any) -> bool:
        """Returns whether the function is a kernel."""
        if function not in self._digests:
            return False
        folder = f"{self._run.scratch}/kernels"
        os.makedirs(folder, exist_ok=True)
        name = f"{function.__module__}-{self._digests[function]}"
        cache._cache_file = type(cache._cache_file)(folder, name, 0)
        replace_function(cache, "load_overload", self._load)
        return True

    def _load(self, original: Any, *args: Any) -> Any:
        loaded = original(*args)
        version = sys.modules["numba"].__version__
        self._run.report("kernel", version=version, is_new=loaded is None)
        return loaded

    def _uncompiled(self, function: Any) -> Any:
        def call(*args: Any) -> Any:
            try:
                return function(*args)
            except Exception as error:
                raise _KernelError(repr(error)) from error

        return call if "experiment" in self._run.probes else function

    def _njit(self, original: Any, *args: Any, **options: Any) -> Any:
        decorator = original(*args, **options)
        if args:
            return decorator
        return lambda f: self._uncompiled(f) if f in self._digests else decorator(f)

    def install(self) -> None:
        if self._run.probes.get("uncompiled"):
            when_imported("numba", lambda numba: replace_function(numba, "njit", self._njit))
