"""Every command that a report suggests is handed to a shell, as it stands."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.cli.support import DRIVER, OBSERVED, PROVED, branches, commit, git, write

AWKWARD = "my work/it's here.py"
CELL = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
NOTEBOOK = json.dumps(
    {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [CELL | {"source": [PROVED]}]}
)


@pytest.fixture
def shell(numlift_path):
    def run(command, cwd):
        path = f"{numlift_path.parent}{os.pathsep}{os.environ['PATH']}"
        return subprocess.run(
            ["sh", "-c", command],
            cwd=cwd,
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )

    return run


@pytest.fixture
def follow(report, shell, tmp_path, folder_aside):
    """Runs each suggestion in a copy of the project of its own, and gives them all."""

    def run(*arguments, within=".", status=0):
        result = report(*arguments, cwd=tmp_path / within, status=status)
        commands = [step["command"] for step in result["next"]]
        for command in commands:
            copy = shutil.copytree(tmp_path, folder_aside() / "project")
            done = shell(command, copy / within)
            assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        return [command.replace(" --format json", "") for command in commands]

    return run


def test_awkward_names_and_a_branch_that_exists(follow, repo):
    commit(repo, {AWKWARD: PROVED})
    git(repo, "branch", "numlift/main")
    commands = follow("diff", AWKWARD)
    assert commands[0] == r"numlift fix 'my work/it'\''s here.py' --branch numlift/main-2"
    assert commands[1].endswith(r" -- python 'my work/it'\''s here.py'")


def test_a_notebook_is_run_as_a_notebook(follow, repo):
    commit(repo, {"sub/n.ipynb": NOTEBOOK})
    commands = follow("diff", "--ignore", "RR-out", within="sub")
    assert commands[1] == "numlift diff n.ipynb --ignore RR-out --run"
    commands = follow("fix", "--branch", "a;b", within="sub")
    assert "numlift verify main 'a;b' --module n.ipynb --run" in commands
    assert "numlift fix --branch 'a;b-2' --select ALL" in commands


def test_the_users_options_reach_verify(shell, repo):
    commit(repo, {"sub/sim.py": PROVED})
    own = f"--python {sys.executable} --rtol=1e-9 --no-noise --call 'accumulate(3)'"
    done = shell(f"numlift fix sim.py --select RR-inplace --format markdown {own}", repo / "sub")
    command = f"numlift verify main numlift/main {own} --module sim.py"
    assert f"```sh\n{command}\n```" in done.stdout
    assert shell(command, repo / "sub").returncode == 0
    assert shell(done.stderr.splitlines()[-1], repo / "sub").returncode == 0
    assert branches(repo) == ["main"]


def test_a_library_is_run_through_the_script_that_imports_it(follow, report, tmp_path):
    write(tmp_path, {"lib.py": OBSERVED, "cli.py": "import sys, lib\nprint(sys.argv[1])\n"})
    assert not [step for step in report("diff")["next"] if " -- " in step["command"]]
    write(tmp_path, {"main.py": DRIVER})
    assert follow("diff", "lib.py")[0] == "numlift diff lib.py -- python main.py"


def test_uncommitted_work_is_rewritten_in_place(follow, repo):
    commit(repo, {"a.py": PROVED, "b.py": PROVED})
    write(repo, {"b.py": PROVED + "# more\n"})
    assert follow("fix", "--ignore", "RR-out", "--branch", "x")[-1].endswith("RR-out --in-place")
    assert follow("diff", "--ignore", "RR-out")[0] == "numlift fix --ignore RR-out --in-place"


def test_an_unfinished_port_leads_to_its_branch(follow, repo):
    commit(repo, {"lib.py": "import numpy as np\ndef fit(x):\n    return np.polyfit(x, x, 1)\n"})
    assert follow("fix", "--port", status=3)[-1] == "git switch numlift/main"


def test_with_nothing_to_rewrite_the_next_step_is_check(numlift, shell, tmp_path):
    write(tmp_path, {"a b.py": "import numpy as np\nprint(np.ones((4096, 4096)).sum())\n"})
    command = numlift("fix", "a b.py", "--in-place", "--target", "cupy").stdout.splitlines()[-1]
    assert command.strip() == "numlift check 'a b.py' --target cupy"
    assert "Verdict" in shell(command, tmp_path).stdout


@pytest.mark.parametrize(
    ("new", "status"), [("x = y + x", 0), ("x = x - y", 1), ("x = x + y if n else y", 3)]
)
def test_what_verify_suggests(numlift, shell, tmp_path, new, status):
    write(tmp_path, {"old one.py": PROVED, "new.py": PROVED.replace("x = x + y", new)})
    done = numlift("verify", "old one.py", "new.py", "--no-noise", "--call", "accumulate(2 + 1)")
    assert done.returncode == shell(done.stdout.splitlines()[-1], tmp_path).returncode == status


def test_the_way_past_a_branch_that_exists(numlift, shell, repo):
    commit(repo, {"sim.py": PROVED})
    git(repo, "branch", "it's;$x")
    command = numlift("fix", "--branch", "it's;$x").stderr.split("`")[-2]
    assert shell(command, repo).returncode == 0
    assert branches(repo) == ["main"]
