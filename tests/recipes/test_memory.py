"""Array code for pairs, draws and windows needs memory within a bound, whatever the sizes."""

import json
import runpy
import tracemalloc

import numpy as np
import pytest

PAIRS = """
    for i in range(len(x)):
        for j in range(len(x)):
            out[i] += np.exp(-abs(x[i] - x[j]))
"""
ROWS = """
    for i in range(len(x)):
        for j in range(len(table)):
            out[i] += np.sum((table[j, :] - x[i]) ** 2)
"""
WINDOWS = """
    for i in range(len(x) - m):
        out[i] = np.{}(x[i : i + m])
"""
DRAWS = """
    for i in range(len(x)):
        for _ in range(m):
            out[i] = 0.5 * out[i] + np.random.randn()
"""


def program(loop):
    return f"import numpy as np\ndef work(x, table, out, m):{loop}"


@pytest.fixture
def rewritten(numlift, tmp_path):
    def run(loop):
        path = tmp_path / "lib.py"
        call = "def small():\n    work(np.ones(99), np.ones((99, 40)), np.ones(99), 40)\n"
        path.write_text(program(loop) + call)
        assert numlift("fix", "--in-place", "--target", "numpy", path.name).returncode == 0
        return path.read_text(), runpy.run_path(path)["work"]

    return run


class Fallback(Exception):
    pass


def refuse(*_):
    raise Fallback


def peak_of(work, n, m):
    """Raises Fallback if the guard turns these sizes away."""
    x, table, out = np.linspace(0, 1, n), np.ones((m, 40)), np.zeros(n)
    work.__globals__["range"] = lambda *ends: (range if ends != (n,) else refuse)(*ends)
    tracemalloc.start()
    try:
        work(x, table, out, m)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("loop", "n", "m"), [(PAIRS, 1500, 0), (ROWS, 500, 100), (WINDOWS.format("mean"), 4000, 1000)]
)
def test_no_table_is_made(rewritten, loop, n, m):
    """Each table would take 16 MB or more."""
    text, work = rewritten(loop)
    assert "block_rows" in text or "sliding_window_view" in text
    assert peak_of(work, n, m) < 1_000_000


def test_draws_beyond_the_bound_take_the_original_loop(rewritten):
    _, work = rewritten(DRAWS)
    assert peak_of(work, 100, 90) > 8 * 100 * 90
    with pytest.raises(Fallback):
        peak_of(work, 2**13, 2**12 + 1)


def test_windows_that_are_copied_are_bounded(rewritten):
    text, _ = rewritten(WINDOWS.format("std"))
    assert "(len(x) - m) * m <= 2**25" in text


def test_verification_asks_nothing_of_the_size_of_a_block(numlift, tmp_path):
    call = "out = np.zeros(40)\nwork(np.sin(np.arange(40.0)), None, out, 0)\nprint(out.sum())\n"
    (tmp_path / "pairs.py").write_text(program(PAIRS) + call)
    done = numlift("fix", "--in-place", "--format", "json", "--no-noise", "pairs.py", "--run")
    assert [site["status"] for site in json.loads(done.stdout)["sites"]] == ["rewritten"]
    assert "block_rows" in (tmp_path / "pairs.py").read_text()
