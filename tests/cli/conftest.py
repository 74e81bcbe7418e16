import json

import pytest

from tests.cli.support import git


@pytest.fixture
def repo(tmp_path):
    """Makes tmp_path a repository on `main`, with an identity and no commits."""
    git(tmp_path, "init", "--quiet", "--initial-branch=main")
    git(tmp_path, "config", "user.name", "Test User")
    git(tmp_path, "config", "user.email", "user@example.com")
    return tmp_path


@pytest.fixture
def report(numlift):
    """Runs a command that must end with `status`, and gives its JSON."""

    def run(command, *arguments, status=0, **keywords):
        done = numlift(command, "--format", "json", *arguments, **keywords)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    return run
