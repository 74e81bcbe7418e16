"""Makes one program of the lines of fixtures/port/api_forms.txt, and has RR-api rewrite it."""

import json
import re
from pathlib import Path

import numpy as np
from scipy.stats import ks_2samp

from tests.recipes.cases import FOLDER, load
from tests.recipes.results import assert_same

HEAD = """\
import numpy as np
VALUES = {values}
def operands(names):
    return [np.array(*VALUES[name]) for name in names]
result = []
"""


def operand_values():
    rng = np.random.default_rng(0)
    return {
        "v": rng.normal(size=7),
        "m": rng.normal(size=(4, 5)),
        "t": rng.normal(size=(3, 4, 5)),
        "f": rng.normal(size=7).astype(np.float32),
        "z": rng.normal(size=7) + 1j * rng.normal(size=7),
        "i": rng.integers(0, 9, 7),
        "u": rng.integers(100, 250, 7, np.uint8),
        "b": rng.random(7) > 0.5,
        "n": np.array([[1, np.nan, 3], [np.nan] * 3, [2, 5, np.inf]]),
        "e": np.zeros(0),
    }


def lines_for(target):
    targets = []
    for line in (FOLDER.parent / "port" / "api_forms.txt").read_text().splitlines():
        if line.startswith("["):
            targets = line.strip("[]").split()
        elif line and not line.startswith("#") and target in targets:
            yield line


def program_for(target):
    """The operands' origin is hidden from the analysis, as a real function's is."""
    values = {name: (a.tolist(), a.dtype.name) for name, a in operand_values().items()}
    text = HEAD.format(values=repr(values).replace("nan", "np.nan").replace("inf", "np.inf"))
    for line in lines_for(target):
        names = [name for name in values if name in compile(line, "", "exec").co_names]
        *statements, last = line.split("; ")
        body = [*statements, f"parts = [{last}]", "result.append([np.copy(p) for p in parts])"]
        text += f"def case({', '.join(names)}):\n" + "".join(f"    {s}\n" for s in body)
        text += f"case(*operands({names}))\n"
    return text


def rewritten(numlift, folder: Path, text, *options):
    """The new text and the sites. Verification is off, so the analysis alone decides."""
    (folder / "program.py").write_text(text)
    done = numlift(
        *["fix", "--in-place", "--port", "--format", "json", *options, "program.py"],
        cwd=folder,
        env={"NUMLIFT_TEST_SKIP_VERIFICATION": "1"},
    )
    assert done.returncode in (0, 3), done.stderr
    report = json.loads(done.stdout)
    assert bool(done.returncode) == bool(report["port"]["left"])
    return (folder / "program.py").read_text(), report["sites"]


def assert_each_same(target, old, new):
    for line, before, after in zip(lines_for(target), old, new, strict=True):
        for a, b in zip(before, after, strict=True):
            try:
                assert_same(a, b, 1e-6 if a.dtype == np.float32 else 1e-13)
            except AssertionError as error:
                raise AssertionError(f"{line}: {a!r} became {b!r}") from error


def port_cases(name):
    """fixtures/port/NAME.cases, in the format that cases.py gives. All run under --port."""
    found = list(load(FOLDER.parent / "port" / f"{name}.cases"))
    for case in found:
        case.options = case.options[: case.options.index("--select")]
    return found


def ported(numlift, folder, case):
    options = [*case.options, *(["--run"] if case.outcome == "observed" else [])]
    return rewritten(numlift, folder, case.preamble + case.source, *options)


def on_numpy(text):
    return re.sub(r"\b(import|from) cupy(numeric)?\b", r"\1 numpy", text)


def assert_same_distributions(old, new):
    """Shapes and dtypes are NumPy's, and no sample is told from NumPy's or repeats another."""
    samples = []
    for a, b in zip(map(np.asarray, old), map(np.asarray, new), strict=True):
        assert (a.shape, a.dtype) == (b.shape, b.dtype)
        if a.ndim:
            assert ks_2samp(a.ravel(), b.ravel(), method="asymp").pvalue > 1e-4
            samples.append(b.tobytes())
    assert len(set(samples)) == len(samples)


def write_package(folder):
    (folder / "noise.py").write_text(
        "import numpy as np\n"
        "def shared(n):\n"
        "    return np.random.standard_normal(n)\n"
        "def private(state, n):\n"
        "    return state.randn(n)\n"
    )
    (folder / "main.py").write_text(
        "import json\n"
        "import numpy as np\n"
        "import noise\n"
        "rows = []\n"
        "for seed in (0, 1, 0):\n"
        "    np.random.seed(seed)\n"
        "    state = np.random.RandomState(seed + 2)\n"
        "    draws = np.random.randn(40), noise.shared(40), noise.private(state, 40)\n"
        "    rows.append([x.tolist() for x in draws])\n"
        "print(json.dumps(rows))\n"
    )


def assert_package_repeats(rows):
    assert rows[0] == rows[2]
    assert np.unique(rows[:2]).size == np.size(rows[:2])
