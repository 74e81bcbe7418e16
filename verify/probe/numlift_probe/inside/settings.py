"""`--set NAME=VALUE`: gives a constant another value right after the program assigns it."""

import ast
from collections.abc import Iterator

from numlift_probe import syntax
from numlift_probe.inside.trees import Tree


def _value_source(text: str) -> str:
    """Anything but a Python literal is a string, so that `method=rk4` needs no quotes."""
    try:
        ast.literal_eval(text.strip())
    except (ValueError, SyntaxError):
        return repr(text)
    return text.strip()


def _outside_loops(node: ast.AST) -> Iterator[ast.stmt]:
    for block in syntax.blocks(node):
        for statement in block:
            yield statement
            if not isinstance(statement, syntax.Scope | ast.For | ast.While):
                yield from _outside_loops(statement)


def _defines(statement: ast.stmt, name: str) -> bool:
    """`n = n + 1` does not: it works on the value that was set."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return False
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name) and node.id == name]
    return bool(names) and all(isinstance(node.ctx, ast.Store) for node in names)


def _scopes(tree: Tree, wanted: str) -> Iterator[ast.Module | syntax.Scope]:
    if not wanted:
        yield tree.module
    for node, context in tree.statements.items():
        if isinstance(node, syntax.Scope) and not tree.is_compiled(node):
            name = f"{context.qualname}.{node.name}".lstrip(".")
            if name == (wanted or "main"):
                yield node


def add_overrides(tree: Tree, settings: list[str]) -> set[ast.stmt]:
    """Returns the statements whose own value no longer counts."""
    overridden: set[ast.stmt] = set()
    for setting in settings:
        qualified, _, text = setting.partition("=")
        wanted, _, name = qualified.rpartition(".")
        source = f"{name} = __numlift__.override({qualified!r}, {_value_source(text)})"
        for scope in _scopes(tree, wanted):
            for statement in _outside_loops(scope):
                if _defines(statement, name):
                    tree.add_after(statement, source)
                    overridden.add(statement)
            if isinstance(scope, syntax.Function) and name in syntax.parameters(scope):
                start = min(syntax.preamble_length(scope.body), len(scope.body) - 1)
                tree.add_before(scope.body[start], source)
    return overridden
