"""Whole programs, from NumPy to a branch that runs on cuPyNumeric, with no edit by hand."""

import functools
import json

import pytest

from tests.cli.support import commit, git, write
from tests.recipes import ports, scipy_twins, targets


@pytest.fixture
def on_numpy(cupynumeric_python, tmp_path):
    return functools.partial(targets.output_of, cupynumeric_python, cwd=tmp_path)


@pytest.mark.parametrize(("name", "options", "tolerance"), targets.PROGRAMS)
def test_a_program_is_ported(repo, numlift, on_numpy, on_cupynumeric, name, options, tolerance):
    result = targets.port_program(numlift, repo, name, *options)
    assert "cuPyNumeric" in result["verification"]["backend"]
    expected = targets.outputs_in(repo, on_numpy)
    git(repo, "switch", "--quiet", "numlift/main")
    for cpus in (1, 4):
        actual = targets.outputs_in(repo, on_cupynumeric, cpus=cpus)
        targets.assert_same_output(actual, expected, tolerance)
    assert numlift("diff", "--port", *options).stdout == ""


def test_each_conversion_gives_numpys_output(tmp_path, numlift, on_numpy, on_cupynumeric):
    chosen = [
        case
        for case in ports.with_outcome("ported")
        if "cupy" not in case.options and "numba" not in case.source
    ]
    targets.assert_conversions_keep_output(
        numlift, tmp_path, chosen, on_numpy, on_cupynumeric, "--on-host", "polyfit"
    )


def test_a_port_that_fails_on_the_target_says_where(repo, numlift):
    program = "import numpy as np\nprint(getattr(np, 'poly' + 'fit').__name__)\n"
    commit(repo, {"main.py": program})
    done = numlift("fix", "--port", "--format", "json", *targets.RUN)
    result = json.loads(done.stdout)
    assert done.returncode == 1
    assert (result["port"]["status"], result["verification"]["result"]) == ("failed", "different")
    assert "main.py:2: AttributeError" in result["port"]["details"][0]
    assert not any(site["verified"] for site in result["sites"])
    assert git(repo, "log", "-1", "--format=%s", "numlift/main").startswith("Unfinished: ")


def test_a_library_keeps_its_callers(numlift, tmp_path, on_cupynumeric):
    targets.assert_library_keeps_its_callers(numlift, tmp_path, "cupynumeric", on_cupynumeric)


def test_the_twins_of_scipys_functions(numlift, tmp_path, on_cupynumeric):
    results_of = functools.partial(targets.results_on, on_cupynumeric, "cupynumeric", tmp_path)
    lines = scipy_twins.calls("IN_NUMPY")
    targets.assert_twins_agree(numlift, tmp_path, "cupynumeric", lines, results_of)


@pytest.mark.parametrize("company", ["", "import other\n"])
def test_an_unseeded_program_does_not_repeat_itself(numlift, tmp_path, on_cupynumeric, company):
    text = f"import random\nimport numpy as np\n{company}print(random.random(), np.random.rand())\n"
    write(tmp_path, {"main.py": text, "other.py": ""})
    assert numlift("fix", "--port", "--in-place").returncode == 0
    first, second = (on_cupynumeric(tmp_path / "main.py").split() for _ in range(2))
    assert first[0] != second[0] and first[1] != second[1]
