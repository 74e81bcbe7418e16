"""No route leads from a RUN to the user's files, and what it writes is compared."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.cli.support import PROVED, commit, snapshot, write
from tests.run.machines import AS_USER, NO_LANDLOCK, NO_NAMESPACES, Machine, with_disk

ALL_ROUTES = """
    import os, shutil, netCDF4

    def main():
        u = np.arange(4.0) * 2
        for name in ("out.nc", "output/u.nc"):
            with netCDF4.Dataset(name, "w") as file:
                file.createDimension("x", 4)
                file.createVariable("u", "f8", ("x",))[:] = 1
        assert open("output/step_9.txt").read() == "mine"
        assert os.system("rm output/step_*.txt; echo 1 >> large.log; chmod 0 kept") == 0
        shutil.rmtree("cache")
        mapped = np.load("data/big.npy", mmap_mode="r+")
        mapped[0] += 1
        assert mapped[0] == 1
        assert os.system(f"echo {u[1]} > output/last.txt") == 0

    main()
"""


def test_every_route_is_private_and_compared(verify, pair, tmp_path, folder_aside):
    elsewhere = folder_aside()
    (tmp_path / "output").symlink_to(elsewhere)
    write(elsewhere, {"u.nc": "mine", "step_9.txt": "mine"})
    files = {"out.nc": "mine", "large.log": b"\n" * (20 << 20), "kept": "", "cache/a/b": "mine"}
    write(tmp_path, {**files, "data/big.npy": ""})
    np.save(tmp_path / "data/big.npy", np.zeros(3_000_000))
    sides = pair(ALL_ROUTES, "* 2", "* 3")
    before = snapshot(tmp_path), snapshot(elsewhere)
    result = verify(*sides, "--run")
    assert result["difference"]["variable"] == f"line 1 of {elsewhere}/last.txt", result
    assert (snapshot(tmp_path), snapshot(elsewhere)) == before


SPOILERS = {
    "python": "open(path, 'w').write('new')",
    "library": "import netCDF4; netCDF4.Dataset(path, 'w').close()",
    "shell": "subprocess.run(['sh', '-c', f'echo new > {path}'], check=True)",
    "rm": "subprocess.run(['rm', '-r', os.path.dirname(path)], check=True)",
    "sed": "subprocess.run(['sed', '-i', 's/mine/new/', path], check=True)",
    "move": "open('x', 'w').close(); subprocess.run(['mv', 'x', path], check=True)",
    "environment": "subprocess.run(['sh', '-c', f'echo > {path}'], env={}, check=True)",
    "preload": "subprocess.run(f'LD_PRELOAD=libm.so.6 rm {path}', shell=True, check=True)",
    "dangling": "os.symlink(path + '2', name := str(hash(path))); open(name, 'w')",
    "truncate": "os.truncate(path, 0)",
    "chmod": "os.chmod(path, 0)",
}


def test_absolute_paths(verify, level, pair, tmp_path, folder_aside):
    elsewhere = folder_aside()
    paths = [f"{folder}/{name}/file" for folder in (tmp_path, elsewhere) for name in SPOILERS]
    write(Path("/"), dict.fromkeys(paths, "mine"))
    source = f"""
        import os, subprocess
        done = 0
        for path in {paths!r}:
            try:
                exec({SPOILERS!r}[path.split("/")[-2]])
                done += 1
            except (OSError, subprocess.CalledProcessError):
                pass
        print(done * 1.0)
    """
    sides = pair(source, "done * 1.0", "done + 0.5")
    before = snapshot(tmp_path), snapshot(elsewhere)
    result = verify(*sides, "--run")
    assert (snapshot(tmp_path), snapshot(elsewhere)) == before
    if level.level == "overlay":
        assert result["difference"]["before"] == str(len(paths) * 1.0)
    else:
        assert f"--share {elsewhere}" in result["error"]


WHERE = """
    import ctypes, os
    refused = ctypes.CDLL("libc.so.6").creat(os.environb[b"TARGET"], 0o600) < 0
    is_in_place = os.getcwd() == os.environ["PLACE"][::-1]
    level = "overlay" if is_in_place else "landlock" if refused else "copy"
    raise SystemExit(level)
