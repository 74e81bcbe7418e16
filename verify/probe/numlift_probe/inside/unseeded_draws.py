"""Keeps the unseeded draws of the two shared streams alike on both sides of a port.

Legate seeds `random` and `numpy.random` with a constant as it starts, and a port undoes that.
"""

import functools
import pickle
import sys
from collections.abc import Callable
from typing import Any

from numlift_probe.inside.patching import replace_function, when_imported


def _watch(random: Any, state: Callable[[], Any]) -> None:
    start = pickle.dumps(state())

    def seed(original: Any, *args: Any, **kwargs: Any) -> None:
        frame: Any = sys._getframe(2)
        if frame.f_globals.get("__name__") == "legate.core":
            # Where the program has seeded it first, a port does lose that seed, and that must show.
            if frame.f_code.co_name == "<module>" and pickle.dumps(state()) == start:
                return
            frame = frame.f_back
        if not frame.f_code.co_name.startswith("_unseed"):
            original(*args, **kwargs)

    replace_function(random, "seed", seed)


def install() -> None:
    when_imported("numpy.random", lambda m: _watch(m, functools.partial(m.get_state, legacy=False)))
    when_imported("random", lambda random: _watch(random, random.getstate))
