"""Numbers a device's draws. The device still makes each, so that its shape, dtype and errors are
the real ones, and its values are sampled before they are replaced."""

import importlib
import inspect
import math
import sys
from collections.abc import Callable
from typing import Any

from numlift_probe import transfers
from numlift_probe.inside.draw_samples import PER_DRAW, Sample
from numlift_probe.inside.draw_twins import Twin, has_twin, twin_of
from numlift_probe.inside.numbered_draws import Numbering, float_bits
from numlift_probe.inside.patching import replace_function, when_imported
from numlift_probe.inside.run import Run

# The last two are written in terms of others.
_PASSED_OVER = ("seed", "rand", "randn")
_OPTIONS = ("size", "endpoint", "replace", "p")


def _as_numpys(arguments: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """cuPyNumeric has names of its own for the parameters, but NumPy's order."""
    _self, *names = arguments
    end = names.index("size") if "size" in names else len(names)
    options = {name: transfers.on_host(arguments[name]) for name in names[end:] if name in _OPTIONS}
    return tuple(transfers.on_host(arguments[name]) for name in names[:end]), options


class DeviceDraws:
    def __init__(self, run: Run, numbering: Numbering) -> None:
        self._run = run
        self._numbering = numbering
        self._samples: dict[tuple[str, str], Sample] = {}

    def _top_up(
        self, sample: Sample, method: Any, call: inspect.BoundArguments, twin: Twin, spare: Any
    ) -> None:
        """A test of a few numbers would pass anything."""
        size = (-(-PER_DRAW // math.prod(twin.shape)), *twin.shape)
        call.arguments.update({"size": size, next(iter(call.arguments)): spare})
        if "out" in call.arguments:
            call.arguments["out"] = None
        made = transfers.download(method(*call.args, **call.kwargs))
        twin = twin_of(method.__name__, size, *_as_numpys(call.arguments))
        generator = self._numbering.generator_for(f"spare {len(self._samples)}")
        sample.add(twin, made, twin.make(generator).astype(made.dtype))

    def _draw(self, method: Any, call: inspect.BoundArguments, create: Callable[[int], Any]) -> Any:
        name, generator = method.__name__, call.args[0]
        uniform = getattr(generator, "random", None) or generator.random_sample
        position = transfers.download(uniform(2)).tobytes()
        args, options = _as_numpys(call.arguments)
        result = method(*call.args, **call.kwargs)
        if not has_twin(name):
            self._numbering.note(name, (), position, 0)
            return result
        made = call.args[1] if name == "shuffle" else result
        twin = twin_of(name, made.shape, args, options)
        number, repeats = self._numbering.note(
            twin.family, twin.shape, position, float_bits(twin, made)
        )
        values = sys.modules["numpy"].asarray(twin.make(self._numbering.generator_for(number)))
        values = values.astype(made.dtype, copy=False).reshape(made.shape)
        site = self._numbering.place(), name
        is_new = site not in self._samples
        sample = self._samples.setdefault(site, Sample())
        if not repeats and not sample.is_full:
            sample.add(twin, transfers.download(made), values)
        if is_new and twin.is_elementwise and 0 < made.size < PER_DRAW:
            self._top_up(sample, method, call, twin, create(len(self._samples)))
        transfers.overwrite(made, values)
        return result

    def _watch(self, cls: Any, create: Callable[[int], Any]) -> None:
        def draw(method: Any, /, *args: Any, **kwargs: Any) -> Any:
            if not self._numbering.is_next_in_order():
                return method(*args, **kwargs)
            call = inspect.signature(method).bind(*args, **kwargs)
            call.apply_defaults()
            self._numbering.is_drawing = True
            try:
                with transfers.paused:
                    return self._draw(method, call, create)
            finally:
                self._numbering.is_drawing = False

        for name, member in list(vars(cls).items()):
            if name[0] != "_" and name not in _PASSED_OVER and callable(member):
                replace_function(cls, name, draw)

    def watch(self, package: Any) -> None:
        importlib.import_module("numpy.random")
        random = package.random
        if package.__name__ == "cupy":
            self._watch(random.RandomState, random.RandomState)
            when_imported(
                "cupy.random._generator_api", lambda m: self._watch(m.Generator, random.default_rng)
            )
        else:
            self._watch(random.Generator, random.default_rng)

    def finish(self) -> None:
        for (place, name), sample in self._samples.items():
            self._run.report("draw sample", place=place, name=name, **sample.summary())
