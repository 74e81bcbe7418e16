"""The campaign must see each kind of fault, and none in a right rewrite."""

from collections import Counter

import pytest

from tests.property import modules
from tests.property.campaign import Report, examine, programs_of
from tests.property.execution import surroundings

SETUP = "x = np.arange(n) / 4 - 1; y = x * x + 1; T = np.ones((n, m)); s = 0.5"
LOOP = "for i in range(n):\n    y[i] = x[i] * s"
# Its sum is 1 from left to right, and may be off by 2e6 in another order.
CANCELS = "np.tile([1e19, 1, -1e19, 1], 10)"
GUARD = """\
if all(type(a) is np.ndarray and a.shape == (n,) and a.dtype == float for a in (x, y)) and {}:
    y[:] = x * s
else:  # numlift: the original, for other inputs
    for i in range(n):
        y[i] = x[i] * s"""
REST = (
    "type(n) is int and type(s) is float and y.flags.carray and not np.shares_memory(x, y) "
    "and 'raise' not in np.geterr().values()"
)


def library(body):
    lines = modules.function("kernel(n, m, x, y, T, s)", body.split("\n"))
    return modules.with_definitions(lines)


def report_on(old, new, seeds=10):
    report, parameters = Report(), ("n", "m", "x", "y", "T", "s")
    with surroundings():
        for seed in range(seeds):
            program = modules.Program(seed, library(old), (6, 4), "kernel", parameters, SETUP)
            report.add(examine(program, library(new), []))
    return report


@pytest.mark.parametrize(
    ("old", "new", "kind", "topic"),
    [
        (LOOP, "y[:] = x * s", "lost exception", "count"),
        (LOOP, "y[:n] = x[:n] * s", "new exception", "list"),
        (LOOP, "y[:n] = x[:n] * s", "changed exception", "length"),
        (LOOP, "y[:n] = x[:n] * s", "value", "alias"),
        ("y[0] = 9; x[n - 1]", "x[n - 1]; y[0] = 9", "partial results", "length"),
        ("return x * 2.0", "return x + x", "dtype", "dtype"),
        ("return x", "return x.reshape(-1)", "shape", "rank"),
        ("return x * s", "return np.asarray(x) * s", "type", "subclass"),
        ("return x * s", "return np.asarray(x) * s", "type", "pandas"),
        ("return float(x[0])", "return x[0]", "type", "as written"),
        ("return T.copy()", "return T * 1", "layout", "layout"),
        ("return x.copy()", "return x", "alias", "as written"),
        ("return x[1:]", "return x[1:].copy()", "alias", "as written"),
        ("return max(x)", "return x.max()", "value", "non-finite"),
        ("return x * GAIN", "return x * 1.5 if True else GAIN", "value", "constant"),
        ("return x / 10", "return x * 0.1", "value", "as written"),
        ("return sum(x)", "return x.sum() * (1 + 1e-9)", "value", "as written"),
        (f"return sum({CANCELS})", f"return np.sum({CANCELS}) + 1e8", "value", "as written"),
        ("return abs(x / 10)", "return abs(x * 0.1)", "value", "as written"),
        ("return 1", "x * x; return 1", "new exception", "errstate"),
        ("return 1", "math.pi; return 1", "names", "as written"),
    ],
)
def test_a_wrong_rewrite_is_seen(old, new, kind, topic):
    assert (kind, topic) in {(fault.kind, fault.topic) for fault in report_on(old, new).faults}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return np.ones(n) * 0.0", "return np.ones(n) * -0.0"),
        ("return sum(np.arange(99) / 7)", "return np.sum(np.arange(99) / 7)"),
        (f"return sum({CANCELS})", f"return np.sum({CANCELS})"),
        (f"return sum({CANCELS})", f"return {CANCELS} @ np.ones(40)"),
        ("return np.nan * n", "np.zeros(0).copy(); return float('nan') * n"),
    ],
)
def test_what_may_differ_is_passed_over(old, new):
    assert not report_on(old, new).faults


def test_a_guard_is_right_and_its_fast_side_is_counted():
    report = report_on(LOOP, GUARD.format(REST))
    assert not report.faults
    assert 0 < report.counts["guarded calls that ran fast"] < report.counts["guarded calls"]


def test_a_collapse_fails():
    never_fast = report_on(LOOP, GUARD.format("False"), seeds=1).counts
    assert (never_fast["guarded"], never_fast["guarded that ran fast"]) == (1, 0)
    assert Report(Counter({"guarded": 100, "guarded that ran fast": 3})).problems()
    assert Report(Counter({"scripts": 100, "rewritten scripts": 3})).problems()
    assert not Report(Counter({"scripts": 100, "rewritten scripts": 60})).problems()


@pytest.mark.parametrize("batch", [0, 2])
def test_a_program_agrees_with_itself(batch):
    report = Report()
    with surroundings():
        for program in programs_of(batch):
            report.add(examine(program, program.source + "\n", []))
    assert not report.faults
    assert report.counts["calls"] > 200
