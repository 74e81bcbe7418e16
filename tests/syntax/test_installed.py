"""Parsing by functions and phrases gives tree-sitter's own tree, on every installed library."""

import ast
import subprocess
import sysconfig
from pathlib import Path

import pytest

PACKAGES = Path(sysconfig.get_path("purelib"))
SHARDS = 4


def cpython_parses(path):
    try:
        ast.parse(Path(path).read_bytes())
    except (SyntaxError, ValueError):
        return False
    return True


@pytest.mark.parametrize("shard", range(SHARDS))
def test_the_trees_are_the_grammars(numlift_path, shard):
    paths = sorted(PACKAGES.rglob("*.py"))[shard::SHARDS]
    assert {"numpy", "scipy"} <= {path.relative_to(PACKAGES).parts[0] for path in paths}
    done = subprocess.run(
        [numlift_path.parent / "tests" / "compare_trees"],
        input="\n".join(map(str, paths)),
        capture_output=True,
        text=True,
        check=True,
    )
    results = {"same": [], "different": [], "unparsed": [], "pieces-only": []}
    for line in done.stdout.splitlines():
        outcome, rest = line.split(" ", 1)
        results[outcome].append(rest)

    assert sum(map(len, results.values())) == len(paths)
    assert results["different"] == []
    assert [path for path in results["unparsed"] if cpython_parses(path)] == []
    # The grammar refuses a little valid Python, such as `x = a, *(b if c else d)`.
    assert [path for path in results["pieces-only"] if not cpython_parses(path)] == []
    assert len(results["same"]) > 0.99 * len(paths)
    # A phrase parser that left everything to the grammar would agree with it too.
    functions, by_phrases = (sum(int(line.split()[i]) for line in results["same"]) for i in (0, 1))
    assert by_phrases > 0.99 * functions
