"""The course of --port where the target will not start. tests/cupynumeric/ has the rest."""

import importlib.util

import pytest

from tests.cli.support import PROVED, branches, commit, git, snapshot, write

RUN = ["--no-noise", "--", "python", "sim.py"]
FITTED = "import numpy as np\n\nx = np.arange(3.0)\nprint(np.polyfit(x, x * x, 1))\n"

pytestmark = pytest.mark.skipif(
    any(map(importlib.util.find_spec, ["cupy", "cupynumeric"])), reason="a target is installed"
)


def test_a_cupy_port_with_no_gpu_is_committed_and_not_called_verified(repo, report):
    commit(repo, {"sim.py": PROVED})
    result = report("fix", "--port", "--target", "cupy", "--ignore", "RR-fuse", *RUN)
    port = result["port"]
    assert (port["status"], port["verified"], port["written"]) == ("unverified", False, True)
    assert result["verification"] is None
    assert "CuPy will not start" in port["details"][0]
    assert "standing in for CuPy" in port["details"][1]
    assert port["before"]["result"] == "identical"
    assert {site["recipe"]: site["verified"] for site in result["sites"]} == {
        "RR-import": False,
        "RR-inplace": True,
    }
    assert "import numpy as np" in git(repo, "show", "numlift/main~:sim.py")
    assert "import cupy as np" in git(repo, "show", "numlift/main:sim.py")
    assert "The port to CuPy is unverified" in git(repo, "log", "-1", "numlift/main")
    assert "numlift verify main numlift/main --no-noise --backend cupy -- python sim.py" in [
        advice["command"] for advice in result["next"]
    ]


def test_a_second_run_changes_nothing(repo, report):
    commit(repo, {"sim.py": FITTED})
    options = ["--port", "--target", "cupy", "--on-host", "polyfit", "--in-place", *RUN]
    assert report("fix", *options)["port"]["status"] == "unverified"
    again = report("fix", *options)
    assert (again["port"]["status"], again["changed_files"]) == ("not_needed", [])


def test_a_backend_that_was_asked_for_must_start(repo, numlift):
    commit(repo, {"sim.py": PROVED})
    done = numlift("fix", "--port", "--target", "cupy", "--backend", "cupy", *RUN)
    assert done.returncode == 2
    assert "CuPy will not start" in done.stderr
    assert branches(repo) == ["main"]


def test_an_unfinished_port_says_what_is_left(repo, numlift):
    commit(repo, {"sim.py": FITTED})
    done = numlift("fix", "--port")
    message = git(repo, "log", "-1", "--format=%B", "numlift/main")
    assert done.returncode == numlift("diff", "--port").returncode == 3
    assert message.startswith("Unfinished: ")
    for text in (done.stdout, message):
        words = " ".join(text.split())
        assert "unfinished and unverified: 1 site is left for a person" in words
        assert "sim.py:4" in words
        assert "--on-host polyfit" in words
    assert "git merge" not in done.stdout


def test_a_port_that_gives_other_results_is_not_written_in_place(tmp_path, report):
    write(tmp_path, {"sim.py": "import numpy as np\nprint(open(__file__).read().split()[1], np.e)"})
    before = snapshot(tmp_path)
    port = report("fix", "--port", "--in-place", *RUN, status=1)["port"]
    assert (port["status"], port["written"]) == ("failed", False)
    assert snapshot(tmp_path) == before


def test_a_file_with_uncommitted_changes_leaves_the_port_unfinished(repo, report):
    commit(repo, {"sim.py": PROVED, "other.py": PROVED})
    write(repo, {"other.py": PROVED + "# more\n", "scratch.py": PROVED})
    port = report("fix", "--port", status=3)["port"]
    assert [left["path"] for left in port["left"]] == ["other.py"]


def test_the_patch_of_a_port_applies(repo, numlift):
    commit(repo, {"sim.py": FITTED})
    git(repo, "apply", stdin=numlift("diff", "--port", "--on-host", "ALL", text=False).stdout)
    assert "print(host_np.polyfit(to_host(x), to_host(x * x), 1))" in (repo / "sim.py").read_text()


def test_a_run_that_fails_is_an_error(repo, numlift):
    commit(repo, {"sim.py": "import numpy as np\nraise SystemExit(np.ones(1).size)\n"})
    assert numlift("fix", "--port", *RUN).returncode == 2
    assert branches(repo) == ["main"]
