"""Shows how time and memory grow with a function, a file's sites and an expression.

    python bench/speed/scaling.py [--numlift build/numlift] [--share 0.2]

Each program is run at a quarter of its size and whole. Linear growth gives a ratio of 4.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import measure

ARRAYS = "    x = np.linspace(0, 1, 64)\n    y = np.ones(64)\n"
SITE = "    for _ in range(9):\n        x = x + y\n"


def long_function(lines: int) -> str:
    body = (f"    t{i % 50} = np.sin(x) * {i} + y\n" for i in range(lines))
    return f"def f():\n{ARRAYS}{''.join(body)}{SITE}    return x\n"


def many_variables(lines: int) -> str:
    body = (f"    t{i + 1} = t{i} * 2 + y\n" for i in range(lines))
    return f"def f(t0):\n{ARRAYS}{''.join(body)}{SITE}    return x, t{lines}\n"


def many_functions(sites: int) -> str:
    return "".join(f"def f{i}():\n{ARRAYS}{SITE}    return x\n" for i in range(sites))


def one_function(sites: int) -> str:
    return f"def f():\n{ARRAYS}{SITE * sites}    return x\n"


def long_expression(terms: int) -> str:
    total = " + ".join(f"{i} * x[i]" for i in range(terms))
    return f"def f():\n{ARRAYS}    for i in range(64):\n        y[i] = {total}\n    return y\n"


def call_chain(depth: int) -> str:
    loop = "    for i in range(len(x)):\n        x[i] = x[i] * 2\n"
    links = (f"def f{i}(x):\n{loop}    return f{i + 1}(x)\n" for i in range(depth))
    return f"{''.join(links)}def f{depth}(x):\n    return x\nprint(f0(np.ones(64)))\n"


PROGRAMS: dict[str, tuple[Callable[[int], str], int]] = {
    "lines in one function": (long_function, 50_000),
    "lines, each with a new variable": (many_variables, 50_000),
    "sites, each in a function": (many_functions, 10_000),
    "sites in one function": (one_function, 10_000),
    "terms in one expression": (long_expression, 5_000),
    "functions in a chain of calls": (call_chain, 3_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--numlift", type=Path, default=Path("build/numlift"))
    parser.add_argument("--share", type=float, default=1, help="of the full sizes")
    options = parser.parse_args()
    print("| Program | Command | CPU, s | Ratio | Peak, MB | Ratio |\n|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (program, full) in PROGRAMS.items():
            size = round(full * options.share)
            for command in ("check", "diff"):
                costs = []
                for part in (size // 4, size):
                    Path(folder, "a.py").write_text("import numpy as np\n" + program(part))
                    costs.append(measure([str(options.numlift.resolve()), command], Path(folder)))
                small, large = costs
                print(
                    f"| {size:,} {name} | {command} "
                    f"| {large.cpu:.2f} | {large.cpu / small.cpu:.1f} "
                    f"| {large.megabytes:.0f} | {large.megabytes / small.megabytes:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
