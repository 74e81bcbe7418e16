"""What other files of the project tell the rules."""

import json

KERNELS = """\
import numpy as np


def scale(u):
    for i in range(len(u)):
        u[i] *= 2


def slope(u):
    return np.zeros_like(u)


def only_tested(u):
    return np.zeros_like(u)
"""
LOOP = """\
import numpy as np

import kernels

u = np.ones(100)
for step in range(100):
    {}
"""


def test_arrays_and_loops_in_another_file_count_unless_it_is_a_test(numlift, tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    (tmp_path / "main.py").write_text(LOOP.format("kernels.scale(u)\n    u += kernels.slope(u)"))
    (tmp_path / "test_kernels.py").write_text(LOOP.format("u += kernels.only_tested(u)"))
    findings = json.loads(numlift("check", "--format", "json", ".").stdout)["findings"]
    found = {(f["code"], f["line"]): f["message"] for f in findings if f["path"] == "kernels.py"}
    assert set(found) == {("R101", 5), ("R201", 10)}
    assert "the loop at main.py:6" in found["R201", 10]
