"""Reaches the numbers in a call's arguments or its result, by path: `self.u`, `grid[0]`."""

import hashlib
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from numlift_probe.contents import attributes

Numbers = dict[str, Any]

_PART_LIMIT = 2000
_BYTE_LIMIT = 256 << 20
_DEPTH_LIMIT = 6
_SHORTEST_LISTED = 3


class TooLargeError(Exception):
    pass


def _is_numeric(value: Any) -> bool:
    is_numpy = type(value) is np.ndarray or issubclass(type(value), np.generic)
    return value.dtype.kind in "biufc" if is_numpy else type(value) in (bool, int, float, complex)


def _is_listed_array(value: Any) -> bool:
    if type(value) is not list or len(value) < _SHORTEST_LISTED:
        return False
    kinds = set(map(type, value))
    return len(kinds) == 1 and kinds <= {int, float, np.float64} and _is_numeric(np.array(value))


class Copy:
    """`values` anew, with each array copied and `changes` in place of what their paths held.

    `found` has the numbers that were there, and `numbers` those of the copy. An array that several
    paths lead to goes by the first, and stays one array. A library's objects are not copied.
    """

    def __init__(
        self, values: dict[str, Any], is_own: Callable[[type], bool], changes: Numbers | None = None
    ) -> None:
        self.found: Numbers = {}
        self.numbers: Numbers = {}
        self._others: dict[str, str] = {}
        self._is_own = is_own
        self._changes = changes or {}
        self._copies: dict[int, Any] = {}
        self._bytes = 0
        self.values = {name: self._copy(name, values[name], 0) for name in sorted(values)}

    def _number(self, path: str, value: Any) -> Any:
        self._bytes += getattr(value, "nbytes", 0)
        if self._bytes > _BYTE_LIMIT:
            raise TooLargeError
        self.found[path] = value
        value = self._changes.get(path, value)
        self.numbers[path] = value.copy("K") if type(value) is np.ndarray else value
        return self.numbers[path]

    def _object(self, path: str, value: Any, depth: int) -> Any:
        cls: Any = type(value)
        is_plain = cls.__new__ is object.__new__ and not hasattr(cls, "__del__")
        if cls is not types.SimpleNamespace and not (is_plain and self._is_own(cls)):
            self._others[path] = value if cls is str else cls.__name__
            return value
        twin = self._copies[id(value)] = cls.__new__(cls)
        for name, held in attributes(value).items():
            object.__setattr__(twin, name, self._copy(f"{path}.{name}", held, depth))
        return twin

    def _copy(self, path: str, value: Any, depth: int) -> Any:
        if len(self.found) + len(self._others) > _PART_LIMIT or depth > _DEPTH_LIMIT:
            raise TooLargeError
        if id(value) in self._copies:
            return self._copies[id(value)]
        cls = type(value)
        if _is_numeric(value):
            twin = self._number(path, value)
        elif _is_listed_array(value):
            twin = self._number(path, np.array(value)).tolist()
        elif cls is dict:
            twin = {k: self._copy(f"{path}[{k!r}]", v, depth + 1) for k, v in list(value.items())}
        elif cls in (list, tuple) or (issubclass(cls, tuple) and hasattr(cls, "_make")):
            members = (self._copy(f"{path}[{i}]", v, depth + 1) for i, v in enumerate(value))
            twin = getattr(cls, "_make", cls)(members)
        else:
            return self._object(path, value, depth + 1)
        if cls in (np.ndarray, list, dict):
            self._copies[id(value)] = twin
        return twin

    def digest(self) -> str:
        """The same on both sides, even after changed code that only rounds in another way."""
        digest = hashlib.sha256(repr(sorted(self._others.items())).encode(errors="replace"))
        for path, number in sorted(self.numbers.items()):
            values = np.asarray(number)
            digest.update(f"{path} {values.dtype} {values.shape}".encode(errors="replace"))
            if values.dtype.kind in "fc":
                with np.errstate(all="ignore"):
                    largest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
                    digest.update(f"{largest:.7e}".encode())
                    # Not a power of two, or exact fractions would sit on the edges of the steps.
                    values = np.round((values / largest).astype(complex) * 12345.6789) + 0
            digest.update(repr(number).encode() if values.dtype.hasobject else values.tobytes())
        return digest.hexdigest()
