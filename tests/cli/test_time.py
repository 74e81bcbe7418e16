"""What `diff` and `fix` make of the RUN's time. The programs' costs are orders of magnitude apart,
so that no result hangs on a measurement."""

import sys

from tests.cli.support import PROVED, write

RUN = ("--no-noise", "--", sys.executable, "sim.py")

# Array operations on one element cost several times what the loop over it does.
TINY_LOOP = """\
import numpy as np


def relax(n, steps):
    x, y = np.linspace(1, 2, n), np.zeros(n)
    while steps:
        steps -= 1
        for i in range(n):
            y[i] = 0.5 * y[i] + 2.0 * x[i] + 1.0
    return y


print(relax(1, 500_000))
"""

TWO_LOOPS = """\
import numpy as np


def smooth(a, b):
    for i in range(100):
        a[i] = a[i] + 1.0
    for i in range(1, len(a) - 1):
        b[i] = 0.25 * a[i - 1] + 0.5 * a[i] + 0.25 * a[i + 1]
    return b.sum()


def walk(x):
    for i in range(1, len(x)):
        if x[i - 1] < 2:
            x[i] = 3.2 * x[i - 1] * (1 - x[i - 1])
    return x[-1]


print(smooth(np.linspace(0, 1, 1_500_000), np.zeros(1_500_000)), walk(np.full(1_200_000, 0.3)))
"""


def test_a_loop_that_is_slower_on_the_runs_sizes_is_dropped(report, tmp_path):
    write(tmp_path, {"sim.py": TINY_LOOP})
    result = report("diff", *RUN)
    [site] = [site for site in result["sites"] if site["line"] == 8]
    assert (site["status"], site["result"]) == ("dropped", "slower")
    assert not result["patch"]


def test_it_stays_when_a_gpu_is_the_aim(report, tmp_path):
    write(tmp_path, {"sim.py": TINY_LOOP})
    [site] = [s for s in report("diff", "--target", "cupy", *RUN)["sites"] if s["line"] == 8]
    assert site["status"] == "rewritten"


def test_sites_come_by_time_with_the_hottest_loop_left(report, tmp_path):
    write(tmp_path, {"sim.py": TWO_LOOPS})
    result = report("diff", *RUN)
    assert [site["line"] for site in result["sites"] if site["status"] == "rewritten"] == [7, 5]
    time = result["time"]
    assert 0.1 < time["rewritten_share"] < 0.9
    assert time["gain"] > 0
    left = time["hottest_loop_left"]
    assert (left["path"], left["line"]) == ("sim.py", 13)
    assert "earlier" in left["obstacle"]


def test_a_short_run_has_no_times(report, tmp_path):
    write(tmp_path, {"sim.py": PROVED})
    result = report("diff", *RUN)
    assert result["time"] is None
    assert result["sites"][0]["share"] is None
