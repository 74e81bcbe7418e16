"""Reads and updates fixtures/recipes/*.cases.

    === what the case shows | more options for numlift
    a program that leaves what it computed in `result`
    --- proved
    the program after `numlift fix`

`--- guarded` is for a rewrite that gets a guard, and `--- observed` for one whose guard only a RUN
can choose. The functions that guards call are left out. The option `library` has another file
import the program, so that its functions may be given anything.

`--- declined: words` is for a program that must
stay as it is, even with a RUN, because of a condition that has those words; `--- ignored` is for
one that is no site at all. A program that imports nothing from NumPy gets `import numpy as np`,
and those of RR-transfer get KERNELS too.
"""

import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "fixtures" / "recipes"
IMPORT = "import numpy as np\n"
KERNELS = """\
from numba import cuda
@cuda.jit
def scale(u, factor):
    u[cuda.grid(1)] *= factor
@cuda.jit
def add(part, total):
    i = cuda.grid(1)
    total[i] += part[i]
@cuda.jit
def smooth(old, new):
    i = cuda.grid(1)
    new[i] = (old[i - 1] + old[i]) / 2
"""
CASE = re.compile(r"^=== (.*)\n((?s:.*?))^--- (\w+)(?:: (.*))?\n((?s:.*?))(?=^=== |\Z)", re.M)
HELPERS = re.compile(r"(\n\ndef .*\(added for guards\)\n(    .*\n)+)+\n\n")


@dataclass
class Case:
    path: Path
    title: str
    options: list[str]
    source: str
    outcome: str
    words: str
    expected: str
    is_library: bool

    @property
    def preamble(self):
        if re.search(r"import numpy|import cupy|from numpy|^# no import", self.source, re.M):
            return ""
        return IMPORT + KERNELS if self.path.stem == "transfer" else IMPORT

    def bless(self, outcome, text):
        """Makes these the expected outcome and program."""

        def update(match):
            if match[1].split(" | ")[0] != self.title:
                return match[0]
            return f"=== {match[1]}\n{match[2]}--- {outcome}\n{text}\n"

        self.path.write_text(CASE.sub(update, self.path.read_text()).rstrip("\n") + "\n")


def load(path):
    for heading, source, outcome, words, expected in CASE.findall(path.read_text()):
        title, _, options = heading.partition(" | ")
        if "--select" not in options:
            options += f" --select RR-{path.stem}"
        flags = [word for word in options.split() if word != "library"]
        is_library = "library" in options.split()
        yield Case(path, title, flags, source, outcome, words, expected.rstrip() + "\n", is_library)


def without_helpers(text):
    return HELPERS.sub("", text)


ALL = [case for path in sorted(FOLDER.glob("*.cases")) for case in load(path)]
