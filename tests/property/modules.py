"""Puts a computation in a file: a library, whose public names may be given anything, or a script,
which is only ever run."""

import re
from dataclasses import dataclass
from random import Random

from tests.property import array_programs, idiom_nests, kernel_nests, loop_nests, record_nests
from tests.property.programs import indented
from tests.property.variations import OF_ARRAYS, assignments

# A file gets those that it mentions. Each mentions only those above it.
DEFINITIONS = {
    "copy": "import copy",
    "functools": "import functools",
    "itertools": "import itertools",
    "random": "import random",
    "math": "import math",
    "sys": "import sys",
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "special": "from scipy import special",
    "norm": "from scipy.stats import norm",
    "recorder": "import recorder",
    "GAIN": "GAIN = 1.5",
    "EDGE": "EDGE = 1",
    "STEPS": "STEPS = ((1, 2), (-1, 0.25))",
    "TABLE": "TABLE = np.arange(12) / 4",
    "_KNOWN": "_KNOWN = {}",
    "_odds": """
def _odds(k):
    if k not in _KNOWN:
        _KNOWN[k] = 0.5**k
    return _KNOWN[k]
""",
    "_cached": """
@functools.lru_cache(maxsize=None)
def _cached(k):
    return 1 / (k + 2) if k % 2 else 0.0
""",
    "lookup": """
def lookup(k):
    return TABLE[k] * GAIN
""",
    "around": """
def around(line, k):
    near = (k - 1, k + 1)
    return [line[near[0]], line[near[1]], line[k]]
""",
    "settle": """
def settle(drag, steps):
    v = 0.0
    for _ in range(steps):
        v = v + 0.25 * (1 - drag * v)
    return v
""",
    "bounce": """
def bounce(x, steps):
    v = 0.5
    for step in range(steps):
        x += v * step
        if x > 1:
            excess = x - 1
            v = -v
            x -= excess
    return x
""",
    "nudge": """
def nudge(line, k, by):
    line[k] += by
    if by > 0:
        line[k] *= by
""",
    "_half": "_half = lambda x: x / 2 if x > 0 else GAIN",
    "_SPRING": """
class _Spring:
    def __init__(self, k):
        self.k = k

    def force(self, x):
        return -self.k * x

    def pull(self, x):
        return self.force(x) if x > self.k else 0.0

_SPRING = _Spring(0.5)
""",
    "_Bead": """
class _Bead:
    def __init__(self, x, v, k):
        self.x = x
        self.v = v
        self.k = k

    def drift(self, dt):
        self.x += self.v * dt
        if self.x > 1:
            self.v = -self.v

    def gap(self, other):
        return other.x - self.x * self.k
""",
    "distance": """
def distance(one, other):
    return math.sqrt(sum((p - q) ** 2 for p, q in zip(one, other)))
""",
    "_twice": """
def _twice(function, x):
    return function(x, 2) * 2
""",
    "kick": """
def kick(x):
    return x + np.random.randn()
""",
    "limiter": """
def limiter(p, q):
    if p * q <= 0:
        return 0.0
    smaller = p if abs(p) < abs(q) else q
    return smaller
""",
    "ramp": """
def ramp(x, top=1):
    y = x * GAIN
    if y > top:
        y = top
    elif y < 0:
        y = -y
    return y
""",
    "sides": """
def sides(x, y):
    low, high = x - 1, y + 1
    if low > high:
        return high, x
    return low, 0
""",
    "alike": """
def alike(p, q):
    return 2 if p == q else -1 if q == "-" else 0
""",
    "smooth": """
def smooth(x, w):
    square = x * x
    return w * square + np.cos(x)
""",
}
NAME = re.compile(r"(?<![\w.])\w+")
GETTERS = [["return self._X"]] * 3 + [
    ["return self._X * 1"],
    ["self._X = -self._X", "return self._X"],
]


@dataclass
class Program:
    """A library's `entry` is a function, or a class with a method `advance`. It takes `parameters`,
    to which `setup` gives values. A script has no entry: it may read its sizes from the command
    line, and gives what it computes to `recorder.keep`."""

    seed: int
    source: str
    size: tuple[int, int]
    entry: str | None = None
    parameters: tuple[str, ...] = ()
    setup: str = ""

    @property
    def module(self):
        return f"program_{self.seed}"


def function(header, body):
    return ["", f"def {header}:", *indented(body), ""]


def returned(computation):
    return f"return {', '.join([*computation.results, '0'])}"


