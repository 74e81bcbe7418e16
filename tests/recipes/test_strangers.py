"""An installed package, which numlift cannot read, may do anything with what it can reach."""

import os
import subprocess
import sys

import pytest

PACKAGE = """\
def fold(a):
    a.shape = (2, -1)
class Hook:
    "Runs `action` whenever it is used."
    def __init__(self, action):
        self.action = action
    def run(self, *_):
        self.action()
        return 1.0
    __mul__ = __rmul__ = __getitem__ = __neg__ = __lt__ = run
    level = property(run)
"""
FOLDED = """\
a = np.arange(600.0)
{}
total = 0.0
for i in range(len(a)):
    total += a[i]
print(total)
"""
SCRIPTS = {
    "directly": {"a.py": "import numpy as np, other\n" + FOLDED.format("other.fold(a)")},
    "through a file": {
        "tools.py": "from other import fold\n",
        "a.py": "import numpy as np, tools\n" + FOLDED.format("tools.fold(a)"),
    },
    "through a package": {
        "pkg/__init__.py": "from .inner import fold\n",
        "pkg/inner.py": "from other import fold\n",
        "a.py": "import numpy as np, pkg\n" + FOLDED.format("pkg.fold(a)"),
    },
    "by name": {
        "a.py": "import numpy as np, importlib\n"
        + FOLDED.format("importlib.import_module('other').fold(a)")
    },
    "through a pickle": {
        "a.py": "import numpy as np, pickle\n"
        + FOLDED.format("pickle.loads(b'cother\\nfold\\n.')(a)")
    },
}
CALLER = """\
import numpy as np, other, lib, types
grid = types.SimpleNamespace(u=np.arange(400.0), v=np.zeros(400), m=np.arange(400) < 9, n=400)
def action():
    {}
print(lib.run(grid, other.Hook(action)), list(grid.u), list(grid.v))
"""
USES = ["hook * 2.0", "hook.level", "hook[0]"]
LIBRARIES = {
    "a mask is written": (
        "grid.m[:] = np.roll(grid.m, 50)",
        "    u, m = grid.u, grid.m\n    at = np.nonzero(m)\n    k = USE\n    u[at] = -1.0\n",
    ),
    "a mask is replaced": (
        "grid.m = np.roll(grid.m, 50)",
        "    at = np.nonzero(grid.m)\n    k = USE\n    grid.u[at] = -1.0\n",
    ),
    "an array is replaced between a time loop's steps": (
        "grid.u = list(grid.u)",
        "    for _ in range(3):\n        k = USE\n        for i in range(400):\n"
        "            grid.v[i] = grid.u[i] * 2\n",
    ),
    "or between its statements": (
        "grid.u = grid.u.astype('i2')",
        "    for _ in range(300):\n        w = np.zeros_like(grid.u)\n"
        "        w[1:] = grid.v[1:] + 0.5\n"
        "        k = USE\n        grid.v[:] = w\n",
    ),
    "a size changes": (
        "grid.n -= 1",
        "    for _ in range(30):\n        w = np.ones(grid.n)\n        w[0] = 2.0\n"
        "        k = USE\n"
        "        grid.v[0] += w.sum()\n",
    ),
    "within a loop over elements": (
        "grid.u[:] += 1",
        "    for i in range(400):\n        k = USE\n        grid.v[i] = grid.u[i] * k\n",
    ),
}


@pytest.fixture
def assert_unchanged(numlift, tmp_path, folder_aside):
    installed = folder_aside()
    (installed / "other.py").write_text(PACKAGE)

    def printed():
        return subprocess.run(
            [sys.executable, "-B", "a.py"],
            check=True,
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(installed)},
            capture_output=True,
        ).stdout

    def check(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        before = printed()
        assert numlift("fix", "--in-place").returncode == 0
        assert printed() == before

    return check


@pytest.mark.parametrize("title", SCRIPTS)
def test_it_may_set_the_shape_of_what_a_script_gives_it(assert_unchanged, title):
    assert_unchanged(SCRIPTS[title])


def test_a_known_library_costs_no_guard(numlift, tmp_path):
    (tmp_path / "tools.py").write_text("import matplotlib.pyplot as plt\n")
    (tmp_path / "a.py").write_text(
        "import numpy as np, tools\n" + FOLDED.format("tools.plt.plot(a)")
    )
    patch = numlift("diff").stdout
    assert "-for i in range(len(a)):" in patch
    assert "_plain" not in patch


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("title", LIBRARIES)
def test_its_operators_may_change_what_they_were_not_given(assert_unchanged, title, use):
    action, body = LIBRARIES[title]
    library = "import numpy as np\ndef run(grid, hook):\n" + body.replace("USE", use)
    assert_unchanged({"lib.py": library, "a.py": CALLER.format(action)})
