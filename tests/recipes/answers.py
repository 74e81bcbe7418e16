"""The differential test of ports: small programs run on NumPy, and once ported on a real runtime.

Each must give NumPy's result there, or have a site that the port lists as left for a person. They
are the lines of fixtures/port/answers.txt and a call of each ufunc, with each operand varied,
and each pair of kinds of index.
"""

import ast
import json
import os
import pickle
import re
import subprocess
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tests.recipes import answers_runner
from tests.recipes.cases import FOLDER
from tests.recipes.ports import ADDED

VECTOR = [0.7, -1.3, 2.6, 0.0, 1.5, -0.4]
MATRIX = [[1.5, -2.0, 0.25], [3.0, 0.5, -1.0]]
OPERANDS: dict[str, list[Any]] = {
    "v": VECTOR,
    "w": [1.2, 1.1, -2.3, 3.0, 1.5, 2.2],
    "s": [0.25, 0.5, 1.0, 1.75, 2.0, 3.0],
    "r": [0.5, 2.0, -1.0],
    "p": [0.25, 0.8],
    "m": MATRIX,
    "q": [[4.0, 1.0, 0.5], [1.0, 3.0, 0.25], [0.5, 0.25, 2.0]],
    "t": [[[1.0, -2.0], [3.0, 4.0]], [[5.0, 6.0], [-7.0, 8.0]]],
    "i": [3, 0, 3, 1, 5, 1],
    "j": [0, 1, 2],
    "b": [True, False, True, False, False, True],
}
EDGES = "np.array([0.75, np.nan, np.inf, -0.0, -np.inf, 1e300])"
# What else the array of floats `{}` might have been.
RETYPED = {
    "integers": "np.array({}, dtype=int)",
    "float32": "np.array({}, dtype=np.float32)",
    "complex": "np.array({}) * (1 + 0.5j)",
    "mask": "np.array({}) > 0.6",
}
INDICES = ["1", "-1", "r.argmax()", "j[1:]", "[2, 0]", "j > 0", "None", "..."]
INDICES += [":", ":2", "1:", "1:2", ":-1", ":r.argmax()", "::2", "::-1"]
UFUNC_ROW = re.compile(r'^UFUNC\(\w+, "(\w+)[^"]*", (\d)', re.M)
ROWS = FOLDER.parents[1] / "rewrite" / "library" / "rows"


def sections() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for line in (FOLDER.parent / "port" / "answers.txt").read_text().splitlines():
        if re.fullmatch(r"\[[a-z]+\]", line):
            lines = found[line[1:-1]] = []
        elif line and not line.startswith("#"):
            lines.append(line.replace("\\n", "\n"))
    found["indices"] = [
        form.format(f"{first}, {second}")
        for first in INDICES
        for second in INDICES
        for form in ("q[{}]", "q[{}] = 9.5; q", "q[{}] *= 2; q")
    ]
    found["ufuncs"] = []
    for name, count in UFUNC_ROW.findall((ROWS / "numpy.inc").read_text()):
        takes_floats = any(types[0] == "d" for types in getattr(np, name).types)
        operands = ["v", "w"] if takes_floats else ["i", "2"]
        found["ufuncs"].append(f"np.{name}({', '.join(operands[: int(count)])})")
    return found


def program(line: str, **spellings: str) -> str:
    tree = ast.parse(line)
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    operands = {name: f"np.array({OPERANDS[name]})" for name in OPERANDS} | spellings
    *statements, last = map(ast.unparse, tree.body)
    lines = ["import math"] * ("math" in names) + ["import numpy as np"]
    lines += [f"{name} = {text}" for name, text in operands.items() if name in names]
    return "\n".join([*lines, *statements, f"result = {last}\n"])


def with_unseen_operands(line: str) -> str:
    """They are the parameters of a function whose caller cannot be followed, as a library's are."""
    tree = ast.parse(line)
    names = sorted({n.id for n in ast.walk(tree) if isinstance(n, ast.Name)} & OPERANDS.keys())
    *statements, last = map(ast.unparse, tree.body)
    body = textwrap.indent("\n".join([*statements, f"return {last}"]), "    ")
    given = ", ".join(names)
    return program(f"def case({given}):\n{body}\nglobals()['case']({given})")


def with_computed_numbers(line: str) -> Iterator[str]:
    """Each number in turn comes from an array, and so is an array of no axes once ported."""
    for found in re.finditer(r'(?<![\w."{:%])(?<!\)\[)\d+(\.\d+)?(?![\w.])', line):
        varied = f"{line[: found.start()]}k{line[found.end() :]}"
        yield program(varied, k=f"np.array([{found[0]}, 0]).sum()")


