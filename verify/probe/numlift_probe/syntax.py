"""Questions about Python trees. Where verify/changes/ asks the same, the answers must agree."""

import ast
import os
import re
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef
Scope = Function | ast.ClassDef

_STORES_IN_FIRST_ARGUMENT = ("copyto", "putmask", "put", "place", "fill_diagonal")
_COMPILERS = re.compile(r"n?jit|jitclass|guvectorize|cfunc|fuse|rawkernel|register_jitable")
KERNEL_MARK = b"# numlift: ignore (added for kernels)"
_COMPILER_PACKAGES = ("numba", "taichi", "triton", "warp")


def blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """The lists of statements directly under a node."""
    for field, value in ast.iter_fields(node):
        if not isinstance(value, list) or not value:
            continue
        if isinstance(value[0], ast.stmt):
            yield value
        elif field in ("handlers", "cases"):
            yield from (clause.body for clause in value)


def header_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Everything in a statement but the statements nested in it."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            yield from ast.walk(child)


def walk_scope(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes under one, without entering the functions and classes defined there."""
    pending = list(ast.iter_child_nodes(node))
    while pending:
        child = pending.pop()
        yield child
        if not isinstance(child, Scope | ast.Lambda):
            pending.extend(ast.iter_child_nodes(child))


def is_inert(node: ast.stmt) -> bool:
    """Whether a statement does nothing when it is reached, like a docstring."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    if isinstance(node, ast.ImportFrom):
        return node.module == "__future__"
    return isinstance(node, ast.Pass)


def preamble_length(body: list[ast.stmt]) -> int:
    """How many statements have to stay first: a docstring and `__future__` imports."""
    return next((i for i, node in enumerate(body) if not is_inert(node)), len(body))


def suspends(function: Function) -> bool:
    return isinstance(function, ast.AsyncFunctionDef) or any(
        isinstance(node, ast.Yield | ast.YieldFrom) for node in walk_scope(function)
    )


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c` and for `c`."""
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def compiled_definitions(tree: ast.Module) -> set[ast.AST]:
    """Functions and classes handed to a compiler such as Numba, which would reject a probe."""
    nodes = list(ast.walk(tree))
    imported = {
        alias.asname or alias.name
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
        if (getattr(node, "module", None) or alias.name).split(".")[0] in _COMPILER_PACKAGES
    }

    def compiles(callee: ast.expr) -> bool:
        names = list(map(last_name, ast.walk(callee)))
        # Numba's simulator runs a kernel as plain Python.
        if "cuda" in names and os.environ.get("NUMBA_ENABLE_CUDASIM") == "1":
            return False
        return any(name in imported or _COMPILERS.fullmatch(name) for name in names)

    calls = (node for node in nodes if isinstance(node, ast.Call) and node.args)
    passed = {
        call.args[0].id
        for call in calls
        if isinstance(call.args[0], ast.Name) and compiles(call.func)
    }
    return {
        node
        for node in nodes
        if isinstance(node, Scope)
        and (node.name in passed or any(map(compiles, node.decorator_list)))
    }


def kernel_helpers(tree: ast.Module, source: bytes) -> list[Scope]:
    """What RR-compile has added for its kernels to stand on."""
    lines = source.splitlines() if KERNEL_MARK in source else []
    return [
        node
        for node in tree.body
        if isinstance(node, Scope)
        and any(KERNEL_MARK in line for line in lines[node.lineno - 1 : node.body[0].lineno])
    ]


def kernels(tree: ast.Module, helpers: list[Scope]) -> list[ast.FunctionDef]:
    """The functions that those hand to Numba."""
    names = {helper.name for helper in helpers}
    return [
        node
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
        and any(last_name(getattr(d, "func", d)) in names for d in node.decorator_list)
    ]


def mark_of(path: str, node: ast.stmt | ast.expr) -> str:
    """The name under which a run reports that it reached a statement or an expression."""
    kind = "s" if isinstance(node, ast.stmt) else f"e{node.end_lineno}.{node.end_col_offset}"
    return f"{path}:{node.lineno}:{node.col_offset}{kind}"


def deferred_parts(node: ast.AST) -> list[ast.expr]:
    """The parts of an expression that can be left unevaluated when the whole is evaluated."""
    if isinstance(node, ast.IfExp):
        return [node.body, node.orelse]
    if isinstance(node, ast.ListComp | ast.SetComp | ast.GeneratorExp):
        return [] if isinstance(node.elt, ast.Starred) else [node.elt]
    if isinstance(node, ast.DictComp):
        return [node.value] if node.value else []  # `{**d for d in ds}` has none
    if isinstance(node, ast.BoolOp):
        return node.values[1:]
    return [node.body] if isinstance(node, ast.Lambda) else []


def defaults(function: Function) -> dict[str, ast.expr]:
    given = function.args
    by_place = zip(reversed(given.posonlyargs + given.args), reversed(given.defaults), strict=False)
    pairs = [*by_place, *zip(given.kwonlyargs, given.kw_defaults, strict=True)]
    return {parameter.arg: default for parameter, default in pairs if default}


def stored(statement: ast.stmt) -> Iterator[ast.expr]:
    """What a statement writes to, as far as its text shows."""
    match statement:
        case ast.Assign(targets):
            for target in targets:
                yield from target.elts if isinstance(target, ast.Tuple | ast.List) else [target]
        case ast.AugAssign(target) | ast.AnnAssign(target, _, ast.expr()):
            yield target
        case ast.Expr(ast.Call(ast.Attribute(owner, "fill"))):
            yield owner
        case ast.Expr(ast.Call(function, arguments, keywords)):
            yield from (keyword.value for keyword in keywords if keyword.arg == "out")
            if last_name(function) in _STORES_IN_FIRST_ARGUMENT:
                yield from arguments[:1]


def whole(target: ast.expr) -> ast.expr:
    """`a.b` for `a.b[i][j]`."""
    while isinstance(target, ast.Subscript):
        target = target.value
    return target


def parameters(function: Function) -> list[str]:
    given = function.args
    every = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
    return [parameter.arg for parameter in every if parameter]


def local_names(scope: ast.AST) -> set[str]:
    """Those that a function assigns or takes as parameters. None for anything else."""
    if not isinstance(scope, Function):
        return set()
    nodes = list(walk_scope(scope))
    loops = (node for node in nodes if isinstance(node, ast.comprehension))
    private = {node for loop in loops for node in ast.walk(loop.target)}
    names = (node for node in nodes if isinstance(node, ast.Name) and node not in private)
    bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return (bound - shared) | set(parameters(scope))
