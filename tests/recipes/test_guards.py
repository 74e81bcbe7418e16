"""Guards as a user meets them: in the reports, in later commands, and in awkward files."""

import json
import runpy
from types import SimpleNamespace

import numpy as np
import pytest

LIBRARY = """\
import numpy as np


def smooth(src, dst, k):
    for i in range(1, len(src) - 1):
        dst[i] = k * (src[i - 1] + src[i + 1])
    return dst


def small():
    return smooth(np.sin(np.arange(8.0)), np.zeros(8), 0.5)
"""
FIELDS = """\
import numpy as np


def damp(state):
    for i in range(len(state.u)):
        state.u[i] = state.u[i] - state.level


class State:
    pass


def small():
    state = State()
    state.u, state.level = np.linspace(0, 1, 6), 0.5
    damp(state)
    return state.u
"""
FALLBACK = "else:  # numlift: the original, for other inputs"


@pytest.fixture
def fix(numlift, tmp_path):
    def run(text, *options):
        (tmp_path / "lib.py").write_bytes(text.encode())
        done = numlift("fix", "--in-place", "--format", "json", "lib.py", *options)
        assert done.returncode == 0, done.stderr
        return (tmp_path / "lib.py").read_bytes().decode(), json.loads(done.stdout)["sites"]

    return run


def loaded(text):
    """With a list that gets an item each time a fallback runs."""
    scope = {"fell_back": []}
    exec(text.replace(FALLBACK, "elif not fell_back.append(1):"), scope)
    return SimpleNamespace(**scope)


def test_only_other_inputs_take_the_fallback(fix):
    old, new = loaded(LIBRARY), loaded(fix(LIBRARY)[0])
    table = np.arange(16.0).reshape(8, 2) ** 2
    np.testing.assert_array_equal(new.small(), old.small())
    new.smooth(table[:, 0], table[:, 1], 2)
    new.smooth(table[::-1, 0], np.zeros(12), np.float64(0.5))
    assert not new.fell_back
    u, v = np.arange(8.0) ** 2, np.arange(8.0) ** 2
    np.testing.assert_array_equal(new.smooth(u, u, 0.5), old.smooth(v, v, 0.5))
    assert new.smooth([1, 2, 3], [0, 0, 0], 2) == [0, 8, 0]
    with pytest.raises(IndexError):
        new.smooth(u, np.zeros(3), 0.5)
    assert len(new.fell_back) == 3


def test_the_reports_say_which_sites_have_guards(fix, numlift, tmp_path):
    (tmp_path / "lib.py").write_text(LIBRARY)
    summary = numlift("diff", "lib.py").stderr
    assert "At 1 site a test comes first, and inputs that fail it take the original" in summary
    assert "guard: `_plain(dst, src" in numlift("diff", "lib.py", "--verbose").stderr
    (site,) = fix(LIBRARY)[1]
    assert site["evidence"] == "proved"
    assert "_plain(dst, src, ndim=1, dtype=float)" in site["guard"]
    assert {condition["guarded"] for condition in site["conditions"]} == {True, False}


def test_a_script_needs_none(fix):
    text, (site,) = fix(LIBRARY + "\n\nprint(small())\n")
    assert site["guard"] is None
    assert "numlift" not in text


def test_assume_writes_the_short_form_alone(fix):
    text, (site,) = fix(LIBRARY, "--assume")
    assert (site["evidence"], site["guard"]) == ("assumed", None)
    assert "for i in" not in text


def test_nothing_returns_to_the_fallback(fix, numlift):
    text = fix(LIBRARY)[0]
    assert fix(text, "--select", "ALL", "--assume") == (text, [])
    report = json.loads(numlift("check", "--format", "json", "lib.py").stdout)
    assert not [finding for finding in report["findings"] if finding["class"] != "scales"]
    assert not report["notes"]


