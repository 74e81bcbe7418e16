"""What is told of ported code on either runtime. tests/cupy and tests/cupynumeric import these
tests, and give them `target`."""

import json
import re
from textwrap import dedent

import pytest

from tests.cli.support import commit, git, write

BACKEND_MODULE = """\
import numpy as host_np
import {target} as np

def to_host(value):
    return np.asnumpy(value) if hasattr(np, "asnumpy") else host_np.array(value)

def to_device(value):
    return np.array(value)

def host_callback(function):
    def call(*args):
        return to_host(function(*map(to_device, args)))

    return call

def tolerant(value):
    try:
        return np.matrix(value)
    except AttributeError:
        return value

def fitted(x, y):
    return np.polynomial.legendre.legfit(x, y, 1)
"""
ON_NUMPY = """\
import numpy as np
import numpy as host_np
to_host = to_device = host_callback = tolerant = lambda value: value
fitted = lambda x, y: np.polynomial.legendre.legfit(x, y, 1)
"""
PORTED = (
    "from array_backend import fitted, host_callback, host_np, np, to_device, to_host, tolerant\n"
    "import {target}\n\n\n"
)


@pytest.fixture
def verify_port(numlift, tmp_path, target):
    """Verifies a program with the helpers above against itself on NumPy. Gives the JSON, or with
    `text` the report."""

    def run(source, *command, text=False, name="main.py", edit=("", "")):
        source = dedent(source)
        files = {
            f"old/{name}": ON_NUMPY + source,
            f"new/{name}": PORTED.format(target=target) + source.replace(*edit),
            "new/array_backend.py": BACKEND_MODULE.format(target=target),
        }
        write(tmp_path, files)
        options = "--backend", target, "--no-noise", "--format", "text" if text else "json"
        done = numlift("verify", "old", "new", *options, "--", *(command or ["python", name]))
        assert done.returncode != 2, done.stdout + done.stderr
        return done.stdout if text else json.loads(done.stdout)

    return run


def moved(entry):
    names = "to_host", "to_host_bytes", "to_device", "to_device_bytes", "waits"
    return [entry["per_step"][name] for name in names]


def test_traffic_is_charged_to_the_users_lines_in_the_loop_over_steps(verify_port):
    program = """\
        def smooth(u):
            return to_device(host_np.cumsum(to_host(u)) / 100)

        u = np.ones(100)
        for case in range(2):
            for step in range(12):
                for axis in range(2):
                    u = u * 0.5 + u * 0.25 + u * 0.125 + u * 0.0625 + 1.0
                u = smooth(u)
                if step % 4 == 0:
                    total = float(u.sum())
            print(to_host(u)[-1], total)
        """
    loop = verify_port(program)["hot_loop"]
    assert (loop["source"], loop["line"], loop["steps"]) == ("for step in range(12):", 10, 24)
    assert loop["through_host"]
    assert moved(loop) == [1, 800, 1, 800, 1.25]
    assert [(line["path"], line["line"], moved(line)) for line in loop["lines"]] == [
        ("main.py", 6, [1, 800, 1, 800, 1]),
        ("main.py", 15, [0, 0, 0, 0, 0.25]),
    ]


def test_waits_snapshots_and_coefficients_do_not_take_a_loop_through_the_host(verify_port):
    program = """\
        u, frames = np.ones(100), []
        for step in range(8):
            u = u * np.asarray([0.5, 0.25]).sum()
            if u.sum() < 0:
                break
            if step % 4 == 0:
                frames += [to_host(u), to_host(u), to_host(u), to_host(u)]
        print(frames)
        """
    text = verify_port(program, text=True)
    assert "through the host" not in text
    assert (
        "the hot loop, at the ported code's main.py:6, in each of its 8 steps: 1 transfer to the "
        "host (800 bytes), 1 transfer to the device (16 bytes), 2 waits\n"
    ) in text
    assert "main.py:8, `if u.sum() < 0:`: no transfers, 1 wait\n" in text


def test_a_solver_that_calls_back_is_a_loop(verify_port):
    program = """\
        import functools

        def rate(u, k):
            return u * 0.5 + k

        forcing = [host_np.ones(50)] * 5
        print(functools.reduce(host_callback(rate), forcing, host_np.zeros(50)))
        """
    text = verify_port(program, text=True)
    assert "still moves arrays through the host on every step.\n" in text.splitlines(True)[-3]
    assert "main.py:11, in each of its 5 steps: 1 transfer to the host (400 bytes), 2 tr" in text


