"""The default report: what it ranks first, that its counts agree, and that its commands work."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.check.support import JACOBI, NUMPY, PRICER, element_loops, notebook
from tests.cli.support import write

# The loop is one blocker with two findings; `np.std` is one missing API with two uses.
MIXED = NUMPY + (
    "def clip(a: np.ndarray):\n"
    "    for i in range(len(a)):\n"
    "        if a[i] > 1:\n"
    "            a[i] = 1\n"
    "def spread(a: np.ndarray):\n"
    "    return np.std(a) / np.std(2 * a)\n"
)
SCRIPT = NUMPY + (
    "def double(a):\n"
    "    b = np.zeros(len(a))\n"
    "    for i in range(len(a)):\n"
    "        b[i] = 2 * a[i]\n"
    "    return b\n"
    "print(double(np.linspace(0, 1, int('50'))).sum())\n"
)


def first_places(result):
    ranked = sorted((each for each in result["findings"] if each["rank"]), key=lambda f: f["rank"])
    return [(each["code"], each["line"]) for each in ranked[:10]]


def test_any_project_fits_a_screen_and_ends_with_the_verdict_and_one_command(numlift, tmp_path):
    files = {f"m{i}.py": MIXED + PRICER + element_loops(3) for i in range(30)}
    write(tmp_path, files | {f"bad{i}.py": "def f(:\n" for i in range(30)})
    done = numlift("check")
    lines = done.stdout.splitlines()
    assert len(lines) + len(done.stderr.splitlines()) <= 60
    assert "and 27 more" in done.stderr
    assert lines[-7].startswith("Verdict: ")
    assert [line for line in lines if line.lstrip().startswith("numlift ")] == lines[-1:]


def test_every_count_is_of_places(numlift, tmp_path):
    write(tmp_path, {f"m{i}.py": MIXED for i in range(6)})
    brief, whole = numlift("check").stdout, numlift("check", "--verbose").stdout
    for text in brief, whole:
        assert re.search(r"Blockers +6 .*\n +API gaps +6 ", text)
        assert "6 blockers (6 in repeated code) and 6 missing APIs" in text
    assert "of 12," in brief
    assert "Blockers: 6\nAlso listed, and not counted: 6 findings" in whole
    assert "API gaps: 6\n" in whole


def test_without_a_run_the_place_that_repeats_most_comes_first(check):
    source = NUMPY + (
        "a, u = np.zeros(50), np.ones(100000)\n"
        "for i in range(50):\n"
        "    a[i] = i\n"
        "def smooth():\n"
        "    for i in range(1, 100000):\n"
        "        u[i] = 0.5 * u[i]\n"
        "for step in range(5000):\n"
        "    u *= 2\n"
        "    print(u.max())\n"
        "    smooth()\n"
    )
    assert first_places(check(source)) == [("R101", 6), ("R104", 10), ("R101", 3)]


def test_what_would_change_the_answer_is_never_crowded_out(check):
    source = element_loops(12) + "def clear(m):\n    m.ravel()[0] = 0\n"
    assert [code for code, _ in first_places(check(source))] == ["R101"] * 9 + ["R205"]


def test_github_gets_the_weightiest_first_and_hears_of_the_rest(numlift, tmp_path):
    nest = "def z(a: np.ndarray):\n for i in range(999):\n  for j in range(999):\n   a[i, j] = i\n"
    write(tmp_path, {"a.py": element_loops(11), "z.py": NUMPY + nest})
    notice, first, *rest = numlift("check", "--format", "github").stdout.splitlines()
    assert notice.startswith("::notice title=numlift has more findings::")
    assert notice.endswith("12 errors.")
    assert first.startswith("::error file=z.py,")
    assert len(rest) == 11


@pytest.mark.parametrize(
    ("files", "folder", "arguments", "kept"),
    [
        ({"it's here.py": SCRIPT}, ".", [], "s here.py"),
        ({"n b.ipynb": notebook(SCRIPT), "lib.py": element_loops(1)}, ".", [], "ipynb' --run"),
        ({"a b/sim.py": SCRIPT, "a b/lib.py": element_loops(1)}, ".", ["a b"], "'a b/sim.py'"),
        ({"src/sim.py": SCRIPT, "docs/x": ""}, "docs", ["../src", "--gpus", "1,8"], "1,8"),
        ({"a.py": SCRIPT}, ".", ["--bit-identical", "--", "python3", "a.py"], "-- python3 a.py"),
        ({"a.py": element_loops(2), "b.py": JACOBI}, ".", ["--exclude", "b*"], "'b*'"),
        ({"a.py": "import sys\nsys.argv[1]\n" + SCRIPT}, ".", ["--target", "cupy"], "cupy"),
    ],
)
def test_each_next_command_works_as_typed(numlift_path, tmp_path, files, folder, arguments, kept):
    write(tmp_path, files)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    folders = [os.path.dirname(numlift_path), os.path.dirname(sys.executable), os.environ["PATH"]]
    environment = os.environ | {"PATH": os.pathsep.join(folders)}

    def run(*words):
        place = {"cwd": tmp_path / folder, "env": environment}
        return subprocess.run(words, capture_output=True, text=True, check=False, **place)

    steps = json.loads(run("numlift", "check", "--format", "json", *arguments).stdout)["next"]
    commands = [step["command"] for step in steps if step["command"]]
    assert run("numlift", "check", *arguments).stdout.splitlines()[-1].strip() == commands[0]
    assert any(kept in command for command in commands)
    for command in commands:
        done = run("sh", "-c", command)
        assert done.returncode == 0 or "Verdict: " in done.stdout, (command, done.stderr)
