"""Which arrays have had their noise. A port's copies of an array count as that array."""

import sys
import weakref
from typing import Any

from numlift_probe.inside.helpers import BACKEND_MODULES
from numlift_probe.inside.patching import replace_function


class Identities:
    def __init__(self) -> None:
        # A weak reference to each array, and the parts of it that have been visited.
        self._arrays: list[tuple[Any, list[object]]] = []
        self._followed: list[type] = []

    def _parts_of(self, array: Any) -> list[object]:
        self._arrays = [known for known in self._arrays if known[0]() is not None]
        for known, parts in self._arrays:
            if known() is array:
                return parts
        self._arrays.append((weakref.ref(array), []))
        return self._arrays[-1][1]

    def _pair(self, original: Any, twins: Any, one: Any, other: Any) -> None:
        original(twins, one, other)
        if hasattr(one, "shape"):
            shared, theirs = self._parts_of(one), self._parts_of(other)
            shared.extend(part for part in theirs if part not in shared)
            self._arrays = [(a, shared if parts is theirs else parts) for a, parts in self._arrays]

    def _follow_adapters(self) -> None:
        for name, module in list(sys.modules.items()):
            is_backend = f"{name.rpartition('.')[2]}.py" in BACKEND_MODULES
            twins = vars(module).get("_Twins") if is_backend else None
            if twins and twins not in self._followed:
                self._followed.append(twins)
                replace_function(twins, "pair", self._pair)
                twins()  # it pairs those that have crossed already

    def is_first_visit(self, array: Any, part: object = None) -> bool:
        self._follow_adapters()
        parts = self._parts_of(array)
        if part in parts:
            return False
        parts.append(part)
        return True
