"""The columns that one call cannot show: names, parameters, domains, twins and stacks."""

import inspect
import itertools
import math
import sys

import numpy as np
import pytest

from tests.library.table import Domain, Effect, Trait, found_in

BIG = sys.float_info.max
SIZES = [0.0, 5e-324, 1e-300, 0.3, 0.5, 1 - 2**-53, 1.0, 1 + 2**-52, 1.5, 2.0, 2.5, 3.0, 40.7]
SIZES += [709.0, 711.0, 1025.0, 1e15, 1e300, BIG, math.inf]
NUMBERS = [math.nan, *SIZES, *(-size for size in SIZES)]
# Names that only older releases have, or CuPy.
ABSENT = {"numpy.asnumpy", "numpy.fuse"}
ABSENT |= {"numpy.trapz", "numpy.mat", "numpy.row_stack", "builtins.xrange"}
# Its signature calls the first `start_or_stop`, which no call may.
UNTRUE_SIGNATURES = {"numpy.arange"}


def real(row):
    return found_in(row.owner, row.name)[0]


def test_every_name_exists(rows, functions):
    missing = {
        f"{row.owner}.{name}"
        for row in functions
        for name in (row.names.split() if row.owner != "array" else [row.name])
        if not found_in(row.owner, name)
    }
    assert missing <= ABSENT


def test_no_name_has_two_rows(rows):
    methods = ("array", "list", "rng", "text")
    names = [
        ("method" if owner in methods else owner, name)
        for row in rows
        for owner in row.owners.split()
        for name in row.names.split()
    ]
    assert not [name for name in names if names.count(name) > 1]


def test_a_ufunc_is_marked_and_its_synonyms_are_itself(functions):
    x = np.linspace(0.1, 0.9, 5)
    for row in (row for row in functions if row.owner == "numpy" and row.label not in ABSENT):
        function = real(row)
        is_ufunc = isinstance(function, np.ufunc) and not function.signature
        assert is_ufunc == bool(row.traits & Trait.UFUNC), row.label
        for name in row.names.split()[1:] if is_ufunc else []:
            other = getattr(np, name)
            assert other is function or np.array_equal(other(x), function(x)), name
        assert not is_ufunc or (function.nin, function.nout) == (row.inputs, 1), row.label


def test_parameters(functions):
    """A row that serves a function and a method may list more than one of them has."""
    wrong = []
    for row in (row for row in functions if row.parameters and row.label not in UNTRUE_SIGNATURES):
        if row.owner.startswith("scipy.stats."):
            continue
        listed = [name for name in row.parameters.split() if name != "|"]
        star = next((i for i, name in enumerate(listed) if name[0] == "*"), len(listed))
        for function in found_in(row.owner, row.name):
            try:
                parameters = list(inspect.signature(function).parameters.values())
            except ValueError:
                continue
            if row.owner == "rng" and parameters[0].name == "self":
                del parameters[0]
            for place, parameter in enumerate(parameters):
                by_place = parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
                if parameter.kind == parameter.POSITIONAL_OR_KEYWORD:
                    fits = listed[:star][place : place + 1] == [parameter.name]
                    fits |= parameter.name in listed and 0 <= row.arity <= place
                    if not fits:
                        wrong.append((row.label, parameter.name))
                is_hazard = parameter.name in ("out", "copy", "overwrite_input")
                is_complete = not row.effects & (Effect.ANYTHING | Effect.EMITS)
                if by_place and is_hazard and is_complete and not 0 <= row.arity <= place:
                    wrong.append((row.label, f"{parameter.name} may be given by place"))
    assert not wrong


def is_inside(row, numbers):
    if row.domain == Domain.DIVISION:
        return numbers[1] != 0 and not math.isinf(numbers[0])
    if row.domain == Domain.POWER:
        with np.errstate(all="ignore"):
            return np.isfinite(np.power(*numbers)) or not np.isfinite(numbers).all()
    low, high, has_low, has_high, has_nan = row.bounds
    low, high = float(low), float(high)
    return all(
        low < x < high or (x == low and has_low) or (x == high and has_high) or (x != x and has_nan)
        for x in numbers
    )


def outcomes(row):
    """The arguments, and the result or None."""
    for numbers in itertools.product(NUMBERS, repeat=row.inputs):
        try:
            yield numbers, real(row)(*numbers)
        except (ValueError, OverflowError):
            yield numbers, None


@pytest.fixture
def scalar_functions(functions):
    return [row for row in functions if row.domain and row.owner in ("math", "builtins")]


