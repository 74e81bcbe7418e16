"""What one finished run left in its folder."""

import contextlib
import functools
import json
import os
import pickle
from collections import Counter, defaultdict
from typing import Any

from numlift_probe.outside import texts
from numlift_probe.outside.leaves import is_finite
from numlift_probe.outside.texts import Line
from numlift_probe.paths import from_system
from numlift_probe.values import Record

Key = tuple[str, str, str, str, str]

_ORDER = {
    "inner": 0,
    "call": 0,
    "figure": 1,
    "test": 2,
    "result": 2,
    "shown": 2,
    "local": 3,
    "global": 3,
    "count": 4,
    "printed": 4,
}
_BY_PRODUCTS = (".hypothesis", ".benchmarks")


def _read_records(path: str) -> list[Record]:
    records = []
    with open(path, "rb") as file:
        try:
            while True:
                records += pickle.load(file)
        except (EOFError, pickle.UnpicklingError):  # a worker may be ended in mid-write
            return records


class FinishedRun:
    def __init__(self, description: dict[str, Any]) -> None:
        self.folder: str = description["folder"]
        self.failure: str | None = description["failure"]
        self.last_words: str | None = description["output"]
        self.failed_at: str | None = description["failed_at"]
        self.events: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for line in self.output("events.jsonl").splitlines():
            with contextlib.suppress(ValueError):  # a process may be ended in mid-write
                event = json.loads(line)
                self.events[event["event"]].append(event)
        self.reached = {event["mark"] for event in self.events["reached"]}

    def output(self, name: str) -> bytes:
        try:
            with open(os.path.join(self.folder, name), "rb") as file:
                return file.read()
        except FileNotFoundError:
            return b""

    @functools.cached_property
    def ranks(self) -> list[int]:
        """Those that an MPI launcher started, if there were several."""
        found = {event["rank"] for event in self.events["started"]} - {None}
        return sorted(found) if len(found) > 1 else []

    def without_ranks(self, lines: list[Line], stream: str) -> tuple[list[Line], int]:
        """What is left of a launcher's output without the lines that its ranks printed, in an order
        that does not depend on which came first. Also how many of those lines it lacks."""
        outputs = (self.output(f"{stream}-{rank}") for rank in self.ranks)
        theirs = Counter(line.text for output in outputs for line in texts.split(output))
        rest = []
        for line in lines:
            theirs[line.text] -= 1
            rest += [line] if theirs[line.text] < 0 else []
        return sorted(rest, key=lambda line: line.text), (+theirs).total()

    def characters_beyond_ranks(self, stream: str) -> Counter[int]:
        theirs = b"".join(self.output(f"{stream}-{rank}") for rank in self.ranks)
        return Counter(self.output(stream)) - Counter(theirs)

    def idle_marks(self) -> set[str]:
        idle, busy = ({e["mark"] for e in self.events[name]} for name in ("no effect", "effect"))
        return idle - busy

    def reached_elsewhere(self, process: str) -> set[str]:
        return {event["mark"] for event in self.events["reached"] if event["process"] != process}

    def inner_calls(self, function: str) -> dict[str, int]:
        """How often changed code called it, by test or else by process."""
        found: Counter[str] = Counter()
        for event in self.events["inner calls"]:
            found[event["test"] or event["process"]] += event["counts"].get(function, 0)
        return +found

    def passes(self, loop: int) -> int:
        return sum(event["counts"][loop] for event in self.events["passes"])

    @functools.cached_property
    def records(self) -> dict[Key, Record]:
        """In the order in which a difference is best explained."""
        names = sorted(name for name in os.listdir(self.folder) if name.startswith("records-"))
        every = [r for name in names for r in _read_records(os.path.join(self.folder, name))]
        found: dict[Key, Record] = {}
        ambiguous = set()
        for record in sorted(every, key=lambda record: _ORDER[record.kind]):
            # Unless it starts with a space, the occasion names a test or the call's inputs.
            process = record.process if record.occasion.startswith(" ") else ""
            key = (record.kind, record.owner, process, record.occasion, record.name)
            first = found.setdefault(key, record)
            if first is not record and repr(first.leaves) != repr(record.leaves):
                ambiguous.add(key)  # workers' calls with equal inputs, which cannot be paired
        return {key: record for key, record in found.items() if key not in ambiguous}

    def not_finite(self, root: str) -> list[str]:
        """Names for whatever it made that holds NaN or infinity."""
        records = self.records.values()
        found = {
            f"{r.owner} {r.name}" for r in records if not all(map(is_finite, r.leaves.values()))
        }
        if not self.events["tests"] and texts.has_nan(
            self.output("stdout").decode(errors="replace")
        ):
            found.add("stdout")
        # NumPy's warning is all there is to go by for values that are only written to files.
        if self.files(root) and b"RuntimeWarning: " in self.output("stderr"):
            found.add("a warning")
        return sorted(found)

    def files(self, root: str) -> dict[str, str]:
        """The files that it wrote, from the name to show to where they are now."""
        top = os.path.join(self.folder, "files")
        found = {}
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(name for name in folders if name not in _BY_PRODUCTS)
            for name in sorted(name for name in names if not name.startswith(".coverage")):
                path = os.path.join(folder, name)
                found[from_system(path[len(top) :]).removeprefix(root.rstrip("/") + "/")] = path
        return found
