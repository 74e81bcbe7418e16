"""Runs a program before and after, in this process, on each of its inputs."""

import contextlib
import functools
import itertools
import random
import re
import resource
import signal
import sys
import warnings
from pathlib import Path
from random import Random
from types import ModuleType, SimpleNamespace

import numpy as np
import pandas as pd

from tests.property.comparison import Difference, Outcome, difference
from tests.property.reordering import moved_sum, with_moved_sums
from tests.property.variations import CONSTANTS, OTHER_SIZES, Variation, variations

FALLBACK = re.compile(r"^( *)else: *# numlift: the original", re.MULTILINE)
# Inputs are small, so blocks are made smaller, or there would only ever be one.
BLOCK = re.compile(r"(?<=max\(1, )2\*\*1\d(?= // max)")
MAY_ROUND = re.compile(
    r"(sum|prod|dot|mean|matmul|bincount|power|square|sin|cos|tanh)\(| @ |\*\*|\.(linalg|fft|add)\."
    r"|\btotal\b|(std|trace|cross|exp|erf|xlogy|cdf|median)\(|\.subtract\."
)
# Of complex numbers these are sums of products, which NumPy fuses for arrays and not for scalars.
MAY_ROUND_COMPLEX = re.compile(r"abs\(|\*")
IMAGINARY = re.compile(r"\dj\b|complex")
# The ways in which successive sums are moved.
SIGNS = [(1,), (-1,), (1, -1), (-1, 1)]
# Of processor time. Lists and Python's integers can double on every pass of a loop.
SECONDS = 0.25
SECONDS_TO_COMPILE = 60
SPARE_BYTES = 1 << 30


class OutOfTime(BaseException):
    pass


@contextlib.contextmanager
def surroundings():
    """What the programs run in. A script changes `sys.argv` and imports `recorder`."""

    def interrupt(*_):
        raise OutOfTime

    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    limits, argv = resource.getrlimit(resource.RLIMIT_AS), sys.argv
    handler = signal.signal(signal.SIGVTALRM, interrupt)
    resource.setrlimit(resource.RLIMIT_AS, (used + SPARE_BYTES, limits[1]))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)
        signal.signal(signal.SIGVTALRM, handler)
        sys.argv = argv
        sys.modules.pop("recorder", None)


def attempt(action, variation, seconds):
    """What the action raised, or None, and what it gave."""
    try:
        with np.errstate(all="raise" if variation.is_raising else None):
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
            try:
                return None, action()
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except (Exception, OutOfTime) as error:
        return error.with_traceback(None), None


@functools.lru_cache(maxsize=4096)
def compiled(text):
    return compile(text, "inputs", "exec")


def lines_of(source):
    return {line.strip() for line in source.split("\n")}


