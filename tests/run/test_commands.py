"""RUNs as people really make them."""

import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from tests.cli.support import NEW, PROVED, commit, git, snapshot, write

VERSIONED = """\
import subprocess
for command in "rev-parse HEAD", "describe --tags --dirty", "status --short -uno", "log --oneline":
    print(subprocess.check_output(["git", *command.split()], text=True))
subprocess.run("git tag run && git commit -q --allow-empty -m run", shell=True, check=True)
"""


@pytest.mark.parametrize("is_linked", [False, True], ids=["clone", "linked work tree"])
def test_a_version_from_git(numlift, level, repo, folder_aside, is_linked):
    commit(repo, {"sim.py": PROVED + VERSIONED})
    git(repo, "tag", "v1.2")
    tree = folder_aside() / "tree" if is_linked else repo
    if is_linked:
        git(repo, "worktree", "add", "--quiet", tree)
    before = git(repo, "for-each-ref"), git(repo, "count-objects"), snapshot(repo)
    done = numlift("diff", *level.options, "--", "python", "sim.py", cwd=tree, under=level.under)
    assert "verified identical" in done.stderr
    assert (git(repo, "for-each-ref"), git(repo, "count-objects"), snapshot(repo)) == before


@pytest.mark.parametrize(
    "making", ["update-index --split-index", "sparse-checkout set --sparse-index kept"]
)
def test_a_version_from_an_index_that_libgit2_cannot_read(numlift, repo, making):
    commit(repo, {"sim.py": PROVED + VERSIONED, "kept/a": "", "absent/b": ""})
    git(repo, "tag", "v1.2")
    git(repo, *making.split())
    assert "verified identical" in numlift("diff", "--", "python", "sim.py").stderr


PYPROJECT = """\
[project]
name = "model"
version = "1"
[build-system]
requires = []
build-backend = "backend"
backend-path = ["tools"]
"""
# Installs the project as editable. Its environment borrows NumPy from this one.
BACKEND = f"""\
import os, zipfile

def build_editable(folder, *_):
    files = {{
        "model.pth": os.path.abspath("src") + "\\n" + {str(Path(np.__file__).parents[1])!r},
        "model-1.dist-info/METADATA": "Metadata-Version: 2.1\\nName: model\\nVersion: 1\\n",
        "model-1.dist-info/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n",
        "model-1.dist-info/RECORD": "",
    }}
    with zipfile.ZipFile(folder + "/model-1-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    return "model-1-py3-none-any.whl"
"""


@pytest.mark.parametrize("making", ["sync", "venv", "--version"], ids=["synced", "stale", "fresh"])
def test_uv_run(numlift, level, repo, folder_aside, making):
    files = {"pyproject.toml": PYPROJECT, "tools/backend.py": BACKEND, ".gitignore": "uv.lock\n"}
    commit(repo, {**files, "src/model.py": PROVED, "sim.py": "import model\n"})
    env = {"UV_OFFLINE": "1", "UV_PYTHON": os.path.realpath(sys.executable)}
    aside = {"TMPDIR": str(folder_aside())}
    subprocess.run(["uv", making], cwd=repo, env=os.environ | env | aside, check=True)
    before = snapshot(repo)
    run = "--", "uv", "run", "python", "sim.py"
    done = numlift("fix", *level.options, *run, env=env, under=level.under)
    assert "verified identical" in done.stdout, done.stdout + done.stderr
    assert NEW in git(repo, "show", "numlift/main:src/model.py")
    assert snapshot(repo) == before


@pytest.mark.parametrize(
    "command",
    [
        ("env", "PYTHONPATH=src", "python", "sim.py"),
        ("sh", "-c", "export PYTHONPATH=$PWD/src; python sim.py"),
    ],
    ids=["env", "shell"],
)
def test_a_pythonpath_of_its_own(numlift, level, tmp_path, command):
    write(tmp_path, {"src/model.py": PROVED, "sim.py": "import model\n"})
    done = numlift("diff", *level.options, "--", *command, under=level.under)
    assert "verified identical" in done.stderr


