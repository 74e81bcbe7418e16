"""The traffic and the failures of ported code, on cuPyNumeric."""

import pytest

from tests.verify.port_reports import *  # noqa: F403
from tests.verify.port_reports import failing


@pytest.fixture
def target():
    return "cupynumeric"


def test_numpy_does_methods_subscripts_and_stores(verify_port):
    """The last line passes only if each write reached the runtime."""
    program = """\
        u = np.arange(4.0)
        spread = u.std()
        odd = u[1::2].copy()
        u[::2] = 7.0
        u[::3] += 1.0
        v = np.zeros(2, order="F")
        np.add.at(v, np.array([0, 0]), odd)
        w = np.r_[v, 1.0]
        assert (u.tolist(), w.tolist(), type(w)) == ([8, 1, 7, 4], [4, 0, 1], np.ndarray)
        """
    found = failing(verify_port(program))
    assert [source for source, _, _ in found] == [s.strip() for s in program.splitlines()[1:8]]
    assert all(recovered for _, _, recovered in found)


def test_a_crash_is_listed_after_what_came_before_it(verify_port):
    program = """\
        u = np.ones((4, 4))
        print(u.std())
        u += u.T
        print(u)
        """
    found = failing(verify_port(program))
    assert [(source, recovered) for source, _, recovered in found[:1]] == [("print(u.std())", True)]
    assert [recovered for _, _, recovered in found[1:]] == [False]
