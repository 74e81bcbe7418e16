"""Ordinary programs: they plot, write files, print timings, draw numbers and start children."""

import subprocess
import sys

import pytest

from tests.cli.support import commit, git, snapshot, write

SCRIPT = """
    import datetime, random, time
    import matplotlib.pyplot as plt

    def main():
        start = time.time()
        u = np.random.rand(50) + np.random.default_rng().random() + random.random()
        u = u * 2
        np.savez("out/field.npz", u=u)
        np.savetxt("log.txt", u)
        plt.plot(u)
        plt.savefig("u.png")
        plt.show()
        input("Press return")
        print(f"{datetime.datetime.now()} sum {u.sum()} in {time.time() - start:.2f} s")

    main()
"""


def test_an_ordinary_script(verdict, pair, tmp_path):
    files = pair(SCRIPT, "u * 2", "u + u")
    write(tmp_path, {"out/field.npz": "mine", "log.txt": "mine"})
    before = snapshot(tmp_path)
    result = verdict(*files, "--", "python", "old.py")
    assert result["result"] == "identical"
    assert "3 written files" in result["explanation"]
    assert len(result["left_out"]) == 1
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("output", "variable"),
    [
        ("print(f'{time.time()} {u[1]}')", "line 1 of stdout"),
        ("np.save('u.npy', u)", "u.npy"),
        ("np.savetxt('u.csv', u)", "line 2 of u.csv"),
        ("pickle.dump({'u': u}, open('u.pkl', 'wb'))", "u.pkl['u']"),
        ("open(f'{u[1]:.0f}.done', 'w').close()", "2.done"),
    ],
    ids=["printed", "npy", "text", "pickle", "name"],
)
def test_a_difference_that_shows_in_one_output_only(verdict, pair, output, variable):
    source = f"import pickle, time\ndef main():\n    u = np.arange(4.0) * 2\n    {output}\nmain()"
    difference = verdict(*pair(source, "* 2", "* 3"), "--run")["difference"]
    assert difference["variable"] == variable


DATASETS = {
    "hdf5": """
        with h5py.File("u.out", "w") as file:
            file["run/u"], file["last"], file["names"] = u, h5py.SoftLink("/run/u"), ["a", "b"]
            file["run"].attrs.update(total=u.sum(), units="m")
    """,
    "netcdf": """
        with netCDF4.Dataset("u.out", "w", format=FORMAT) as file:
            file.createDimension("x", None)
            file.createVariable("u", "f8", ("x",))[:] = u
            file.units = "m"
    """,
}


@pytest.mark.parametrize("kind", ["hdf5", "NETCDF4", "NETCDF3_CLASSIC"])
def test_datasets_are_compared_by_value(verdict, pair, kind):
    source = f"""
    import h5py, netCDF4
    FORMAT = {kind!r}

    def save(u):{DATASETS.get(kind, DATASETS["netcdf"])}
    save(np.arange(1.0, 50.0) / 10)
    """
    assert verdict(*pair(source, "/ 10", "* 0.1"), "--run")["result"] == "close"
    difference = verdict(*pair(source, "/ 10", "* 0.1000001"), "--run")["difference"]
    assert difference["variable"].startswith("u.out['/")
    assert "units" in verdict(*pair(source, '"m"', '"km"'), "--run")["difference"]["variable"]


CHILDREN = """
    import multiprocessing, subprocess, sys

    def work(n):
        return np.arange(n) * 2.0

    if __name__ == "__main__" and len(sys.argv) > 1:
        work(4)
    elif __name__ == "__main__":
        START
"""


