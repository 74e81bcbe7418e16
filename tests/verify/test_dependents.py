"""An edit can break code that it leaves as it is, and that the RUN does not reach."""

import sys
from textwrap import dedent

import pytest

from tests.cli.support import write

LIBRARY = """
    import os
    from dataclasses import dataclass
    from math import sqrt

    LIMIT = 3
    SCHEMES = {}

    def scheme(function):
        SCHEMES[function.__name__] = function
        return function

    @scheme
    def euler(x):
        return x

    def double(x):
        return 2 * x

    def _unused(x):
        return x

    def ratio(a, b, scale=1):
        return scale * (a / b)

    def home():
        return os.getcwd(), sqrt(2)

    @dataclass
    class Grid:
        nx: int
        ny: int

    class Model:
        def __init__(self, n=2):
            self.size_of = n

        def advance(self):
            return 1.5

        def copy(self):
            return self
"""
RUN = "import lib\nprint(lib.double(1.5))\n"
RATIO = "def ratio(a, b, scale=1):\n    return scale * (a / b)\n"
ADVANCE = "    def advance(self):\n        return 1.5\n"
FIELDS = "    nx: int\n    ny: int\n"


@pytest.fixture
def edit(tmp_path, verdict):
    """Verifies a project in which `changes` gives each file's new text, or a replacement in it."""

    def run(files, changes):
        old = {"lib.py": dedent(LIBRARY), "main.py": RUN, **files}
        new = dict(old)
        for path, change in changes.items():
            if isinstance(change, tuple):
                assert change[0] in old[path]
                new[path] = old[path].replace(*change)
            else:
                new[path] = change
        write(tmp_path / "old", old)
        write(tmp_path / "new", {path: text for path, text in new.items() if text is not None})
        return verdict("old", "new", "--no-noise", "--", sys.executable, "main.py")

    return run


def doubts(result):
    found = (change for change in result["changes"] if change["result"] == "inconclusive")
    return {f"{change['path']}:{change['line']}": change["reason"] for change in found}


def test_each_use_of_what_is_gone_is_named(edit):
    users = {
        "attribute.py": "import lib as m\n\nm.ratio(1, 2)\n",
        "constant.py": "from lib import *\nprint(LIMIT)\n",
        "method.py": "from lib import Model\nm = Model()\nm.advance()\n",
        "field.py": "import lib\ndef f(model):\n    return model.size_of\n",
        "tools/handler.py": "import lib\ntry: pass\nexcept lib.Grid: pass\n",
    }
    gone = dedent(LIBRARY).replace(RATIO, "").replace(ADVANCE, "").replace("LIMIT = 3", "")
    gone = gone.replace("import os", "").replace("size_of", "n").replace("Grid", "Mesh")
    run = {"main.py": RUN + "lib.Model()\n"}
    found = doubts(edit(users | run, {"lib.py": gone}))
    for place, name in {
        "attribute.py:3": "ratio",
        "constant.py:2": "LIMIT",
        "method.py:3": "advance",
        "field.py:3": "size_of",
        "tools/handler.py:3": "Grid",
        "lib.py:25": "os",
    }.items():
        assert found[place] == f"`{name}` of lib.py is gone, and this use of it never ran"


@pytest.mark.parametrize(
    "user",
    [
        "from lib import ratio",
        "from pack import fraction",
        "import lib; getattr(lib, 'ratio')",
        "def f(model): model.advance()",
        "import lib\nclass Mine(lib.Model):\n    def advance(self): return 2",
        "import lib\nclass Mine(lib.Model):\n    def f(self): return super().advance()",
    ],
)
def test_other_ways_to_use_what_is_gone(edit, user):
    files = {"a.py": user, "pack/__init__.py": "from lib import ratio as fraction"}
    gone = dedent(LIBRARY).replace(RATIO, "").replace(ADVANCE, "")
    assert f"a.py:{len(user.splitlines())}" in doubts(edit(files, {"lib.py": gone}))


