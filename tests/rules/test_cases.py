"""Each rule on its fixtures: the lines that it must report, and no others."""

import functools

import pytest

from tests.rules import cases

FIXES = {"now": "now", "run": "with a RUN", "not": "no"}


@pytest.fixture(scope="module")
def findings_of(findings_in):
    @functools.cache
    def with_options(options):
        chosen = [case for case in cases.ALL if case.options == options]
        found = findings_in([case.source for case in chosen], *options)
        return dict(zip(chosen, found, strict=True))

    return lambda case: [f for f in with_options(case.options)[case] if f["code"] == case.code]


@pytest.mark.parametrize("case", cases.ALL, ids=[f"{c.code}: {c.title}" for c in cases.ALL])
def test_case(findings_of, case):
    findings = findings_of(case)
    assert {f["line"] for f in findings} == set(case.marks), [f["message"] for f in findings]
    for finding in findings:
        if expected := case.marks[finding["line"]]:
            assert finding["fix"]["fixable"] == FIXES[expected], finding["fix"]


def test_every_rule_has_cases_and_look_alikes(topics):
    rules = {topic["id"] for topic in topics if topic["kind"] == "rule"}
    assert {case.code for case in cases.ALL if case.marks} == rules
    assert {case.code for case in cases.ALL if not case.marks} == rules


@pytest.mark.parametrize("target", ["cupynumeric", "cupy"])
def test_odd_forms_are_read_to_the_end(findings_in, target):
    ending = "cells = np.ones(100)\nfor last in range(100):\n    cells[last] = 0\n"
    source = (cases.FOLDER / "odd_forms.txt").read_text() + ending
    [findings] = findings_in([source], "--target", target)
    assert ("R101", source.count("\n") - 1) in {(f["code"], f["line"]) for f in findings}