def model(rng: Random, name, names, computation):
    """A class that holds the inputs in fields, one of which may be behind a property."""
    pattern = re.compile(rf"(?<![\w.])({'|'.join(names)})\b(?!=)")
    body = [pattern.sub(r"self.\1", line) for line in [*computation.body, returned(computation)]]
    if rng.random() < 0.25:
        body = [f"{field} = self.{field}" for field in names]
        body += [*computation.body, returned(computation)]
    fields = [f"self.{field} = {field}" for field in names]
    members = function(f"__init__(self, {', '.join(names)})", fields)[1:]
    if rng.random() < 0.4:
        lines = ["@property", "def X(self):", *indented(rng.choice(GETTERS)), ""]
        lines += ["@X.setter", "def X(self, value):", "    self._X = value", ""]
        hidden = rng.choice([field for field in names if field != "log"])
        members += [line.replace("X", hidden) for line in lines]
    return ["", f"class {name}:", *indented(members + function("advance(self)", body)[1:])]


def with_definitions(lines):
    text = "\n".join(line.rstrip() for line in lines) + "\n"
    words = {"np", *re.findall(NAME, text)}
    for name, definition in reversed(DEFINITIONS.items()):
        if name in words:
            text = f"{definition}\n{text}"
            words.update(re.findall(NAME, definition))
    return text


def library(rng: Random, seed, size, computation):
    names = ("n", "m", *computation.inputs)
    setup = [f"{name} = {value}" for name, value in computation.inputs.items()]
    listed, body = ", ".join(names), [*computation.body, returned(computation)]
    forms = {"alone": 3, "called": 2, "wrapped": 1, "class": 2, "whole": 2, "private": 1}
    form = rng.choices(list(forms), list(forms.values()))[0]
    entry, private = f"kernel_{seed}", f"_kernel_{seed}"
    if form == "class":
        entry = f"Model{seed}"
        lines = model(rng, entry, names, computation)
    elif form == "whole":
        lines = function(f"{entry}(n, m)", [*setup, *body[:-1], f"{body[-1]}, {listed}"])
    elif form == "private":
        lines = function(f"{private}({listed})", body)
        lines += function(f"{entry}(n, m)", [*setup, f"return {private}({listed}), {listed}"])
    elif form == "wrapped":
        lines = function(f"{private}({listed})", body)
        arguments = rng.choice([listed, f"*[{listed}]"])
        lines += function(f"{entry}({listed})", [f"return {private}({arguments})"])
    else:
        lines = function(f"{entry}({listed})", body)
        if form == "called":
            lines += function(f"example_{seed}(n, m)", [*setup, f"return {entry}({listed})"])
    if form in ("whole", "private"):
        names, setup = ("n", "m"), []
    return Program(seed, with_definitions(lines), size, entry, names, "\n".join(setup))


def script(rng: Random, seed, size, computation):
    names = ("n", "m", *computation.inputs)
    listed, lines = ", ".join(names), []
    form = rng.choice(["function"] * 3 + ["class", "inline", "inline"])
    if form == "inline":
        work = [*computation.body, f"recorder.keep({', '.join(computation.results)})"]
    elif form == "class":
        lines = model(rng, f"Model{seed}", names, computation)
        fields = ", ".join(f"model.{name}" for name in names)
        work = [f"model = Model{seed}({listed})", f"recorder.keep(model.advance(), {fields})"]
    else:
        lines = function(f"kernel_{seed}({listed})", [*computation.body, returned(computation)])
        work = [f"recorder.keep(kernel_{seed}({listed}))"]
    if rng.random() < 0.1:
        work = ["with np.errstate(all='raise'):", *indented(work)]
    if rng.random() < 0.2:
        work = ["try:", *indented(work), "except Exception as error:"]
        work += ["    recorder.keep(type(error).__name__)"]

    def odd_inputs():
        return assignments(rng, rng.choice([*OF_ARRAYS, "scalar", "count"]), names)

    main = ["n, m = int(sys.argv[1]), int(sys.argv[2])"]
    if rng.random() < 0.5:
        main = [f"n = {size[0]}", f"m = {size[1]}"]
    main += ["np.seterr(all='raise')"] * (rng.random() < 0.05)
    main += [f"{name} = {value}" for name, value in computation.inputs.items()]
    main += [*odd_inputs(), *work] if rng.random() < 0.4 else work
    if form != "inline" and rng.random() < 0.3:
        main += [*odd_inputs(), *work]
    main.append(f"recorder.keep({listed})")
    if rng.random() < 0.6:
        lines, main = lines + function("main()", main), ["main()"]
    lines += ["", 'if __name__ == "__main__":', *indented(main)]
    return Program(seed, with_definitions(lines), size)


def generate(seed, *, is_script, for_kernels=False):
    rng = Random(seed)
    families = [loop_nests, idiom_nests, array_programs] + [kernel_nests] * 4 * for_kernels
    family = record_nests if seed % 20 == 19 else families[seed % len(families)]
    computation = family.generate(rng)
    size = rng.randint(4, 9), rng.randint(4, 7)
    return (script if is_script else library)(rng, seed, size, computation)
