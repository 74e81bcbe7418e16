"""Times the CUDA plug-in's comparison against a copy on the device and cupy.allclose.

`make test-gpu` runs it. Usage: gpu.py PLUGIN [COUNT], with verify/probe on PYTHONPATH.
Floats differ by a few units in the last place, so the kernel has every statistic to work out. A
copy reads and writes as many bytes as the comparison reads. The contenders take turns.
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numlift_probe.plugin import Plugin

cupy: Any = importlib.import_module("cupy")

ROUNDS = 21
RTOL = 1e-2
GOAL_OF_COPY, GOAL_OF_ALLCLOSE = 0.8, 3


def inputs(plugin: Plugin, dtype: str, count: int) -> tuple[Any, Any]:
    old = cupy.empty(count, dtype)
    plugin.fill(old, 1)
    new = old.copy()
    plugin.perturb(new, 2, 4 * float(np.finfo(dtype).eps), 1.0)
    return old, new


def contenders(plugin: Plugin, old: Any, new: Any) -> dict[str, Callable[[], bool]]:
    spare = cupy.empty_like(old)

    def copy() -> bool:
        spare.data.copy_from_device(old.data, old.nbytes)
        return True

    return {
        "plug-in": lambda: not plugin.compare([(old, new)], RTOL)["mismatches"],
        "device copy": copy,
        "cupy.allclose": lambda: bool(cupy.allclose(new, old, RTOL, 0)),
    }


def timed(function: Callable[[], bool]) -> float:
    cupy.cuda.runtime.deviceSynchronize()
    start = time.perf_counter()
    agrees = function()
    cupy.cuda.runtime.deviceSynchronize()
    taken = time.perf_counter() - start
    assert agrees
    return taken


def measure(plugin: Plugin, dtype: str, count: int) -> None:
    old, new = inputs(plugin, dtype, count)
    functions = contenders(plugin, old, new)
    # The first round compiles kernels and opens libraries.
    rounds = [[timed(function) for function in functions.values()] for _ in range(1 + ROUNDS)][1:]
    medians = []
    print(f"{count:,} pairs of {dtype}: median of {ROUNDS} (range)")
    for name, taken in zip(functions, zip(*rounds, strict=True), strict=True):
        medians.append(statistics.median(taken))
        spread = f"({1000 * min(taken):.2f} to {1000 * max(taken):.2f})"
        rate = 2 * old.nbytes / medians[-1] / 1e9
        print(f"  {name:15}{1000 * medians[-1]:7.2f} ms {spread} {rate:,.0f} GB/s")
    ours, copy, allclose = medians
    print(f"  {copy / ours:.0%} of the copy's bandwidth (goal {GOAL_OF_COPY:.0%})")
    print(f"  {allclose / ours:.1f} times as fast as cupy.allclose (goal {GOAL_OF_ALLCLOSE})")


def main(path: str, count: str = "") -> None:
    # Three arrays of float64, and room for allclose's temporaries.
    fitting = min(1 << 28, cupy.cuda.runtime.memGetInfo()[0] // 64)
    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode(), f"CuPy {cupy.__version__}")
    for dtype in ("float64", "float32"):
        measure(Plugin(path), dtype, int(count or fitting))


if __name__ == "__main__":
    main(*sys.argv[1:])
