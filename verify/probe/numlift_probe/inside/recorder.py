"""Answers watches: what each operand looked like in each visit. See rewrite/analysis/observation.h.

This is the hot path of a recording. An operand is reduced to a `look`, a tuple that is quick to
make and to hash, and only a visit that has not been seen before is turned into a report.
"""

import sys
from collections.abc import Callable
from typing import Any

from numlift_probe.inside import peek
from numlift_probe.inside.patience import Patience
from numlift_probe.inside.run import Run

VISIT_LIMIT = 2000
_THOROUGH = 256  # visits that a sample takes before it passes any over, and rounds of each
_STRIDE = 251  # a prime, so that it does not fall in step with a cycle of inputs
_NUMBERS_LIMIT = 64
_OWNER_LIMIT = 8
_OVERLAP_EFFORT = 10_000

Look = tuple[Any, ...]
# For each pair that shares memory: their places, and whether they are the very same view.
Relations = tuple[tuple[int, int, bool], ...]

_NOTHING: Look = ("nothing",)
_OPAQUE: Look = ("opaque",)
_PLAIN_TYPES = {kind: (kind.__name__,) for kind in (bool, int, float, complex, list, tuple)}
_WRITEABLE, _C_CONTIGUOUS = 0x400, 0x1


def _look_of_other(value: Any) -> Look:
    if type(value) in _PLAIN_TYPES:
        return _PLAIN_TYPES[type(value)]
    if peek.numpy_kind(value):
        return ("numpy scalar", value.dtype)
    generator = getattr(sys.modules.get("numpy.random"), "Generator", None)
    return ("generator",) if type(value) is generator else ("other",)


def _numbers(value: Any) -> tuple[int, ...] | None:
    items = value if type(value) in (tuple, list) else (value,)
    if len(items) > _NUMBERS_LIMIT or not all(map(peek.is_integer, items)):
        return None
    numbers = tuple(map(int, items))
    return numbers if all(-(2**63) <= number < 2**63 for number in numbers) else None


def _describe(look: Look) -> dict[str, object]:
    if look[0] == "numbers":
        return {**_describe(look[1]), "numbers": look[2]}
    if look[0] == "numpy scalar":
        return {"type": look[0], "dtype": str(look[1])}
    if look[0] != "array":
        return {"type": look[0]}
    _, dtype, shape, strides, flags = look
    steps = [stride for stride, extent in zip(strides, shape, strict=True) if extent != 1]
    return {
        "type": "array",
        "dtype": str(dtype),
        "shape": shape,
        "writable": bool(flags & _WRITEABLE),
        "contiguous": bool(flags & _C_CONTIGUOUS),
        "row_order": 0 in shape
        or (all(step > 0 for step in steps) and steps == sorted(steps, reverse=True)),
    }


def _sharing(a: Any, b: Any) -> bool | None:
    """True for the same view, False for any other overlap, None for none."""
    if a is b:
        return True
    numpy = sys.modules["numpy"]
    if not numpy.may_share_memory(a, b):
        return None
    same_layout = a.shape == b.shape and a.strides == b.strides and a.itemsize == b.itemsize
    if same_layout and a.__array_interface__["data"][0] == b.__array_interface__["data"][0]:
        return True
    try:
        return False if numpy.shares_memory(a, b, max_work=_OVERLAP_EFFORT) else None
    except (numpy.exceptions.TooHardError, OverflowError):
        return False


