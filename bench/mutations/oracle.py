"""Whether a version of a program changes an output, by plain runs with no numlift."""

import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from programs import DRIVER, Program

ENVIRONMENT = os.environ | {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1"}
RUNNER = Path(__file__).with_name("outputs.py")
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)")


class Observation(NamedTuple):
    outputs: dict[str, Any]
    seen: dict[int, tuple[str, tuple[int, ...] | None]]


class Failure(Exception):
    pass


def write(folder: Path, files: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def observe(program: Program, files: dict[str, str]) -> Observation:
    with tempfile.TemporaryDirectory() as scratch:
        folder, answer = Path(scratch, "program"), Path(scratch, "answer")
        write(folder, files)
        file = DRIVER if program.driver else program.file
        done = subprocess.run(
            [sys.executable, "-B", RUNNER, answer, file, program.call],
            cwd=folder,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode == -signal.SIGINT:
            raise KeyboardInterrupt
        if not answer.exists():
            raise Failure(done.stderr)
        return Observation(*pickle.loads(answer.read_bytes()))


def _agree(old: Any, new: Any) -> bool:
    """To rounding: 1e-9 for float64 and 1e-5 for float32, of an element or 1% of the largest."""
    if type(old) is not type(new):
        return False
    if isinstance(old, str):
        before, after = _NUMBER.split(old), _NUMBER.split(new)
        if [word.strip() for word in before[::2]] != [word.strip() for word in after[::2]]:
            return False
        pairs = zip(before[1::2], after[1::2], strict=True)
        return all(_agree(np.array(float(a)), np.array(float(b))) for a, b in pairs)
    if old.shape != new.shape:
        return False
    if old.dtype.kind not in "fc":
        return bool(np.array_equal(old, new))
    rtol = 1e-5 if np.finfo(old.dtype).bits == 32 else 1e-9
    largest = np.abs(old[np.isfinite(old)]).max(initial=0)
    return bool(np.allclose(new, old, rtol, rtol * largest / 100, equal_nan=True))


def changed_outputs(old: Observation, new: Observation) -> list[str]:
    """A variable that only one side has is no output."""
    names = old.outputs.keys() | new.outputs.keys()
    shared = old.outputs.keys() & new.outputs.keys()
    changed = [name for name in shared if not _agree(old.outputs[name], new.outputs[name])]
    return sorted(changed + [name for name in names - shared if not name.startswith("global ")])
