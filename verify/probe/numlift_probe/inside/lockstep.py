"""Two copies of the process run on side by side. The control passes on each output that the judge
compares, and the other, which is disturbed, ends at the first of its own that departs from that."""

import contextlib
import os
import pickle
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, NoReturn

from numlift_probe.inside.forks import Inside
from numlift_probe.snapshot import Snapshot, Store
from numlift_probe.values import Array, Leaf, Leaves, Record, Scalar, Text

# How a disturbed copy ends.
SHOWN, UNMOVED, BLANK, CRASHED = "shown", "unmoved", "blank", "crashed"

_SLOW_LOOP = 0.025  # seconds
_LARGEST_ARRAY = 1 << 28
_FLOAT32_DIGITS = 9
_NUMBER = re.compile(r"(-?\d+\.\d*(?:[eE][-+]?\d+)?)")
# How the formats start that hold the time of writing.
_DATED = (b"\x1f\x8b", b"%PDF", b"%!PS", b"<?xml", b"MATLAB", b"\x89PNG")

_processor_time = time.process_time


class _Inline(Store):
    def put(self, parts: Callable[[], Any], size: int) -> tuple[str, bytes | None]:
        return "", b"".join(parts()) if size <= _LARGEST_ARRAY else None


def _content(path: str) -> bytes:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return file.read(_LARGEST_ARRAY)
    return b""


def _dtype_of_printed(number: str) -> str:
    """The narrowest that may have printed it."""
    digits = number.lower().partition("e")[0].replace(".", "").lstrip("-0")
    return "float32" if len(digits) <= _FLOAT32_DIGITS else "float64"


class _Copy:
    """The plan's witnesses are the outputs that were compared: see verify/judge/witnesses.h."""

    def __init__(self, inside: Inside, plan: dict[str, Any], is_pooled: bool) -> None:
        self._inside = inside
        self._plan = plan
        self._is_pooled = is_pooled
        self._printed = len(_content(inside.stdout))
        self._passes: Counter[int] = Counter()

    def _output(self, name: str, leaves: Leaves) -> None:
        raise NotImplementedError

    def _end(self) -> NoReturn:
        raise NotImplementedError

    def see(self, record: Record, value: object, is_own: Callable[[type], bool]) -> None:
        name = f"{record.kind} {record.owner} {record.name}"
        if (left_out := self._plan["witnesses"]["records"].get(name)) is not None:
            leaves = Snapshot(value, _Inline("", 0), is_own).leaves
            self._output(name, {at: leaf for at, leaf in leaves.items() if at not in left_out})
        # What follows a worker's call is the pool's own code, whose locks the program shares.
        if self._is_pooled and record.kind == "call":
            self._end()

    def finish(self, passes: list[int]) -> NoReturn:
        """A change to when a loop ends is meant to leave the results, and shows in the passes."""
        self._output("passes", {"": Text(repr(passes))})
        if self._plan["witnesses"]["stdout"]:
            with contextlib.suppress(Exception):
                sys.stdout.flush()
            printed = _content(self._inside.stdout)[self._printed :]
            self._output("stdout", {"": Text(printed.decode("latin-1"))})
        for path in list(self._inside.files.values()) if self._plan["witnesses"]["files"] else ():
            if not (content := _content(path)).startswith(_DATED):
                self._output("file", {"": Text(content.decode("latin-1"))})
        self._end()


class Control(_Copy):
    """It cuts slow loops short, since a few passes show as well as many where a value goes."""

    def __init__(self, inside: Inside, plan: dict[str, Any], is_pooled: bool, pipe: int) -> None:
        super().__init__(inside, plan, is_pooled)
        self._pipe = os.fdopen(pipe, "wb")
        self._start = _processor_time()
        self._starts: dict[int, float | None] = {}

    def _send(self, *message: object) -> None:
        try:
            pickle.dump(message, self._pipe)
            self._pipe.flush()
        except OSError:
            self._inside.end()

    def _output(self, name: str, leaves: Leaves) -> None:
        self._send(name, leaves)

    def _end(self) -> NoReturn:
        self._send("end", {})
        self._inside.end()

    def begin_loop(self, loop: int) -> None:
        self._starts[loop] = None

    def cuts(self, loop: int) -> bool:
        self._passes[loop] += 1
        start = self._starts.get(loop, self._start)
        if start is None:
            self._starts[loop] = _processor_time()
        elif _processor_time() - start > _SLOW_LOOP:
            self._send("cut", (loop, self._passes[loop]))
            return True
        return False

    def fail(self, error: BaseException | None) -> None:
        self._inside.end()


