"""The emulated GPUs' draws against cuRAND's host API, and the statistical test's error rates."""

import ctypes
import importlib.util
import subprocess
import sys

import numpy as np
import pytest

from tests.conftest import ROOT
from tests.verify.reproducibility import probe_module

XORWOW, SUBSEQUENCES = 101, 4096


@pytest.fixture
def tiles(monkeypatch):
    return probe_module(monkeypatch, "inside.tiles")


@pytest.fixture
def sources(tiles, numlift_path):
    service = tiles.Service([str(numlift_path), "internal-draw"])
    return lambda seed, count: tiles.subsequences(service, seed, count)


def from_curand(tiles, function, seed, dtype, rows):
    """A column for each subsequence."""
    library, generator = tiles.nvidia.load("libcurand.so.10"), ctypes.c_void_p()
    values = np.empty((rows, SUBSEQUENCES), dtype)
    data, size = ctypes.c_void_p(values.ctypes.data), ctypes.c_size_t(values.size)
    assert library.curandCreateGeneratorHost(ctypes.byref(generator), XORWOW) == 0
    assert library.curandSetPseudoRandomGeneratorSeed(generator, ctypes.c_uint64(seed)) == 0
    assert getattr(library, function)(generator, data, size) == 0
    assert library.curandDestroyGenerator(generator) == 0
    return values


@pytest.mark.parametrize("seed", [1, 7, 2**64 - 1])
def test_each_gpu_has_one_of_curands_subsequences(tiles, sources, seed):
    expected = from_curand(tiles, "curandGenerate", seed, np.uint32, 100)
    for number, source in enumerate(sources(seed, 4)):
        words = np.concatenate([source.words(count) for count in (3, 0, 97)])
        assert np.array_equal(words, expected[:, number])


def test_tiles_are_filled_in_turn_and_an_odd_count_of_normals_loses_none(tiles, sources):
    whole = [source.normal(6, np.dtype(float)) for source in sources(7, 4)]
    gpus, first, second = sources(7, 4), np.empty(10), np.empty(12)
    tiles.fill(first, gpus, "normal")
    tiles.fill(second, gpus, "normal")
    assert np.array_equal(first, np.concatenate([*(w[:3] for w in whole[:3]), whole[3][:1]]))
    assert np.array_equal(second, np.concatenate([*(w[3:] for w in whole[:3]), whole[3][1:4]]))


def test_too_many_gpus_and_bad_requests_are_refused(sources, numlift_path):
    with pytest.raises(OSError, match="at most 4096 GPUs"):
        sources(1, 5000)
    done = subprocess.run(
        [numlift_path, "internal-draw"], input=b"what\nnext 3\n", capture_output=True, check=False
    )
    assert done.returncode == 2 and b"starts with `start` or `next`" in done.stdout


def test_false_alarms_are_rare_and_a_bias_of_one_percent_is_caught(tmp_path):
    spec = importlib.util.spec_from_file_location("rates", ROOT / "bench/reproducibility/rates.py")
    bench = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(bench)
    library, rng = bench.compile_test(tmp_path), np.random.default_rng(5)
    price = bench.pricer(rng)

    def rates(paths, trials=500, **more):
        return bench.rates(library, rng, bench.Case("", price(paths), **more), trials)[:2]

    passed, failed = rates(100_000, 2000, others=19)
    assert passed > 0.99 and failed <= 0.003
    passed, failed = rates(100_000, bias=0.01)
    assert passed < 0.02 and failed > 0.97
    assert rates(10_000)[0] < 0.01

    library.student_tail.restype = ctypes.c_double
    library.student_tail.argtypes = ctypes.c_double, ctypes.c_size_t
    for t, freedom, tail in ((12.7062, 1, 0.05), (4.6041, 4, 0.01), (4.0728, 15, 0.001)):
        assert library.student_tail(t, freedom) == pytest.approx(tail, rel=1e-3)


SHIFTED = """
import sys
from numlift_probe.inside import host_draws
host_draws.watch(None, lambda seed: seed + int(sys.argv[1]))
import numpy as np
np.random.seed(1)
generators = [np.random, np.random.RandomState([1, 2]), np.random.default_rng(1),
              np.random.default_rng([1, 2]), np.random.Generator(np.random.Philox(1))]
print(*(generator.random() for generator in generators))
"""


def test_every_way_of_seeding_numpy_is_moved():
    """The probe needs one of NumPy's private names for that."""
    first, again, other = (
        subprocess.check_output(
            [sys.executable, "-c", SHIFTED, shift], cwd=ROOT / "verify/probe"
        ).split()
        for shift in "112"
    )
    assert first == again and len(first) == 5
    assert not set(first) & set(other)
