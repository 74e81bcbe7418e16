"""The man page, and the completions in the real shells."""

import contextlib
import os
import pty
import re
import select
import subprocess

import pytest

from tests.cli.support import git

# What is typed before the tab, and the line that it becomes.
COMPLETIONS = [
    ("numlift ver", "numlift verify"),
    ("numlift fix --in-p", "numlift fix --in-place"),
    ("numlift diff --in-p", "numlift diff --in-p"),
    ("numlift fix --target cupyn", "numlift fix --target cupynumeric"),
    ("numlift fix --target=n", "numlift fix --target=numpy"),
    ("numlift check --format sa", "numlift check --format sarif"),
    ("numlift fix --format sa", "numlift fix --format sa"),
    ("numlift fix --select R201,RR-inpl", "numlift fix --select R201,RR-inplace"),
    ("numlift explain RR-mas", "numlift explain RR-mask"),
    ("numlift diff -v solv", "numlift diff -v solver.py"),
    ("numlift verify solv", "numlift verify solver.py"),
    ("numlift verify main fas", "numlift verify main faster-loops"),
    ("numlift fix --rtol solv", "numlift fix --rtol solv"),
    ("numlift fix -- uniquely-na", "numlift fix -- uniquely-named"),
    ("numlift fix -- uniquely-named solv", "numlift fix -- uniquely-named solver.py"),
]
SHELLS = {
    "bash": ("bash --norc --noprofile", "source {}/bash-completion/completions/numlift"),
    "zsh": ("zsh -f", "fpath=({}/zsh/site-functions $fpath); autoload compinit; compinit -uD"),
    "fish": ("fish --no-config", "source {}/fish/vendor_completions.d/numlift.fish"),
}


@pytest.fixture
def share(numlift_path):
    return numlift_path.parent / "share"


@pytest.fixture
def folder(tmp_path):
    """A repository, and a `numlift` that only says what it was given."""
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("numlift", "uniquely-named"):
        (programs / name).write_text('#!/bin/sh\necho "<<numlift $*>>"\n')
        (programs / name).chmod(0o755)
    (tmp_path / "solver.py").touch()
    git(tmp_path, "init", "--quiet", "--initial-branch=faster-loops")
    identity = "-c", "user.name=Test User", "-c", "user.email=user@example.com"
    git(tmp_path, *identity, "commit", "--quiet", "--allow-empty", "--message", "Start")
    return tmp_path


@contextlib.contextmanager
def terminal(command, folder):
    """Gives a function that types a line, and returns what that `numlift` then prints."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "dumb", "PATH": f"{folder}/bin:{os.defpath}"}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    shell = subprocess.Popen(
        ["setsid", "--ctty", *command.split()], cwd=folder, env=environment, **streams
    )

    def enter(line):
        os.write(ours, line.encode() + b"\n")
        seen = ""
        while not (found := re.search("<<(.*)>>", seen)):
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 4096).decode(errors="replace")
        return found[1].rstrip(",")

    try:
        yield enter
    finally:
        shell.kill()
        shell.wait()
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(shell, share, folder):
    command, setup = SHELLS[shell]
    with terminal(command, folder) as enter:
        enter(f"{setup.format(share)}; numlift")
        assert [(typed, enter(f"{typed}\t")) for typed, _ in COMPLETIONS] == COMPLETIONS


def test_the_man_page_has_all_that_help_has(numlift, share):
    command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", share / "man/man1/numlift.1"]
    page = subprocess.run(command, capture_output=True, text=True, check=True)
    assert page.stderr == ""
    terms = set(re.findall(r"--[a-z][a-z-]+|RR-[a-z-]+|R\d{3}", numlift("--help").stdout))
    assert len(terms) > 40
    assert terms <= set(re.findall(r"[\w-]+", page.stdout))
