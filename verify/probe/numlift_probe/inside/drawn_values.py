"""Shows every value that NumPy's generators give, so that two versions can be seen to have drawn
the very same numbers, however they grouped them."""

import functools
import numbers
import sys
import threading
from collections.abc import Callable
from typing import Any

from numlift_probe.inside.patching import replace_builtin

_NOT_DRAWS = ("seed", "get_state", "set_state", "spawn")


def look_alike(plain: type, members: dict[str, Any]) -> type:
    """A subclass of one of NumPy's compiled classes, fit to take its place in the module."""

    class LikePlain(type):
        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, plain)

    return LikePlain(plain.__name__, (plain,), {"__module__": plain.__module__, **members})


def _bytes_of(values: Any) -> bytes:
    numpy = sys.modules["numpy"]
    is_numeric = isinstance(values, numpy.ndarray | numbers.Number)
    return bytes(numpy.asarray(values).tobytes()) if is_numeric else repr(values).encode()


def _draws_of(cls: type) -> list[str]:
    public = (name for name in dir(cls) if name[0] != "_" and name not in _NOT_DRAWS)
    return [name for name in public if callable(getattr(cls, name))]


def intercept(random: Any, draw: Callable[..., Any]) -> None:
    """Has `draw` take every call of a generator's method, with that method and the generator
    first. `random` is NumPy's module."""

    def method(original: Any) -> Any:
        return functools.wraps(original)(lambda *args, **kwargs: draw(original, *args, **kwargs))

    def on_shared(original: Any, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(random.mtrand._rand, original.__name__)(*args, **kwargs)

    def default_rng(original: Any, seed: Any = None) -> Any:
        made = original(seed)
        return made if made is seed else random.Generator(made.bit_generator)

    for cls in (random.Generator, random.RandomState):
        methods = {name: method(getattr(cls, name)) for name in _draws_of(cls)}
        setattr(random, cls.__name__, look_alike(cls, methods))
        # For copies of a generator.
        setattr(random._pickle, cls.__name__, getattr(random, cls.__name__))
    # SciPy and scikit-learn draw from this object, and not through the module's functions.
    random.mtrand._rand = random.RandomState(random.mtrand._rand._bit_generator)
    for name in set(_draws_of(random.RandomState)).intersection(random.__all__):
        replace_builtin(random, name, on_shared)
    replace_builtin(random, "default_rng", default_rng)


def watch(random: Any, see: Callable[[bytes], None]) -> None:
    drawing: set[int] = set()  # threads, since one method may be written in terms of another

    def draw(original: Any, /, *args: Any, **kwargs: Any) -> Any:
        if (thread := threading.get_ident()) in drawing:
            return original(*args, **kwargs)
        drawing.add(thread)
        try:
            values = original(*args, **kwargs)
        finally:
            drawing.remove(thread)
        # A shuffle leaves its result in its argument.
        see(_bytes_of(kwargs.get("x", args and args[-1]) if values is None else values))
        return values

    intercept(random, draw)
