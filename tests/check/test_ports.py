"""What `check` says of a port, before it is made and after."""

import json

import pytest

from tests.recipes import ports

THROUGH_HOST = """\
import numpy as np
from skimage import filters

u = np.ones((4000, 4000))
for step in range(100):
    if {when}:
        u[:] = filters.gaussian(u)
    u *= 0.5
print(u.sum())
"""
# A file that is partly ported is no NumPy source, and a masked array is named where it is made.
NAMED_ELSEWHERE = {"NumPy beside the target": None, "arithmetic on a masked array": 3}


def checked(numlift, *options):
    return json.loads(numlift("check", "--format", "json", *options, "sim.py").stdout)


@pytest.mark.parametrize("target", ["cupynumeric", "cupy"])
@pytest.mark.parametrize(("when", "is_ready"), [("step", False), ("step % 50 == 0", True)])
def test_a_port_whose_loop_goes_through_the_host_is_not_ready(
    numlift, tmp_path, target, when, is_ready
):
    (tmp_path / "sim.py").write_text(THROUGH_HOST.format(when=when))
    assert numlift("fix", "--port", "--in-place", "--target", target, "sim.py").returncode == 0
    result = checked(numlift, "--target", target)
    assert (result["verdict"] == "READY") == is_ready
    assert [finding["code"] for finding in result["findings"]].count("N102") == (not is_ready)


def test_nor_is_one_that_leaves_the_copy_to_cupynumeric(numlift, tmp_path):
    program = THROUGH_HOST.format(when="step")
    (tmp_path / "sim.py").write_text(program)
    assert checked(numlift)["verdict"] == "READY"
    (tmp_path / "sim.py").write_text(program.replace("numpy", "cupynumeric"))
    assert checked(numlift)["verdict"] == "LIGHT REFACTOR"


@pytest.mark.parametrize("case", ports.with_outcome("left"), ids=lambda case: case.title)
def test_what_a_port_leaves_is_named(numlift, tmp_path, case):
    (tmp_path / "sim.py").write_text(case.source)
    report = json.loads(numlift("diff", "--port", "--format", "json", "sim.py").stdout)
    [left] = report["port"]["left"]
    findings = checked(numlift)["findings"]
    named = [finding["line"] for finding in findings if finding["fix"]["fixable"] == "no"]
    if line := NAMED_ELSEWHERE.get(case.title, left["line"]):
        assert line in named
