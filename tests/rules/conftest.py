import json
import subprocess

import pytest


@pytest.fixture(scope="session")
def findings_in(numlift_path, tmp_path_factory):
    """Checks many programs in one process, and gives the findings of each."""

    def check(sources, *options):
        folder = tmp_path_factory.mktemp("rules")
        for number, source in enumerate(sources):
            (folder / f"case{number}.py").write_text(source)
        done = subprocess.run(
            [numlift_path, "check", "--format", "json", "--verbose", *options, "."],
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode in (0, 1), done.stderr
        findings = json.loads(done.stdout)["findings"]
        return [[f for f in findings if f["path"] == f"case{n}.py"] for n in range(len(sources))]

    return check


@pytest.fixture(scope="session")
def topics(numlift_path):
    """What `explain` says of every rule and recipe."""
    text = subprocess.check_output([numlift_path, "explain", "--format", "json"], text=True)
    return json.loads(text)["entries"]
