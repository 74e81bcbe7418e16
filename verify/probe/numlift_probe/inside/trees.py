"""Tools for adding probes to a tree while every original node keeps its place in the file."""

import ast
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from numlift_probe import syntax

_HOLE = "__hole__"


class Context(NamedTuple):
    scope: ast.Module | syntax.Scope
    qualname: str
    class_name: str  # of the innermost class, which private names are mangled with

    @property
    def in_class(self) -> bool:
        return isinstance(self.scope, ast.ClassDef)


def statements(source: str, at: ast.AST, hole: ast.expr | None = None) -> list[ast.stmt]:
    """Parses a probe and places it on the first line of `at`. `hole` replaces `__hole__`."""
    module = ast.parse(source)
    for node in ast.walk(module):
        if "lineno" in node._attributes:
            place: Any = node
            place.lineno = place.end_lineno = getattr(at, "lineno", 1)
            place.col_offset = place.end_col_offset = getattr(at, "col_offset", 0)
    if hole:
        replace_nodes(module, lambda node: hole if syntax.last_name(node) == _HOLE else node)
    return module.body


def around(source: str, node: ast.expr) -> ast.expr:
    """The expression `source`, with `node` in place of `__hole__`."""
    statement = statements(source, node, node)[0]
    assert isinstance(statement, ast.Expr)
    return statement.value


def replace_nodes(root: ast.AST, replacement: Callable[[ast.expr], ast.expr]) -> None:
    """Offers each expression once. It does not recurse, as sums can have thousands of terms."""
    for parent in list(ast.walk(root)):
        # Only literals may stand in these places.
        if isinstance(parent, ast.pattern | ast.JoinedStr):
            continue
        for field, value in ast.iter_fields(parent):
            if isinstance(value, ast.expr):
                setattr(parent, field, replacement(value))
            elif isinstance(value, list):
                value[:] = [replacement(v) if isinstance(v, ast.expr) else v for v in value]


def _declare_first(scope: Any, declaration: ast.stmt) -> None:
    """A probe may mention a name before the function has declared it global."""
    for parent in [scope, *syntax.walk_scope(scope)]:
        for block in syntax.blocks(parent):
            if declaration in block:
                block[block.index(declaration)] = ast.copy_location(ast.Pass(), declaration)
    scope.body.insert(syntax.preamble_length(scope.body), declaration)


class Tree:
    """Collects probes against the untouched tree, and adds them all in `finish`."""

    def __init__(self, source: bytes, path: str, *, enters_kernels: bool = False) -> None:
        self.module = ast.parse(source, path)
        self.path = path
        helpers = syntax.kernel_helpers(self.module, source)
        self.kernels = syntax.kernels(self.module, helpers)
        self._compiled = syntax.compiled_definitions(self.module).union(helpers)
        self._compiled.update(() if enters_kernels else self.kernels)
        self.statements = dict(self._walk(self.module, Context(self.module, "", "")))
        self._before: dict[ast.stmt, list[ast.stmt]] = {}
        self._after: dict[ast.stmt, list[ast.stmt]] = {}
        self._replacements: dict[ast.AugAssign, str] = {}
        self._wrappers: dict[ast.expr, list[str]] = {}
        self._enclosures: list[tuple[syntax.Function, str]] = []

    def _walk(self, node: ast.AST, context: Context) -> Iterator[tuple[ast.stmt, Context]]:
        for block in syntax.blocks(node):
            for statement in block:
                yield statement, context
                if statement in self._compiled:
                    continue
                inner = context
                if isinstance(statement, syntax.Scope):
                    is_class = isinstance(statement, ast.ClassDef)
                    name = f"{context.qualname}.{statement.name}".lstrip(".")
                    inner = Context(
                        statement, name, statement.name if is_class else context.class_name
                    )
                yield from self._walk(statement, inner)

    def is_compiled(self, node: ast.AST) -> bool:
        return node in self._compiled

    def bodies_by_line(self) -> dict[int, tuple[ast.stmt, ...]]:
        """The statements of its own function that have a line in their header or first block, from
        the innermost outwards."""
        around: dict[ast.stmt, tuple[ast.stmt, ...]] = {}
        lines: dict[int, tuple[ast.stmt, ...]] = {}
        for statement in self.statements:
            outer = () if isinstance(statement, syntax.Function) else around.get(statement, ())
            body = getattr(statement, "body", None)
            own = (statement, *outer) if body else outer
            for block in syntax.blocks(statement):
                around.update(dict.fromkeys(block, own if block is body else outer))
            lines.update(
                dict.fromkeys(range(statement.lineno, (statement.end_lineno or 0) + 1), own)
            )
        return lines

    def add_before(self, statement: ast.stmt, source: str) -> None:
        self._before.setdefault(statement, []).extend(statements(source, statement))

    def add_after(self, statement: ast.stmt, source: str) -> None:
        self._after.setdefault(statement, []).extend(statements(source, statement))

    def wrap(self, node: ast.expr, source: str) -> None:
        self._wrappers.setdefault(node, []).append(source)

    def replace(self, update: ast.AugAssign, source: str) -> None:
        """By one statement, in which `__hole__` is the update's right side."""
        self._replacements[update] = source

    def enclose(self, function: syntax.Function, source: str) -> None:
        """Puts the function's body in place of the `pass` in the last statement of `source`."""
        self._enclosures.append((function, source))

    def _wrapped(self, node: ast.expr) -> ast.expr:
        for source in self._wrappers.pop(node, ()):
            node = around(source, node)
        return node

    def _replaced(self, node: ast.stmt) -> ast.stmt:
        if isinstance(node, ast.AugAssign) and node in self._replacements:
            return statements(self._replacements[node], node, node.value)[0]
        return node

    def finish(self) -> ast.Module:
        if self._wrappers:
            replace_nodes(self.module, self._wrapped)
        for parent in [self.module, *self.statements]:
            for block in list(syntax.blocks(parent)):
                block[:] = [
                    part
                    for node in block
                    for part in (
                        *self._before.get(node, ()),
                        self._replaced(node),
                        *self._after.get(node, ()),
                    )
                ]
        for function, source in self._enclosures:
            start = syntax.preamble_length(function.body)
            frame = statements(source, function)
            assert isinstance(frame[-1], ast.With | ast.Try)
            frame[-1].body = function.body[start:] or frame[-1].body
            function.body[start:] = frame
        for statement, context in self.statements.items():
            if isinstance(statement, ast.Global | ast.Nonlocal) and context.qualname:
                _declare_first(context.scope, statement)
        return self.module