def test_a_file_that_is_gone(edit):
    files = {
        "extra.py": "x = 1\n",
        "pack/__init__.py": "from . import part\n",
        "pack/part.py": "",
        "tool.py": "print(1)\n",
        "spare.py": "print(2)\n",
        "a.py": "import extra\n",
        "b.py": "import os\nos.system('python tool.py 3')\n",
    }
    changes = dict.fromkeys(["extra.py", "pack/part.py", "tool.py", "spare.py"])
    assert sorted(doubts(edit(files, changes))) == ["a.py:1", "b.py:2", "pack/__init__.py:1"]


def test_what_nothing_needs_may_go(edit):
    files = {
        "user.py": "import numpy as np, lib\nnp.ones(3).copy()\ndef f(a): return a.copy()\n"
        "def _unused(): pass\n_unused()\n# lib.ratio(1, 2)\n",
        "typed.py": "from __future__ import annotations\n",
        "other.py": "class Clock:\n    def advance(self): pass\nClock().advance()\n",
    }
    new = dedent(LIBRARY).replace("def _unused(x):\n    return x\n", "").replace(RATIO, "")
    new = new.replace(ADVANCE, "").replace("    def copy(self):\n        return self\n", "")
    files["later.py"] = files["typed.py"]
    assert edit(files, {"lib.py": new, "later.py": ""})["result"] == "identical"


def test_a_function_may_move_if_its_old_name_leads_to_it(edit):
    files = {"user.py": "import lib\nlib.ratio(1, 2)\n", "main.py": RUN + "print(lib.ratio(3, 2))"}
    changes = {"lib.py": (RATIO, "from parts import ratio\n"), "parts.py": RATIO}
    assert edit(files, changes)["result"] == "identical"


def test_a_use_that_ran_is_no_doubt(edit):
    run = RUN + "try:\n    lib.ratio\nexcept AttributeError:\n    pass\n"
    assert edit({"main.py": run}, {"lib.py": (RATIO, "")})["result"] == "identical"


def test_a_registered_function_is_in_use(edit):
    change = {"lib.py": ("@scheme\ndef euler(x):\n    return x\n", "")}
    files = {"main.py": "print(1.5)\n"}
    assert "may have registered it" in doubts(edit(files, change))["lib.py:14"]
    files["lib.py"] = dedent(LIBRARY).replace("SCHEMES[function.__name__] = function", "pass")
    assert edit(files, change)["changes"] == []


CALLS = {
    "places.py": "lib.ratio(1, 2)",
    "names.py": "lib.ratio(a=1, b=2)",
    "third.py": "lib.ratio(1, 2, 3)",
    "keyword.py": "lib.ratio(1, 2, scale=3)",
    "callback.py": "map(lib.ratio, [1], [2])",
}


@pytest.mark.parametrize(
    ("head", "first"),
    [
        ("top, b, scale=1", "names.py"),
        ("a, b, *, scale=1", "callback.py"),
        ("a, b, /, scale=1", "names.py"),
        ("a, b, scale", "callback.py"),
        ("a, b, scale=1, offset=0", None),
    ],
)
def test_calls_that_no_longer_fit(edit, head, first):
    files = {path: f"import lib\n{call}\n" for path, call in CALLS.items()}
    files["main.py"] = "import lib\nprint(lib.ratio(3.0, 3.0, scale=2))\n"
    new = RATIO.replace("a, b, scale=1", head)
    new = new.replace("(a /", "(top /") if "top" in head else new
    found = doubts(edit(files, {"lib.py": (RATIO, new)}))
    assert [place for place in found if "lib.py" not in place] == ([f"{first}:2"] if first else [])


def test_equal_arguments_do_not_hide_another_order(edit):
    files = {"main.py": "import lib\nprint(lib.ratio(3.0, 3.0))\n"}
    swap = {"lib.py": ("ratio(a, b,", "ratio(b, a,")}
    assert "takes its arguments in another order" in doubts(edit(files, swap))["main.py:2"]


def test_reordered_fields(edit):
    files = {"a.py": "import lib\nlib.Grid(nx=1, ny=2)\n", "b.py": "import lib\nlib.Grid(1, 2)\n"}
    found = doubts(edit(files, {"lib.py": (FIELDS, "    ny: int\n    nx: int\n")}))
    assert "`Grid` of lib.py takes its arguments in another order" in found["b.py:2"]
    assert "a.py:2" not in found


