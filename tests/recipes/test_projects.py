"""What a file's neighbours, and the way in which it is saved, mean for its rewrites."""

import subprocess
import sys

import pytest

from tests.recipes.results import assert_same, result_of

SCRIPT = """\
import numpy as np
a = np.linspace(-1.0, 1.0, 5)
low = np.nonzero(a < 0.0)
a[low] = 0.0
"""
LIBRARY = """\
import numpy as np
def blank(values, flags):
    values[np.nonzero(flags)] = 0.0
"""


def rewritten(numlift, folder, files, *options):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    done = numlift("diff", *options, env={"NUMLIFT_TEST_SKIP_VERIFICATION": "1"})
    assert done.returncode == 0, done.stderr
    return bool(done.stdout)


@pytest.mark.parametrize(
    ("reader", "reads"),
    [
        ("from sim import a\n", True),
        ("low = 1\n", False),
        ("from sim import (\n    a,\n    low,\n)\n", True),
        ("import os, \\\n    sim\nprint(sim.low)\n", True),
        ("from sim import *\n", True),
        ("import runpy\nprint(runpy.run_path('sim.py')['low'])\n", True),
    ],
)
def test_a_module_level_name_is_dead_only_in_a_script(numlift, tmp_path, reader, reads):
    assert rewritten(numlift, tmp_path, {"sim.py": SCRIPT, "reader.py": reader}) != reads


@pytest.mark.parametrize(
    "caller",
    ["from pkg.lib import blank as f", "from pkg import blank as f", "from pkg import lib\nf = 0"],
)
@pytest.mark.parametrize(("flags", "holds"), [("np.ones(2) > 0", True), ("np.arange(2)", False)])
def test_a_call_in_another_file_chooses_the_guard_or_refutes(
    numlift, tmp_path, caller, flags, holds
):
    call = "lib.blank" if "lib\n" in caller else "f"
    files = {
        "pkg/lib.py": LIBRARY,
        "pkg/__init__.py": "from .lib import blank\n",
        "other.py": f"import numpy as np\n{caller}\n{call}(np.ones(2), {flags})\n",
    }
    assert rewritten(numlift, tmp_path, files) == holds


@pytest.mark.parametrize(
    ("imports", "call"),
    [
        ("import numpy as np, lib", "lib.blank\t("),
        ("import numpy as np, lib", "lib.blank \\\r\n        ("),
        ("import numpy as np, lib", "(lib.blank  # of flags\n    )("),
        ("import lib as np", "np.blank("),
    ],
)
def test_a_call_is_found_however_it_is_spelt(numlift, tmp_path, imports, call):
    arguments = "numpy.ones(2), numpy.ones(2) > 0"
    files = {
        "lib.py": LIBRARY,
        "other.py": f"import numpy\n{imports}\ndef use():\n    {call}{arguments})\n",
    }
    assert rewritten(numlift, tmp_path, files, "lib.py")
    assert not rewritten(numlift, tmp_path, {"other.py": ""}, "lib.py")


@pytest.mark.parametrize(
    ("value", "holds"),
    [("X.compress(X > -k)", False), ("X.repeat(X > -k)", False), ("(X * k)", True)],
)
def test_an_imported_array_may_select_by_value(numlift, tmp_path, value, holds):
    files = {
        "state.py": "import numpy as np\nX = np.linspace(1.0, 2.0, 8)\n",
        "sim.py": "import numpy as np\nfrom state import X\ndef total():\n    s = 0.0\n"
        f"    for k in range(3):\n        step = {value} / 2.0\n        s += float(step[0])\n"
        "    return s\nprint(total())\n",
    }
    run = ["--select", "RR-out", "--", "python", "sim.py"]
    assert rewritten(numlift, tmp_path, files, *run) == holds


