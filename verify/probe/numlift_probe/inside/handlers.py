"""Tells whether the program is ready for an exception, and so raises it on purpose."""

import ast
import contextlib
from types import FrameType

from numlift_probe import syntax
from numlift_probe.inside.helpers import Line
from numlift_probe.inside.trees import Tree


def _gives_up(handler: ast.ExceptHandler) -> bool:
    last = handler.body[-1]
    if isinstance(last, ast.Expr) and isinstance(last.value, ast.Call):
        return syntax.last_name(last.value.func) in ("exit", "_exit", "quit")
    return isinstance(last, ast.Raise)


def _survived(statement: ast.stmt) -> list[str]:
    """The source of each class of exception after which the program goes on."""
    if isinstance(statement, ast.With):
        calls = [i.context_expr for i in statement.items if isinstance(i.context_expr, ast.Call)]
        calls = [call for call in calls if syntax.last_name(call.func) == "suppress"]
        return [ast.unparse(kind) for call in calls for kind in call.args]
    handlers = [h for h in getattr(statement, "handlers", ()) if not _gives_up(h)]
    return [ast.unparse(h.type) if h.type else "BaseException" for h in handlers]


class Handlers:
    def __init__(self) -> None:
        self._survived: dict[Line, list[str]] = {}

    def find_in(self, tree: Tree) -> None:
        kinds = {statement: _survived(statement) for statement in tree.statements}
        for number, around in tree.bodies_by_line().items():
            self._survived[tree.path, number] = [kind for node in around for kind in kinds[node]]

    def catch(self, error: Exception, frame: FrameType, line: Line) -> bool:
        for kind in self._survived.get(line, ()):
            with contextlib.suppress(Exception):
                if isinstance(error, eval(kind, frame.f_globals, dict(frame.f_locals))):
                    return True
        return False
