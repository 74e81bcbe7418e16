"""Turns changed lines into probes: the statements that must run, the functions to compare."""

import ast
import importlib
import platform
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numlift_probe import syntax
from numlift_probe.inside.redirect import imports_backend
from numlift_probe.outside import changes as finding
from numlift_probe.outside.outline import Statement
from numlift_probe.outside.versions import Version, read_versions
from numlift_probe.transfers import BACKENDS


def _ends_on_test(node: ast.stmt) -> bool:
    exits = (part for part in syntax.walk_scope(node) if isinstance(part, ast.Break | ast.Return))
    return isinstance(node, ast.While) or (isinstance(node, ast.For) and any(exits))


def _loops(old: Version, new: Version, scope: str) -> list[dict[str, Any]]:
    """The loops that end on a test, where the two versions have as many."""
    sides = [
        [s.node for s in side.statements if s.scope == scope and _ends_on_test(s.node)]
        for side in (old, new)
    ]
    if len(sides[0]) != len(sides[1]):
        return []

    def remainders(loop: ast.stmt) -> int:
        return sum(isinstance(node, ast.Mod) for node in ast.walk(loop))

    return [
        {
            "old": syntax.mark_of(old.path, before),
            "new": syntax.mark_of(new.path, after),
            "place": f"{new.path}:{after.lineno}",
            "tests_less_often": remainders(after) > remainders(before),
        }
        for before, after in zip(*sides, strict=True)
        if ast.dump(before) != ast.dump(after)
    ]


def _unpaired(old: Version, new: Version) -> Iterator[str]:
    """The functions whose calls on one side have no counterparts on the other."""

    def kind(version: Version, name: str) -> object:
        node = version.functions.get(name)
        return node and (syntax.suspends(node), [*map(ast.dump, node.decorator_list)])

    names = old.functions.keys() | new.functions.keys()
    return (f"{new.path}:{name}" for name in sorted(names) if kind(old, name) != kind(new, name))


def _handed_on(version: Version, statements: list[Statement]) -> Iterator[str]:
    """The names in changed code that is in no call of its own: a script's, or a generator's.
    It may wrap a function, as with `np.vectorize(f)`, and so change how that is called."""
    for statement in statements:
        function = version.functions.get(statement.function)
        if not isinstance(statement.node, syntax.Scope) and (
            not function or syntax.suspends(function)
        ):
            yield from filter(None, map(syntax.last_name, syntax.header_nodes(statement.node)))


def _readers(new: Version, added: list[Statement], marks: dict[str, Any]) -> dict[str, list[str]]:
    """For a changed assignment, the unchanged code of which some must run for it to matter."""
    found = {syntax.mark_of(new.path, s.node): sorted(new.readers(s)) for s in added}
    return {mark: readers for mark, readers in found.items() if not marks.keys() & readers}


def _probed(change: dict[str, Any], old: Version, new: Version) -> dict[str, Any]:
    removed, added = old.select(change.get("old_lines", [])), new.select(change["lines"])
    shown: list[Statement] = added or removed
    marks, old_marks = new.marks(added, old), old.marks(removed, None)
    return {
        "same_bits": False,
        "adds_passes": False,
        "thins_output": False,
        **change,
        "marks": list(marks),
        "old_marks": list(old_marks),
        "readers": _readers(new, added, marks) if "old_lines" in change else {},
        "spans": marks or old_marks,
        "computing": [syntax.mark_of(new.path, s.node) for s in shown if syntax.computes(s.node)],
        "compiled": any(statement.is_compiled for statement in removed + added),
        "line": shown[0].node.lineno if shown else 0,
        "function": shown[0].function if shown else "",
        "functions": sorted({statement.function for statement in removed + added} - {""}),
        "handed_on": [*_handed_on(old, removed), *_handed_on(new, added)],
        "scopes": sorted({statement.scope for statement in removed + added}),
    }