class Disturbed(_Copy):
    def __init__(
        self,
        inside: Inside,
        plan: dict[str, Any],
        is_pooled: bool,
        pipe: int,
        has_acted: Callable[[], bool],
    ) -> None:
        super().__init__(inside, plan, is_pooled)
        self._pipe = os.fdopen(pipe, "rb")
        self._has_acted = has_acted
        self._next: tuple[str, Any] | None = None

    def _peek(self) -> tuple[str, Any]:
        try:
            self._next = self._next or pickle.load(self._pipe)
        except (EOFError, pickle.UnpicklingError):
            self._inside.end()
        return self._next

    def _answer(self, answer: str) -> NoReturn:
        self._inside.end((answer if self._has_acted() else BLANK).encode())

    def _floats_moved(self, old: Any, new: Any, dtype: str) -> bool:
        """By more than any tolerance would allow. A whole run decides the close cases."""
        import numpy

        old, new = numpy.asarray(old), numpy.asarray(new)
        finite = numpy.isfinite(old)
        with numpy.errstate(all="ignore"):
            # The judge gives what was widened from a float32 that type's tolerance.
            if dtype == "float64" and all((v == v.astype("f"))[finite].all() for v in (old, new)):
                dtype = "float32"
            share = max(float(numpy.finfo(dtype).eps) ** 0.6, 2 * self._plan["rtol"])
            limit = share * abs(old).max(where=finite, initial=0) + 2 * self._plan["atol"]
            return bool((finite & ~(abs(new - old) <= limit)).any())

    def _text_moved(self, old: str, new: str) -> bool:
        before, after = _NUMBER.split(old), _NUMBER.split(new)
        pairs = zip(before[1::2], after[1::2], strict=False)
        numbers = ((float(a), float(b), _dtype_of_printed(a)) for a, b in pairs if a != b)
        # NumPy pads a number whose last digit happens to be zero.
        words = [[part.split() for part in parts[::2]] for parts in (before, after)]
        return words[0] != words[1] or any(self._floats_moved(*n) for n in numbers)

    def _moved(self, old: Leaf, new: Leaf | None) -> bool:
        if old == new:
            return False
        if isinstance(old, Text) and isinstance(new, Text):
            return self._text_moved(old.value, new.value)
        if not isinstance(old, Scalar | Array) or not isinstance(new, Scalar | Array):
            return True
        if old.dtype != new.dtype:
            self._answer(CRASHED)  # an integer was made a float, which no mistake in it would do
        is_float = old.dtype.startswith(("float", "complex"))
        if is_float and isinstance(old, Scalar) and isinstance(new, Scalar):
            return self._floats_moved(old.value, new.value, old.dtype)
        if (
            is_float
            and isinstance(old, Array)
            and isinstance(new, Array)
            and old.shape == new.shape
        ):
            read = sys.modules["numpy"].frombuffer
            before, after = (read(leaf.inline or b"", leaf.dtype) for leaf in (old, new))
            return self._floats_moved(before, after, old.dtype)
        return True

    def _output(self, name: str, leaves: Leaves) -> None:
        while self._peek()[0] == "cut":
            self._next = None
        (expected, control), self._next = self._peek(), None
        try:
            moved = name != expected or any(
                self._moved(v, leaves.get(k)) for k, v in control.items()
            )
        except ImportError:
            self._inside.end()
        if moved:
            # A call's exception is on its way while its outcome is saved.
            if error := sys.exc_info()[1]:
                self.fail(error)
            self._answer(SHOWN)

    def _end(self) -> NoReturn:
        self._output("end", {})
        self._answer(UNMOVED)

    def begin_loop(self, loop: int) -> None:
        pass

    def cuts(self, loop: int) -> bool:
        self._passes[loop] += 1
        is_cut = self._peek() == ("cut", (loop, self._passes[loop]))
        if is_cut:
            self._next = None
        return is_cut

    def fail(self, error: BaseException | None) -> None:
        """A wrong type or shape proves little. An assertion of the program's own is a test."""
        self._answer(SHOWN if isinstance(error, AssertionError) else CRASHED)
