import json
import textwrap

import pytest

from tests.cli.support import write


@pytest.fixture
def check(numlift, tmp_path):
    """Writes the files (a lone text is `a.py`), checks them, and gives the JSON."""

    def run(files, *arguments):
        files = {"a.py": files} if isinstance(files, str) else files
        write(tmp_path, {name: textwrap.dedent(text) for name, text in files.items()})
        done = numlift("check", "--format", "json", *arguments)
        result = json.loads(done.stdout)
        assert done.returncode == (result["verdict"] != "READY"), done.stderr
        return result

    return run
