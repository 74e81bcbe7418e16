"""Times public programs as they are, after `fix`, after `fix --compile`, and with Numba by hand.

    python bench/loops/gains.py FOLDER [NAME...]

FOLDER has a folder for each program, with a `main.py` that prints its results and a `by_hand.py`.
The programs are not ours to commit: sources.txt names those behind docs/performance.md.
"""

import argparse
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

NUMLIFT = os.path.abspath(os.environ.get("NUMLIFT", "build/numlift"))
ENVIRONMENT = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
VERSIONS = {"NumPy": [], "--compile": ["--compile"], "by hand": None}
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?")
# The second run in a process imports nothing, and so leaves out the start of NumPy and of Numba.
TWICE = """\
import runpy, sys, time
sys.path.insert(0, ".")
for _ in range(2):
    start = time.perf_counter()
    runpy.run_path("main.py", run_name="__main__")
print(time.perf_counter() - start, file=sys.stderr)
"""


class Timing(NamedTuple):
    whole: float
    started: float
    output: str


def python(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, check=True
    )


def measure(folder: Path, rounds: int) -> Timing:
    """The first of these also fills Numba's cache."""
    started = float(python(folder, "-c", TWICE).stderr.split()[-1])
    whole, output = math.inf, ""
    for _ in range(rounds):
        start = time.perf_counter()
        output = python(folder, "main.py").stdout
        whole = min(whole, time.perf_counter() - start)
    return Timing(whole, started, output)


def agree(old: str, new: str) -> bool:
    a, b = NUMBER.findall(old), NUMBER.findall(new)
    close = (
        math.isclose(float(x), float(y), rel_tol=1e-6, abs_tol=1e-9)
        for x, y in zip(a, b, strict=True)
    )
    return len(a) == len(b) and all(close)


def version(program: Path, folder: Path, options: list[str] | None) -> bool:
    """Makes it in `folder`, and says whether it differs from the original."""
    shutil.copytree(program, folder, ignore=shutil.ignore_patterns("by_hand.py", "__pycache__"))
    if options is None:
        shutil.copyfile(program / "by_hand.py", folder / "main.py")
        return True
    fix = [NUMLIFT, "fix", "--in-place", "--target", "numpy", *options]
    subprocess.run(
        [*fix, "--", sys.executable, "main.py"],
        cwd=folder,
        env=ENVIRONMENT,
        capture_output=True,
        check=False,
    )
    files = (path.relative_to(folder) for path in folder.rglob("*.py"))
    return any((folder / path).read_bytes() != (program / path).read_bytes() for path in files)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    gains: dict[str, list[tuple[float, float]]] = {name: [] for name in VERSIONS}
    wrong = 0
    print("Program", "s", *(f"{name}: whole, started" for name in VERSIONS), sep=" | ")
    for program in sorted(arguments.folder.iterdir()):
        if arguments.names and program.name not in arguments.names:
            continue
        original = measure(program, arguments.rounds)
        cells = [program.name, f"{original.whole:.2f}"]
        for name, options in VERSIONS.items():
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch, "program")
                differs = version(program, folder, options)
                timing = measure(folder, arguments.rounds) if differs else original
            gain = original.whole / timing.whole, original.started / timing.started
            gains[name].append(gain)
            is_wrong = not agree(original.output, timing.output)
            wrong += is_wrong
            cells.append(f"{gain[0]:.1f}, {gain[1]:.1f}" + " DIFFERS" * is_wrong)
        print(*cells, sep=" | ", flush=True)
    for name, pairs in gains.items():
        for kind, column in zip(("whole", "started"), zip(*pairs, strict=True), strict=True):
            mean, doubled = statistics.geometric_mean(column), sum(gain >= 2 for gain in column)
            print(f"{name}, {kind}: mean {mean:.2f}, least {min(column):.2f}, doubled {doubled}")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
