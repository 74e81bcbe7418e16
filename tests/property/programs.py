"""What the generated programs share: their inputs, and the ways that they come by them."""

from dataclasses import dataclass
from random import Random

PREAMBLE = """\
import itertools
import math

import numpy as np

GAIN = 1.5


def limiter(p, q):
    if p * q <= 0:
        return 0.0
    smaller = p if abs(p) < abs(q) else q
    return smaller


def ramp(x, top=1):
    y = x * GAIN
    if y > top:
        y = top
    elif y < 0:
        y = -y
    return y


def sides(x, y):
    low, high = x - 1, y + 1
    if low > high:
        return high, x
    return low, 0


def smooth(x, w):
    square = x * x
    return w * square + np.cos(x)
"""

DTYPES = ["float64"] * 24 + ["float32"] * 2 + ["int64"] * 3 + ["int32", "uint8", "complex128"]
SCALARS = ["0.5", "0.5", "-1.25", "0.1", "2", "3", "0.0", "np.float64(0.3)", "np.float32(0.3)"]


@dataclass
class Program:
    """Functions whose names end with the seed. `case_SEED(n, m)` returns all that they compute."""

    seed: int
    source: str
    sizes: list[tuple[int, int]]


def indented(lines):
    return [f"    {line}" for line in lines]


def array(rng: Random, *extents, dtype=None):
    """An expression for an array of quarters or small integers, so that most sums are exact."""
    count = " * ".join(f"({extent})" for extent in extents) if extents[1:] else extents[0]
    dtype = dtype or rng.choice(DTYPES)
    values = f"(np.arange({count}) * {rng.choice([3, 5, 7, 8])} + {rng.randrange(11)}) % 11"
    if dtype == "uint8":
        values = f"({values}) * 23"
    elif dtype == "complex128":
        values = f"({values}) * (0.25 + 0.5j) - 1"
    else:
        values = f"({values} - 4){' / 4' if 'float' in dtype else ''}"
    if dtype == "float64" and rng.random() < 0.06:
        values = f"np.where(np.arange({count}) == {rng.randrange(4)}, np.nan, {values})"
    text = f"({values}).astype(np.{dtype})"
    return f"{text}.reshape({', '.join(extents)})" if extents[1:] else text


def assemble(rng: Random, seed, inputs, body, results):
    """Puts the body where its inputs are in plain sight, or a call away, or out of sight."""
    names = ["n", "m", *inputs]
    setup = [f"{name} = {value}" for name, value in inputs.items()]
    listed, returned = ", ".join(names), ", ".join([*results, "0"])
    if rng.random() < 0.4:
        lines = [f"def case_{seed}(n, m):", *indented([*setup, *body])]
        lines.append(f"    return {returned}, {listed}")
    else:
        lines = [f"def kernel_{seed}({listed}):", *indented(body), f"    return {returned}"]
        lines += ["", "", f"def case_{seed}(n, m):", *indented(setup)]
        arguments = listed if rng.random() < 0.6 else f"*[{listed}]"
        lines.append(f"    return kernel_{seed}({arguments}), {listed}")
    sizes = [(rng.randint(4, 9), rng.randint(4, 7))]
    if rng.random() < 0.4:
        sizes.append((rng.randint(0, 3), rng.randint(0, 4)))
    return Program(seed, "\n".join(lines) + "\n", sizes)
