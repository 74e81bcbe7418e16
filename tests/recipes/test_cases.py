"""Each recipe on its fixtures, with verification off, so that the analysis alone decides.

With NUMLIFT_BLESS=1, and without -n, the expected programs are rewritten. Read the diff.
"""

import json
import os

import pytest

from tests.recipes import cases
from tests.recipes.results import assert_same, result_of

# These may round differently, or add passes.
TOLERANCES = {"converge": 1e-8, "sync": 1e-8}
TOLERANCES |= dict.fromkeys(["loop", "broadcast", "builtin", "batch", "where"], 1e-12)


def with_outcome(*outcomes):
    chosen = [case for case in cases.ALL if case.outcome in outcomes]
    ids = [f"{case.path.stem}: {case.title}" for case in chosen]
    return pytest.mark.parametrize("case", chosen, ids=ids)


@pytest.fixture
def fix(numlift, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_ENABLE_CUDASIM", "1")

    def run(case, text, *, recorded):
        program = tmp_path / "program.py"
        program.write_text(text)
        command = ["fix", "--in-place", "--format", "json", *case.options, program.name]
        environment = {"NUMLIFT_TEST_SKIP_VERIFICATION": "1"}
        done = numlift(*command, *(["--run"] if recorded else []), env=environment)
        assert done.returncode == 0, done.stderr
        return program.read_text(), json.loads(done.stdout)["sites"]

    return run


def test_every_case_has_a_known_outcome():
    assert {case.outcome for case in cases.ALL} == {"proved", "observed", "declined", "ignored"}


@with_outcome("proved", "observed")
def test_rewritten(fix, case):
    old, recorded = case.preamble + case.source, case.outcome == "observed"
    new, sites = fix(case, old, recorded=recorded)
    assert new != old, json.dumps(sites, indent=1)
    assert_same(result_of(old), result_of(new), TOLERANCES.get(case.path.stem, 0))
    if os.environ.get("NUMLIFT_BLESS"):
        case.bless(new.removeprefix(case.preamble))
    else:
        assert new == case.preamble + case.expected
    assert fix(case, new, recorded=recorded)[0] == new
    if recorded:
        assert fix(case, old, recorded=False)[0] != new


@with_outcome("declined", "ignored")
def test_left_alone(fix, case):
    old = case.preamble + case.source
    new, sites = fix(case, old, recorded="import cupy" not in old)
    assert new == old
    reasons = [
        f"{condition['sentence']}: {condition['detail']}"
        for site in sites
        for condition in site["conditions"]
        if condition["evidence"] in ("refuted", "unknown")
    ]
    if case.outcome == "ignored":
        assert not sites
    else:
        assert any(case.words in reason for reason in reasons), reasons