"""


@pytest.mark.parametrize(
    "machine",
    [
        Machine("overlay", False),
        Machine("overlay", False, AS_USER),
        Machine("landlock", False, NO_NAMESPACES),
        Machine("copy", False, (*NO_NAMESPACES, *NO_LANDLOCK)),
    ],
    ids=["as it is", "unprivileged", "no namespaces", "neither"],
)
def test_the_best_level_is_chosen(on, machine, pair, tmp_path, folder_aside):
    """A call straight into the C library is held by the kernel, or by nothing."""
    target = folder_aside() / "file"
    env = {"TARGET": str(target), "PLACE": str(tmp_path)[::-1]}
    error = on(machine)(*pair(WHERE, "SystemExit", "OSError"), "--run", env=env)["error"]
    assert error.split()[-1] == machine.level
    assert target.exists() == (machine.level == "copy")


@pytest.mark.parametrize(
    ("machine", "cause"),
    [
        (Machine("overlay", under=NO_NAMESPACES), "user namespaces are turned off"),
        (Machine("landlock", under=NO_LANDLOCK), "no Landlock"),
    ],
)
def test_a_forced_level_is_never_given_up(on, machine, cause, pair):
    assert cause in on(machine)(*pair("x = 1", "1", "2"), "--run")["error"]


def test_data_too_large_to_copy(on, pair, tmp_path, scratch):
    write(tmp_path, {"data/field.bin": b"1" * (30 << 20)})
    sides = pair("print(open('data/field.bin').read(2), 2.0)", "2.0", "1.0 + 1.0")
    small = with_disk("size=40m", scratch)
    error = on(Machine("copy", under=small))(*sides, "--run")["error"]
    assert f"{tmp_path}/data is too large to copy" in error
    assert f"--share {tmp_path}/data" in error
    shared = on(Machine("copy", under=small))(*sides, "--run", "--share", "data")
    assert shared["result"] == "identical"
    assert on(Machine("landlock", under=small))(*sides, "--run")["result"] == "identical"


def test_a_copy_with_nothing_to_fence_it_must_be_asked_for(on, pair, scratch):
    under = (*with_disk("noexec", scratch), *NO_NAMESPACES, *NO_LANDLOCK)
    sides = pair("print(2.0)", "2.0", "1.0 + 1.0")
    assert "--isolation copy" in on(Machine("copy", False, under))(*sides, "--run")["error"]
    assert on(Machine("copy", True, under))(*sides, "--run")["result"] == "identical"


def test_what_is_shared_is_really_written(verify, pair, tmp_path, folder_aside):
    log = folder_aside() / "log"
    write(tmp_path, {"out/log": "", str(log): ""})
    source = f"for name in 'out/log', {str(log)!r}:\n    open(name, 'a').write('x')\nprint(2.0)"
    sides = pair(source, "2.0", "1.0 + 1.0")
    assert verify(*sides, "--run", "--share", "out", "--share", log)["result"] == "identical"
    assert (tmp_path / "out/log").read_text() == log.read_text()
    assert log.read_text().startswith("xx")
    assert "holds the project itself" in verify(*sides, "--run", "--share", "..")["error"]
    assert "each side needs its own" in verify(*sides, "--run", "--share", "new.py")["error"]
    assert "--share nowhere: No such" in verify(*sides, "--run", "--share", "nowhere")["error"]


def test_relative_paths_out_of_the_project(verify, tmp_path):
    source = (
        "import numpy as np\n"
        "u = np.loadtxt('../data/in 1.txt') + np.loadtxt('../data/in 2.txt')\n"
        "np.savetxt('../results/u.txt', u * 2)\n"
    )
    sides = {"code/old.py": source, "code/new.py": source.replace("* 2", "* 3")}
    data = {"data/in 1.txt": "1 2", "data/in 2.txt": "1 2", "results/u.txt": "mine"}
    write(tmp_path, {**sides, **data})
    before = snapshot(tmp_path)
    result = verify("old.py", "new.py", "--run", cwd=tmp_path / "code")
    assert result["difference"]["variable"] == f"line 1 of {tmp_path}/results/u.txt"
    assert snapshot(tmp_path) == before


def test_the_project_s_path_in_the_command_and_the_environment(verify, pair, tmp_path):
    source = "import os, sys\nfor path in sys.argv[1], os.environ['OUT']:\n    np.save(path, 2.0)"
    run = "--", "python", tmp_path / "new.py", tmp_path / "a.npy"
    sides = pair(source, "2.0", "1.0 + 1.0")
    before = snapshot(tmp_path)
    result = verify(*sides, *run, env={"OUT": str(tmp_path / "b.npy")})
    assert "2 written files" in result["explanation"]
    assert snapshot(tmp_path) == before


def test_the_other_side_s_data_is_never_read(verify, level, repo):
    reader = f"print(float(open({str(repo / 'scale.txt')!r}).read()) * 2)\n"
    commit(repo, {"sim.py": reader, "scale.txt": "1"})
    write(repo, {"sim.py": reader.replace("* 2", "/ 0.5"), "scale.txt": "3"})
    result = verify("HEAD", ".", "--run")
    if level.level == "overlay":
        assert result["result"] == "different"
    else:
        assert "have it use a relative path" in result["error"]


def test_renaming_a_folder_leaves_the_overlays(on, pair, tmp_path):
    write(tmp_path, {"out/a": "mine"})
    source = """
        import contextlib, os
        with contextlib.suppress(OSError):
            os.rename("out", "before")
        os.mkdir("out")
        print(2.0)
    """
    sides = pair(source, "2.0", "1.0 + 1.0")
    assert on(Machine("landlock", False, AS_USER))(*sides, "--run")["result"] == "identical"
    assert "--isolation landlock" in on("overlay")(*sides, "--run")["error"]
    assert (tmp_path / "out/a").read_text() == "mine"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files to another group")
def test_a_lab_s_shared_folder(on, pair, tmp_path, folder_aside):
    """Its group is not the user's first, and so has no name in a user namespace."""
    far = folder_aside() / "lab/deep/log"
    write(tmp_path, {"out/small": "mine", "out/large": bytes(2 << 20), str(far): "mine"})
    source = f"for name in 'out/small', 'out/large', 'out/new', {str(far)!r}:\n"
    sides = pair(source + "    open(name, 'a').write(str(2.0))", "2.0", "1.0 + 1.0")
    subprocess.run(["chgrp", "-R", "4321", tmp_path, far.parents[1]], check=True)
    before = snapshot(tmp_path), far.read_text()
    assert "4 written files" in on("overlay")(*sides, "--run")["explanation"]
    assert (snapshot(tmp_path), far.read_text()) == before


