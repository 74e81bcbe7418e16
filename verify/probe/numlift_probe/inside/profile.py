"""Samples where the program spends its time.

For `check`, a thread looks at the other threads' stacks, whenever they let go of the interpreter's
lock. That would disturb a run that is compared, and favours the calls that give the lock up. So
where versions are set against each other, a timer interrupts the main thread instead. Only a run
that is made for its times then follows the other threads too.

Python allows either only at a call or at the end of a pass, so `a = b + c` on small arrays would be
charged to some later line, were no call added.
"""

import _thread
import ast
import atexit
import builtins
import collections
import contextlib
import functools
import os
import signal
import sys
import threading
from time import monotonic, process_time, sleep, thread_time  # before anyone can replace them
from types import CodeType, FrameType
from typing import Any

from numlift_probe import syntax
from numlift_probe.inside.patching import replace_function
from numlift_probe.inside.run import Run
from numlift_probe.inside.thread_timer import ThreadTimer
from numlift_probe.inside.trees import Tree

_PAUSE = "__numlift_pause__"
_INTERVAL = 0.001
_SIGNAL = signal.SIGURG  # which does nothing if the program takes the handler away
# The sampler waits this long for the interpreter's lock. NumPy gives the lock up by itself, so a
# longer wait would charge the Python before an array operation to that operation.
_SWITCH_INTERVAL = 2e-5
# A pool's worker ends without running exit handlers.
_FLUSH_SECONDS = 0.05
# Importing is paid once, however large the problem.
_IMPORTING = ("importlib._bootstrap", "_frozen_importlib")
# Whoever is waited for is sampled too.
_WAITING = ("threading", "queue", "multiprocessing", "concurrent", "joblib")
_PROBE = "numlift_probe"
# Through it, the program calls the library functions that the probe has replaced.
_STAND_INS = "numlift_probe.inside.patching"

# The project's lines from the innermost outwards, and the module that the innermost has called.
Stack = tuple[tuple[tuple[str, int], ...], str]


@functools.cache
def _line_before(code: CodeType, offset: int) -> int:
    """The jump that ends a pass has no line of its own where several paths meet at it."""
    lines = [line for start, _, line in code.co_lines() if line and start <= offset]
    return lines[-1] if lines else code.co_firstlineno


class _Sampler:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.start()
        atexit.register(self.stop)
        os.register_at_fork(after_in_child=self.start)

    def start(self) -> None:
        self._seconds: dict[Stack, float] = collections.defaultdict(float)
        self._samples: collections.Counter[Stack] = collections.Counter()
        self._flushed = monotonic()
        self._stopped = False

    def stop(self) -> None:
        self._stopped = True
        self._flush()

    def _stack(self, frame: FrameType | None) -> Stack | None:
        lines: list[tuple[str, int]] = []
        called: list[str] = []
        while frame:
            if path := self._run.project_path(frame.f_code.co_filename):
                lines.append((path, frame.f_lineno or _line_before(frame.f_code, frame.f_lasti)))
            elif not lines:
                called.append(str(frame.f_globals.get("__name__")))
            frame = frame.f_back
        if lines and self._run.has_kernels and any(name.startswith("numba.") for name in called):
            return tuple(lines), "numba"
        if not lines or any(name.startswith(_IMPORTING) for name in called):
            return None
        if called and called[-1].startswith(_PROBE) and called[-1] != _STAND_INS:
            return tuple(lines), _PROBE
        library = next((name for name in reversed(called) if not name.startswith(_PROBE)), "")
        return None if library.startswith(_WAITING) else (tuple(lines), library)

    def _charge(self, stack: Stack, seconds: float) -> None:
        if stack[1] == _PROBE:
            self._run.sampled_probe_seconds += seconds
            return
        self._seconds[stack] += seconds
        self._samples[stack] += 1
        if monotonic() - self._flushed > _FLUSH_SECONDS:
            self._flush()

    def _flush(self) -> None:
        stacks = [
            {"lines": stack[0], "library": stack[1], "seconds": took, "count": self._samples[stack]}
            for stack, took in self._seconds.items()
        ]
        if stacks:
            self._run.report("profile", stacks=stacks)
        self._seconds.clear()
        self._samples.clear()
        self._flushed = monotonic()


