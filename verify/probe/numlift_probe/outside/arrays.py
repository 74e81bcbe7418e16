"""Compares two arrays of one shape and dtype. numlift's kernels read them from disk, unless what a
GPU measured during the run settles the matter."""

import contextlib
import json
import math
import os
import subprocess
from typing import Any

import numpy as np

from numlift_probe.device import measures_path
from numlift_probe.outside import picture
from numlift_probe.outside.tolerance import (
    Errors,
    Match,
    Mismatch,
    Tolerance,
    changed,
    typical_size,
)
from numlift_probe.paths import from_system, to_system
from numlift_probe.values import Array

_SAMPLE = 4099
_COPY_ELEMENTS = 1 << 20


class Kernels:
    """A conversation with `numlift`; see verify/array_service.h."""

    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        self._service = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1)

    def ask(self, **request: object) -> dict[str, float]:
        assert self._service.stdin and self._service.stdout
        self._service.stdin.write(json.dumps(request) + "\n")
        answer = json.loads(self._service.stdout.readline())
        if "error" in answer:
            raise OSError(answer["error"])
        return {name: float(value) for name, value in answer.items()}


def _as_element(dtype: Any) -> tuple[str, int]:
    """A type that the kernels have, and how many of those make one element."""
    if dtype.char in "gG":
        return "longdouble", 1 + (dtype.char == "G")
    if dtype.kind in "biufc":
        return dtype.name, 1
    return ("int64", 1) if dtype.kind in "mM" else ("uint8", dtype.itemsize)


def _limits(old: Any, leaf: Array, tolerance: Tolerance) -> tuple[float, float]:
    """rtol and atol."""
    precision = leaf.listed_as or old.dtype.name
    sample = old[:: old.size // _SAMPLE + 1]
    typical = typical_size(np.abs(sample).astype(float).tolist()) if old.dtype.kind in "fc" else 0
    return tolerance.relative(precision, old.size), tolerance.absolute(precision, old.size, typical)


class Arrays:
    """Those that runs saved in `folders`. Anything that this writes goes in the first."""

    def __init__(self, folders: list[str], service: list[str]) -> None:
        self._folders = folders
        self._service = service
        self._kernels: Kernels | None = None

    def load(self, leaf: Array) -> Any:
        """The elements in C order, mapped from their file; None when there was no room for them."""
        if leaf.inline is not None:
            return np.frombuffer(leaf.inline, leaf.dtype)
        name, *numbers = leaf.digest.split("\0")
        offset, *strides = map(int, numbers or ["0"])
        for path in (os.path.join(folder, to_system(name)) for folder in self._folders):
            if os.path.exists(path) and strides:
                file = np.memmap(path, "u1", "r")
                return np.ndarray(leaf.shape, leaf.dtype, file, offset, strides).flatten()
            if os.path.exists(path):
                return np.memmap(path, leaf.dtype, "r", offset, math.prod(leaf.shape))
        return None

    def hold_durations(self, usual: Array, wild: Array) -> bool:
        """Going by what a fast clock did to them."""
        a, b = self.load(usual), self.load(wild)
        if a is None or b is None or a.shape != b.shape or a.dtype.kind != "f":
            return False
        return bool(np.all((b == a) | ((a >= 0) & (b > a + 1e-3) & (b > 5 * a))))

    def _on_disk(self, values: Any, name: str) -> dict[str, object]:
        if isinstance(values, np.memmap) and values.dtype.isnative:
            return {"path": from_system(str(values.filename)), "offset": values.offset}
        path = os.path.join(self._folders[0], name)
        with open(path, "wb") as file:
            for start in range(0, values.size, _COPY_ELEMENTS):
                piece = values[start : start + _COPY_ELEMENTS]
                file.write(piece.astype(piece.dtype.newbyteorder("=")).tobytes())
        return {"path": path}

    def _measure(self, old: Any, new: Any, rtol: float, atol: float) -> dict[str, float]:
        self._kernels = self._kernels or Kernels(self._service)
        element, parts = _as_element(old.dtype)
        return self._kernels.ask(
            dtype=element,
            shape=[old.size * parts],
            expected=self._on_disk(old, "expected"),
            actual=self._on_disk(new, "actual"),
            rtol=rtol,
            atol=atol,
        )

    def _close_on_gpu(self, before: Array, after: Array, rtol: float, atol: float) -> Errors | None:
        """The GPU knew no tolerance, but its largest errors can show every element to be within."""
        if "\0" in before.digest + after.digest:  # in a file of the program's own
            return None
        for path in (measures_path(folder, before, after) for folder in self._folders):
            with contextlib.suppress(OSError), open(path) as file:
                found = json.load(file)
                is_within = found["rtol_needed"] < rtol * (1 - 1e-9) or found["absolute"] <= atol
                if is_within and not found["misplaced"]:
                    return Errors(*(found[name] for name in Errors._fields))
        return None

    def compare(self, before: Array, after: Array, tolerance: Tolerance) -> Mismatch | None:
        old, new = self.load(before), self.load(after)
        is_float = np.dtype(before.dtype).kind in "fc"
        rtol, atol = (0.0, 0.0) if old is None else _limits(old, before, tolerance)
        may_round = is_float and not tolerance.exact
        if may_round and (measured := self._close_on_gpu(before, after, rtol, atol)):
            return Mismatch(Match.CLOSE, errors=measured, rtol_used=rtol)
        if old is None or new is None:
            size = math.prod(before.shape) * np.dtype(before.dtype).itemsize / 1e6
            detail = (
                f"has other bits, and at {size:,.0f} MB it was over the cap on snapshots: "
                "raise --max-snapshots, or shorten the RUN with --set"
            )
            return Mismatch(Match.DIFFERENT if tolerance.exact else Match.UNKNOWN, detail)
        found = self._measure(old, new, rtol, atol)
        errors = Errors(*(found[name] for name in Errors._fields))
        counted = "unequal" if tolerance.exact else "mismatch"
        count = int(found["unequal" if tolerance.exact else "mismatches"])
        if not count:
            return (
                Mismatch(Match.CLOSE, errors=errors, rtol_used=rtol) if found["unequal"] else None
            )
        parts = _as_element(old.dtype)[1]
        first = int(found[f"first_{counted}"]) // parts
        index = ", ".join(map(str, np.unravel_index(first, before.shape)))
        limits = (rtol, atol) if may_round else (0.0, 0.0)
        return changed(str(old[first]), str(new[first]))._replace(
            position=f"[{index}]" if index else "",
            errors=errors if is_float and not found["misplaced"] else None,
            rtol_needed=found["rtol_needed"],
            differing=count if parts == 1 else 0,
            elements=old.size if parts == 1 else 0,
            draw=lambda: picture.draw(old, new, before.shape, first, *limits),
        )
