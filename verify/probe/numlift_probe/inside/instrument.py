"""Decides which probes a file gets. They all reach the probe through the builtin `__numlift__`."""

import ast
import sys
from collections.abc import Iterator
from typing import Any

from numlift_probe import syntax
from numlift_probe.inside import peek
from numlift_probe.inside.trees import Context, Tree

ALLOCATORS = ("empty", "empty_like", "ndarray")


def fill_allocations(tree: Tree) -> None:
    aliases = {
        alias.asname
        for node in tree.statements
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if alias.name in ALLOCATORS
    }
    for statement in tree.statements:
        for node in syntax.header_nodes(statement):
            if isinstance(node, ast.Call) and syntax.last_name(node.func) in (
                *ALLOCATORS,
                *aliases,
            ):
                tree.wrap(node.func, "__numlift__.allocator(__hole__)")


def wrap_callees(tree: Tree, source: str) -> None:
    for statement in tree.statements:
        for node in () if tree.is_compiled(statement) else syntax.header_nodes(statement):
            if isinstance(node, ast.Call):
                tree.wrap(node.func, source)


def _position(node: ast.AST) -> list[int | None]:
    fields = ("lineno", "col_offset", "end_lineno", "end_col_offset")
    return [getattr(node, field, None) for field in fields]


