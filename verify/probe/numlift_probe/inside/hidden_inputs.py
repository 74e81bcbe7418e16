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
_FOR_SIGNS = re.compile(r"f?abs(olute)?|(copy)?sign|floor|where|maximum|clip|arctan2|angle")
_FOR_PARITY = re.compile(r"(nan)?(median|percentile|quantile)|i?fftshift")
_DIVISION_LIMIT = 16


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
    """Pairs come last, since they are more often settings than data."""
    arrays = [(p, v) for p, v in numbers.items() if type(v) is np.ndarray and v.size > 1]
    arrays.sort(key=lambda item: item[1].size == 2)
    return {path: values for path, values in arrays if values.dtype.kind in kinds}


def _with(values: Any, place: Any, element: object) -> Any:
    values = values.copy("K")
    values[place] = element
    return values


def _by_length(arrays: Numbers) -> list[Numbers]:
    groups: dict[int, Numbers] = defaultdict(dict)
    for path, values in arrays.items():
        groups[len(values)][path] = values
    return [group for length, group in groups.items() if length > 1][:_ARRAY_LIMIT]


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
        lists = [np.sort(v).astype(float) for v in group.values() if v.ndim == 1]
        is_range = any(len(values) == 2 or is_even(values) for values in lists)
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


def _for_handlers(name: str, changes: Numbers, handlers: list[str]) -> Case:
    """An input so far from the real one that it counts only if the original provides for it."""

    def is_handled(outcomes: list[Outcome], control: Outcome) -> bool:
        return bool(handlers) and _stays_finite(outcomes, control)

    return Case(name, [changes], {name: False}, is_handled=is_handled, handlers=handlers)


def _negated_arrays(numbers: Numbers, handlers: list[str]) -> Iterator[Case]:
    for path, values in _finite_arrays(numbers):
        is_sorted = values.ndim == 1 and any((s * np.diff(values) >= 0).all() for s in (1, -1))
        if values.any():
            negated = -(values[::-1] if is_sorted else values)
            yield _for_handlers(f"{path} negated", {path: negated}, handlers)


def _imaginary_parts(numbers: Numbers) -> Iterator[Case]:
    """Turning the phases keeps norms and zeros, and leaves a matrix Hermitian or unitary."""
    real = [(p, v) for p, v in _arrays(numbers, "c").items() if v.any() and not v.imag.any()]
    for path, values in real[:_ARRAY_LIMIT]:
        phases: Any = np.arange(1.0, values.shape[-1] + 1)
        if values.shape[-2:] == (len(phases),) * 2:
            phases = np.subtract.outer(phases, phases)
        name, turned = f"an imaginary part in {path}", values * np.exp(1j * phases)
        yield Case(name, [{path: turned.astype(values.dtype)}], {name: True})


def _integers(numbers: Numbers) -> Numbers:
    return {p: v for p, v in numbers.items() if type(v) is int or isinstance(v, np.integer)}


def _remainders(numbers: Numbers, divisions: list[str]) -> Iterator[Case]:
    """For integers that happen to divide. A change that adds a `//` drops one of these handlers."""
    floors = divisions.count("//")
    bounds = [f"at most {count} of //" for count in range(floors, _DIVISION_LIMIT)]
    handlers = bounds if "/" in divisions else []
    whole = [*(_arrays(numbers, "iu") | _integers(numbers)).items()]
    for path, value in whole[:_ARRAY_LIMIT] if floors or handlers else ():
        if np.ndim(value):
            # The last of the largest, so that what was sorted or distinct still is.
            place = tuple(np.argwhere(value == value.max())[-1])
            name, larger = f"an element of {path}", _with(value, place, value[place] + 1)
        else:
            name, larger = path, value + 1
        yield _for_handlers(f"{name} larger by one", {path: larger}, handlers)


class _Side(NamedTuple):
    """An integer, or one axis of arrays that keep their shapes alike."""

    paths: tuple[str, ...]
    axis: int | None
    extent: int


def _sides(numbers: Numbers) -> list[_Side]:
    arrays = _arrays(numbers, "biufc").items()
    found = [_Side((path,), None, int(value)) for path, value in _integers(numbers).items()]
    found += [_Side((p,), axis, extent) for p, v in arrays for axis, extent in enumerate(v.shape)]
    return [side for side in found if side.extent > 1]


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
    if first.extent == 2:  # but a side of one would broadcast
        return {}
    is_alike = first.axis == second.axis and np.shape(numbers[a]) == np.shape(numbers[b])
    return {f"{a} and {b} of unequal length": False} if is_alike else {}


def _flattened(extent: int, shortened: int, counts: int, length: int) -> int:
    """The length of an axis that holds a whole grid of `counts` sides, once some are shorter."""
    for side in (extent + ghosts for ghosts in _GHOSTS):
        if side > 1 and length % side**counts == 0:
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
    shared = {extent for (extent, _), count in tally.items() if count > 1}
    # A side of two is seldom a grid's, so it comes last and has no ghosts.
    for extent in sorted(shared, key=lambda extent: (extent == 2, extent)):
        sides = [s for s in left if s.extent - extent in _GHOSTS and (s.extent > 2) == (extent > 2)]
        left = [side for side in left if side not in sides]
        for least_rank in (2, 1):
            sides = _joined(sides, numbers, least_rank) if len(sides) > 4 else sides
        if 1 < len(sides) <= _SIDE_LIMIT:
            yield from _splits(numbers, sides, extent)


def _other_parities(numbers: Numbers, handlers: list[str]) -> Iterator[Case]:
    sides = _sides(numbers)
    axes = {side.extent: side.paths[0] for side in sides if side.axis is not None}
    for extent, path in [*axes.items()][:_ARRAY_LIMIT]:
        alike = [side for side in sides if side.extent == extent]
        name = f"an {'even' if extent % 2 else 'odd'} length of {extent - 1} in {path}"
        yield _for_handlers(name, _shortened(numbers, alike, alike, extent), handlers)


def cases(numbers: Numbers, names: list[str], divisions: list[str]) -> Iterator[Case]:
    """The likeliest first, since time may run out. `names` and `divisions` are the function's."""
    yield from _repeated_indices(numbers)
    yield from _nans(numbers, [*filter(_FOR_NAN.fullmatch, names)])
    yield from _unequal_sides(numbers)
    yield from _repeated_points(numbers)
    for_signs = [*filter(_FOR_SIGNS.fullmatch, names)]
    yield from _zeros_and_negatives(numbers, for_signs)
    yield from _negative_scalars(numbers, for_signs)
    yield from _imaginary_parts(numbers)
    yield from _negated_arrays(numbers, for_signs)
    yield from _remainders(numbers, divisions)
    yield from _other_parities(numbers, [*filter(_FOR_PARITY.fullmatch, names)])
