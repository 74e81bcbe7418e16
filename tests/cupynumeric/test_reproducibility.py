"""The four rules on the real cuPyNumeric. Each run costs a start, so each test covers several."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.verify import ported_draws
from tests.verify.reproducibility import CANCELLING, PRICER, explanation, probe_module, results

PORT = "import numpy as np", "import cupynumeric as np"
# Realm's number for the first CPU, after one utility processor. It is also its subsequence.
FIRST_CPU = 0x1D00000000000001


def test_a_ported_pricer_passes_every_rule(pair, verdict):
    found = verdict(*pair(PRICER, *PORT), "--run", "--cpus", "1,2,4")
    assert found["result"] == "close"
    assert results(found) == ["passed"] * 4
    report = found["reproducibility"]
    assert report["on"] == "1, 2 and 4 CPUs" and not report["emulated"]
    assert "no difference from NumPy" in explanation(found, 2)
    assert found["reference"]["result"] in ("identical", "close")


def test_an_ignored_seed_and_a_bias_of_one_percent_fail(pair, verdict):
    source = PRICER.replace("rng = np.random.default_rng(7)", "rng = np.random; rng.seed(7)")
    files = pair(source, *PORT, "np.exp(-0.05)", "np.exp(-0.04)")
    found = verdict(*files, "--run", "--gpus", "2", "--seeds", "6")
    assert found["result"] == "different"
    assert results(found)[:3] == ["failed"] * 3
    assert "new.py:2: random.seed() is ignored" in explanation(found, 1)
    assert "price" in explanation(found, 2)
    if "CPU" in found["backend"]:
        assert "2 GPUs emulated" in found["reproducibility"]["emulation"]


def test_a_noisy_port_is_verified(numlift, repo, on_cupynumeric):
    ported_draws.assert_noisy_port_is_verified(numlift, repo, on_cupynumeric, on_cupynumeric)


def test_every_distribution_is_verified(numlift, repo):
    ported_draws.assert_every_distribution_is_verified(numlift, repo, 31, "--cpus", "3")


def test_unseeded_draws_stay_on_the_host_and_unseeded(numlift, repo, on_cupynumeric):
    program = """\
import random
import numpy as np
x = np.random.rand(50)
print(float(x.sum()))
for _ in range(3):
    x = x + np.random.default_rng().normal() + random.random()
