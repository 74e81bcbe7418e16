"""Runs each function, and holds what it did against its row and against what is inferred."""

import numpy as np
import pytest

from tests.library.table import NO, YES, Dtype, DtypeRule, Effect, Kind, Layout, Trait, inspected
from tests.library.trials import trials_of

PYTHON_KINDS = {bool: Kind.BOOL, int: Kind.INT, float: Kind.FLOAT, complex: Kind.COMPLEX}
PYTHON_KINDS |= {str: Kind.INERT, type(None): Kind.INERT, range: Kind.RANGE, list: Kind.LIST}
PYTHON_KINDS |= {tuple: Kind.TUPLE, np.ndarray: Kind.ARRAY, np.random.Generator: Kind.GENERATOR}


def is_tried(row):
    is_pure = not row.effects & (Effect.ANYTHING | Effect.EMITS)
    return is_pure and row.owner != "text" and not row.traits & Trait.OF_DOUBLES


@pytest.fixture(scope="module")
def trials(functions, inspector, tmp_path_factory):
    """Each has what the analysis makes of its text, as `inferred`."""
    made = [trial for row in functions if is_tried(row) for trial in trials_of(row)]
    lines = ["import math", "import numpy as np", "import scipy.linalg"]
    for number, trial in enumerate(made):
        lines += [f"def f{number}():"] * (number % 16 == 0) + [f"    {trial.text}"]
    path = tmp_path_factory.mktemp("library") / "calls.py"
    path.write_text("\n".join(lines) + "\n")
    for trial, inferred in zip(made, inspected(inspector, path), strict=True):
        trial.inferred = inferred
    return made


def assert_none(trials):
    """Shows one call for each function."""
    wrong = {trial.row.label: trial.text for trial in reversed(list(trials))}
    assert not wrong, "\n".join(wrong.values())


def arrays_in(value):
    if isinstance(value, list | tuple):
        return [array for item in value for array in arrays_in(item)]
    return [value] if isinstance(value, np.ndarray) else []


def shares(trial):
    return any(
        np.shares_memory(result, given)
        for result in arrays_in(trial.result)
        for given in arrays_in(trial.given)
    )


def giving_arrays(trials):
    return [trial for trial in trials if type(trial.result) is np.ndarray]


def described(trials):
    """Those that gave an array, and of which something was inferred."""
    return [trial for trial in giving_arrays(trials) if not trial.inferred.kinds & Kind.UNKNOWN]


def test_every_function_is_tried(functions, trials):
    tried = {trial.row.label for trial in trials}
    untried = [row.label for row in functions if is_tried(row) and row.label not in tried]
    assert not untried


def test_only_marked_calls_write_to_an_argument(trials):
    def changed(trial):
        pairs = zip(trial.operands, trial.given, strict=True)
        return [not np.array_equal(operand.value, given) for operand, given in pairs]

    assert_none(
        trial
        for trial in trials
        if not trial.inferred.effects & Effect.ANYTHING
        and any(changed(trial)[bool(trial.inferred.effects & Effect.WRITES) :])
    )


def test_only_marked_calls_share_memory(trials):
    marks = Effect.SHARES | Effect.ANYTHING
    assert_none(trial for trial in trials if not trial.inferred.effects & marks and shares(trial))


def test_kinds(trials):
    def kind(value):
        if isinstance(value, np.generic):
            return Kind.NUMPY_SCALAR
        return PYTHON_KINDS.get(type(value), Kind.OTHER | Kind.CONTAINER)

    assert_none(t for t in trials if not t.inferred.kinds & (kind(t.result) | Kind.UNKNOWN))


def test_inferred_dtypes(trials):
    assert_none(
        trial
        for trial in trials
        if isinstance(trial.result, np.ndarray | np.generic)
        and trial.inferred.kinds & (Kind.ARRAY | Kind.NUMPY_SCALAR)
        and not trial.inferred.dtypes
        & Dtype.__members__.get(trial.result.dtype.name.upper(), Dtype.OTHER)
    )


def test_inferred_shapes(trials):
    def fits(inferred, shape):
        if inferred.shape is None:
            return shape or not inferred.has_axes
        return len(inferred.shape) == len(shape) and all(
            length in (None, actual) for length, actual in zip(inferred.shape, shape, strict=True)
        )

    assert_none(t for t in described(trials) if not fits(t.inferred, t.result.shape))


def test_inferred_flags(trials):
    def is_refuted(inferred, array):
        strides = [s for s, length in zip(array.strides, array.shape, strict=True) if length > 1]
        actual = {
            "writable": array.flags.writeable,
            "contiguous": array.flags.c_contiguous,
            "row_order": not array.size or strides == sorted(map(abs, strides), reverse=True),
        }
        return any(getattr(inferred, flag) == (NO if actual[flag] else YES) for flag in actual)

    assert_none(t for t in described(trials) if is_refuted(t.inferred, t.result))


def test_each_rule_is_put_to_use(functions, trials):
    """Or the tests above would pass on an analysis that knows nothing."""
    known = {trial.row.label for trial in trials if not trial.inferred.kinds & Kind.UNKNOWN}
    ruled = {row.label for row in functions if row.result and is_tried(row) and row.owner != "rng"}
    assert not ruled - known


def test_layout_rules(trials):
    def holds(trial):
        if trial.row.layout == Layout.VIEW:
            return shares(trial) or not trial.result.size or not arrays_in(trial.given)
        follows = trial.row.layout == Layout.KEEPS and all(o.is_c_ordered for o in trial.operands)
        return trial.result.flags.c_contiguous or not (follows or trial.row.layout == Layout.C)

    assert_none(t for t in giving_arrays(trials) if "order=" not in t.text and not holds(t))


def test_dtype_rules_where_the_shape_has_none(trials):
    def holds(trial):
        dtypes = {array.dtype for array in arrays_in(trial.given)}
        if len(dtypes) != 1 or len(arrays_in(trial.given)) != len(trial.given):
            return True
        (given,) = dtypes
        expected = {
            DtypeRule.PROMOTED: given,
            DtypeRule.BOOL: bool,
            DtypeRule.INDEX: np.int64,
            DtypeRule.TOTAL: np.zeros(1, given).sum().dtype,
            DtypeRule.QUOTIENT: np.zeros(1, given).mean().dtype,
        }
        return trial.result.dtype == expected[trial.row.dtype]

    assert_none(
        trial
        for trial in giving_arrays(trials)
        if trial.row.dtype and not trial.row.result and not trial.has_options and not holds(trial)
    )


@pytest.mark.parametrize(
    ("trait", "holds"),
    [
        (Trait.READ_ONLY, lambda result: not result.flags.writeable),
        (Trait.SEVERAL, lambda result: isinstance(result, list | tuple)),
        (Trait.BUILDS, lambda result: type(result) is np.ndarray),
        (Trait.CONVERTS, arrays_in),
        (Trait.SUBCLASS, lambda result: np.ndarray in type(result).__mro__[1:]),
        (Trait.TO_PYTHON, lambda result: not isinstance(result, np.ndarray | np.generic)),
        (Trait.ROUNDS, lambda result: np.all(np.mod(np.real(result), 1) == 0)),
        (Trait.MAGNITUDE, lambda result: np.all(result >= 0)),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_traits_that_show_in_a_result(trials, trait, holds):
    having = [trial for trial in trials if trial.row.traits & trait and not trial.has_options]
    assert having
    assert_none(trial for trial in having if not holds(trial.result))