def test_an_import_from_elsewhere_must_be_used(edit):
    change = {"lib.py": ("from math import", "from cmath import")}
    assert "`sqrt` of lib.py now means something else" in doubts(edit({}, change))["lib.py:27"]


@pytest.mark.parametrize(("run", "result"), [("", "inconclusive"), ("load()", "identical")])
def test_a_changed_data_file_must_be_read(edit, run, result):
    source = f"PATH = 'data/rates.txt'\ndef load():\n    print(open(PATH).read().split())\n{run}\n"
    files = {"main.py": source + "print(1.5)", "data/rates.txt": "1 2\n", "notes.txt": "a"}
    found = edit(files, {"data/rates.txt": "1  2\n", "notes.txt": "b"})
    assert found["result"] == result
    assert list(doubts(found)) == ([] if run else ["main.py:1"])


HIDDEN = {
    "handler": (
        "try:\n    y = 1.5\nexcept KeyError:\n    pass\nprint(y)",
        "KeyError",
        "Exception",
    ),
    "other arm": ("def f(a, b):\n    return a if a else b\nprint(f(1.5, 2))", "else b", "else a"),
    "next loop": (
        "y = 1.5\nfor i in []:\n    i += 1\n    y += 1\nfor j in ():\n    j += 1\nprint(y)",
        "    y += 1\nfor j in ():\n",
        "for j in ():\n    y += 1\n",
    ),
    "indentation": (
        "y = 1.5\nif not y:\n    if y:\n        y = 2\n    y = 3\nprint(y)",
        "    y = 3",
        "        y = 3",
    ),
    "default taken later": (
        "n = 1\ndef f(k=n):\n    return k\nn = 2\nprint(1.5)",
        "def f(k=n):\n    return k\nn = 2\n",
        "n = 2\ndef f(k=n):\n    return k\n",
    ),
    "local": (
        "def f(x):\n    t = x\n    if x < 0:\n        return t\n    return x * 2\nprint(f(1.5))",
        "    t = x\n",
        "",
    ),
    "star import": ("from math import *\nf = lambda: sqrt(-1)\nprint(1.5)", "math", "numpy"),
}


@pytest.mark.parametrize("case", HIDDEN)
def test_edits_that_leave_every_statement_that_ran_as_it_was(verdict, pair, case):
    assert verdict(*pair(*HIDDEN[case]), "--run", "--no-noise")["result"] == "inconclusive"


def test_layout_and_the_order_of_functions_are_no_change(verdict, pair):
    f, g = "def f(a):\n    return a[(0, 1)], 'x', 1e3\n", "def g():\n    return 1\n"
    tidy = 'def f(\n    a,\n):  # why\n    """What."""\n    return (a[0, 1]), "x", 1000.0\n'
    assert verdict(*pair(f + g + "print(g())", f + g, g + tidy), "--run")["changes"] == []


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8-sig", "\r\n"), ("latin-1", "\n"), ("utf-8", "\r")]
)
def test_the_probe_finds_each_mark(tmp_path, verdict, encoding, ending):
    source = (
        f"# coding: {encoding.removesuffix('-sig')}\n\fimport functools\n"
        "@functools.lru_cache(9)  # é\n\ndef µ(x):\n"
        "\té = 'ü'; y = (0 or (x * 2) if é else 0); return f'{é and y * 2}'\nprint(µ(1.5))\n"
    )
    edited = source.replace("x * 2", "x + x").replace("(9)", "(8)").replace("y * 2", "y + y")
    for name, text in (("old", source), ("new", edited)):
        (tmp_path / f"{name}.py").write_bytes(text.replace("\n", ending).encode(encoding))
    result = verdict("old.py", "new.py", "--run", "--no-noise")
    assert (result["result"], len(result["changes"])) == ("identical", 2)


@pytest.mark.parametrize("side", ["old", "new"])
def test_a_syntax_error_is_placed(tmp_path, numlift, side):
    write(tmp_path, {"old.py": "x = 1\n", "new.py": "x = 1\n"} | {f"{side}.py": "x = 1\nprint x\n"})
    done = numlift("verify", "old.py", "new.py", "--run")
    assert done.returncode == 2
    assert f"the {side} new.py:2: Missing parentheses" in done.stderr
