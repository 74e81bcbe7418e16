"""Programs for the reproducibility rules, which run on the emulation and on cuPyNumeric."""

import importlib

from tests.conftest import ROOT

PRICER = """\
rng = np.random.default_rng(7)
PATHS = 200_000
z = rng.normal(size=PATHS)
final = 100 * np.exp(0.03 + 0.2 * z)
payoffs = np.maximum(final - 100, 0) + 20
print("price", float(np.exp(-0.05) * payoffs.mean()))
"""

SUMS = """\
x = np.sin(np.arange(10_001) * 0.1)
total = (x * x).sum()
print(float(total), float(x.std()))
drift = (x - x.mean()).sum()
"""

# Terms of a thousand that cancel, in float32, with a host draw among them.
CANCELLING = """\
import random
random.seed(3)
x = (np.sin(np.arange(1001) * 0.7) * 1000).astype(np.float32)
x[0] = random.random()
total = np.concatenate([2 * x, np.ones(7, np.float32) * 3, -2 * x]).sum()
"""

UNSTEADY = """\
import os
x = np.arange(100.0) + int.from_bytes(os.urandom(4), "big")
print(float((x * x).sum()))
"""


def probe_module(monkeypatch, name):
    monkeypatch.syspath_prepend(ROOT / "verify/probe")
    return importlib.import_module(f"numlift_probe.{name}")


def results(verdict):
    return [rule["result"] for rule in verdict["reproducibility"]["rules"]]


def explanation(verdict, rule):
    return verdict["reproducibility"]["rules"][rule - 1]["explanation"]
