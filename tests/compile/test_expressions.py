"""Each expression of fixtures/compile/expressions.txt, compiled by Numba and run by Python, on
ordinary values and at the edges. A paragraph there is one kernel."""

from pathlib import Path

import pytest

from tests.compile.harness import compile_module, fault, loaded, reasons

TEXT = (Path(__file__).resolve().parents[2] / "fixtures/compile/expressions.txt").read_text()
GROUPS = {part.split("\n")[0][2:]: part.strip().split("\n")[1:] for part in TEXT.split("\n\n")[1:]}
ORDINARY = """
i, j, big, x, y, t, z = 7, 3, 2**40 + 1, 0.75, 2.5, True, 1.5 - 2j
I, X, T, u8, f32 = np.int64(5), np.float64(0.25), np.True_, np.uint8(200), np.float32(0.1)
v, w, k = np.array([0.5, 2.0, 1.25]), np.array([3.0, -1.0, 0.5]), np.array([2, 0, 1])
M, pixels = np.array([[2.0, 1.0, 0.0], [0.5, 3.0, 1.0], [0.0, 1.0, 4.0]]), k.astype(np.uint8) + 250
xs, ks, either = [0.5, 0.25, 0.25], [4, 1, 2], 2.5
rng, state = np.random.default_rng(3), np.random.RandomState(4)
"""
EDGES = [
    "either = 3",
    "i, j, x, y, t, z, I, X, T, u8, either = 0, 0, 0.0, 0.0, False, 0j, I - I, X - X, ~T, u8^u8, 0",
    "i, j, big, x, y, I, X, either, v, k = -7, -2, -big, -0.5, -2.5, -I, -X, -2, -v, k - 3",
    "i, j, big, x, y, I, X, either = 2**31, 40, 2**62, 1e200, 800.0, I << 58, X * 1e300, 2**31",
    "x = y = either = v[1] = xs[0] = float('nan'); X = X * x",
    "y, v[0], X = float('inf'), -np.inf, X * np.inf",
    "v, k, xs, ks, pixels = v[:0], k[:0], [], [], pixels[:0]",
    "w, k, j, x = w[:2], k + 1, 1, 2.5; M = M[:2].copy()",
    "M[:], w[:], v[:] = 1.0, 1.0, 1.0",
]
NAMES = "i, j, big, x, y, t, z, I, X, T, u8, f32, v, w, k, M, pixels, xs, ks, either, rng, state"


def function_for(expressions):
    lists = ", ".join(f"out{place}" for place in range(len(expressions)))
    lines = [
        "import copy",
        "import itertools",
        "import math",
        "import random",
        "import sys",
        "import numpy as np",
        f"def f(which, n, {NAMES}):",
        f"    {lists}, = {'[], ' * len(expressions)}",
        "    for _ in range(n):",
    ]
    for place, expression in enumerate(expressions):
        lines += [f"        if which == {place}:", f"            out{place}.append({expression})"]
    return "\n".join([*lines, f"    return {lists}", ""])


@pytest.mark.parametrize("group", GROUPS)
def test_compiled_code_does_what_python_does(group, numlift_path, tmp_path, capsys):
    source = function_for(GROUPS[group])
    calls = f"{ORDINARY}f(-1, 1, {NAMES})\neither = 2\nf(-1, 1, {NAMES})"
    text, sites = compile_module(numlift_path, tmp_path, source, calls)
    assert text != source, reasons(sites)
    old, new, faults = loaded(source, "old"), loaded(text, "new"), []
    for place, expression in enumerate(GROUPS[group]):
        for edge in ["", *EDGES]:
            if "2**31" in edge and "sized" in group:
                continue
            call = f"{ORDINARY}{edge}\nresult = f({place}, 3, {NAMES})"
            found = fault(old, new, call, capsys, may_round="rounded" in group, must_run=not edge)
            faults += [f"{expression} | {edge} | {found}"] if found else []
    assert not faults, "\n".join(faults[:20])
