"""Keeps a digest and a few sums of every call, in C, since only some calls can be saved in full.
Where two runs' tallies differ by more than rounding, the judge asks for those calls."""

import array
import collections
import enum
import functools
import hashlib
import io
import numbers
import os
import sys
from collections.abc import Callable
from typing import Any

from numlift_probe import contents, snapshot
from numlift_probe.inside.run import Run
from numlift_probe.transfers import backend_of, on_host

_EAGER_COUNT = 200
_EAGER_BYTES = 128 << 20
# As in verify/tally/walk.c.
_NOTHING, _BOOL, _INT, _FLOAT, _COMPLEX, _TEXT, _ARRAY, _TUPLE, _LIST, _DICT = range(10)
_KINDS = {
    bool: _BOOL,
    int: _INT,
    float: _FLOAT,
    complex: _COMPLEX,
    str: _TEXT,
    bytes: _ARRAY,
    bytearray: _ARRAY,
    tuple: _TUPLE,
    list: _LIST,
    dict: _DICT,
}

# Takes a call's number, whether it is saved, its result, and its arguments' names and values.
Add = Callable[[int, bool, object, tuple[str, ...], tuple[object, ...]], object]


class Sampler:
    """Picks every occasion at first, then ever fewer. Two runs that agree pick the same ones."""

    def __init__(self, sparse: bool = False) -> None:
        self.count = 0
        self.next = 1
        self.cost = _EAGER_BYTES * 7 // 8 if sparse else 0

    def is_due(self) -> bool:
        self.count += 1
        if self.count < self.next:
            return False
        if self.cost > _EAGER_BYTES:
            self.next = 4 ** ((self.count.bit_length() + 1) // 2)
        else:
            self.next = self.count + 1 + (self.count // 10 if self.count >= _EAGER_COUNT else 0)
        return True


def _plain_array(values: Any) -> object:
    dtype = values.dtype
    if dtype.names:
        return {name: values[name] for name in dtype.names}
    if dtype.kind in "mM":
        return values.astype("int64")
    if dtype.kind in "fc":
        return values.astype({"e": "f", "g": "d", "G": "D"}.get(dtype.char, dtype.char))
    return values.tolist()


def _array_subclass(values: Any) -> object:
    return snapshot.subclass_contents(sys.modules["numpy"], values)


class _Readers(dict[type, Any]):
    """By type: how the library is to read a value, or what gives it something that it can."""

    def __init__(self, is_own: Callable[[type], bool]) -> None:
        super().__init__({type(None): _NOTHING, **_KINDS})
        self._is_own = is_own

    def __missing__(self, cls: type) -> Any:
        return self.setdefault(cls, self._reader_of(cls))

    def _reader_of(self, cls: Any) -> Any:
        numpy = sys.modules.get("numpy")
        if kind := next((kind for base, kind in _KINDS.items() if issubclass(cls, base)), None):
            return kind
        if numpy and issubclass(cls, numpy.ndarray | numpy.generic):
            is_plain = cls in (numpy.ndarray, numpy.memmap) or issubclass(cls, numpy.generic)
            return _ARRAY if is_plain else _array_subclass
        if hasattr(cls, "__cuda_ndarray__") or cls.__name__ == "FakeCUDAArray":
            return cls.copy_to_host
        if issubclass(cls, collections.deque | array.array):
            return list
        if issubclass(cls, set | frozenset):
            return lambda members: sorted(map(snapshot.key_text, members))
        if issubclass(cls, range | slice | enum.Enum | numbers.Number):
            return repr
        if contents.is_shown_as_text(cls):
            return str
        if cls is io.StringIO:
            return cls.getvalue
        reader = contents.reader_of(cls, self._is_own)
        if reader is contents.attributes and not any("__slots__" in vars(b) for b in cls.__mro__):
            return vars
        return lambda value: on_host(value) if backend_of(value) else reader(value)


class Tallies:
    """This process's. The library is loaded only once something comes for the second time."""

    def __init__(self, run: Run, is_own: Callable[[type], bool]) -> None:
        self._run = run
        self._readers = _Readers(is_own)
        self._library: Any = None
        self._digest: Any = None
        self._is_started = self._has_failed = False
        os.register_at_fork(after_in_child=self._leave_parents_file)

    def _leave_parents_file(self) -> None:
        self._is_started = False
        if self._library:
            self._library.tally_stop()

    def _load(self) -> None:
        import ctypes

        library = ctypes.PyDLL(f"{self._run.scratch}/probe/tally.so")
        library.tally_start.argtypes = ctypes.c_char_p, *[ctypes.py_object] * 3
        library.tally_series.argtypes = ctypes.c_uint64, ctypes.c_bool
        library.tally_series.restype = library.tally_digester.restype = ctypes.py_object
        library.tally_seconds.restype = ctypes.c_double
        self._library, self._digest = library, library.tally_digester()

    def _is_ready(self) -> bool:
        if self._is_started or self._has_failed:
            return self._is_started
        # What there is time for differs from rank to rank, and all must ask the same of Legate.
        if self._run.plan["launched"]:
            self._fail("the ranks of a launcher keep no tallies")
            return False
        try:
            if not self._library:
                self._load()
        except (ImportError, OSError) as error:
            self._fail(f"numlift's library for that did not load ({error})")
            return False
        path = os.fsencode(f"{self._run.folder}/tallies-{self._run.name}-{os.getpid()}")
        self._library.tally_start(path, self._readers, _plain_array, str)
        self._is_started = True
        return True

    def _fail(self, reason: str) -> None:
        if not self._has_failed:
            self._has_failed = True
            self._run.report("untallied", reason=reason)

    def seconds(self) -> float:
        return float(self._library.tally_seconds()) if self._is_started else 0

    def digest(self, value: object, is_sampled: bool) -> int:
        """0 if there is no library."""
        return int(self._digest(value, is_sampled)) if self._is_ready() else 0

    def adder(self, series: "Series") -> Add:
        if self._run.is_copy or not self._is_ready():
            return lambda *_: None
        self._run.report("tally", series=series.id, owner=series.owner, pooled=series.is_pooled)
        add: Add = self._library.tally_series(series.id, series.is_pooled)
        return add

    def series(self, owner: str, is_pooled: bool = False) -> "Series":
        return Series(self, self._run, owner, is_pooled)


class Series(Sampler):
    """The calls of one function, or the figures. Those of a pool are known by their inputs."""

    def __init__(self, tallies: Tallies, run: Run, owner: str, is_pooled: bool) -> None:
        super().__init__()
        self.owner = owner
        self.is_pooled = is_pooled
        self.add: Add = self._add_first
        self._tallies = tallies
        self._name = f"{owner} {is_pooled or run.test or run.name}"
        self._all_wanted = run.probes.get("wanted", ())
        self.wants_any = bool(self._all_wanted) and bool(self._wanted)

    @functools.cached_property
    def id(self) -> int:
        digest = hashlib.sha256(self._name.encode(errors="replace")).digest()
        return int.from_bytes(digest[:7], "big")

    @functools.cached_property
    def _wanted(self) -> list[dict[str, Any]]:
        return [calls for calls in self._all_wanted if calls["series"] == self.id]

    def wanted(self, number: int) -> tuple[str, ...]:
        """What the judge asked for of this call: how arguments' names begin, or "" for none."""
        return tuple(w["argument"] for w in self._wanted if w["first"] <= number <= w["last"])

    def _add_first(self, number: int, is_saved: bool, *call: Any) -> object:
        """The first call is saved in any case, and many a function has no other."""
        if number == 1 and not self.is_pooled:
            return None
        self.add = self._tallies.adder(self)
        return self.add(number, is_saved, *call)
