"""Compares an array that is on a GPU there, with the one that the partner run had in its place.

The two runs are separate processes, so the earlier one's array comes from its store. Which array
that is, is only a guess: the one that came at the same turn among those of its dtype and shape. A
wrong guess costs time and nothing else, since a result is filed under the digests of both arrays.
"""

import collections
import contextlib
import os
import pickle
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numlift_probe.transfers import paused, settled
from numlift_probe.values import Array, Leaf, json_line

if TYPE_CHECKING:
    from numlift_probe.plugin import Plugin

# Below this, starting cuBLAS and cuRAND costs more than the host's work.
LEAST_BYTES = 1 << 20
_CANARY = 5000
_SAMPLE = 4099


def measures_path(folder: str, before: Array, after: Array) -> str:
    """Where verify/judge/arrays.c looks for what the GPU found."""
    return f"{folder}/measured-{before.dtype}-{before.digest}-{after.digest}"


class DeviceArrays:
    """`folder` and `partner` are those of the two runs' stores. `plugin` may be None."""

    def __init__(
        self, plugin: str | None, folder: str, partner: str | None, report: Callable[..., None]
    ) -> None:
        self._path = plugin
        self._plugin: Plugin | None = None
        self._folder = folder
        self._partner = partner
        self._report = report
        self._turns: collections.Counter[str] = collections.Counter()
        self._trusted: set[str] = set()
        self._has_failed = False

    def _loaded(self) -> "Plugin":
        from numlift_probe.plugin import Plugin

        self._plugin = self._plugin or Plugin(str(self._path))
        return self._plugin

    def _takes(self, value: Any) -> bool:
        is_wanted = self._path and not self._has_failed and value.nbytes >= LEAST_BYTES
        return bool(is_wanted) and value.dtype.kind in "biufc"

    def _turn(self, value: Any) -> str:
        kind = "-".join(map(str, ("turn", value.dtype.name, *value.shape)))
        self._turns[kind] += 1
        return f"{kind}.{self._turns[kind]}"

    def _counterpart(self, turn: str) -> tuple[Array, Any] | None:
        if not self._partner:
            return None
        try:
            with open(f"{self._partner}/{turn}", "rb") as file:
                leaf = pickle.load(file)
            return leaf, sys.modules["numpy"].memmap(
                f"{self._partner}/{leaf.digest}", leaf.dtype, "r"
            )
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            return None

    def _earn_trust(self, plugin: "Plugin", values: Any) -> None:
        """A comparison that sees nothing would pass everything, so it must first find what was
        planted in a copy of the array's start."""
        if values.dtype.name in self._trusted:
            return
        start = values.reshape(-1)[:_CANARY]
        planted = start.get()
        places = [start.size // 3, start.size - 1]
        planted[places] = planted[places] == 0
        found = plugin.compare([(planted, start)])
        if (found["unequal"], found["first_unequal"]) != (len(places), places[0]):
            raise OSError("the CUDA plug-in missed a difference that was planted to test it")
        self._trusted.add(values.dtype.name)

    def _measure(self, expected: Any, value: Any) -> dict[str, float] | None:
        try:
            plugin = self._loaded()
            with paused:
                settled(value)
                values = value if value.flags.c_contiguous else value.copy(order="C")
                self._earn_trust(plugin, values)
            found = plugin.compare([(expected, values)])
        except MemoryError:
            return None
        except Exception as error:
            # The user's program goes on, and the host compares.
            self._has_failed = True
            self._report("gpu failure", cause=str(error))
            return None
        self._report("gpu compared")
        return found

    def _file(self, path: str, content: bytes) -> None:
        draft = f"{path}.{os.getpid()}"
        with contextlib.suppress(OSError):
            with open(draft, "wb") as file:
                file.write(content)
            os.replace(draft, path)

    def leaf(self, value: Any, from_host: Callable[[], Leaf]) -> Leaf:
        """`from_host` downloads the array and stores it, which an identical one is spared."""
        if not self._takes(value):
            return from_host()
        turn = self._turn(value)
        before, expected = self._counterpart(turn) or (None, None)
        found = self._measure(expected, value) if before else None
        if before and found and not found["unequal"]:
            return before
        after = from_host()
        if isinstance(after, Array):
            self._file(f"{self._folder}/{turn}", pickle.dumps(after))
            if before and found:
                measures = {name: str(number) for name, number in found.items()}
                self._file(measures_path(self._folder, before, after), json_line(measures))
        return after

    def perturb(self, values: Any, seed: int, size: float) -> bool:
        """Whether cuRAND did it. That is reported, since both sides must get the same noise."""
        is_known = values.dtype.name in ("float32", "float64", "complex64", "complex128")
        if not (self._takes(values) and is_known and values.flags.c_contiguous):
            return False
        numpy = sys.modules["numpy"]
        try:
            with paused:
                sample = settled(values).reshape(-1)[:: values.size // _SAMPLE + 1].get()
            sizes = numpy.abs(sample[numpy.isfinite(sample) & (sample != 0)])
            self._loaded().perturb(values, seed, size, numpy.median(sizes) if sizes.size else 1.0)
        except OSError:
            return False
        self._report("gpu noise", seed=seed)
        return True