def test_a_function_raises_just_outside_its_domain(scalar_functions):
    for row in scalar_functions:
        may_overflow = row.domain in (Domain.EXPONENT, Domain.HYPERBOLIC)
        for numbers, result in outcomes(row):
            inside = is_inside(row, numbers)
            assert result is not None or not inside, (row.label, numbers)
            # The bound on an exponent is a safe one, and a NaN may hide another argument.
            if not may_overflow and not any(map(math.isnan, numbers)):
                assert result is None or inside, (row.label, numbers)


def test_a_twin_gives_the_same_numbers_on_the_same_domain(functions, scalar_functions):
    numpys = {row.name: row for row in functions if row.owner == "numpy"}
    paired = [row for row in scalar_functions if row.twin]
    assert len(paired) > 30
    for row in paired:
        pairs = [(numbers, result) for numbers, result in outcomes(row) if result is not None]
        columns = np.array([numbers for numbers, _ in pairs]).T.copy()
        with np.errstate(all="ignore"):
            actual = getattr(np, row.twin)(*columns).astype(float)
        tolerance = 0 if row.traits & Trait.EXACT else 1e-15
        expected = [float(result) for _, result in pairs]
        np.testing.assert_allclose(actual, expected, rtol=tolerance, err_msg=row.label)
        twin = numpys[row.twin]
        assert twin.traits & Trait.EXACT == row.traits & Trait.EXACT, row.label
        assert twin.domain == row.domain or row.traits & Trait.ROUNDS, row.label


def test_a_ufunc_is_valid_inside_its_domain(functions):
    for row in (row for row in functions if row.traits & Trait.UFUNC and row.domain):
        if "d" * row.inputs not in [types[: row.inputs] for types in real(row).types]:
            continue
        moderate = [x for x in NUMBERS if x == 0 or 1e-9 < abs(x) < 1e9]
        inside = [n for n in itertools.product(moderate, repeat=row.inputs) if is_inside(row, n)]
        with np.errstate(all="ignore"):
            assert np.isfinite(real(row)(*np.array(inside).T)).all(), row.label


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_exact_ufunc_gives_the_same_bits_in_every_inner_loop(functions, dtype):
    columns = np.random.default_rng(0).normal(0, 9, (2, 200)).astype(dtype)
    for row in (row for row in functions if row.traits & Trait.UFUNC and row.traits & Trait.EXACT):
        if "d" * row.inputs not in [types[: row.inputs] for types in real(row).types]:
            continue
        function, given = real(row), columns[: row.inputs]
        with np.errstate(all="ignore"):
            whole = function(*given)
            np.testing.assert_array_equal(whole, list(map(function, *given)), row.label)
            np.testing.assert_array_equal(whole[::-3], function(*given[:, ::-3]), row.label)
            # Correct rounding, which no library function of sines or logarithms promises.
            if dtype is np.float32 and row.name not in ("nextafter", "spacing"):
                wide = function(*given.astype(float)).astype(whole.dtype)
                np.testing.assert_array_equal(whole, wide, row.label)


@pytest.mark.filterwarnings("ignore")
def test_a_function_of_doubles_does_to_an_array_what_it_does_to_each_number(functions):
    floats = [math.nan, -math.inf, -2.0, 0.0, 0.3, 1.0, 2.0, 40.7]
    for row in (row for row in functions if row.traits & Trait.OF_DOUBLES):
        names = row.parameters.partition("|")[0].split()
        if row.owner.startswith("scipy.stats."):
            shapes = real(row).__self__.shapes
            assert names[1 : row.inputs] == (shapes.split(", ") if shapes else []), row.label
        for name, numbers in itertools.product(row.names.split(), [floats, [-1, 0, 1, 5]]):
            (function,) = found_in(row.owner, name)
            columns = np.random.default_rng(0).choice(numbers, (len(names), 6))
            columns[1:, :3] = 1
            whole = function(*columns)
            alone = [function(*given) for given in columns.T.tolist()]
            assert {whole.dtype.type, *map(type, alone)} == {np.float64}, (row.owner, name)
            np.testing.assert_allclose(whole, alone, rtol=1e-14, err_msg=f"{row.owner}.{name}")


def test_a_stack_gives_what_its_items_give(functions):
    random = np.random.default_rng(0)
    batched = [row for row in functions if row.item_rank]
    assert batched
    for row in batched:
        stack = random.normal(size=(5, 4, 4))
        stack = stack @ stack.mT + np.eye(4) if row.item_rank == 2 else stack[:, 0]
        whole = real(row)(*[stack] * row.inputs)
        assert isinstance(whole, tuple) == bool(row.traits & Trait.SEVERAL), row.label
        for place, item in enumerate(stack):
            alone = real(row)(*[item] * row.inputs)
            for part, parts in zip(
                *[r if isinstance(r, tuple) else [r] for r in (alone, whole)], strict=True
            ):
                np.testing.assert_allclose(parts[place], part, atol=1e-12, err_msg=row.label)
