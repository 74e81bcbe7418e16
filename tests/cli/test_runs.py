"""`diff` and `fix` with a RUN: recording, verifying, bisecting and labelling."""

import os
import subprocess

import pytest

from tests.cli.support import (
    DRIVER,
    MASKED,
    NEW,
    OBSERVED,
    PROVED,
    branches,
    commit,
    git,
    snapshot,
    write,
)

RUN = ["--", "python", "main.py"]

# The engine makes no wrong rewrite to order, so these programs notice a right one and misbehave.
NOTICE = """\
import pathlib


def rewritten(name):
    return "out" + "=" in pathlib.Path(name).read_text()

"""


def statuses(result):
    return {site["path"]: site["status"] for site in result["sites"]}


@pytest.mark.parametrize(
    "run", [["--", "python", "sim.py"], ["--run"], ["--call", "accumulate(3)"]], ids=lambda r: r[0]
)
def test_each_kind_of_run_verifies_a_branch(numlift, repo, run):
    commit(repo, {"sim.py": PROVED})
    before = snapshot(repo)
    done = numlift("fix", "sim.py", *run)
    assert done.returncode == 0, done.stderr
    assert "[proved, verified identical]" in done.stdout
    assert "Verified on NumPy " in git(repo, "log", "-1", "--format=%B", "numlift/main")
    assert snapshot(repo) == before


def test_a_run_from_a_subfolder(report, repo):
    commit(repo, {"sub/sim.py": PROVED})
    [site] = report("fix", "--", "python", "sim.py", cwd=repo / "sub")["sites"]
    assert (site["path"], site["verified"]) == ("sim.py", True)


def test_a_run_chooses_the_guard_that_the_source_cannot(report, repo):
    commit(repo, {"lib.py": OBSERVED, "main.py": DRIVER})
    assert statuses(report("diff")) == {"lib.py": "declined"}
    [site] = report("fix", *RUN)["sites"]
    assert (site["evidence"], site["verified"]) == ("proved", True)
    assert "_plain(y" in site["guard"]
    assert any(condition["guarded"] for condition in site["conditions"])


def test_lines_that_never_ran_are_not_called_verified(numlift, repo):
    commit(repo, {"main.py": MASKED, "unused.py": PROVED})
    done = numlift("fix", *RUN)
    assert "Verified 1 of 2 sites" in done.stdout
    message = git(repo, "log", "--format=%B", "main..numlift/main", "--", "unused.py")
    assert "proved, unverified" in message
    assert "verified identical" not in message


def test_skipping_verification_is_labelled(report, tmp_path):
    write(tmp_path, {"lib.py": OBSERVED, "main.py": DRIVER})
    result = report("diff", *RUN, env={"NUMLIFT_TEST_SKIP_VERIFICATION": "1"})
    [site] = result["sites"]
    assert (site["evidence"], site["verified"], result["verification"]) == ("proved", False, None)


@pytest.mark.parametrize("rest", ["", PROVED, "import lib\n"], ids=["idle", "proved", "watched"])
def test_a_failing_run_is_reported_and_nothing_is_written(numlift, repo, rest):
    lib = OBSERVED if "lib" in rest else ""
    commit(repo, {"main.py": rest + "raise SystemExit('the mesh is missing')\n", "lib.py": lib})
    done = numlift("fix", *RUN)
    assert done.returncode == 2
    assert "the mesh is missing" in done.stderr
    assert branches(repo) == ["main"]


def test_bisection_drops_the_guilty_and_verifies_the_rest(report, tmp_path):
    main = NOTICE + "import a, b, c, d, e\nprint(int(rewritten('b.py')), int(rewritten('e.py')))\n"
    write(tmp_path, {"main.py": main, **{f"{name}.py": PROVED for name in "abcde"}})
    result = report("fix", "--in-place", *RUN)
    dropped = [site for site in result["sites"] if site["status"] == "dropped"]
    assert [(s["path"], s["result"]) for s in dropped] == [
        ("b.py", "different"),
        ("e.py", "different"),
    ]
    assert all(site["reason"] for site in dropped)
    assert result["verification"]["result"] == "identical"
    assert [n for n in "abcde" if NEW in (tmp_path / f"{n}.py").read_text()] == ["a", "c", "d"]


def test_sites_that_fail_only_together(report, tmp_path):
    main = NOTICE + "import a, b\nprint(int(rewritten('a.py') and rewritten('b.py')))\n"
    write(tmp_path, {"main.py": main, "a.py": PROVED, "b.py": PROVED})
    assert statuses(report("diff", *RUN)) == {"a.py": "rewritten", "b.py": "dropped"}


@pytest.mark.parametrize(
    ("lines", "status"),
    [("{0}\nimport a\n", "rewritten"), ("import a\n{0}\n", "dropped")],
    ids=["before", "after"],
)
def test_a_global_string_counts_only_if_set_after_a_rewritten_line(report, tmp_path, lines, status):
    main = NOTICE + lines.format("name = str(rewritten('a.py'))")
    write(tmp_path, {"main.py": main, "a.py": PROVED})
    assert statuses(report("diff", *RUN)) == {"a.py": status}


def test_a_rewrite_that_breaks_the_recording_is_dropped(report, tmp_path):
    main = NOTICE + "import a\nassert not rewritten('a.py')\n" + DRIVER
    write(tmp_path, {"main.py": main, "a.py": PROVED, "lib.py": OBSERVED})
    assert statuses(report("diff", *RUN)) == {"a.py": "dropped", "lib.py": "rewritten"}


