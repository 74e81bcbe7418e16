"""Makes Python load this side's code, through the instrumenting step. Where the run has a copy of
the project, that goes too for code which is asked for by its real path."""

import __future__

import ast
import builtins
import contextlib
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType
from typing import Any

from numlift_probe.inside.patching import replace_builtin, replace_function
from numlift_probe.inside.run import Run
from numlift_probe.paths import from_system, is_under

# Given a file's path in the project and its source: a tree with probes, or None if it needs none.
Instrument = Callable[[str, bytes], ast.Module | None]

_SOURCE_FOLDERS = ("", "src/", "lib/", "python/")

_compile = compile


class _MainScript:
    """The finder and loader for `python script.py`, which no import hook would otherwise see.

    Python first offers the script's path to sys.path_hooks, in case it is an archive. Accepting it
    makes Python put that path on sys.path and run the `__main__` that we find there.
    """

    def __init__(self, path: str, code: Callable[[], CodeType]) -> None:
        self._path = path
        self._code = code

    def find_spec(self, name: str, _target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == "__main__" else None  # type: ignore[arg-type]

    def get_code(self, _name: str) -> CodeType:
        return _compile("__loader__.run(globals())", "<numlift>", "exec")

    def load_module(self, name: str) -> None:
        raise ImportError(name)

    def run(self, namespace: dict[str, Any]) -> None:
        sys.path_importer_cache.pop(sys.path.pop(0), None)
        if not getattr(sys.flags, "safe_path", False):
            sys.path.insert(0, os.path.dirname(os.path.realpath(self._path)))
        loader = SourceFileLoader("__main__", self._path)
        namespace.update(__file__=self._path, __loader__=loader, __spec__=None, __package__=None)
        exec(self._code(), namespace)


class _Loading:
    def __init__(self, run: Run, instrument: Instrument) -> None:
        self._run = run
        self._instrument = instrument
        self._script = None if sys.argv[0] in ("", "-", "-c", "-m") else sys.argv[0]

    def _source(self, path: str) -> bytes:
        with open(self._run.file(path), "rb") as file:
            return file.read()

    def _code(self, path: str, filename: str) -> CodeType:
        source = self._source(path)
        code = _compile(
            self._instrument(path, source) or source, filename, "exec", dont_inherit=True
        )
        assert isinstance(code, CodeType)
        return code

    def _in_copy(self, filename: str, path: str) -> str:
        given = os.path.abspath(filename)
        is_there = is_under(given, self._run.scratch) or self._run.copy_of(given) == given
        return given if is_there else self._run.file(path)

    def find_path(self, entry: str) -> Any:
        path = self._run.project_path(entry or ".")
        if path is None:
            raise ImportError
        copy = os.path.normpath(self._in_copy(entry, path))
        if self._script and os.path.abspath(entry) == os.path.abspath(self._script):
            self._script = None
            if os.path.isfile(copy) and not copy.endswith((".zip", ".pyz", ".pyc")):
                return _MainScript(copy, lambda: self._code(path, copy))
        if copy == os.path.abspath(entry):
            raise ImportError
        # An absolute sys.path entry or an editable install names the user's own folder.
        return sys.path_hooks[-1](copy)

    def _report_other_copy(self, name: str, filename: str) -> None:
        """After a plain `pip install .`, the code that runs is not the code that we change."""
        if "." in name or "-packages/" not in filename:
            return
        tail = filename.rpartition("-packages/")[2]
        for folder in _SOURCE_FOLDERS:
            if os.path.isfile(os.path.join(self._run.project, folder, tail)):
                own, installed = (
                    from_system(path).removesuffix("/__init__.py")
                    for path in (folder + tail, filename)
                )
                self._run.report("other copy", own=own, installed=installed)

    def get_code(self, original: Any, loader: SourceFileLoader, name: str) -> Any:
        path = self._run.project_path(loader.path)
        if path is None:
            self._report_other_copy(name, loader.path)
            return original(loader, name)
        copy = self._in_copy(loader.path, path)
        # It may look for its data beside itself.
        if getattr(module := sys.modules.get(name), "__file__", None) == loader.path:
            vars(module)["__file__"] = copy
        return self._code(path, copy)

    def _tree_for(self, source: object, filename: object) -> ast.Module | None:
        if not isinstance(source, str | bytes) or not isinstance(filename, str | os.PathLike):
            return None
        path = self._run.project_path(os.fsdecode(filename))
        if path is None or not os.path.isfile(self._run.file(path)):
            return None
        given = source.encode(errors="replace") if isinstance(source, str) else source
        whole = self._source(path)
        return self._instrument(path, whole) if given.splitlines() == whole.splitlines() else None

    def compile(
        self,
        original: Any,
        source: Any,
        filename: Any,
        mode: str,
        flags: int = 0,
        dont_inherit: bool = False,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        """Catches those who read and compile a file themselves: runpy, profilers and pytest."""
        caller = sys._getframe(2)
        if not dont_inherit:
            flags |= caller.f_code.co_flags & __future__.annotations.compiler_flag
        if flags & ast.PyCF_ONLY_AST:
            parser = caller.f_back.f_globals.get("__name__") if caller.f_back else None
            if parser == "_pytest.assertion.rewrite" and (tree := self._tree_for(source, filename)):
                return tree
        elif mode == "exec":
            source = self._tree_for(source, filename) or source
        return original(source, filename, mode, flags, True, *args, **kwargs)


def install(run: Run, instrument: Instrument) -> None:
    loading = _Loading(run, instrument)
    # A shell may have gone to the project by its real path.
    with contextlib.suppress(OSError):
        os.chdir(run.copy_of(os.getcwd()) or ".")
    sys.path_hooks.insert(0, loading.find_path)
    for entry in list(sys.path_importer_cache):
        if run.project_path(entry):
            del sys.path_importer_cache[entry]
    replace_function(SourceFileLoader, "get_code", loading.get_code)
    replace_builtin(builtins, "compile", loading.compile)
