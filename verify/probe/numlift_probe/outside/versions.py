"""The old and the new version of each changed file."""

import ast
import os
from collections.abc import Iterator
from typing import Any

from numlift_probe import syntax
from numlift_probe.outside.outline import Statement, outline, parse

Ranges = list[list[int]]

_COMPILED = ".pyx .pxd .c .h .cc .cpp .cxx .hpp .cu .cuh .f .f90 .f95 .rs"


def _deferred(statement: Statement) -> Iterator[ast.expr]:
    for node in syntax.header_nodes(statement.node):
        yield from syntax.deferred_parts(node)


def dump_whole(node: ast.stmt) -> str:
    """Empty for a definition, whose body does not run where it stands."""
    if isinstance(node, syntax.Scope) or syntax.is_inert(node):
        return ""
    nested = (
        f"{label}[{','.join(map(dump_whole, block))}]" for label, block in syntax.blocks(node)
    )
    return syntax.dump_header(node) + "".join(nested)


class Version:
    def __init__(self, path: str, filename: str, shown: str) -> None:
        self.path = path
        self.exists = os.path.exists(filename)
        self.is_python = os.path.splitext(path)[1].lower() not in _COMPILED.split()
        self.module = parse(filename, shown) if self.is_python else ast.Module([], [])
        self.statements = outline(self.module)
        self.functions = {
            s.defined: s.node for s in self.statements if isinstance(s.node, syntax.Function)
        }
        self.deferred = {ast.dump(part) for s in self.statements for part in _deferred(s)}

    def select(self, ranges: Ranges) -> list[Statement]:
        found = []
        for statement in self.statements:
            first, last = statement.lines
            if any(first <= high and low <= last for low, high in ranges):
                found.append(statement)
                # A new default or decorator shows nothing until the function is called.
                if isinstance(statement.node, syntax.Function):
                    found += [s for s in self.statements if s.scope == statement.defined][:1]
        return found

    def marks(self, statements: list[Statement], other: "Version | None") -> dict[str, Any]:
        """With their lines. With `other`, also the lambdas and conditional parts that it lacks."""
        found = {syntax.mark_of(self.path, s.node): s.lines for s in statements}
        for part in (part for statement in statements for part in _deferred(statement)):
            if other and ast.dump(part) not in other.deferred:
                found[syntax.mark_of(self.path, part)] = part.lineno, part.end_lineno or 0
        return found

    def changed_top_level(self, other: "Version") -> list[tuple[str, int, int]]:
        kept = {"", *map(dump_whole, other.module.body)}
        changed = (node for node in self.module.body if dump_whole(node) not in kept)
        return [(self.path, node.lineno, node.end_lineno or 0) for node in changed]


Versions = dict[str, tuple[Version, Version]]


def read_versions(request: dict[str, Any]) -> Versions:
    def read(side: str, path: str) -> Version:
        filename = os.path.join(request["sources"], side, path)
        return Version(path, filename, f"the {side} {path}")

    return {path: (read("old", path), read("new", path)) for path in request["paths"]}
