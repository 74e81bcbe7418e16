"""`outputs.py ANSWER FILE [CALL]` runs a program in the current folder, and pickles its outputs.

Nothing here is numlift's, so that the study does not take numlift's word for what an output is.
"""

import builtins
import contextlib
import io
import itertools
import os
import pickle
import resource
import runpy
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

_CPU_SECONDS = 4
_MEMORY = 2 << 30

outputs: dict[str, Any] = {}
seen: dict[int, tuple[str, tuple[int, ...] | None]] = {}


def see(place: int, value: Any) -> Any:
    """What held several types is taken for no number."""
    is_numeric = isinstance(value, int | float | complex | np.generic | np.ndarray)
    kind = np.asarray(value).dtype.kind if is_numeric else ""
    shape = value.shape if isinstance(value, np.ndarray) else None
    first_kind, first_shape = seen.setdefault(place, (kind, shape))
    if first_kind != kind or (first_shape is None) != (shape is None):
        seen[place] = "", None
    return value


def leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, int | float | complex | np.generic | np.ndarray):
        yield name, np.array(value)
    elif isinstance(value, str | None):
        yield name, str(value)
    elif isinstance(value, dict | list | tuple):
        yield name, f"{len(value)} items"
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(f"{name}[{key!r}]", item)
    elif (module := type(value).__module__) == "__main__" or Path(f"{module}.py").exists():
        yield from leaves(name, vars(value))


def watch_figures() -> None:
    pyplot = __import__("matplotlib.pyplot").pyplot
    turns = itertools.count(1)

    def show() -> None:
        plotted = [
            [line.get_xydata() for line in axes.lines]
            + [points.get_offsets() for points in axes.collections]
            for axes in pyplot.gcf().axes
        ]
        outputs.update(leaves(f"figure {next(turns)}", plotted))

    pyplot.show = show


def contents(path: Path) -> Any:
    if path.suffix == ".npz":
        return dict(np.load(path))
    return np.load(path) if path.suffix == ".npy" else path.read_text()


def main(answer: str, file: str, call: str = "") -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS, _CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    given = set(Path().iterdir())
    if "matplotlib" in Path(file).read_text():
        watch_figures()
    # Timings, and memory that was never written, are no results.
    vars(time).update(perf_counter=float, process_time=float)
    vars(np).update(empty=np.zeros, empty_like=np.zeros_like)
    vars(builtins)["__seen__"] = see
    sys.path[0] = os.getcwd()
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        names = runpy.run_path(file, run_name="program" if call else "__main__")
        outputs.update(leaves("the call", eval(call, names)) if call else ())
    outputs["stdout"] = printed.getvalue()
    for name, value in names.items():
        outputs.update(() if name.startswith("__") else leaves(f"global {name}", value))
    for path in set(Path().iterdir()) - given:
        outputs.update(leaves(f"file {path}", contents(path)))
    Path(answer).write_bytes(pickle.dumps((outputs, seen)))


if __name__ == "__main__":
    main(*sys.argv[1:])