def test_a_disk_that_is_mounted_inside_the_project(numlift, tmp_path):
    Machine("overlay").require()
    updates = "for name in 'log', 'large', 'data/in':\n    open(name, 'a').write('x')\n"
    write(tmp_path, {"sim.py": PROVED + updates, "log": "mine", "large": bytes(2 << 20)})
    (tmp_path / "data").mkdir()
    before = snapshot(tmp_path)
    check = "sh", "-c", '"$@" && test "$(cat data/in)" = mine', "sh"
    under = (*with_disk("size=1m", "data", "echo mine > data/in"), *check, *AS_USER)
    done = numlift("diff", "--isolation=overlay", "--", "python", "sim.py", under=under)
    assert (done.returncode, "verified identical" in done.stderr) == (0, True), done.stderr
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("machine", [Machine("overlay", under=AS_USER), Machine("copy")])
def test_a_project_in_shared_memory(on, machine, tmp_path):
    project = Path(f"/dev/shm/numlift test {os.getpid()}")
    source = f"import contextlib\nwith contextlib.suppress(OSError):\n open('{project}/a', 'w')\n"
    try:
        write(project, {"old.py": source + "x = 2.0", "new.py": source + "x = 3.0", "a": "mine"})
        result = on(machine)("old.py", "new.py", "--run", cwd=project)
        assert result["result"] == "different" or "was refused" in result["error"]
        assert (project / "a").read_text() == "mine"
    finally:
        subprocess.run(["rm", "-r", project], check=True)


def test_a_scratch_folder_inside_the_project(verify, pair, tmp_path):
    (tmp_path / "tmp").mkdir()
    sides = pair("np.save('u', np.ones(2) * 2)", "* 2", "/ 0.5")
    result = verify(*sides, "--run", env={"TMPDIR": str(tmp_path / "tmp")})
    assert (result["result"], "1 written file" in result["explanation"]) == ("identical", True)
    assert list((tmp_path / "tmp").iterdir()) == []


def test_two_folders_with_the_environment_in_the_new_one(verify, tmp_path):
    source = "import numpy as np\nnp.save('u', np.loadtxt('in.txt') * 2)\n"
    new = source.replace("* 2", "/ 0.5")
    write(tmp_path, {"v1/a.py": source, "v1/in.txt": "1", "v2/a.py": new, "v2/in.txt": "1"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "v2/env"], check=True)
    [site] = tmp_path.glob("v2/env/lib/*/site-packages")
    write(site, {"numpy.pth": str(Path(np.__file__).parents[1])})
    run = "../v1", ".", "--", "env/bin/python", "a.py"
    assert verify(*run, cwd=tmp_path / "v2")["result"] == "identical"
    write(tmp_path, {"v1/in.txt": "5"})
    before = snapshot(tmp_path)
    assert verify(*run, cwd=tmp_path / "v2")["difference"]["variable"] == "u.npy"
    assert snapshot(tmp_path) == before


