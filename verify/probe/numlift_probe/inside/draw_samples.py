"""Sets what a device has drawn against NumPy's draws for the same parameters, call site by call
site. verify/reproducibility/draw_tests.c decides whether the two are further apart than chance."""

import math
import sys
from typing import Any

from numlift_probe.inside.draw_twins import Twin

PER_DRAW = 1 << 16
_PER_SITE = 1 << 18
_WATCHED = 32


def _distance(first: Any, second: Any) -> float:
    """Kolmogorov and Smirnov's, between two samples of one size."""
    numpy = sys.modules["numpy"]
    first, second = numpy.sort(first), numpy.sort(second)
    both = numpy.concatenate([first, second])
    gaps = first.searchsorted(both, "right") - second.searchsorted(both, "right")
    return float(abs(gaps).max() / len(first))


def _recurrences(values: Any) -> int:
    """How often the first few come again."""
    head = sys.modules["numpy"].sort(values[:_WATCHED])
    rest = values[_WATCHED:]
    return int((head.take(head.searchsorted(rest), mode="clip") == rest).sum())


def _independent(twin: Twin, values: Any) -> Any:
    """One number of each vector or row."""
    return values.reshape(math.prod(twin.shape), -1)[:, 0]


def _pairs(values: Any) -> Any:
    pairs = values[: len(values) // 2 * 2].reshape(-1, 2)
    return pairs[:: -(-len(values) // PER_DRAW)].astype(float)


class Sample:
    def __init__(self) -> None:
        self._device: list[Any] = []
        self._host: list[Any] = []
        self._count = 0
        self._recurs = False

    @property
    def is_full(self) -> bool:
        return self._count >= _PER_SITE

    def add(self, twin: Twin, device: Any, host: Any) -> None:
        if math.prod(twin.shape) < 2 or not device.size or device.dtype.kind not in "biuf":
            return
        device, host = _independent(twin, device), _independent(twin, host)
        # Processors that share a stream fill their tiles with the same, well distributed, numbers.
        if not self._count and twin.is_elementwise and device.dtype.kind == "f":
            self._recurs = _recurrences(device) >= _WATCHED and not _recurrences(host)
        self._device.append(_pairs(device))
        self._host.append(_pairs(host))
        self._count += self._device[-1].size

    def summary(self) -> dict[str, Any]:
        """The steps between neighbours show an order that the values alone would not."""
        numpy = sys.modules["numpy"]
        if not self._count:
            return {"count": 0}
        device, host = numpy.concatenate(self._device), numpy.concatenate(self._host)
        with numpy.errstate(invalid="ignore", over="ignore"):
            steps = _distance(numpy.diff(device).ravel(), numpy.diff(host).ravel())
        values = _distance(device.ravel(), host.ravel())
        return {"count": self._count, "values": values, "steps": steps, "recurs": self._recurs}