def test_devices_shared_memory_sockets_and_caches(verify, pair, folder_aside):
    home = Path(os.environ["HOME"])
    (home / ".cupy/kernel_cache").mkdir(parents=True)
    address = str(folder_aside() / "s")
    source = f"""
        import multiprocessing.shared_memory as memory, os, pty, socket
        block = memory.SharedMemory(create=True, size=8)
        block.close(), block.unlink(), pty.openpty()
        open("/dev/null", "w").write("x")
        socket.socket(socket.AF_UNIX).connect({address!r})
        open(os.environ["CUPY_CACHE_DIR"] + "/kernel", "a").write("x")
        results = os.environ.get("XDG_CACHE_HOME", os.path.expanduser("~/.cache")) + "/results"
        os.makedirs(results)
        open(results + "/" + str(os.getpid()), "w")
        print(1.5)
        print(2.0, file=open("/dev/stdout", "w"))
    """
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(address)
        server.listen()
        result = verify(*pair(source, "2.0", "1.0 + 1.0"), "--run")
    assert (result["result"], result["left_out"]) == ("identical", [])
    assert "2 printed lines" in result["explanation"]
    assert {name: held[0][:2] for name, held in snapshot(home).items()} == {
        ".cupy/kernel_cache/kernel": b"xx"
    }


def test_matplotlib_keeps_the_user_s_settings(on, pair, folder_aside):
    write(settings := folder_aside(), {"matplotlibrc": "lines.linewidth: 7\n"})
    source = "import matplotlib\nprint(matplotlib.rcParams['lines.linewidth'] * 2)"
    result = on("overlay")(
        *pair(source, "* 2", "* 3"), "--run", env={"MPLCONFIGDIR": str(settings)}
    )
    assert result["difference"]["before"] == "14.0"


def test_what_numba_and_pytest_have_cached_is_not_run(on, repo):
    kernel = "import numba, model\n@numba.njit(cache=True)\ndef f(x):\n    return x * model.SCALE\n"
    test = "import kernel, numpy\ndef test():\n    print(kernel.f(1.0), numpy.empty(1))\n"
    files = {"kernel.py": kernel, "model.py": "SCALE = 2.0\n", "test_f.py": test}
    commit(repo, {**files, ".gitignore": "__pycache__\n"})
    write(repo, {"model.py": "SCALE = 3.0\n"})
    env = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    subprocess.run(["pytest", "-q"], cwd=repo, env=env, check=True, capture_output=True)
    assert list(repo.glob("__pycache__/*.nbi")) and list(repo.glob("__pycache__/*pytest*"))
    result = on("overlay")("HEAD", ".", "--", "pytest", "-q")
    assert "was '2.0 [0.8125]\\n', is now '3.0 [0.8125]\\n'" in result["explanation"]


READER = "import sys\nprint(np.loadtxt(sys.stdin).sum() * 2)"
NUMBERS = b"1.5\n" * 50_000


@pytest.mark.parametrize("kind", ["pipe", "socket", "file"])
def test_piped_input_reaches_every_run(on, pair, folder_aside, kind):
    def send():
        with open(ends[1], "wb") as writer:
            writer.write(NUMBERS)

    if kind == "file":
        (path := folder_aside() / "input").write_bytes(b"skipped\n" + NUMBERS)
        ends = [os.open(path, os.O_RDONLY)]
        os.read(ends[0], len("skipped\n"))
    else:
        ends = os.pipe() if kind == "pipe" else [end.detach() for end in socket.socketpair()]
        threading.Thread(target=send).start()
    with open(ends[0]) as stdin:
        difference = on("copy")(*pair(READER, "* 2", "* 3"), "--run", stdin=stdin)["difference"]
    assert (difference["before"], difference["after"]) == ("150000.0", "225000.0")


