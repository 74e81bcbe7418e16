"""RR-api and RR-rng, against the real CuPy."""

import json
import sys

from tests.recipes import forms, targets
from tests.recipes.results import assert_same, result_of

TARGET = "--target", "cupy"


def proved_for_cupy(name):
    cases = forms.port_cases(name)
    return [case for case in cases if case.outcome == "proved" and "cupy" in case.options]


def test_each_equivalent_gives_numpys_result(numlift, tmp_path, results_of):
    old = forms.program_for("cupy")
    options = [*TARGET, "--select", "RR-api", "--run", "--python", sys.executable]
    new = forms.rewritten(numlift, tmp_path, old, *options)[0]
    cases = proved_for_cupy("api")
    first, *others = results_of([new, *(forms.ported(numlift, tmp_path, c)[0] for c in cases)])
    forms.assert_each_same("cupy", result_of(old), first)
    for case, result in zip(cases, others, strict=True):
        assert_same(result_of(case.preamble + case.source), result, 1e-13)


def test_draws_repeat_and_have_numpys_distributions(numlift, tmp_path, results_of):
    targets.assert_draws_are_sound(numlift, tmp_path, proved_for_cupy("rng"), results_of, *TARGET)


def test_a_seed_reaches_the_draws_of_other_modules(numlift, tmp_path, on_cupy):
    forms.write_package(tmp_path)
    assert numlift("fix", "--in-place", "--port", *TARGET).returncode == 0
    forms.assert_package_repeats(json.loads(on_cupy(tmp_path / "main.py")))
