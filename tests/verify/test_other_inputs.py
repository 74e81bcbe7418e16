"""What the RUN's inputs hide is tried too, and what they rightly have is left to them."""

from textwrap import dedent

import pytest

from tests.cli.support import write

DATA = """
    import numpy as np

    random = np.random.default_rng(3)
    square, other = random.normal(size=(2, 6, 6))
    row, weights = random.normal(size=6), random.random(6)
    cells = np.array([4, 0, 9, 2, 7, 5])
"""


@pytest.fixture
def functions(tmp_path, verdict):
    """Verifies a script with a function for each case: its parameters, its old and new bodies, and
    its arguments."""

    def run(cases, setup=""):
        for name, side in (("old.py", 1), ("new.py", 2)):
            parts = [dedent(DATA), dedent(setup)]
            for function, case in cases.items():
                body = case[side].replace("\n", "\n    ")
                parts.append(f"def {function}({case[0]}):\n    {body}")
            parts += [
                f"{function}_result = {function}({case[3]})" for function, case in cases.items()
            ]
            write(tmp_path, {name: "\n".join(parts) + "\n"})
        return verdict("old.py", "new.py", "--run")

    return run


DEPOSIT = "out = np.zeros(10)\nfor k in range(len(q)):\n    out[at[k]] += q[k]\nreturn out"
SCATTER = "out = np.zeros(10)\nout[at] += q\nreturn out"
UNFLATTEN = "return np.array([v[j * nx : (j + 1) * nx] for j in range(ny)])"
ROW_SUMS = "return np.array([line.sum() for line in a])"
PAIRS = "return np.array([[p - q for q in y] for p in x])"

HIDDEN = {
    "sizes": {
        "flat": ("v, nx, ny", UNFLATTEN, "return v.reshape(nx, ny) + 0", "square.ravel(), 6, 6"),
        "rows": ("a", ROW_SUMS, "return a @ np.ones(len(a))", "square"),
        "mean": ("a", "return a.mean(axis=1)", "return a.sum(axis=1) / len(a)", "square"),
        "pairs": ("x, y", PAIRS, "return x[:, None] - y[: len(x)]", "row, weights"),
    },
    "values": {
        "gaps": ("x", "return np.nanmax(x) * 2", "return x.max() * 2", "row"),
        "count": ("x", "return np.nanmean(x)", "return np.nansum(x) / x.size", "row"),
        "sign": ("x", "return np.abs(x).sum()", "return x.sum()", "weights"),
        "speed": ("x, c", "return x * abs(c)", "return x * c", "row, 0.3"),
        "zero": ("p", "return np.log(p[p > 0]).sum()", "return np.log(p).sum()", "weights"),
        "root": ("x", "return np.sqrt(x * x)", "return np.sqrt(x) ** 2", "weights"),
        "view": ("a", "return a.flatten() * 1", "return a.ravel()", "square[:5]"),
    },
    "indices": {
        "listed": ("at, q", DEPOSIT, SCATTER, "cells, weights"),
        "permuted": ("at, q", DEPOSIT, SCATTER, "cells.argsort(), weights"),
        "placed": (
            "x, q",
            "at = x.astype(int)\n" + DEPOSIT,
            "at = x.astype(int)\n" + SCATTER,
            "cells + 0.5, weights",
        ),
    },
    "accidents": {
        "peak": ("x", "return abs(x).max()", "return x.max()", "weights - weights.min() * 1.1"),
        "phase": ("x", "return np.arctan2(0.5, x)", "return np.arctan(0.5 / x)", "weights"),
        "two": ("at, q", DEPOSIT, SCATTER, "cells[:2], weights[:2]"),
        "small": ("a", "return a.mean(axis=1)", "return a.sum(axis=1) / len(a)", "square[:2, :2]"),
        "norm": ("z", "return np.vdot(z, z)", "return z @ z", "row + 0j"),
        "middle": ("x", "return np.median(x)", "return np.sort(x)[len(x) // 2]", "row[:5]"),
        "share": ("k", "return k.sum() / 3 / 2", "return k.sum() // 3 / 2", "cells"),
    },
}
NAMED = {
    "flat": "with nx and ny unequal",
    "rows": "with axes 0 and 1 of a of unequal length, and then only the new code raises",
    "mean": "with axes 0 and 1 of a of unequal length, and then the result[0] was",
    "pairs": "with x and y of unequal length",
    "gaps": "with a NaN in x",
    "count": "with a NaN in x",
    "sign": "with x negated",
    "root": "with a negative value in x",
    "speed": "with c negative",
    "zero": "with a zero in p",
    "view": "the result shares memory with a",
    "listed": "with a repeated index in at",
    "permuted": "with a repeated index in at",
    "placed": "with a repeated value in",
    "peak": "with x negated",
    "phase": "with x negated",
    "two": "with a repeated index in at",
    "small": "with axes 0 and 1 of a of unequal length",
    "norm": "with an imaginary part in z",
    "middle": "with an even length of 4 in x",
    "share": "with an element of k larger by one",
}


