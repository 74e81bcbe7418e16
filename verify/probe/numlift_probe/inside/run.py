"""This process's part in a run: the plan that numlift wrote, and the files it reports to."""

import functools
import hashlib
import json
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

from numlift_probe.inside import ranks
from numlift_probe.paths import from_system, is_under, to_system
from numlift_probe.values import Record, json_line, record_line

_STREAMS = ("stdout", "stderr")
_PACKAGE_FOLDERS = ("site-packages", "dist-packages", "node_modules", ".eggs", "__pypackages__")


@functools.cache
def _is_in_environment(folder: str, project: str) -> bool:
    if len(folder) <= len(project):
        return False
    return (
        os.path.basename(folder) in _PACKAGE_FOLDERS
        or any(os.path.exists(f"{folder}/{mark}") for mark in ("pyvenv.cfg", "conda-meta"))
        or _is_in_environment(os.path.dirname(folder), project)
    )


def _kernel_figure(name: str, lead: bytes) -> int:
    try:
        with open(f"/proc/self/{name}", "rb") as file:
            return int(file.read().partition(lead)[2].split()[0])
    except (OSError, IndexError):
        return 0


def summary_of(error: BaseException | None) -> str:
    text = str(error).strip()
    # Legate's own errors begin with a banner.
    summary = (text.partition("LEGATE ERROR: #0 ")[2] or text).partition("\n")[0][:300]
    return f"{type(error).__name__}: {summary}"


