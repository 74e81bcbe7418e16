"""Times the compare kernel against numpy.allclose and memcmp. `make bench` runs it.

Floats differ by a few units in the last place, so the kernel has every statistic to work out.
memcmp gets an exact copy, or it would stop at the first element. The contenders take turns.
"""

import ctypes
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

COUNT = 1 << 25
ROUNDS = 15
RTOL = 1e-2


def contenders(library: Any, dtype: str) -> dict[str, Callable[[], bool]]:
    rng = np.random.default_rng(0)
    old: Any = (rng.uniform(1, 100, COUNT)).astype(dtype)
    copy, new = old.copy(), old.copy()
    if old.dtype.kind != "i":
        new *= (1 + rng.integers(-3, 4, COUNT) * np.finfo(dtype).eps).astype(dtype)
    size, pointer = ctypes.c_size_t, ctypes.c_void_p
    memcmp = ctypes.CDLL(None).memcmp
    memcmp.argtypes = [pointer, pointer, size]
    count = library.count_mismatches
    count.argtypes = [ctypes.c_char_p, pointer, pointer, size, ctypes.c_double, size, ctypes.c_bool]
    count.restype = ctypes.c_uint64

    def kernel(threads: int, baseline: bool) -> bool:
        arrays = old.ctypes.data, new.ctypes.data
        return not count(dtype.encode(), *arrays, COUNT, RTOL, threads, baseline)

    return {
        "kernel": lambda: kernel(0, False),
        "kernel, one thread": lambda: kernel(1, False),
        "kernel, baseline instructions": lambda: kernel(0, True),
        "memcmp": lambda: not memcmp(old.ctypes.data, copy.ctypes.data, old.nbytes),
        "numpy.allclose": lambda: bool(np.allclose(new, old, RTOL, 0)),
    }


def measure(library: Any, dtype: str) -> None:
    functions = contenders(library, dtype)
    times: dict[str, list[float]] = {name: [] for name in functions}
    for _ in range(ROUNDS):
        for name, function in functions.items():
            start = time.perf_counter()
            agrees = function()
            times[name].append(1000 * (time.perf_counter() - start))
            assert agrees, name
    medians = {name: statistics.median(taken) for name, taken in times.items()}
    print(f"{COUNT:,} pairs of {dtype}: median of {ROUNDS} (range), load {os.getloadavg()[0]:.1f}")
    for name, taken in times.items():
        print(f"  {name:30}{medians[name]:7.1f} ms ({min(taken):.1f} to {max(taken):.1f})")
    faster, slower = (
        medians["numpy.allclose"] / medians["kernel"],
        medians["kernel"] / medians["memcmp"],
    )
    print(f"  {faster:.1f} times as fast as numpy.allclose; {slower:.2f} times memcmp's time")


if __name__ == "__main__":
    for name in sys.argv[2:] or ["float64"]:
        measure(ctypes.CDLL(os.path.abspath(sys.argv[1])), name)
