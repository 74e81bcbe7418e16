"""Where a port puts its backend module, and which files it takes. Neither runtime is installed
here, which is the case that the module is there for."""

import json
import os
import subprocess
import sys

import pytest

from tests.cli.support import commit, git, write
from tests.verify.conftest import repo

__all__ = ["repo"]

MODEL = "import numpy as np\n\n\ndef run(n):\n    return np.interp(0.5, np.arange(n), np.ones(n))\n"
RUNS = "import numpy as np\n{}\nprint(run(3) + np.ones(2))\n"
DEMO = MODEL + "\n\nif __name__ == '__main__':\n    print(run(2))\n"
# The files, the ways to run them, and where the modules belong.
LAYOUTS = {
    "flat": (
        {"model.py": MODEL, "main.py": RUNS.format("from model import run")},
        ["main.py"],
        ["array_backend.py"],
    ),
    "a package under src, with an example": (
        {
            "src/lab/__init__.py": "from .core.model import run\n",
            "src/lab/core/__init__.py": "",
            "src/lab/core/model.py": MODEL,
            "examples/a.py": RUNS.format("from lab import run"),
        },
        ["examples/a.py"],
        ["src/lab/array_backend.py"],
    ),
    "a module that is also run": (
        {"lab/__init__.py": "", "lab/model.py": DEMO, "main.py": "import lab.model\n"},
        ["main.py", "lab/model.py", "-m lab.model"],
        ["lab/array_backend.py"],
    ),
    "scripts beside an __init__.py": (
        {
            "lab/__init__.py": "",
            "lab/model.py": MODEL,
            "lab/main.py": RUNS.format("from model import run"),
        },
        ["lab/main.py"],
        ["lab/array_backend.py"],
    ),
    "a folder without one": (
        {"lib/model.py": MODEL, "main.py": RUNS.format("from lib.model import run")},
        ["main.py"],
        ["array_backend.py"],
    ),
    "a path that the script sets": (
        {
            "code/lab/__init__.py": MODEL,
            "runs/a.py": RUNS.format("import sys\nsys.path.append('code')\nfrom lab import run"),
        },
        ["runs/a.py"],
        ["code/lab/array_backend.py", "runs/array_backend.py"],
    ),
    "every style of import": (
        {
            "model.py": "from numpy import *\nfrom numpy.linalg import norm\n"
            "import numpy.fft as f\ndef run(n):\n\timport numpy\n"
            "\treturn norm(f.fftshift(ones(n))) + numpy.pi\n",
            "main.py": "import os, numpy as np; from model import run\n"
            "from numpy import linalg, random\nprint(linalg.__name__, random.__name__)\n"
            "print(run(np.size(os.sep)))\n",
        },
        ["main.py"],
        ["array_backend.py"],
    ),
    "a name that is taken": (
        {"array_backend.py": MODEL, "main.py": RUNS.format("from array_backend import run")},
        ["main.py"],
        ["array_backend.py", "numlift_backend.py"],
    ),
    "two scripts that share nothing": (
        {"a.py": "import numpy as np\nprint(np.ones(2))\n", "b.py": DEMO},
        [],
        [],
    ),
}


def python(folder, command, **settings):
    return subprocess.run(
        [sys.executable, "-B", *command.split()],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": "src", **settings},
        capture_output=True,
        text=True,
        check=False,
    )


def port(numlift, *options):
    done = numlift("fix", "--port", "--in-place", "--format", "json", *options)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("target", ["cupy", "cupynumeric"])
@pytest.mark.parametrize("title", LAYOUTS)
def test_a_ported_project_runs_without_the_target(numlift, tmp_path, title, target):
    files, commands, modules = LAYOUTS[title]
    write(tmp_path, files)
    before = [python(tmp_path, command) for command in commands]
    port(numlift, "--target", target)
    assert sorted(str(p.relative_to(tmp_path)) for p in tmp_path.rglob("*_backend.py")) == modules
    for command, old in zip(commands, before, strict=True):
        new = python(tmp_path, command)
        assert (old.returncode, new.returncode, new.stdout) == (0, 0, old.stdout), new.stderr
        assert "is not installed, so NumPy is used" in new.stderr
    assert not modules or not any("added by" in (tmp_path / name).read_text() for name in files)
    assert port(numlift, "--target", target)["port"]["status"] == "not_needed"


