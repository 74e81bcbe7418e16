"""Watches and steers the program's random draws, for the reproducibility rules.

The `draws` of the plan, or else of its probes, may hold:

    shift        a number that moves every device generator's seed; 0 leaves them alone
    shift_host   whether it moves NumPy's seeds too
    on_host      whether NumPy's generators take the place of the device's; the draw sequence then
                 stands for the values that they gave
    numbered     whether all draws get the values that numbered_draws.py describes
    unordered    whether cuPyNumeric is left to make one generator's draws in any order
"""

import atexit
import hashlib
import os
import sys
from types import SimpleNamespace
from typing import Any

from numlift_probe.inside import drawn_values, host_draws, numbered_draws, unseeded_draws
from numlift_probe.inside.device_draws import DeviceDraws
from numlift_probe.inside.patching import replace_function, when_imported
from numlift_probe.inside.run import Run
from numlift_probe.inside.steady import entropy
from numlift_probe.transfers import BACKENDS

_TF32_SWITCHES = ("CUPYNUMERIC_FAST_MATH", "CUPY_TF32")
_OFF = ("", "0", "false", "no", "off")


def _public_methods(cls: type) -> list[str]:
    return [name for name, value in vars(cls).items() if name[0] != "_" and callable(value)]


class Draws:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.settings: dict[str, Any] = run.plan.get("draws") or run.probes.get("draws") or {}
        self._entropy = entropy(run, "device")
        self._sequence = hashlib.sha256()
        self._has_drawn = False
        self._reported: set[str] = set()
        self._clock_seeds: set[int] = set()
        self._seed_call = ""  # where the program last called seed()
        self._zero_seeds: dict[int, str] = {}

    def _place(self) -> str:
        frame: Any = sys._getframe()
        while frame and not self._run.project_path(frame.f_code.co_filename):
            frame = frame.f_back
        if not frame:
            return "outside the project"
        return f"{self._run.project_path(frame.f_code.co_filename)}:{frame.f_lineno}"

    def _report_once(self, event: str, **details: object) -> None:
        if event not in self._reported:
            self._reported.add(event)
            self._run.report(event, place=self._place(), **details)

    def shifted(self, seed: int) -> int:
        if not self.settings.get("shift"):
            return seed
        digest = hashlib.sha256(f"{seed} {self.settings['shift']}".encode()).digest()
        return int.from_bytes(digest[:7], "big") + 1

    def clock_seed(self) -> int:
        """Stands in for the clock that cuPyNumeric seeds from, and is the same in every run."""
        seed = self._entropy(56) + 1
        self._clock_seeds.add(self.shifted(seed))
        return seed

    def note_seed_call(self, seed: object) -> None:
        self._seed_call = "" if seed is None else self._place()

    def note_generator(self, asked: object, seed: int) -> None:
        if asked is not None and seed in self._clock_seeds:
            self._zero_seeds[seed] = self._place()

    def note_values(self, data: bytes) -> None:
        self._has_drawn = True
        self._sequence.update(data)

    def note_draw(self, kind: str, shape: object, seed: object, is_global: bool = False) -> None:
        if self.settings.get("numbered"):
            return
        self._report_once("device draws")
        self.note_values(repr((kind, shape, seed)).encode())
        if seed not in self._clock_seeds:
            return
        if isinstance(seed, int) and seed in self._zero_seeds:
            self._report_once("ignored seed", at=self._zero_seeds[seed], call="a seed of 0")
        elif is_global and self._seed_call:
            self._report_once("ignored seed", at=self._seed_call, call="random.seed()")
        else:
            self._report_once("unseeded")

    def keep_order(self, legate: Any) -> None:
        """Before a generator's later draws, or a race between two would be blamed on the change."""
        self._report_once("successive draws")
        if not self.settings.get("unordered"):
            legate.get_legate_runtime().issue_execution_fence()

    def finish(self) -> None:
        if self._has_drawn:
            self._run.report("draw sequence", digest=self._sequence.hexdigest())
        if any(os.environ.get(name, "0").lower() not in _OFF for name in _TF32_SWITCHES):
            self._run.report("tf32")


def _watch_cupynumeric(draws: Draws, random: Any) -> None:
    bit_generator = random._bitgenerator.BitGenerator

    def construct(original: Any, self: Any, seed: Any = None, *args: Any, **kwargs: Any) -> None:
        original(self, draws.shifted(seed) if seed else seed, *args, **kwargs)
        if not seed:
            self.seed = draws.shifted(self.seed)
        draws.note_generator(seed, self.seed)

    def draw(original: Any, self: Any, *args: Any, **kwargs: Any) -> Any:
        if vars(self).get("_numlift_has_drawn"):
            draws.keep_order(sys.modules["legate.core"])
        values = original(self, *args, **kwargs)
        self._numlift_has_drawn = True
        shared = random._generator._static_generator
        is_global = shared is not None and self is shared.bit_generator
        draws.note_draw(original.__name__, values.shape, int(self.seed), is_global)
        return values

    def seed(original: Any, init: Any = None) -> Any:
        draws.note_seed_call(init)
        return original(init)

    random._bitgenerator.time = SimpleNamespace(perf_counter_ns=draws.clock_seed)
    for name in _public_methods(bit_generator):
        replace_function(bit_generator, name, draw)
    replace_function(bit_generator, "__init__", construct)
    replace_function(random, "seed", seed)


def _watch_cupy(draws: Draws, random: Any) -> None:
    """Its Generator needs no help with seeds, which it takes from NumPy's SeedSequence."""

    def seed(original: Any, self: Any, seed: Any = None) -> Any:
        given = draws.clock_seed() if seed is None else seed
        return original(self, draws.shifted(given))

    def draw(original: Any, *args: Any, **kwargs: Any) -> Any:
        made = original(*args, **kwargs)
        draws.note_draw(original.__name__, getattr(made, "shape", None), None)
        return made

    def watch_generator(module: Any) -> None:
        for name in _public_methods(module.Generator):
            replace_function(module.Generator, name, draw)

    for name in _public_methods(random.RandomState):
        replace_function(random.RandomState, name, seed if name == "seed" else draw)
    when_imported("cupy.random._generator_api", watch_generator)


def _number(run: Run) -> None:
    numbering = numbered_draws.Numbering(run)
    device = DeviceDraws(run, numbering)
    atexit.register(numbering.finish)
    atexit.register(device.finish)
    when_imported("numpy.random", lambda random: numbered_draws.watch_host(numbering, random))
    for package in BACKENDS:
        when_imported(package, device.watch)


def install(run: Run) -> Draws:
    draws = Draws(run)
    atexit.register(draws.finish)
    if draws.settings or run.backend != "numpy" or run.plan["emulated_gpus"]:
        host_draws.watch(run, draws.shifted if draws.settings.get("shift_host") else None)
    if run.backend == "cupynumeric" or (run.backend == "numpy" and run.is_redirected):
        unseeded_draws.install()
    if draws.settings.get("on_host"):
        when_imported("numpy.random", lambda random: drawn_values.watch(random, draws.note_values))
    for package, watch in (("cupynumeric", _watch_cupynumeric), ("cupy", _watch_cupy)):

        def prepare(module: Any, watch: Any = watch) -> None:
            if draws.settings.get("on_host"):
                host_draws.substitute(module.random, module.asarray)
            else:
                watch(draws, module.random)

        when_imported(package, prepare)
    if draws.settings.get("numbered"):
        _number(run)
    return draws
