"""NumPy's generators, watched and put in a device's place."""

import subprocess
import sys
from textwrap import dedent

from tests.conftest import ROOT

PROGRAM = """
    import copy, pickle, sys, types
    import numpy as np
    from numlift_probe.inside import drawn_values, host_draws

    seen = []
    expected = np.random.default_rng(3).normal(size=6)
    drawn_values.watch(np.random, seen.append)

    def drawn(draw):
        seen.clear()
        draw(np.random.default_rng(3))
        return b"".join(seen)

    assert drawn(lambda rng: rng.standard_normal((2, 3))) == expected.tobytes()
    assert drawn(lambda rng: [rng.normal(), rng.normal(size=5)]) == expected.tobytes()
    assert drawn(lambda rng: rng.normal(1, size=6)) != expected.tobytes()
    assert drawn(lambda _: np.random.RandomState(3).rand(4)) == drawn(
        lambda _: (np.random.seed(3), np.random.random(4))) != b""
    rng = np.random.default_rng(3)
    assert np.random.default_rng(rng) is rng
    assert isinstance(copy.deepcopy(rng), np.random.Generator)
    assert pickle.loads(pickle.dumps(np.random.rand)) is np.random.rand

    class Remote:
        "Like CuPy's arrays, it is no use to NumPy."
        device = types.SimpleNamespace(synchronize=lambda: None)
        def __init__(self, values): self.values = np.array(values)
        def get(self): return self.values.copy()
        def __setitem__(self, key, other): self.values[key] = other.values

    sys.modules["cupy"] = device = types.ModuleType("cupy")
    device.ndarray = device.array = Remote
    random = types.SimpleNamespace(shuffle=None, seed=None, XORWOW=None)
    host_draws.substitute(random, Remote)
    rng = random.Generator(random.XORWOW(3))
    assert isinstance(random.default_rng(3), random.Generator | None)
    assert rng.normal(Remote(np.zeros(6))).values.tolist() == expected.tolist()
    cards = Remote(range(20))
    random.seed(1)
    random.shuffle(cards)
    assert cards.values.tolist() == np.random.RandomState(1).permutation(20).tolist()
    """


def test_draws_are_known_by_value_and_take_a_devices_arrays():
    command = [sys.executable, "-B", "-c", dedent(PROGRAM)]
    folder = ROOT / "verify/probe"
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
