"""What the sound analysis proves, and that a run bears all of it out.

In claims.cases, a comment after `print(...)` is exactly what must be proved of its arguments. A
length that is not constant is a letter, and the same letter on one line is the same length.
"""

import ast
import re
import sys
from pathlib import Path

import pytest

from tests.analysis.claims import DTYPES, KINDS, YES, Claims, named, place_of

HERE = Path(__file__).parent
CASES = dict(
    re.findall(r"^=== (.*)\n((?s:.*?))(?=^=== |\Z)", (HERE / "claims.cases").read_text(), re.M)
)
PORTS = sorted((HERE.parents[1] / "bench" / "ports" / "originals").glob("*.py"))


def claims_of(folder, text):
    first, *rest = re.split(r"^--- (.*)\n", text, flags=re.M)
    others = dict(zip(rest[::2], rest[1::2], strict=True))
    for name, source in {"program.py": first, **others}.items():
        (folder / name).write_text("import numpy as np\n" + source)
    return Claims(folder / "program.py", others)


def describe_dim(dim, letters):
    if dim is None:
        return "?"
    atom, offset, _ = dim
    if not atom:
        return str(offset)
    letter = letters.setdefault(atom, "nmklpq"[len(letters)])
    return f"{letter}{offset:+}" if offset else letter


def describe(claim, letters):
    kinds, dtypes = named(claim["kinds"], KINDS), named(claim["dtypes"], DTYPES)
    if "unknown" in kinds:
        return "unknown"
    if kinds == ["int"]:
        least, most = (str(bound) if abs(bound) < 2**62 else "" for bound in claim["bounds"])
        span = f" in {least}..{most}" if least != most else ""
        return f"int {describe_dim(claim['number'], letters)}{span}"
    if kinds != ["array"]:
        return "|".join(kinds)
    lengths = [describe_dim(dim, letters) for dim in claim["shape"] or ()]
    shape = "..." if claim["shape"] is None else ", ".join(lengths)
    layout = "" if claim["contiguous"] == YES else "~"
    return f"{'|'.join(dtypes) if len(dtypes) < 4 else 'any'}[{shape}]{layout}"


@pytest.mark.parametrize("title", CASES)
def test_case(title, tmp_path, monkeypatch):
    claims = claims_of(tmp_path, CASES[title])
    text = claims.path.read_text()
    wanted, proved = {}, {}
    for node in ast.walk(ast.parse(text)):
        line = text.split("\n")[node.lineno - 1] if isinstance(node, ast.Expr) else ""
        if line.lstrip().startswith("print(") and "  # " in line:
            letters, arguments = {}, node.value.args
            parts = [describe(claims.values[place_of(argument)], letters) for argument in arguments]
            if tuple(map(ast.unparse, arguments[:2])) in claims.apart.get(place_of(node), ()):
                parts.append("apart")
            code, _, wanted[node.lineno] = line.partition("  # ")
            wanted[node.lineno] = f"{code}  # {wanted[node.lineno]}"
            proved[node.lineno] = f"{code}  # {'; '.join(parts)}"
    assert wanted
    assert proved == wanted
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lib", raising=False)
    claims.run()
    assert not claims.faults


@pytest.mark.parametrize("path", PORTS, ids=lambda path: path.stem)
def test_a_benchmark_is_known_throughout(path):
    claims = Claims(path)
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Subscript):
            claim = claims.values[place_of(node.value)]
            assert re.fullmatch(r"tuple|(float64|int64)\[[^.]*\]~?", describe(claim, {})), (
                ast.unparse(node)
            )


def test_a_false_claim_is_noticed(tmp_path):
    claims = claims_of(tmp_path, "x = np.zeros(3)\nprint(x)\n")
    claims.path.write_text(claims.path.read_text().replace("3", "4"))
    claims.run()
    assert claims.faults


WORK = "def f(n):\n    return np.ones(n)\n"


@pytest.mark.parametrize(
    ("text", "is_script"),
    [
        (WORK, False),
        (WORK + "TABLE = f(3)\n", False),
        (WORK + "np.seterr(all='ignore')\n", False),
        (WORK + "if __name__ == '__main__':\n    pass\n", True),
        (WORK + "result = f(3)\n", True),
        (WORK + "# %%\n", True),
        (WORK + "f(3)\n--- other.py\nprint('see program.py')\n", True),
        (WORK + "f(3)\n--- __init__.py\n", False),
        (WORK + "f(3)\n--- other.py\nfrom program import f\n", False),
        (WORK + "f(3)\n--- other.py\ntext = open('program.py').read()\nexec(text)\n", False),
        (WORK + "f(3)\n--- other.py\nimport runpy\nNAME = 'program'\n", False),
        (WORK + "f(3)\n--- other.py\nfrom __main__ import f\n", False),
        (WORK + "f(3)\n--- other.py\nmock.patch('program.f')\n", False),
    ],
)
def test_scripts(tmp_path, text, is_script):
    assert claims_of(tmp_path, text).module["script"] == is_script


@pytest.mark.parametrize(
    ("text", "traps"),
    [
        (WORK + "--- run.py\nimport program\nnp.seterr(all='raise')\n", True),
        (WORK + "--- run.py\nimport program\nnp.seterr(all='ignore')\n", False),
        (WORK + "import setup\n--- setup.py\nwarnings.simplefilter('error')\n", True),
        (WORK + "f(3)\n--- unrelated.py\nnp.seterr(all='raise')\n", False),
    ],
)
def test_traps_in_other_files(tmp_path, text, traps):
    assert claims_of(tmp_path, text).module["traps"] == traps
