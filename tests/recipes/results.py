"""Runs a program and compares results, with none of numlift's own code."""

import contextlib
import io
import warnings

import numpy as np


def on_numpy(source):
    """A CuPy program's arithmetic, for a machine with no GPU. This tests nothing of CuPy's."""
    return source.replace("import cupy as", "import numpy as").replace("@np.fuse()\n", "")


def result_of(source):
    scope = {"__name__": "__main__"}
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        exec(compile(on_numpy(source), "program", "exec"), scope)
    return scope["result"]


def assert_same(old, new, tolerance=0.0):
    if isinstance(old, dict):
        assert_same(list(old.items()), list(new.items()), tolerance)
    elif isinstance(old, list | tuple):
        assert (type(old), len(old)) == (type(new), len(new))
        for a, b in zip(old, new, strict=True):
            assert_same(a, b, tolerance)
    else:
        a, b = np.asarray(old), np.asarray(new)
        assert (a.shape, a.dtype) == (b.shape, b.dtype)
        if tolerance and a.dtype.kind in "fc":
            scale = np.abs(a[np.isfinite(a)]).max(initial=0)
            np.testing.assert_allclose(b, a, rtol=tolerance, atol=tolerance * scale)
        else:
            np.testing.assert_array_equal(b, a)
