"""Copies the arrays of one call between the host and a backend."""

from collections.abc import Callable
from typing import Any

from numlift_probe import transfers

_LONGEST_SEQUENCE = 1000


def mapped(value: Any, convert: Callable[[Any], Any], depth: int = 4) -> Any:
    """Through plain containers. One with nothing to convert stays the same object."""
    is_named = isinstance(value, tuple) and hasattr(type(value), "_make")
    if not depth or not (is_named or type(value) in (tuple, list, dict)):
        return convert(value)
    if len(value) > _LONGEST_SEQUENCE and not transfers.backend_of(next(iter(value))):
        return value
    members = list(value.values() if type(value) is dict else value)
    converted = [mapped(member, convert, depth - 1) for member in members]
    if all(new is old for new, old in zip(converted, members, strict=True)):
        return value
    if type(value) is dict:
        return dict(zip(value, converted, strict=True))
    return getattr(type(value), "_make", type(value))(converted)


class Copies:
    """The arrays that one call took across. What it writes to a copy must reach the original."""

    def __init__(self, backend: Any) -> None:
        self._backend = backend
        self._pairs: list[tuple[Any, Any, bytes]] = []  # with the bytes that both began with
        self._twins: dict[int, Any] = {}

    def __bool__(self) -> bool:
        return bool(self._pairs)

    def _pair(self, host: Any, device: Any) -> None:
        self._pairs.append((host, device, host.tobytes()))
        self._twins.update({id(host): device, id(device): host})

    def to_host(self, value: Any) -> Any:
        if not transfers.backend_of(value):
            return value
        if not value.ndim:
            return transfers.download(value)[()]
        if id(value) not in self._twins:
            self._pair(transfers.download(value), value)
        return self._twins[id(value)]

    def to_backend(self, value: Any) -> Any:
        if not transfers.can_upload(value) or not value.ndim:
            return value
        if id(value) not in self._twins:
            self._pair(value, self._backend.array(value))
        return self._twins[id(value)]

    def update_backend(self) -> None:
        for host, device, start in self._pairs:
            if host.tobytes() != start:
                transfers.overwrite(device, host)

    def update_host(self) -> None:
        for host, device, start in self._pairs:
            if (now := transfers.on_host(device)).tobytes() != start:
                host[...] = now
