"""Rewrites generated programs with verification off, and runs them before and after.

    python -m tests.property.campaign --first 0 --count 20000

A program is a function of its seed. `--show SEED` prints one, before and after.
"""

import argparse
import ast
import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tests.property import array_programs, loop_nests
from tests.property.programs import PREAMBLE

BATCH = 50
# What is proved holds for any size, and not only for those of a RUN.
OTHER_SIZES = [(0, 0), (0, 5), (1, 1), (2, 3), (3, 0), (5, 2), (11, 6)]
DRIVER = """
for name, sizes in {calls}:
    for size in sizes:
        try:
            getattr(sys.modules["programs"], name)(*size)
        except Exception:
            pass
"""


@dataclass
class Report:
    programs: int = 0
    compared: int = 0
    sites: Counter = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)


def program_of(seed):
    return (array_programs if seed % 4 == 3 else loop_nests).generate(seed)


def rewritten(numlift, programs, batch):
    """Every third batch has no RUN, and every other one selects the opt-in recipes too."""
    source = "\n\n".join([PREAMBLE, *(program.source for program in programs)])
    calls = [(f"case_{program.seed}", program.sizes) for program in programs]
    command = [numlift, "fix", "--in-place", "--format", "json", "--target", "numpy", "programs.py"]
    command += ["--select", "ALL"] * (batch % 2)
    command += ["--", sys.executable, "-W", "ignore", "driver.py"] * has_run(batch)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "programs.py").write_text(source)
        driver = 'import sys\n\n__import__("prog" + "rams")\n' + DRIVER.format(calls=calls)
        Path(folder, "driver.py").write_text(driver)
        environment = {**os.environ, "NUMLIFT_TEST_SKIP_VERIFICATION": "1"}
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise RuntimeError(f"batch {batch}: exit {done.returncode}: {done.stderr[-2000:]}")
        return source, Path(folder, "programs.py").read_text(), json.loads(done.stdout)["sites"]


def has_run(batch):
    return batch % 3 != 2


def outcome(function, size):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return function(*size)
        except Exception as error:
            return error


def difference(old, new):
    if isinstance(old, list | tuple):
        if type(old) is not type(new) or len(old) != len(new):
            return f"{old!r} became {new!r}"
        return next(filter(None, map(difference, old, new)), None)
    a, b = np.asarray(old), np.asarray(new)
    # A total that started as 0 and met no term is now 0.0.
    if type(old) is int and b.shape == () and b.dtype.kind in "fc" and old == new:
        return None
    if (a.shape, a.dtype) != (b.shape, b.dtype):
        return f"{a.dtype}{a.shape} became {b.dtype}{b.shape}"
    if a.dtype.kind not in "fc":
        return None if np.array_equal(a, b) else f"{a} became {b}"
    tolerance = 1e-10 if a.real.dtype == np.float64 else 4 * np.finfo(a.dtype).eps
    scale = np.abs(a[np.isfinite(a)]).max(initial=1)
    with np.errstate(all="ignore"):
        close = np.isclose(b, a, rtol=tolerance, atol=tolerance * scale, equal_nan=True)
    return None if close.all() else f"{a[~close]} became {b[~close]}"


def fault_in(old, new):
    """An index out of range must still raise. Other errors of the original may have become NaNs."""
    if isinstance(old, Exception):
        is_lost = isinstance(old, IndexError) and not isinstance(new, Exception)
        return f"{old!r} is no longer raised" if is_lost else None
    return f"raises {new!r}" if isinstance(new, Exception) else difference(old, new)


def text_of(source, tree, seed):
    lines = source.split("\n")
    names = (f"kernel_{seed}", f"case_{seed}")
    found = [node for node in tree.body if getattr(node, "name", None) in names]
    return "\n".join(lines[found[0].lineno - 1 : found[-1].end_lineno])


def run_batch(numlift, batch, report, show=None):
    programs = [program_of(seed) for seed in range(batch * BATCH, (batch + 1) * BATCH)]
    old, new, sites = rewritten(numlift, programs, batch)
    before, after, tree = {}, {}, ast.parse(new)
    exec(old, before)
    exec(new, after)
    report.programs += len(programs)
    report.sites.update(site["recipe"] for site in sites if site["status"] == "rewritten")
    report.faults += [
        f"batch {batch}: {site['recipe']} wrote invalid Python at line {site['line']}"
        for site in sites
        if any("valid Python" in condition["sentence"] for condition in site["conditions"])
    ]
    for program in programs:
        name, text = f"case_{program.seed}", text_of(new, tree, program.seed)
        if program.seed == show:
            print(program.source, text, sep="\n")
        if text == program.source.rstrip():
            continue
        sizes = program.sizes + OTHER_SIZES * (not has_run(batch))
        pairs = [(size, outcome(before[name], size), outcome(after[name], size)) for size in sizes]
        report.compared += any(not isinstance(pair[1], Exception) for pair in pairs)
        faults = [f"at {size}: {why}" for size, *pair in pairs if (why := fault_in(*pair))]
        if faults:
            report.faults.append(f"seed {program.seed} {faults[0]}\n{program.source}\n{text}\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--show", type=int)
    options = parser.parse_args()
    numlift, report = os.path.abspath(os.environ.get("NUMLIFT", "build/numlift")), Report()
    first, count = (options.first, options.count) if options.show is None else (options.show, 1)
    for batch in range(first // BATCH, (first + count - 1) // BATCH + 1):
        known = len(report.faults)
        run_batch(numlift, batch, report, options.show)
        for fault in report.faults[known:]:
            print(fault, flush=True)
    print(f"{report.programs} programs, {report.compared} rewritten and compared, ", end="")
    print(f"{len(report.faults)} faults; sites: {dict(report.sites.most_common())}")
    return bool(report.faults)


if __name__ == "__main__":
    sys.exit(main())
