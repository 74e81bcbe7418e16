"""NumPy with the two things that depend on the number of GPUs: the draws, and the order of sums.

Seeds are treated as cuPyNumeric treats them. Nothing else about that runtime is emulated.
"""

import functools
import importlib
import sys
from types import ModuleType
from typing import Any

import numpy as np

from numlift_probe.inside import tiles
from numlift_probe.inside.draws import Draws
from numlift_probe.inside.run import Run
from numlift_probe.paths import to_system

_LEGACY_UNIFORMS = ("random", "random_sample", "ranf", "sample")


class _Gpus:
    def __init__(self, run: Run, draws: Draws) -> None:
        self.count: int = run.plan["emulated_gpus"]
        self.draws = draws
        self.service = tiles.Service(list(map(to_system, run.plan["draw_service"])))


class Generator:
    """Uniforms and normals come straight from the tiles. Every other draw is made by NumPy's
    algorithm, from a generator that is seeded from all of them."""

    def __init__(self, gpus: _Gpus, seed: Any, others: Any, is_global: bool = False) -> None:
        self._gpus, self._others, self._is_global = gpus, others, is_global
        if seed is not None and not isinstance(seed, int | np.integer):
            sequence = getattr(seed, "seed_seq", seed)
            if not isinstance(sequence, np.random.SeedSequence):
                sequence = np.random.SeedSequence(sequence)
            seed = int(sequence.generate_state(1, np.uint64)[0])
        self._seed = gpus.draws.shifted(int(seed or gpus.draws.clock_seed()))
        gpus.draws.note_generator(seed, self._seed)

    @functools.cached_property
    def _sources(self) -> list[tiles.Subsequence]:
        return tiles.subsequences(self._gpus.service, self._seed, self._gpus.count)

    @functools.cached_property
    def _other_generator(self) -> Any:
        words = np.concatenate([source.words(4) for source in self._sources])
        return self._others(np.random.PCG64(words))

    def _note(self, kind: str, values: Any) -> None:
        self._gpus.draws.note_draw(kind, np.shape(values), self._seed, self._is_global)

    def _standard(self, kind: str, size: Any, dtype: Any, out: Any = None) -> Any:
        values = np.empty(() if size is None else size, dtype) if out is None else out
        tiles.fill(values, self._sources, kind)
        self._note(kind, values)
        return values.item() if size is None and out is None else values

    def _scaled(self, kind: str, start: Any, width: Any, size: Any, dtype: Any) -> Any:
        shape = np.broadcast(start, width).shape or None if size is None else size
        values = start + np.multiply(width, self._standard(kind, shape, dtype))
        return values.item() if shape is None else values.astype(dtype, copy=False)

    def random(self, size: Any = None, dtype: Any = float, out: Any = None) -> Any:
        return self._standard("uniform", size, dtype, out)

    def standard_normal(self, size: Any = None, dtype: Any = float, out: Any = None) -> Any:
        return self._standard("normal", size, dtype, out)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None, dtype: Any = float) -> Any:
        return self._scaled("uniform", low, np.subtract(high, low), size, dtype)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None, dtype: Any = float) -> Any:
        return self._scaled("normal", loc, scale, size, dtype)

    def rand(self, *shape: int) -> Any:
        return self.random(shape or None)

    def randn(self, *shape: int) -> Any:
        return self.standard_normal(shape or None)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if not callable(getattr(self._others, name)):
            return getattr(self._other_generator, name)

        def draw(*args: Any, **kwargs: Any) -> Any:
            values = getattr(self._other_generator, name)(*args, **kwargs)
            self._note(name, values if isinstance(values, np.ndarray) else None)
            return values

        return draw


def _like(original: ModuleType, **own: Any) -> ModuleType:
    module = ModuleType(original.__name__)
    vars(module).update(own, __getattr__=functools.partial(getattr, original))
    return module


def _random_module(gpus: _Gpus) -> ModuleType:
    @functools.cache
    def shared() -> Generator:
        return Generator(gpus, None, np.random.RandomState, is_global=True)

    def legacy(name: str) -> Any:
        def draw(*args: Any, **kwargs: Any) -> Any:
            return getattr(shared(), name)(*args, **kwargs)

        return draw

    def default_rng(seed: Any = None) -> Generator:
        return seed if isinstance(seed, Generator) else Generator(gpus, seed, np.random.Generator)

    def seed(seed: Any = None) -> None:
        gpus.draws.note_seed_call(seed)

    own = {name: legacy(name) for name in np.random.__all__ if hasattr(np.random.RandomState, name)}
    own |= dict.fromkeys(_LEGACY_UNIFORMS, legacy("random"))
    return _like(np.random, **own | {"default_rng": default_rng, "seed": seed})


def _tile_sums(run: Run, count: int) -> None:
    """The methods sum, mean, var and std all reduce through one name in this module of NumPy's."""
    core = "_core" if hasattr(np, "trapezoid") else "core"
    methods: Any = importlib.import_module(f"numpy.{core}._methods")
    whole = methods.umr_sum
    report_once = functools.cache(run.report)

    def is_for_project() -> bool:
        frame: Any = sys._getframe(2)
        while frame and str(frame.f_globals.get("__name__")).startswith(
            ("numpy.", "numlift_probe.")
        ):
            frame = frame.f_back
        return bool(frame and run.project_path(frame.f_code.co_filename))

    def tiled(values: Any, axis: Any, dtype: Any, out: Any = None, *rest: Any, **named: Any) -> Any:
        is_plain = type(values) is np.ndarray and values.dtype.kind in "fc" and values.size > 1
        options = dict(zip(("keepdims", "initial", "where"), rest, strict=False)) | named
        has_start = isinstance(options.get("initial"), int | float | np.number)
        is_simple = is_plain and options.get("where", True) is True and not has_start
        if not is_simple or not is_for_project():
            return whole(values, axis, dtype, out, *rest, **named)
        longest = int(np.argmax(values.shape))
        if axis is not None and longest not in np.atleast_1d(axis) % values.ndim:
            return whole(values, axis, dtype, out, *rest, **named)
        report_once("tiled sum")
        keepdims = options.get("keepdims", False)
        parts = [whole(t, axis, dtype, None, keepdims) for t in tiles.tiles(values, count, longest)]
        return whole(np.stack(parts), 0, None, out)

    methods.umr_sum = tiled


def _sum(a: Any, *args: Any, **kwargs: Any) -> Any:
    return a.sum(*args, **kwargs) if type(a) is np.ndarray else np.sum(a, *args, **kwargs)


def package(run: Run, draws: Draws) -> ModuleType:
    """What the project gets for `numpy` and `cupynumeric`. Call it once in each process."""
    gpus = _Gpus(run, draws)
    _tile_sums(run, gpus.count)
    random = np.random if draws.settings.get("on_host") else _random_module(gpus)
    return _like(np, random=random, sum=_sum)
