"""`--compile`: what selects it, which loops a RUN gives it, and how its kernels are verified."""

import shlex
import subprocess
import sys

import pytest

from tests.cli.support import write

RUN = ("--no-noise", "--", sys.executable, "sim.py")

# A step takes Python about a microsecond, and compiled code a hundredth of that.
WALK = """\
import numpy as np


def walk(x, steps):
    for i in range(steps):
        if x[0] < {bound}:
            x[0] = 3.2 * x[0] * (1 - x[0]) + x[1] * x[2] * x[3] * x[4] * x[5] * x[6] * x[7]
        else:
            x[0] = 0.7 * x[0] + x[1] * x[2] * x[3] * x[4] * x[5] * x[6] * x[7] * x[8] * x[9]
    return x[0]


x = np.full(10, 0.3)
for k in range(1, 10):
    x[k] = 0.5 * x[k - 1] * x[k - 1] + 0.1
print(walk(x, {steps}))
"""
SHORT = WALK.format(bound=0.6, steps=50)

OVERFLOWING = """\
import numpy as np


def grow(x):
    n = 1
    for i in range(len(x)):
        n = 1000 * n + 1
        x[i] = n % 7
    return x


print(grow(np.zeros(12)))
"""


def statuses(result):
    return {s["line"]: s["status"] for s in result["sites"] if s["recipe"] == "RR-compile"}


@pytest.mark.parametrize(
    ("arguments", "setting", "compiles"),
    [
        (["--select", "ALL"], "", False),
        (["--select", "RR-compile"], "", True),
        (["--compile"], "", True),
        ([], "compile = true", True),
        (["--ignore", "RR-compile"], "compile = true", False),
    ],
)
def test_it_has_to_be_asked_for(report, tmp_path, arguments, setting, compiles):
    write(tmp_path, {"sim.py": SHORT, "pyproject.toml": f"[tool.numlift]\n{setting}\n"})
    assert ("numba" in report("diff", *arguments)["patch"]) == compiles


def test_a_run_without_numba_is_an_error(numlift, tmp_path, folder_aside):
    bare = folder_aside()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", bare], check=True)
    write(tmp_path, {"sim.py": SHORT})
    done = numlift("diff", "--compile", "--", f"{bare}/bin/python", "sim.py")
    assert done.returncode == 2
    assert f"`{bare}/bin/python -m pip install numba`" in done.stderr


def test_the_offer_compiles_the_hot_loop_and_declines_the_cold_one(report, tmp_path):
    write(tmp_path, {"sim.py": WALK.format(bound=0.6, steps=4_000_000)})
    advice = report("fix", "--in-place", *RUN)["next"]
    [offer] = [shlex.split(item["command"]) for item in advice if "Numba" in item["purpose"]]
    result = report(*offer[1:])
    assert statuses(result) == {5: "rewritten", 14: "declined"}
    hot, cold = (site for site in result["sites"] if site["recipe"] == "RR-compile")
    assert hot["verified"]
    assert "start-up" in cold["conditions"][-1]["sentence"]
    assert "Numba" in result["verification"]["backend"]
    assert [path.name for path in tmp_path.rglob("*")] == ["sim.py"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (WALK.format(bound=2.0, steps=50), "never ran in the run that was not compiled"),
        (OVERFLOWING, "never ran"),
    ],
    ids=["a branch that is not taken", "the original stands in"],
)
def test_a_kernel_that_was_not_put_to_the_test_is_inconclusive(report, tmp_path, source, reason):
    write(tmp_path, {"old.py": source, "sim.py": source})
    report("fix", "--in-place", "--select", "RR-compile", "sim.py")
    result = report("verify", "old.py", "sim.py", "--no-noise", "--run", status=3)
    assert any(reason in (change["reason"] or "") for change in result["changes"])
