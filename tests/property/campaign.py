"""Rewrites generated programs with verification off, and runs them before and after on many inputs.

    python -m tests.property.campaign --first 0 --count 50000 --jobs 2

A program is a function of its seed. `--show SEED` prints one, its rewrite and all its faults.
With NUMLIFT_CAMPAIGN=compile the one recipe is RR-compile. NUMBA_DISABLE_JIT=1 then runs its
kernels as Python, which tries all but Numba itself in far less time.
"""

import argparse
import difflib
import functools
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tests.property import modules
from tests.property.execution import finishes, surroundings, trials

BATCH = 100
COMPILES = os.environ.get("NUMLIFT_CAMPAIGN") == "compile"
# A numlift that rewrote nothing, or whose guards never passed, would have no faults.
LEAST_REWRITTEN = 0.15
LEAST_FAST = 0.5
DRIVER = """\
import importlib, runpy, sys, types
import numpy as np

sys.modules["recorder"] = types.SimpleNamespace(keep=lambda *values: None)
for module, (n, m), entry, parameters, setup in {programs}:
    try:
        with np.errstate():
            if entry:
                exec(setup)
                made = getattr(importlib.import_module(module), entry)(*map(eval, parameters))
                getattr(made, "advance", int)()
            else:
                sys.argv[1:] = str(n), str(m)
                runpy.run_module(module, run_name="__main__")
    except Exception:
        pass
"""


class Fault(NamedTuple):
    """The shortest program sorts first."""

    length: int
    seed: int
    recipes: tuple[str, ...]
    kind: str
    topic: str
    detail: str


@dataclass
class Report:
    counts: Counter = field(default_factory=Counter)
    sites: Counter = field(default_factory=Counter)
    faults: list[Fault] = field(default_factory=list)

    def add(self, other):
        self.counts += other.counts
        self.sites += other.sites
        self.faults += other.faults

    def collapses(self):
        shares = [
            ("rewritten libraries", "libraries", LEAST_REWRITTEN),
            ("rewritten scripts", "scripts", LEAST_REWRITTEN),
            ("guarded that ran fast", "guarded", LEAST_FAST),
        ]
        return [
            f"too few {part}: {self.counts[part]} of {self.counts[whole]}, under {least:.0%}"
            for part, whole, least in shares
            if self.counts[whole] >= BATCH and self.counts[part] < least * self.counts[whole]
        ]

    def groups(self):
        """By recipe and kind. A fault of several recipes goes to one that has such faults alone."""
        alone = {(*fault.recipes, fault.kind) for fault in self.faults}
        groups = defaultdict(list)
        for fault in sorted(self.faults, key=lambda fault: (len(fault.recipes), fault)):
            suspects = [recipe for recipe in fault.recipes if (recipe, fault.kind) in alone]
            groups["+".join(suspects[:1] or fault.recipes), fault.kind].append(fault)
        return sorted(groups.items())

    def problems(self):
        lines = []
        for (recipe, kind), faults in self.groups():
            seeds = list(dict.fromkeys(fault.seed for fault in faults))
            topics = Counter(fault.topic for fault in faults).most_common()
            lines.append(f"{recipe}, {kind}: {len(seeds)} programs, such as {seeds[:4]}")
            lines += [f"    by {listed(topics)}", f"    {faults[0].detail}"]
        return lines + self.collapses()

    def summary(self):
        faulty = len({fault.seed for fault in self.faults})
        counts, sites = listed(sorted(self.counts.items())), listed(self.sites.most_common())
        return f"sites: {sites}\n{counts}\n{faulty} programs with faults"


def listed(counts):
    return ", ".join(f"{name} {count}" for name, count in counts)


def options_of(batch):
    """The periods, and that of scripts, have no common factor, so every combination occurs."""
    if COMPILES:
        run = ["--", sys.executable, "-W", "ignore", "driver.py"] * (batch % 4 != 3)
        return ["--target", "numpy", "--select", "RR-compile", *run]
    options = ["--target", "cupynumeric" if batch % 5 == 4 else "numpy"]
    options += ["--select", "ALL"] * (batch % 2)
    return options + ["--", sys.executable, "-W", "ignore", "driver.py"] * (batch % 7 == 0)


