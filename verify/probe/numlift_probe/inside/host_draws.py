"""Draws made on the host: notices them, moves their seeds, and puts them in the device's place."""

import atexit
import functools
import importlib
import numbers
import pickle
import sys
from collections.abc import Callable
from typing import Any

from numlift_probe import transfers
from numlift_probe.inside.drawn_values import look_alike
from numlift_probe.inside.patching import when_imported
from numlift_probe.inside.run import Run

Convert = Callable[[Any], Any]

_BIT_GENERATORS = ("XORWOW", "MRG32k3a", "PHILOX4_32_10", "Philox4x3210")
_TAKING_DTYPE = ("integers", "randint", "standard_normal", "standard_exponential", "standard_gamma")


def _is_integer(seed: Any) -> bool:
    return isinstance(seed, numbers.Integral)


def _shift_sequences(bit_generator: Any, shifted: Callable[[int], int]) -> None:
    """Every seed but a legacy one passes through this function of NumPy's."""
    coerce = bit_generator._coerce_to_uint32_array

    def coerce_shifted(seed: Any) -> Any:
        return coerce(shifted(int(seed)) if _is_integer(seed) else seed)

    bit_generator._coerce_to_uint32_array = coerce_shifted


def _shift_legacy(random: Any, shifted: Callable[[int], int]) -> None:
    plain, seed_shared = random.RandomState, random.seed

    def moved(seed: Any) -> Any:
        if seed is None or isinstance(seed, random.BitGenerator):
            return seed
        parts = [seed] if _is_integer(seed) else seed
        return shifted(hash(tuple(map(int, parts)))) % 2**32

    def construct(self: Any, seed: Any = None) -> None:
        plain.__init__(self, moved(seed))

    def reseed(self: Any, seed: Any = None) -> None:
        plain.seed(self, moved(seed))

    random.RandomState = look_alike(plain, {"__init__": construct, "seed": reseed})
    random.seed = lambda seed=None: seed_shared(moved(seed))


def _notice(run: Run) -> None:
    """NumPy's generators are compiled, so the signs are a new one, or a shared one that moved."""

    def report() -> None:
        run.report("host draws")

    starts: dict[Callable[[], Any], bytes] = {}

    def watch_shared(state: Callable[[], Any]) -> None:
        starts[state] = pickle.dumps(state())

    def start_again(_package: Any) -> None:
        for state in starts:
            watch_shared(state)

    @atexit.register
    def report_if_moved() -> None:
        if any(pickle.dumps(state()) != start for state, start in starts.items()):
            report()

    def watch_numpy(random: Any) -> None:
        watch_shared(functools.partial(random.get_state, legacy=False))
        coerce, report_once = random.bit_generator._coerce_to_uint32_array, functools.cache(report)

        def coerce_noticed(seed: Any) -> Any:
            if run.project_path(sys._getframe(1).f_code.co_filename):
                report_once()
            return coerce(seed)

        random.bit_generator._coerce_to_uint32_array = coerce_noticed

    # Legate seeds the shared generators as it starts.
    when_imported("cupynumeric", start_again)
    when_imported("numpy.random", watch_numpy)
    when_imported("random", lambda random: watch_shared(random.getstate))


def watch(run: Run, shifted: Callable[[int], int] | None) -> None:
    if shifted:
        when_imported("numpy.random.bit_generator", lambda m: _shift_sequences(m, shifted))
        when_imported("numpy.random", lambda m: _shift_legacy(m, shifted))
    else:
        _notice(run)


def _converting(function: Any, convert: Convert) -> Any:
    """NumPy's `function`, with the device's `dtype=` and `out=`, and giving the device's arrays."""
    numpy = sys.modules["numpy"]

    def draw(*args: Any, **kwargs: Any) -> Any:
        out = kwargs.pop("out", None)
        if out is not None and not args:
            kwargs["size"] = out.shape
        is_native = (
            function.__name__ in _TAKING_DTYPE or function.__qualname__ == "Generator.random"
        )
        dtype = None if is_native else kwargs.pop("dtype", None)
        hosts = [transfers.on_host(value) for value in args]
        values = function(*hosts, **{name: transfers.on_host(v) for name, v in kwargs.items()})
        if function.__name__ == "shuffle" and args and hosts[0] is not args[0]:
            transfers.overwrite(args[0], hosts[0])
        if not isinstance(values, numpy.ndarray):
            return values
        values = convert(values.astype(dtype) if dtype else values)
        if out is None:
            return values
        out[...] = values
        return out

    return draw


def _converting_class(plain: type, convert: Convert) -> Any:
    """A class, since programs name it in annotations and in `isinstance`."""

    class Converting:
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            self._generator = plain(*args, **kwargs)

        def __getattr__(self, name: str) -> Any:
            found = getattr(object.__getattribute__(self, "_generator"), name)
            return _converting(found, convert) if callable(found) else found

    return Converting


def substitute(random: Any, convert: Convert) -> None:
    """Has a device's `random` module draw from NumPy's generators, with the program's own seeds."""
    host = importlib.import_module("numpy.random")

    def default_rng(seed: Any = None) -> Any:
        is_made = isinstance(seed, random.Generator)
        return seed if is_made else random.Generator(host.default_rng(seed).bit_generator)

    for name in set(dir(random)) & set(host.__all__):
        if not isinstance(getattr(host, name), type):
            setattr(random, name, _converting(getattr(host, name), convert))
    for name in set(dir(random)).intersection(_BIT_GENERATORS):
        setattr(random, name, host.PCG64)
    random.default_rng = default_rng
    random.Generator = _converting_class(host.Generator, convert)
    random.RandomState = _converting_class(host.RandomState, convert)