def test_input_that_the_program_does_not_read_is_left(on, pair):
    reading, writing = os.pipe()
    with open(reading, "rb", 0) as stdin, open(writing, "wb", 0) as writer:
        writer.write(b"next file\n")
        result = on("copy")(*pair("print(2.0)", "2.0", "1.0 + 1.0"), "--run", stdin=stdin)
        assert (result["result"], stdin.read(99)) == ("identical", b"next file\n")


def test_a_prompt_on_a_pipe_that_stays_silent(on, pair):
    reading, writing = os.pipe()
    with open(reading) as stdin, open(writing, "w"):
        result = on("copy")(*pair("print(input(), 2.0)", "2.0", "4 / 2"), "--run", stdin=stdin)
    assert result["result"] == "identical"
    assert "nothing came on standard input" in result["notes"][0]


MAPPED = """
    data = np.load("data.npy", mmap_mode="r")
    columns = np.asarray(data).T

    def total(values):
        return values[0, :5].sum() * 2 + 1

    print(total(data), total(columns))
"""


def test_a_mapped_file_that_is_only_read_is_not_read_by_the_probe(verify, pair, tmp_path):
    np.lib.format.open_memmap(tmp_path / "data.npy", "w+", shape=(16_000, 16_000))[0, :5] = 3
    result = verify(*pair(MAPPED, "* 2", "/ 0.5"), "--run")
    assert result["result"] == "identical"
    # Each page that is read counts as resident.
    assert result["cost"]["after"]["peak_bytes"] < 300e6


@pytest.mark.parametrize(
    ("edit", "outcome"),
    [
        ("np.array(data[1::2])", "identical"),
        ("data[::2]", "different"),
        ("data[1:][::2]", "identical"),
    ],
)
def test_parts_of_a_mapped_file_are_compared_by_value(on, pair, tmp_path, edit, outcome):
    np.save(tmp_path / "data.npy", np.arange(1e6))
    source = "data = np.load('data.npy', mmap_mode='r')\npart = data[1::2]"
    assert on("copy")(*pair(source, "data[1::2]", edit), "--run")["result"] == outcome


def test_a_mapped_file_that_the_run_wrote_is_compared(verify, pair, tmp_path):
    np.save(tmp_path / "u.npy", np.zeros(200_000))
    source = "np.save('u', np.ones(200_000) * 2)\nu = np.load('u.npy', mmap_mode='r')"
    assert verify(*pair(source, "* 2", "* 3"), "--run")["difference"]["variable"] == "u"


@pytest.fixture(scope="module")
def locales(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "latin1"], check=True)
    return folder


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
@pytest.mark.parametrize("locale", ["latin1", "POSIX"])
def test_accented_names(numlift, tmp_path, locales, locale, encoding):
    folder, script = (os.fsdecode(name.encode(encoding)) for name in ("études", "modèle.py"))
    saving = f"np.save({'résultat'.encode(encoding)!r}.decode(*CODEC), accumulate(3))\n"
    source = "import sys; CODEC = sys.getfilesystemencoding(), 'surrogateescape'\n"
    write(tmp_path / folder, {script: source + PROVED + saving})
    env = {"LC_ALL": locale, "LOCPATH": str(locales), "PYTHONUTF8": "0"}
    place = {"cwd": tmp_path / folder, "env": env}
    assert "verified identical" in numlift("diff", "--", "python", script, **place).stderr
    assert "verified identical" in numlift("diff", script, "--run", **place).stderr
    assert numlift("check", script, "--run", **place).returncode in (0, 1)
    write(tmp_path / folder, {"new.py": source + PROVED + saving.replace("(3)", "(3) * 2")})
    done = numlift("verify", "new.py", script, "--run", text=False, **place)
    assert done.returncode == 1
    assert "résultat.npy".encode(encoding) in done.stdout
