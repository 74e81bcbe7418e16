"""Keeps ported code going where it fails on the backend, so that one run shows every failure: the
line is reported, and NumPy does the work. Nothing that such a run computes is compared."""

import ast
import contextlib
import functools
import itertools
import operator
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType, GeneratorType
from typing import Any

from numlift_probe import syntax
from numlift_probe.inside import twins
from numlift_probe.inside.handlers import Handlers
from numlift_probe.inside.helpers import Helpers, Line
from numlift_probe.inside.patching import replace_function, when_imported
from numlift_probe.inside.run import Run, summary_of
from numlift_probe.inside.trees import Tree

_PROBE = "__numlift__.recovery"
_UPDATES = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv",
    ast.Mod: "mod", ast.Pow: "pow", ast.MatMult: "matmul", ast.BitAnd: "and", ast.BitOr: "or",
    ast.BitXor: "xor", ast.LShift: "lshift", ast.RShift: "rshift",
}  # fmt: skip
_OPERATORS = (
    *(form + name for name in _UPDATES.values() for form in ("", "i")),
    *("lt", "le", "gt", "ge", "eq", "ne", "neg", "pos", "invert", "contains"),
    *("getitem", "setitem", "delitem"),
)
# A first try has used these up.
_ONE_SHOT = (GeneratorType, map, filter, zip)
_MOST_ITEMS = 12


def _evaluated(statement: ast.stmt) -> Iterator[ast.AST]:
    """Annotations may be kept as text, which dataclasses then read."""
    nodes = [statement, *syntax.header_nodes(statement)]
    notes = (getattr(node, field, None) for node in nodes for field in ("annotation", "returns"))
    skipped = {node for note in notes if note for node in ast.walk(note)}
    return (node for node in nodes[1:] if node not in skipped)


def _operand_of(node: ast.AST) -> ast.expr | None:
    """The one that Python asks first."""
    match node:
        case ast.Compare(_, [ast.In() | ast.NotIn()], [operand]):
            return operand
        case ast.Compare(_, [ast.Is() | ast.IsNot() | ast.In() | ast.NotIn(), *_]):
            return None
        case ast.UnaryOp(ast.Not()) | ast.UnaryOp(_, ast.Constant()):
            return None
        case ast.BinOp(operand) | ast.UnaryOp(_, operand) | ast.Compare(operand):
            return operand
    return node.value if isinstance(node, ast.Subscript) else None


def _add_to_statement(tree: Tree, statement: ast.stmt) -> None:
    """An expression's own probes come before those that it gets as another's operand."""
    updated = statement.target if isinstance(statement, ast.AugAssign) else None
    for node in reversed(list(_evaluated(statement))):
        if node is updated and isinstance(node, ast.Subscript | ast.Attribute):
            tree.wrap(node.value, f"{_PROBE}.updated(__hole__)")
        elif isinstance(node, ast.Call):
            tree.wrap(node.func, f"{_PROBE}.callee(__hole__)")
            tree.wrap(node, "__hole__()")
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            tree.wrap(node.value, f"{_PROBE}.owner(__hole__)")
        elif operand := _operand_of(node):
            tree.wrap(operand, f"{_PROBE}.operand(__hole__)")
    match statement:
        case ast.AugAssign(ast.Name(name), op):
            update = f"__i{_UPDATES[type(op)]}__"
            tree.replace(statement, f"{name} = {_PROBE}.operand({name}).{update}(__hole__)")
        case ast.ImportFrom(str(module), aliases, 0) if module != "__future__":
            names = [alias.name for alias in aliases if alias.name != "*"]
            tree.add_before(statement, f"{_PROBE}.lend({module!r}, {names})")
            tree.add_after(statement, f"{_PROBE}.take_back()")


def _mentions(value: Any, test: Callable[[Any], bool], depth: int = 4) -> bool:
    """It is asked at every call, so a long container goes by its first items."""
    parts: Iterable[Any] = ()
    if type(value) is slice:
        parts = value.start, value.stop, value.step
    elif depth and type(value) in (tuple, list, dict):
        parts = itertools.islice(value.values() if type(value) is dict else value, _MOST_ITEMS)
    return test(value) or any(_mentions(part, test, depth - 1) for part in parts)


