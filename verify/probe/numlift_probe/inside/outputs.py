"""Saves what a user could observe of this process."""

import contextlib
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from types import FrameType, FunctionType, ModuleType
from typing import Any

from numlift_probe.contents import NAMED_FUNCTIONS
from numlift_probe.device import DeviceArrays
from numlift_probe.inside import mapped
from numlift_probe.inside.run import Run
from numlift_probe.inside.tally import Sampler, Tallies
from numlift_probe.paths import to_system
from numlift_probe.snapshot import Snapshot, Store
from numlift_probe.transfers import dtype_kind
from numlift_probe.values import Opaque, Record

_BYTES_PER_LEAF = 1000  # a leaf takes about as long to save as this much of an array


def _is_code(value: Any) -> bool:
    """Whether it was defined or imported. A closure was worked out."""
    cls = type(value)
    if cls is FunctionType:
        return "<locals>" not in value.__qualname__ or "__wrapped__" in vars(value)
    return issubclass(cls, ModuleType) or cls.__name__ in NAMED_FUNCTIONS


class OutputSaver:
    def __init__(self, run: Run) -> None:
        self.run = run
        # In an experiment, what would be saved goes here instead.
        self.diversion: Callable[[Record, object, Callable[[type], bool]], None] | None = None
        self.seconds = 0.0  # spent here, and so no cost of the program's
        partner = run.plan["partner"] and to_system(run.plan["partner"]) + "/arrays"
        self._store = Store(run.folder + "/arrays", run.plan["array_budget"], partner)
        self._store.locate = lambda array: mapped.locate(run, array)
        plugin = run.plan["cuda_plugin"]
        self._store.device = DeviceArrays(plugin, self._store.folder, partner, run.report)
        self._namespaces: dict[str, dict[str, Any]] = {}
        self._early_texts: dict[tuple[str, str], str] | None = None
        self._printed: dict[str, Sampler] = {}
        self._stepped: dict[tuple[int, str], Sampler] = defaultdict(Sampler)
        self._own_classes: dict[type, bool] = {}
        self.tallies = Tallies(run, self.is_own)
        self.clock: Callable[[], float] = time.perf_counter

    def register(self, path: str, namespace: dict[str, Any]) -> None:
        self._namespaces[path] = namespace

    def is_own(self, cls: type) -> bool:
        if cls not in self._own_classes:
            module = sys.modules.get(cls.__module__)
            filename = getattr(module, "__file__", None)
            own = module is None or (filename and self.run.project_path(filename))
            self._own_classes[cls] = bool(own)
        return self._own_classes[cls]

    def record(self, blank: Record, value: object, sampler: Sampler | None = None) -> Record:
        if self.diversion:
            self.diversion(blank, value, self.is_own)
            return blank
        start, seen = self.clock(), self._store.bytes_seen
        snapshot = Snapshot(value, self._store, self.is_own)
        if sampler:
            sampler.cost += self._store.bytes_seen - seen + _BYTES_PER_LEAF * len(snapshot.leaves)
        self.seconds += self.clock() - start
        return blank._replace(leaves=snapshot.leaves, cut_short=snapshot.cut_short)

    def blank(self, kind: str, owner: str, occasion: object, place: str = "") -> Record:
        return Record(kind, owner, self.run.name, f"{self.run.test} {occasion}", "", "", place, {})

    def project_frames(self) -> Iterator[tuple[str, FrameType]]:
        frame: FrameType | None = sys._getframe()
        while frame:
            if path := self.run.project_path(frame.f_code.co_filename):
                yield path, frame
            frame = frame.f_back

    def place(self) -> str:
        return next((f"{path}:{frame.f_lineno}" for path, frame in self.project_frames()), "")

    def _project_namespaces(self) -> dict[str, dict[str, Any]]:
        found = {}
        for module in list(sys.modules.values()):
            if type(module) is ModuleType and isinstance(name := vars(module).get("__file__"), str):
                may_be_own = name.endswith(".py") and "-packages/" not in name
                if may_be_own and (path := self.run.project_path(name)):
                    found[path] = vars(module)
        return found | self._namespaces

    def _globals(self) -> Iterator[tuple[str, str, object]]:
        for path, namespace in self._project_namespaces().items():
            for name, value in list(namespace.items()):
                if name.isidentifier() and not name.startswith("__") and not _is_code(value):
                    yield path, name, value

    def reach(self, mark: str) -> None:
        self.run.report("reached", mark=mark)
        if self._early_texts is None:
            self._early_texts = {(p, n): v for p, n, v in self._globals() if type(v) is str}

    def printing(self, owner: str, place: str, value: Any) -> Any:
        """Saves floats on their way into a format, which may round a difference away."""
        members = value if type(value) is tuple else (value,)
        for index, member in enumerate(members):
            if type(member) is float or dtype_kind(member) == "f":
                sampler = self._printed.setdefault(f"{owner} {index}", Sampler(sparse=True))
                if not self.run.is_worker and sampler.is_due():
                    blank = self.blank("printed", f"{owner} {index}", sampler.count, place)
                    record = self.record(blank._replace(name="a printed value"), member, sampler)
                    self.run.save([record])
        return value

    def stepping(self, loop: int, looks: dict[str, Callable[[], object]]) -> None:
        """Saves a sample of what the steps so far have made of a loop's variables."""
        for name, look in looks.items():
            sampler = self._stepped[loop, name]
            if not self.run.is_worker and sampler.is_due():
                # It may have no value yet.
                with contextlib.suppress(Exception):
                    blank = self.blank("step", f"loop {loop}", sampler.count - 1)
                    self.run.save([self.record(blank._replace(name=name), look(), sampler)])

    def _final_globals(self) -> Iterator[Record]:
        for path, name, value in self._globals():
            early = self._early_texts
            is_early = type(value) is str and (early is None or early.get((path, name)) == value)
            blank = self.blank("global", path, "", path)
            blank = blank._replace(name=name, context="at exit", is_early=is_early)
            record = self.record(blank, value)
            if not isinstance(record.leaves.get(""), Opaque):
                yield record

    def _uses_datetime(self) -> bool:
        """Its clock cannot be watched, so importing it counts as reading one."""
        held = (value for names in self._project_namespaces().values() for value in names.values())
        datetime = sys.modules.get("datetime")
        clocks = (datetime, datetime.datetime, datetime.date) if datetime else ()
        return any(value is clock for value in held for clock in clocks)

    def finish(self) -> None:
        if not self.run.is_worker:
            self.run.save(list(self._final_globals()))
            if self._uses_datetime():
                self.run.report("clock")
                self.run.report("own clock")

    def save_callers(self) -> None:
        """For a run that stops early: what the functions on the stack have gathered so far."""
        for depth, (path, frame) in enumerate(self.project_frames()):
            function = frame.f_code.co_name
            blank = self.blank("local", f"{path}:{function}", depth, f"{path}:{frame.f_lineno}")
            is_changed = any(name.endswith(function) for name in self.run.probes["functions"])
            held = {} if function == "<module>" or is_changed else dict(frame.f_locals)
            records = (
                self.record(blank._replace(name=name, context=f"in {function}()"), value)
                for name, value in held.items()
                if not isinstance(value, int | float | str)
            )
            self.run.save(list(records))