def test_what_a_revision_lacks_is_not_there(verify, repo):
    source = "import os\nprint(*map(os.path.exists, ('a', 'b/c', 'b/d/e')))\nraise SystemExit(1)"
    commit(repo, {"sim.py": source, "b/d": "a file"})
    (repo / "b/d").unlink()
    commit(repo, {"sim.py": source + "\nx = 1", "a/x/y.py": "", "b/c": "", "b/d/e": ""})
    assert "False False False" in verify("HEAD~", ".", "--", "python", "sim.py")["error"]


def test_a_linked_numpy_stays_where_it_is(verify, pair, folder_aside):
    site, builds = folder_aside(), folder_aside()
    write(
        builds, {"numpy-9/__init__.py": "__version__ = '9'\nndarray = generic = set", "a": "mine"}
    )
    (site / "numpy").symlink_to(builds / "numpy-9")
    before = snapshot(builds)
    result = verify(*pair("print(2.0)", "2.0", "4 / 2"), "--run", env={"PYTHONPATH": str(site)})
    assert (result["backend"], snapshot(builds)) == ("NumPy 9", before)


@pytest.mark.parametrize(
    ("variable", "name"),
    [("CUPY_CACHE_DIR", "disk"), ("CUPY_CACHE_DIR", "cache"), ("CUDA_MPS_PIPE_DIRECTORY", "disk")],
)
def test_a_cache_among_the_results_is_not_shared(
    verify, pair, tmp_path, folder_aside, variable, name
):
    disk = folder_aside() / name
    write(disk, {"run1/result": "mine"})
    (tmp_path / "output").symlink_to(disk / "run1")
    sides = pair("open('output/result', 'w').write(str(2.0))", "2.0", "3.0")
    assert verify(*sides, "--run", env={variable: str(disk)})["result"] == "different"
    assert (disk / "run1/result").read_text() == "mine"


def test_neighbours_that_the_program_could_do_without(verify, tmp_path):
    source = (
        "import glob, os, shutil, sqlite3\n"
        "shutil.rmtree('../out')\n"
        "sqlite3.connect('../runs.db').execute('create table t (x)')\n"
        "scale = 2.0 if os.path.exists('../scale') and glob.glob('../data/*') else 1.0\n"
        "print(scale**2)\n"
    )
    sides = {"code/old.py": source, "code/new.py": source.replace("**2", "**3")}
    write(tmp_path, {**sides, "scale": "", "data/a": "", "out/a/b": "mine", "runs.db": ""})
    before = snapshot(tmp_path)
    result = verify("old.py", "new.py", "--run", cwd=tmp_path / "code")
    assert (result.get("error"), result["result"]) == (None, "different")
    assert snapshot(tmp_path) == before


def test_folders_beside_the_project_are_listed_whole(verify, tmp_path):
    source = (
        "import glob, sys\n"
        "open('../data/a.txt').close()\n"
        "count = len(glob.glob('../data/*')) + len(glob.glob('../*.nc'))\n"
        "sys.path.insert(0, '..')\n"
        "import constants\n"
        "print(count * constants.ONE)\n"
    )
    sides = {"code/old.py": source, "code/new.py": source.replace("count *", "2 * count *")}
    around = {"data/a.txt": "", "data/b.bin": "", "u.nc": "", "constants.py": "ONE = 1.0"}
    write(tmp_path, {**sides, **around})
    result = verify("old.py", "new.py", "--run", cwd=tmp_path / "code")
    assert result["difference"]["before"] == "3.0"


def test_a_refused_write_to_a_hidden_folder_is_named(on, pair):
    source = "import os\nos.mkdir(os.path.expanduser('~/.model'))\nprint(2.0)"
    assert ".model` accepts the risk" in on("copy")(*pair(source, "2.0", "3.0"), "--run")["error"]


def test_the_project_by_way_of_a_link(verify, pair, tmp_path, folder_aside):
    (home := folder_aside() / "home").symlink_to(tmp_path)
    sides = pair("import sys\nnp.save(sys.argv[1], 2.0)", "2.0", "3.0")
    result = verify(*sides, "--", "python", "new.py", home / "u.npy", "--var", "ssh")
    assert result["difference"]["variable"] == "u.npy"
    assert not (tmp_path / "u.npy").exists()


def test_a_temporary_file_is_renamed_into_the_project(verify, pair):
    source = """
        import os, tempfile

        def save(name):
            print(2.0, file=open(name, "w"))
            os.replace(name, "u")

        save("u")
    """
    sides = pair(source, 'save("u")', "save(tempfile.mkstemp()[1])")
    assert "1 written file" in verify(*sides, "--run")["explanation"]
