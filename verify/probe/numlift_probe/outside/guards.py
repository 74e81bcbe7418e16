"""The parts of a file that numlift's guards add, and that a RUN need not reach: the original code
behind each guard, and the functions that guards call. rewrite/analysis/guard_text.h has the marks.
"""

import ast
from collections.abc import Iterator

from numlift_probe import syntax

_HELPER = b"# numlift: ignore (added for guards)"
_FALLBACK = b"# numlift: the original, for other inputs"


def _is_guard(node: ast.If, lines: list[bytes]) -> bool:
    between = lines[node.body[-1].end_lineno : node.orelse[0].lineno - 1]
    return any(line.strip() == b"else:  " + _FALLBACK for line in between)


def _fallbacks_in(node: ast.stmt, lines: list[bytes]) -> Iterator[ast.AST]:
    if isinstance(node, ast.If) and node.orelse and _is_guard(node, lines):
        yield from node.orelse
    if node.lineno > 1 and lines[node.lineno - 2].strip() == _FALLBACK:
        yield from (
            part.orelse for part in syntax.header_nodes(node) if isinstance(part, ast.IfExp)
        )


def fallbacks(module: ast.Module, source: bytes) -> set[ast.AST]:
    lines = source.splitlines()
    statements = (node for node in ast.walk(module) if isinstance(node, ast.stmt))
    tops = (
        [top for node in statements for top in _fallbacks_in(node, lines)]
        if _FALLBACK in source
        else []
    )
    return {node for top in tops for node in ast.walk(top)}


def helpers(module: ast.Module, source: bytes) -> set[str]:
    lines = source.splitlines()
    functions = (node for node in module.body if isinstance(node, ast.FunctionDef))
    return {node.name for node in functions if _HELPER in lines[node.lineno - 1]}