def test_the_variable_chooses_and_a_broken_install_raises(numlift, tmp_path, folder_aside):
    write(tmp_path, LAYOUTS["flat"][0])
    port(numlift, "--target", "cupy")
    assert python(tmp_path, "main.py", ARRAY_BACKEND="numpy").stderr == ""
    assert "No module named 'cupy'" in python(tmp_path, "main.py", ARRAY_BACKEND="cupy").stderr
    assert "set it to numpy, cupy or" in python(tmp_path, "main.py", ARRAY_BACKEND="gpu").stderr
    installed = folder_aside()
    write(installed, {"cupy.py": "import a_library_that_is_missing\n"})
    assert "a_library_that" in python(tmp_path, "main.py", PYTHONPATH=str(installed)).stderr


def test_a_later_port_adds_to_the_module_and_keeps_its_owners_edits(numlift, tmp_path):
    write(tmp_path, LAYOUTS["flat"][0])
    port(numlift)
    edited = (tmp_path / "array_backend.py").read_text() + "\nMINE = 1\n"
    more = RUNS.format("from model import run") + "print(np.kron(np.ones(2), np.ones(2)))\n"
    write(tmp_path, {"array_backend.py": edited, "more.py": more})
    before = python(tmp_path, "more.py").stdout
    port(numlift)
    text = (tmp_path / "array_backend.py").read_text()
    assert text.startswith(edited)
    assert text.count("def _kron(") == text.count("def _interp(") == 1
    assert python(tmp_path, "more.py").stdout == before != ""


def test_the_module_reaches_a_branch_and_a_patch(numlift, repo):
    commit(repo, LAYOUTS["flat"][0])
    patch = numlift("diff", "--port").stdout
    assert numlift("fix", "--port").returncode == 0
    assert not (repo / "array_backend.py").exists()
    git(repo, "apply", "--index", stdin=patch.encode())
    assert git(repo, "diff", "--cached", "numlift/main") == ""
    assert "array_backend.py" in git(repo, "ls-tree", "numlift/main")


def test_a_file_in_the_modules_place_is_not_replaced(numlift, tmp_path):
    write(tmp_path, LAYOUTS["flat"][0])
    (tmp_path / "array_backend.py").symlink_to("nowhere")
    done = numlift("fix", "--port", "--in-place")
    assert (done.returncode, (tmp_path / "model.py").read_text()) == (2, MODEL)
    assert "array_backend.py is in the way" in done.stderr


@pytest.mark.parametrize(
    ("switch", "obstacle"),
    [
        ("try:\n    import cupy as xp\nexcept ImportError:\n    import numpy as xp\n", None),
        (
            "import numpy\nxp = numpy\ndef use_gpu():\n    global xp\n"
            "    import cupy\n    xp = cupy\n",
            "a function changes it",
        ),
    ],
)
def test_the_projects_own_switch_is_used_or_named(numlift, tmp_path, switch, obstacle):
    write(tmp_path, {**LAYOUTS["flat"][0], "choice.py": switch})
    before = python(tmp_path, "main.py").stdout
    notes = " ".join(port(numlift, "--target", "cupy")["notes"])
    module = (tmp_path / "array_backend.py").read_text()
    assert ("from choice import xp as np" in module) == (not obstacle)
    assert obstacle in notes if obstacle else not notes
    assert (tmp_path / "choice.py").read_text() == switch
    assert python(tmp_path, "main.py").stdout == before


def test_only_the_hot_path_and_what_shares_its_arrays_is_ported(numlift, tmp_path):
    header = "import numpy as np\n\n\n"
    files = {
        "step.py": header + "def step(u):\n    return np.cos(u)\n",
        "start.py": header + "def fill(u):\n    u[:] = np.arange(len(u))\n",
        "tables.py": header + "WEIGHTS = np.ones(4)\n",
        "show.py": header + "def show(u):\n    print(np.round(u, 3))\n",
        "unused.py": header + "def other(u):\n    return np.sin(u)\n",
        "nets.py": "import torch\n" + header + "def load(t):\n    return np.asarray(t)\n",
        "test_step.py": header + "def test_step():\n    assert np.cos(0) == 1\n",
        "main.py": "import numpy as np\nimport show, start, step, tables\n\nu = np.zeros(4)\n"
        "start.fill(u)\nfor _ in range(9):\n    u = step.step(u * tables.WEIGHTS)\nshow.show(u)\n",
    }
    write(tmp_path, files)
    report = port(numlift, "--target", "cupy", "--no-noise", "--", "python", "main.py")
    kept = {name for name, text in files.items() if (tmp_path / name).read_text() == text}
    assert kept == {"show.py", "unused.py", "nets.py", "test_step.py"}
    assert "show.show(to_host(u))" in (tmp_path / "main.py").read_text()
    assert report["port"]["left"] == []
    assert all(name in " ".join(report["notes"]) for name in ("show.py", "unused.py", "nets.py"))
