"""Past a limit, a file is refused with its cause, and within 1 GB of memory."""

import resource
import subprocess

import pytest

from tests.cli.support import NEW, PROVED, write

DEEP, LARGE = "nested too deeply", "too large"
BEYOND = {
    "brackets": (lambda: "x = " + "(" * 100_000 + "1" + ")" * 100_000, DEEP),
    "blocks": (lambda: "".join(" " * i + "if x:\n" for i in range(500)) + " " * 500 + "x", DEEP),
    "signs": (lambda: "x = " + "-" * 20_000 + "1", DEEP),
    "terms": (lambda: "x = 1" + " + 1" * 20_000, DEEP),
    "branches": (lambda: "if x: pass\n" + "elif x: pass\n" * 10_000, DEEP),
    "bytes": (lambda: "x = 1\n" * 2_000_000, LARGE),
    "numbers": (lambda: "x = [" + "1," * 3_000_000 + "]", LARGE),
    "garbage": (lambda: "x = ) $ ? if , ]\n" * 100_000, "unmatched"),
}


@pytest.fixture
def capped(numlift_path, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    def run(*arguments):
        # AddressSanitizer reserves terabytes of addresses.
        sanitized = b"__asan_init" in numlift_path.read_bytes()
        return subprocess.run(
            [numlift_path, *arguments],
            cwd=tmp_path,
            preexec_fn=None if sanitized else cap,
            capture_output=True,
            text=True,
            check=False,
        )

    return run


@pytest.mark.parametrize("name", BEYOND)
def test_the_file_is_named_and_the_rest_go_on(capped, tmp_path, name):
    text, cause = BEYOND[name]
    write(tmp_path, {"big.py": text() + "\n", "good.py": PROVED})
    done = capped("diff", "--threads", "32")
    assert done.returncode == 0, done.stderr
    [message] = [line for line in done.stderr.splitlines() if "big.py:" in line]
    assert cause in message
    assert NEW in done.stdout


def test_a_huge_file_is_not_even_read(capped, tmp_path):
    with open(tmp_path / "big.py", "wb") as file:
        file.truncate(4 << 30)
    done = capped("check", "big.py")
    assert (done.returncode, LARGE in done.stderr) == (2, True)


def test_what_is_within_the_limits_is_rewritten(capped, tmp_path):
    within = {
        "comments.py": "def f():\n    pass\n" + "# a comment\n" * 20_000,
        "terms.py": "z = 1" + " + 1" * 1500 + "\n",
        "brackets.py": "z = " + "(" * 150 + "1" + ")" * 150 + "\n",
        "margin.py": "def f():\n    (a.\n  b)\n    return (1 +\n2)\n",
    }
    write(tmp_path, {name: text + PROVED for name, text in within.items()})
    assert capped("diff").stdout.count(NEW) == len(within)


@pytest.mark.parametrize(("sites", "made"), [(20, 20), (2000, 0)])
def test_a_crowd_of_sites_that_must_take_turns_is_declined(capped, tmp_path, sites, made):
    site = "    for _ in range(9):\n        w = np.zeros(8)\n        w += 1.0\n        x += w\n"
    text = f"import numpy as np\ndef f():\n    x = np.ones(8)\n{site * sites}    return x\n"
    write(tmp_path, {"crowd.py": text})
    done = capped("diff")
    assert done.stdout.count("w.fill(0") == made
    assert (f"its {sites} such sites" in done.stderr) == (made == 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1\n    y = 2\n", "bad.py:2: unexpected indent"),
        ("if x:\ny = 2\n", "bad.py:2: expected an indented block"),
        ("if x:\n    y = 2\n  z = 3\n", "bad.py:3: the indentation matches no outer level"),
    ],
)
def test_check_needs_no_python_to_see_bad_indentation(numlift, tmp_path, text, message):
    write(tmp_path, {"bad.py": text})
    done = numlift("check", "bad.py")
    assert (done.returncode, message in done.stderr) == (2, True)


def test_a_deep_tree_of_calls_takes_no_room_for_each_path(capped, tmp_path):
    calls = "".join(
        f"def f{i}(x, y):\n    for k in range(len(x)):\n        x[k] = y[k]\n"
        f"    return f{i + 1}(y, x) + f{i + 1}(x[1:], y[1:])\n"
        for i in range(60)
    )
    write(tmp_path, {"tree.py": f"{calls}def f60(x, y):\n    return x\n", "good.py": PROVED})
    done = capped("diff")
    assert done.returncode == 0, done.stderr
    assert NEW in done.stdout