def test_the_branch_verifies_though_its_fallback_never_runs(fix, numlift, tmp_path):
    (tmp_path / "old.py").write_text(LIBRARY)
    text, (site,) = fix(LIBRARY, "--call", "small()")
    assert site["verified"]
    assert numlift("verify", "old.py", "lib.py", "--call", "small()").returncode == 0
    (tmp_path / "edited.py").write_text(text.replace("dst[i] = k *", "dst[i] = k +"))
    assert numlift("verify", "lib.py", "edited.py", "--call", "small()").returncode == 3


def test_a_guard_that_the_run_never_passes_is_dropped(fix):
    text = LIBRARY.replace("0.5)", "np.inf)")
    new, (site,) = fix(text, "--call", "small()")
    assert (new, site["status"]) == (text, "dropped")


def test_a_property_is_read_as_often_as_before(fix):
    class Centred:
        def __init__(self):
            self.u = np.arange(6.0)

        @property
        def level(self):
            return self.u.mean()

    new = loaded(fix(FIELDS, "--call", "small()")[0])
    new.small()
    assert not new.fell_back
    before, after = Centred(), Centred()
    loaded(FIELDS).damp(before)
    new.damp(after)
    np.testing.assert_array_equal(after.u, before.u)


def test_a_replaced_helper_is_called(fix):
    text = (
        LIBRARY.replace("k * (", "limited(")
        + "\n\ndef limited(x):\n    return x if x < 1 else 1.0\n"
    )
    new = loaded(fix(text)[0])
    new.small()
    assert not new.fell_back
    new.smooth.__globals__["limited"] = lambda x: -x
    assert new.smooth(np.ones(3), np.zeros(3), None).tolist() == [0, -2, 0]


def test_a_global_that_may_not_exist_is_tested_only_if_the_loop_reads_it(fix):
    text = LIBRARY.replace("k * (", "gain * (").replace(
        "small():", "small():\n    global gain\n    gain = 0.5"
    )
    new = loaded(fix(text, "--call", "small()")[0])
    assert new.smooth(np.ones(2), np.zeros(2), None).tolist() == [0, 0]
    new.small()
    assert len(new.fell_back) == 1


@pytest.mark.parametrize(
    "head",
    ["from numpy import *\nimport numpy as np", "import numpy as np\n_plain = _number = None"],
)
def test_the_files_own_names_do_not_confuse_a_guard(fix, head):
    new = loaded(fix(LIBRARY.replace("import numpy as np", head))[0])
    new.small()
    assert not new.fell_back
    assert new.smooth([1, 2, 3], [0, 0, 0], 2) == [0, 8, 0]


def test_a_file_that_hides_a_builtin_gets_no_guard(fix):
    text = LIBRARY + '\n\ntype = "upwind"\n'
    new, (site,) = fix(text)
    assert (new, site["status"]) == (text, "declined")


def test_no_new_name_is_exported(fix, tmp_path):
    text = LIBRARY.replace("import numpy as np", "from numpy import arange, sin, zeros").replace(
        "np.", ""
    )
    assert FALLBACK in fix(text)[0]
    names = {name for name in runpy.run_path(str(tmp_path / "lib.py")) if name[0] != "_"}
    assert names == {"arange", "sin", "zeros", "smooth", "small"}


def test_tabs_and_line_endings_are_kept(fix):
    text = (
        LIBRARY[: LIBRARY.index("    return dst")].rstrip().replace("dst, k", "dst: np.ndarray, k")
    )
    new = fix(text.replace("    ", "\t").replace("\n", "\r\n"))[0]
    assert FALLBACK in new
    assert "\n " not in new
    assert new.count("\n") == new.count("\r\n")
    assert not new.endswith("\n")
    loaded(new)


ANNOTATED = LIBRARY.replace("src, dst", "src: np.ndarray, dst")


@pytest.mark.parametrize(
    "head",
    [
        "try:\n    import cupy as np\nexcept ImportError:\n    import numpy as np\n",
        "GPU = False\nif GPU:\n    import cupy as np\nelse:\n    import numpy as np\nnp.ones(1)\n",
    ],
)
def test_the_helpers_do_not_depend_on_an_optional_runtime(fix, head):
    text = fix(ANNOTATED.replace("import numpy as np\n", head))[0]
    assert "import numpy as _np" in text
    assert "_np.geterr()" in text
    new = loaded(text)
    new.small()
    assert not new.fell_back


