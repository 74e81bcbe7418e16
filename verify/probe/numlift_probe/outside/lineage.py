"""Which variables were worked out from which, across all of the changed files.

Noise must not separate a variable from one that was worked out from it beforehand. If the new
code reads `dx2` where the old read `dx * dx`, then noise on either would show a difference that no
real input can, so both go without. This goes by names alone: a wrong guess costs either some of
the trial's power or a false alarm that says it came from noise.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator

from numlift_probe import syntax
from numlift_probe.outside.outline import Statement
from numlift_probe.outside.versions import Version

Body = list[ast.stmt]

_MODULES = {"np", "numpy", "math"}


def is_variable(node: ast.AST) -> bool:
    """A name, with any attributes and string keys: `self.params["dx"]`."""
    if isinstance(node, ast.Subscript):
        key = node.slice
        return (
            isinstance(key, ast.Constant) and isinstance(key.value, str) and is_variable(node.value)
        )
    return (
        is_variable(node.value) if isinstance(node, ast.Attribute) else isinstance(node, ast.Name)
    )


def word_of(node: ast.AST) -> str:
    """One word for `dx`, `self.dx` and `params["dx"]`, which usually hold the same."""
    if isinstance(node, ast.Subscript):
        return str(getattr(node.slice, "value", ""))
    return syntax.last_name(node)


def reads_in(root: ast.AST, nested: bool = False) -> Iterator[ast.expr]:
    """The whole variables and the numbers in a statement. For `a.sum()`, the variable is `a`."""
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Call):
            owner = [node.func.value] if isinstance(node.func, ast.Attribute) else []
            pending += [*owner, *node.args, *node.keywords]
        elif isinstance(node, ast.Attribute) and node.attr in ("T", "real", "imag", "flat"):
            pending.append(node.value)
        elif isinstance(node, ast.expr) and is_variable(node):
            is_read = isinstance(getattr(node, "ctx", None), ast.Load)
            yield from [node] if is_read or node is getattr(root, "target", None) else []
        elif isinstance(node, ast.Constant):
            yield from [node] if type(node.value) in (int, float) else []
        elif node is root or (nested and not isinstance(node, syntax.Scope)):
            if isinstance(node, ast.AugAssign) and is_variable(node.target):
                yield node.target
            pending += ast.iter_child_nodes(node)
        elif not isinstance(node, ast.stmt):
            pending += ast.iter_child_nodes(node)


def words_read(node: ast.AST) -> list[str]:
    """Numbers are words too, which start with #."""
    return [
        f"#{float(part.value)}" if isinstance(part, ast.Constant) else word_of(part)  # type: ignore[arg-type]
        for part in reads_in(node)
    ]


def bindings_in(statement: ast.stmt) -> Iterator[tuple[ast.AST, str, set[str]]]:
    """Each variable that a statement gives a value: its node, its word, and the words read."""
    value = getattr(statement, "value", None)
    targets = [syntax.whole(t) if not is_variable(t) else t for t in syntax.stored(statement)]
    if isinstance(value, ast.Tuple) and len(value.elts) == len(targets):
        yield from (
            (t, word_of(t), set(words_read(v))) for t, v in zip(targets, value.elts, strict=True)
        )
    elif value:
        yield from ((target, word_of(target), set(words_read(value))) for target in targets)
    if isinstance(statement, ast.Import | ast.ImportFrom):
        yield from ((statement, a.asname or a.name, {a.name}) for a in statement.names)
    if isinstance(statement, syntax.Function):
        given = statement.args
        defaults = zip(
            reversed(given.posonlyargs + given.args), reversed(given.defaults), strict=False
        )
        named = ((a, d) for a, d in defaults if not isinstance(d, ast.Constant))
        yield from (
            (argument, argument.arg, set(words_read(default))) for argument, default in named
        )


def only_in(body: Body, other: Body) -> Body:
    """The statements whose text, nested ones aside, `other` lacks."""
    spare = Counter(map(syntax.dump_header, other))
    found = []
    for statement in body:
        spare[syntax.dump_header(statement)] -= 1
        found += [statement] if spare[syntax.dump_header(statement)] < 0 else []
    return found


