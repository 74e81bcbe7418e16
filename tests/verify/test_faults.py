"""A run that goes wrong gives a clear result, and leaves nothing behind."""

import os
import shutil
import signal
import subprocess
import time

import pytest

from tests.cli.support import PROVED, branches, commit, snapshot

FAULTS = {
    "raises": ("1 / 0", "ZeroDivisionError"),
    "exits": ("os._exit(7)", "exit status 7"),
    "crashes": ("os.kill(os.getpid(), 11)", "signal 11"),
    "hangs": ("time.sleep(600)", "did not end within 4 s"),
    "floods": ("while True: print('x' * 99999)", "printing more than 64 MB"),
}
SOURCE = "import os, time\nprint(np.ones(2))\nSTEP\n"

# Starts a process in a session of its own, and tells the test its id through a pipe.
STRAY = """
import os, subprocess, time
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
with open(os.environ["PIPE"], "w") as pipe:
    print(os.getpid(), child.pid, file=pipe)
"""


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_a_difference_in_new_code_and_an_error_in_the_original(
    verdict, numlift, pair, fault
):
    statement, message = FAULTS[fault]
    old, new = pair(SOURCE.replace("STEP", "x = 1"), "x = 1", statement)
    run = "--run", *(["--timeout", "4"] if fault == "hangs" else [])
    result = verdict(old, new, *run)
    assert result["result"] == "different"
    assert message in result["explanation"]
    done = numlift("verify", new, old, *run)
    assert done.returncode == 2
    assert "on the original code" in done.stderr
    assert message in done.stderr


@pytest.fixture
def pipe(tmp_path_factory, monkeypatch):
    path = tmp_path_factory.mktemp("pipe") / "ids"
    os.mkfifo(path)
    monkeypatch.setenv("PIPE", str(path))
    descriptor = os.open(path, os.O_RDWR)
    with open(descriptor) as reader:
        yield reader


def alive(line):
    return [word for word in line.split() if os.path.exists(f"/proc/{word}")]


def test_no_process_outlives_a_run(verdict, pair, pipe):
    verdict(*pair(STRAY + "print(2.0)", "2.0", "1.0 + 1.0"), "--run")
    assert alive(pipe.readline()) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
@pytest.mark.parametrize("side", ["x = x + y", "out=x"], ids=["original", "rewritten"])
def test_an_interrupted_fix_leaves_nothing(numlift_path, repo, pipe, number, side):
    waits = f"import sim\nif {side!r} in open('sim.py').read():\n    import stray\n"
    commit(repo, {"sim.py": PROVED, "main.py": waits, "stray.py": STRAY + "time.sleep(600)\n"})
    before = snapshot(repo)
    command = [numlift_path, "fix", "--", "python", "main.py"]

    def take_signals():
        signal.signal(number, signal.SIG_DFL)

    with subprocess.Popen(command, cwd=repo, preexec_fn=take_signals) as fix:  # noqa: PLW1509
        ids = pipe.readline()
        fix.send_signal(number)
    assert fix.returncode == -number
    assert alive(ids) == []
    assert (branches(repo), snapshot(repo)) == (["main"], before)


@pytest.mark.parametrize("level", ["auto", "copy"])
def test_a_killed_numlift_leaves_nothing_for_long(
    numlift_path, numlift, pair, pipe, scratch, tmp_path, level
):
    sides = pair(STRAY + "time.sleep(600)", "600)", "601)")
    command = [numlift_path, "verify", *sides, "--run", "--isolation", level]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as verify:
        ids = pipe.readline()
        (scratch / "numlift-others").mkdir()
        numlift("explain")
        assert len(list(scratch.iterdir())) == 2
        os.killpg(verify.pid, signal.SIGKILL)
    deadline = time.monotonic() + 60
    while len(list(scratch.iterdir())) > 1 and time.monotonic() < deadline:
        numlift("explain")
    assert alive(ids) == []
    (scratch / "numlift-others").rmdir()


def test_a_full_disk_is_no_verdict(numlift_path, pair, tmp_path, scratch):
    """On a small file system of its own, in a mount namespace."""
    inside = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size=8m tmpfs '{scratch}'"
    if not shutil.which("unshare") or subprocess.run([*inside, mount], check=False).returncode:
        pytest.skip("this machine does not allow a private mount")
    old, new = pair("np.save('u', np.ones(9))", "(9)", "(2_000_000)")
    for files in (f"{old} {new}", f"{new} {old}"):
        script = f"{mount}; '{numlift_path}' verify {files} --run; echo $? $(ls '{scratch}')"
        done = subprocess.run(
            [*inside, script], cwd=tmp_path, capture_output=True, text=True, check=True
        )
        assert done.stdout == "2\n"
        assert "is full, so nothing was verified" in done.stderr
