import json
import os
import pty
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.cli.support import MASKED, PROVED, snapshot, write


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "give a command"),
        ("fxi", "did you mean fix?"),
        ("frobnicate", "the commands are check, diff, fix, verify"),
        ("check --size big", "--size takes a number of elements"),
        ("check --size 0", "--size takes a number of elements"),
        ("check --gpus 1,,2", "--gpus takes numbers from 1"),
        ("check --compute-capability 80", "such as 8.0 or 9.0"),
        ("check --have luck", "--have takes"),
        ("fix --gpus 1 --cpus 1", "both say where to run"),
        ("fix --cpus 2 --target cupy", "--cpus needs the backend cupynumeric"),
        ("fix --gpus 2 --backend numpy", "--gpus needs the backend"),
        ("fix --port --target numpy", "needs a --target to port to"),
        ("fix --port --backend cupy", "cannot be verified on cupy"),
        ("fix --nodes 2 -- python sim.py", "needs --launcher"),
        ("env sim.py", "takes no PATH"),
        ("fix --set N", "--set takes NAME=VALUE"),
        ("fix --format junit", "`fix` has no format junit"),
        ("verify a b --run --report sim.py", "ends in .html"),
        ("verify a b --run --report nowhere/a.html", "No such file"),
        ("verify a b --run --repeat 0", "whole number from 1"),
        ("fix --inplace", "did you mean --in-place?"),
        ("fix --in-place=yes", "--in-place takes no value"),
        ("fix --branch --in-place", "--branch needs a value"),
        ("fix --branch b --in-place", "both say where to write"),
        ("diff --in-place", "--in-place does not apply to `diff`"),
        ("diff --target cuda", "cupynumeric|cupy|numpy, not `cuda`"),
        ("diff --format sarif", "Its formats are: text json"),
        ("diff --select RR-aloc", "did you mean RR-alloc?"),
        ("diff --ignore mask", "did you mean RR-mask?"),
        ("diff --select R999", "no recipe or rule `R999`"),
        ("diff --select ,", "needs recipe names"),
        ("diff --check-every 1", "whole number from 2"),
        ("diff --check-every 2.5", "whole number from 2"),
        ("diff --threads 0", "whole number from 1"),
        ("diff --rtol -1", "--rtol takes a number"),
        ("diff --atol nan", "--atol takes a number"),
        ("diff --timeout 0", "--timeout takes a number above 0"),
        ("diff --", "needs a command"),
        ("diff sim.py --run -- python sim.py", "one kind of RUN"),
        ("diff --run", "exactly one file"),
        ("diff --python ./nowhere", "--python ./nowhere: No such file"),
        ("fix --in-place --python no-such-python", "name one with --python"),
        ("fix --in-place --python false", "did not check the syntax"),
        ("fix --in-place sim.py missing.py", "missing.py: no such file or folder"),
        ("verify sim.py --run", "BEFORE AFTER RUN"),
        ("verify sim.py sim.py", "needs a RUN"),
        ("verify sim.py sim.py --run --assume", "--assume does not apply to `verify`"),
    ],
)
def test_bad_usage_names_its_cause_and_writes_nothing(numlift, tmp_path, line, message):
    write(tmp_path, {"sim.py": PROVED})
    before = snapshot(tmp_path)
    done = numlift(*shlex.split(line))
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert snapshot(tmp_path) == before


def test_a_failure_is_json_too(numlift):
    done = numlift("diff", b"--bogus\xff".decode(errors="surrogateescape"), "--format=json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["schema"], result["command"]) == (2, 1, "diff")
    assert "--bogus\ufffd" in result["error"]


def test_version(numlift):
    assert re.fullmatch(r"numlift \d+\.\d+\.\d+\n", numlift("--version").stdout)


def test_help_shows_only_what_the_command_takes(numlift):
    assert "--branch" in numlift("fix", "--help").stdout
    assert "--branch" not in numlift("help", "diff").stdout
    assert "--select" not in numlift("verify", "-h").stdout


def test_the_manual_has_every_flag(numlift):
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text()
    flags = set(re.findall(r"--[a-z][-a-z]+", numlift("--help").stdout))
    assert len(flags) > 15
    assert {flag for flag in flags if f"`{flag}" not in manual} == set()


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", {"RR-inplace", "RR-mask"}),
        ("--select rr-MASK", {"RR-mask"}),
        ("--select r202", {"RR-inplace"}),
        ("--select R202 --select RR-mask", {"RR-inplace", "RR-mask"}),
        ("--ignore R204", {"RR-inplace"}),
        ("--select all --ignore RR-inplace,RR-out", {"RR-mask"}),
    ],
)
def test_selection(report, tmp_path, flags, expected):
    write(tmp_path, {"a.py": PROVED, "b.py": MASKED})
    sites = report("diff", *flags.split())["sites"]
    assert {site["recipe"] for site in sites if site["status"] == "rewritten"} == expected


@pytest.mark.parametrize(
    ("flags", "note"),
    [
        ("--select R111", "no recipe mends R111"),
        ("--select RR-import", "RR-import has no effect without --port"),
        ("--rtol 1e-6", "--rtol has no effect without a RUN"),
        ("--ignore ALL", "no recipe selected"),
    ],
)
def test_what_has_no_effect_is_noted(numlift, flags, note):
    done = numlift("diff", *flags.split())
    assert done.returncode == 0
    assert note in done.stderr


def on_a_terminal(command, cwd, **env):
    reader, writer = pty.openpty()
    env = {**os.environ, "TERM": "xterm", **env}
    with subprocess.Popen(command, cwd=cwd, env=env, stdout=writer, stderr=writer):
        os.close(writer)
        chunks = []
        try:
            while chunk := os.read(reader, 4096):
                chunks.append(chunk)
        except OSError:  # how Linux ends a terminal's output
            pass
    os.close(reader)
    return b"".join(chunks)


def test_colour_follows_the_terminal_and_the_user(numlift, numlift_path, tmp_path):
    write(tmp_path, {"sim.py": PROVED})
    command = [numlift_path, "diff"]
    assert b"\033[32m+" in on_a_terminal(command, tmp_path)
    assert b"\033" not in on_a_terminal(command, tmp_path, NO_COLOR="1")
    assert b"\033" not in on_a_terminal([*command, "--color=never"], tmp_path)
    assert "\033" not in numlift("diff").stdout
    assert "\033[31m-" in numlift("diff", "--color", "always").stdout


def test_a_patch_that_cannot_be_written_is_a_failure(numlift_path, tmp_path):
    write(tmp_path, {"sim.py": PROVED})
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [numlift_path, "diff"], cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert done.returncode == 2
    assert b"cannot write the result" in done.stderr
