"""Finds what a user changed, statement by statement, so that comments and layout do not count."""

import ast
import difflib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from numlift_probe import syntax
from numlift_probe.outside.outline import Statement
from numlift_probe.outside.versions import Version, Versions

Hunk = tuple[list[Statement], list[Statement]]


def _by_scope(statements: list[Statement]) -> dict[str, list[Statement]]:
    scopes = defaultdict(list)
    for statement in statements:
        scopes[statement.scope].append(statement)
    return scopes


def _key(statement: Statement) -> str:
    return statement.nesting + syntax.dump_header(statement.node)


def _is_plain_function(statement: Statement) -> bool:
    node = statement.node
    return isinstance(node, syntax.Function) and not all(map(syntax.is_inert, node.body))


def _with_branches(added: list[Statement], scope: list[Statement]) -> list[Statement]:
    """A new condition that never holds has shown nothing, unless it only guards an error."""
    tests = (s.node for s in added if isinstance(s.node, ast.If) and not s.node.orelse)
    starts = {test.body[0] for test in tests if not isinstance(test.body[-1], ast.Raise)}
    return added + [statement for statement in scope if statement.node in starts]


def _overrides(version: Version) -> set[str]:
    """The methods whose removal changes what a call does, rather than breaking it."""
    classes = (s for s in version.statements if isinstance(s.node, ast.ClassDef))
    derived = {s.defined for s in classes if getattr(s.node, "bases", None)}
    return {
        name for name in version.functions if name.rpartition(".")[0] in derived or ".__" in name
    }


def _hunks(old: list[Statement], new: list[Statement]) -> Iterator[Hunk]:
    # A definition that only moved has not changed.
    common = set(map(_key, old)) & set(map(_key, new))
    old, new = (
        [s for s in side if not isinstance(s.node, syntax.Scope) or _key(s) not in common]
        for side in (old, new)
    )
    # A new function has a change of its own, for its body.
    known = {s.defined for s in old if isinstance(s.node, syntax.Scope)}
    new = [s for s in new if not _is_plain_function(s) or s.defined in known]
    matcher = difflib.SequenceMatcher(None, [*map(_key, old)], [*map(_key, new)], autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        removed = [s for s in old[old_start:old_end] if not isinstance(s.node, syntax.Scope)]
        if tag != "equal" and (removed or new_end > new_start):
            yield removed, new[new_start:new_end]


def _names(node: ast.AST, context: type) -> list[ast.Name]:
    return [n for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)]


def _loop_scratch(loop: ast.For | ast.While, outside: list[ast.stmt]) -> set[str]:
    """Its indices, its temporaries, and the value that only decides when it ends."""
    read_outside = {name.id for node in outside for name in _names(node, ast.Load)}
    bound_outside = {name.id for node in outside for name in _names(node, ast.Store)}
    nodes = list(ast.walk(loop))
    indices = {n.id for f in nodes if isinstance(f, ast.For) for n in _names(f.target, ast.Store)}
    tests = [loop.test] if isinstance(loop, ast.While) else []
    tests += [n.test for n in nodes if isinstance(n, ast.If) and isinstance(n.body[-1], ast.Break)]
    comparisons = (n for test in tests for n in ast.walk(test) if isinstance(n, ast.Compare))
    tested = {n.left.id for n in comparisons if isinstance(n.left, ast.Name)}
    bound, read = ({name.id for name in _names(loop, use)} for use in (ast.Store, ast.Load))
    return indices | ((bound & read) - (bound_outside - tested) - read_outside)


def _is_only_an_index(name: str, module: ast.Module) -> bool:
    indices = {node.slice for node in ast.walk(module) if isinstance(node, ast.Subscript)}
    reads = [node for node in _names(module, ast.Load) if node.id == name]
    return bool(reads) and all(node in indices for node in reads)


def _scratch_names(old: Version, hunks: list[Hunk]) -> list[str]:
    """Module-level names that outlive the changed code, but are nobody's result."""
    changed = [s.node for hunk in hunks for side in hunk for s in side if not s.scope]
    bound = {
        node.id
        for statement in changed
        for node in syntax.header_nodes(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    scratch = {name for name in bound if _is_only_an_index(name, old.module)}
    simple = [s.node for s in old.statements if not any(syntax.blocks(s.node))]
    for statement in old.statements if changed else ():
        if not statement.scope and isinstance(statement.node, ast.For | ast.While):
            inside = set(ast.walk(statement.node))
            names = _loop_scratch(statement.node, [node for node in simple if node not in inside])
            scratch |= names if inside & set(changed) else set()
    return sorted(scratch)


def _own_statements(version: Version, other: Version) -> list[Statement]:
    """Without what only a guard's coming or going accounts for."""
    known = {(s.scope, syntax.dump_header(s.node)) for s in other.statements if version.fallbacks}
    helpers = version.guard_helpers - set(other.functions)
    return [
        s
        for s in version.statements
        if s.scope not in helpers and s.defined not in helpers
        if s.node not in version.fallbacks or (s.scope, syntax.dump_header(s.node)) not in known
    ]


def _file_changes(old: Version, new: Version) -> list[dict[str, Any]]:
    if not new.is_python:
        return [{"path": new.path, "lines": [], "dead_names": [], "foreign": True}]
    before, after = _by_scope(_own_statements(old, new)), _by_scope(_own_statements(new, old))
    # Code that went away with its function, or its file, does not have to run.
    scopes = {s.defined for s in new.statements if isinstance(s.node, syntax.Scope)}
    scopes |= {name for name in _overrides(old) if name.rpartition(".")[0] in scopes}
    scopes |= {""} if new.exists else set()
    hunks = [hunk for scope in sorted(scopes) for hunk in _hunks(before[scope], after[scope])]
    scratch = _scratch_names(old, hunks)
    return [
        {
            "path": new.path,
            "lines": [s.lines for s in _with_branches(added, new.statements)],
            "old_lines": [statement.lines for statement in removed],
            "dead_names": scratch,
        }
        for removed, added in sorted(hunks, key=lambda hunk: (hunk[1] or hunk[0])[0].lines)
    ]


def find(versions: Versions) -> list[dict[str, Any]]:
    return [change for pair in versions.values() for change in _file_changes(*pair)]
