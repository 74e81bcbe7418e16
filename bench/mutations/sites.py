"""The places in a file that its run reaches, what they held, and how one is edited."""

import ast
import copy
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

# Nodes, and what takes their places. A module stands for any number of statements.
Edit = Mapping[Any, ast.AST]

_WATCHED = (ast.Name, ast.Attribute, ast.Subscript, ast.BinOp, ast.UnaryOp, ast.Call, ast.Compare)
_FIGURES = ("plt", "mpl", "ax1", "ax2")
_HARMLESS = ("np", "numpy", "math", "abs", "float", "int", "len", "max", "min", "round")


class Held(NamedTuple):
    kind: str  # a dtype's, or "" for what is no number
    shape: tuple[int, ...] | None  # None for a scalar


def _is_value(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        return type(node.value) in (int, float)
    is_target = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
    return isinstance(node, _WATCHED) and not is_target


def _is_styling(node: ast.AST) -> bool:
    """Of a figure, only the data count as output."""
    if not isinstance(node, ast.Expr | ast.Assign):
        return False
    names = {getattr(part, "id", None) or getattr(part, "attr", None) for part in ast.walk(node)}
    return bool(names & set(_FIGURES)) and not names & {"plot", "scatter"}


def _editable(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.JoinedStr | ast.Assert | ast.arg) or _is_styling(node):
        return
    yield node
    for child in ast.iter_child_nodes(node):
        if child is not getattr(node, "returns", None):
            yield from _editable(child)


def edited(node: ast.AST, edit: Edit) -> ast.AST:
    return copy.deepcopy(node, {id(old): new for old, new in edit.items()})


def spelled(template: str, *parts: ast.AST) -> ast.expr:
    """Each `{}` of the template takes one of the parts."""
    return ast.parse(template.format(*(f"({ast.unparse(p)})" for p in parts)), mode="eval").body


def statements(*texts: str) -> ast.Module:
    return ast.parse("\n".join(texts))


def callee(node: ast.AST) -> str:
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def is_pure(node: ast.AST) -> bool:
    """It may be evaluated twice, or at another moment."""
    names = filter(None, map(callee, ast.walk(node)))
    return all(name.partition(".")[0] in _HARMLESS and "random" not in name for name in names)


class Sites:
    def __init__(self, text: str) -> None:
        self.tree = ast.parse(text)
        self._nodes = list(_editable(self.tree))
        self._parents = {c: node for node in self._nodes for c in ast.iter_child_nodes(node)}
        self._held: dict[ast.AST, Held] = {}
        self.numpy = "numpy" if "\nimport numpy\n" in text else "np"

    def watched_text(self) -> str:
        """It passes each value through `__seen__`, which outputs.py defines."""
        edit: dict[ast.AST, ast.AST] = {}
        for place, node in reversed(list(enumerate(self._nodes))):
            if isinstance(node, ast.AugAssign):
                look = f"__seen__({self._nodes.index(node.target)}, {ast.unparse(node.target)})"
                edit[node] = statements(look, ast.unparse(edited(node, edit)))
            elif _is_value(node):
                edit[node] = spelled(f"__seen__({place}, {{}})", edited(node, edit))
        return ast.unparse(edited(self.tree, edit))

    def learn(self, seen: Mapping[int, tuple[str, tuple[int, ...] | None]]) -> None:
        self._held = {self._nodes[place]: Held(*held) for place, held in seen.items()}

    def reached(self) -> list[ast.AST]:
        code = (node for node in self._nodes if isinstance(node, ast.expr | ast.stmt))
        return [node for node in code if any(part in self._held for part in ast.walk(node))]

    def held(self, node: ast.AST) -> Held:
        return self._held.get(node, Held("", None))

    def are_numbers(self, *nodes: ast.AST) -> bool:
        return all(self.held(node).kind in ("i", "f", "c") for node in nodes)

    def is_array(self, node: ast.AST) -> bool:
        return self.held(node).shape is not None

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def scope(self, node: ast.AST) -> ast.AST:
        return next(a for a in self.ancestors(node) if isinstance(a, ast.FunctionDef | ast.Module))

    def uses(self, name: ast.Name) -> list[ast.Name]:
        """In its scope, with those that assign it."""
        names = (node for node in ast.walk(self.scope(name)) if isinstance(node, ast.Name))
        return [other for other in names if other.id == name.id]

    def text_with(self, edit: Edit) -> str:
        return ast.unparse(edited(self.tree, edit)) + "\n"
