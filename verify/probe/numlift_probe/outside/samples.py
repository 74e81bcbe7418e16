"""Reduces runs to named numbers, for the test in verify/reproducibility/statistics.h."""

import enum
import itertools
import math
import os
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from numlift_probe.outside import formats, texts
from numlift_probe.outside.agreement import REDUCTION_RTOL, SINGLE, TF32_RTOL
from numlift_probe.outside.arrays import Arrays
from numlift_probe.outside.outputs import LEGATE_LOG
from numlift_probe.outside.runs import FinishedRun
from numlift_probe.outside.texts import NUMBER, is_float, last_place
from numlift_probe.outside.tolerance import Tolerance
from numlift_probe.snapshot import Snapshot, Store
from numlift_probe.values import Array, Leaves, Record, Scalar

_SMALL_ARRAY = 32  # up to here, each element is a number of its own
_PARTS = 8
_SAMPLE = 1 << 24
_MOST_NUMBERS = 4000  # of the results, and again of the state
_TABLE_LINES = 64  # more alike than this are taken as columns
_READ_LIMIT = 256 << 20


class Role(enum.IntEnum):
    """As SeriesRole."""

    RESULT = 0
    RESULT_BULK = 1
    STATE = 2
    STATE_BULK = 3
    DETAIL = 4
    FLAW = 5


class Number(NamedTuple):
    name: str
    value: float
    role: Role
    scale: float = 0.0
    last_digit: float = 0.0


def _of_scalar(name: str, value: complex, role: Role, last_digit: float = 0.0) -> Iterator[Number]:
    if isinstance(value, complex):
        yield from _of_scalar(f"the real part of {name}", value.real, role)
        yield from _of_scalar(f"the imaginary part of {name}", value.imag, role)
    # Larger whole numbers are hashes and generators' states.
    elif not isinstance(value, int) or abs(value) < 2**53:
        if math.isfinite(value):
            yield Number(name, float(value), role, 0.0, last_digit)
        if role is Role.RESULT:
            yield Number(f"whether {name} is finite", float(math.isfinite(value)), Role.FLAW)


