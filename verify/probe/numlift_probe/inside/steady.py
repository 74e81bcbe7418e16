"""Makes two runs of a program alike: the same draws, the same fresh memory, nobody to wait for."""

import builtins
import collections
import hashlib
import io
import itertools
import os
import sys
import zlib
from collections.abc import Callable
from typing import Any

from numlift_probe import transfers
from numlift_probe.inside.patching import replace_builtin, replace_function, when_imported
from numlift_probe.inside.run import Run

_PROMPT_LIMIT = 100
_OWN_OUTPUT = ("/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2")
_FILL_LIMIT = 256 << 20
_FILLERS = {"f": 0.8125, "c": 0.8125, "b": 1, "i": 1, "u": 1}


def entropy(run: Run, stream: str) -> Callable[[int], int]:
    """Bits that differ from draw to draw and from process to process, but not from run to run."""
    draws: collections.Counter[str] = collections.Counter()

    def bits(count: int) -> int:
        drawer = run.test or run.name
        draws[drawer] += 1
        seed = f"{drawer} {stream} {draws[drawer]}".encode(errors="replace")
        return int.from_bytes(hashlib.shake_128(seed).digest(count // 8 + 1), "big") % (1 << count)

    return bits


def _seed_random(run: Run, random: Any) -> None:
    bits = entropy(run, "random")

    def seed(original: Any, generator: Any, a: Any = None, version: int = 2) -> None:
        original(generator, bits(128) if a is None else a, version)

    replace_function(random.Random, "seed", seed)
    random.seed = random.random.__self__.seed
    random.seed()
    os.register_at_fork(after_in_child=random.seed)


def _seed_numpy(run: Run, bit_generator: Any) -> None:
    # Every unseeded generator starts here, the legacy global one included.
    bit_generator.randbits = entropy(run, "numpy")


def reseed(test: str) -> None:
    """Restarts the shared generators, which hold what earlier tests in this worker drew."""
    if "random" in sys.modules:
        sys.modules["random"].seed(test)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(zlib.crc32(test.encode(errors="replace")))


def _without_line(original: Any, *args: Any, **kwargs: Any) -> Any:
    """Any edit moves the lines that a log may quote."""
    record = original(*args, **kwargs)
    record.lineno = 0
    return record


def _answer_prompts(run: Run) -> None:
    unanswered = itertools.count(1)

    def ask(original: Any, *args: Any) -> Any:
        # This tells numlift not to wait for ever on a silent pipe.
        os.close(os.open(f"{run.folder}/prompted", os.O_CREAT, 0o600))
        try:
            return original(*args)
        except EOFError:
            # A program that insists on a real answer must still come to an end.
            if next(unanswered) > _PROMPT_LIMIT:
                raise
            return ""

    replace_builtin(builtins, "input", ask)


def _open_appending(original: Any, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
    """The output is a file here, and what has been printed so far must stay in it."""
    is_output = isinstance(file, str) and file in _OWN_OUTPUT
    return original(file, mode.replace("w", "a") if is_output else mode, *args, **kwargs)


def _filled_on_backend(array: Any) -> Any:
    if 0 < array.nbytes <= _FILL_LIMIT and array.dtype.kind in _FILLERS:
        with transfers.paused:
            array.fill(array.dtype.type(_FILLERS[array.dtype.kind]))
    return array


def allocator(function: Any) -> Any:
    """`function`, except that `numpy.empty` and its like are made to fill what they return.

    Zeros would hide code that wrongly counts on them, and NaN would swamp a comparison.
    """
    numpy = sys.modules.get("numpy")
    backends = filter(None, map(sys.modules.get, transfers.BACKENDS))
    if any(function is package.empty or function is package.empty_like for package in backends):
        return lambda *args, **kwargs: _filled_on_backend(function(*args, **kwargs))
    if numpy is None or not (
        function is numpy.empty or function is numpy.empty_like or function is numpy.ndarray
    ):
        return function

    def allocate(*args: Any, **kwargs: Any) -> Any:
        array = function(*args, **kwargs)
        if isinstance(array, numpy.ndarray) and array.nbytes <= _FILL_LIMIT:
            plain = numpy.ndarray.view(array, numpy.ndarray)
            borrowed = function is numpy.ndarray and array.base is not None
            if not borrowed and not plain.dtype.hasobject:
                filler = _FILLERS.get(plain.dtype.kind)
                plain[...] = numpy.zeros((), plain.dtype) if filler is None else filler
        return array

    return allocate


def install(run: Run) -> None:
    when_imported("random", lambda module: _seed_random(run, module))
    when_imported("numpy.random.bit_generator", lambda module: _seed_numpy(run, module))
    when_imported("logging", lambda m: replace_function(m.Logger, "makeRecord", _without_line))
    _answer_prompts(run)
    replace_builtin(io, "open", _open_appending)
    builtins.open = io.open
    # As on a terminal, so that the output of several processes keeps its order.
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(line_buffering=True)
