"""Rewrites copies of SciPy, scikit-learn and scikit-image, and runs their own tests.

    python bench/libraries/soundness.py FOLDER [GROUP...]

For each group, a third of the tests is the RUN. All of them then run on the result, so that the
other two thirds try the rewrites on inputs that numlift never saw. The group `static`
takes every file, with no RUN. SciPy's tests need hypothesis. scikit-image's are not in its wheel,
so SKIMAGE_TESTS must name the folder tests/skimage of its source.
"""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

NUMLIFT = os.environ.get("NUMLIFT", "numlift")
PYTEST = [
    sys.executable,
    "-m",
    "pytest",
    "-q",
    "-p",
    "no:cacheprovider",
    "-m",
    "not slow and not xslow",
]
A_THIRD = """\
import zlib

def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if zlib.crc32(item.nodeid.encode()) % 3 == 0]
"""

# The folder, the files in it to rewrite, and its test files.
GROUPS = {
    "isolve": ("scipy/sparse/linalg/_isolve", "*.py", "lsqr lsmr minres lgmres gcrotmk"),
    "interpolate": (
        "scipy/interpolate",
        "_bary_rational.py",
        "bary_rational",
    ),
    "optimize": (
        "scipy/optimize",
        "_numdiff.py _linesearch.py _lsq _trustregion_exact.py _zeros_py.py",
        "_numdiff linesearch lsq_linear lsq_common trustregion_exact zeros",
    ),
    "integrate": ("scipy/integrate", "_bvp.py _quadrature.py", "bvp quadrature"),
    "signal": ("scipy/signal", "_ltisys.py _lti_conversion.py", "ltisys dltisys cont2discrete"),
    "stats": (
        "scipy/stats",
        "_mstats_extras.py _binned_statistic.py _kde.py",
        "mstats_extras binned_statistic kdeoth",
    ),
    "feature": (
        "skimage/feature",
        "corner.py _daisy.py texture.py _hog.py",
        "corner daisy texture hog",
    ),
    "measure": ("skimage/measure", "_polygon.py _moments.py fit.py", "polygon moments fit"),
    "registration": ("skimage/registration", "*.py", "tvl1 ilk"),
    "mixture": ("sklearn/mixture", "*.py", "gaussian_mixture bayesian_mixture"),
    "decomposition": (
        "sklearn/decomposition",
        "_nmf.py _fastica.py _factor_analysis.py",
        "nmf fastica factor_analysis",
    ),
    "linear_model": (
        "sklearn/linear_model",
        "_least_angle.py _bayes.py _omp.py",
        "least_angle bayes omp",
    ),
}

# Modules, or their folders, whose tests are not named after them.
TESTED_IN = {
    "scipy/_lib/pyprima/cobyla": "scipy/optimize/tests/test_cobyla.py",
    "scipy/_lib/pyprima/common": "scipy/optimize/tests/test_cobyla.py",
    "scipy/integrate/_ivp": "scipy/integrate/_ivp/tests/test_ivp.py",
    "scipy/interpolate/_fitpack_repro.py": "scipy/interpolate/tests/test_bsplines.py",
    "scipy/linalg/_matfuncs_inv_ssq.py": "scipy/linalg/tests/test_matfuncs.py",
    "scipy/optimize/_linprog_simplex.py": "scipy/optimize/tests/test_linprog.py",
    "scipy/optimize/_qap.py": "scipy/optimize/tests/test_quadratic_assignment.py",
    "scipy/optimize/_trustregion_constr": "scipy/optimize/tests/test_minimize_constrained.py",
    "scipy/signal/_spline_filters.py": "scipy/signal/tests/test_splines.py",
    "scipy/stats/_finite_differences.py": "scipy/stats/tests/test_distributions.py",
    "scipy/stats/_stats_py.py": "scipy/stats/tests/test_stats.py",
    "scipy/stats/tests/data/_mvt.py": "scipy/stats/tests/test_multivariate.py",
    "skimage/segmentation/slic_superpixels.py": "skimage/segmentation/tests/test_slic.py",
    "sklearn/linear_model/_stochastic_gradient.py": "sklearn/linear_model/tests/test_sgd.py",
    "sklearn/mixture/_base.py": "sklearn/mixture/tests/test_gaussian_mixture.py",
    "sklearn/tree/_classes.py": "sklearn/tree/tests/test_tree.py",
}