def _ported_files(request: dict[str, Any], side: str) -> set[str]:
    """Those of the changed files that import the backend themselves."""
    backend = request["backend"]
    files = {path: Path(request["sources"], side, path) for path in request["paths"]}
    return {
        path
        for path, file in files.items()
        if backend != "numpy" and file.is_file() and imports_backend(file.read_bytes(), backend)
    }


def _required_backends(version: Version) -> set[str]:
    """Those that it imports whatever happens, and so not under `try` or `if`."""
    names: set[str] = set()
    for node in version.module.body:
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.add(node.module or "")
    return {name.partition(".")[0] for name in names} & BACKENDS.keys()


def _with_data(version: Version) -> Iterator[str]:
    """A new import changes every function. One that takes and gives nothing, such as `main`, has
    no results of its own, and would make the calls that have some into inner ones."""
    for name, node in version.functions.items():
        returns = (part for part in syntax.walk_scope(node) if isinstance(part, ast.Return))
        if name != "main" and (syntax.parameters(node) or any(part.value for part in returns)):
            yield f"{version.path}:{name}"


def _survey(request: dict[str, Any]) -> dict[str, Any]:
    versions = read_versions(request)
    listed = request["changes"]
    found = finding.find(versions) if listed is None else listed
    changes = [_probed(change, *versions[change["path"]]) for change in found]
    functions = {f"{c['path']}:{name}" for c in changes for name in c["functions"]}
    ported = _ported_files(request, "new")
    is_port = request["port"] or bool(ported - _ported_files(request, "old"))
    if is_port:
        functions |= {name for _, new in versions.values() for name in _with_data(new)}
    # With the same probes as before, the original need not run again.
    if functions <= set(request["known_functions"]):
        functions = set(request["known_functions"])
    scopes = sorted({(change["path"], scope) for change in changes for scope in change["scopes"]})
    counted = listed is None or any(change["adds_passes"] for change in changes)
    loops = [loop for path, scope in scopes if counted for loop in _loops(*versions[path], scope)]
    paths = sorted({name.rpartition(":")[0] for name in functions} | set(versions))

    readers = {mark for c in changes for marks in c["readers"].values() for mark in marks}

    def probes(marks: str, side: str) -> dict[str, Any]:
        own = {mark for change in changes for mark in change[marks]}
        return {
            "paths": paths,
            "functions": sorted(functions),
            "test_files": list(filter(syntax.is_test_file, paths)),
            "marks": sorted(own | readers if side == "new" else own),
            "loops": [loop[side] for loop in loops],
        }

    pairs = versions.values()
    rewired = {name for change in changes for name in change.pop("handed_on")}
    return {
        "changes": changes,
        "functions": sorted(functions),
        "loops": loops,
        "is_port": is_port,
        "new_backends": sorted(
            {
                name
                for old, new in pairs
                for name in _required_backends(new) - _required_backends(old)
            }
        ),
        "is_ported": bool(ported),
        "unpaired": [name for old, new in pairs for name in _unpaired(old, new)],
        "rewired": sorted(n for n in functions if re.split("[:.]", n)[-1] in rewired),
        "old_probes": probes("old_marks", "old"),
        "new_probes": probes("marks", "new"),
        "top_level": [span for old, new in pairs for span in new.changed_top_level(old)],
        "old_top_level": [span for old, new in pairs for span in old.changed_top_level(new)],
    }


def answer(request: dict[str, Any]) -> dict[str, Any]:
    # Leaves its bytecode behind, so that the first run is not timed compiling it.
    importlib.import_module("numlift_probe.inside.startup")
    try:
        return _survey(request)
    except SyntaxError as error:
        place = f"{error.filename}:{error.lineno or 1}"
        advice = "mend it, or name the interpreter that it is written for with --python"
        return {"error": f"{place}: {error.msg} (Python {platform.python_version()}); {advice}"}
