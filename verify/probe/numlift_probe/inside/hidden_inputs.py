"""Other inputs for a call, each with something that its real ones lack."""

import itertools
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from numlift_probe.inside.arguments import Numbers
from numlift_probe.inside.structure import is_even

AS_GIVEN = "as given"

_ARRAY_LIMIT = 4
_SIDE_LIMIT = 6
_GHOSTS = (0, 1, -1, 2, -2)
_GROWTH_LIMIT = 1e4
_FOR_NAN = re.compile(r"nan.+|isnan|isfinite|masked_invalid")
_FOR_SIGNS = re.compile(r"f?abs(olute)?|(copy)?sign|floor|where|maximum|clip")


class Outcome(NamedTuple):
    """Of one call."""

    failure: str | None
    result: Numbers
    afterwards: Numbers  # what its arguments and globals hold
    changed: list[str]  # the paths of those that it wrote to

    def outputs(self) -> list[Any]:
        written = (self.afterwards[path] for path in self.changed)
        return [np.asarray(value) for value in (*self.result.values(), *written)]

    def floats(self) -> list[Any]:
        return [values for values in self.outputs() if values.dtype.kind in "fc"]

    def lost(self) -> int:
        return sum(int((~np.isfinite(values)).sum()) for values in self.floats())

    def largest(self) -> float:
        sizes = (np.abs(v[np.isfinite(v)]).max(initial=0) for v in self.floats())
        return min(float(max(sizes, default=0)), sys.float_info.max)


Test = Callable[[list[Outcome], Outcome], bool]


def _stays_finite(outcomes: list[Outcome], control: Outcome) -> bool:
    """A singular system may also give numbers that are finite, huge and arbitrary."""
    limit = _GROWTH_LIMIT * control.largest() or math.inf
    return all(one.lost() <= control.lost() and one.largest() <= limit for one in outcomes)


class Case(NamedTuple):
    name: str
    variants: list[Numbers]
    # What it has that the real inputs lack, and whether an exception is then a wrong answer.
    traits: dict[str, bool]
    control: str = AS_GIVEN  # the case that it differs from in nothing else
    is_handled: Test = _stays_finite
    # For an input that may well be out of bounds: the function's names that could be meant for it.
    # Finite values are then compared only if the new code has dropped one of these.
    handlers: list[str] | None = None
    in_any_order: bool = False  # ties may be broken either way


def _arrays(numbers: Numbers, kinds: str) -> Numbers:
    arrays = ((p, v) for p, v in numbers.items() if type(v) is np.ndarray and v.size > 2)
    return {path: values for path, values in arrays if values.dtype.kind in kinds}


def _with(values: Any, place: Any, element: object) -> Any:
    values = values.copy("K")
    values[place] = element
    return values


def _by_length(arrays: Numbers) -> list[Numbers]:
    groups: dict[int, Numbers] = defaultdict(dict)
    for path, values in arrays.items():
        groups[len(values)][path] = values
    return [group for length, group in groups.items() if length > 2][:_ARRAY_LIMIT]


def _repeated(trait: str, group: Numbers, is_handled: Test) -> Case:
    """In all of them at once, since together they may make up one index or one point."""
    middle = len(next(iter(group.values()))) // 2
    changes = {path: _with(values, middle, values[middle - 1]) for path, values in group.items()}
    name = f"{trait} in {', '.join(group)}"
    return Case(name, [changes], {name: True}, is_handled=is_handled, in_any_order=True)


def _accumulates(outcomes: list[Outcome], control: Outcome) -> bool:
    ours, theirs = ([v.sum() for v in one.outputs()] for one in (outcomes[0], control))
    return len(ours) == len(theirs) and bool(np.allclose(ours, theirs, 1e-6, 0))


def _repeated_indices(numbers: Numbers) -> Iterator[Case]:
    for group in _by_length(_arrays(numbers, "iu")):
        # Code may count on a permutation or a range being one, unless it adds up whatever it gets.
        is_range = any(v.ndim == 1 and is_even(np.sort(v).astype(float)) for v in group.values())
        yield _repeated("a repeated index", group, _accumulates if is_range else _stays_finite)


