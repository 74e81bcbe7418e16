"""Reads fixtures/ports/import.cases, whose format is that of cases.py with other outcomes.

Under `--- ported` stand the lines that a port changes or adds, without the functions that it
defines. `--- left: LINE words` is for a program with one site that is left for a person.
"""

import re

from tests.recipes import cases

FOLDER = cases.FOLDER.parent / "ports"
ALL = list(cases.load(FOLDER / "import.cases"))
ADDED = re.compile(r"^\S.*\(added by the port\)\n(?:\n* .*\n)*", re.M)


def with_outcome(outcome):
    return [case for case in ALL if case.outcome == outcome]


def new_lines(old, new):
    kept = {"", *old.splitlines()}
    return "".join(f"{line}\n" for line in ADDED.sub("", new).splitlines() if line not in kept)