def variations(line: str) -> Iterator[tuple[str, str]]:
    names = list(dict.fromkeys(re.findall(rf"(?<![\w.\"])[{''.join(OPERANDS)}](?![\w\"=])", line)))
    for text in with_computed_numbers(line):
        yield "computed", text
    # A line that ends in a name is one that changes that array.
    for name in (name for name in names if not line.endswith(f"; {name}")):
        values = OPERANDS[name]
        yield "list", program(line, **{name: repr(values)})
        if name in "vwsrpij":
            yield "number", program(line, **{name: repr(values[0])})
            yield "no axes", program(line, **{name: f"np.array({values}).max()"})
    floats = [name for name in names if name not in "ijbps"]
    for kind, spelling in RETYPED.items() if floats else ():
        yield kind, program(line, **{name: spelling.format(OPERANDS[name]) for name in floats})
    if "v" in names:
        yield "edges", program(line, v=EDGES)
        yield "empty", program(line, **{name: "np.zeros(0)" for name in names if name in "vws"})


def makes_sense(section: str, kind: str, text: str) -> bool:
    """Not the powers and roundings of masks, nor what NumPy warns of, bar infinities and NaNs."""
    if kind == "mask" and (section != "calls" or re.search(r"np\.(fix|sinc|subtract)", text)):
        return False
    action = "error" if kind in ("integers", "complex", "empty") else "ignore"
    return not isinstance(answers_runner.outcome(text, action), Exception)


def programs() -> Iterator[tuple[str, str, str]]:
    """The section, the kind of variation and the text of each."""
    for section, lines in sections().items():
        for line in lines:
            yield section, "plain", program(line)
            if section != "indices":
                yield section, "unseen", with_unseen_operands(line)
            for kind, text in variations(line) if section not in ("programs", "indices") else ():
                if makes_sense(section, kind, text):
                    yield section, kind, text


def is_same(old: Any, new: Any) -> bool:
    if isinstance(old, list):
        return isinstance(new, list) and len(old) == len(new) and all(map(is_same, old, new))
    if isinstance(old, str):
        return isinstance(new, str) and old == new
    a, b = np.asarray(old), np.asarray(new)
    if a.shape != b.shape or a.dtype != b.dtype:
        return False
    if a.dtype.kind not in "fc":
        return bool((a == b).all())
    tolerance = np.finfo(a.dtype).eps ** 0.75
    return np.allclose(a, b, tolerance, tolerance, equal_nan=True)


def results_on(python: Path, folder: Path, names: list[str], env: Any = None) -> list[Any]:
    """A program that ends the process gets an error, and the rest get another process."""
    results: list[Any] = []
    retries = 3
    while len(results) < len(names):
        (folder / "results").write_bytes(b"")
        command = [python, answers_runner.__file__, *names[len(results) :]]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=False)
        with open(folder / "results", "rb") as file:
            while file.peek():
                results.append(pickle.load(file))
        # The abort that docs/port.md describes is a matter of timing.
        if retries and b"invalid instance handle" in done.stderr + done.stdout:
            retries -= 1
        elif len(results) < len(names):
            results.append(RuntimeError(f"exit {done.returncode}: {done.stderr[-300:]!r}"))
    return results


def differences(
    numlift: Path, target: str, python: Path, folder: Path, texts: list[str], env: Any = None
) -> tuple[list[tuple[str, Any, Any]], list[str]]:
    """Each ported text that differs, with both results; and the texts that were left."""
    cases = {f"case_{k}.py": (text, answers_runner.outcome(text)) for k, text in enumerate(texts)}
    cases = {name: case for name, case in cases.items() if not isinstance(case[1], Exception)}
    for name, (text, _) in cases.items():
        (folder / name).write_text(text)
    command = [numlift, "fix", "--in-place", "--port", "--target", target, "--format", "json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.stdout, done.stderr
    left = {site["path"] for site in json.loads(done.stdout)["port"]["left"]}
    names = [name for name in cases if name not in left]
    found = [
        ((folder / name).read_text(), cases[name][1], result)
        for name, result in zip(names, results_on(python, folder, names, env), strict=True)
        if not is_same(cases[name][1], result)
    ]
    return found, [cases[name][0] for name in cases if name in left]


def assert_answers_are_numpys(
    numlift: Path, target: str, python: Path, folder: Path, env: dict[str, str], stride: int
) -> None:
    """[programs], unseen [operators], and one in `stride` of the rest or NUMLIFT_ALL_ANSWERS."""
    stride = 1 if os.environ.get("NUMLIFT_ALL_ANSWERS") else stride
    texts = [
        text
        for k, (section, kind, text) in enumerate(programs())
        if section == "programs" or (section, kind) == ("operators", "unseen") or k % stride == 0
    ]
    found, left = differences(numlift, target, python, folder, texts, os.environ | env)
    # Nothing can be listed of an operand that is unseen, so there a refusal may come in the RUN.
    found = [f for f in found if not ("globals()" in f[0] and isinstance(f[2], Exception))]
    assert not found, "\n".join(
        f"{ADDED.sub('', text)}gave {new!r} for {old!r}\n" for text, old, new in found
    )
    assert len(left) < 0.1 * len(texts), "".join(left)
