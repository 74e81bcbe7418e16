"""Moves arrays between the host and the backend where redirected code meets the rest: at its calls
into host libraries, where it assigns what their objects hold, and where NumPy's arrays come in as
arguments."""

import ast
import importlib
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from numlift_probe import syntax, transfers
from numlift_probe.inside.copies import Copies, mapped
from numlift_probe.inside.instrument import wrap_callees
from numlift_probe.inside.run import Run
from numlift_probe.inside.trees import Tree

_HOST_PACKAGES = frozenset(
    """
    numpy scipy matplotlib mpl_toolkits seaborn pandas xarray h5py netCDF4 sklearn skimage
    PIL imageio numba
    """.split()  # noqa: SIM905
)


def add_probes(tree: Tree) -> None:
    wrap_callees(tree, "__numlift__.boundary.callee(__hole__)")
    for statement in tree.statements:
        if isinstance(statement, ast.FunctionDef) and not tree.is_compiled(statement):
            _add_entry(tree, statement)
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            for value in getattr(statement.value, "elts", [statement.value]):
                if isinstance(value, ast.Subscript | ast.Attribute):
                    tree.wrap(value.value, "__numlift__.boundary.source(__hole__)")


def _add_entry(tree: Tree, function: ast.FunctionDef) -> None:
    names = "".join(f"{name}, " for name in syntax.parameters(function))
    if not names or syntax.suspends(function):
        return
    tree.enclose(function, f"with __numlift__.boundary.entry(({names})) as ({names}): pass")
    for node in syntax.walk_scope(function):
        if isinstance(node, ast.Return) and node.value:
            tree.wrap(node.value, "__numlift__.boundary.returns(__hole__)")


class _Entry:
    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self.arguments = arguments

    def __enter__(self) -> tuple[Any, ...]:
        return self.arguments

    def __exit__(self, *_: object) -> None:
        pass


class _HostEntry(_Entry):
    """A call that was given some of NumPy's arrays."""

    def __init__(self, arguments: tuple[Any, ...], backend: Any, end: Callable[[], object]) -> None:
        self.copies = Copies(backend)
        self._end = end
        super().__init__(tuple(map(self.copies.to_backend, arguments)))

    def __exit__(self, *_: object) -> None:
        self._end()
        self.copies.update_host()


class _Source:
    """Stands for a host library's object in `u = archive["u"]` or `y = solution.y`."""

    def __init__(self, owner: Any, convert: Callable[[Any], Any]) -> None:
        self.held = owner, convert

    def __getitem__(self, key: Any) -> Any:
        owner, convert = object.__getattribute__(self, "held")
        return convert(owner[key])

    def __getattribute__(self, name: str) -> Any:
        owner, convert = object.__getattribute__(self, "held")
        return convert(getattr(owner, name))


class Boundary:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._entries: dict[FrameType, _HostEntry] = {}
        self._reported: set[str] = set()

    def _backend(self) -> Any:
        return importlib.import_module(self._run.backend)

    def _report(self, name: str) -> None:
        if name not in self._reported:
            self._reported.add(name)
            self._run.report("boundary", name=name)

    def callee(self, function: Any) -> Any:
        is_ufunc = type(function) is getattr(sys.modules.get("numpy"), "ufunc", None)
        package = str(getattr(function, "__module__", "")).partition(".")[0]
        if package not in _HOST_PACKAGES and not is_ufunc:
            return function

        def call(*args: Any, **kwargs: Any) -> Any:
            copies = Copies(self._backend())
            result = function(*mapped(args, copies.to_host), **mapped(kwargs, copies.to_host))
            copies.update_backend()
            result = mapped(result, copies.to_backend)
            if copies:
                name = getattr(function, "__name__", type(function).__name__)
                self._report(f"{package}'s {name}()" if package else f"{name}()")
            return result

        return call

    def source(self, owner: Any) -> Any:
        cls = type(owner)
        # A copy of part of an array would no longer be a view of it.
        if cls.__module__.partition(".")[0] not in _HOST_PACKAGES or cls.__name__ == "ndarray":
            return owner

        def convert(value: Any) -> Any:
            copies = Copies(self._backend())
            value = copies.to_backend(value)
            if copies:
                self._report(f"{cls.__name__}'s arrays")
            return value

        return _Source(owner, convert)

    def entry(self, arguments: tuple[Any, ...]) -> _Entry:
        hosts = [value for value in arguments if transfers.can_upload(value) and value.ndim]
        overlap = sys.modules["numpy"].may_share_memory if hosts else None
        # Copies of two views of one array would no longer see each other's writes.
        if not overlap or any(a is not b and overlap(a, b) for a in hosts for b in hosts):
            return _Entry(arguments)
        frame = sys._getframe(1)
        self._report(f"the arguments of {frame.f_code.co_name}()")
        entry = _HostEntry(arguments, self._backend(), lambda: self._entries.pop(frame))
        self._entries[frame] = entry
        return entry

    def returns(self, value: Any) -> Any:
        """A host library that calls back, as an ODE solver does, wants its own kind of array."""
        frame = sys._getframe(1)
        entry = self._entries.get(frame)
        if not entry or not frame.f_back or self._run.project_path(frame.f_back.f_code.co_filename):
            return value
        return mapped(value, entry.copies.to_host)
