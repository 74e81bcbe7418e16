"""Edits that keep the mathematics, for the types that the run showed. Some change the rounding."""

import ast
from collections.abc import Iterator
from itertools import pairwise, takewhile

from sites import Edit, Sites, callee, edited, is_pure, spelled, statements

_REGROUPINGS: dict[tuple[type[ast.AST], type[ast.AST]], str] = {
    (ast.Add, ast.Add): "{} + ({} + {})",
    (ast.Add, ast.Sub): "{} + ({} - {})",
    (ast.Sub, ast.Add): "{} - ({} - {})",
    (ast.Sub, ast.Sub): "{} - ({} + {})",
    (ast.Mult, ast.Mult): "{} * ({} * {})",
    (ast.Mult, ast.Div): "{} * ({} / {})",
    (ast.Div, ast.Div): "{} / ({} * {})",
    (ast.MatMult, ast.MatMult): "{} @ ({} @ {})",
}
_MIRRORS: dict[type[ast.AST], str] = {ast.Lt: ">", ast.LtE: ">=", ast.Gt: "<", ast.GtE: "<="}
_METHODS = ("sum", "mean", "max", "min", "cumsum", "argmax")
_STEPS = ("int", "round", "floor", "ceil")
_SIMPLE = (ast.Assign, ast.AugAssign, ast.Return)
_EAGER = (ast.BinOp, ast.UnaryOp, ast.Call, ast.Tuple, ast.List, ast.Attribute, ast.Subscript)


def _may_round(sites: Sites, node: ast.AST) -> bool:
    """Not on the way to a whole number, where one last place can make a whole step."""
    is_stepped = any(callee(outer).endswith(_STEPS) for outer in sites.ancestors(node))
    return sites.held(node).kind in ("f", "c") and is_pure(node) and not is_stepped


def _statement_of(sites: Sites, node: ast.AST) -> ast.AST | None:
    """The simple statement that evaluates it exactly once, if nothing there has an effect."""
    outer = list(sites.ancestors(node))
    statement = outer[len(list(takewhile(lambda part: isinstance(part, _EAGER), outer)))]
    return statement if isinstance(statement, _SIMPLE) and is_pure(statement) else None


def commute(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Mult(), right) if sites.are_numbers(left, right):
            if is_pure(node):
                yield {left: right, right: left}
        case ast.Compare(left, [operator], [right]) if type(operator) in _MIRRORS and is_pure(node):
            yield {node: spelled(f"{{}} {_MIRRORS[type(operator)]} {{}}", right, left)}


def regroup(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.BinOp(ast.BinOp(a, first, b), second, c) if sites.are_numbers(a, b, c):
            form = _REGROUPINGS.get((type(first), type(second)))
            if form and _may_round(sites, node):
                yield {node: spelled(form, a, b, c)}


def distribute(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.BinOp(a, ast.Mult(), ast.BinOp(b, ast.Add() | ast.Sub() as operator, c)):
            if sites.are_numbers(a, b, c) and _may_round(sites, node):
                products = (spelled("{} * {}", a, term) for term in (b, c))
                yield {node: ast.BinOp(next(products), operator, next(products))}


def square(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    match node:
        case (
            ast.BinOp(base, ast.Pow(), ast.Constant(2))
            | ast.Call(ast.Attribute(_, "square"), [base], [])
            | ast.Call(ast.Attribute(_, "power"), [base, ast.Constant(2)], [])
        ) if sites.are_numbers(base) and is_pure(base):
            yield {node: spelled("{0} * {0}", base)}


def reciprocal(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.BinOp(left, ast.Div(), right) if _may_round(sites, node):
            yield {node: spelled("{} * (1 / {})", left, right)}


def method(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Call(ast.Attribute(ast.Name(sites.numpy), name), [array, *rest], keywords):
            if name in _METHODS and sites.is_array(array):
                yield {node: ast.Call(ast.Attribute(array, name, ast.Load()), rest, keywords)}
        case ast.Call(ast.Attribute(array, "copy"), [], []) if sites.is_array(array):
            yield {node: spelled(f"{sites.numpy}.array({{}})", array)}


def matmul(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Call(ast.Attribute(ast.Name(sites.numpy), "dot"), [left, right], []):
            form = "{} @ {}"
        case ast.BinOp(left, ast.MatMult(), right):
            form = f"{sites.numpy}.dot({{}}, {{}})"
        case _:
            return
    if all(len(sites.held(side).shape or ()) in (1, 2) for side in (left, right)):
        yield {node: spelled(form, left, right)}


def in_place(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.AugAssign(target, operator, value) if sites.are_numbers(target) and is_pure(node):
            result = ast.unparse(ast.BinOp(target, operator, value))
            # Other names may share the array.
            whole = "[...]" if sites.is_array(target) and isinstance(target, ast.Name) else ""
            yield {node: statements(f"{ast.unparse(target)}{whole} = {result}")}
        case ast.Assign(
            [ast.Name(name) as target], ast.BinOp(ast.Name(same) as old, operator, value)
        ):
            if name == same and sites.are_numbers(old) and not sites.is_array(old):
                yield {node: ast.AugAssign(target, operator, value)}


def open_slice(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Slice(ast.Constant(0), upper, None):
            yield {node: ast.Slice(None, upper, None)}


def extract(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    is_worth_a_name = isinstance(node, ast.BinOp) and sites.are_numbers(node)
    if is_worth_a_name and (statement := _statement_of(sites, node)):
        rest = edited(statement, {node: spelled("extracted")})
        yield {statement: statements(f"extracted = {ast.unparse(node)}", ast.unparse(rest))}


def inline(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    """A function's temporary, into the next statement, which alone reads it."""
    for first, second in pairwise(node.body if isinstance(node, ast.FunctionDef | ast.For) else ()):
        match first:
            case ast.Assign([ast.Name() as name], value) if sites.are_numbers(value):
                reads = [use for use in sites.uses(name) if use is not name]
                is_local = isinstance(sites.scope(name), ast.FunctionDef)
                if is_local and is_pure(value) and len(reads) == 1:
                    is_read = isinstance(reads[0].ctx, ast.Load)
                    if is_read and _statement_of(sites, reads[0]) is second:
                        yield {first: statements(), reads[0]: value}


def rename(sites: Sites, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Assign([ast.Name() as name]) if sites.scope(name) is not sites.tree:
            scope = sites.scope(name)
            if not any(getattr(part, "arg", None) == name.id for part in ast.walk(scope)):
                yield {use: ast.Name(f"{name.id}_renamed", use.ctx) for use in sites.uses(name)}


FAMILIES = {
    "reordering": [commute, regroup, distribute],
    "arithmetic": [square, reciprocal],
    "spelling": [method, matmul, in_place, open_slice],
    "variables": [extract, inline, rename],
}