@pytest.mark.parametrize("kind", HIDDEN)
def test_a_difference_on_another_input_is_named(functions, kind):
    result = functions(HIDDEN[kind])
    assert result["result"] == "inconclusive"
    reasons = {change["function"]: change["reason"] or "" for change in result["changes"]}
    assert {name: text for name, text in reasons.items() if NAMED[name] not in text} == {}


MATVEC = "n = len(x)\nreturn np.array([sum(a[i, j] * x[j] for j in range(n)) for i in range(n)])"
INVERSE = "out = np.empty(len(p), int)\nfor i in range(len(p)):\n    out[p[i]] = i\nreturn out"
WINDOW = "return np.array([x[i : i + 3].sum() for i in range(len(x) - 2)])"
SUMMED = "total = np.cumsum(np.append(0, x))\nreturn total[3:] - total[:-3]"

SOUND = {
    "sizes": {
        "flat": ("v, nx, ny", UNFLATTEN, "return v.reshape(ny, nx) + 0", "square.ravel(), 6, 6"),
        "square_only": ("a, x", MATVEC, "return a @ x", "square, row"),
        "zipped": (
            "x, y",
            "return sum(p * q for p, q in zip(x, y))",
            "return x @ y",
            "row, weights",
        ),
        "energy": (
            "u, v",
            "return (u * u).sum() + (v * v).sum()",
            "return (u * u + v * v).sum()",
            "square, other",
        ),
        "fixed": ("a", "return a.sum(axis=1)", "return a @ ONES", "square"),
    },
    "values": {
        "inverse": ("p", INVERSE, "return np.argsort(p)", "cells.argsort()"),
        "spreads": ("x", WINDOW, SUMMED, "row"),
        "order": ("x", "return np.argsort(-x)", "return np.argsort(x)[::-1]", "row"),
        "added": ("at, q", DEPOSIT, "return np.bincount(at, q, 10)", "cells, weights"),
        "logs": ("p", "return np.log(p).sum()", "return np.log(p.prod())", "weights"),
    },
    "accidents": {
        "peak": ("x", "return abs(x).max()", "return np.sqrt((x * x).max())", "row"),
        "zipped": (
            "x, y",
            "return sum(map(np.multiply, x, y))",
            "return (x * y).sum()",
            "row[:2], row[2:4]",
        ),
        "swap": ("p", INVERSE, "return np.argsort(p)", "np.array([1, 0])"),
        "turn": (
            "a, x",
            "return a @ x",
            "return a[:, 0] * x[0] + a[:, 1] * x[1]",
            "square[:2, :2], row[:2]",
        ),
        "norm": ("z", "return np.vdot(z, z).real", "return (abs(z) ** 2).sum()", "row + 0j"),
        "middle": ("x", "return np.median(x)", "return np.quantile(x, 0.5)", "row[:5]"),
        "counted": ("x", "return x.mean()", "return x.sum() / len(ONES)", "row"),
        "half": ("k", "return int(k.sum() / 3)", "return int(k.sum() // 3)", "cells"),
    },
}


@pytest.mark.parametrize("kind", SOUND)
def test_an_input_that_the_original_does_not_handle_is_no_evidence(functions, kind):
    result = functions(SOUND[kind], "ONES = np.ones(6, int)")
    assert [change["reason"] for change in result["changes"] if change["reason"]] == []
    assert "calls were also tried on" in result["explanation"]


@pytest.mark.parametrize(
    ("setup", "effect"),
    [
        (
            "mapped = np.memmap('mapped', float, 'w+', shape=3)",
            "mapped[0] += odd; print(odd, file=open('log.txt', 'a'))",
        ),
        ("import h5py", "odd and h5py.File('odd.h5', 'w').close()"),
    ],
    ids=["files", "a library's files"],
)
def test_calling_again_leaves_no_trace(verdict, pair, setup, effect):
    """Only the new code looks for NaN, so the two sides' copies do other things."""
    source = f"""
        {setup}
        calls = []

        def total(x):
            odd = False
            calls.append(np.random.random(1 + odd))
            print("called", odd)
            {effect}
            return x.sum()

        result = total(np.sin(np.arange(1.0, 6.0)))
    """
    result = verdict(*pair(source, "odd = False", "odd = bool(x.max() != x.max())"), "--run")
    assert result["noise"]["result"] == "passed", result
    assert "calls were also tried on" in result["explanation"]


def test_a_copy_that_never_ends_is_no_difference(verdict, pair):
    source = """
        import ctypes

        def total(x):
            pass
            return x.sum()

        result = total(np.sin(np.arange(1.0, 6.0)))
    """
    stuck = "while x.max() != x.max() or x.min() == 0: ctypes.CDLL(None).pause()"
    result = verdict(
        *pair(source, "pass\n    return x.sum()", f"{stuck}\n    return sum(x)"), "--run"
    )
    assert result["noise"]["result"] == "passed", result