HALVE = """\
import numpy as np
def _halve(x):
    for i in range(400):
        x[i] /= 2
    return x
def run():
    return _halve(np.ones(400))
"""
PROJECTS = {
    "a setting with the name of a constant": {
        "orbit.py": "e = 0.0\n",
        "a.py": "import numpy as np\nfrom orbit import e\nx = np.zeros(400)\n"
        "for i in range(400):\n    x[i] = i / e\n",
    },
    "a private function that is reached through its package": {
        "pkg/__init__.py": "from . import lib\n",
        "pkg/lib.py": HALVE,
        "a.py": "import pkg\nprint(pkg.lib._halve([1] * 400))\n",
    },
    "or by a computed name": {
        "lib.py": HALVE,
        "a.py": "import lib as schemes\nprint(getattr(schemes, '_%s' % 'halve')([1] * 400))\n",
    },
    "a trap that another file sets by a variable": {
        "setup_numpy.py": "import numpy as np\nMODE = 'raise'\nnp.seterr(all=MODE)\n",
        "a.py": "import numpy as np, setup_numpy\nx = np.arange(400.0)\n"
        "print(np.vectorize(lambda v: v * 1e308 if v < 1 else 0.0)(x))\n",
    },
    "a shape that another file of the package sets": {
        "pkg/__init__.py": "",
        "pkg/tools.py": "def fold(x):\n    x.shape = (200, 2)\n",
        "pkg/lib.py": "import numpy as np\nfrom .tools import fold\ndef count():\n"
        "    x = np.zeros(400)\n    fold(x)\n    for i in range(400):\n        x[i] = i\n",
        "a.py": "import pkg.lib\npkg.lib.count()\n",
    },
    "a function that a third file replaces": {
        "lib.py": "import numpy as np\ndef make():\n    return np.zeros(400)\n",
        "counts.py": "import numpy as np\ndef use(m):\n    m.make = lambda: np.zeros(400, int)\n",
        "a.py": "import lib, counts\ncounts.use(lib)\nx = lib.make()\n"
        "for i in range(400):\n    x[i] += 0.5\nprint(x)\n",
    },
}


@pytest.mark.parametrize("title", PROJECTS)
def test_a_project_does_what_it_did(numlift, tmp_path, title):
    def outcome():
        command = [sys.executable, "-B", "a.py"]
        done = subprocess.run(command, check=False, cwd=tmp_path, capture_output=True, text=True)
        return done.stdout, done.stderr.splitlines()[-1:]

    rewritten(numlift, tmp_path, PROJECTS[title])
    before = outcome()
    numlift("fix", "--in-place")
    assert outcome() == before


@pytest.mark.parametrize(
    ("method", "use"),
    [
        ("@property\n    def next(self)", "v = s.next"),
        ("def __getitem__(self, k)", "v = s[0]"),
        ("def __setitem__(self, k, v)", "s[0] = 1"),
        ("def __matmul__(self, k)", "v = s @ 2"),
        ("def __iadd__(self, k)", "s += 2"),
    ],
)
def test_a_method_may_run_without_a_call(numlift, tmp_path, method, use):
    text = (
        f"import numpy as np\nm = np.arange(400) < 5\nclass Window:\n    {method}:\n"
        "        m[:] = np.roll(m, 1)\ns = Window()\na = np.zeros(400)\n"
        "low = np.nonzero(m)\n{}\na[low] = 1.0\nprint(a)\n"
    )
    assert rewritten(numlift, tmp_path, {"a.py": text.format("v = 1")})
    assert not rewritten(numlift, tmp_path, {"a.py": text.format(use)})


def test_a_loop_in_another_file_makes_a_function_hot(numlift, tmp_path):
    step = "import numpy as np\ndef step():\n    x = np.ones(3)\n    x = x * 2.0\n    return x\n"
    assert not rewritten(numlift, tmp_path, {"lib.py": step})
    assert rewritten(numlift, tmp_path, {"main.py": "import lib\nwhile True:\n    lib.step()\n"})


