"""Reads fixtures/rules/CODE.cases.

    === what the case shows | more options for numlift
    a program, in which each line that the rule must report ends in `# !`

The rule must report no other line. `# ! now`, `# ! run` and `# ! not` also say whether numlift can
fix it. A program that does not mention NumPy or a runtime gets `import numpy as np`.
"""

import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "fixtures" / "rules"
CASE = re.compile(r"^=== (.*)\n((?s:.*?))(?=^=== |\Z)", re.M)
MARK = re.compile(r"# !(?: (now|run|not))?$")


@dataclass(frozen=True)
class Case:
    code: str
    title: str
    options: tuple[str, ...]
    source: str

    @property
    def marks(self):
        """Line numbers, each with what is said of its fix, or None."""
        lines = enumerate(self.source.splitlines(), 1)
        return {number: mark[1] for number, line in lines if (mark := MARK.search(line))}


def load(path):
    for heading, source in CASE.findall(path.read_text()):
        title, _, options = heading.partition(" | ")
        is_whole = re.search(r"(import|from) (numpy|cupy)|^# no import", source, re.M)
        preamble = "" if is_whole else "import numpy as np\n"
        yield Case(path.stem, title, tuple(options.split()), preamble + source)


ALL = [case for path in sorted(FOLDER.glob("*.cases")) for case in load(path)]
