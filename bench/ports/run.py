"""Times each program in originals/ against numlift's rewrite of it, and against its port.

    python bench/ports/run.py [--show] [NAME...]

NUMLIFT names the binary. The rewrite is made as a user would make it, with verification on.
"""

import argparse
import os
import runpy
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

# The BLAS reads this when NumPy is first imported.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

FOLDER = Path(__file__).resolve().parent
ROUNDS = 5
SECONDS_A_ROUND = 0.1

Program = Callable[[], "np.typing.ArrayLike"]


def rewritten(original: Path, folder: Path) -> Path:
    copy = Path(shutil.copy(original, folder))
    numlift = os.path.abspath(os.environ.get("NUMLIFT", FOLDER.parents[1] / "build" / "numlift"))
    options = ["--target", "numpy", "--python", sys.executable, "--call", "main()"]
    done = subprocess.run(
        [numlift, "fix", "--in-place", copy.name, *options],
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        sys.exit(f"{original.name}: {done.stderr}")
    return copy


def fastest_call(program: Program) -> float:
    """In CPU time, which other work on the machine disturbs less."""
    best, deadline = float("inf"), time.process_time() + SECONDS_A_ROUND
    while (start := time.process_time()) < deadline:
        program()
        best = min(best, time.process_time() - start)
    return best


def best_times(paths: list[Path]) -> list[float]:
    """The versions take turns, so that a busy moment does not fall on only one of them."""
    programs: list[Program] = [runpy.run_path(str(path))["main"] for path in paths]
    expected = np.asarray(programs[0]())
    for path, program in zip(paths[1:], programs[1:], strict=True):
        if not np.allclose(program(), expected, rtol=1e-9, atol=1e-9 * np.abs(expected).max()):
            sys.exit(f"{path} gives another result")
    rounds = [[fastest_call(program) for program in programs] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--show", action="store_true", help="also print each rewritten program")
    options = parser.parse_args()
    ratios = []
    print("| Program | Original, ms | numlift, ms | Port, ms | Speed-up | numlift / port |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in options.names or sorted(path.stem for path in FOLDER.glob("originals/*.py")):
        original, port = FOLDER / "originals" / f"{name}.py", FOLDER / "ported" / f"{name}.py"
        with tempfile.TemporaryDirectory() as folder:
            ours = rewritten(original, Path(folder))
            if options.show:
                print(ours.read_text())
            before, after, best = (1e3 * seconds for seconds in best_times([original, ours, port]))
        ratios.append(after / best)
        times = f"{before:.0f} | {after:.2f} | {best:.2f}"
        print(f"| {name} | {times} | {before / after:.1f} | {after / best:.2f} |", flush=True)
    print(f"\nGeometric mean of numlift / port: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