@pytest.mark.parametrize(
    "start",
    [
        "subprocess.run([sys.executable, __file__, 'child'], check=True)",
        "multiprocessing.get_context('fork').Pool(2).map(work, range(2, 6))",
        "multiprocessing.get_context('spawn').Pool(2).map(work, range(2, 6))",
    ],
    ids=["subprocess", "fork", "spawn"],
)
def test_changed_code_in_child_processes(verdict, pair, start):
    source = CHILDREN.replace("START", start)
    assert verdict(*pair(source, "* 2.0", "/ 0.5"), "--run")["result"] == "identical"
    assert verdict(*pair(source, "* 2.0", "* 2.5"), "--run")["result"] == "different"


CORE = "import numpy as np\n\n\ndef double(x):\n    return x * 2\n"
PACKAGE = {"src/pkg/__init__.py": "", "src/pkg/core.py": CORE}
MAIN = "import numpy as np\nfrom pkg.core import double\nprint(double(np.arange(3.0)))\n"


def branch(repo, name, files):
    git(repo, "checkout", "--quiet", "-b", name, "main")
    commit(repo, files)
    git(repo, "checkout", "--quiet", "main")


FINDER = """\
import importlib.util, sys

class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "pkg":
            return importlib.util.spec_from_file_location(name, {!r})

sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("kind", ["path", "finder"])
def test_an_editable_install_runs_each_revision(verdict, repo, kind):
    """These are the two ways in which installers point an environment at a work tree."""
    commit(repo, {**PACKAGE, "main.py": MAIN, ".gitignore": "env\n"})
    helper = {"src/pkg/extra.py": "def twice(x):\n    return x + x\n"}
    core = "from .extra import twice\n" + CORE.replace("x * 2", "twice(x)")
    branch(repo, "right", {**helper, "src/pkg/core.py": core})
    branch(repo, "wrong", {"src/pkg/core.py": CORE.replace("2", "3")})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo / "env"], check=True)
    [site] = repo.glob("env/lib/*/site-packages")
    link = str(repo / "src") if kind == "path" else "import finder"
    finder = FINDER.format(str(repo / "src/pkg/__init__.py"))
    libraries = "\n".join(path for path in sys.path if path.endswith("-packages"))
    write(site, {"finder.py": finder, "pkg.pth": f"{libraries}\n{link}\n"})
    run = "--", "env/bin/python", "main.py"
    assert verdict("main", "right", *run)["result"] == "identical"
    assert verdict("main", "wrong", *run)["result"] == "different"


TESTS = """\
import numpy as np
from pkg.core import double

def test_shape():
    assert double(np.random.rand(3)).shape == (3,)

def test_value():
    assert double(np.ones(1))[0] > 1.99999
