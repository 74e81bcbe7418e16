"""Measures how often rule 2's test errs, by putting simulated runs to the product's own code.

    python bench/reproducibility/rates.py [TRIALS]

Prices come from real Monte Carlo batches: a run of N paths is the mean of N / 10,000 batches, drawn
from a pool. It needs a C compiler.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
MOST_SEEDS = 24
BATCH, POOL = 10_000, 4000
AGREE, DIFFER = 0, 1
RESULT, DETAIL = 0, 4

Shape = tuple[int, ...]


class Series(ctypes.Structure):
    _fields_ = (
        ("values", ctypes.c_void_p),
        ("scale", ctypes.c_double),
        ("last_digit", ctypes.c_double),
        ("role", ctypes.c_int),
    )


class Case(NamedTuple):
    name: str
    draw: Callable[[Shape], Any]  # the first output
    groups: int = 4
    bias: float = 0.0  # in the last group
    others: int = 0  # further outputs, which can only raise alarms


def compile_test(folder: str) -> Any:
    library = f"{folder}/statistics.so"
    sources = [ROOT / "verify/reproducibility/statistics.c", ROOT / "bench/reproducibility/entry.c"]
    flags = ["-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{ROOT}", "-o", library]
    subprocess.run([os.environ.get("CC", "cc"), *flags, *map(str, sources), "-lm"], check=True)
    return ctypes.CDLL(library)


def pricer(rng: Any) -> Callable[[int], Callable[[Shape], Any]]:
    """Of a one-year call at the money, with a rate of 5% and a volatility of 20%."""
    finals = (100 * np.exp(0.03 + 0.2 * rng.standard_normal(BATCH)) for _ in range(POOL))
    pool = np.array([np.exp(-0.05) * np.maximum(final - 100, 0).mean() for final in finals])
    return lambda paths: lambda shape: rng.choice(pool, (*shape, paths // BATCH)).mean(-1)


def cases(rng: Any) -> Iterator[Case]:
    price = pricer(rng)
    for paths in (1_000_000, 100_000, 10_000):
        yield Case(f"price, {paths:,} paths", price(paths))
        yield Case(f"price, {paths:,} paths, 1% bias", price(paths), bias=0.01)
    yield Case("price, 100,000 paths, 2 groups", price(100_000), groups=2)
    yield Case("price, 100,000 paths, 2 groups, 1% bias", price(100_000), groups=2, bias=0.01)
    yield Case("price, 100,000 paths, 49 more outputs", price(100_000), others=49)
    yield Case("the same with a 1% bias", price(100_000), bias=0.01, others=49)
    yield Case("skewed: log-normal, sigma 1", lambda shape: rng.lognormal(size=shape))
    yield Case("a rare count: Poisson, mean 0.5", lambda shape: rng.poisson(0.5, shape))
    yield Case(
        "two modes, 2 groups",
        lambda shape: rng.normal(10, 0.01, shape) + rng.integers(2, size=shape),
        groups=2,
    )


def trial(library: Any, rng: Any, case: Case) -> tuple[int, int]:
    shape = (MOST_SEEDS, case.groups)
    values = np.concatenate([[case.draw(shape)], rng.normal(size=(case.others, *shape))])
    values[0, :, -1] *= 1 + case.bias
    series = (Series * len(values))(
        *(Series(row.ctypes.data, 0, 0, DETAIL if i else RESULT) for i, row in enumerate(values))
    )
    seeds, size = ctypes.c_size_t(), ctypes.c_size_t
    outcome = library.try_seeds(series, size(len(values)), size(case.groups), ctypes.byref(seeds))
    return outcome, seeds.value


def rates(library: Any, rng: Any, case: Case, trials: int) -> tuple[float, float, float]:
    """The shares that pass and that fail, and the mean number of seeds."""
    results = [trial(library, rng, case) for _ in range(trials)]
    outcomes = Counter(outcome for outcome, _ in results)
    seeds = sum(seeds for _, seeds in results)
    return outcomes[AGREE] / trials, outcomes[DIFFER] / trials, seeds / trials


def main() -> None:
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    rng = np.random.default_rng(1)
    print(f"| {trials:,} trials each | Passed | Inconclusive | Failed | Mean seeds |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        library = compile_test(folder)
        for case in cases(rng):
            passed, failed, seeds = rates(library, rng, case, trials)
            shares = " | ".join(f"{abs(x):.2%}" for x in (passed, 1 - passed - failed, failed))
            print(f"| {case.name} | {shares} | {seeds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
