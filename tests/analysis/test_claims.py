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
        (folder / name).parent.mkdir(exist_ok=True)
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
    monkeypatch.chdir(tmp_path)
    for name in ("lib", "helper"):
        monkeypatch.delitem(sys.modules, name, raising=False)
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
        (WORK + "if __name__ == '__main__':\n    f(3)\n", True),
        (WORK + "if __name__ == '__main__':\n    print('a library')\n", False),
        (WORK + "def g(): ...\nfor i in range(3):\n    table[i] = f(i)\n", False),
        (WORK + "class Grid: ...\nf(3)\n", False),
        (WORK + "def g(): ...\nf(3)\n# g()\n", True),
        (WORK + "result = f(3)\n", True),
        (WORK + "# %%\nTABLE = f(3)\n", True),
        (WORK + "# %%\n", False),
        (WORK + "# %%\nf(3)\n--- __init__.py\n", False),
        (WORK + "f(3)\n--- other.py\nimportlib.import_module(sys.argv[1])\n", False),
        (WORK + "f(3)\n--- other.py\nimportlib.import_module(f'case_{k}')\n", False),
        (WORK + "f(3)\n--- other.py\nutil.spec_from_file_location('model', path)\n", False),
        (WORK + "f(3)\n--- other.py\nrunpy.run_path('a.py', run_name='b')\n", True),
        (WORK + "f(3)\n--- other.py\nrunfile('program.py')\n", False),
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
        (WORK + "f(3)\nimport a\n--- a.py\nimport b\n--- b.py\nnp.seterr(all='raise')\n", True),
        (WORK + "np.seterr(all=sys.argv[1])\n", True),
        (WORK + "STRICT = {'all': 'raise'}\nnp.seterr(**STRICT)\n", True),
        (WORK + "old = np.seterr(all='ignore')\nnp.seterr(**old)\n", False),
        (WORK + "f(3)\n--- unrelated.py\nnp.seterr(all='raise')\n", False),
    ],
)
def test_traps_in_other_files(tmp_path, text, traps):
    assert claims_of(tmp_path, text).module["traps"] == traps


def printed_last(folder, text):
    claims = claims_of(folder, text)
    calls = [
        node
        for node in ast.walk(ast.parse(claims.path.read_text()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "print"
    ]
    return describe(claims.values[place_of(calls[-1].args[0])], {})


@pytest.mark.parametrize(
    ("statement", "is_kept"),
    [
        ("lib.n, lib.m = 2.5, 3", False),
        ("(lib.m,lib.n)=(2.5,3)", False),
        ("lib.n //= 2", False),
        ("lib.n **= 2", False),
        ("lib.n: float = 2.5", False),
        ("for lib.n in (1, 2): pass", False),
        ("parser.parse_args(namespace=lib)", False),
        ("import sys; sys.path.insert(0, 'v2')", False),
        ("import sys; sys.path = ['v2', *sys.path]", False),
        ("import sys; sys.path.append('v2')", True),
        ("np.zeros(lib.n, dtype=int)", True),
        ("for k in (lib.n, 2): pass", True),
        ("self.n = lib.n >= 2", True),
    ],
)
def test_an_imported_setting_may_be_changed(tmp_path, statement, is_kept):
    text = f"import lib\n{statement}\nprint(lib.n)\n--- lib.py\nn = 4\n"
    assert printed_last(tmp_path, text) == ("int 4" if is_kept else "unknown")


@pytest.mark.parametrize(
    "way",
    [
        "import fire; fire.Fire()",
        "import sys; getattr(sys.modules.get(__name__), sys.argv[1])(2.5)",
        "import statsmodels.formula.api as smf; smf.ols('y ~ f(x)', table)",
    ],
)
def test_a_function_may_be_reached_by_its_name(tmp_path, way):
    text = "def f(n):\n    print(n)\nf(3)\n"
    assert printed_last(tmp_path, text) == "int 3"
    assert printed_last(tmp_path, f"{text}{way}\n") == "unknown"