@pytest.mark.parametrize(
    ("preamble", "prefix"),
    [
        ("import numpy", "numpy."),
        ("import numpy as xp", "xp."),
        ("from numpy import *", ""),
        ("from numpy import ones, subtract", ""),
        ("import numpy\nnp = numpy", "np."),
    ],
)
def test_numpy_is_written_as_the_file_imports_it(numlift, tmp_path, preamble, prefix):
    body = f"x = {prefix}ones(3)\nfor _ in range(3):\n    x = 3.0 - x\nresult = x\n"
    (tmp_path / "a.py").write_text(f"{preamble}\n{body}")
    numlift("fix", "--in-place")
    new = body.replace("x = 3.0 - x", f"{prefix}subtract(3.0, x, out=x)")
    assert (tmp_path / "a.py").read_text() == f"{preamble}\n{new}"


PROGRAM = """\
import numpy as np
def run(n):
    u, rows = np.ones(4), np.zeros((0, 4))
    for k in range(n):
        größe = np.zeros(4)  # ½
        größe[k] = 1.0
        u = (u + größe) * 0.5
        rows = np.vstack([rows, 2.0 * u])
        total = float(u.sum())
    return u, rows, total
result = run(int("3"))
u = np.ones(2)
for k in range(2):
    u *= 0.5
    mass = float(u.sum())
result += (mass,)
"""


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("    ", "\t"),
        lambda text: text.replace("    ", "  ").rstrip(),
        lambda text: "\ufeff" + text,
    ],
)
def test_the_edits_are_saved_as_the_rest_of_the_file_is(numlift, tmp_path, save):
    (tmp_path / "plain.py").write_bytes(PROGRAM.encode())
    (tmp_path / "other.py").write_bytes(save(PROGRAM).encode())
    numlift("fix", "--in-place")
    new = (tmp_path / "plain.py").read_text(encoding="utf-8")
    assert all(edit in new for edit in (".fill(0)", "u *= 0.5\n        rows_parts", "if n > 0"))
    assert_same(result_of(PROGRAM), result_of(new))
    assert (tmp_path / "other.py").read_bytes() == save(new).encode()


LAWS = """\
import math
import numpy as np
G = 9.81
def fall(t):
    return 0.5 * G * t * t + np.sin(t)
def ramp(x):
    if x < 0.5:
        return 0.0
    return math.tanh(x)
def heavy(x):
    return G if x > 0.5 else x
"""


@pytest.mark.parametrize(
    ("function", "is_taken"), [("fall", True), ("ramp", True), ("heavy", False)]
)
def test_a_loop_follows_a_function_of_another_file(numlift, tmp_path, function, is_taken):
    script = (
        "import numpy as np\nimport laws\nx = np.linspace(0, 1, 9)\n"
        f"for i in range(9):\n    x[i] = laws.{function}(x[i])\nprint(x.round(9))\n"
    )

    def output():
        command = [sys.executable, "sim.py"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout

    assert rewritten(numlift, tmp_path, {"laws.py": LAWS, "sim.py": script}) == is_taken
    before = output()
    assert numlift("fix", "--in-place").returncode == 0
    assert output() == before


def test_a_ported_file_gets_no_call_that_its_runtime_lacks(numlift, tmp_path):
    source = (
        "import cupynumeric as np\n"
        "level, bins = np.cos(np.arange(500.0)), np.arange(500) % 7\n"
        "fall, total, peak = np.zeros(500), np.zeros(7), level[0]\n"
        "for t in range(500):\n"
        "    if level[t] > peak:\n"
        "        peak = level[t]\n"
        "    fall[t] = peak - level[t]\n"
        "for i in range(500):\n"
        "    total[bins[i]] += level[i]\n"
        "for i in range(500):\n"
        "    level[i] = np.random.rand()\n"
        "print(fall, total, level)\n"
    )
    for package, loops in (("cupynumeric", 3), ("numpy", 0)):
        (tmp_path / "sim.py").write_text(source.replace("cupynumeric", package))
        assert numlift("fix", "--in-place", "sim.py").returncode == 0
        assert (tmp_path / "sim.py").read_text().count("\nfor ") == loops
