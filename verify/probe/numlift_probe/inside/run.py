"""This process's part in a run: the plan that numlift wrote, and the files it reports to."""

import hashlib
import json
import os
import pickle
import sys
from typing import Any

from numlift_probe.values import Record


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


class Run:
    def __init__(self, plan_path: str) -> None:
        with open(plan_path, encoding="utf-8") as file:
            self.plan: dict[str, Any] = json.load(file)
        self.probes: dict[str, Any] = self.plan["probes"] or {}
        self.scratch: str = self.plan["scratch"]
        self.view: str = self.plan["view"]  # mirrors the whole file system, mostly by links
        self.project: str = self.plan["project"]
        self.roots: list[str] = sorted(self.plan["roots"], key=len, reverse=True)
        self.backend: str = self.plan["backend"]
        self.is_redirected: bool = self.plan["redirected"]
        self.folder = os.path.dirname(plan_path)
        if self.plan["launched"]:
            self._take_rank(int(os.environ.get("LEGATE_GLOBAL_RANK", "0")))
        self.name = self._claim_name()
        # Which worker of a pool gets which task differs from run to run.
        started_by_python = "NUMLIFT_PARENT" in os.environ
        self.is_worker = started_by_python and (sys.argv[0] == "-c" or "loky" in str(sys.orig_argv))
        os.environ["NUMLIFT_PARENT"] = self.name
        self.test = ""  # the one that this process is running, under pytest
        self._forks = 0
        self._project_paths: dict[str, str | None] = {}
        self._open = os.open
        os.register_at_fork(before=self._count_fork, after_in_child=self._become_child)

    def _take_rank(self, rank: int) -> None:
        """Every rank runs the whole program, and must ask the same of Legate. So the others are
        probed like the first, but nobody reads what they save or print."""
        if rank:
            self.folder += f"/rank-{rank}"
            self.plan.update(array_budget=0, partner=None)
            os.makedirs(self.folder, exist_ok=True)
        # Past the launcher, which would pass the output on too late to tell what came after what.
        streams = ("stdout", "stderr") if rank else ("stdout",)
        for number, name in enumerate(() if "NUMLIFT_PARENT" in os.environ else streams, 1):
            with open(f"{self.folder}/{name}", "ab") as file:
                os.dup2(file.fileno(), number)

    def _claim_name(self) -> str:
        """A name that the same process gets in every run."""
        words = ["-c"] if "--multiprocessing-fork" in sys.argv else sys.orig_argv[1:]
        stem = hashlib.sha256(repr(words).encode()).hexdigest()[:12]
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
    def converts_arrays(self) -> bool:
        """Whether code that was written for NumPy is running on another backend."""
        return self.is_redirected and self.backend != "numpy"

    def copy_of(self, real: str) -> str | None:
        """Where one of the project's own paths, free of links, is in the scratch copy."""
        if is_under(real, self.scratch):
            return real
        for root in self.roots:
            if is_under(real, root):
                return self.project + real[len(root.rstrip("/")) :]
        return None

    def project_path(self, filename: str) -> str | None:
        """A file's path from the project's root. None outside it, and in its environments."""
        if filename in self._project_paths:
            return self._project_paths[filename]
        copy = None if filename.startswith("<") else self.copy_of(os.path.realpath(filename))
        real = os.path.realpath(copy) if copy else ""
        found = os.path.relpath(real, self.project) if is_under(real, self.project) else None
        alias = self.plan["alias"]
        if alias and os.path.realpath(filename) in (alias, self.copy_of(alias)):
            found = self.plan["aliased"]
        if os.path.isabs(filename):
            self._project_paths[filename] = found
        return found

    def _append(self, name: str, data: bytes) -> None:
        # Opened each time, since programs close descriptors and workers die without warning.
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
        descriptor = self._open(f"{self.folder}/{name}", flags, 0o600)
        try:
            while data:
                data = data[os.write(descriptor, data) :]
        finally:
            os.close(descriptor)

    def report(self, event: str, **details: object) -> None:
        line = json.dumps({"event": event, "process": self.name, **details})
        self._append("events.jsonl", line.encode() + b"\n")

    def report_end(self, probe_seconds: float) -> None:
        try:
            with open("/proc/self/status", "rb") as file:
                peak = int(file.read().partition(b"VmHWM:")[2].split()[0]) * 1024
        except (OSError, IndexError):
            peak = 0
        self.report("ended", peak_bytes=peak, probe_seconds=0 if self.is_worker else probe_seconds)

    def report_exception(self, error: BaseException | None) -> None:
        """With the last of the project's own lines that it passed through."""
        trace, place = error and error.__traceback__, None
        while trace:
            path = self.project_path(trace.tb_frame.f_code.co_filename)
            # Cython's frames have relative names, of files that are nowhere.
            if path and os.path.isfile(os.path.join(self.project, path)):
                place = {"path": path, "line": trace.tb_lineno}
            trace = trace.tb_next
        if place:
            text = str(error).strip()
            # Legate's own errors begin with a banner.
            summary = (text.partition("LEGATE ERROR: #0 ")[2] or text).partition("\n")[0][:300]
            self.report("raised", message=f"{type(error).__name__}: {summary}", **place)

    def report_visit(self, **details: object) -> None:
        self._append("visits.jsonl", json.dumps(details).encode() + b"\n")

    def save(self, records: list[Record]) -> None:
        self._append(f"records-{self.name}", pickle.dumps(records, protocol=4))