def _call(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return function(*args, **kwargs)


class _Operand:
    __slots__ = ("attempt", "value")

    def __init__(self, attempt: Callable[..., Any], value: Any) -> None:
        self.attempt, self.value = attempt, value


def _operation(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda operand, *others: operand.attempt(function, operand.value, *others)


for _name in (f"__{name}__" for name in _OPERATORS):
    setattr(_Operand, _name, _operation(getattr(operator, _name)))


class _Updated:
    """Stands for `a` in `a[i] += x` and `a.b += x`, to see the load, the sum and the store."""

    def __init__(self, attempt: Callable[..., Any], value: Any) -> None:
        object.__setattr__(self, "held", (attempt, value))

    def __getitem__(self, key: Any) -> _Operand:
        attempt, value = object.__getattribute__(self, "held")
        return _Operand(attempt, attempt(operator.getitem, value, key))

    def __setitem__(self, key: Any, item: Any) -> None:
        attempt, value = object.__getattribute__(self, "held")
        attempt(operator.setitem, value, key, item)

    def __getattribute__(self, name: str) -> _Operand:
        attempt, value = object.__getattribute__(self, "held")
        return _Operand(attempt, attempt(getattr, value, name))

    def __setattr__(self, name: str, item: Any) -> None:
        attempt, value = object.__getattribute__(self, "held")
        attempt(setattr, value, name, item)


class _Owner:
    """Stands for one of the backend's objects while an attribute is read."""

    def __init__(self, read: Callable[[str], Any]) -> None:
        self.read = read

    def __getattribute__(self, name: str) -> Any:
        return object.__getattribute__(self, "read")(name)


class Recovery:
    def __init__(self, run: Run, helpers: Helpers) -> None:
        self._run = run
        self._helpers = helpers
        self._handlers = Handlers()
        self._reported: set[tuple[Line, bool]] = set()
        self._lent: list[tuple[Any, str]] = []

    def add_probes(self, tree: Tree) -> None:
        self._handlers.find_in(tree)
        for statement in tree.statements:
            if not tree.is_compiled(statement):
                _add_to_statement(tree, statement)

    def _report(self, error: BaseException, lines: list[Line], is_recovered: bool) -> None:
        line = self._helpers.users_line(lines)
        if line and (line, is_recovered) not in self._reported:
            self._reported.add((line, is_recovered))
            details = {"message": summary_of(error), "recovered": is_recovered}
            self._run.report("failing line", path=line[0], line=line[1], **details)

    def _lines_passed(self, error: BaseException) -> list[Line]:
        lines = [self._helpers.line_of(*step) for step in traceback.walk_tb(error.__traceback__)]
        return [line for line in reversed(lines) if line]

    def _recover(self, error: Exception, compute: Callable[[], Any]) -> Any:
        frames = list(self._helpers.project_frames(sys._getframe()))
        # What came through the project's code has had its chance there, and must not run twice.
        if self._lines_passed(error) or any(self._handlers.catch(error, *at) for at in frames):
            raise error
        # That is how `__getattr__` answers `hasattr`. Any other asker gets its own turn.
        if isinstance(error, AttributeError) and any(
            frame.f_code.co_name == "__getattr__" for frame, _ in frames[:1]
        ):
            raise error
        with contextlib.suppress(Exception):
            result = compute()
            self._report(error, [line for _, line in frames], is_recovered=True)
            return result
        raise error

    def _attempt(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        caller, _ = next(self._helpers.project_frames(sys._getframe()), (sys._getframe(), None))
        try:
            # A port's adapters tell by their caller's globals which arrays to give back.
            return FunctionType(_call.__code__, caller.f_globals)(function, args, kwargs)
        except Exception as error:
            given = function, args, kwargs
            is_spent = _mentions(given, lambda value: type(value) in _ONE_SHOT)
            if is_spent or not _mentions(given, twins.is_backends):
                raise
            compute = functools.partial(
                twins.on_numpy, self._run.backend, function, *args, **kwargs
            )
            return self._recover(error, compute)

    def _attribute(self, owner: Any, name: str) -> Any:
        try:
            return getattr(owner, name)
        except Exception as error:
            return self._recover(error, lambda: twins.borrow(self._run.backend, owner, name))

    def callee(self, function: Any) -> Callable[..., Callable[[], Any]]:
        """The call is made in a second step, so that one which has nothing to do with the backend
        gets no frame of ours: `super` and `locals` look at their caller's."""

        def prepare(*args: Any, **kwargs: Any) -> Callable[[], Any]:
            if function is getattr and len(args) == 2 and twins.is_backends(args[0]):
                return functools.partial(self._attribute, *args)
            if not _mentions((function, args, kwargs), twins.is_backends):
                return functools.partial(function, *args, **kwargs)
            return functools.partial(self._attempt, function, *args, **kwargs)

        return prepare

    def owner(self, value: Any) -> Any:
        if not twins.is_backends(value):
            return value
        return _Owner(functools.partial(self._attribute, value))

    def operand(self, value: Any) -> _Operand:
        return _Operand(self._attempt, value)

    def updated(self, value: Any) -> _Updated:
        return _Updated(self._attempt, value)

    def lend(self, module_name: str, names: list[str]) -> None:
        """For the length of an import statement, the backend has the names that it lacks."""
        if module_name.partition(".")[0] != self._run.backend:
            return
        with contextlib.suppress(ImportError, AttributeError):
            module = __import__(module_name, fromlist=names)
            for name in (name for name in names if not hasattr(module, name)):
                error = ImportError(f"cannot import name {name!r} from {module_name!r}")
                borrow = functools.partial(twins.borrow, self._run.backend, module, name)
                setattr(module, name, self._recover(error, borrow))
                self._lent.append((module, name))

    def take_back(self) -> None:
        while self._lent:
            delattr(*self._lent.pop())

    def install(self) -> None:
        def see_end(error: BaseException | None) -> None:
            if error:
                self._report(error, self._lines_passed(error), is_recovered=False)

        def see_test_fail(original: Any, call: Any, report: Any) -> Any:
            see_end(call.excinfo.value if report.failed and call.excinfo else None)
            return original(call, report)

        self._run.on_exception = see_end
        when_imported(
            "_pytest.runner",
            lambda runner: replace_function(runner, "check_interactive_exception", see_test_fail),
        )
