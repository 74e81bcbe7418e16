"""Makes one program of the lines of fixtures/port/api_forms.txt, and has RR-api rewrite it."""

import json
from pathlib import Path

import numpy as np

from tests.recipes.cases import FOLDER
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
    assert done.returncode == 0, done.stderr
    return (folder / "program.py").read_text(), json.loads(done.stdout)["sites"]


def assert_each_same(target, old, new):
    for line, before, after in zip(lines_for(target), old, new, strict=True):
        for a, b in zip(before, after, strict=True):
            try:
                assert_same(a, b, 1e-6 if a.dtype == np.float32 else 1e-13)
            except AssertionError as error:
                raise AssertionError(f"{line}: {a!r} became {b!r}") from error
