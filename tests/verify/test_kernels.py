"""The compare kernels against NumPy, on generated data."""

import json
import subprocess

import numpy as np
import pytest

from tests.verify.array_cases import FLOATS, INTEGERS, expectation, generated, specials

LAYOUTS = {
    "transposed": lambda a: a.transpose(2, 0, 1),
    "reversed": lambda a: a[::-1, :, ::-1],
    "stepped": lambda a: a[1:, ::2, ::3],
    "broadcast": lambda a: np.broadcast_to(a[:, :1, :], a.shape),
    "one element": lambda a: a[2:3, 3:4, 4:5],
    "empty": lambda a: a[:, :0],
}

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def ask(numlift_path):
    def run(request):
        command = [numlift_path.parent / "tests" / "compare_files"]
        text = subprocess.check_output(command, input=json.dumps(request), text=True)
        return {name: float(value) for name, value in map(str.split, text.splitlines())}

    return run


@pytest.fixture
def compare(ask, tmp_path):
    """Compares two views where they lie, once with each set of instructions."""

    def stored(view, name):
        owner = view
        while owner.base is not None:
            owner = owner.base
        # One byte in, so that nothing is aligned.
        (tmp_path / name).write_bytes(b"\0" + owner.tobytes())
        offset = 1 + view.ctypes.data - owner.ctypes.data
        strides = [] if view.flags.c_contiguous else view.strides
        return {"path": str(tmp_path / name), "offset": offset, "strides": strides}

    def run(old, new, rtol=0.0, atol=0.0, **settings):
        request = {
            "dtype": "longdouble" if old.dtype.char == "g" else old.dtype.name,
            "shape": old.shape,
            "expected": stored(old, "old"),
            "actual": stored(new, "new"),
            "rtol": rtol,
            "atol": atol,
            **settings,
        }
        return [ask(request), ask({**request, "baseline": True})]

    return run


def check(answers, expected):
    for answer in answers:
        assert {name: answer[name] for name in expected} == pytest.approx(expected, 1e-12, 0)


@pytest.mark.parametrize("dtype", FLOATS)
def test_floats_agree_with_isclose(compare, dtype):
    rng = np.random.default_rng(1)
    epsilon = float(np.finfo(dtype).eps)
    for count in (1, 3, 4, 1023, 1024, 1025, 9001):
        old, new = generated(rng, dtype, count)
        for rtol, atol in (
            (0.0, 0.0),
            (20 * epsilon, 0.0),
            (0.0, 1e4),
            (8.1 * epsilon, 0.0),
            (2.1 * epsilon, 3 * epsilon),
        ):
            check(compare(old, new, rtol, atol), expectation(old, new, rtol, atol))


@pytest.mark.parametrize("dtype", FLOATS)
def test_every_pair_of_special_values(compare, dtype):
    """Each pair is tried alone among ordinary numbers, beyond the block of the first mismatch."""
    rng = np.random.default_rng(2)
    values = specials(dtype)
    for a in values:
        old, new = generated(rng, dtype, 1024 * (len(values) + 1))
        new[0] = 99
        part = np.imag if old.dtype.kind == "c" and a < 0 else np.real
        part(old)[1030::1024], part(new)[1030::1024] = a, values
        check(compare(old, new, 0.1), expectation(old, new, 0.1, 0.0))


@pytest.mark.parametrize("scale", [1e-320, 1e-300, 1e-160, 1e160, 1e300])
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_squares_neither_overflow_nor_vanish(compare, dtype, scale):
    old, _ = generated(np.random.default_rng(3), dtype, 5000, scale)
    new = old * 1.25
    for answer in compare(old, new, 0.1):
        assert answer["normwise"] == pytest.approx(0.25, 1e-2)
        assert answer["mismatches"] == np.count_nonzero(~np.isclose(new, old, 0.1, 0))


def test_every_float16(compare):
    old = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    new = np.roll(old, 1)
    check(compare(old, new, 6e-4), expectation(old, new, 6e-4, 0.0))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_are_exact(compare, dtype):
    rng = np.random.default_rng(4)
    low, high = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    for top in (high, min(high, 100)):
        old = rng.integers(max(low, -top), top, 7000, dtype, endpoint=True)
        old[5000] = top
        new = old.copy()
        new[[1500, 3333, 6999]] ^= np.ones(1, dtype)
        new[5000] = low
        expected = {"mismatches": 4, "first_mismatch": 1500, "absolute": float(top - low)}
        check(compare(old, new, rtol=1.0, atol=1e30), expected)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex128"])
def test_any_strides(compare, dtype, layout):
    arrays = generated(np.random.default_rng(5), dtype, 11 * 37 * 29)
    old, new = (LAYOUTS[layout](array.reshape(11, 37, 29)) for array in arrays)
    rtol = 8.1 * float(np.finfo(dtype).eps)
    check(compare(old, new, rtol), expectation(old, new, rtol, 0.0))
    check(compare(old.copy(), new, rtol), expectation(old, new, rtol, 0.0))


def test_threads_change_nothing(compare):
    old, new = generated(np.random.default_rng(6), "float64", 1_500_003)
    new[:1_000_000] = old[:1_000_000]
    alone = compare(old, new, 1e-15, threads=1)
    check(alone, expectation(old, new, 1e-15, 0.0))
    assert compare(old, new, 1e-15, threads=5) == alone


def test_arrays_are_compared_where_the_program_wrote_them(verdict, pair):
    files = pair('np.save("a.npy", np.arange(9000.0) / 3)', "/ 3", "* (1 / 3)")
    assert verdict(*files, "--run", "--no-noise")["result"] == "close"
