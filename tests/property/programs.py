"""What the generators share: a computation, and expressions for its inputs."""

from dataclasses import dataclass
from random import Random

DTYPES = ["float64"] * 24 + ["float32"] * 2 + ["int64"] * 3 + ["int32", "uint8", "complex128"]
SCALARS = ["0.5", "0.5", "-1.25", "0.1", "2", "3", "0.0", "np.float64(0.3)", "np.float32(0.3)"]


@dataclass
class Computation:
    """Statements over the inputs, the sizes `n` and `m`, and the constants `GAIN` and `EDGE`."""

    inputs: dict[str, str]
    body: list[str]
    results: list[str]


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
