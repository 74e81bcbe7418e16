"""The programs of fixtures/compile/loops.cases, each of which is one module.

=== what the case shows
its functions
--- compiled, or `declined: words` for a reason with those words
the RUN's statements, which must run compiled
! statements that may fall back, and must still do what they did
? the same, which are part of the RUN too
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.compile.harness import compile_module, fault, fix, loaded, reasons

TEXT = (Path(__file__).resolve().parents[2] / "fixtures/compile/loops.cases").read_text()
CASE = re.compile(r"^=== (.*)\n((?s:.*?))^--- (.*)\n((?s:.*?))(?=^=== |\Z)", re.M)
CASES = {title: rest for title, *rest in CASE.findall(TEXT)}


@pytest.mark.parametrize("title", CASES)
def test_loop(title, numlift_path, tmp_path, capsys):
    source, expected, calls = CASES[title]
    source = f"import math\nimport random\nimport numpy as np\n{source}"
    calls = calls.strip().split("\n")
    usual = [call for call in calls if not call.startswith(("!", "?"))]
    run = [call.lstrip("? ") for call in calls if not call.startswith("!")]
    text, sites = compile_module(numlift_path, tmp_path, source, "\n".join(run))
    if expected.startswith("declined"):
        assert text == source
        assert any(expected.partition(": ")[2] in reason for reason in reasons(sites)), reasons(
            sites
        )
        return
    assert not reasons(sites)
    assert text != source
    old, new = loaded(source, "old"), loaded(text, "new")
    faults = {
        call: fault(old, new, call.lstrip("!? "), capsys, may_round=False, must_run=call in usual)
        for call in calls
    }
    assert not any(faults.values()), "\n".join(f"{k}: {v}" for k, v in faults.items() if v)


def run_uncompiled(folder, script):
    command = [sys.executable, "-B", script]
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=True
    )
    return done.stdout, done.stderr


def test_an_edit_to_a_copied_function_takes_effect(numlift_path, tmp_path):
    source = (
        "import numpy as np\n"
        "class Spring:\n"
        "    @staticmethod\n"
        "    def force(x):  \n"
        "        # Hooke\n\n"
        "        return -2 * x\n"
        "def f(spring, x):\n"
        "    for _ in range(9):\n"
        "        x += spring.force(x)\n"
        "    return x\n"
    )
    text, _ = compile_module(numlift_path, tmp_path, source, "print(f(Spring(), 1.0))")

    assert run_uncompiled(tmp_path, "run.py") == ("-1.0\n", "")
    (tmp_path / "model.py").write_text(text.replace("        return -2 * x", "        return x"))
    output, warning = run_uncompiled(tmp_path, "run.py")
    assert output == "512.0\n"
    assert "has been edited" in warning


@pytest.mark.parametrize(("indent", "newline"), [("    ", "\n"), ("\t", "\r\n")])
def test_only_helpers_with_the_same_text_are_used_again(indent, newline, numlift_path, tmp_path):
    loop = "def {}(n):\n\tx = 1\n\tfor k in range(1, n):\n\t\tx *= k\n\treturn x\n"
    loop = loop.replace("\t", indent)
    first = f"import numpy as np\n{loop.format('f')}".replace("\n", newline)
    text, _ = compile_module(numlift_path, tmp_path, first, "f(5)")
    older = text.replace("def _ranged(value, low, high)", "def _ranged(value, high, low)")
    second = (older + loop.format("g")).replace("\n", newline)
    text, _ = compile_module(numlift_path, tmp_path, second, "g(5)")
    assert re.findall(r"^(?:def|class) (\w+_2)\b", text, re.M) == ["_ranged_2", "_times_2"]
    assert loaded(text, "new")._g_loop(n=5, x=1) == [24]


def test_a_copied_function_of_another_file_may_get_a_kernel_too(numlift_path, tmp_path):
    (tmp_path / "steps.py").write_text(
        "def halve(x, n):\n    for _ in range(n):\n        x = x / 2\n    return x\n"
    )
    (tmp_path / "model.py").write_text(
        "import steps\nx = 1.0\nfor k in range(30):\n    x += steps.halve(x, k)\nprint(x > 2)\n"
    )
    fix(numlift_path, tmp_path, ".", "model.py")
    assert all("@_kernel" in (tmp_path / name).read_text() for name in ("model.py", "steps.py"))
    assert run_uncompiled(tmp_path, "model.py") == ("True\n", "")


def test_a_file_that_loads_without_numpy_still_does(numlift_path, tmp_path):
    loop = "    for i in range(1, n):\n        u[i] += u[i - 1]\n    return u[-1]\n"
    head = "(n):\n    import numpy as np\n    u = np.ones(n)\n"
    source = f"def f{head}{loop}def g{head}{loop}"
    text, _ = compile_module(numlift_path, tmp_path, source, "print(f(3), g(4))")
    assert text.count("@_kernel") == 2
    assert run_uncompiled(tmp_path, "run.py") == ("3.0 4.0\n", "")
    (tmp_path / "numpy.py").write_text("raise ImportError\n")
    assert run_uncompiled(tmp_path, "model.py") == ("", "")
