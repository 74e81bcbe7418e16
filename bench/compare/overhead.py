"""Times `numlift fix` against the RUN that it is given. `make bench` runs it.

Each program prints a timing, and takes its arrays from where the source cannot show them, so that
facts must be recorded.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FIX = ["numlift", "fix", "--in-place", "--select=ALL", "--format=json"]
SETUP = """\
import json
import time

import numpy as np

rng = np.random.default_rng(0)
start = time.perf_counter()
"""
REPORT = 'print(f"{u.sum()} after {time.perf_counter() - start:.2f} s")\n'
STEP = """\
def advance(u, source, steps):
    for _ in range(steps):
        un = u.copy()
        u[1:-1] = 0.5 * un[1:-1] + 0.25 * (un[2:] + un[:-2]) + source[1:-1]
        u[0] = un[1]
        u[np.where(u > 0.9)] = 0.5


u, source = (rng.random(json.loads("{shape}")) * scale for scale in (1, 0.01))
"""
PROGRAMS = {
    "one long call": STEP.format(shape=[512, 512]) + "advance(u, source, 1800)\n",
    "many calls": STEP.format(shape=[512, 512])
    + "for _ in range(1800):\n    advance(u, source, 1)\n",
    "small arrays": STEP.format(shape=[64]) + "advance(u, source, 1_500_000)\n",
}


def timed(command: list[str], folder: str) -> tuple[float, subprocess.CompletedProcess[str]]:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, done


def measure(name: str) -> None:
    run = [sys.executable, "sim.py"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sim.py").write_text(SETUP + PROGRAMS[name] + REPORT)
        alone = min(timed(run, folder)[0] for _ in range(2))
        total, done = timed([*FIX, "--", *run], folder)
    verified = sum(site["verified"] for site in json.loads(done.stdout)["sites"])
    runs = done.stderr.splitlines()
    recordings = sum(line.startswith("recording") for line in runs)
    print(
        f"{name}: RUN {alone:.1f} s, fix {total:.1f} s, {total / alone:.1f} times; "
        f"{len(runs)} runs, {recordings} of them recordings; {verified} sites verified; "
        f"load {os.getloadavg()[0]:.1f}"
    )


if __name__ == "__main__":
    for program in sys.argv[1:] or PROGRAMS:
        measure(program)
