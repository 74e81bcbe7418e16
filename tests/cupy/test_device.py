"""The stand-in device itself. What a GPU would do too is also asked of a real one."""

import numpy as np
import pytest

from tests.recipes.results import result_of

OPERANDS = """
import numpy
import {package} as np
rng = numpy.random.default_rng(0)
v, m, w, t = (np.array(rng.normal(size=size)) for size in (700, (5, 5), (6, 4), (3, 4, 4)))
i = np.array(rng.integers(-(2**62), 2**62, 700))
edges = np.array([0.0, -0.0, numpy.inf, -numpy.inf, numpy.nan, 5e-324, 65519.9, 65520.0, 3e-8])
halves = np.array(numpy.arange(2**16, dtype="u2").view("f2"))
"""
# Kernels with calls, carries, barriers, shuffles and atomics; then each of NVIDIA's libraries.
EXPRESSIONS = """
np.sin(v * 1e12); v.sum(); np.cumsum(i); i // 7; i * i; np.signbit(-edges[:4]); edges.astype("f2")
halves.astype("f8"); np.bincount(i % 9, v); np.sort(edges); np.argsort(v)
w.T @ w; t @ t; np.linalg.solve(m, m.T); np.linalg.inv(t); np.linalg.eigvalsh(m)
np.linalg.svd(w)[1]; np.linalg.qr(w)[1]; np.linalg.cholesky(w.T @ w)
np.fft.fft(v); np.fft.irfft2(np.fft.rfft2(w)); np.fft.ifftn(t, axes=(0, 1))
"""


def test_results_are_numpys(results_of):
    expressions = EXPRESSIONS.strip().replace("\n", "; ").split("; ")
    program = OPERANDS + f"result = [{', '.join(expressions)}]"
    with np.errstate(all="ignore"):
        expected = result_of(program.format(package="numpy"))
    (actual,) = results_of([program.format(package="cupy")])
    for text, ours, theirs in zip(expressions, actual, expected, strict=True):
        assert ours.dtype == theirs.dtype, text
        if ours.dtype.kind == "i":
            np.testing.assert_array_equal(ours, theirs, text)
        else:
            np.testing.assert_allclose(ours, theirs, 1e-11, 1e-13, err_msg=text)


def test_an_overlapping_copy_is_an_error(only_stand_in, on_cupy):
    program = """
        import cupy
        a = cupy.arange(9.0)
        a[1:] += 1
        a[:4] = a[4:8]
        try:
            a[1:] = a[:-1]
        except cupy.cuda.runtime.CUDARuntimeError as error:
            print(error)
        """
    assert "destination of a cudaMemcpy overlap" in on_cupy(program)


@pytest.mark.parametrize("shuffle", [False, True])
def test_shuffling_shows_a_race(only_stand_in, on_cupy, shuffle):
    program = """
        import cupy
        cell, places, values = cupy.zeros(1), cupy.zeros(1280, int), cupy.arange(1280.0)
        blocks = set()
        for _ in range(20):
            cell[places] = values
            blocks.add(float(cell[0]) // 128)
        print(len(blocks))
        """
    assert (int(on_cupy(program, shuffle=shuffle)) > 1) == shuffle


def test_a_kernel_gives_the_same_bits_once_it_is_optimised(only_stand_in, on_cupy, tmp_path):
    program = """
        import glob, cupy
        values = cupy.arange(1e5) * 1e5
        first = cupy.sin(values).get()
        while not glob.glob("cache/*.cc.so"):
            cupy.sin(values)
        print((cupy.sin(values).get() == first).all())
        """
    assert on_cupy(program, env={"CUPY_CACHE_DIR": str(tmp_path / "cache")}) == "True\n"


def test_an_unknown_instruction_is_an_error(only_stand_in, on_cupy):
    program = """
        import contextlib, sys, cupy
        source = 'extern "C" __global__ void f() { asm volatile("pmevent 1;"); }'
        with contextlib.redirect_stderr(sys.stdout):
            try:
                cupy.RawKernel(source, "f")((1,), (1,), ())
            except cupy.cuda.driver.CUDADriverError:
                print("refused")
        """
    assert on_cupy(program).endswith("the stand-in device lacks `pmevent 1`\nrefused\n")