class Visit:
    """One visit in one frame. It goes in rounds: a round ends when an operand comes up again.

    Each different round is one way in which the visit is kept, so operands that change together,
    as in an inner loop, are reported together.
    """

    __slots__ = (
        "arrays",
        "changed",
        "looks",
        "noted",
        "owners",
        "rest",
        "settled",
        "watch",
        "ways",
    )

    def __init__(self, watch: "Watch") -> None:
        self.watch = watch
        self.looks = [_NOTHING] * watch.size
        self.arrays: dict[int, Any] = {}  # held, so that no other array can take their address
        self.noted = 0  # bits: the operands of this round
        self.changed = True
        self.settled = False
        self.rest = 0  # once a sample has had enough of it: notes until the next look at the time
        self.ways: dict[tuple[tuple[Look, ...], Relations], None] = {}
        self.owners: dict[int, dict[int, Any]] = {}

    def note(self, index: int, value: Any) -> Any:
        if self.rest > 1:
            self.rest -= 1
            return value
        watch = self.watch
        if self.noted >> index & 1 and not self.rest and watch.open:
            self._end_round()
        if self.rest or not watch.open:
            self.rest = _STRIDE
            watch.check_patience()
            return value
        self.noted |= 1 << index
        if type(value) is watch.ndarray:
            look: Look = ("array", value.dtype, value.shape, value.strides, value.flags.num)
            if watch.wants_overlap[index] and self.arrays.get(index) is not value:
                self.arrays[index] = value
                self.changed = True
        else:
            look = self._look_slowly(index, value)
        if look != self.looks[index]:
            self.looks[index] = look
            self.changed = True
        return value

    def _look_slowly(self, index: int, value: Any) -> Look:
        watch = self.watch
        watch.ndarray = ndarray = getattr(sys.modules.get("numpy"), "ndarray", None)
        if watch.wants_overlap[index]:
            self.changed = True
            self.arrays.pop(index, None)
            if ndarray and issubclass(type(value), ndarray):
                self.arrays[index] = ndarray.view(value, ndarray)
        if type(value) is ndarray:
            return ("array", value.dtype, value.shape, value.strides, value.flags.num)
        self.settled |= watch.must_be_array[index]
        look = _look_of_other(value)
        numbers = _numbers(value) if watch.wants_number[index] else None
        return look if numbers is None else ("numbers", look, numbers)

    def peek(self, index: int, evaluate: Callable[[], object]) -> None:
        if self.rest or not self.watch.open:
            return
        try:
            value = evaluate()
        except NameError:
            return
        except Exception:
            self.looks[index] = _OPAQUE
            self.arrays.pop(index, None)
            self.changed = True
            self.settled |= self.watch.must_be_array[index]
        else:
            self.note(index, value)

    def _relations(self) -> Relations:
        found = []
        earlier: list[tuple[int, Any]] = []
        for i, a in self.arrays.items():
            for j, b in earlier:
                # Two arrays that each own their memory are the common case, and the cheap one.
                apart = a.base is None and b.base is None and a is not b
                if not apart and (same := _sharing(a, b)) is not None:
                    found.append((j, i, same))
            earlier.append((i, a))
        return tuple(found)

    def _end_round(self) -> None:
        self.noted = 0
        if self.changed:
            self.changed = False
            self.ways[tuple(self.looks), self._relations()] = None
            if _NOTHING in self.looks:
                self._remember_owners()
        if self.settled or len(self.ways) > VISIT_LIMIT:
            self.watch.stop(self)
        elif self.watch.has_enough_rounds(self):
            self.finish()
            self.rest = 1

    def _remember_owners(self) -> None:
        """Keeps enough to tell whether an operand that comes later overlaps these."""
        for index, array in self.arrays.items():
            owners = self.owners.setdefault(index, {})
            owner = array.base if type(array.base) is type(array) else array
            if len(owners) <= _OWNER_LIMIT:
                owners[id(owner)] = owner

    def _late_relations(self, late: list[int], last: Relations) -> Relations:
        """How operands that a round lacked relate to its own, erring towards overlap."""
        found = [pair for pair in last if pair[0] in late or pair[1] in late]
        for i in set(late) & self.arrays.keys():
            for j in self.owners.keys() - set(late):
                owners = list(self.owners[j].values())
                if len(owners) == 1 and owners[0] is self.arrays.get(j):
                    continue
                touched = (_sharing(self.arrays[i], owner) is not None for owner in owners)
                if len(owners) > _OWNER_LIMIT or any(touched):
                    found.append((j, i, False))
        return tuple(found)

    def finish(self) -> None:
        watch = self.watch
        if self.rest or not watch.open:
            return
        last = self._relations() if len(self.arrays) > 1 else ()
        # Nearly every visit is like the one before, and comparing is quicker than hashing.
        if not self.ways and (self.looks, last) == watch.latest:
            return
        watch.latest = self.looks.copy(), last
        looks = tuple(self.looks)
        later = looks
        for way, relations in reversed(self.ways):
            late = [i for i, look in enumerate(way) if look is _NOTHING]
            later = tuple(later[i] if i in late else look for i, look in enumerate(way))
            watch.keep(later, relations + self._late_relations(late, last))
        if (looks, last) not in watch.kept:
            watch.keep(looks, last)
        if self.settled:
            watch.stop(None)


