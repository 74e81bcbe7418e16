"""A Python file as a flat list of statements, each of which knows where it stands."""

import ast
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from numlift_probe import syntax


class Statement(NamedTuple):
    node: ast.stmt
    scope: str  # the qualified name of the function or class around it
    function: str  # of the innermost function, or ""
    nesting: str  # the kinds of block between it and its scope
    is_compiled: bool

    @property
    def lines(self) -> tuple[int, int]:
        """Its own, without those of the statements nested in it."""
        node = self.node
        if not any(syntax.blocks(node)):
            return node.lineno, node.end_lineno or node.lineno
        parts = [part for part in syntax.header_nodes(node) if isinstance(part, ast.expr | ast.arg)]
        first = min([node.lineno, *(part.lineno for part in parts)])
        return first, max([node.lineno, *(part.end_lineno or 0 for part in parts)])

    @property
    def defined(self) -> str:
        """The qualified name that a `def` or `class` gives."""
        return f"{self.scope}.{getattr(self.node, 'name', '')}".lstrip(".")


def parse(filename: str, shown: str) -> ast.Module:
    """A file that does not exist is empty."""
    try:
        with open(filename, "rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(file.read(), shown)
    except FileNotFoundError:
        return ast.Module([], [])
    except (ValueError, RecursionError) as error:
        raise SyntaxError(str(error), (shown, 1, 0, "")) from error


def parse_or_empty(filename: str) -> ast.Module:
    try:
        return parse(filename, filename)
    except (SyntaxError, OSError):
        return ast.Module([], [])


def outline(module: ast.Module) -> list[Statement]:
    compiled = syntax.compiled_definitions(module)

    def walk(node: ast.AST, at: Statement) -> Iterator[Statement]:
        for label, block in syntax.blocks(node):
            nesting = f"{at.nesting}/{type(node).__name__}.{label}"
            for child in block:
                statement = inner = at._replace(node=child, nesting=nesting)
                if not syntax.is_inert(child):
                    yield statement
                if isinstance(child, syntax.Scope):
                    name = statement.defined
                    function = name if isinstance(child, syntax.Function) else at.function
                    inner = Statement(
                        child, name, function, "", at.is_compiled or child in compiled
                    )
                yield from walk(child, inner)

    return list(walk(module, Statement(ast.Pass(), "", "", "", False)))