STRUCTURED = {
    "symmetric": ("a, x", "return a.T @ x", "return a @ x", "square + square.T, row"),
    "triangular": ("a", "return np.linalg.det(a)", "return a.diagonal().prod()", "np.triu(square)"),
    "orthogonal": (
        "q, x",
        "return np.linalg.solve(q, x)",
        "return q.T @ x",
        "np.linalg.qr(other)[0], row",
    ),
    "normalised": (
        "w, x",
        "return np.average(x, weights=w)",
        "return w @ x",
        "np.full(6, 1 / 6), row",
    ),
    "spaced": (
        "x, y",
        "return np.gradient(y, x)",
        "return np.gradient(y, x[1] - x[0])",
        "np.linspace(0, 1, 6), row",
    ),
    "stepped": (
        "t, dt, y",
        "return np.diff(y) / np.diff(t)",
        "return np.diff(y) / dt",
        "np.linspace(0, 1, 6), 0.2, row",
    ),
    "labelled": (
        "k, x",
        "return x[k == 2].sum()",
        "return x[k.astype(int) == 2].sum()",
        "cells % 3 + 0.0, row",
    ),
    "real": ("s", "return np.fft.ifft(s).real", "return np.fft.irfft(s[:4])", "np.fft.fft(row)"),
    "periodic": ("u", "return u[1:].mean()", "return u[:-1].mean()", "np.append(row, row[0])"),
    "direction": ("n, x", "return x / np.hypot(*n)", "return x * 1", "(0.6, 0.8), row"),
}


def test_right_code_may_count_on_structure(functions):
    result = functions(STRUCTURED)
    assert (result["result"], result["noise"]["result"]) == ("close", "passed"), result
    assert "but only as long as a is symmetric" in result["noise"]["explanation"]


def test_structure_excuses_no_other_coincidence(functions):
    old, new = "return a.T @ x / dx + x / dy", "return a @ x / dy + x / dx"
    result = functions({"swapped": ("a, x, dx, dy", old, new, "square + square.T, row, 0.1, 0.1")})
    assert (result["result"], result["noise"]["result"]) == ("different", "failed")


def test_equal_grids_get_unequal_spacings(functions):
    old, new = "return np.gradient(u, y, x)", "return np.gradient(u, x[1] - x[0], y[1] - y[0])"
    result = functions({"slopes": ("u, x, y", old, new, "square, np.arange(6.0), np.arange(6.0)")})
    assert result["result"] == "different"


def test_structure_that_may_be_an_accident_leaves_a_doubt(functions):
    old, new = "return (u[2:] - u[:-2]) / 2", "return u[2:] - u[1:-1]"
    [change] = functions({"slope": ("u", old, new, "np.linspace(1, 2, 9)")})["changes"]
    assert change["result"] == "inconclusive"
    assert "may agree only because u is evenly spaced" in change["reason"]


def test_an_offset_gives_timestamps_no_structure(functions):
    old, new = "return np.diff(t)", "return np.diff(t) * 1.01"
    result = functions({"gaps": ("t", old, new, "1.7e9 + np.cumsum(weights) / 1000")})
    assert result["result"] == "different"


WORKERS = """
    from concurrent.futures import ThreadPoolExecutor
    from multiprocessing import get_context

    dx = dy = 0.1
    field = np.sin(np.arange(48.0)).reshape(8, 6)
    out = np.zeros((8, 6))

    def slope(i, line):
        out[i] = line / dx + field[i] ** 2 / dy
        return out[i].sum()

    def task(i):
        return slope(i, field[i] * dx)

    if __name__ == "__main__":
        with POOL(2) as pool:
            sums = list(pool.map(task, range(8)))
"""


@pytest.mark.parametrize("pool", ["ThreadPoolExecutor", "get_context('spawn').Pool"])
def test_workers_get_noise_whatever_their_order(verdict, pair, pool):
    source = WORKERS.replace("POOL", pool)
    wrong = verdict(*pair(source, "/ dy", "/ dx"), "--run")
    assert (wrong["result"], wrong["noise"]["result"]) == ("different", "failed")
    right = verdict(*pair(source, "** 2", "* field[i]"), "--run")
    assert (right["result"], right["noise"]["result"]) == ("identical", "passed")


def test_another_scripts_names_keep_no_variable_from_noise(verdict, tmp_path):
    step = "import numpy as np\nu, dx, dy = np.arange(5.0), 0.5, 0.5\nprint(u / {})\n"
    other = "dy = {}\nprint({})\n"
    write(tmp_path, {"a/sim.py": step.format("dx"), "a/other.py": other.format("1.0", "dx")})
    write(tmp_path, {"b/sim.py": step.format("dy"), "b/other.py": other.format("2 * dx", "dy")})
    result = verdict("a", "b", "--", "python", "sim.py")
    assert result["noise"]["result"] == "failed"
