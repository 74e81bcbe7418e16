"""Reports when unchanged code that depends on a change runs, or a changed data file is opened."""

import os
import sys
from typing import Any

from numlift_probe import syntax
from numlift_probe.inside.run import Run
from numlift_probe.inside.trees import Tree
from numlift_probe.paths import from_system


class Uses:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.unseen = {*run.probes.get("uses", ())}
        self._files = {*run.probes.get("data_files", ())}
        self._names = {os.path.basename(path) for path in self._files}
        if self._files:
            sys.addaudithook(self._audit)

    def see(self, mark: str, value: Any = None) -> Any:
        if mark in self.unseen:
            self.unseen.discard(mark)
            self._run.report("used", sign=mark)
        return value

    def _audit(self, event: str, details: tuple[Any, ...]) -> None:
        """A file that is named to another program counts as read by that."""
        if event not in ("open", "subprocess.Popen", "os.system") or not self._files:
            return
        given = details[1] if event == "subprocess.Popen" else details[0]
        for item in given if isinstance(given, list | tuple) else [given]:
            text = os.fsdecode(item) if isinstance(item, str | bytes | os.PathLike) else ""
            for name in [text] if event == "open" else [text, *text.split()]:
                if from_system(os.path.basename(name)) in self._names:
                    self._see_file(self._run.project_path(name))

    def _see_file(self, path: str | None) -> None:
        if path in self._files:
            self._files.discard(path)
            self._run.report("used", sign=path)


def marks_in(run: Run, path: str) -> set[str]:
    return {mark for mark in run.probes.get("uses", ()) if mark.rsplit(":", 2)[0] == path}


def add_probes(tree: Tree, marks: set[str]) -> None:
    for statement in tree.statements:
        if (mark := syntax.mark_of(tree.path, statement)) in marks:
            is_unseen = f"{mark!r} in __numlift__.uses.unseen"
            tree.add_before(statement, f"if {is_unseen}: __numlift__.uses.see({mark!r})")
        for node in syntax.header_nodes(statement):
            for part in syntax.deferred_parts(node):
                if (mark := syntax.mark_of(tree.path, part)) in marks:
                    tree.wrap(part, f"__numlift__.uses.see({mark!r}, __hole__)")