def rewrite(numlift, programs, batch):
    """Each program's new text, and its sites."""
    command = [numlift, "fix", "--in-place", "--format", "json", "--threads", "1"]
    command += ["--python", sys.executable, *options_of(batch)]
    environment = {**os.environ, "NUMLIFT_TEST_SKIP_VERIFICATION": "1", "NUMBA_DISABLE_JIT": "0"}
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{program.module}.py") for program in programs]
        for path, program in zip(paths, programs, strict=True):
            path.write_text(program.source)
        if "driver.py" in command:
            with surroundings():
                finite = list(filter(finishes, programs))
            calls = [(p.module, p.size, p.entry, p.parameters, p.setup) for p in finite]
            Path(folder, "driver.py").write_text(DRIVER.format(programs=calls))
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode:
            first = f"the batch from seed {batch * BATCH}"
            raise RuntimeError(f"{first}: exit {done.returncode}: {done.stderr[-2000:]}")
        sites = defaultdict(list)
        for site in json.loads(done.stdout)["sites"]:
            sites[site["path"]].append(site)
        return [(path.read_text(), sites[path.name]) for path in paths]


def examine(program, text, sites):
    report, family = Report(), "libraries" if program.entry else "scripts"
    made = [site for site in sites if site["status"] == "rewritten"]
    recipes = tuple(sorted({site["recipe"] for site in made}))
    fault = functools.partial(Fault, len(program.source), program.seed)
    report.counts[family] += 1
    report.sites.update(site["recipe"] for site in made)
    report.sites.update(f"({site['evidence']})" for site in made)
    report.sites.update("(with a guard)" for site in made if site.get("guard"))
    report.faults += [
        fault((site["recipe"],), "invalid Python", "as written", f"at line {site['line']}")
        for site in sites
        if any("valid Python" in condition["sentence"] for condition in site["conditions"])
    ]
    if text == program.source:
        return report
    passed = []
    is_vectorised = not {"RR-loop", "RR-broadcast", "RR-compile"}.isdisjoint(recipes)
    for variation, found, is_fast in trials(program, text, is_vectorised=is_vectorised):
        report.counts["calls"] += 1
        passed += [is_fast] * (is_fast is not None)
        if found:
            detail = f"{variation} -> {found.detail}"
            report.faults.append(fault(recipes, found.kind, variation.topic, detail))
    report.counts[f"rewritten {family}"] += 1
    report.counts["guarded"] += bool(passed)
    report.counts["guarded that ran fast"] += any(passed)
    report.counts["guarded calls"] += len(passed)
    report.counts["guarded calls that ran fast"] += sum(passed)
    return report


def programs_of(batch):
    seeds = range(batch * BATCH, (batch + 1) * BATCH)
    return [
        modules.generate(seed, is_script=batch % 3 == 2, for_kernels=COMPILES) for seed in seeds
    ]


def run_batch(numlift, batch):
    programs, report = programs_of(batch), Report()
    rewritten = rewrite(numlift, programs, batch)
    with surroundings():
        for program, (text, sites) in zip(programs, rewritten, strict=True):
            report.add(examine(program, text, sites))
    return report


def show(numlift, seed):
    batch, place = divmod(seed, BATCH)
    programs = programs_of(batch)
    program, (text, sites) = programs[place], rewrite(numlift, programs, batch)[place]
    print("numlift fix", *options_of(batch))
    changes = difflib.unified_diff(program.source.split("\n"), text.split("\n"), n=1000)
    print("\n".join(list(changes)[3:]) or program.source, program.setup, "", sep="\n")
    with surroundings():
        report = examine(program, text, sites)
    for fault in report.faults:
        print(f"{fault.kind}: {fault.detail}")
    return report


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--show", type=int, metavar="SEED")
    options = parser.parse_args()
    numlift, report = os.path.abspath(os.environ.get("NUMLIFT", "build/numlift")), Report()
    if options.show is not None:
        report = show(numlift, options.show)
    else:
        batches = range(options.first // BATCH, (options.first + options.count - 1) // BATCH + 1)
        with ProcessPoolExecutor(options.jobs) as pool:
            for part in pool.map(functools.partial(run_batch, numlift), batches):
                report.add(part)
        print(*report.problems(), sep="\n")
    print(report.summary())
    return bool(report.problems())


if __name__ == "__main__":
    sys.exit(main())