class _ThreadSampler(_Sampler):
    def start(self) -> None:
        super().start()
        sys.setswitchinterval(_SWITCH_INTERVAL)
        self._lock = _thread.allocate_lock()
        # Not through `threading`, where the program would see it and might wait for it.
        _thread.start_new_thread(self._keep_sampling, ())

    def stop(self) -> None:
        with self._lock:
            super().stop()

    def _sample(self, elapsed: float, computed: float) -> None:
        frames = sys._current_frames()
        del frames[_thread.get_ident()]
        has_timer = self._run.plan["is_sampled"]
        if has_timer:
            frames.pop(threading.main_thread().ident or 0, None)
        stacks = list(filter(None, map(self._stack, frames.values())))
        if stacks and has_timer:
            elapsed = min(elapsed, max(computed, 0) / len(stacks))
        for stack in stacks:
            self._charge(stack, elapsed)

    def _keep_sampling(self) -> None:
        others = process_time() - thread_time()
        while True:
            before = monotonic()
            sleep(_INTERVAL)
            with self._lock:
                if self._stopped:
                    return
                earlier, others = others, process_time() - thread_time()
                self._sample(monotonic() - before, others - earlier)


class _TimerSampler(_Sampler):
    def start(self) -> None:
        super().start()
        with contextlib.suppress(OSError):
            self._timer = ThreadTimer(_SIGNAL, _INTERVAL)
            signal.signal(_SIGNAL, self._interrupt)
            signal.siginterrupt(_SIGNAL, False)
            self._wind()

    def _wind(self) -> None:
        """Each time anew, so that a long call of a library is interrupted once at most."""
        self._wound = thread_time()
        self._timer.wind()

    def _interrupt(self, _signal: int, frame: FrameType | None) -> None:
        if self._stopped:
            return
        now = thread_time()
        if stack := self._stack(frame):
            self._charge(stack, now - self._wound)
        self._run.sampled_probe_seconds += thread_time() - now
        self._wind()


def _may_compute(statement: ast.stmt) -> bool:
    kinds = ast.BinOp | ast.UnaryOp | ast.Compare | ast.Subscript
    return isinstance(statement, ast.AugAssign) or any(
        isinstance(node, kinds) for node in syntax.header_nodes(statement)
    )


def _is_timed(path: str, statement: ast.stmt, probes: dict[str, Any]) -> bool:
    """A call adds to the time of a Python loop, so where two versions are to be compared, only the
    changed statements get one."""
    if "changed" in probes:
        return any(p == path and a <= statement.lineno <= b for p, a, b in probes["changed"])
    return "profile" in probes or syntax.mark_of(path, statement) in probes.get("marks", ())


def add_pauses(tree: Tree, probes: dict[str, Any]) -> None:
    """Ends each statement that may be array work with the quickest call there is."""
    for statement in tree.statements:
        if not _is_timed(tree.path, statement, probes) or not _may_compute(statement):
            continue
        if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign):
            tree.add_after(statement, f"{_PAUSE}()")
        elif isinstance(statement, ast.Return) and statement.value:
            tree.wrap(statement.value, f"(__hole__, {_PAUSE}())[0]")


def install(run: Run) -> None:
    vars(builtins)[_PAUSE] = sys.gettrace
    if not run.plan["is_sampled"]:
        _ThreadSampler(run)
        return
    _TimerSampler(run)
    follow_threads = functools.cache(lambda: _ThreadSampler(run))

    def start(original: Any, thread: threading.Thread) -> None:
        follow_threads()
        original(thread)

    if "changed" in run.probes:
        replace_function(threading.Thread, "start", start)
