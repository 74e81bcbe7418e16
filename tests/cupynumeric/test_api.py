"""The table of cuPyNumeric, RR-api and RR-rng, against the real package."""

import json
import sys

import pytest

from tests.conftest import ROOT
from tests.recipes import forms, targets
from tests.recipes.results import assert_same, result_of

# On three processors, one gets no part of four elements.
WITH_EMPTY_PARTS = [
    "np.unique(empty, return_counts=True)",
    "np.unique(four, return_index=True)",
    "np.cumsum(empty > 0)",
    "np.cumprod(four > 0)",
    "np.add.accumulate(four)",
    "np.setdiff1d(four, four)",
    "np.intersect1d(four, four + 9)",
    "np.union1d(empty, empty)",
]


@pytest.fixture
def results_of(on_cupynumeric, tmp_path):
    def run(programs, cpus):
        return targets.results_on(on_cupynumeric, "cupynumeric", tmp_path, programs, cpus=cpus)

    return run


def test_the_table_is_that_of_the_installed_release(on_cupynumeric, tmp_path):
    on_cupynumeric(ROOT / "scripts" / "api_tables.py", "cupynumeric", tmp_path / "new", cpus=1)
    table = ROOT / "rewrite" / "library" / "tables" / "cupynumeric.inc"
    assert (tmp_path / "new").read_text().splitlines()[1:] == table.read_text().splitlines()[1:]


def test_each_equivalent_gives_numpys_result(numlift, tmp_path, results_of):
    old = forms.program_for("cupynumeric")
    options = ["--select", "RR-api", "--run", "--python", sys.executable]
    new = forms.rewritten(numlift, tmp_path, old, *options)[0]
    cases = [
        case
        for case in forms.port_cases("api")
        if case.outcome == "proved" and "import cupy as" not in case.expected
    ]
    programs = [new, *(forms.ported(numlift, tmp_path, case)[0] for case in cases)]
    for cpus in (1, 3):
        first, *others = results_of(programs, cpus)
        forms.assert_each_same("cupynumeric", result_of(old), first)
        for case, result in zip(cases, others, strict=True):
            assert_same(result_of(case.preamble + case.source), result, 1e-13)


@pytest.mark.parametrize("cpus", [1, 3])
def test_an_empty_result_survives_a_pending_sort(numlift, tmp_path, results_of, cpus):
    """The sort waits for the sine, so it is pending while each of the calls runs."""
    old = "import numpy as np\nbig, result = np.ones(300_000), []\n"
    old += "empty, four = np.arange(0), np.arange(4)\nfor _ in range(5):\n"
    for call in WITH_EMPTY_PARTS:
        old += f"    pending = np.sort(np.sin(big))\n    result.append({call})\n"
    new = forms.rewritten(numlift, tmp_path, old)[0]
    assert_same(result_of(old), results_of([new], cpus)[0])


def test_draws_repeat_and_have_numpys_distributions(numlift, tmp_path, results_of):
    cases = [
        case
        for case in forms.port_cases("rng")
        if case.outcome == "proved" and "cupy" not in case.options
    ]
    targets.assert_draws_are_sound(numlift, tmp_path, cases, lambda texts: results_of(texts, 3))


def test_a_seed_reaches_the_draws_of_other_modules(numlift, tmp_path, on_cupynumeric):
    forms.write_package(tmp_path)
    assert numlift("fix", "--in-place", "--port").returncode == 0
    forms.assert_package_repeats(json.loads(on_cupynumeric(tmp_path / "main.py")))