class Run:
    """Its folders are as Python spells them. A path from the project's root is as in paths.py."""

    def __init__(self, plan_path: str) -> None:
        with open(plan_path, encoding="utf-8") as file:
            self.plan: dict[str, Any] = json.load(file)
            self._start_time = os.fstat(file.fileno()).st_ctime_ns
        self.probes: dict[str, Any] = self.plan["probes"] or {}
        self.scratch = to_system(self.plan["scratch"])
        self.project = to_system(self.plan["project"])  # its own path, unless this is a copy
        self.roots = sorted(map(to_system, self.plan["roots"]), key=len, reverse=True)
        self.backend: str = self.plan["backend"]
        self.is_redirected: bool = self.plan["redirected"]
        self.folder = os.path.dirname(plan_path)
        self.is_copy = False  # see forks.py
        self.on_exception: Callable[[BaseException | None], None] = lambda _error: None
        self.rank = None if self.plan["launched"] else ranks.own_rank()
        if self.plan["launched"]:
            self._take_rank(int(os.environ.get("LEGATE_GLOBAL_RANK", "0")))
        for stream in _STREAMS if self.rank is not None else ():
            ranks.copy_stream(stream, functools.partial(self._append, f"{stream}-{self.rank}"))
        self.name = self._claim_name()
        # Which worker of a pool gets which task differs from run to run.
        started_by_python = "NUMLIFT_PARENT" in os.environ
        self.is_worker = started_by_python and (sys.argv[0] == "-c" or "loky" in str(sys.orig_argv))
        os.environ["NUMLIFT_PARENT"] = self.name
        self.test = ""  # the one that this process is running, under pytest
        self.loading_seconds = 0.0  # the probe's own, which the first run has to compile
        self.sampled_probe_seconds = 0.0  # the rest of its own, if the run is sampled
        self.has_kernels = False  # see kernels.py
        self.is_test_changed = False
        self._forks = 0
        self._project_paths: dict[str, str | None] = {}
        os.register_at_fork(before=self._count_fork, after_in_child=self._become_child)

    def _take_rank(self, rank: int) -> None:
        """Every rank runs the whole program, and must ask the same of Legate. So the others are
        probed like the first, but nobody reads what they save or print."""
        if rank:
            self.folder += f"/rank-{rank}"
            self.plan.update(array_budget=0, partner=None)
            os.makedirs(self.folder, exist_ok=True)
        # Past the launcher, which would pass the output on too late to tell what came after what.
        streams = _STREAMS if rank else ("stdout",)
        for number, name in enumerate(() if "NUMLIFT_PARENT" in os.environ else streams, 1):
            with open(f"{self.folder}/{name}", "ab") as file:
                os.dup2(file.fileno(), number)

    def _claim_name(self) -> str:
        """A name that the same process gets in every run."""
        words = ["-c"] if "--multiprocessing-fork" in sys.argv else sys.orig_argv[1:]
        stem = hashlib.sha256(
            repr(words if self.rank is None else [words, self.rank]).encode()
        ).hexdigest()[:12]
        number = 0
        while True:
            try:
                os.mkdir(f"{self.folder}/process-{stem}-{number}")
            except FileExistsError:
                number += 1
            else:
                return f"{stem}-{number}"

    def _count_fork(self) -> None:
        self._forks += 1

    def _become_child(self) -> None:
        self.name += f".{self._forks}"
        self.is_worker, self.test = True, ""

    @property
    def is_unordered(self) -> bool:
        """Whether it may do other work in another run. A test is the same in any worker."""
        return self.is_worker and not self.test

    @property
    def may_be_ended(self) -> bool:
        """Processes that work together leave shared memory behind when they are ended."""
        return not self.is_worker and self.rank is None and threading.active_count() == 1

    @property
    def converts_arrays(self) -> bool:
        """Whether code that was written for NumPy is running on another backend."""
        return self.is_redirected and self.backend != "numpy"

    def copy_of(self, real: str) -> str | None:
        """Where this side has one of the project's paths, which must be free of links."""
        if is_under(real, self.scratch):
            return real
        for root in self.roots:
            if is_under(real, root):
                return self.project + real[len(root.rstrip("/")) :]
        return None

    def original_of(self, real: str) -> str | None:
        """The user's file that has the content of this one, unless the run has changed it."""
        try:
            if os.stat(real).st_ctime_ns > self._start_time:
                return None
        except OSError:
            return None
        if not is_under(real, self.project):
            return real.removeprefix(to_system(self.plan["mirror"]))
        path = os.path.relpath(real, self.project)
        is_replaced = from_system(path) in self.plan["replaced"]
        return None if is_replaced else os.path.join(to_system(self.plan["source"]), path)

    def file(self, path: str) -> str:
        """The reverse of `project_path`."""
        return os.path.join(self.project, to_system(path))

    def _holds(self, real: str) -> bool:
        # TMPDIR may lie in the project, as the copy of the project does in TMPDIR.
        is_scratch = is_under(real, self.scratch) and is_under(self.scratch, self.project)
        return (
            is_under(real, self.project)
            and not is_scratch
            and not _is_in_environment(
                real if os.path.isdir(real) else os.path.dirname(real), self.project
            )
        )

    def project_path(self, filename: str) -> str | None:
        """A file's path from the project's root. None outside it, and in its environments."""
        if filename in self._project_paths:
            return self._project_paths[filename]
        given = None if filename.startswith("<") else os.path.realpath(filename)
        copy = given and self.copy_of(given)
        real = os.path.realpath(copy) if copy else ""
        found = from_system(os.path.relpath(real, self.project)) if self._holds(real) else None
        alias = self.plan["alias"] and to_system(self.plan["alias"])
        if (
            alias
            and given
            and given in (alias, self.copy_of(alias), to_system(self.plan["mirror"]) + alias)
        ):
            found = self.plan["aliased"]
        if os.path.isabs(filename):
            self._project_paths[filename] = found
        return found

    def _append(self, name: str, data: bytes) -> None:
        if self.is_copy:
            return
        # Opened each time, since programs close descriptors and workers die without warning.
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
        descriptor = os.open(f"{self.folder}/{name}", flags, 0o600)
        try:
            while data:
                data = data[os.write(descriptor, data) :]
        finally:
            os.close(descriptor)

    def report(self, event: str, **details: object) -> None:
        self._append("events.jsonl", json_line({"event": event, "process": self.name, **details}))

    def report_end(self, probe_seconds: float) -> None:
        """The time that it spent waiting for a processor is no cost of the program's either."""
        probe_seconds = max(probe_seconds, self.sampled_probe_seconds)
        self.report(
            "ended",
            peak_bytes=_kernel_figure("status", b"VmHWM:") * 1024,
            probe_seconds=0 if self.is_worker else probe_seconds + self.loading_seconds,
            queued_seconds=0 if self.is_worker else _kernel_figure("schedstat", b" ") / 1e9,
        )

    def report_exception(self, error: BaseException | None) -> None:
        """With the last of the project's own lines that it passed through."""
        self.on_exception(error)
        trace, place = error and error.__traceback__, None
        while trace:
            path = self.project_path(trace.tb_frame.f_code.co_filename)
            # Cython's frames have relative names, of files that are nowhere.
            if path and os.path.isfile(self.file(path)):
                place = {"path": path, "line": trace.tb_lineno}
            trace = trace.tb_next
        if place:
            self.report("raised", message=summary_of(error), **place)

    def ask_to_be_ended(self) -> None:
        """numlift then ends the whole RUN, of which a shell might otherwise start the next step."""
        self._append("enough", b"")

    def report_visit(self, **details: object) -> None:
        self._append("visits.jsonl", json.dumps(details).encode() + b"\n")

    def save(self, records: list[Record]) -> None:
        self._append(f"records-{self.name}", b"".join(map(record_line, records)))
