"""Decides where the noise goes in, and which variables get it.

An anchor is a point in a function or a script where the two versions are still in step: just
before a run of outermost statements that differ. Noise must not separate a variable from one
that was worked out from it beforehand. If the new code reads `dx2` where the old read `dx * dx`,
then noise on either would show a difference that no real input can, so both go without.
"""

import ast
import difflib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from numlift_probe import syntax
from numlift_probe.outside.versions import Version, dump_whole, read_versions

Anchor = dict[str, Any]
Body = list[ast.stmt]

_VARIABLE_LIMIT = 64


def _is_variable(node: ast.AST) -> bool:
    """A name, with any attributes and string keys: `self.params["dx"]`."""
    if isinstance(node, ast.Subscript):
        key = node.slice
        return (
            isinstance(key, ast.Constant)
            and isinstance(key.value, str)
            and _is_variable(node.value)
        )
    return (
        _is_variable(node.value) if isinstance(node, ast.Attribute) else isinstance(node, ast.Name)
    )


def _word(node: ast.AST) -> str:
    """One word for `dx`, `self.dx` and `params["dx"]`, which usually hold the same."""
    if isinstance(node, ast.Subscript):
        return str(getattr(node.slice, "value", ""))
    return syntax.last_name(node)


def _reads(root: ast.AST, nested: bool = False) -> Iterator[ast.expr]:
    """The whole variables and the numbers in a statement. For `a.sum()`, the variable is `a`."""
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Call):
            owner = [node.func.value] if isinstance(node.func, ast.Attribute) else []
            pending += [*owner, *node.args, *node.keywords]
        elif isinstance(node, ast.Attribute) and node.attr in ("T", "real", "imag", "flat"):
            pending.append(node.value)
        elif isinstance(node, ast.expr) and _is_variable(node):
            is_read = isinstance(getattr(node, "ctx", None), ast.Load)
            yield from [node] if is_read or node is getattr(root, "target", None) else []
        elif isinstance(node, ast.Constant):
            yield from [node] if type(node.value) in (int, float) else []
        elif node is root or (nested and not isinstance(node, syntax.Scope)):
            if isinstance(node, ast.AugAssign) and _is_variable(node.target):
                yield node.target
            pending += ast.iter_child_nodes(node)
        elif not isinstance(node, ast.stmt):
            pending += ast.iter_child_nodes(node)


def _words(node: ast.AST) -> list[str]:
    """Numbers are words too, which start with #."""
    return [
        f"#{float(part.value)}" if isinstance(part, ast.Constant) else _word(part)  # type: ignore[arg-type]
        for part in _reads(node)
    ]


def _bindings(statement: ast.stmt) -> Iterator[tuple[ast.AST, str, set[str]]]:
    """Each variable that a statement gives a value: its node, its word, and the words read."""
    value = getattr(statement, "value", None)
    targets = [syntax.whole(t) if not _is_variable(t) else t for t in syntax.stored(statement)]
    if isinstance(value, ast.Tuple) and len(value.elts) == len(targets):
        yield from ((t, _word(t), set(_words(v))) for t, v in zip(targets, value.elts, strict=True))
    elif value:
        yield from ((target, _word(target), set(_words(value))) for target in targets)
    if isinstance(statement, ast.Import | ast.ImportFrom):
        yield from ((statement, a.asname or a.name, {a.name}) for a in statement.names)
    if isinstance(statement, syntax.Function):
        given = statement.args
        defaults = zip(
            reversed(given.posonlyargs + given.args), reversed(given.defaults), strict=False
        )
        named = ((a, d) for a, d in defaults if not isinstance(d, ast.Constant))
        yield from ((argument, argument.arg, set(_words(default))) for argument, default in named)


def _within(body: Iterable[ast.stmt]) -> list[ast.stmt]:
    nodes = (
        n
        for top in body
        if not isinstance(top, syntax.Scope)
        for n in [top, *syntax.walk_scope(top)]
    )
    statements = (node for node in nodes if isinstance(node, ast.stmt))
    return sorted(statements, key=lambda node: (node.lineno, node.col_offset))


def _only_in(body: Body, other: Body) -> Body:
    """The statements whose text, nested ones aside, `other` lacks."""
    spare = Counter(map(syntax.dump_header, other))
    found = []
    for statement in body:
        spare[syntax.dump_header(statement)] -= 1
        found += [statement] if spare[syntax.dump_header(statement)] < 0 else []
    return found


class _Block(NamedTuple):
    """Outermost statements that differ, as the old and the new version have them."""

    scopes: tuple[Any, Any]
    starts: tuple[int, int]
    bodies: tuple[Body, Body]
    earlier: tuple[Body, Body]  # the statements of the blocks before it

    def changed(self) -> tuple[Body, Body]:
        old, new = map(_within, self.bodies)
        return _only_in(old, new), _only_in(new, old)


