"""The draws of several GPUs, each filling its own tile from its own XORWOW subsequence.

Words become numbers as in cuRAND's device API, and those become draws as in cuPyNumeric.
"""

import functools
import math
import os
import subprocess
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from numlift_probe import nvidia

_STATE_BYTES = 24


class Service:
    """A conversation with `numlift`; see verify/reproducibility/draw_service.h."""

    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._forget()
        os.register_at_fork(after_in_child=self._forget)

    def _forget(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def ask(self, line: str, state: bytes, size: int) -> bytes:
        with self._lock:
            pipe = subprocess.PIPE
            self._process = self._process or subprocess.Popen(
                self._command, stdin=pipe, stdout=pipe
            )
            assert self._process.stdin and self._process.stdout
            self._process.stdin.write(os.fsencode(line) + b"\n" + state)
            self._process.stdin.flush()
            if (status := self._process.stdout.readline()) != b"ok\n":
                raise OSError(status.decode(errors="replace").strip())
            return self._process.stdout.read(size)


def _unit(words: Any, dtype: Any) -> Any:
    """In (0, 1]: from one word for a float32, and from two for a float64."""
    if dtype == np.float32:
        return words.astype(dtype) * dtype.type(2.0**-32) + dtype.type(2.0**-33)
    wide = words.astype(np.uint64)
    return (wide[::2] ^ (wide[1::2] << np.uint64(21))) * 2.0**-53 + 2.0**-54


class Subsequence:
    def __init__(self, service: Service, state: bytes) -> None:
        self._service = service
        self._state = state
        self._spare: dict[Any, Any] = {}  # by dtype, the unused half of a pair of normals

    def words(self, count: int) -> Any:
        data = self._service.ask(f"next {count}", self._state, 4 * count + _STATE_BYTES)
        self._state = data[-_STATE_BYTES:]
        return np.frombuffer(data, np.uint32, count)

    def _units(self, count: int, dtype: Any) -> Any:
        return _unit(self.words(count * dtype.itemsize // 4), dtype)

    def uniform(self, count: int, dtype: Any) -> Any:
        # The least of the float32 units would round to 1.
        return np.minimum(1 - self._units(count, dtype), np.nextafter(dtype.type(1), dtype.type(0)))

    def normal(self, count: int, dtype: Any) -> Any:
        spare = self._spare.get(dtype, np.empty(0, dtype))
        units = self._units((count - spare.size + 1) // 2 * 2, dtype)
        radius, angle = np.sqrt(-2 * np.log(units[::2])), 2 * math.pi * units[1::2]
        pairs = np.stack([radius * np.sin(angle), radius * np.cos(angle)], axis=1)
        values = np.concatenate([spare, pairs.ravel()])
        self._spare[dtype] = values[count:].copy()
        return values[:count]


def subsequences(service: Service, seed: int, count: int) -> list[Subsequence]:
    states = _states(service, seed % 2**64, count)
    starts = range(0, len(states), _STATE_BYTES)
    return [Subsequence(service, states[at : at + _STATE_BYTES]) for at in starts]


@functools.lru_cache(maxsize=256)
def _states(service: Service, seed: int, count: int) -> bytes:
    folders = ":".join(nvidia.folders())
    return service.ask(f"start {seed} {count} {folders}", b"", count * _STATE_BYTES)


def tiles(values: Any, count: int, axis: int) -> Iterator[Any]:
    """Views of at most `count` equal slabs, of which the last may be short."""
    length = values.shape[axis]
    step = max(1, -(-length // count))
    for start in range(0, length, step):
        yield values[(slice(None),) * axis + (slice(start, start + step),)]


def fill(out: Any, sources: list[Subsequence], kind: str) -> None:
    """With standard draws of that kind, split along the longest axis."""
    values = out if out.ndim else out.reshape(1)
    slabs = tiles(values, len(sources), int(np.argmax(values.shape)))
    for tile, source in zip(slabs, sources, strict=False):
        tile[...] = getattr(source, kind)(tile.size, out.dtype).reshape(tile.shape)
