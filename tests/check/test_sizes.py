"""Gate 2, and the sizes that the source shows."""

import pytest

from tests.check.support import JACOBI, NUMPY, gate

FIXED = {
    "a = np.zeros((30, 40)) + 1": 1200,
    "N = 2**5\na = np.ones((N,) * 3)": 32768,
    "L, dx = 2.0, 0.25\nx = np.linspace(0, L, int(L / dx) + 1)": 9,
    "x = np.arange(0, 10, 0.5)\nX, Y = np.meshgrid(x, x[2:-2])\nz = X * Y": 320,
    "x = np.arange(50)\nx = x[:, None]\nd = x - x.T": 2500,
    "x = np.random.rand(20, 3)\nd = x[:, None, :] - x[None, :, :]": 1200,
    "rng = np.random.default_rng(1)\na = rng.normal(0, 1, (70, 2))\nb = a @ a.T": 4900,
    "a = np.zeros(1_000)\nb = np.zeros((len(a) // 10, a.shape[0] // 20))": 5000,
    "N = 60\ndef make(n):\n    return np.eye(n)\nb = make(N) * 2": 3600,
    "for n in (10, 90):\n    a = np.ones((n, n))\n    a *= 2": 8100,
    "X, Y = np.meshgrid(range(40), range(min(30, 99)))\n"
    "for i, row in enumerate(X):\n    row *= i": 1200,
    "a = np.ones(40)\nb = np.concatenate([a, a, [0.0]])": 81,
    "X, Y = np.mgrid[0:1:50j, 0:20]\nZ = X + Y": 2000,
    "class Grid:\n    def __init__(self):\n        self.n = 12\n"
    "        self.u = np.zeros((self.n + 2, self.n))": 168,
}

OPEN = [
    "def solve(n):\n    return np.ones((n, n)) * 2\nsolve(8)",
    "def solve(n=8):\n    return np.ones((n, n)) * 2",
    "def smooth(u):\n    return np.convolve(u, np.ones(3) / 3)",
    "def step(u):\n    k = np.ones(3)\n    return u[0] * k.sum()",
    "def scale(u):\n    return u * np.ones(3)",
    "weights = np.ones(8)\ndata = np.load('data.npy')\nprint(data.sum() * weights)",
    "import sys\nn = int(sys.argv[1]) if sys.argv[1:] else 8\na = np.ones(n)",
    "n = 8\nwhile n < 10**8:\n    a = np.ones(n)\n    n *= 2",
    "a = np.tile(np.ones(8), 10**7)",
    "parts = []\nfor _ in range(10**6):\n    parts.append(np.ones(8))\na = np.array(parts)",
]


@pytest.mark.parametrize(("source", "elements"), FIXED.items())
def test_small_constants_fail_the_gate(check, source, elements):
    result = check(NUMPY + source)
    assert (result["size"]["elements"], result["size"]["from"]) == (elements, "source")
    assert (gate(result, 2)["status"], result["verdict"]) == ("fail", "NOT RECOMMENDED")


@pytest.mark.parametrize("source", OPEN)
def test_sizes_that_may_be_larger_do_not(check, source):
    result = check(NUMPY + source)
    assert (result["size"]["elements"], result["size"]["from"]) == (40_000_000, "assumed")
    assert gate(result, 2)["status"] == "unknown"


@pytest.mark.parametrize(
    "use", ["from settings import N", "from settings import *", "import settings\nN = settings.N"]
)
def test_a_constant_from_another_module(check, use):
    files = {"settings.py": "N = 3000\n", "a.py": f"{NUMPY}{use}\na = np.ones((N, N))\n"}
    assert check(files)["size"]["elements"] == 9_000_000


@pytest.mark.parametrize(
    ("flags", "status", "outlook"),
    [
        ("--size 65535", "fail", "too few"),
        ("--size 65536", "pass", "slower than NumPy"),
        ("--size 200000 --gpus 4", "fail", "too few"),
        ("--size 200000 --gpus 1,4", "pass", "slower than NumPy"),
        ("--size 1e6 --gpus 4 --nodes 4", "fail", "too few"),
        ("--size 4e6", "pass", "breaks even"),
        ("--size 4e7", "pass", "wins"),
        ("--size 4e8", "pass", "more GPUs"),
    ],
)
def test_elements_per_gpu(check, flags, status, outlook):
    result = check(JACOBI, *flags.split())
    assert gate(result, 2)["status"] == status
    assert outlook in result["size"]["per_gpu"][0]["outlook"]


def test_tests_do_not_set_the_size(check):
    files = {"a.py": JACOBI, "test_a.py": NUMPY + "a = np.ones(10**9) * 2\n"}
    assert check(files)["size"]["from"] == "assumed"


def test_a_given_size_outranks_the_source(check):
    assert check(NUMPY + "a = np.ones(8) * 2\n", "--size", "1e8")["verdict"] == "READY"


def test_memory_counts_each_array_once_with_two_temporaries(check):
    source = """
        import numpy as np
        u = np.zeros((10_000, 10_000), dtype=np.float32)
        v = np.zeros_like(u)
        inner = u[1:-1, 1:-1]
        v += u
    """
    result = check(source, "--gpus", "1,4", "--gpu-memory", "1")
    assert [load["bytes"] for load in result["size"]["per_gpu"]] == [1.6e9, 4e8]
    assert "at least 2 GPUs" in gate(result, 2)["reason"]


def test_memory_is_not_guessed_without_shapes(check):
    result = check(NUMPY + "def double(a: np.ndarray):\n    return 2 * a\n")
    assert result["size"]["per_gpu"][0]["bytes"] is None
