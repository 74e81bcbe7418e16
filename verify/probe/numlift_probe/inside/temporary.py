"""Makes the program's temporary files comparable: they get the same names in every run, and those
that it deletes are kept. verify/run/temporary_files.c gathers them afterwards."""

import collections
import contextlib
import hashlib
import importlib
import os
import re
import stat
import sys
import threading
from collections.abc import Iterator
from types import FrameType
from typing import Any

from numlift_probe.inside.patching import replace_builtin, replace_function, when_imported
from numlift_probe.inside.run import Run
from numlift_probe.inside.steady import entropy
from numlift_probe.paths import is_under

# As in temporary_files.c: in the name of what is no result, and the folder for what was deleted.
_UNCOMPARED = "_nl_"
_DELETED = ".numlift-deleted"
_GO_BETWEENS = ("tempfile", "contextlib", "numlift_probe")
_MOST_DELETED = 10_000


class _Temporary:
    def __init__(self, run: Run, folder: str) -> None:
        self._run = run
        self._folder = folder
        self._bits = entropy(run, "uuid")
        self._main_thread = threading.get_ident()
        self._made: collections.Counter[str] = collections.Counter()
        self._given: set[str] = set()
        self._deleted: collections.Counter[str] = collections.Counter()
        self._kept_bytes = self._kept_files = 0

    def _is_in_order(self) -> bool:
        is_main = threading.get_ident() == self._main_thread
        return is_main and not self._run.is_unordered and not self._run.is_test_changed

    def names(self, original: Any) -> Iterator[str]:
        """A library's files are its own affair, and a pool's have no order to pair them by."""
        maker = sys._getframe(2)
        caller: FrameType | None = maker
        while caller and caller.f_globals.get("__name__", "").partition(".")[0] in _GO_BETWEENS:
            caller = caller.f_back
        if caller and self._run.project_path(caller.f_code.co_filename) and self._is_in_order():
            affixes = [maker.f_locals.get(name) for name in ("prefix", "suffix", "pre", "suf")]
            return self._steady_names(f"{self._run.test or self._run.name} {affixes}")
        # Hardly longer than before, since a socket's path has little room.
        return (_UNCOMPARED + name[:6] for name in original())

    def _steady_names(self, kind: str) -> Iterator[str]:
        while True:
            self._made[kind] += 1
            seed = f"{kind} {self._made[kind]}".encode(errors="replace")
            self._given.add(name := hashlib.sha256(seed).hexdigest()[:8])
            yield name

    def uuid(self, original: Any) -> Any:
        """Programs name files by them. A library's may have to be unique among runs."""
        is_own = self._run.project_path(sys._getframe(2).f_code.co_filename)
        if not is_own or threading.get_ident() != self._main_thread:
            return original()
        return sys.modules["uuid"].UUID(int=self._bits(128), version=4)

    def _name_of(self, real: str) -> str | None:
        """From TMPDIR, or from the folder elsewhere that `tempfile` was told to use."""
        if is_under(real, self._folder):
            return real.removeprefix(self._folder)
        found = re.finditer(r"(?=([0-9a-f]{8}))", real)
        start = next((match.start() for match in found if match[1] in self._given), None)
        return None if start is None else real[real.rindex("/", 0, start) :]

    def _keep(self, path: Any, folder: int | None) -> None:
        above = "." if folder is None else f"/proc/self/fd/{folder}"
        parent, last = os.path.split(os.path.join(above, os.fsdecode(path)))
        real = os.path.join(os.path.realpath(parent), last)
        name = self._name_of(real)
        if not name or _UNCOMPARED in name or not self._is_in_order():
            return
        status = os.lstat(real)
        if not stat.S_ISREG(status.st_mode) or not status.st_size:
            return
        self._kept_bytes += status.st_size
        self._kept_files += 1
        if self._kept_bytes > self._run.plan["array_budget"] or self._kept_files > _MOST_DELETED:
            self._run.report("unkept")
            return
        self._deleted[name] += 1
        kept = f"{self._folder}/{_DELETED}/{self._deleted[name]}{name}"
        os.makedirs(os.path.dirname(kept), exist_ok=True)
        # A link costs nothing, and gets what is still to be written to the open file.
        try:
            os.link(real, kept)
        except OSError:
            importlib.import_module("shutil").copyfile(real, kept)

    def unlink(self, original: Any, path: Any, *, dir_fd: int | None = None) -> Any:
        # That only tries whether the folder can be written to.
        caller = sys._getframe(1).f_back
        if not caller or caller.f_code.co_name != "_get_default_tempdir":
            with contextlib.suppress(OSError, TypeError, ValueError):
                self._keep(path, dir_fd)
        return original(path, dir_fd=dir_fd)


def install(run: Run) -> None:
    temporary = _Temporary(run, os.path.realpath(os.environ.get("NUMLIFT_TEMPORARY", os.devnull)))
    for name in ("unlink", "remove"):
        takes_folder = getattr(os, name) in os.supports_dir_fd
        replace_builtin(os, name, temporary.unlink)
        os.supports_dir_fd.update([getattr(os, name)] if takes_folder else [])
    when_imported("uuid", lambda module: replace_function(module, "uuid4", temporary.uuid))
    when_imported(
        "tempfile", lambda module: replace_function(module, "_get_candidate_names", temporary.names)
    )