def _of_bulk(name: str, values: Any, role: Role) -> Iterator[Number]:
    """Elements that are draws have nothing in common from run to run, but these do."""
    finite = values[np.isfinite(values)]
    yield Number(f"the share of {name} that is finite", finite.size / values.size, Role.DETAIL)
    if finite.size < _PARTS:
        return
    mean, spread = float(finite.mean()), float(finite.std())
    size, bulk = math.hypot(mean, spread), Role(role + 1)
    yield Number(f"the mean of {name}", mean, bulk, size)
    yield Number(f"the standard deviation of {name}", spread, bulk, size)
    thinned = finite[:: finite.size // 100_003 + 1]
    for percent, value in zip((5, 50, 95), np.percentile(thinned, (5, 50, 95)), strict=True):
        yield Number(f"the {percent}th percentile of {name}", float(value), Role.DETAIL, size)
    for number, part in enumerate(np.array_split(finite, _PARTS), 1):
        title = f"the mean of part {number} of {_PARTS} of {name}"
        yield Number(title, float(part.mean()), Role.DETAIL, size)
    steps = float(np.abs(np.diff(finite)).mean())
    yield Number(f"the mean step between neighbours in {name}", steps, Role.DETAIL, size)


def _of_values(name: str, values: Any, shape: tuple[int, ...], role: Role) -> Iterator[Number]:
    yield Number(f"the size of {name}", values.size, Role.DETAIL)
    if values.dtype.kind == "c":
        yield from _of_values(f"{name}.real", values.real, shape, role)
        yield from _of_values(f"{name}.imag", values.imag, shape, role)
    elif values.size <= _SMALL_ARRAY:
        for index, value in zip(np.ndindex(shape), values.tolist(), strict=True):
            yield from _of_scalar(f"{name}{list(index)}", value, role)
    else:
        # An odd step, since a power of two could keep to one column.
        step = values.size // _SAMPLE | 1
        yield from _of_bulk(name, np.asarray(values[::step], float), role)


def _of_text(name: str, data: bytes) -> Iterator[Number]:
    alike: dict[str, list[list[str]]] = {}
    for line in texts.split(data):
        tokens = [] if LEGATE_LOG.match(line.text) else texts.tokens(line.text)
        if words := [token for token in tokens if NUMBER.fullmatch(token)]:
            # By tokens, since NumPy pads an array's elements according to their values.
            form = " ".join("#" if NUMBER.fullmatch(token) else token for token in tokens)
            alike.setdefault(f'"{form[:100]}"', []).append(words)
    for title, lines in alike.items():
        width = min(map(len, lines))
        if len(lines) > _TABLE_LINES or width > _TABLE_LINES:
            is_table = width <= _SMALL_ARRAY
            columns = (
                [[w[i] for w in lines] for i in range(width)] if is_table else [_joined(lines)]
            )
            for place, column in enumerate(columns, 1):
                label = f"column {place} of the lines {title} in {name}"
                yield from _of_bulk(label, np.array(column, float), Role.RESULT)
            continue
        for count, words in enumerate(lines, 1):
            which = f" (time {count})" if count > 1 else ""
            for place, word in enumerate(words, 1):
                label = f"{f'number {place} of ' if width > 1 else ''}{title}{which} in {name}"
                digit = last_place(word) if is_float(word) and word[-1].isdigit() else 0.0
                yield from _of_scalar(label, float(word), Role.RESULT, digit)


def _joined(lines: list[list[str]]) -> list[str]:
    return list(itertools.chain.from_iterable(lines))


def _label(record: Record) -> str:
    where = f" in {record.owner}" if record.kind == "global" else f" {record.context}"
    return where.rstrip()


class _Reader:
    def __init__(self, run: FinishedRun, request: dict[str, Any]) -> None:
        self._run, self._request = run, request
        self._folder = run.folder + "/arrays"
        shared = request["partner"]["folder"] + "/arrays"
        self._arrays = Arrays([self._folder, shared], request["array_service"])
        self.unread: list[str] = []
        self._has_singles = False

    def rtol(self) -> float:
        """Within this a difference is rounding. Printed numbers do not tell their dtype."""
        if self._request["rtol"] is not None:
            return float(self._request["rtol"])
        if not self._has_singles:
            return REDUCTION_RTOL
        across = Tolerance(False, None, None, across=True).rounding("float32", 1)
        return TF32_RTOL if self._run.events["tf32"] else across

    def _of_leaves(self, name: str, where: str, leaves: Leaves, role: Role) -> Iterator[Number]:
        for path, leaf in leaves.items():
            label = name + path.removesuffix("[:]")
            self._has_singles |= getattr(leaf, "dtype", None) in SINGLE
            if isinstance(leaf, Scalar):
                yield from _of_scalar(label + where, leaf.value, role)
            elif isinstance(leaf, Array) and np.dtype(leaf.dtype).kind in "biufc":
                values = self._arrays.load(leaf)
                if values is None:
                    self.unread.append(f"{label} was over the cap on snapshots")
                else:
                    numbers = _of_values(label, values, leaf.shape, role)
                    yield from (n._replace(name=n.name + where) for n in numbers)

    def _of_file(self, name: str, path: str) -> Iterator[Number]:
        if name.endswith(".npy") and (array := formats.array_in_place(path)):
            yield from self._of_leaves(name, "", {"": array}, Role.RESULT)
        elif os.path.getsize(path) > _READ_LIMIT:
            self.unread.append(f"{name} is too large to read")
        elif not formats.is_picture(name):
            with open(path, "rb") as file:
                data = formats.decompressed(file.read())
            if formats.is_text(data):
                yield from _of_text(name, data)
                return
            value, store = formats.structured(data, name), Store(self._folder, math.inf)
            leaves = Snapshot(value, store, lambda cls: issubclass(cls, formats.Unloaded)).leaves
            yield from self._of_leaves(name, "", leaves, Role.RESULT)

    def results(self) -> Iterator[Number]:
        run = self._run
        for record in run.records.values():
            if record.kind == "result":
                yield from self._of_leaves(record.name, "", record.leaves, Role.RESULT)
        if not run.events["tests"]:
            streams = [f"stdout-{rank}" for rank in run.ranks] or ["stdout"]
            yield from _of_text("stdout", b"".join(map(run.output, streams)))
        for name, path in run.files(self._request["root"]).items():
            yield from self._of_file(name, path)

    def state(self) -> Iterator[Number]:
        changes = self._request["survey"]["changes"]
        dead = {(change["path"], name) for change in changes for name in change["dead_names"]}
        for kind in ("global", "figure", "test", "call"):
            for record in self._run.records.values():
                if record.kind == kind and (record.owner, record.name) not in dead:
                    yield from self._of_leaves(
                        record.name, _label(record), record.leaves, Role.STATE
                    )


def _distinct(numbers: list[Number], is_result: bool) -> Iterator[list[object]]:
    seen: Counter[str] = Counter()
    for number in numbers:
        seen[number.name] += 1
        name = number.name if seen[number.name] == 1 else f"{number.name} ({seen[number.name]})"
        if math.isfinite(number.value) and math.isfinite(number.scale + number.last_digit):
            yield [name, *number[1:], is_result]


def _sample(description: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    reader = _Reader(FinishedRun(description), request)
    results = list(itertools.islice(reader.results(), _MOST_NUMBERS + 1))
    if len(results) > _MOST_NUMBERS:
        reader.unread.append("it gives too many separate numbers to test: return them as arrays")
    unread = reader.unread[:1]
    state = list(itertools.islice(reader.state(), _MOST_NUMBERS))
    numbers = [*_distinct(results, True), *_distinct(state, False)]
    return {"numbers": numbers, "rtol": reader.rtol(), "unread": unread[0] if unread else None}


def answer(request: dict[str, Any]) -> dict[str, Any]:
    with np.errstate(all="ignore"):
        return {"samples": [_sample(run, request) for run in request["sampled"]]}