def _blocks(scopes: tuple[Any, Any]) -> Iterator[_Block]:
    tops = [[node for node in scope.body if dump_whole(node)] for scope in scopes]
    before, after = ([*map(dump_whole, side)] for side in tops)
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    earlier: tuple[Body, Body] = ([], [])
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal" and all(tops):
            bodies = tops[0][old_start:old_end], tops[1][new_start:new_end]
            yield _Block(scopes, (old_start, new_start), bodies, earlier)
            earlier = earlier[0] + _within(bodies[0]), earlier[1] + _within(bodies[1])


class _Lineage:
    """Which variables were worked out from which, across all of the changed files."""

    def __init__(self, versions: list[tuple[Version, Version]]) -> None:
        self._sides = [[s for pair in versions for s in pair[side].statements] for side in (0, 1)]
        old, new = ([s.node for s in side] for side in self._sides)
        self._changed = set(_only_in(old, new) + _only_in(new, old))
        reads = [
            Counter(word for node in side if node in self._changed for word in _words(node))
            for side in (old, new)
        ]
        self._lost, self._gained = set(reads[0] - reads[1]), set(reads[1] - reads[0])
        self._parameters = {
            node.name: [name for name in syntax.parameters(node) if name not in ("self", "cls")]
            for node in old + new
            if isinstance(node, syntax.Function)
        }
        self._facts = {
            s.node: (s.scope, list(_bindings(s.node)), list(self._passed(s.node)))
            for side in self._sides
            for s in side
        }

    def _passed(self, statement: ast.stmt) -> Iterator[tuple[str, str, set[str]]]:
        """For each argument of a call: the function, its parameter, and the words read."""
        for call in syntax.header_nodes(statement):
            if (
                isinstance(call, ast.Call)
                and (name := syntax.last_name(call.func)) in self._parameters
            ):
                pairs = [*zip(self._parameters[name], call.args, strict=False)]
                pairs += [(keyword.arg, keyword.value) for keyword in call.keywords if keyword.arg]
                yield from ((name, parameter, set(_words(value))) for parameter, value in pairs)

    def frozen(self, block: _Block, scope: str) -> set[str]:
        """The words that must go without noise at the start of the block."""
        later = set()
        for node, start in zip(block.scopes, block.starts, strict=True):
            later |= set(_within([top for top in node.body if dump_whole(top)][start:]))
        parents: dict[str, set[str]] = defaultdict(set)
        rebound, reused = set(), set()
        for statement, (owner, bindings, _) in self._facts.items():
            for target, word, read in () if statement in later else bindings:
                parents[word] |= read - {word}
                lasts = not owner or owner == scope or not isinstance(target, ast.Name)
                if statement in self._changed and isinstance(target, ast.Name):
                    reused.add(word)
                if statement in self._changed and lasts and word not in read:
                    rebound |= {word} if not self._is_update(statement, owner, scope) else set()
        for _, _, passed in self._facts.values():
            for function, parameter, read in passed:
                if function == scope.rpartition(".")[2]:
                    parents[parameter] |= read - {parameter} if len(read) > 1 else set()
                    rebound |= {parameter} if read & reused & self._gained else set()
        ancestry = _Ancestry(parents)
        # What one side has made and not yet used up is tied to all that went into it.
        uneven = self._lost | self._gained
        tied = {other for word in rebound & uneven for other in ancestry.of(word)}
        return (rebound & uneven) | tied | self._substituted(ancestry, parents)

    @staticmethod
    def _is_update(statement: ast.stmt, owner: str, scope: str) -> bool:
        """Of state that both sides keep, by a function that has finished with it."""
        in_place = not all(map(_is_variable, syntax.stored(statement)))
        is_update = in_place or isinstance(statement, ast.AugAssign | ast.Expr)
        return is_update and bool(owner) and owner != scope

    def _substituted(self, ancestry: "_Ancestry", parents: dict[str, set[str]]) -> set[str]:
        """The words that one side reads in place of their equals on the other."""
        found = set()
        for own, opposite in ((self._lost, self._gained), (self._gained, self._lost)):
            for word in own:
                ancestors = ancestry.of(word)
                twins = {w for w in opposite if ancestors and ancestry.of(w) == ancestors}
                is_inlined = bool(parents[word]) and parents[word] - {"np", "math"} <= opposite
                if ancestors & opposite or twins or is_inlined:
                    found |= {word} | ancestors | twins
        return found