print(float(x.sum()))
"""
    assert results(ported_draws.port(numlift, repo, program))[1:3] == ["not applicable", "passed"]
    first, second = (on_cupynumeric(Path("main.py")).split()[0] for _ in range(2))
    assert first != second


def test_a_port_with_host_draws_gives_numpys_results_without_seeds(pair, verdict):
    imports = "import cupynumeric as np; import numpy as host"
    edits = "np.random", "host.random", "rng.normal(size=PATHS)", "np.array(rng.normal(size=PATHS))"
    found = verdict(*pair(PRICER, PORT[0], imports, *edits), "--run", "--cpus", "1,4", "--no-noise")
    assert found["result"] in ("identical", "close")
    assert results(found) == ["passed", "not applicable", "passed", "passed"]
    assert "give NumPy's results, at every count" in explanation(found, 3)
    assert found["reproducibility"]["seeds"] == 0


def test_a_sum_that_loses_its_digits_fails_across_counts(pair, verdict):
    found = verdict(*pair(CANCELLING, "2 * x", "x * 2"), "--run", "--cpus", "1,2,4", "--no-noise")
    assert found["result"] == "different"
    assert results(found) == ["passed", "not applicable", "failed", "failed"]
    assert "total was" in explanation(found, 4)


def test_a_port_that_statistics_pass_is_caught_on_the_same_draws(pair, verdict):
    source = """\
        def smooth(rng: np.random.Generator | None):
            u = rng.random((200, 200)) + 1
            return 0.5 * (u[1:-1, :-2] + u[1:-1, 2:])
        print(float(smooth(np.random.default_rng(11)).mean()))
        """
    found = verdict(*pair(source, *PORT, "u[1:-1, 2:]", "u[2:, 2:]"), "--run")
    assert found["result"] == found["reference"]["result"] == "different"
    assert results(found)[1:3] == ["passed", "failed"]
    assert "given the same draws" in found["explanation"]


def test_a_race_that_a_change_brings_is_named(pair, verdict):
    source = """\
        def draw(steps):
            rng = np.random.default_rng(5)
            first = np.ones(300_000)
            for _ in range(steps):
                first = np.sin(first)
            rng.random(first.shape, out=first)
            return float((first - 2 * rng.random(first.shape)).sum())
        draw(0)  # a process's first draws keep their order
        print(draw(0))
        """
    # The first draw then waits for the sines, and the second does not.
    files = pair(source, "print(draw(0))", "print(draw(20))")
    found = verdict(*files, "--run", "--backend", "cupynumeric", "--no-noise")
    if results(found)[0] == "failed":
        assert found["result"] == "different" and "in any order" in found["explanation"]
    else:  # the race went the other way
        assert found["result"] == "identical"


def test_a_repeat_on_several_processors_may_differ_by_rounding(pair, verdict):
    source = """\
        points = np.sin(np.arange(180.0)).reshape(90, 2) + 2
        means = [points[points[:, 0] > 1.5].mean(axis=0) for _ in range(100)]
        print(float(means[-1][0]))
        """
    found = verdict(*pair(source, *PORT), "--run", "--cpus", "4", "--no-noise")
    assert found["result"] in ("identical", "close") and results(found)[0] == "passed"


def test_a_run_that_sets_its_own_count_is_refused(pair, numlift):
    source = "print(float((2 * np.arange(9.0)).sum()))"
    own = "import os; os.environ['LEGATE_CONFIG'] += ' --cpus 1'; import cupynumeric as np"
    done = numlift("verify", *pair(source, PORT[0], own), "--run", "--no-noise", "--cpus", "4")
    assert done.returncode == 2
    assert "was to have 4 CPUs, and had 1" in done.stderr


def skipped(words, subsequences):
    """A state after skips of 2^67 steps, by powers of the recurrence's matrix over GF(2)."""

    def step(state):
        oldest, newest = state & 0xFFFFFFFF, state >> 128
        folded = oldest ^ oldest >> 2
        return state >> 32 | ((newest ^ newest << 4 ^ folded ^ folded << 1) & 0xFFFFFFFF) << 128

    def bits(state):
        return [state >> place & 1 for place in range(160)]

    matrix = np.array([bits(step(1 << place)) for place in range(160)], float)
    vector = np.unpackbits(np.frombuffer(words, np.uint8), bitorder="little").astype(float)
    for power in range(67 + 64):
        if subsequences << 67 >> power & 1:
            vector = vector @ matrix % 2
        matrix = matrix @ matrix % 2
    return np.packbits(vector.astype(np.uint8), bitorder="little").tobytes()


def test_the_emulation_draws_as_the_real_package_does(on_cupynumeric, monkeypatch, numlift_path):
    """Once its subsequences are moved to those of the real processors."""
    program = """
        import json, numpy, cupynumeric as np
        rng = np.random.default_rng(7)
        # Each is read at once, or they could be made in another order.
        def read(values): return numpy.asarray(values).tolist()
        print(json.dumps([read(rng.normal(size=10)), read(rng.random(16)),
                          read(rng.normal(size=(4, 8))), read(rng.random(8, np.float32)),
                          read(rng.normal(size=9, dtype=np.float32))]))
        """
    real = json.loads(on_cupynumeric(program, cpus=4))
    tiles = probe_module(monkeypatch, "inside.tiles")
    service = tiles.Service([str(numlift_path), "internal-draw"])
    states = (source._state for source in tiles.subsequences(service, 7, 4))
    gpus = [tiles.Subsequence(service, skipped(s[:20], FIRST_CPU) + s[20:]) for s in states]
    kinds = "normal", "uniform", "normal", "uniform", "normal"
    for expected, kind, dtype in zip(real, kinds, "dddff", strict=True):
        values = np.empty(np.shape(expected), dtype)
        tiles.fill(values, gpus, kind)
        assert values == pytest.approx(np.array(expected), abs=8 * float(np.finfo(dtype).eps))


def test_a_port_that_draws_nothing_has_no_rules_to_keep(pair, verdict):
    files = pair("print(float(np.arange(5.0).sum()))", *PORT)
    found = verdict(*files, "--run", "--backend", "cupynumeric", "--no-noise")
    assert found["result"] == "identical" and found["reproducibility"] is None


def test_unseeded_draws_are_compared_number_by_number(numlift, repo):
    program = """\
import random
import numpy as np
x = np.random.rand(50) + random.random()
print(x * 2)
"""
    assert results(ported_draws.port(numlift, repo, program))[0] == "passed"
