"""What the tests on cuPyNumeric and those on CuPy both do."""

import json
import os
import pickle
import re
import shutil
import subprocess
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

from tests.cli.support import commit, git, write
from tests.recipes import forms, ports, scipy_twins
from tests.recipes.results import assert_same, result_of

NUMBER = re.compile(r"[-+]?\d+\.?\d*(?:e[-+]?\d+)?")
RUN = ["--no-noise", "--", "python", "main.py"]
# Those of fixtures/ports, with the options for each and the tolerance of its output.
PROGRAMS = [
    ("heat", [], 1e-7),
    # The standard error of the difference of two prices is 0.13%.
    ("pricer", [], 7e-3),
    ("cg", [], 1e-7),
    ("kmeans", ["--host-rng"], 1e-7),
    ("report", [], 1e-7),
    ("package", [], 1e-7),
]

DISTRIBUTIONS = """
beta(2, 3) binomial(10, 0.3) chisquare(3) exponential(2.0) f(5, 9) gamma(0.4, 2.0) geometric(0.2)
gumbel(1, 2) hypergeometric(20, 30, 10) laplace(1, 2) logistic(1, 2) lognormal(0.5, 0.4)
logseries(0.6) noncentral_chisquare(3, 2) noncentral_f(4, 9, 2) normal(1, 2) pareto(3) poisson(200)
power(3) rayleigh(2) standard_cauchy() standard_exponential() standard_gamma(2.5) standard_t(5)
triangular(0, 1, 4) uniform(-1, 3) vonmises(1, 2) wald(2, 3) weibull(1.5) integers(-5, 7) random()
"""

RUNNER = """
import pickle, sys, warnings
import numpy
package = __import__(sys.argv[1])

def on_host(x):
    if isinstance(x, (list, tuple)):
        return type(x)(map(on_host, x))
    return getattr(package, "asnumpy", numpy.array)(x) if isinstance(x, package.ndarray) else x

warnings.simplefilter("ignore")
results = []
for text in pickle.load(open("programs", "rb")):
    scope = {}
    exec(text, scope)
    results.append(on_host(scope["result"]))
pickle.dump(results, open("results", "wb"))
"""


def output_of(python, source, *arguments, cwd, env=None):
    """Runs a program's text, or the file at a Path, without numlift. Gives what it printed."""
    program = [source] if isinstance(source, Path) else ["-c", dedent(source)]
    done = subprocess.run(
        [python, "-B", *program, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def results_on(run, package, folder, programs, **settings):
    """The `result` of each program, on the host. One process runs them all."""
    (folder / "programs").write_bytes(pickle.dumps(programs))
    run(RUNNER, package, **settings)
    return pickle.loads((folder / "results").read_bytes())


def assert_same_output(actual, expected, tolerance=1e-7):
    assert NUMBER.sub("#", actual).split() == NUMBER.sub("#", expected).split()
    assert [*map(float, NUMBER.findall(actual))] == pytest.approx(
        [*map(float, NUMBER.findall(expected))], rel=tolerance
    )


def port_program(numlift, repo, name, *options):
    """Gives the report of a port that was verified."""
    shutil.copytree(ports.FOLDER / name, repo, dirs_exist_ok=True)
    commit(repo, {})
    done = numlift("fix", "--port", "--format", "json", *options, *RUN)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["port"]["status"] == "verified", json.dumps(result, indent=1)
    return result


def outputs_in(repo, run, **settings):
    """What main.py prints, and the tables that it writes."""
    git(repo, "clean", "--quiet", "--force")
    printed = run(Path("main.py"), **settings)
    tables = (path for path in sorted(repo.iterdir()) if path.suffix in (".csv", ".json", ".txt"))
    return printed + "".join(path.read_text() for path in tables)


def assert_conversions_keep_output(numlift, folder, chosen, on_numpy, on_target, *options):
    write(folder, {f"cases/{i}.py": case.source for i, case in enumerate(chosen)})
    driver = f"import runpy\nfor i, title in enumerate({[case.title for case in chosen]}):\n"
    driver += "    print('===', title)\n    runpy.run_path(f'cases/{i}.py')\n"
    write(folder, {"driver.py": driver})
    expected = on_numpy(Path("driver.py")).split("===")
    done = numlift("fix", "--port", "--in-place", *options, "cases")
    assert done.returncode == 0, done.stderr
    actual = on_target(Path("driver.py")).split("===")
    for mine, theirs in zip(actual, expected, strict=True):
        assert_same_output(mine, theirs)


def assert_draws_are_sound(numlift, folder, cases, results_of, *options):
    """They repeat and have NumPy's distributions, and with --host-rng its numbers."""
    calls = re.findall(r"(\w+)\((.*?)\)", DISTRIBUTIONS)
    draws = ", ".join(f"rng.{name}({given}{', ' * bool(given)}size=20000)" for name, given in calls)
    inline = "import numpy as np\nrng = np.random.default_rng(0)\nfor _ in range(1):\n"
    inline += f"    result = [{draws}]\n"
    olds = [inline, inline + "kept = [rng]\n"]
    olds += [case.preamble + case.source for case in cases]
    device = [forms.rewritten(numlift, folder, old, *options)[0] for old in olds]
    host = [forms.rewritten(numlift, folder, old, "--host-rng", *options)[0] for old in olds]
    results = results_of(device + device + host)
    for k, old in enumerate(olds):
        first, again, hosted = results[k :: len(olds)]
        assert_same(first, again)
        forms.assert_same_distributions(result_of(old), first)
        assert_same(result_of(old), hosted)
    assert not np.array_equal(results[1][0], result_of(inline)[0])


def assert_library_keeps_its_callers(numlift, folder, target, on_target):
    """The package does its work on the target, and its own checks pass as they are."""
    shutil.copytree(ports.FOLDER / "library", folder, dirs_exist_ok=True)
    checks = (folder / "tests/checks.py").read_text()
    on_target(checks, "numpy")
    done = numlift("fix", "--port", "--in-place", "--target", target)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (folder / "tests/checks.py").read_text() == checks
    on_target(checks, target)
    on_target(checks, "numpy", env={"ARRAY_BACKEND": "numpy"})


def assert_twins_agree(numlift, folder, target, lines, results_of):
    """Each call stays on the device, and gives SciPy's result."""
    old = scipy_twins.program(lines)
    new = forms.rewritten(numlift, folder, old, "--target", target)[0]
    assert "to_host(" not in new
    for line, before, after in zip(lines, result_of(old), results_of([new])[0], strict=True):
        assert np.asarray(after).dtype == np.asarray(before).dtype, line
        np.testing.assert_allclose(after, before, 1e-9, 1e-12, err_msg=line)
