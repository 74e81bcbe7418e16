"""Decides where the noise goes in, and which variables get it.

An anchor is a point in a function or a script where the two versions are still in step: just
before a run of outermost statements that differ.
"""

import ast
import difflib
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from numlift_probe import syntax
from numlift_probe.outside.lineage import (
    Body,
    Lineage,
    bindings_in,
    is_variable,
    only_in,
    reads_in,
    word_of,
    words_read,
)
from numlift_probe.outside.versions import Version, dump_whole, read_versions

Anchor = dict[str, Any]

_VARIABLE_LIMIT = 64


def _within(body: Iterable[ast.stmt]) -> list[ast.stmt]:
    nodes = (
        n
        for top in body
        if not isinstance(top, syntax.Scope)
        for n in [top, *syntax.walk_scope(top)]
    )
    statements = (node for node in nodes if isinstance(node, ast.stmt))
    return sorted(statements, key=lambda node: (node.lineno, node.col_offset))


class _Block(NamedTuple):
    """Outermost statements that differ, as the old and the new version have them."""

    scopes: tuple[Any, Any]
    starts: tuple[int, int]
    bodies: tuple[Body, Body]
    earlier: tuple[Body, Body]  # the statements of the blocks before it

    def onwards(self) -> set[ast.stmt]:
        """The statements from its start to the end of the scope, on both sides."""
        tops = ([top for top in scope.body if dump_whole(top)] for scope in self.scopes)
        pairs = zip(tops, self.starts, strict=True)
        return {statement for body, start in pairs for statement in _within(body[start:])}

    def changed(self) -> tuple[Body, Body]:
        old, new = map(_within, self.bodies)
        return only_in(old, new), only_in(new, old)


def _blocks(scopes: tuple[Any, Any], resigned: set[str]) -> Iterator[_Block]:
    """A call differs too when the function that it names has another signature."""

    def key(node: ast.stmt, side: int) -> str:
        calls = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
        return dump_whole(node) + str(side if resigned & {*map(syntax.last_name, calls)} else "")

    tops = [[node for node in scope.body if dump_whole(node)] for scope in scopes]
    before, after = ([key(node, side) for node in nodes] for side, nodes in enumerate(tops))
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    earlier: tuple[Body, Body] = ([], [])
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal" and all(tops):
            bodies = tops[0][old_start:old_end], tops[1][new_start:new_end]
            yield _Block(scopes, (old_start, new_start), bodies, earlier)
            earlier = earlier[0] + _within(bodies[0]), earlier[1] + _within(bodies[1])


def _is_constant(value: ast.AST | None) -> bool:
    if isinstance(value, ast.Call):
        return syntax.last_name(value.func).startswith(syntax.FILLERS)
    return isinstance(value, ast.Constant | ast.UnaryOp | ast.Tuple)


def _known_starts(block: _Block) -> set[str]:
    """Variables that start as a constant, such as a sum, which one side is free to count on."""
    starts = {
        word
        for scope in block.scopes
        for statement in _within(scope.body)
        for target, word, _ in bindings_in(statement)
        if isinstance(statement, ast.Assign) and _is_constant(statement.value)
        if target in statement.targets or isinstance(statement.value, ast.Tuple)
    }
    found = set()
    for changed in block.changed():
        read: set[str] = set()
        for statement in changed:
            value = getattr(statement, "value", None)
            stored = {word for _, word, _ in bindings_in(statement)}
            is_update = isinstance(statement, ast.AugAssign)
            read |= set(words_read(statement if is_update or not stored or not value else value))
            found |= stored - read
    return found & starts


def _variables(block: _Block, frozen: set[str]) -> Iterator[tuple[str, str, str]]:
    """Each variable to perturb: its label, and how the old and the new version name it."""
    names = [syntax.parameters(s) if isinstance(s, syntax.Function) else [] for s in block.scopes]
    renamed = {b: a for a, b in zip(*names, strict=True) if a not in names[1] and b not in names[0]}
    touched = {word for side in block.earlier for s in side for word in words_read(s)}
    touched |= {word for side in block.earlier for s in side for _, word, _ in bindings_in(s)}
    nodes: dict[str, ast.AST] = {
        ast.unparse(node): node
        for body in block.bodies
        for top in body
        for node in reads_in(top, nested=True)
        if not isinstance(node, ast.Constant)
    }
    words = set(map(word_of, nodes.values()))
    for statement in _within(block.scopes[0].body):
        copies = (t for t, word, read in bindings_in(statement) if read == {word} and word in words)
        nodes.update((ast.unparse(copy), copy) for copy in copies if is_variable(copy))
    reverse = {old: new for new, old in renamed.items()}
    for text, node in sorted(nodes.items()):
        if text not in renamed and word_of(node) not in frozen | touched:
            yield text, text, reverse.get(text, text)
    # A named tuple can only be replaced as a whole.
    fields = [node for node in nodes.values() if isinstance(node, ast.Attribute)]
    owners = {ast.unparse(field.value) for field in fields if word_of(field.value) not in frozen}
    owners -= {ast.unparse(field.value) for field in fields if field.attr in frozen | touched}
    yield from ((f"{name}.", name, name) for name in sorted(owners - {*renamed, *reverse, "np"}))


