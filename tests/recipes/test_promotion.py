"""What numlift proves about dtypes, against what the installed NumPy does."""

import itertools
import json

import numpy as np
import pytest

DTYPES = ["bool_", "int8", "uint8", "int32", "int64", "uint64", "float16", "float32", "float64"]
DTYPES += ["complex64", "complex128"]
OPERANDS = [f"np.ones(3, dtype=np.{name})" for name in DTYPES] + ["True", "2", "2.0", "2j"]


@pytest.mark.parametrize("operator", ["+", "*", "/", "//", "&"])
def test_an_update_is_in_place_just_when_numpy_keeps_the_dtype(numlift, tmp_path, operator):
    lines, keeps = ["import numpy as np"], {}
    for number, (dtype, operand) in enumerate(itertools.product(DTYPES, OPERANDS)):
        start = f"np.ones(3, dtype=np.{dtype})"
        try:
            kept = eval(f"{start} {operator} {operand}", {"np": np}).dtype == getattr(np, dtype)
        except TypeError:
            continue
        lines += [f"def f{number}():", f"    x = {start}", "    for _ in range(3):"]
        lines += [f"        x = x {operator} {operand}"]
        keeps[len(lines)] = kept
    (tmp_path / "a.py").write_text("\n".join(lines) + "\n")
    sites = json.loads(numlift("diff", "--select", "RR-inplace", "--format", "json").stdout)[
        "sites"
    ]
    verdicts = {site["line"]: site["evidence"] for site in sites}
    wrong = [lines[n - 3 : n] for n, kept in keeps.items() if kept != (verdicts[n] == "proved")]
    assert not wrong