"""


def test_a_pytest_run_compares_more_than_its_assertions(verdict, repo):
    config = "[pytest]\npythonpath = src\n"
    commit(repo, {**PACKAGE, "tests/test_core.py": TESTS, "pytest.ini": config})
    added = TESTS.replace("def test_shape", "def test_new():\n    double(1.0)\n\ndef test_shape")
    right = {"src/pkg/core.py": CORE.replace("x * 2", "x + x")}
    branch(repo, "right", right)
    branch(repo, "tested", {**right, "tests/test_core.py": added})
    branch(repo, "wrong", {"src/pkg/core.py": CORE.replace("2", "2.001")})
    result = verdict("main", "right", "--", "pytest", "-q")
    assert (result["result"], result["noise"]["result"]) == ("identical", "passed")
    assert verdict("main", "tested", "--", "pytest", "-q")["result"] == "identical"
    assert verdict("main", "right", "--", "pytest", "-n2")["result"] == "identical"
    difference = verdict("main", "wrong", "--", "pytest", "-q")["difference"]
    assert difference["context"] == "in call 1 of double() by tests/test_core.py::test_shape"


def test_revisions_and_the_work_tree(verdict, repo):
    commit(repo, {**PACKAGE, "src/scale.txt": "1.5", "src/gone.py": "x = 1\n"})
    first = git(repo, "rev-parse", "--short=12", "HEAD").strip()
    (repo / "src/gone.py").unlink()
    commit(repo, {"src/pkg/core.py": CORE.replace("x * 2", "x + x")})
    write(repo, {"src/scale.txt": "2.5"})
    before = snapshot(repo)
    call = "--call", "double(np.loadtxt('scale.txt'))"
    assert verdict("HEAD~", "HEAD", *call, cwd=repo / "src")["result"] == "identical"
    difference = verdict("HEAD~", ".", *call, cwd=repo / "src")["difference"]
    assert (difference["before"], difference["after"]) == ("3.0", "5.0")
    assert f"verify {first} ." in difference["reproduce"]
    assert snapshot(repo) == before


def test_an_untracked_module_that_the_change_brings_in_must_run(verdict, repo):
    commit(repo, {"core.py": CORE})
    helper = "def twice(x):\n    if x < 0:\n        return 0\n    return x + x\n"
    core = "from extra import twice\n" + CORE.replace("x * 2", "twice(x)")
    write(repo, {"core.py": core, "extra.py": helper, "try.py": "import core\ncore.double(1.5)\n"})
    changes = verdict("HEAD", ".", "--", "python", "try.py")["changes"]
    missed = {change["path"]: change["lines_not_run"] for change in changes}
    assert missed == {"core.py": [], "extra.py": [3]}


def test_two_folders(verdict, numlift, tmp_path):
    for side, factor in (("v1", "x * 2"), ("v2", "x + x")):
        files = {"pkg/core.py": CORE.replace("x * 2", factor), "main.py": f"{MAIN}# {side}\n"}
        write(tmp_path / side, files)
    assert verdict("v1", "v2", "--", "python", "main.py")["result"] == "identical"
    assert "say which one --run is for" in numlift("verify", "v1", "v2", "--run").stderr
    write(tmp_path, {"v2/fast.c": "int x;\n"})
    result = verdict("v1", "v2", "--run", "--module", "main.py")
    outcomes = {change["path"]: change["result"] for change in result["changes"]}
    assert outcomes == {"fast.c": "inconclusive", "pkg/core.py": "identical"}


def test_files_outside_the_project(verdict, pair, tmp_path, tmp_path_factory):
    old, new = (tmp_path / name for name in pair("print(np.ones(2) * 2)", "* 2", "* 3"))
    result = verdict(old, new, "--", "python", old, cwd=tmp_path_factory.mktemp("other"))
    assert result["result"] == "different"


LONG = """
    nx, STEPS = 8, 10**12

    def main():
        sweeps = 10**12
        sweeps = sweeps + 1
        u = np.ones(nx)
        for _ in range(STEPS * sweeps):
            u = u * 2
        return u
"""


def test_set_reaches_module_constants_and_those_of_main(verdict, numlift, pair):
    run = "--call", "main()", "--set", "STEPS=2", "--set", "sweeps=1"
    difference = verdict(*pair(LONG, "u * 2", "u * 3"), *run)["difference"]
    assert (difference["before"], difference["after"]) == ("16.0", "81.0")
    done = numlift("verify", "old.py", "new.py", *run, "--set", "steps=2")
    assert done.returncode == 2
    assert "nothing assigned to `steps`" in done.stderr
    [change] = verdict(*pair(LONG, "8, 10**12", "8, 10**11"), *run)["changes"]
    assert "--set replaced the value on line 3" in change["reason"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("old.py missing.py --run", "missing.py: no such file, folder or git revision"),
        ("old.py . --run", "a file and the other a folder"),
        ("old.py broken.py --run", "broken.py:1: "),
        ("old.py new.py --call nope()", "NameError: name 'nope' is not defined"),
        ("old.py new.py -- no-such-program", "cannot start no-such-program"),
    ],
)
def test_bad_input(numlift, pair, tmp_path, line, message):
    pair("x = 2", "2", "3")
    write(tmp_path, {"broken.py": "def (:\n"})
    done = numlift("verify", *line.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "numlift_probe" not in done.stderr