class _Ancestry:
    def __init__(self, parents: dict[str, set[str]]) -> None:
        self._parents = parents
        self._known: dict[str, set[str]] = {}

    def of(self, word: str) -> set[str]:
        """The variables behind it, numbers and modules aside."""
        if word not in self._known:
            found: set[str] = set()
            pending = [word]
            while pending:
                fresh = self._parents.get(pending.pop(), set()) - found
                found |= fresh
                pending += fresh
            self._known[word] = {w for w in found - {word, "np", "numpy", "math"} if w[:1] != "#"}
        return self._known[word]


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
        for target, word, _ in _bindings(statement)
        if isinstance(statement, ast.Assign) and _is_constant(statement.value)
        if target in statement.targets or isinstance(statement.value, ast.Tuple)
    }
    found = set()
    for changed in block.changed():
        read: set[str] = set()
        for statement in changed:
            value = getattr(statement, "value", None)
            stored = {word for _, word, _ in _bindings(statement)}
            is_update = isinstance(statement, ast.AugAssign)
            read |= set(_words(statement if is_update or not stored or not value else value))
            found |= stored - read
    return found & starts


def _variables(block: _Block, frozen: set[str]) -> Iterator[tuple[str, str, str]]:
    """Each variable to perturb: its label, and how the old and the new version name it."""
    names = [syntax.parameters(s) if isinstance(s, syntax.Function) else [] for s in block.scopes]
    renamed = {b: a for a, b in zip(*names, strict=True) if a not in names[1] and b not in names[0]}
    touched = {word for side in block.earlier for s in side for word in _words(s)}
    touched |= {word for side in block.earlier for s in side for _, word, _ in _bindings(s)}
    nodes: dict[str, ast.AST] = {
        ast.unparse(node): node
        for body in block.bodies
        for top in body
        for node in _reads(top, nested=True)
        if not isinstance(node, ast.Constant)
    }
    words = set(map(_word, nodes.values()))
    for statement in _within(block.scopes[0].body):
        copies = (t for t, word, read in _bindings(statement) if read == {word} and word in words)
        nodes.update((ast.unparse(copy), copy) for copy in copies if _is_variable(copy))
    reverse = {old: new for new, old in renamed.items()}
    for text, node in sorted(nodes.items()):
        if text not in renamed and _word(node) not in frozen | touched:
            yield text, text, reverse.get(text, text)


def _called_globals(block: _Block, version: Version, frozen: set[str]) -> Iterator[str]:
    """The globals of the functions that it calls, as in a script's `step()`."""
    own = {n for s in block.scopes if isinstance(s, syntax.Function) for n in _local_names(s)}
    nodes = (node for body in block.bodies for top in body for node in ast.walk(top))
    called = {
        node.func.id
        for node in nodes
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    }
    for function in (version.functions[name] for name in sorted(called & version.functions.keys())):
        names = (n for top in function.body for n in _reads(top, True) if isinstance(n, ast.Name))
        yield from sorted({name.id for name in names} - _local_names(function) - own - frozen)


def _local_names(function: syntax.Function) -> set[str]:
    nodes = list(syntax.walk_scope(function))
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return (bound - shared) | set(syntax.parameters(function))


def _anchors(block: _Block, old: Version, frozen: set[str]) -> tuple[Anchor, Anchor] | None:
    variables = list(_variables(block, frozen))
    if not any(block.earlier):
        variables += [(name, name, name) for name in _called_globals(block, old, frozen)]
    variables = list(dict.fromkeys(variables))[:_VARIABLE_LIMIT]

    def anchor(side: int) -> Anchor:
        tops = [top for top in block.scopes[side].body if dump_whole(top)]
        start = block.starts[side]
        return {
            "mark": syntax.mark_of(old.path, tops[min(start, len(tops) - 1)]),
            "after": start == len(tops),
            "variables": {label: names[side] for label, *names in variables},
        }

    return (anchor(0), anchor(1)) if variables else None


def _scopes(old: Version, new: Version, called_alike: set[str]) -> Iterator[tuple[str, Any, Any]]:
    yield "", old.module, new.module
    for name in sorted(old.functions.keys() & new.functions.keys()):
        pair = old.functions[name], new.functions[name]
        before, after = map(syntax.parameters, pair)
        if f"{new.path}:{name}" in called_alike and len(before) == len(after):
            yield name, *pair


def find(request: dict[str, Any], called_alike: set[str]) -> tuple[list[Anchor], list[Anchor]]:
    """The old version's anchors, and the new one's in the same order."""
    versions = list(read_versions(request).values())
    lineage = _Lineage(versions)
    pairs: list[tuple[Anchor, Anchor]] = []
    for old, new in versions:
        for name, *scopes in _scopes(old, new, called_alike):
            for block in _blocks((scopes[0], scopes[1])):
                frozen = lineage.frozen(block, name) | _known_starts(block)
                pairs += filter(None, [_anchors(block, old, frozen)])
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
