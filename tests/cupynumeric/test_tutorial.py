"""Follows docs/tutorial.md: saves its program, runs its commands, and looks for its output."""

import os
import re
import subprocess

from tests.conftest import ROOT

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)


def test_the_tutorial(tmp_path, numlift_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{numlift_path.parent}{os.pathsep}{os.environ['PATH']}")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test User")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "user@example.com")
    blocks = BLOCK.findall((ROOT / "docs" / "tutorial.md").read_text())
    assert {kind for kind, _ in blocks} == {"python", "sh", "text"}
    output = ""
    for kind, text in blocks:
        if kind == "python":
            (tmp_path / "rod.py").write_text(text)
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