class _NoVisit:
    """Stands in before a frame first reaches the anchor."""

    def note(self, _index: int, value: Any) -> Any:
        return value

    def peek(self, _index: int, _evaluate: object) -> None:
        pass

    def finish(self) -> None:
        pass


NO_VISIT = _NoVisit()


class Watch:
    """With `patience` it takes a sample of the visits, and otherwise all."""

    def __init__(
        self, run: Run, number: int, operands: list[dict[str, Any]], patience: Patience | None
    ) -> None:
        self._run = run
        self._patience = patience
        self._visits = self._rounds = self._skipped = 0
        self._newest: Visit | None = None
        self._number = number
        self.size = len(operands)
        self.wants_number = [operand["wants_number"] for operand in operands]
        self.wants_overlap = [operand["wants_overlap"] for operand in operands]
        self.must_be_array = [operand["must_be_array"] for operand in operands]
        self._entries = [i for i, operand in enumerate(operands) if operand["entry"] is not None]
        self.ndarray: Any = None
        self.open = True
        self.kept: set[tuple[tuple[Look, ...], Relations]] = set()
        self.latest: tuple[list[Look], Relations] | None = None
        self.visit: Visit | _NoVisit = NO_VISIT  # for a scope that cannot hold it in a local

    def check_patience(self) -> None:
        if self._patience:
            self._patience.check()

    def has_enough_rounds(self, visit: Visit) -> bool:
        """An operand that has not come up yet is waited for, though not for ever."""
        self._rounds += 1
        limit = _THOROUGH * _STRIDE if _NOTHING in visit.looks else _THOROUGH
        return bool(self._patience) and self._rounds > limit

    def has_example(self) -> bool:
        return not self.open or bool(
            self.kept or (self._newest and _NOTHING not in self._newest.looks)
        )

    def finish(self) -> None:
        (self._newest or self.visit).finish()

    def begin(self, previous: Visit | _NoVisit, *entries: Callable[[], object]) -> Visit | _NoVisit:
        if previous is not NO_VISIT:
            previous.finish()
        if self._skipped:
            self._skipped -= 1
            return NO_VISIT
        self._visits, self._rounds = self._visits + 1, 0
        if self._patience:
            self._skipped = _STRIDE - 1 if self._visits > _THOROUGH else 0
            self._patience.check()
        if type(previous) is Visit and not previous.ways and not previous.rest:
            visit = previous
            visit.looks, visit.noted, visit.changed = [_NOTHING] * self.size, 0, True
            visit.arrays.clear()
        else:
            visit = Visit(self)
        self._newest = visit if self._patience else None
        if entries:
            for place, index in enumerate(self._entries):
                visit.peek(index, entries[place])
        return visit

    def keep(self, looks: tuple[Look, ...], relations: Relations) -> None:
        if not self.open or (looks, relations) in self.kept:
            return
        if len(self.kept) >= VISIT_LIMIT:
            self.stop(None)
            return
        self.kept.add((looks, relations))
        if self._patience:
            self._patience.renew()
        shared: list[tuple[set[int], set[int]]] = [(set(), set()) for _ in looks]
        for i, j, same in relations:
            shared[i][same].add(j)
            shared[j][same].add(i)
        operands = [
            {**_describe(look), "overlaps": sorted(other), "same_view": sorted(same - other)}
            for look, (other, same) in zip(looks, shared, strict=True)
        ]
        self._run.report_visit(watch=self._number, operands=operands)

    def stop(self, last: Visit | None) -> None:
        if last:
            last.finish()
        if self.open:
            self.open = False
            self._run.report_visit(watch=self._number, incomplete=True)
