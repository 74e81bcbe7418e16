import json
from textwrap import dedent

import pytest

from tests.cli.conftest import repo
from tests.cli.support import write

__all__ = ["repo"]

STATUSES = {"identical": 0, "close": 0, "different": 1, "inconclusive": 3}


@pytest.fixture(autouse=True)
def scratch(monkeypatch, folder_aside):
    """Where numlift makes its scratch folder. No test may leave one behind."""
    folder = folder_aside()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert list(folder.iterdir()) == []


@pytest.fixture
def verdict(numlift):
    """Runs `verify`, and gives its JSON."""

    def run(*arguments, **keywords):
        done = numlift("verify", "--format", "json", *arguments, **keywords)
        result = json.loads(done.stdout)
        assert done.returncode == STATUSES.get(result.get("result")), done.stderr
        return result

    return run


@pytest.fixture
def pair(tmp_path):
    """Writes old.py, and new.py with each text in `edits` replaced by the one after it."""

    def make(source, *edits):
        old = new = "import numpy as np\n" + dedent(source)
        for before, after in zip(edits[::2], edits[1::2], strict=True):
            assert before in new
            new = new.replace(before, after)
        write(tmp_path, {"old.py": old, "new.py": new})
        return "old.py", "new.py"

    return make
