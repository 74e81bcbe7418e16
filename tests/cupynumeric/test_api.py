"""The table of cuPyNumeric, RR-api and RR-rng, against the real package."""

import json
import pickle
import re
import sys

import numpy as np
import pytest

from tests.conftest import ROOT
from tests.recipes import forms
from tests.recipes.results import assert_same, result_of

RUNNER = """
import pickle, sys, warnings
import cupynumeric, numpy

def on_host(x):
    if isinstance(x, (list, tuple)):
        return type(x)(map(on_host, x))
    return numpy.array(x) if isinstance(x, cupynumeric.ndarray) else x

warnings.simplefilter("ignore")
results = []
for text in pickle.load(open("programs", "rb")):
    scope = {}
    exec(text, scope)
    results.append(on_host(scope["result"]))
pickle.dump(results, open("results", "wb"))
"""

DISTRIBUTIONS = """
beta(2, 3) binomial(10, 0.3) chisquare(3) exponential(2.0) f(5, 9) gamma(0.4, 2.0) geometric(0.2)
gumbel(1, 2) hypergeometric(20, 30, 10) laplace(1, 2) logistic(1, 2) lognormal(0.5, 0.4)
logseries(0.6) noncentral_chisquare(3, 2) noncentral_f(4, 9, 2) normal(1, 2) pareto(3) poisson(200)
power(3) rayleigh(2) standard_cauchy() standard_exponential() standard_gamma(2.5) standard_t(5)
triangular(0, 1, 4) uniform(-1, 3) vonmises(1, 2) wald(2, 3) weibull(1.5) integers(-5, 7) random()
"""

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
        (tmp_path / "programs").write_bytes(pickle.dumps(programs))
        on_cupynumeric(RUNNER, cpus=cpus)
        return pickle.loads((tmp_path / "results").read_bytes())

    return run


def test_the_table_is_that_of_the_installed_release(on_cupynumeric, tmp_path):
    on_cupynumeric(ROOT / "scripts" / "api_tables.py", "cupynumeric", tmp_path / "new", cpus=1)
    table = ROOT / "rewrite" / "library" / "tables" / "cupynumeric.inc"
    assert (tmp_path / "new").read_text().splitlines()[1:] == table.read_text().splitlines()[1:]


def test_each_equivalent_gives_numpys_result(numlift, tmp_path, results_of):
    old = forms.program_for("cupynumeric")
    options = ["--select", "RR-api", "--run", "--python", sys.executable]
    new = forms.rewritten(numlift, tmp_path, old, *options)[0]
    cases = [case for case in forms.port_cases("api") if case.outcome == "proved"]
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
    calls = re.findall(r"(\w+)\((.*?)\)", DISTRIBUTIONS)
    draws = ", ".join(f"rng.{name}({given}{', ' * bool(given)}size=20000)" for name, given in calls)
    inline = f"import numpy as np\nrng = np.random.default_rng(0)\nresult = [{draws}]\n"
    olds = [inline, inline + "kept = [rng]\n"]
    olds += [
        case.preamble + case.source
        for case in forms.port_cases("rng")
        if case.outcome == "proved" and "cupy" not in case.options
    ]
    device = [forms.rewritten(numlift, tmp_path, old)[0] for old in olds]
    host = [forms.rewritten(numlift, tmp_path, old, "--host-rng")[0] for old in olds]
    results = results_of(device + device + host, cpus=3)
    for k, old in enumerate(olds):
        first, again, hosted = results[k :: len(olds)]
        assert_same(first, again)
        forms.assert_same_distributions(result_of(old), first)
        assert_same(result_of(old), hosted)
    assert not np.array_equal(results[1][0], result_of(inline)[0])


def test_a_seed_reaches_the_draws_of_other_modules(numlift, tmp_path, on_cupynumeric):
    forms.write_package(tmp_path)
    assert numlift("fix", "--in-place", "--port").returncode == 0
    forms.assert_package_repeats(json.loads(on_cupynumeric(tmp_path / "main.py")))
