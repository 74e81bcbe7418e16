"""Gives two versions of a program the same draws, whichever generators each of them asks.

Every draw is made as written, and then its values are replaced by ones that depend only on its
number. It gets the next number, unless its generator stands where it stood for an earlier draw, as
after a second seeding. So the two versions agree only if they also repeat the same draws.
"""

import hashlib
import importlib
import math
import numbers
import sys
import threading
from typing import Any

from numlift_probe.inside.draw_twins import Twin, has_twin, twin_of
from numlift_probe.inside.drawn_values import intercept
from numlift_probe.inside.run import Run

_LISTED = 2000
_REMEMBERED = 1 << 20
_DIGESTS = 1 << 48
_HELPERS = ("_Random", "_InOrder", "_host_draw")


def _hash(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=16).digest(), "big")


def _is_helper(frame: Any) -> bool:
    name: str = getattr(frame.f_code, "co_qualname", frame.f_code.co_name)
    return name.startswith(_HELPERS)


class Numbering:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._generator: Any = None
        self._drawer = ""
        self._numbers: dict[tuple[str, object], int] = {}
        self._fresh = self._count = self._digest = 0
        self._listed: list[dict[str, Any]] = []
        self._is_unordered = False
        self.is_drawing = False  # one draw may be written in terms of others

    def place(self) -> str:
        frame: Any = sys._getframe()
        while frame and (not self._run.project_path(frame.f_code.co_filename) or _is_helper(frame)):
            frame = frame.f_back
        if not frame:
            return "outside the project"
        return f"{self._run.project_path(frame.f_code.co_filename)}:{frame.f_lineno}"

    def is_next_in_order(self) -> bool:
        """Which worker or thread makes which draw differs from run to run."""
        if not self._run.is_unordered and threading.current_thread() is threading.main_thread():
            return not self.is_drawing
        if not self._is_unordered:
            self._is_unordered = True
            self._run.report("unordered draws")
        return False

    def _number(self, family: str, position: object) -> tuple[int, bool]:
        if (drawer := self._run.test or self._run.name) != self._drawer:
            self._drawer, self._numbers, self._fresh = drawer, {}, 0
        if number := self._numbers.get((family, position)):
            return number, True
        self._fresh += 1
        if self._fresh <= _REMEMBERED:
            self._numbers[family, position] = self._fresh
        return self._fresh, False

    def note(
        self, family: str, shape: tuple[int, ...], position: object, bits: int
    ) -> tuple[int, bool]:
        """The draw's number, and whether it is a repeat. `position` stands for the state that its
        generator had, and `bits` is the width of its floats, if they are its own."""
        number, repeats = self._number(family, position)
        lengths = [int(length) for length in shape if length != 1]
        self._count += 1
        # A sum, since tests may be shared out between processes in any way.
        self._digest += _hash(self._drawer, self._fresh, number, family, lengths)
        if len(self._listed) < _LISTED:
            self._listed.append(
                {"place": self.place(), "number": number, "repeats": repeats, "family": family}
                | {"shape": str(tuple(lengths)), "size": math.prod(lengths), "bits": bits}
            )
        return number, repeats

    def generator_for(self, number: int | str) -> Any:
        if not self._generator:
            module = importlib.import_module("numpy.random._generator")
            self._generator = module.Generator(sys.modules["numpy.random"].PCG64(0))
        state = {"state": _hash(self._drawer, number), "inc": 1}
        rest = {"bit_generator": "PCG64", "has_uint32": 0, "uinteger": 0}
        self._generator.bit_generator.state = {"state": state, **rest}
        return self._generator

    def finish(self) -> None:
        if self._count:
            digest = self._digest % _DIGESTS
            self._run.report("numbered draws", count=self._count, digest=digest, first=self._listed)


def float_bits(twin: Twin, made: Any) -> int:
    dtype = getattr(made, "dtype", None)
    return (
        8 * dtype.itemsize if dtype is not None and dtype.kind == "f" and twin.is_elementwise else 0
    )


def _is_probes_own() -> bool:
    frame: Any = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").endswith(
        (".numbered_draws", ".drawn_values", ".patching")
    ):
        frame = frame.f_back
    return bool(frame and frame.f_globals.get("__name__", "").startswith("numlift_probe."))


def _in_place_of(made: Any, values: Any, given: list[Any]) -> Any:
    numpy = sys.modules["numpy"]
    if isinstance(made, numbers.Number):
        kind: Any = type(made)
        return kind(values)
    if not isinstance(made, numpy.ndarray):
        return values
    if any(made is argument for argument in given):
        made[...] = values
        return made
    return numpy.asarray(values, made.dtype)


def _rearrange(items: Any, values: Any) -> None:
    if isinstance(items, sys.modules["numpy"].ndarray):
        items[...] = values
    else:
        for place, value in enumerate(values):
            items[place] = value


def watch_host(numbering: Numbering, random: Any) -> None:
    """`random` is NumPy's module."""

    def draw(method: Any, generator: Any, /, *args: Any, **kwargs: Any) -> Any:
        name = method.__name__
        is_known = has_twin(name) or name == "bytes"
        if not is_known or _is_probes_own() or not numbering.is_next_in_order():
            return method(generator, *args, **kwargs)
        numbering.is_drawing = True
        try:
            # A port takes a seed for the device from these, which the original does not.
            if name == "bytes":
                return method(generator, *args, **kwargs)
            position = generator.random()
            made = None if name == "shuffle" else method(generator, *args, **kwargs)
            twin = twin_of(name, getattr(made, "shape", ()), args, kwargs)
            number, _ = numbering.note(twin.family, twin.shape, position, float_bits(twin, made))
            values = twin.make(numbering.generator_for(number))
        finally:
            numbering.is_drawing = False
        if name == "shuffle":
            return _rearrange(args[0] if args else kwargs["x"], values)
        return _in_place_of(made, values, [*args, *kwargs.values()])

    intercept(random, draw)