def test_a_rewrite_that_costs_too_much_memory_is_dropped(report, tmp_path):
    main = NOTICE + "import a\nlen(b'x' * (rewritten('a.py') * 600_000_000))\n"
    write(tmp_path, {"main.py": main, "a.py": PROVED})
    [site] = report("diff", *RUN)["sites"]
    assert (site["status"], site["result"]) == ("dropped", "too_costly")


SOLVER = """\
import numpy as np


def solve(n):
    u = np.zeros(n)
    u[0] = 1.0
    while True:
        old = u.copy()
        u[1:-1] = 0.5 * (old[2:] + old[:-2])
        if np.abs(u - old).max() < 1e-11:
            break
    return u
"""


@pytest.mark.parametrize(("slip", "status"), [("0", "rewritten"), ("1e-12", "dropped")])
def test_a_solver_s_tolerance_hides_nothing_at_an_exact_site(report, tmp_path, slip, status):
    main = NOTICE + f"import a, solver\nu = solver.solve(8)\nv = 1 + {slip} * rewritten('a.py')\n"
    write(tmp_path, {"main.py": main, "a.py": PROVED, "solver.py": SOLVER})
    flags = ["--select", "RR-inplace,RR-converge", "--check-every", "17", "--rtol", "1e-6"]
    sites = {site["path"]: site for site in report("diff", *flags, *RUN)["sites"]}
    assert (sites["solver.py"]["status"], sites["solver.py"]["result"]) == ("rewritten", "close")
    assert sites["a.py"]["status"] == status
    assert sites["a.py"]["result"] == ("identical" if status == "rewritten" else "different")


def test_a_loop_that_ends_on_a_tested_pass_is_verified(report, tmp_path):
    solver = SOLVER.replace("0.5 * (old[2:] + old[:-2])", "old[:-2]")
    write(tmp_path, {"main.py": solver + "print(solve(7))\n"})
    sites = report("diff", "--select", "RR-sync,RR-converge", "--check-every", "5", *RUN)["sites"]
    assert [site["result"] for site in sites if site["status"] == "rewritten"] == ["identical"]


def test_the_run_sees_the_committed_code(numlift, repo):
    main = "import edited, deleted\n" + PROVED
    commit(repo, {"main.py": main, "edited.py": "", "deleted.py": ""})
    write(repo, {"edited.py": "raise SystemExit('half-way through an edit')\n"})
    (repo / "deleted.py").unlink()
    done = numlift("fix", *RUN)
    assert done.returncode == 0, done.stderr
    assert "verified identical" in done.stdout
    assert "the RUN used the committed version" in done.stderr


def test_a_file_saved_during_the_run_is_not_overwritten(numlift, tmp_path, folder_aside):
    write(tmp_path, {"main.py": "import a, b\n", "a.py": PROVED, "b.py": PROVED})
    signal = folder_aside() / "running"
    os.mkfifo(signal)
    editor = f"read line; echo '# saved meanwhile' >> '{tmp_path}/b.py'"
    with (
        open(os.open(signal, os.O_RDWR)) as lines,
        subprocess.Popen(["sh", "-c", editor], stdin=lines),
    ):
        run = "--", "sh", "-c", "echo > $SIGNAL; python main.py"
        done = numlift("fix", "--in-place", *run, env={"SIGNAL": str(signal)})
    assert done.returncode == 2
    assert "b.py changed while numlift was working" in done.stderr
    assert (tmp_path / "a.py").read_text() == PROVED
    assert (tmp_path / "b.py").read_text().endswith("# saved meanwhile\n")


@pytest.mark.parametrize("command", [["diff"], ["check"], ["verify", "HEAD", "."]])
def test_an_installed_copy_of_the_project_is_named(numlift, repo, folder_aside, command):
    installed = folder_aside() / "site-packages"
    write(installed, {"lib/__init__.py": OBSERVED})
    commit(repo, {"src/lib/__init__.py": OBSERVED, "sim.py": DRIVER})
    write(repo, {"src/lib/__init__.py": OBSERVED.replace("/ 7", "/ 7.0")})
    done = numlift(*command, "--", "python", "sim.py", env={"PYTHONPATH": str(installed)})
    assert f"installed copy {installed}/lib, and not the project's src/lib" in done.stderr
    own = numlift(*command, "--", "python", "sim.py", env={"PYTHONPATH": str(repo / "src")})
    assert "installed copy" not in own.stderr


def test_a_python_that_takes_no_probe_is_named(numlift, tmp_path):
    write(tmp_path, {"sim.py": PROVED})
    done = numlift("diff", "--", "python", "-I", "sim.py")
    assert "the RUN was not watched" in done.stderr
    assert "without NumPy" not in done.stderr


ENDLESS_IN_A_RECORDING = """\
import json, os
import numpy as np


def scale(y, x, n):
    for i in range(n):
        y[i] = 2 * x[i]


x, y = np.array(json.loads("[[1.5, 2.5, 4], [0, 0, 0]]"), "float32")
is_recording = "watches" in json.load(open(os.environ["NUMLIFT_PLAN"]))["probes"]
scale(y, x, 3)
while globals().pop("is_recording"):
    is_recording = True
    scale(y, x, 3)
print(y)
"""


def test_a_recording_ends_once_it_finds_nothing_new(numlift, tmp_path):
    write(tmp_path, {"sim.py": ENDLESS_IN_A_RECORDING})
    done = numlift("diff", "--timeout", "100", "sim.py", "--run")
    assert "float32" in done.stdout
    assert "verified identical" in done.stderr
    assert "running the new code (run 3 of " in done.stderr
