"""Runs a script with a runtime in NumPy's place, and saves what each of its stacks cost there.

    swapped.py RUNTIME SECONDS OUT.json SCRIPT

recall.py starts it, in the runtime's own interpreter. The probe does the counting and sampling.
"""

import builtins
import contextlib
import functools
import importlib
import json
import math
import operator
import os
import runpy
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "verify" / "probe"))

from numlift_probe.inside import profile, redirect, work
from numlift_probe.inside.patching import replace_builtin, replace_function
from numlift_probe.transfers import can_upload, on_host, paused

PLOTTING = ("matplotlib", "mpl_toolkits", "pylab", "seaborn", "PIL")
RUNTIME = sys.argv[1]
ROOT = os.getcwd() + os.sep

Stack = tuple[tuple[str, int], ...]


def project_path(filename: str) -> str | None:
    return filename.removeprefix(ROOT) if filename.startswith(ROOT) else None


def present_stack() -> Stack:
    """Empty within a plotting library."""
    lines, frame = [], sys._getframe().f_back
    while frame:
        if path := project_path(frame.f_code.co_filename):
            lines.append((path, frame.f_lineno))
        elif not lines and frame.f_globals.get("__name__", "").startswith(PLOTTING):
            break
        frame = frame.f_back
    return tuple(lines)


def attempt(ours: Any, numpys: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The transfers of a fallback are not counted: on a GPU, an FFT makes none."""
    with contextlib.suppress(Exception):
        return ours(*args, **kwargs)
    with paused:
        result = numpys(*map(on_host, args), **{k: on_host(v) for k, v in kwargs.items()})
        return sys.modules[RUNTIME].array(result) if can_upload(result) else result


def attempt_indexing(original: Any, array: Any, key: Any) -> Any:
    """cuPyNumeric takes no slice with a step."""
    return attempt(original, operator.getitem, array, key)


def with_fallback(runtime: ModuleType, numpy: ModuleType) -> ModuleType:
    """What the runtime lacks or refuses is left to NumPy, so that the program goes on."""

    def find(name: str) -> Any:
        if redirect._is_host_name(name) or not hasattr(runtime, name):
            return getattr(numpy, name)
        found = getattr(runtime, name)
        if type(found) is ModuleType:
            return with_fallback(found, getattr(numpy, name))
        is_function = (
            callable(found) and not isinstance(found, type) and not hasattr(found, "reduce")
        )
        if is_function and hasattr(numpy, name):
            return functools.partial(attempt, found, getattr(numpy, name))
        return found

    return redirect._stand_in(runtime.__name__, find)


class Meter:
    """Takes the place of the probe's Traffic, and of the Run that its sampler reports to."""

    def __init__(self, limit: float, out: str) -> None:
        self.costs: defaultdict[Stack, Counter[str]] = defaultdict(Counter)
        self.limit, self.out = limit, out
        self.spent = 0.0

    def count(self, name: str) -> None:
        self.costs[present_stack()][name] += 1

    def count_transfer(self, *_: object) -> None:
        """Each one to the host is counted as a wait too."""

    def note_array(self, original: Any, array: Any, /, *args: Any, **kwargs: Any) -> None:
        original(array, *args, **kwargs)
        if (elements := math.prod(array.shape)) > 1:
            costs = self.costs[present_stack()]
            costs["elements"] = max(costs["elements"], elements)

    def report(self, _kind: str, stacks: list[dict[str, Any]]) -> None:
        for stack in stacks:
            if not stack["library"].startswith(PLOTTING):
                self.costs[stack["lines"]]["microseconds"] += round(stack["seconds"] * 1e6)
                self.spent += stack["seconds"]
        if self.spent > self.limit or time.process_time() > 4 * self.limit:
            self.finish("cut short")

    def finish(self, end: str) -> NoReturn:
        stacks = [{"lines": lines, **costs} for lines, costs in self.costs.items() if lines]
        Path(self.out).write_text(json.dumps({"end": end, "stacks": stacks}))
        os._exit(0)


def main() -> None:
    seconds, out, script = sys.argv[2:]
    meter: Any = Meter(float(seconds), out)
    runtime = importlib.import_module(RUNTIME)
    work.traffic = meter
    if RUNTIME == "cupy":
        work.watch_cupy(runtime)
        # A port converts at each call of a host library, as cuPyNumeric does by itself.
        runtime.ndarray.__array__ = lambda array, dtype=None, copy=None: array.get()
    else:
        work.watch_cupynumeric()
        thunk = sys.modules["cupynumeric._thunk.deferred"].DeferredArray
        replace_function(thunk, "__init__", meter.note_array)
        replace_function(runtime.ndarray, "__getitem__", attempt_indexing)
    run: Any = SimpleNamespace(
        backend=RUNTIME,
        plan={"emulated_gpus": 0},
        project_path=project_path,
        file=os.path.abspath,
        report=meter.report,
        has_kernels=False,
        sampled_probe_seconds=0.0,
    )
    swap = redirect.Redirection(run, run)
    swap._top = with_fallback(runtime, importlib.import_module("numpy"))
    replace_builtin(builtins, "__import__", swap)
    sys.argv = [script]
    sys.path[0] = os.path.dirname(os.path.abspath(script))
    sampler = profile._TimerSampler(run)
    end = "finished"
    try:
        runpy.run_path(os.path.abspath(script), run_name="__main__")
    except SystemExit:
        pass
    except Exception as error:
        end = f"failed: {error!r}"
    sampler.stop()
    meter.finish(end)


if __name__ == "__main__":
    main()
