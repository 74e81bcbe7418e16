"""RR-transfer and verification on Numba's own simulator."""

import json

import pytest

from tests.cli.support import write

RELAX = """\
import numpy as np
from numba import cuda


@cuda.jit
def relax(old, new):
    i = cuda.grid(1)
    new[i] = (old[i - 1] + old[i]) / 2


def solve(u, steps):
    for _ in range(steps):
        d_u = cuda.to_device(u)
        d_new = cuda.device_array_like(u)
        relax[1, 4](d_u, d_new)
        u = d_new.copy_to_host()
    return u


print(solve(np.arange(4.0) ** 2, 10))
"""


@pytest.fixture
def simulated(numlift):
    def run(*arguments):
        done = numlift(*arguments, "--run", "--format=json", env={"NUMBA_ENABLE_CUDASIM": "1"})
        assert done.returncode != 2, done.stderr
        return json.loads(done.stdout)

    return run


def test_a_rewrite_is_verified_on_the_simulator_and_saves_transfers(simulated, tmp_path):
    write(tmp_path, {"sim.py": RELAX})
    report = simulated("fix", "--in-place", "sim.py")
    assert [(site["recipe"], site["verified"]) for site in report["sites"]] == [
        ("RR-transfer", True)
    ]
    verification = report["verification"]
    assert "simulator" in verification["backend"]
    before, after = verification["kernels"]["before"], verification["kernels"]["after"]
    assert (before["transfers"], after["transfers"]) == (20, 2)
    assert before["launches"] == after["launches"] == 10
    assert after["seconds"] is None


def test_an_array_that_stays_on_the_device_is_compared(simulated, tmp_path):
    kept = RELAX.replace("    return u\n", "    return d_new\n").replace("print(", "result = (")
    write(tmp_path, {"old.py": kept, "new.py": kept.replace("return d_new", "return d_u")})
    assert simulated("verify", "old.py", "new.py")["result"] == "different"


@pytest.mark.parametrize(("half", "result"), [("* 0.5", "identical"), ("* 0.4", "different")])
def test_the_simulator_shows_that_a_changed_kernel_ran(simulated, tmp_path, half, result):
    write(tmp_path, {"old.py": RELAX, "new.py": RELAX.replace("/ 2", half)})
    report = simulated("verify", "old.py", "new.py")
    assert (report["result"], report["changes"][0]["lines_run"]) == (result, [8])
