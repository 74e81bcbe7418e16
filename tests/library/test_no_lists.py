"""A set of library functions is a column of the table, and is written nowhere else."""

import re

import pytest

from tests.library.table import LIBRARY

ROOT = LIBRARY.parents[1]
STRING = r'"(?:[^"\\\n]|\\.)*"'
# Adjacent literals are one string, and those with commas between them within braces are one list.
LITERAL = re.compile(rf"\{{\s*(?:{STRING},\s*){{2,}}{STRING},?\s*\}}|(?:{STRING}\s*)+")
# It looks for words in text that is not parsed, and so has no call to resolve.
TEXT_SEARCH = "rewrite/analysis/mentions.c"


@pytest.fixture(scope="module")
def names(functions):
    attributes = re.findall(r'\{"(\w+)", MEMBER_', (LIBRARY / "members.c").read_text())
    return {name for row in functions for name in row.names.split()} | set(attributes)


def lists_in(source, names):
    for literal in LITERAL.finditer(source):
        words = " ".join(text[1:-1] for text in re.findall(STRING, literal[0])).split()
        known = [word for word in words if "%" not in word and word.split(".")[-1] in names]
        are_keywords = re.search(r"keywords_among\([^()]*$", source[: literal.start()][-80:])
        are_modules = all(word.startswith("numpy.") for word in known) and "numpy.fft" in words
        if len(known) > max(1, len(words) / 2) and not are_keywords and not are_modules:
            yield " ".join(words)


@pytest.mark.parametrize(
    "source",
    [
        'text_among(name, "zeros ones")',
        'is_call_to(node, "numpy", "sum "\n "numpy.linalg.norm")',
        'const char *NAMES[] = {"sin", "cos", "tan"};',
        'text_among(node->name, "shape ndim")',
    ],
)
def test_a_list_is_noticed(source, names):
    assert list(lists_in(source, names))


def test_no_list_of_names_is_outside_the_table(names):
    sources = [
        path
        for folder in ("rewrite", "recipes", "assess", "driver")
        for path in sorted((ROOT / folder).rglob("*.[ch]"))
        if LIBRARY not in path.parents
    ]
    assert sources
    found = [
        f"{path.relative_to(ROOT)}: {words}"
        for path in sources
        if path != ROOT / TEXT_SEARCH
        for words in lists_in(path.read_text(), names)
    ]
    assert not found, "\n".join(found)
