"""A library is rewritten by itself, and is then used in a way that numlift never saw."""

import textwrap
from types import ModuleType

import numpy as np
import pytest

from tests.recipes.results import assert_same

COUNT = "for i in range(400):\n    x[i] = i\nreturn x"
LOW = "low = np.nonzero(m)\n{}\na[low] = 1.0\nreturn a"
DEFINITIONS = """\
import numpy as np
def make():
    return np.zeros(400)
def clip(v):
    return v if v > 0.5 else 0.0
@np.vectorize
def ramp(v):
    return v if v > 0.5 else 0.0
def _tell(other, array):
    other(array)
"""


def fold(array):
    array.shape = (-1, 1)


def halve(array):
    array.shape = (2, -1)


class Eraser:
    def __init__(self, mask=None):
        self.mask = mask

    def __lshift__(self, array):
        array[:] = 0

    __getitem__ = __lshift__

    @property
    def next(self):
        self.mask[:] = 0


def with_mask(library):
    mask = np.arange(400) < 5
    return library.run(Eraser(mask), mask)


def with_folded(library):
    array = np.ones(400)
    return library.run(lambda: fold(array), array)


def patched(library):
    library.make, library.clip, library.ramp = lambda: np.zeros(400, int), abs, abs
    return library.run()


def with_long_view(library):
    return library.run(np.zeros(400, int), np.broadcast_to(1.0, (2**59,)))


# The body of `run(other, w)`, and the later use.
CASES = {
    "a callback sets a shape": (f"x = np.zeros(400)\nother(x)\n{COUNT}", lambda m: m.run(halve)),
    "through a helper and another name": (
        f"x = np.zeros(400)\ny = x\n_tell(other, y)\n{COUNT}",
        lambda m: m.run(halve),
    ),
    "on an earlier pass": (
        "x = np.zeros(400)\nfor t in range(2):\n    for i in range(400):\n        x[i] = i\n"
        "    other(x)",
        lambda m: m.run(halve),
    ),
    "between a generator's items": (
        f"x = np.zeros(400)\nyield x\n{COUNT}",
        lambda m: list(map(halve, m.run())),
    ),
    "behind a guard": (
        "u = np.zeros(400)\nfor t in range(3):\n    u = u + w\n    other()\nreturn u",
        with_folded,
    ),
    "of an array that another is made like": (
        "for t in range(3):\n    u = np.zeros_like(w)\n    u[0] += t\n    other()\nreturn u.shape",
        with_folded,
    ),
    "an operator changes its operand": (
        "m, a = np.arange(400) < 5, np.zeros(400)\n" + LOW.format("other << m"),
        lambda m: m.run(Eraser()),
    ),
    "a subscript does": (
        "u = np.ones(9)\nfor t in range(3):\n    u += 1\n    left = float(u.sum())\n    other[u]\n"
        "return left",
        lambda m: m.run(Eraser()),
    ),
    "a property changes what its object holds": (
        "m, a = np.asarray(w, bool).reshape(400), np.zeros(400)\n" + LOW.format("other.next"),
        with_mask,
    ),
    "a function that makes an array is patched": (
        "x = make()\nfor i in range(400):\n    x[i] += 0.5\nreturn x",
        patched,
    ),
    "or one that is vectorised": ("return np.vectorize(clip)(np.linspace(0, 1, 5))", patched),
    "or a decorated one": ("return ramp(np.linspace(0, 1, 5))", patched),
    "a view is longer than memory": (
        "for i in range(400):\n    other[i] = (i * len(w)) % 7\nreturn other",
        with_long_view,
    ),
}


def outcome(text, use):
    library = ModuleType("library")
    exec(text, vars(library))
    try:
        return use(library)
    except IndexError:
        return "IndexError"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("title", CASES)
def test_a_later_use_gets_what_it_got(numlift, tmp_path, title):
    body, use = CASES[title]
    old = f"{DEFINITIONS}def run(other=None, w=None):\n{textwrap.indent(body, '    ')}\n"
    old += "def example():\n    run(np.zeros(400, int), np.ones(400))\n"
    (tmp_path / "library.py").write_text(old)
    assert numlift("fix", "--in-place", "--select", "ALL").returncode == 0
    assert_same(outcome(old, use), outcome((tmp_path / "library.py").read_text(), use))
