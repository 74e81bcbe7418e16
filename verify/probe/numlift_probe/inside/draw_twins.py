"""Spells any draw, of NumPy's or of a device's, as one on NumPy's `Generator`.

From one state, the twins of `normal(m, s, n)` and of `m + s * randn(n)` give the same numbers. So
do those of a shuffle and of the sort by uniform keys that a port makes of it.
"""

import numbers
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

Shape = tuple[int, ...]

# Their arguments only describe the result.
_STANDARD = {
    "random": "random",
    "random_sample": "random",
    "rand": "random",
    "standard_normal": "standard_normal",
    "randn": "standard_normal",
    "standard_exponential": "standard_exponential",
}
_VECTORS = ("dirichlet", "multinomial", "multivariate_normal", "multivariate_hypergeometric")


class Twin(NamedTuple):
    family: str  # two draws of one family and shape are made of the same standard values
    shape: Shape  # of those values, or of the vectors drawn
    make: Callable[[Any], Any]  # given a generator
    is_elementwise: bool = False  # or else it picks from an array, or draws vectors


def _integers(
    shape: Shape,
    low: Any,
    high: Any = None,
    size: Any = None,
    dtype: Any = int,
    endpoint: Any = False,
) -> Twin:
    numpy = sys.modules["numpy"]
    widest = numpy.uint64 if numpy.dtype(dtype) == numpy.uint64 else numpy.int64
    return Twin("integers", shape, lambda g: g.integers(low, high, size, widest, endpoint), True)


def _permutation(_shape: Shape, x: Any, axis: int = 0) -> Twin:
    numpy = sys.modules["numpy"]
    items = numpy.arange(x) if isinstance(x, numbers.Integral) else numpy.asarray(x)
    count = items.shape[axis]
    return Twin("uniform", (count,), lambda g: items.take(g.random(count).argsort(), axis))


def _shuffle(shape: Shape, x: Any, axis: int = 0) -> Twin:
    if isinstance(x, sys.modules["numpy"].ndarray):
        return _permutation(shape, x, axis)
    return Twin("uniform", (len(x),), lambda g: [x[i] for i in g.random(len(x)).argsort().tolist()])


def _choice(
    _shape: Shape,
    a: Any,
    size: Any = None,
    replace: Any = True,
    p: Any = None,
    *rest: Any,
    **named: Any,
) -> Twin:
    family = ("integers" if p is None else "uniform") if replace else "sample"
    shape = () if size is None else tuple(map(int, sys.modules["numpy"].ravel(size)))
    return Twin(family, shape, lambda g: g.choice(a, size, replace, p, *rest, **named))


def _standard_gamma(size: Shape, /, shape: Any, *_rest: Any, **_named: Any) -> Twin:
    return Twin("gamma", size, lambda g: g.standard_gamma(shape, size), True)


_SPECIAL: dict[str, Callable[..., Twin]] = {
    "integers": _integers,
    "randint": _integers,
    "permutation": _permutation,
    "shuffle": _shuffle,
    "choice": _choice,
    "standard_gamma": _standard_gamma,
}


def has_twin(name: str) -> bool:
    is_modern = hasattr(sys.modules["numpy.random"].Generator, name)
    return name in _STANDARD or name in _SPECIAL or (is_modern and name not in ("bytes", "spawn"))


def twin_of(name: str, shape: Shape, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Twin:
    """`shape` is that of what the draw gave."""
    if name in _SPECIAL:
        return _SPECIAL[name](shape, *args, **kwargs)
    if standard := _STANDARD.get(name):
        family = "uniform" if standard == "random" else standard.removeprefix("standard_")
        return Twin(family, shape, lambda g: getattr(g, standard)(shape or None), True)
    are_vectors = name in _VECTORS
    return Twin(
        name,
        shape[:-1] if are_vectors else shape,
        lambda g: getattr(g, name)(*args, **kwargs),
        not are_vectors,
    )