@pytest.mark.parametrize(
    "tail",
    [
        "smooth(np.ones(2), np.ones(2), 0)\nGAIN = 0.5\n",
        "GAIN = 0.5\nsmall()\ndel GAIN\n",
        "GAIN: float\n",
    ],
)
def test_a_global_is_not_tested_while_it_is_unbound(fix, tail):
    text = ANNOTATED.replace("k * (", "GAIN * (") + '\n\n__all__ = ["smooth"]\n' + tail
    new = fix(text)[0]
    assert FALLBACK in new
    assert loaded(new).smooth(np.ones(2), np.zeros(2), 0).tolist() == [0, 0]


def test_a_private_attribute_passes_its_guard(fix):
    text = """\
import numpy as np


class _Field:
    def fill(self, u: np.ndarray):
        for i in range(len(u)):
            u[i] = u[i] - self.__level


Field = _Field
"""
    fixed = fix(text)[0]
    assert FALLBACK in fixed
    new = loaded(fixed)
    field, u = new.Field(), np.ones(6)
    field._Field__level = 0.25
    field.fill(u)
    assert (u.tolist(), new.fell_back) == ([0.75] * 6, [])


def test_guards_are_recognised_after_reformatting(fix):
    total = "\n\ndef total(a):\n    a = np.ravel(a)\n    return sum(a)\n"
    text = fix(ANNOTATED + total)[0]
    assert "else sum(a)" in text
    text = text.replace("else:  #", "else: #").replace(
        "_plain(*arrays, ndim=None, dtype=None)", "_plain(\n    *arrays, ndim=None, dtype=None\n)"
    )
    assert fix(text) == (text, [])


def test_an_attribute_that_nothing_uses_is_still_read(fix):
    text = """\
import types

import numpy as np

state, out = types.SimpleNamespace(), np.zeros(400)
for i in range(400):
    out[i] = i * 2
    unused = state.energy
print(out.sum())
"""
    with pytest.raises(AttributeError, match="energy"):
        loaded(fix(text)[0])


def test_a_global_is_not_tested_before_the_inner_loop_that_reads_it(fix):
    text = """\
import numpy as np

__all__ = ["fill"]
GAIN: float


def fill(u: np.ndarray):
    for i in range(u.shape[0]):
        for j in range(u.shape[1]):
            u[i, j] = u[i, j] * GAIN
    return u
"""
    assert loaded(fix(text)[0]).fill(np.ones((3, 0))).shape == (3, 0)


def test_an_element_that_decides_nothing_is_still_read(fix):
    text = """\
import numpy as np


def shift(a: np.ndarray, b: np.ndarray, c: np.ndarray):
    for i in range(len(c)):
        if not (a[i] < 0.5 or i > 0):
            c[i] = 2.0
        else:
            c[i] = b[i - 1]


def small():
    shift(np.ones(9), np.ones(9), np.ones(9))
"""
    with pytest.raises(IndexError):
        loaded(fix(text)[0]).shift(np.ones(1), np.ones(9), np.ones(9))


def test_an_array_to_which_nothing_is_added_stays_the_same_object(fix):
    text = """\
import numpy as np


def warm(field, rise, steps):
    for step in range(steps):
        if step % 2:
            field = field + rise
    return field


def small():
    return warm(np.ones(9), 0.5, 40)
"""
    field = np.ones(9)
    assert loaded(fix(text)[0]).warm(field, 0.5, 1) is field


@pytest.mark.parametrize("body", ["q[2, j] = q[j + 1, 2]", "t = q[j + 1, 2]; q[2, j] = t"])
def test_a_column_is_copied_before_it_is_stored_in_a_row_that_it_crosses(fix, body):
    text = f"""\
import numpy as np

q = np.arange(1600.0).reshape(40, 40)
for j in range(39):
    {body}
print(q.sum())
"""
    fixed = fix(text)[0]
    assert "for j" not in fixed
    np.testing.assert_array_equal(loaded(fixed).q, loaded(text).q)
