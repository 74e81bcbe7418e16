"""Kills `fix` at random moments. KILLS=200 in the environment makes a campaign of it."""

import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from tests.cli.support import MASKED, PROVED, branches, commit, git, snapshot, write

KILLS = int(os.environ.get("KILLS", "8"))
FILES = {f"p{i % 3}/m{i}.py": PROVED + MASKED + "\n" * i for i in range(12)}


def start(numlift_path, folder, flags):
    command = [numlift_path, "fix", *flags]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)


def wait_for_writing(process, folder):
    """Writing takes a small part of the time, so half of the kills wait for it to begin."""
    watched = [folder / ".git/objects", folder / "p0"]
    before = [path.stat().st_mtime_ns for path in watched]
    while process.poll() is None and [path.stat().st_mtime_ns for path in watched] == before:
        time.sleep(0.0002)


def files_of(folder):
    return {name: held for name, held in snapshot(folder).items() if ".numlift-" not in name}


@pytest.mark.parametrize("flags", [[], ["--in-place"]], ids=["branch", "in place"])
def test_nothing_is_lost(numlift_path, repo, tmp_path_factory, flags):
    commit(repo, FILES)
    write(repo, {"notes.txt": "not yet committed"})
    finished, killed = (tmp_path_factory.mktemp(name) / "copy" for name in ("whole", "killed"))
    shutil.copytree(repo, finished)
    started = time.monotonic()
    process = start(numlift_path, finished, flags)
    wait_for_writing(process, finished)
    writing = time.monotonic()
    assert process.wait() == 0
    spans = [time.monotonic() - moment for moment in (started, writing)]
    old, new = files_of(repo), files_of(finished)
    chance, kills = random.Random(8), 0

    while kills < KILLS // 2:
        shutil.copytree(repo, killed)
        process = start(numlift_path, killed, flags)
        if kills % 2:
            wait_for_writing(process, killed)
        time.sleep(chance.random() * spans[kills % 2])
        process.kill()
        if process.wait() == -signal.SIGKILL:
            kills += 1
        else:
            assert process.returncode == 0
            spans[kills % 2] *= 0.9

        git(killed, "fsck", "--strict")
        now = files_of(killed)
        assert now.keys() == old.keys()
        assert all(now[name] in (old[name], new[name]) for name in now)
        assert git(killed, "rev-parse", "main") == git(repo, "rev-parse", "main")
        if "numlift/main" in branches(killed):
            tree = ("rev-parse", "numlift/main^{tree}")
            assert git(killed, *tree) == git(finished, *tree)
        shutil.rmtree(killed)