class Version:
    """One text of a program. It counts the guarded blocks whose fast side ran to its end."""

    def __init__(self, program, source, seconds, signs=()):
        self.program, self.seconds, self.fast_runs, self.signs = program, seconds, 0, signs
        counted, self.guards = FALLBACK.subn(r"\1    __ran_fast__()\n\g<0>", source)
        counted = BLOCK.sub("16", counted)
        code = with_moved_sums(counted, lines_of(program.source)) if signs else counted
        self.code = compile(code, program.module, "exec")
        if program.entry:
            self.module = self.load(program.module)
            self.constants = {k: v for k, v in vars(self.module).items() if k in CONSTANTS}

    def ran_fast(self):
        self.fast_runs += 1

    def load(self, name):
        module = ModuleType(name)
        module.__ran_fast__ = self.ran_fast
        module.__moved__ = functools.partial(moved_sum, itertools.cycle(self.signs))
        exec(self.code, vars(module))
        return module

    def exports(self):
        return {name for name in vars(self.module) if not name.startswith("_")}

    def run_script(self, variation):
        kept = []
        sys.modules["recorder"] = SimpleNamespace(keep=lambda *values: kept.append(values))
        sys.argv = [self.program.module, *map(str, variation.size)]
        error, _ = attempt(lambda: self.load("__main__"), variation, self.seconds)
        return Outcome(error, {"kept": kept})

    def call_entry(self, variation):
        """None if the variation does not suit these inputs, as a Series does not suit a table."""
        scope = {"np": np, "pd": pd, "n": variation.size[0], "m": variation.size[1]}
        scope |= self.constants
        try:
            for text in (self.program.setup, *variation.assignments):
                exec(compiled(text), scope)
        except (AttributeError, IndexError, OverflowError, TypeError, ValueError):
            return None
        for name in self.constants:
            setattr(self.module, name, scope[name])
        values = {name: scope[name] for name in (*self.program.parameters, *self.constants)}
        entry = getattr(self.module, self.program.entry)
        call = functools.partial(entry, *(values[name] for name in self.program.parameters))
        model = call() if isinstance(entry, type) else None
        error, values["result"] = attempt(model.advance if model else call, variation, self.seconds)
        if model:
            values |= {f"self.{name}": value for name, value in vars(model).items()}
        return Outcome(error, values)

    def outcome(self, variation):
        """It includes where the random streams have got to."""
        draws = "random" in self.program.source
        if draws:
            np.random.seed(1)
            random.seed(1)
        outcome = self.call_entry(variation) if self.program.entry else self.run_script(variation)
        # A script that raises has ended.
        if draws and outcome and (self.program.entry or not outcome.error):
            outcome.values["streams"] = np.random.randn(), np.random.rand(), random.gauss(0, 1)
        return outcome


def is_huge(value):
    """As a list is that `x + x` has doubled on each pass."""
    return isinstance(value, list | tuple) and (len(value) > 10_000 or any(map(is_huge, value)))


def is_runaway(outcome):
    is_stopped = isinstance(outcome.error, OutOfTime | MemoryError)
    return is_stopped or any(map(is_huge, outcome.values.values()))


def finishes(program):
    version = Version(program, program.source, SECONDS)
    outcome = version.outcome(Variation("as written", program.size))
    return outcome is not None and not is_runaway(outcome)


def trials(program, rewritten, *, is_vectorised):
    """Gives each variation with the difference that it shows, or None, and whether a guard passed,
    which is None in a program without guards."""
    is_compiled = "(added for kernels)" in rewritten
    old = Version(program, program.source, SECONDS)
    new = Version(program, rewritten, SECONDS_TO_COMPILE if is_compiled else 8 * SECONDS)
    differ = functools.partial(difference, is_compiled=is_compiled)
    known = lines_of(program.source)
    written = [
        line.partition("#")[0] for line in rewritten.split("\n") if line.strip() not in known
    ]
    if is_compiled:
        written = program.source.split("\n")
    always_rounds = any(map(MAY_ROUND.search, written))
    rounds_complex = is_vectorised and any(map(MAY_ROUND_COMPLEX.search, written))
    chosen = [Variation("as written", program.size)]
    if program.entry:
        chosen = variations(
            Random(program.seed), [*program.parameters, *old.constants], program.size
        )
        if changed := old.exports() ^ new.exports():
            yield chosen[0], Difference("names", f"import * differs in {sorted(changed)}"), None
    elif "sys.argv" in program.source:
        chosen += [Variation("size", size) for size in OTHER_SIZES]
    for variation in chosen:
        before = old.outcome(variation)
        if before is None or is_runaway(before):
            continue
        new.fast_runs = 0
        after = new.outcome(variation)
        is_complex = rounds_complex and IMAGINARY.search(
            f"{program.source} {program.setup} {variation}"
        )
        found = differ(before, after, may_round=always_rounds or bool(is_complex))
        if found and always_rounds and not is_compiled:
            moved = [Version(program, rewritten, new.seconds, signs) for signs in SIGNS]
            nearby = [version.outcome(variation) for version in moved]
            found = differ(before, after, may_round=True, nearby=nearby)
        yield variation, found, new.fast_runs > 0 if new.guards else None
