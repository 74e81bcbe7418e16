"""Ports that draw on the device: the arithmetic on the same draws, and the draws by themselves."""

import pytest

from tests.verify import ported_draws
from tests.verify.reproducibility import explanation, results

TARGET = "--target", "cupy"
# No number of seeds would show that its mean is within 1%.
OLD = """\
import numpy as np
np.random.seed(3)
u = np.zeros(200)
for step in range(4):
    u[1:-1] = 0.5 * (u[:-2] + u[2:])
    u = u + np.random.normal(0, 0.1, 200)
    u = u + 0.01 * np.random.randint(-5, 6, 200)
print(float(u.mean()))
"""
NEW = """\
import cupy as np
rng = np.random.default_rng(3)
u = np.zeros(200)
for step in range(4):
    u[1:-1] = 0.5 * (u[:-2] + u[2:])
    u = u + 0.1 * rng.standard_normal(200)
    u = u + 0.01 * rng.integers(-5, 6, 200)
print(float(u.mean()))
"""


@pytest.fixture
def compared(verdict, tmp_path):
    def run(old, new, *options):
        (tmp_path / "old.py").write_text(old)
        (tmp_path / "new.py").write_text(new)
        return verdict("old.py", "new.py", "--run", *options)

    return run


def test_a_noisy_result_is_verified_without_seeds(compared):
    found = compared(OLD, NEW)
    assert found["result"] == "close"
    assert results(found)[:3] == ["passed"] * 3 and found["reproducibility"]["seeds"] == 0
    assert "at 2 call sites" in explanation(found, 2)


@pytest.mark.parametrize(
    ("right", "wrong", "rule", "words"),
    [
        ("u[:-2] + u[2:]", "u[:-2] + u[1:-1]", 3, "are not NumPy's"),
        ("0.1 * rng", "0.1001 * rng", 3, "are not NumPy's"),
        ("-5, 6", "-5, 5", 3, "are not NumPy's"),
        ("normal(200)", "normal(1)", 2, "new.py:6 draws the shape (), and the original (200,)"),
        ("normal(200)", "normal(200, np.float32)", 2, "draws float32, and the original float64"),
        ("rng.standard", "np.random.default_rng(4).standard", 2, "new.py:6 repeats an earlier"),
        ("rng.standard_normal", "rng.random", 2, "averages"),
    ],
    ids=["stencil", "scale", "bound", "shape", "dtype", "repeated stream", "distribution"],
)
def test_a_planted_fault_is_caught(compared, right, wrong, rule, words):
    found = compared(OLD, NEW.replace(right, wrong))
    assert found["result"] == "different"
    assert results(found)[rule - 1] == "failed" and words in explanation(found, rule)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("x**1.1", "its values are"),
        ("np.sort(x)", "its steps between neighbours are"),
        ("np.tile(x.ravel()[: x.size // 2 or 1], 2).reshape(x.shape)", "within one array"),
    ],
    ids=["skewed", "ordered", "tiled"],
)
def test_a_fault_in_the_devices_generator_is_caught(compared, fault, words):
    old = "import numpy as np\nprint(float(np.random.rand(200).mean()))\n"
    planted = (
        "import cupy as np\nraw = np.random.RandomState._random_sample_raw\n"
        f"np.random.RandomState._random_sample_raw = lambda *a: (lambda x: {fault})(raw(*a))"
    )
    found = compared(old, old.replace("import numpy as np", planted))
    assert found["result"] == "different" and results(found)[1] == "failed"
    assert found["reference"]["result"] in ("identical", "close")
    assert "new.py:4: `random_sample`" in explanation(found, 2) and words in explanation(found, 2)


def test_statistics_alone_verify_nothing(compared):
    old = "import numpy as np\nprint(float(np.random.exponential(size=200_000).mean()))\n"
    new = "import cupy as np\nprint(float(-np.log(np.random.rand(200_000)).mean()))\n"
    found = compared(old, new, "--seeds", "3")
    assert found["result"] == "inconclusive"
    assert results(found)[1:3] == ["passed", "inconclusive"]
    assert "draws from `uniform`, and the original from `exponential`" in explanation(found, 3)


def test_regrouped_draws_are_compared_under_their_seed(compared):
    old = "import numpy as np\nrng = np.random.default_rng(1)\nprint(float(sum(DRAWS)))\n"
    new = old.replace("numpy", "cupy").replace("sum(DRAWS)", "rng.random(40).sum()")
    found = compared(old.replace("DRAWS", "rng.random() for _ in range(40)"), new)
    assert found["result"] == "close" and "on the host" in found["reference"]["explanation"]


def test_a_noisy_port_is_verified(numlift, repo, on_numpy, on_cupy):
    ported_draws.assert_noisy_port_is_verified(numlift, repo, on_numpy, on_cupy, *TARGET)


def test_every_distribution_is_verified(numlift, repo):
    ported_draws.assert_every_distribution_is_verified(numlift, repo, 15, *TARGET)
