"""The traffic and the failures of ported code, on CuPy."""

from pathlib import Path

import pytest

from tests.cli.test_notebooks import notebook
from tests.verify.port_reports import *  # noqa: F403
from tests.verify.port_reports import failing


@pytest.fixture
def target():
    return "cupy"


def test_numpy_does_calls_operators_and_stores(verify_port):
    """The last lines pass only if each write reached the device."""
    program = """\
        from numpy import ones, spacing
        import types

        u, host = np.zeros(3), host_np.ones(3)
        box, alias = types.SimpleNamespace(u=u), u
        u += host
        box.u *= 2 * host
        u[1:] += host[1:]
        u[:1] = [5.0]
        np.add(u, 1.0, out=u, where=u > 4)
        v = u - host
        total = np.sum([1.0, 2.0])
        middle = host_np.asarray(v)[1]
        assert alias is u and box.u is u and type(v) is type(spacing(ones(2))) is np.ndarray
        assert (v.tolist(), total, middle) == ([5.0, 2.0, 2.0], 3.0, 2.0)
        """
    found = failing(verify_port(program, edit=("from numpy", "from cupy")))
    lines = [line.strip() for line in program.splitlines()]
    assert [source for source, _, _ in found] == ["from cupy import ones, spacing", *lines[5:13]]
    assert all(recovered for _, _, recovered in found)


def test_each_failing_test_is_followed_to_its_end(verify_port):
    program = """\
        import pytest

        def test_first():
            assert np.sum([1.0, 2.0]) == 3.0
            assert np.prod([1.0, 2.0]) == 2.0

        def test_refused():
            with pytest.raises(ValueError):
                np.ones(3) + np.ones(4)

        def test_wrong():
            assert np.ones(3).sum() == 3
        """
    # CuPy's environment has no pytest of its own.
    start = f"import sys; sys.path.append({str(Path(pytest.__file__).parents[1])!r}); "
    start += "import pytest; sys.exit(pytest.main())"
    command = "python", "-c", start, "-q", "--disable-plugin-autoload"
    result = verify_port(program, *command, name="test_it.py", edit=("== 3\n", "== 4\n"))
    assert [(f["line"], f["recovered"]) for f in result["failures"]] == [
        (8, True),
        (9, True),
        (16, False),
    ]


def test_a_notebooks_lines_are_those_of_its_cells(verdict, tmp_path):
    cells = ["import numpy as np", "u = np.ones(3)\nprint(np.sum([1.0, 2.0]))"]
    for name, package in ("old", "numpy"), ("new", "cupy"):
        text = notebook(*(cell.replace("numpy", package) for cell in cells))
        (tmp_path / f"{name}.ipynb").write_text(text)
    [failure] = verdict("old.ipynb", "new.ipynb", "--run", "--no-noise")["failures"]
    assert (failure["cell"], failure["line"]) == (3, 2)
    assert failure["source"] == "print(np.sum([1.0, 2.0]))"
