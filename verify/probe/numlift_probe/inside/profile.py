"""Samples where the program spends its time, for `numlift check`.

A thread looks at the other threads' stacks, whenever they let go of the interpreter's lock. NumPy
does that during an operation on large arrays. Python itself does it only at a call or at the end
of a pass, so `a = b + c` on small ones would be charged to some later line, were no call added.
"""

import _thread
import ast
import atexit
import builtins
import collections
import os
import sys
from time import monotonic, sleep  # bound before the program, or the probe, can replace them
from types import FrameType

from numlift_probe import syntax
from numlift_probe.inside.run import Run
from numlift_probe.inside.trees import Tree

_PAUSE = "__numlift_pause__"
_INTERVAL = 0.001
# The sampler waits this long for the interpreter's lock. NumPy gives the lock up by itself, so a
# longer wait would charge the Python before an array operation to that operation.
_SWITCH_INTERVAL = 2e-5
# A pool's worker ends without running exit handlers.
_FLUSH_SECONDS = 0.05
# Importing is paid once, however large the problem.
_IMPORTING = ("importlib._bootstrap", "_frozen_importlib")
# Whoever is waited for is sampled too.
_WAITING = ("threading", "queue", "multiprocessing", "concurrent", "joblib")

# The project's lines from the innermost outwards, and the module that the innermost has called.
Stack = tuple[tuple[tuple[str, int], ...], str]


class _Sampler:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.start()

    def start(self) -> None:
        self._seconds: dict[Stack, float] = collections.defaultdict(float)
        self._samples: collections.Counter[Stack] = collections.Counter()
        self._lock = _thread.allocate_lock()
        self._stopped = False
        # Not through `threading`, where the program would see it and might wait for it.
        _thread.start_new_thread(self._keep_sampling, ())

    def _stack(self, frame: FrameType | None) -> Stack | None:
        lines: list[tuple[str, int]] = []
        library = ""
        while frame:
            if path := self._run.project_path(frame.f_code.co_filename):
                lines.append((path, frame.f_lineno or frame.f_code.co_firstlineno))
            elif not lines:
                name = str(frame.f_globals.get("__name__"))
                if name.startswith(_IMPORTING):
                    return None
                library = library if name.startswith("numlift_probe") else name
            frame = frame.f_back
        if not lines or library.startswith(_WAITING):
            return None
        return tuple(lines), library

    def _sample(self, seconds: float) -> None:
        frames = sys._current_frames()
        del frames[_thread.get_ident()]
        for frame in frames.values():
            if stack := self._stack(frame):
                self._seconds[stack] += seconds
                self._samples[stack] += 1

    def _keep_sampling(self) -> None:
        flushed = before = monotonic()
        while True:
            sleep(_INTERVAL)
            with self._lock:
                if self._stopped:
                    return
                self._sample(monotonic() - before)
                if before - flushed > _FLUSH_SECONDS:
                    self._flush()
                    flushed = before
            before = monotonic()

    def _flush(self) -> None:
        stacks = [
            {"lines": stack[0], "library": stack[1], "seconds": took, "count": self._samples[stack]}
            for stack, took in self._seconds.items()
        ]
        if stacks:
            self._run.report("profile", stacks=stacks)
        self._seconds.clear()
        self._samples.clear()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            self._flush()


def _may_compute(statement: ast.stmt) -> bool:
    kinds = ast.BinOp | ast.UnaryOp | ast.Compare | ast.Subscript
    return isinstance(statement, ast.AugAssign) or any(
        isinstance(node, kinds) for node in syntax.header_nodes(statement)
    )


def add_pauses(tree: Tree) -> None:
    """Ends each statement that may be array work with the quickest call there is."""
    for statement in filter(_may_compute, tree.statements):
        if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign):
            tree.add_after(statement, f"{_PAUSE}()")
        elif isinstance(statement, ast.Return) and statement.value:
            tree.wrap(statement.value, f"(__hole__, {_PAUSE}())[0]")


def install(run: Run) -> None:
    vars(builtins)[_PAUSE] = sys.gettrace
    sys.setswitchinterval(_SWITCH_INTERVAL)
    sampler = _Sampler(run)
    atexit.register(sampler.stop)
    os.register_at_fork(after_in_child=sampler.start)