def git(folder: Path, *words: str) -> str:
    command = ["git", "-c", "user.name=numlift", "-c", "user.email=numlift@example.com", *words]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def copy_libraries(folder: Path) -> None:
    spec = importlib.util.find_spec("scipy")
    assert spec and spec.origin
    packages = Path(spec.origin).parents[1]
    for name in ("scipy", "scipy.libs", "sklearn", "scikit_learn.libs", "skimage"):
        shutil.copytree(packages / name, folder / name, ignore=shutil.ignore_patterns("*.pyc"))
    for part in ("feature", "measure", "morphology", "registration", "segmentation", "transform"):
        tests = Path(os.environ["SKIMAGE_TESTS"], part)
        shutil.copytree(tests, folder / "skimage" / part / "tests")
    (folder / ".gitignore").write_text("*.so*\n__pycache__\n.hypothesis\n")
    (folder / "a_third.py").write_text(A_THIRD)
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "Copy the libraries")


def run_tests(folder: Path, tests: list[str]) -> tuple[set[str], str]:
    """Those that fail, and pytest's summary."""
    done = subprocess.run(
        [*PYTEST, "-rfE", "--tb=no", *tests],
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )
    failures = set(re.findall(r"^(?:FAILED|ERROR) (.*?)(?: - .*)?$", done.stdout, re.M))
    return failures, done.stdout.strip().rpartition("\n")[2]


def tests_of(folder: Path, changed: list[str]) -> list[str]:
    found: set[str] = set()
    for path in map(Path, changed):
        names = (f"tests/test_{path.stem.lstrip('_')}.py", f"tests/test_{path.stem}.py")
        candidates = [path] if path.stem.startswith("test_") else [path.parent / n for n in names]
        candidates += [
            Path(TESTED_IN[key]) for key in map(str, (path, path.parent)) if key in TESTED_IN
        ]
        tests = [str(test) for test in candidates if (folder / test).exists()]
        if not tests:
            print(f"{path} is untested: add its tests to TESTED_IN")
        found.update(tests)
    return sorted(found)


def try_group(folder: Path, name: str) -> bool:
    arguments, tests = [], []
    if name != "static":
        base, sources, stems = GROUPS[name]
        tests = [f"{base}/tests/test_{stem}.py" for stem in stems.split()]
        paths = [str(path) for source in sources.split() for path in (folder / base).glob(source)]
        arguments = [*paths, "--", *PYTEST, "-p", "a_third", *tests]
    command = [NUMLIFT, "fix", "--in-place", "--select", "ALL", "--format", "json", *arguments]
    report = json.loads(
        subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout
    )
    if "error" in report:
        print(f"{name}: {report['error']}")
        return False
    tests = tests or tests_of(folder, report["changed_files"])
    (folder.parent / f"{name}.patch").write_text(git(folder, "diff"))
    (folder.parent / f"{name}.json").write_text(json.dumps(report))
    failures, summary = run_tests(folder, tests)
    git(folder, "checkout", "--", ".")
    failing = sorted({failure.partition("::")[0] for failure in failures})
    new = failures - run_tests(folder, failing)[0] if failures else set()
    statuses = [site["status"] for site in report["sites"]]
    print(
        f"{name}: {statuses.count('rewritten')} rewritten, {statuses.count('dropped')} dropped; "
        f"{summary}; {len(new)} new failures",
        *sorted(new),
        sep="\n  ",
        flush=True,
    )
    return not new


def main() -> int:
    folder = Path(sys.argv[1]).resolve() / "copy"
    if not folder.exists():
        copy_libraries(folder)
    results = [try_group(folder, name) for name in sys.argv[2:] or ["static", *GROUPS]]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
