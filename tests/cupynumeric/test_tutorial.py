"""Follows docs/tutorial.md: saves its files, runs its commands, and looks for its output."""

import os
import re
import subprocess

import pytest

from tests.cli.support import write
from tests.conftest import ROOT

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)
PARTS = (ROOT / "docs" / "tutorial.md").read_text().split("\n## Port a library\n")


@pytest.mark.parametrize("part", PARTS, ids=["a script", "a library"])
def test_the_tutorial(tmp_path, numlift_path, monkeypatch, part):
    monkeypatch.setenv("PATH", f"{numlift_path.parent}{os.pathsep}{os.environ['PATH']}")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test User")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "user@example.com")
    blocks = BLOCK.findall(part)
    assert {kind for kind, _ in blocks} == {"python", "sh", "text"}
    output = ""
    for kind, text in blocks:
        if kind == "python":
            write(tmp_path, {text.split()[1]: text})
        elif kind == "sh":
            done = subprocess.run(
                ["sh", "-ec", text],
                cwd=tmp_path,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=900,
                check=False,
            )
            output = done.stdout
            assert done.returncode == 0, output
        else:
            for line in text.splitlines():
                pattern = ".*".join(map(re.escape, line.split("...")))
                assert re.search(f"^{pattern}$", output, re.M), f"{line}\nis not in\n{output}"