class _Graph:
    """From each word to those that it was worked out from."""

    def __init__(self) -> None:
        self.parents: dict[str, set[str]] = defaultdict(set)
        self.formulas: dict[str, set[str]] = defaultdict(set)
        self._known: dict[str, set[str]] = {}

    def ancestors(self, word: str) -> set[str]:
        """The variables behind it, numbers and modules aside."""
        if word not in self._known:
            found: set[str] = set()
            pending = [word]
            while pending:
                fresh = self.parents.get(pending.pop(), set()) - found
                found |= fresh
                pending += fresh
            self._known[word] = {w for w in found - {word} - _MODULES if w[:1] != "#"}
        return self._known[word]

    def equals_among(self, word: str, others: set[str]) -> set[str]:
        """It and its relatives, if it could be written in terms of `others`.

        Two variables with one formula, such as `dx` and `dy`, are two settings that happen to be
        equal. Two with different formulas in the same terms, such as `dx` and `1 / dx`, are one.
        """
        ancestors = self.ancestors(word)
        twins = {
            other
            for other in others
            if ancestors
            and self.ancestors(other) == ancestors
            and self.formulas[other] != self.formulas[word]
        }
        is_inlined = bool(self.parents[word]) and self.parents[word] - _MODULES <= others
        return {word} | ancestors | twins if ancestors & others or twins or is_inlined else set()


class Lineage:
    def __init__(self, versions: list[tuple[Version, Version]]) -> None:
        sides = [[s for pair in versions for s in pair[side].statements] for side in (0, 1)]
        old, new = ([statement.node for statement in side] for side in sides)
        self._changed = set(only_in(old, new) + only_in(new, old))
        before, after = (
            Counter(word for node in side if node in self._changed for word in words_read(node))
            for side in (old, new)
        )
        self._lost, self._gained = set(before - after), set(after - before)
        self._bindings = [
            (s, *found) for side in sides for s in side for found in bindings_in(s.node)
        ]
        functions = {n.name: n for n in old + new if isinstance(n, syntax.Function)}
        self._arguments = [found for node in old + new for found in _arguments(node, functions)]

    def _graph(self, function: str, onwards: set[ast.stmt]) -> _Graph:
        graph = _Graph()
        for statement, target, word, read in self._bindings:
            value = getattr(statement.node, "value", None)
            # As with one formula, `dy = dx` makes a setting of its own.
            is_copy = isinstance(value, ast.Name) and isinstance(target, ast.Name)
            if statement.node not in onwards and (not is_copy or statement.node in self._changed):
                graph.parents[word] |= read - {word}
                graph.formulas[word].add(_formula(target, statement.node))
        for callee, parameter, read in self._arguments:
            if callee == function and len(read) > 1:
                graph.parents[parameter] |= read - {parameter}
        return graph

    def _remade(self, scope: str, onwards: set[ast.stmt]) -> set[str]:
        """The variables that come into the scope from changed code, and so may not correspond."""
        made = [
            (statement, target, word)
            for statement, target, word, read in self._bindings
            if statement.node in self._changed
            and statement.node not in onwards
            and word not in read
        ]
        found = {word for statement, target, word in made if _reaches(statement, target, scope)}
        hoisted = {word for _, target, word in made if isinstance(target, ast.Name)} & self._gained
        function = scope.rpartition(".")[2]
        found |= {
            name for callee, name, read in self._arguments if callee == function and read & hoisted
        }
        return found & (self._lost | self._gained)

    def frozen(self, scope: str, onwards: set[ast.stmt]) -> set[str]:
        """The words that must go without noise where `onwards` has yet to run."""
        graph = self._graph(scope.rpartition(".")[2], onwards)
        found = self._remade(scope, onwards)
        found |= {ancestor for word in found for ancestor in graph.ancestors(word)}
        for own, opposite in ((self._lost, self._gained), (self._gained, self._lost)):
            found |= {related for word in own for related in graph.equals_among(word, opposite)}
        return found


def _formula(target: ast.AST, statement: ast.stmt) -> str:
    value = getattr(statement, "value", None)
    targets = list(syntax.stored(statement))
    if isinstance(value, ast.Tuple) and len(value.elts) == len(targets) and target in targets:
        value = value.elts[targets.index(target)]
    return ast.dump(value) if value else ""


def _reaches(statement: Statement, target: ast.AST, scope: str) -> bool:
    """Of another function's work, only a new attribute does: not its locals, nor its updates of
    state that both sides keep."""
    if statement.scope in ("", scope):
        return True
    is_whole = isinstance(statement.node, ast.Assign) and target in [*syntax.stored(statement.node)]
    return is_whole and not isinstance(target, ast.Name)


def _arguments(
    statement: ast.stmt, functions: dict[str, syntax.Function]
) -> Iterator[tuple[str, str, set[str]]]:
    """For each argument of a call: the function, its parameter, and the words read."""
    for call in syntax.header_nodes(statement):
        if isinstance(call, ast.Call) and (name := syntax.last_name(call.func)) in functions:
            parameters = [p for p in syntax.parameters(functions[name]) if p not in ("self", "cls")]
            pairs = [*zip(parameters, call.args, strict=False)]
            pairs += [(keyword.arg, keyword.value) for keyword in call.keywords if keyword.arg]
            yield from ((name, parameter, set(words_read(value))) for parameter, value in pairs)
