"""The definitions that RR-rng copies into a program, as api_helpers.py describes.

A program's `_Random` gets those methods of `_DeviceDraws` that its project calls, and the like for
the other distributions that the target has. With --host-rng it gets none.
"""

import numpy as host_np
import numpy as np


def _seed(seed):
    """Any of NumPy's seeds as one that the runtime honours: an integer other than 0."""
    source = seed if hasattr(seed, "integers") else host_np.random.default_rng(seed)
    return int.from_bytes(source.bytes(7), "little") + 1


class _InOrder:
    """Keeps a generator's draws in order, without which cuPyNumeric does not repeat them."""

    def __init__(self, generator):
        self.generator = generator

    def __getattr__(self, name):
        method = getattr(vars(self).get("generator"), name)

        def draw(*args, **keywords):
            result = method(*args, **keywords)
            if hasattr(type(result), "__legate_data_interface__"):
                from legate.core import get_legate_runtime

                get_legate_runtime().issue_execution_fence()
            return result

        return draw


def _to_host(x):
    if not isinstance(x, np.ndarray):
        return x
    return host_np.asarray(x.get() if hasattr(x, "get") else x).copy()[()]


def _host_draw(draw, /, *args, **keywords):
    """Makes one of NumPy's own draws, and moves the arrays there and back."""
    given = [_to_host(x) for x in args]
    named = {name: _to_host(x) for name, x in keywords.items()}
    result = draw(*given, **named)
    if isinstance(result, host_np.ndarray) and result.dtype.kind in "biufc":
        result = np.asarray(result)
    for old, new in zip([*args, *keywords.values()], [*given, *named.values()], strict=True):
        if draw.__name__ == "shuffle" and isinstance(old, np.ndarray) and old.ndim:
            old[...] = np.asarray(new)
    if keywords.get("out") is None:
        return result
    keywords["out"][...] = result
    return keywords["out"]


class _Random:
    """One of NumPy's random streams, whose arrays are on the device."""

    def __init__(self, host, shared=False):
        self.host = host
        # The global stream is one for all modules, which each have their own copy of this class.
        self.cache = vars(np.random).setdefault("_numlift_cache", {}) if shared else {}

    def __reduce__(self):
        self.cache.clear()
        return _Random, (self.host,)

    def __getattr__(self, name):
        # With these two, NumPy's default_rng accepts it as a source of bits.
        found = getattr(self.host.bit_generator if name in ("capsule", "lock") else self.host, name)
        if name in ("seed", "get_state", "set_state", "bit_generator"):
            self.cache.clear()
        if not callable(found) or name.startswith("_"):
            return found
        if name == "spawn":
            return lambda count: [_Random(child) for child in found(count)]
        return lambda *args, **keywords: _host_draw(found, *args, **keywords)


class _DeviceDraws:
    def _device(self):
        """Seeded from the host's stream, and afresh whenever that one's state is read or set."""
        if not self.cache:
            seed = int.from_bytes(self.host.bytes(7), "little") + 1
            self.cache["generator"] = _InOrder(np.random.default_rng(seed))
        return self.cache["generator"]

    def _draw(self, name, size, *parameters):
        """Single numbers, and draws that have arrays as parameters, are left to the host."""
        if size is None or any(getattr(p, "ndim", not np.isscalar(p)) for p in parameters):
            return _host_draw(getattr(self.host, name), *parameters, size)
        shape = tuple(host_np.array(_to_host(size), int, ndmin=1).tolist())
        numbers = [host_np.asarray(_to_host(p)).item() for p in parameters]
        draws = getattr(self._device(), name)(*numbers, size=shape)
        return draws if draws.dtype.kind == "f" else draws.astype(np.int64)

    def random(self, size=None, dtype=np.float64, out=None):
        if out is None and dtype == np.float64:
            return self._draw("random", size)
        if out is None and size is None:
            return self.host.random(dtype=dtype)
        return self._device().random(size if out is None else out.shape, dtype, out)

    def random_sample(self, size=None):
        return self._draw("random", size)

    def rand(self, *shape):
        return self._draw("random", shape or None)

    def standard_normal(self, size=None, dtype=np.float64, out=None):
        size = size if out is None else out.shape
        if size is None:
            return self.host.standard_normal()
        draws = self._draw(
            "normal" if hasattr(self._device(), "normal") else "standard_normal", size
        )
        if out is None:
            return draws.astype(dtype, copy=False)
        out[...] = draws
        return out

    def randn(self, *shape):
        return self.standard_normal(shape or None)

    def normal(self, loc=0.0, scale=1.0, size=None):
        if size is None and np.isscalar(loc) and np.isscalar(scale):
            return self.host.normal(loc, scale)
        loc, scale = np.asarray(loc), np.asarray(scale)
        size = host_np.broadcast_shapes(loc.shape, scale.shape) if size is None else size
        return loc + scale * self.standard_normal(size)

    def integers(self, low, high=None, size=None, dtype=np.int64, endpoint=False):
        if size is None or host_np.dtype(dtype) == np.uint64 or endpoint:
            return _host_draw(self.host.integers, low, high, size, dtype, endpoint)
        draws = self._draw("integers", size, *((0, low) if high is None else (low, high)))
        return draws.astype(dtype, copy=False)

    def randint(self, low, high=None, size=None, dtype=int):
        numbers = np.isscalar(low) and (high is None or np.isscalar(high))
        if size is None or not numbers or host_np.dtype(dtype) == np.uint64:
            return _host_draw(self.host.randint, low, high, size, dtype)
        bounds = (0, int(low)) if high is None else (int(low), int(high))
        return self._draw("integers", size, *bounds).astype(dtype, copy=False)

    def permutation(self, x, **keywords):
        if keywords or not isinstance(x, int | np.ndarray):
            return _host_draw(self.host.permutation, x, **keywords)
        order = np.argsort(self._draw("random", len(x) if getattr(x, "ndim", 0) else int(x)))
        return x[order] if getattr(x, "ndim", 0) else order

    def shuffle(self, x, **keywords):
        if keywords or not isinstance(x, np.ndarray):
            _host_draw(self.host.shuffle, x, **keywords)
        else:
            x[...] = self.permutation(x)

    def choice(self, a, size=None, replace=True, p=None, **keywords):
        if keywords or size is None or not replace or not isinstance(a, int | np.ndarray):
            return _host_draw(self.host.choice, a, size, replace, p, **keywords)
        if p is None:
            picks = self._draw("integers", size, 0, len(a) if getattr(a, "ndim", 0) else int(a))
        else:
            edges, draws = np.cumsum(np.asarray(p, np.float64)), self._draw("random", size)
            picks = np.searchsorted(edges / edges[-1], draws.ravel(), "right").reshape(draws.shape)
        return a[picks] if getattr(a, "ndim", 0) else picks