def test_a_loop_that_does_little_of_the_work_is_not_hot(verify_port):
    program = "u = np.ones(100)\n" + "u = u * 0.5 + 1.0\n" * 12
    program += "for name in 'ab':\n    print(name, to_host(u)[0])\n"
    assert verify_port(program)["hot_loop"] is None


def test_a_ports_headline_says_that_its_loop_goes_through_the_host(repo, numlift, target):
    program = """\
import numpy as np

u = np.linspace(0.0, 1.0, 64)
for step in range(5):
    u = np.unwrap(u) * 0.25
print(u.sum())
"""
    commit(repo, {"main.py": program})
    options = "--target", target, "--on-host", "unwrap", "--ignore", "RR-fuse", "--no-noise"
    done = numlift("fix", "--port", *options, "--", "python", "main.py")
    assert done.returncode == 0, done.stdout + done.stderr
    ported = git(repo, "show", "numlift/main:main.py").splitlines()
    number = next(n for n, line in enumerate(ported, 1) if "unwrap" in line)
    for text in done.stdout, git(repo, "log", "-1", "--format=%B", "numlift/main"):
        words = " ".join(text.split())
        assert re.search(r"The port is verified .*\. Its hot loop still moves arrays", words)
        assert f"main.py:{number}, `{ported[number - 1].strip()}`: 1 transfer to the host" in words


def failing(result):
    return [
        (f["source"], f["message"].partition(":")[0], f["recovered"]) for f in result["failures"]
    ]


def test_every_failing_line_is_listed_once(verify_port):
    program = """\
        import sys

        class Base:
            def __rmul__(self, other):
                return sys._getframe(1).f_globals["__name__"]

            def total(self, u):
                return u.sum()

        class Derived(Base):
            def total(self, u):
                return super().total(locals()["u"])

        u = np.arange(4.0)
        for step in range(3):
            u = u + np.emath.sqrt(u * u)
        assert type(u) is np.ndarray
        line = fitted(u, u)
        u = tolerant(u)
        try:
            np.ones(3) + np.ones(4)
        except ValueError:
            u += 1.0
        np.busday_count("2020-01-01", "2020-02-01")
        assert 2 * Base() == __name__
        assert float(Derived().total(u)) == 52.0 and abs(float(line[1]) - 1) < 1e-9
        """
    result = verify_port(program)
    assert (result["result"], result["hot_loop"]) == ("different", None)
    assert failing(result) == [
        ("u = u + np.emath.sqrt(u * u)", "AttributeError", True),
        ("line = fitted(u, u)", "AttributeError", True),
        ('np.busday_count("2020-01-01", "2020-02-01")', "AttributeError", True),
    ]
    assert [failure["line"] for failure in result["failures"]] == [20, 22, 28]


def test_what_numpy_refuses_too_ends_the_search(verify_port):
    program = """\
        def main():
            u = np.emath.sqrt(np.ones(3))
            print(u + np.ones(3))
            print(np.emath.log(u))

        try:
            main()
        except Exception:
            print("failed")
            raise
        """
    text = verify_port(program, text=True, edit=("u + np.ones(3)", "u + np.ones(4)"))
    assert text.splitlines()[-3].startswith("different")
    assert "the ported code fails at main.py:6: AttributeError" in text
    assert re.search(r"stops at main.py:7: ValueError: .*\n +`print\(u \+ np.ones\(4\)\)`\n", text)
    assert "main.py:8" not in text
    assert "there may be more" in text


def test_a_failed_port_lists_its_failures_and_stays_failed(repo, numlift, target):
    program = """\
import numpy as np

u = np.linspace(0.0, 1.0, 9)
a = getattr(np, "em" + "ath").sqrt(u)
b = getattr(np, "em" + "ath").log(u + 1)
print(a, b)
"""
    commit(repo, {"main.py": program})
    options = "--target", target, "--no-noise", "--format", "json"
    done = numlift("fix", "--port", *options, "--", "python", "main.py")
    result = json.loads(done.stdout)
    assert (done.returncode, result["port"]["status"]) == (1, "failed")
    assert [f["source"][0] for f in result["verification"]["failures"]] == ["a", "b"]
    message = " ".join(git(repo, "log", "-1", "--format=%B", "numlift/main").split())
    assert message.count("AttributeError") == 2
    assert "with NumPy doing that work, the RUN reached its end" in message
