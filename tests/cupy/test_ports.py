"""Whole programs, from NumPy to a branch that runs on CuPy, with no edit by hand."""

import json
import re
import shutil

import pytest

from tests.cli.support import commit, git
from tests.recipes import ports, scipy_twins, targets

TARGET = "--target", "cupy"


@pytest.mark.parametrize(("name", "options", "tolerance"), targets.PROGRAMS)
def test_a_program_is_ported(repo, numlift, on_numpy, on_cupy, name, options, tolerance):
    result = targets.port_program(numlift, repo, name, *TARGET, *options)
    assert result["verification"]["backend"].startswith("CuPy")
    expected = targets.outputs_in(repo, on_numpy)
    git(repo, "switch", "--quiet", "numlift/main")
    targets.assert_same_output(targets.outputs_in(repo, on_cupy), expected, tolerance)
    assert numlift("diff", "--port", *TARGET, *options).stdout == ""


def test_each_conversion_gives_numpys_output(tmp_path, numlift, on_numpy, on_cupy):
    chosen = [case for case in ports.with_outcome("ported") if "numba" not in case.source]
    targets.assert_conversions_keep_output(numlift, tmp_path, chosen, on_numpy, on_cupy, *TARGET)


def test_no_report_calls_the_stand_in_a_gpu(only_stand_in, numlift, pair):
    files = pair("print(np.arange(9.0) * 2)", "* 2", "+ np.arange(9.0)")
    options = "--run", "--backend", "cupy", "--gpus", "1", "--no-noise"
    report = json.loads(numlift("verify", *files, *options, "--format", "json").stdout)
    assert re.fullmatch(r"CuPy \S+ \(a stand-in device\)", report["backend"])
    assert report["cost"]["measured_on"] != "GPU"
    text = numlift("verify", *files, *options).stdout
    assert "a stand-in device" in text
    assert not re.search(r"(1|the) GPU", text + json.dumps(report))
    assert re.search(r"CuPy.*on a stand-in device", numlift("env").stdout)


def test_tuning_is_not_blamed_for_a_port_that_fails_without_it(repo, numlift):
    program = """\
import numpy as np
u, v = np.linspace(0, 1, 9), np.ones(9)
for _ in range(3):
    u = u * v + 0.5 * u * u - v / 3
print(u, getattr(np, "ma" + "trix"))
"""
    commit(repo, {"main.py": program})
    done = numlift("fix", "--port", *TARGET, "--format", "json", *targets.RUN)
    dropped = [site for site in json.loads(done.stdout)["sites"] if site["status"] == "dropped"]
    assert done.returncode == 1
    assert [(site["recipe"], site["result"]) for site in dropped] == [("RR-fuse", "inconclusive")]


def test_a_library_keeps_its_callers(numlift, tmp_path, on_cupy):
    targets.assert_library_keeps_its_callers(numlift, tmp_path, "cupy", on_cupy)


def test_the_twins_of_scipys_functions(numlift, tmp_path, results_of):
    lines = scipy_twins.calls("IN_NUMPY") + scipy_twins.calls("IN_CUPYX")
    lines += scipy_twins.HELPER_CALLS
    targets.assert_twins_agree(numlift, tmp_path, "cupy", lines, results_of)


def test_an_array_that_crosses_to_a_caller_and_back_gets_its_noise_once(repo, numlift):
    shutil.copytree(ports.FOLDER / "package", repo, dirs_exist_ok=True)
    commit(repo, {})
    done = numlift("fix", "--port", *TARGET, "--", "python", "main.py")
    assert "noise trial passed" in done.stdout + done.stderr, done.stdout + done.stderr
    done = numlift("verify", "main", "numlift/main", "--backend", "cupy", "--", "python", "main.py")
    assert done.returncode == 0 and "array_backend.py" not in done.stdout, done.stdout


def test_bounds_that_the_host_knows_cost_no_wait(repo, numlift):
    program = """\
import numpy as np
def step(u, places, n):
    order = np.argsort(u)
    left = u[(places - 1) % n]
    return left + u[np.clip(places + 1, 0, n - 1)] - u[order] / u[[2]] + u[u.argmax()]
u, places = np.linspace(0, 1, 9) + 1, np.arange(9)
for _ in range(6):
    u = {"step": step}["step"](u, places, 9) / 3
print(u)
"""
    commit(repo, {"main.py": program})
    done = numlift("fix", "--port", *TARGET, "--format", "json", *targets.RUN)
    result = json.loads(done.stdout)
    ported = git(repo, "show", "numlift/main:main.py")
    assert result["port"]["status"] == "verified", ported
    assert ported.count("_bounded(u") == 5, ported
    assert result["verification"]["hot_loop"]["per_step"]["waits"] == 0, ported
