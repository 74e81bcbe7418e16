"""Runs rewritten programs with `import numpy` meaning cuPyNumeric, and with none of numlift's own
code. Takes a JSON file of them, and prints each one's name and outcome as a line of JSON."""

import builtins
import contextlib
import io
import json
import sys
import warnings

import cupynumeric
import numpy as np
from cupynumeric.runtime import cached_thunk_from_scalar


def import_cupynumeric(name, scope, local_scope, names, level):
    """As after a port, which leaves annotations and a lone `errstate` to NumPy."""
    stays = name == "numpy.typing" or names == ("errstate",)
    if name.partition(".")[0] == "numpy" and not stays:
        name = name.replace("numpy", "cupynumeric", 1)
    return __import__(name, scope, local_scope, names, level)


def plain(value):
    if isinstance(value, dict):
        return plain(list(value.items()))
    if isinstance(value, list | tuple):
        return [part for member in value for part in plain(member)]
    return [
        value.__array__().copy() if isinstance(value, cupynumeric.ndarray) else np.asarray(value)
    ]


def result_of(source, importer):
    scope = {"__name__": "__main__", "__builtins__": {**vars(builtins), "__import__": importer}}
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        exec(compile(source, "program", "exec"), scope)
        return plain(scope["result"])


def fault(source, expected, tolerance):
    """Why the program does not give NumPy's result on cuPyNumeric, or None."""
    # A program that writes to `array(3)` changes every later 3. Only a port mends that.
    cached_thunk_from_scalar.cache_clear()
    try:
        found = result_of(source, import_cupynumeric)
        assert len(found) == len(expected)
        for a, b in zip(found, expected, strict=True):
            assert (a.shape, a.dtype) == (b.shape, b.dtype), f"{a!r} for {b!r}"
            if b.dtype.kind in "fc":
                rtol = max(tolerance, 100 * np.finfo(b.dtype).eps)
                scale = np.abs(b[np.isfinite(b)]).max(initial=0)
                np.testing.assert_allclose(a, b, rtol=rtol, atol=rtol * scale)
            else:
                np.testing.assert_array_equal(a, b)
    except Exception as error:
        return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
    return None


def outcome(old, new, tolerance):
    """The original is slow there, and is needed only to say whose fault a failure is."""
    expected = result_of(old, __import__)
    after = fault(new, expected, tolerance)
    return {"after": after, "before": after and fault(old, expected, tolerance)}


with open(sys.argv[1]) as file:
    for name, program in json.load(file).items():
        print(json.dumps({"name": name, **outcome(**program)}), flush=True)
