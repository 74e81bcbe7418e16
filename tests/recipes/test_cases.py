"""Each recipe on its fixtures, with verification off, so that the analysis alone decides.

With NUMLIFT_BLESS=1, and without -n, the expected programs are rewritten. Read the diff.
"""

import json
import os

import pytest

from tests.recipes import cases
from tests.recipes.results import assert_same, result_of

REWRITTEN = ("proved", "guarded", "observed")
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
        if case.is_library:
            (tmp_path / "user.py").write_text("import program\n")
        command = ["fix", "--in-place", "--format", "json", *case.options, program.name]
        environment = {"NUMLIFT_TEST_SKIP_VERIFICATION": "1"}
        done = numlift(*command, *(["--run"] if recorded else []), env=environment)
        assert done.returncode == 0, done.stderr
        return program.read_text(), json.loads(done.stdout)["sites"]

    return run


def test_every_case_has_a_known_outcome():
    assert {case.outcome for case in cases.ALL} == {*REWRITTEN, "declined", "ignored"}


@with_outcome(*REWRITTEN)
def test_rewritten(fix, case):
    old, is_blessing = case.preamble + case.source, os.environ.get("NUMLIFT_BLESS")
    new, sites = fix(case, old, recorded=False)
    outcome = "guarded" if any(site["guard"] for site in sites) else "proved"
    if case.outcome == "observed" or is_blessing:
        static, (new, sites) = new, fix(case, old, recorded="import cupy" not in old)
        new, outcome = (
            (new, "observed") if static == old or new not in (old, static) else (static, outcome)
        )
    assert new != old, json.dumps(sites, indent=1)
    assert_same(result_of(old), result_of(new), TOLERANCES.get(case.path.stem, 0))
    if is_blessing:
        case.bless(outcome, cases.without_helpers(new).removeprefix(case.preamble))
    else:
        assert cases.without_helpers(new) == case.preamble + case.expected
        assert outcome == case.outcome
    assert fix(case, new, recorded=outcome == "observed")[0] == new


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
