"""Finds the source line behind a variable or a printed line, in the new text."""

import ast
import os
from typing import Any

from numlift_probe import syntax
from numlift_probe.outside.outline import Statement, outline, parse_or_empty
from numlift_probe.paths import to_system


def _writes(statement: Statement, variable: str) -> bool:
    names = (ast.unparse(syntax.whole(target)) for target in syntax.stored(statement.node))
    return any(f"{variable}.".startswith((f"{name}.", f"{name}[")) for name in names)


def _prints(statement: Statement, line: str) -> bool:
    nodes = syntax.header_nodes(statement.node)
    literals = (n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
    starts = (text.replace("%", "{").partition("{")[0].strip() for text in literals)
    return any(len(start) >= 4 and line.strip().startswith(start) for start in starts)


class Locator:
    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self._marks = set(request["survey"]["new_probes"]["marks"])
        self._outlines: dict[str, list[Statement]] = {}

    def _outline(self, path: str) -> list[Statement]:
        if path not in self._outlines:
            request = self._request
            folder = f"{request['sources']}/new" if path in request["paths"] else request["root"]
            self._outlines[path] = outline(parse_or_empty(os.path.join(folder, to_system(path))))
        return self._outlines[path]

    def of_variable(self, path: str, scope: str, variable: str) -> str | None:
        """The last changed statement that writes it, or else the last that does."""
        statements = self._outline(path)
        writers = [s.node for s in statements if s.scope == scope and _writes(s, variable)]
        changed = [node for node in writers if syntax.mark_of(path, node) in self._marks]
        return f"{path}:{(changed or writers)[-1].lineno}" if writers else None

    def of_printed(self, line: str) -> str:
        found = [
            f"{path}:{statement.node.lineno}"
            for path in self._request["paths"]
            for statement in self._outline(path)
            if _prints(statement, line)
        ]
        return found[0] if len(found) == 1 else ""
