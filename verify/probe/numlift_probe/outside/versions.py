"""The old and the new version of each changed file."""

import ast
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numlift_probe import syntax
from numlift_probe.outside import guards
from numlift_probe.outside.outline import Statement, outline, parse
from numlift_probe.paths import to_system

Ranges = list[list[int]]

_COMPILED = ".pyx .pxd .c .h .cc .cpp .cxx .hpp .cu .cuh .f .f90 .f95 .rs"


def _deferred(statement: Statement) -> Iterator[ast.expr]:
    for node in syntax.header_nodes(statement.node):
        yield from syntax.deferred_parts(node)


def _new_defaults(statement: Statement, old: "Version") -> Iterator[ast.expr]:
    before = old.functions.get(statement.defined)
    if before and isinstance(statement.node, syntax.Function):
        known = {name: ast.dump(value) for name, value in syntax.defaults(before).items()}
        for name, value in syntax.defaults(statement.node).items():
            if name in known and known[name] != ast.dump(value):
                yield value


def _places_reading(statement: Statement, name: str) -> set[ast.stmt | ast.expr]:
    """The statement, or those of its conditional parts that hold a read."""
    place_of = {node: part for part in _deferred(statement) for node in ast.walk(part)}
    is_update = isinstance(statement.node, ast.AugAssign)
    return {
        place_of.get(node, statement.node)
        for node in syntax.header_nodes(statement.node)
        if isinstance(node, ast.Name) and node.id == name
        if is_update or isinstance(node.ctx, ast.Load)
    }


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
        source = Path(filename).read_bytes() if self.module.body else b""
        self.fallbacks = guards.fallbacks(self.module, source)
        self.guard_helpers = guards.helpers(self.module, source)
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
            if other and part not in self.fallbacks and ast.dump(part) not in other.deferred:
                found[syntax.mark_of(self.path, part)] = part.lineno, part.end_lineno or 0
        for part in (part for s in statements if other for part in _new_defaults(s, other)):
            found[syntax.mark_of(self.path, part)] = part.lineno, part.end_lineno or 0
        return found

    def readers(self, statement: Statement) -> list[str]:
        """The marks of what reads the local that a statement assigns, if it is one that does."""
        targets = statement.node.targets if isinstance(statement.node, ast.Assign) else []
        function = self.functions.get(statement.scope)
        if not function or len(targets) != 1 or not isinstance(name := targets[0], ast.Name):
            return []
        if name.id not in syntax.local_names(function):
            return []
        inside = set(ast.walk(function)) - {statement.node}
        return [
            syntax.mark_of(self.path, place)
            for other in self.statements
            if other.node in inside
            for place in _places_reading(other, name.id)
        ]

    def changed_top_level(self, other: "Version") -> list[tuple[str, int, int]]:
        kept = {"", *map(dump_whole, other.module.body)}
        changed = (node for node in self.module.body if dump_whole(node) not in kept)
        return [(self.path, node.lineno, node.end_lineno or 0) for node in changed]


Versions = dict[str, tuple[Version, Version]]


def read_versions(request: dict[str, Any]) -> Versions:
    def read(side: str, path: str) -> Version:
        filename = os.path.join(request["sources"], side, to_system(path))
        return Version(path, filename, f"the {side} {path}")

    return {path: (read("old", path), read("new", path)) for path in request["paths"]}