class Watcher:
    """Adds the probes for a file's watches."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._anchors = {(node.lineno, node.col_offset): node for node in tree.statements}
        self._expressions = {
            tuple(_position(node)): (node, statement)
            for statement in tree.statements
            for node in reversed(list(syntax.header_nodes(statement)))
            if isinstance(node, ast.expr) and not isinstance(node, ast.Starred)
        }
        self._locals: dict[syntax.Function, list[str]] = {}
        self._late: list[tuple[ast.stmt, str]] = []  # must follow any anchor on the statement

    def add(self, number: int, watch: dict[str, Any]) -> None:
        anchor = self._anchors.get(tuple(watch["anchor"]))
        if anchor is None:
            return
        context = self._tree.statements[anchor]
        owner = f"__numlift__.watches[{number}]"
        visit = self._holder(context, number) or f"{owner}.visit"
        entries = "".join(
            ", " + _peeking(peek.parse(operand["entry"]), context)
            for operand in watch["operands"]
            if operand["entry"] is not None
        )
        self._tree.add_before(anchor, f"if {owner}.open: {visit} = {owner}.begin({visit}{entries})")
        for index, operand in enumerate(watch["operands"]):
            if operand["entry"] is None:
                self._note_in_place(context, visit, index, tuple(operand["position"]))

    def _holder(self, context: Context, number: int) -> str | None:
        """A local for the visit, so that recursion, threads and generators each have their own."""
        function = context.scope
        if not isinstance(function, syntax.Function):
            return None
        calls = (node for node in syntax.walk_scope(function) if isinstance(node, ast.Call))
        if any(
            syntax.last_name(call.func) in ("locals", "vars") and not call.args for call in calls
        ):
            return None
        self._locals.setdefault(function, []).append(f"__numlift_{number}__")
        return self._locals[function][-1]

    def _note_in_place(self, anchor: Context, visit: str, index: int, position: Any) -> None:
        if position not in self._expressions:
            return
        node, statement = self._expressions[position]
        context = self._tree.statements[statement]
        if context.scope is not anchor.scope and statement not in ast.walk(anchor.scope):
            return
        if isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            self._tree.wrap(node, f"{visit}.note({index}, __hole__)")
        elif isinstance(statement, ast.AugAssign) and node is statement.target:
            # The statement loads its target, but no expression may stand in its place.
            self._late.append((statement, f"{visit}.peek({index}, {_peeking(node, context)})"))

    def finish(self) -> None:
        for statement, source in self._late:
            self._tree.add_before(statement, source)
        for function, names in self._locals.items():
            start = " = ".join([*names, "__numlift__.no_visit"])
            end = "; ".join(f"{name}.finish()" for name in names)
            self._tree.enclose(function, f"{start}\ntry: pass\nfinally: {end}")


def _peeking(node: ast.expr | None, context: Context) -> str:
    return peek.translate(node, context.class_name, context.in_class)


def _mark_result(tree: Tree, statement: ast.stmt, mark: str) -> None:
    if outputs := list(map(syntax.whole, syntax.stored(statement))):
        peeks = ", ".join(_peeking(node, tree.statements[statement]) for node in outputs)
        tree.add_after(statement, f"if {mark}.awaits_result: {mark}.stored([{peeks}])")
    elif isinstance(statement, ast.Return) and statement.value:
        parts = statement.value.elts if isinstance(statement.value, ast.Tuple) else []
        worked_out = (part for part in parts if isinstance(part, ast.BinOp | ast.Call))
        tree.wrap(next(worked_out, statement.value), f"{mark}.made(__hole__)")


def _mark_defaults(tree: Tree, function: syntax.Function, numbers: dict[str, int]) -> None:
    first = function.body[min(syntax.preamble_length(function.body), len(function.body) - 1)]
    for name, default in syntax.defaults(function).items():
        if (number := numbers.get(syntax.mark_of(tree.path, default))) is not None:
            mark = f"__numlift__.marks[{number}]"
            tree.wrap(default, f"{mark}.default(__hole__)")
            tree.add_before(first, f"if {mark}.open: {mark}.argument({name})")


def add_marks(
    tree: Tree, numbers: dict[str, int], overridden: set[ast.stmt], on_backend: bool
) -> None:
    """`numbers` has the marks of the changed statements and expressions."""
    for statement in tree.statements:
        number = numbers.get(syntax.mark_of(tree.path, statement))
        mark = f"__numlift__.marks[{number}]"
        if number is not None and statement in overridden:
            tree.add_before(statement, f"{mark}.overridden()")
        elif number is not None:
            tree.add_before(statement, f"if {mark}.open: {mark}.reach()")
            if on_backend:
                _mark_result(tree, statement, mark)
        if isinstance(statement, syntax.Function):
            _mark_defaults(tree, statement, numbers)
        for node in syntax.header_nodes(statement):
            for part in syntax.deferred_parts(node):
                if (number := numbers.get(syntax.mark_of(tree.path, part))) is not None:
                    tree.wrap(part, f"__numlift__.marks[{number}].passing(__hole__)")


def _loops(tree: Tree, numbers: dict[str, int]) -> Iterator[tuple[int, ast.For | ast.While]]:
    for statement in tree.statements:
        number = numbers.get(syntax.mark_of(tree.path, statement))
        if number is not None and isinstance(statement, ast.For | ast.While):
            yield number, statement


def add_pass_counters(tree: Tree, numbers: dict[str, int]) -> None:
    for number, loop in _loops(tree, numbers):
        tree.add_before(loop.body[0], f"__numlift__.passes[{number}] += 1")


def add_cuts(tree: Tree, numbers: dict[str, int]) -> None:
    for number, loop in _loops(tree, numbers):
        tree.add_before(loop, f"__numlift__.noise.begin_loop({number})")
        tree.add_before(loop.body[0], f"if __numlift__.noise.is_spent({number}): break")


def add_step_probes(tree: Tree, numbers: dict[str, int]) -> None:
    """As each pass of these loops starts, offers the variables that they write to."""
    for number, loop in _loops(tree, numbers):
        statements = (node for node in syntax.walk_scope(loop) if isinstance(node, ast.stmt))
        targets = (syntax.whole(node) for each in statements for node in syntax.stored(each))
        context = tree.statements[loop]
        looks = {ast.unparse(node): _peeking(node, context) for node in targets}
        listed = ", ".join(f"{name!r}: {look}" for name, look in sorted(looks.items()))
        tree.add_before(loop.body[0], f"__numlift__.saver.stepping({number}, {{{listed}}})")


def add_noise(tree: Tree, anchors: list[dict[str, Any]]) -> None:
    """Each anchor is a statement, with the variables to perturb before or after it."""
    by_mark = {syntax.mark_of(tree.path, node): node for node in tree.statements}
    for number, anchor in enumerate(anchors):
        if (statement := by_mark.get(anchor["mark"])) is None:
            continue
        context = tree.statements[statement]
        nodes = {label: peek.parse(text) for label, text in anchor["variables"].items()}
        looks = ", ".join(f"{label!r}: {_peeking(node, context)}" for label, node in nodes.items())
        lines = [
            f"if __numlift__.noise.is_due({number}):",
            f" __numlift__.noise.apply({number}, {{{looks}}})",
            *(
                f" if __numlift__.noise.has_scalar({label!r}): {_rebinding(node, context)}"
                for label, node in nodes.items()
            ),
        ]
        (tree.add_after if anchor["after"] else tree.add_before)(statement, "\n".join(lines))


def _rebinding(node: ast.expr | None, context: Context) -> str:
    """Stores a perturbed scalar, without making a global or an enclosing name local."""
    if isinstance(node, ast.Name) and node.id not in syntax.local_names(context.scope):
        return f"__numlift__.noise.set_global(__numlift__.globals(), {node.id!r})"
    if isinstance(node, ast.Attribute):
        return f"__numlift__.noise.set_attribute({ast.unparse(node.value)}, {node.attr!r})"
    if isinstance(node, ast.Subscript):
        owner, key = ast.unparse(node.value), ast.unparse(node.slice)
        return f"__numlift__.noise.set_item({owner}, {key})"
    return f"{syntax.last_name(node)} = __numlift__.noise.scalar" if node else "pass"


def _functions(tree: Tree, numbers: dict[str, int]) -> Iterator[tuple[int, syntax.Function]]:
    """`numbers` has the changed functions, as `path:qualified.name`."""
    for function, context in tree.statements.items():
        if not isinstance(function, syntax.Function) or tree.is_compiled(function):
            continue
        number = numbers.get(f"{tree.path}:" + f"{context.qualname}.{function.name}".lstrip("."))
        # A test returns nothing, and would make the calls that matter into inner ones.
        if number is not None and not (
            function.name.startswith("test") and "_pytest" in sys.modules
        ):
            yield number, function


def add_replays(tree: Tree, numbers: dict[str, int]) -> None:
    """Before any noise is added, so that a call is offered with the inputs that it came with."""
    for number, function in _functions(tree, numbers):
        start = syntax.preamble_length(function.body)
        if start < len(function.body) and not syntax.suspends(function):
            offer = f"if __numlift__.replays.open[{number}]: __numlift__.replays.offer({number})"
            tree.add_before(function.body[start], offer)


def add_call_probes(tree: Tree, numbers: dict[str, int]) -> None:
    for number, function in _functions(tree, numbers):
        # Other code runs while a generator is suspended, so it has no one call to bracket.
        suspends = syntax.suspends(function)
        handler = f"emits({number}, __hole__)" if suspends else "returns(__hole__)"
        for node in syntax.walk_scope(function):
            if isinstance(node, ast.Return | ast.Yield) and node.value:
                tree.wrap(node.value, f"__numlift__.calls.{handler}")
        if not suspends:
            names = syntax.parameters(function)
            values = "".join(f"{name}, " for name in names)
            enter = f"__numlift__.calls.enter({number}, {tuple(names)!r}, ({values}))"
            tree.enclose(function, f"with {enter}: pass")


def _formatted(node: ast.AST) -> tuple[list[object], list[ast.expr]]:
    """The fixed text of a format or a `print`, and the values that go into it."""
    match node:
        case ast.JoinedStr(parts):
            values = [part.value for part in parts if isinstance(part, ast.FormattedValue)]
            return [part.value for part in parts if isinstance(part, ast.Constant)], values
        case ast.BinOp(ast.Constant(str(text)), ast.Mod(), operand):
            return [text], [operand]
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format"), arguments):
            return [text], arguments
        case ast.Call(ast.Name("print"), arguments):
            return [a.value for a in arguments if isinstance(a, ast.Constant)], arguments
    return [], []


def add_print_probes(tree: Tree) -> None:
    """The two versions' values are paired by their scope and the text around them."""
    for statement, context in tree.statements.items():
        for node in syntax.header_nodes(statement):
            text, values = _formatted(node)
            for index, value in enumerate(values):
                if not isinstance(value, ast.Starred | ast.Constant | ast.JoinedStr):
                    owner = f"{tree.path} {context.qualname} {text} {index}"
                    place = f"{tree.path}:{value.lineno}"
                    tree.wrap(value, f"__numlift__.saver.printing({owner!r}, {place!r}, __hole__)")


def register_globals(tree: Tree) -> None:
    """A file that is run by path may never be in sys.modules."""
    body = tree.module.body
    if (start := syntax.preamble_length(body)) < len(body):
        tree.add_before(body[start], f"__numlift__.register({tree.path!r}, __numlift__.globals())")