def _divisors(block: _Block, module: ast.Module) -> set[str]:
    """The words that it divides by, and that the file never counts or indexes with."""
    nodes = (node for body in block.bodies for top in body for node in ast.walk(top))
    below = (n.right for n in nodes if isinstance(n, ast.BinOp) and isinstance(n.op, ast.Div))
    counts = [n.slice for n in ast.walk(module) if isinstance(n, ast.Subscript)]
    counts += [n for n in ast.walk(module) if isinstance(n, ast.Call) and _takes_counts(n)]
    return {w for n in below for w in words_read(n)} - {w for n in counts for w in words_read(n)}


def _takes_counts(call: ast.Call) -> bool:
    return syntax.last_name(call.func).startswith(("range", "linspace", "reshape", *syntax.FILLERS))


def _called_globals(block: _Block, version: Version, frozen: set[str]) -> Iterator[str]:
    """The globals of the functions that it calls, as in a script's `step()`."""
    own = {name for scope in block.scopes for name in syntax.local_names(scope)}
    nodes = (node for body in block.bodies for top in body for node in ast.walk(top))
    called = {
        node.func.id
        for node in nodes
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    }
    for function in (version.functions[name] for name in sorted(called & version.functions.keys())):
        names = (n for top in function.body for n in reads_in(top, True) if isinstance(n, ast.Name))
        yield from sorted({name.id for name in names} - syntax.local_names(function) - own - frozen)


def _anchors(block: _Block, old: Version, frozen: set[str]) -> tuple[Anchor, Anchor] | None:
    variables = list(_variables(block, frozen))
    if not any(block.earlier):
        variables += [(name, name, name) for name in _called_globals(block, old, frozen)]
    variables = list(dict.fromkeys(variables))[:_VARIABLE_LIMIT]
    divisors = _divisors(block, old.module) if variables else set()

    def anchor(side: int) -> Anchor:
        tops = [top for top in block.scopes[side].body if dump_whole(top)]
        start = block.starts[side]
        return {
            "mark": syntax.mark_of(old.path, tops[min(start, len(tops) - 1)]),
            "after": start == len(tops),
            "variables": {label: names[side] for label, *names in variables},
            "divisors": [v[0] for v in variables if re.findall(r"\w+", v[0])[-1] in divisors],
        }

    return (anchor(0), anchor(1)) if variables else None


def _is_reordered(old: syntax.Function, new: syntax.Function) -> bool:
    before, after = syntax.parameters(old), syntax.parameters(new)
    return [name for name in before if name in after] != [name for name in after if name in before]


def _scopes(old: Version, new: Version, uneven: set[str]) -> Iterator[tuple[str, Any, Any]]:
    yield "", old.module, new.module
    for name in sorted(old.functions.keys() & new.functions.keys()):
        pair = old.functions[name], new.functions[name]
        before, after = map(syntax.parameters, pair)
        is_alike = len(before) == len(after) and not _is_reordered(*pair)
        if is_alike and f"{new.path}:{name}" not in uneven:
            yield name, *pair


def _outermost_loops(node: ast.AST) -> Iterator[ast.For | ast.While]:
    for _, block in syntax.blocks(node):
        for statement in block:
            if isinstance(statement, ast.For | ast.While):
                yield from [] if statement.orelse else [statement]
            elif not isinstance(statement, syntax.Scope):
                yield from _outermost_loops(statement)


def _time_loops(scopes: list[Any], changed: set[str]) -> Iterator[tuple[ast.stmt, ast.stmt]]:
    """The loops that both versions have, and that hold or call changed code."""
    before, after = ([*_outermost_loops(scope)] for scope in scopes)
    if [*map(syntax.dump_header, before)] == [*map(syntax.dump_header, after)]:
        for old, new in zip(before, after, strict=True):
            if dump_whole(old) != dump_whole(new) or changed & {
                *map(syntax.last_name, ast.walk(old))
            }:
                yield old, new


def find(request: dict[str, Any], called_alike: set[str]) -> list[dict[str, list[Any]]]:
    """For the old version and the new: the anchors, and the loops that may be cut short."""
    versions = list(read_versions(request).values())
    lineage = Lineage(versions)
    changed = {re.split("[:.]", name)[-1] for name in request["survey"]["functions"]}
    resigned = {
        node.name
        for old, new in versions
        for name, node in new.functions.items()
        if name in old.functions and _is_reordered(old.functions[name], node)
    }
    uneven = set(request["survey"]["functions"]) - called_alike
    sides: list[dict[str, list[Any]]] = [{"anchors": [], "cuts": []} for _ in range(2)]
    for old, new in versions:
        for name, *scopes in _scopes(old, new, uneven):
            for block in _blocks((scopes[0], scopes[1]), resigned):
                frozen = lineage.frozen(name, block.onwards()) | _known_starts(block)
                for side, anchor in zip(sides, _anchors(block, old, frozen) or (), strict=False):
                    side["anchors"].append(anchor)
            for loops in _time_loops(scopes, changed):
                for side, loop in zip(sides, loops, strict=True):
                    side["cuts"].append(syntax.mark_of(old.path, loop))
    return sides
