"""Whole programs, from NumPy to a branch that runs on cuPyNumeric, with no edit by hand."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.cli.support import commit, git, write
from tests.recipes import ports

NUMBER = re.compile(r"[-+]?\d+\.?\d*(?:e[-+]?\d+)?")
TEXTS = (".csv", ".json", ".txt")
RUN = ["--no-noise", "--", "python", "main.py"]


@pytest.fixture
def on_numpy(cupynumeric_python, tmp_path):
    def run(path):
        command = [cupynumeric_python, "-B", path]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, check=True
        ).stdout

    return run


def assert_same_output(actual, expected, tolerance=1e-7):
    assert NUMBER.sub("#", actual).split() == NUMBER.sub("#", expected).split()
    assert [*map(float, NUMBER.findall(actual))] == pytest.approx(
        [*map(float, NUMBER.findall(expected))], rel=tolerance
    )


@pytest.mark.parametrize(
    ("name", "options", "tolerance"),
    [
        ("heat", [], 1e-7),
        # The standard error of the difference of two prices is 0.13%.
        ("pricer", [], 7e-3),
        ("cg", [], 1e-7),
        ("kmeans", ["--host-rng"], 1e-7),
        ("report", [], 1e-7),
        ("package", [], 1e-7),
    ],
)
def test_a_program_is_ported(repo, numlift, on_numpy, on_cupynumeric, name, options, tolerance):
    shutil.copytree(ports.FOLDER / name, repo, dirs_exist_ok=True)
    commit(repo, {})
    done = numlift("fix", "--port", "--format", "json", *options, *RUN)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["port"]["status"] == "verified", json.dumps(result, indent=1)
    assert "cuPyNumeric" in result["verification"]["backend"]

    def outputs(printed):
        tables = [path.read_text() for path in sorted(repo.iterdir()) if path.suffix in TEXTS]
        return printed + "".join(tables)

    expected = outputs(on_numpy("main.py"))
    git(repo, "switch", "--quiet", "numlift/main")
    for cpus in (1, 4):
        git(repo, "clean", "--quiet", "--force")
        assert_same_output(outputs(on_cupynumeric(Path("main.py"), cpus=cpus)), expected, tolerance)
    assert numlift("diff", "--port", *options).stdout == ""


def test_each_conversion_gives_numpys_output(tmp_path, numlift, on_numpy, on_cupynumeric):
    chosen = [
        case
        for case in ports.with_outcome("ported")
        if "cupy" not in case.options and "numba" not in case.source
    ]
    write(tmp_path, {f"cases/{i}.py": case.source for i, case in enumerate(chosen)})
    driver = f"import runpy\nfor i, title in enumerate({[case.title for case in chosen]}):\n"
    driver += "    print('===', title)\n    runpy.run_path(f'cases/{i}.py')\n"
    write(tmp_path, {"driver.py": driver})
    expected = on_numpy("driver.py").split("===")
    done = numlift("fix", "--port", "--in-place", "--on-host", "polyfit", "cases")
    assert done.returncode == 0, done.stderr
    actual = on_cupynumeric(Path("driver.py")).split("===")
    for mine, theirs in zip(actual, expected, strict=True):
        assert_same_output(mine, theirs)


def test_a_port_that_fails_on_the_target_says_where(repo, numlift):
    program = "import numpy as np\nprint(getattr(np, 'poly' + 'fit')([0, 1], [0, 1], 1))\n"
    commit(repo, {"main.py": program})
    result = json.loads(numlift("fix", "--port", "--format", "json", *RUN).stdout)
    assert (result["port"]["status"], result["verification"]["result"]) == ("failed", "different")
    assert "main.py:2: AttributeError" in result["port"]["details"][0]
    assert not any(site["verified"] for site in result["sites"])
    assert git(repo, "log", "-1", "--format=%s", "numlift/main").startswith("Unfinished: ")