def _repeated_points(numbers: Numbers) -> Iterator[Case]:
    """Not a matrix's rows, which would make it singular."""
    arrays = _arrays(numbers, "f").items()
    points = {p: v for p, v in arrays if v.size <= 3 * len(v) and v.shape[1:] != v.shape[:1]}
    return (_repeated("a repeated value", group, _stays_finite) for group in _by_length(points))


def _contains_nan(size: int) -> Test:
    """Where the original lets it spread, nobody can mind how far."""

    def test(outcomes: list[Outcome], _: Outcome) -> bool:
        return all((~np.isfinite(v)).sum() <= (v.size == size) for v in outcomes[0].floats())

    return test


def _finite_arrays(numbers: Numbers) -> list[tuple[str, Any]]:
    arrays = _arrays(numbers, "f").items()
    return [(path, values) for path, values in arrays if np.isfinite(values).all()][:_ARRAY_LIMIT]


def _nans(numbers: Numbers, handlers: list[str]) -> Iterator[Case]:
    for path, values in _finite_arrays(numbers):
        middle = tuple(extent // 2 for extent in values.shape)
        name, changes = f"a NaN in {path}", {path: _with(values, middle, np.nan)}
        is_handled = _contains_nan(values.size)
        yield Case(name, [changes], {name: True}, is_handled=is_handled, handlers=handlers)


def _zeros_and_negatives(numbers: Numbers, handlers: list[str]) -> Iterator[Case]:
    for path, values in _finite_arrays(numbers):
        # In place of the smallest, so that what was sorted still is.
        least = np.unravel_index(np.abs(values).argmin(), values.shape)
        if values.min() >= 0 and values.any():
            name, element = f"a negative value in {path}", -np.median(values[values > 0])
            yield Case(
                name, [{path: _with(values, least, element)}], {name: True}, handlers=handlers
            )
        if values.all():
            name = f"a zero in {path}"
            yield Case(name, [{path: _with(values, least, 0)}], {name: True}, handlers=[])


def _negative_scalars(numbers: Numbers, handlers: list[str]) -> Iterator[Case]:
    positive = [path for path, value in numbers.items() if isinstance(value, float) and value > 0]
    for path in positive[:_ARRAY_LIMIT]:
        name = f"{path} negative"
        yield Case(name, [{path: -numbers[path]}], {name: False}, handlers=handlers)


class _Side(NamedTuple):
    """An integer, or one axis of arrays that keep their shapes alike."""

    paths: tuple[str, ...]
    axis: int | None
    extent: int


def _sides(numbers: Numbers) -> list[_Side]:
    whole = [(p, v) for p, v in numbers.items() if type(v) is int or isinstance(v, np.integer)]
    arrays = _arrays(numbers, "biufc").items()
    found = [_Side((path,), None, int(value)) for path, value in whole]
    found += [_Side((p,), axis, extent) for p, v in arrays for axis, extent in enumerate(v.shape)]
    return [side for side in found if side.extent > 2]


def _joined(sides: list[_Side], numbers: Numbers, least_rank: int) -> list[_Side]:
    groups: dict[object, list[_Side]] = defaultdict(list)
    for side in sides:
        shape = np.shape(numbers[side.paths[0]])
        groups[(shape, side.axis) if len(shape) >= least_rank else side].append(side)
    return [g[0]._replace(paths=sum((side.paths for side in g), ())) for g in groups.values()]


def _inequality(first: _Side, second: _Side, numbers: Numbers) -> dict[str, bool]:
    a, b = first.paths[0], second.paths[0]
    if first.extent != second.extent:
        return {}
    if first.axis is None and second.axis is None:
        return {f"{a} and {b} unequal": True}
    if a == b:
        return {f"axes {first.axis} and {second.axis} of {a} of unequal length": True}
    # Right code may count on two arrays having one shape, and then fails loudly without.
    is_alike = first.axis == second.axis and np.shape(numbers[a]) == np.shape(numbers[b])
    return {f"{a} and {b} of unequal length": False} if is_alike else {}


def _flattened(extent: int, shortened: int, counts: int, length: int) -> int:
    """The length of an axis that holds a whole grid of `counts` sides, once some are shorter."""
    for side in (extent + ghosts for ghosts in _GHOSTS):
        if length % side**counts == 0:
            return int(length // side**shortened * (side - 1) ** shortened)
    return length


def _shortened(numbers: Numbers, sides: list[_Side], chosen: list[_Side], extent: int) -> Numbers:
    changes: Numbers = {}

    def cut(path: str, axis: int, length: int) -> None:
        changes[path] = (numbers | changes)[path].take(range(length), axis)

    for side in chosen:
        for path in side.paths:
            if side.axis is None:
                changes[path] = numbers[path] - 1
            else:
                cut(path, side.axis, side.extent - 1)
    counts = [side for side in sides if side.axis is None and side.extent == extent]
    grid = counts if len(counts) > 1 else [s for s in sides if s.paths == sides[-1].paths]
    for other in _sides(numbers) if len(grid) > 1 else ():
        if other.axis is not None and other.extent > extent + max(_GHOSTS):
            shortened = sum(side in chosen for side in grid)
            cut(other.paths[0], other.axis, _flattened(extent, shortened, len(grid), other.extent))
    return changes


def _tells_sides_apart(outcomes: list[Outcome], control: Outcome) -> bool:
    """Code that only suits equal sides fails with one of them shorter, or ignores the surplus."""

    def is_control(outputs: list[Any]) -> bool:
        same = map(np.array_equal, outputs, control.outputs())
        return len(outputs) == len(control.outputs()) and all(same)

    return _stays_finite(outcomes, control) and not all(is_control(o.outputs()) for o in outcomes)


def _splits(numbers: Numbers, sides: list[_Side], extent: int) -> Iterator[Case]:
    """Which integer goes with which axis is not known, so every way of parting them is tried."""
    control, cases = f"sides of {extent - 1}", []
    for number, picks in enumerate(itertools.product((0, 1), repeat=len(sides) - 1)):
        pairs = list(zip(sides, (0, *picks), strict=True))
        parts = [[side for side, pick in pairs if pick == part] for part in (0, 1)]
        traits: dict[str, bool] = {}
        for pair in itertools.product(*parts):
            first, second = sorted(pair, key=sides.index)
            traits |= _inequality(first, second, numbers)
        if traits:
            variants = [_shortened(numbers, sides, part, extent) for part in parts]
            cases.append(
                Case(f"{control}, {number}", variants, traits, control, _tells_sides_apart)
            )
    if cases:
        yield from (Case(control, [_shortened(numbers, sides, sides, extent)], {}), *cases)


def _unequal_sides(numbers: Numbers) -> Iterator[Case]:
    left = _sides(numbers)
    tally = Counter((side.extent, side.axis is None) for side in left)
    for extent in sorted({extent for (extent, _), count in tally.items() if count > 1}):
        sides = [side for side in left if side.extent - extent in _GHOSTS]
        left = [side for side in left if side not in sides]
        for least_rank in (2, 1):
            sides = _joined(sides, numbers, least_rank) if len(sides) > 4 else sides
        if 1 < len(sides) <= _SIDE_LIMIT:
            yield from _splits(numbers, sides, extent)


def cases(numbers: Numbers, names: list[str]) -> Iterator[Case]:
    """The likeliest first, since time may run out. `names` are those in the function's code."""
    yield from _repeated_indices(numbers)
    yield from _nans(numbers, [*filter(_FOR_NAN.fullmatch, names)])
    yield from _unequal_sides(numbers)
    yield from _repeated_points(numbers)
    for_signs = [*filter(_FOR_SIGNS.fullmatch, names)]
    yield from _zeros_and_negatives(numbers, for_signs)
    yield from _negative_scalars(numbers, for_signs)
