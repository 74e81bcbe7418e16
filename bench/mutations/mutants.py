"""Mistakes. Each function gives the edits of its kind that can be made at one node."""

import ast
import copy
from collections.abc import Iterator
from itertools import pairwise

from sites import Edit, Sites, callee, spelled

_OPERATORS: dict[type[ast.AST], type[ast.operator]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.Pow: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.FloorDiv: ast.Mod,
    ast.Mod: ast.FloorDiv,
}
_COMPARISONS: dict[type[ast.AST], tuple[type[ast.cmpop], ...]] = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
}
_CONFUSED = [
    ("sin", "cos"),
    ("minimum", "maximum"),
    ("sum", "mean"),
    ("exp", "expm1"),
    ("log", "log10"),
    ("floor", "ceil"),
    ("sqrt", "cbrt"),
    ("zeros", "ones"),
    ("fft", "ifft"),
    ("argmax", "argmin"),
    ("triu", "tril"),
    ("real", "imag"),
    ("cumsum", "cumprod"),
    ("logical_and", "logical_or"),
]
_TWINS = dict(_CONFUSED) | {second: first for first, second in _CONFUSED}


def arithmetic(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.BinOp | ast.AugAssign) and type(node.op) in _OPERATORS:
        other = copy.copy(node)
        other.op = _OPERATORS[type(node.op)]()
        yield {node: other}


def comparison(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Compare) and sites.are_numbers(node.left):
        for operator in _COMPARISONS.get(type(node.ops[0]), ()):
            yield {node: ast.Compare(node.left, [operator(), *node.ops[1:]], node.comparators)}


def function(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Attribute) and node.attr in _TWINS:
        yield {node: ast.Attribute(node.value, _TWINS[node.attr], node.ctx)}


def omission(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.BinOp(left, _, right) if sites.are_numbers(left, right):
            yield from ({node: left}, {node: right})
        case ast.UnaryOp(ast.USub(), rest) | ast.Attribute(rest, "T"):
            yield {node: rest}
        case ast.Call(ast.Attribute(rest, "copy"), []):
            yield {node: rest}


def _axes(node: ast.AST) -> list[ast.expr]:
    if not isinstance(node, ast.Subscript):
        return []
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def off_by_one(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    places = _axes(node)
    if isinstance(node, ast.Call) and callee(node).endswith("range"):
        places = node.args
    for place in places:
        for part in (place.lower, place.upper) if isinstance(place, ast.Slice) else (place,):
            if part and sites.held(part).kind == "i":
                yield from ({part: spelled(form, part)} for form in ("{} + 1", "{} - 1"))


def other_slice(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    """Another of the function's slices, as when one neighbour is taken for the other."""
    if isinstance(node, ast.Slice):
        slices = (other for other in ast.walk(sites.scope(node)) if isinstance(other, ast.Slice))
        yield from ({node: other} for other in {ast.unparse(s): s for s in slices}.values())


def swapped_axes(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    for first, second in pairwise(_axes(node)):
        yield {first: second, second: first}


def float_constant(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Constant) and type(node.value) is float:
        values = [node.value * factor for factor in (1.0001, 0.9, 10)] if node.value else [1e-3]
        yield from ({node: ast.Constant(value)} for value in values)


def integer_constant(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Constant) and type(node.value) is int:
        yield from ({node: spelled(str(node.value + step))} for step in (1, -1))


def swapped_arguments(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    for first, second in pairwise(node.args if isinstance(node, ast.Call) else ()):
        if sites.are_numbers(first, second):
            yield {first: second, second: first}


def other_variable(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    """One of the same type and shape."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and sites.are_numbers(node):
        names = (other for other in ast.walk(sites.scope(node)) if isinstance(other, ast.Name))
        alike = {other.id for other in names if sites.held(other) == sites.held(node)}
        yield from ({node: spelled(name)} for name in sorted(alike))


def dropped_argument(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Call):
        if node.keywords:
            yield {node: ast.Call(node.func, node.args, node.keywords[1:])}
        elif len(node.args) > 1:
            yield {node: ast.Call(node.func, node.args[:-1], [])}


FAMILIES = {
    "operator": [arithmetic, comparison, function, omission],
    "index": [off_by_one, other_slice, swapped_axes],
    "constant": [float_constant, integer_constant],
    "argument": [swapped_arguments, other_variable, dropped_argument],
}
