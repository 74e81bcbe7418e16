"""The definitions that RR-api copies into a program, each with those that it mentions.

`np` becomes the target, and until then is NumPy, so each must work on both. A function's parameters
say which calls RR-api will give it. Two blank lines end a definition.
"""

import numpy as host_np
import numpy as np


def _stepped(a):
    """Lets an array take slices with a step. What they load is a copy, not a view."""
    return _Stepped(a) if isinstance(a, np.ndarray) else a


class _Stepped:
    def __init__(self, array):
        self.array = array

    def __getitem__(self, key):
        grid, rest = self.split(key)
        return self.array[grid][rest]

    def __setitem__(self, key, value):
        grid, rest = self.split(key)
        part = self.array[grid]
        part[rest] = value
        self.array[grid] = part

    def split(self, key):
        """The block that the slices and integers pick, and the rest of the key, to index that."""
        key = key if isinstance(key, tuple) else (key,)
        widths = [k.ndim if getattr(k, "dtype", None) == "?" else 1 for k in key]
        widths = [0 if k is None or k is ... else w for k, w in zip(key, widths, strict=True)]
        picks, rest, axis = [range(n) for n in self.array.shape], [], 0
        for k, width in zip(key, widths, strict=True):
            if isinstance(k, slice):
                picks[axis] = picks[axis][k]
            elif type(k) is int:
                picks[axis] = range(picks[axis][k], picks[axis][k] + 1)
            rest.append(slice(None) if isinstance(k, slice) else 0 if type(k) is int else k)
            axis += len(picks) - sum(widths) if k is ... else width
        return np.ix_(*(r.start + r.step * np.arange(len(r)) for r in picks)), tuple(rest)


def _floats(a, dtype=None):
    a = np.asarray(a, dtype)
    return a if a.dtype.kind in "fc" else a.astype(np.float64)


def _var(a, axis=None, dtype=None, *, ddof=0, keepdims=False):
    a = _floats(a, dtype)
    total = (abs(a - a.mean(axis, keepdims=True)) ** 2).sum(axis, keepdims=keepdims)
    return total / max(a.size // max(total.size, 1) - ddof, 0)


def _std(a, axis=None, dtype=None, *, ddof=0, keepdims=False):
    return np.sqrt(_var(a, axis, dtype, ddof=ddof, keepdims=keepdims))


def _nanvar(a, axis=None, *, ddof=0, keepdims=False):
    a = _floats(a)
    known = (a == a).astype(a.real.dtype)
    mean = np.where(a == a, a, 0 * known).sum(axis, keepdims=True) / known.sum(axis, keepdims=True)
    total = np.where(a == a, abs(a - mean) ** 2, 0 * known).sum(axis, keepdims=keepdims)
    freedom = known.sum(axis, keepdims=keepdims) - ddof
    return np.where(freedom > 0, total / freedom, total * np.nan)[()]


def _nanstd(a, axis=None, *, ddof=0, keepdims=False):
    return np.sqrt(_nanvar(a, axis, ddof=ddof, keepdims=keepdims))


def _ptp(a, axis=None, *, keepdims=False):
    a = np.asarray(a)
    span = a.max(axis, keepdims=keepdims) - a.min(axis, keepdims=keepdims)
    # The runtime's max and min may pass over a NaN.
    return span + np.where(a == a, np.zeros_like(a), a).sum(axis, a.dtype, keepdims=keepdims)


def _corrcoef(x, y=None, rowvar=True):
    c = np.cov(x, y, rowvar=rowvar)
    scale = np.sqrt(np.diag(np.atleast_2d(c)).real)
    c = (c / scale[:, None] / scale[None, :]).reshape(c.shape)
    return np.where(abs(c) > 1, c / abs(c), c)[()]


def _size(a, axis=None):
    shape = a.shape if hasattr(a, "shape") else host_np.shape(a)
    return int(host_np.prod(shape)) if axis is None else shape[axis]


def _asarray_chkfinite(a, dtype=None):
    a = np.asarray(a, dtype)
    if not np.isfinite(a).all():
        raise ValueError("array must not contain infs or NaNs")
    return a


def _fromfunction(function, shape, *, dtype=float):
    return function(*np.indices(shape, dtype=dtype))


def _promoted(parts):
    """Arrays of one dtype, to which Python's own numbers give way."""
    parts = [p if type(p) in (int, float, complex) else np.asarray(p) for p in parts]
    dtype = host_np.result_type(*(getattr(p, "dtype", p) for p in parts))
    return [np.asarray(p, dtype) for p in parts]


def _r(*parts):
    return np.concatenate([np.atleast_1d(p) for p in _promoted(parts)])


def _c(*parts):
    return np.concatenate([p if p.ndim > 1 else p.reshape(-1, 1) for p in _promoted(parts)], -1)


def _ogrid(*ranges):
    return np.ix_(*_promoted(ranges))


def _apply_along_axis(func1d, axis, arr, /, *args):
    arr = np.moveaxis(np.asarray(arr), axis, -1)
    results = [np.asarray(func1d(arr[i], *args)) for i in host_np.ndindex(arr.shape[:-1])]
    first, axis = results[0], axis % arr.ndim
    joined = np.stack([x.astype(first.dtype) for x in results])
    joined = joined.reshape(arr.shape[:-1] + first.shape)
    return np.moveaxis(joined, range(-first.ndim, 0), range(axis, axis + first.ndim))


def _pivots(a):
    """Those of Gaussian elimination, each negated where rows were exchanged."""
    a = _floats(a)
    for left in range(a.shape[-1], 0, -1):
        best = np.argmax(abs(a[..., :1]), -2)[..., None]
        row = np.take_along_axis(a, best, -2)
        pivot = row[..., :1]
        yield np.where(best == 0, pivot, -pivot).reshape(a.shape[:-2])
        if left > 1:
            a = np.where(np.arange(left)[:, None] == best, a[..., :1, :], a)
            a = a[..., 1:, 1:] - a[..., 1:, :1] / (pivot + (pivot == 0)) * row[..., 1:]


def _det(a):
    product = 1
    for pivot in _pivots(a):
        product = product * pivot
    return product


def _slogdet(a):
    sign, logarithm = 1, 0
    for pivot in _pivots(a):
        sign = sign * (pivot / (abs(pivot) + (pivot == 0)))
        logarithm = logarithm + np.log(abs(pivot))
    return sign, logarithm


def _outer(ufunc, a, b, /):
    a, b = np.asarray(a), np.asarray(b)
    return ufunc(a[(..., *[None] * b.ndim)], b)


def _where(ufunc, /, *operands, out=None, where=True):
    """A ufunc with `where=`. Elements that it leaves out become 1, so that none divides by 0."""
    where = np.asarray(where, bool)
    operands = [x if type(x) in (int, float, complex) else np.asarray(x) for x in operands]
    safe = [np.where(where, x, np.ones_like(x)) if hasattr(x, "dtype") else x for x in operands]
    result = ufunc(*safe)
    out = result.copy() if out is None else out
    np.copyto(out, result, where=where)
    return out


def _along(function, a, /, axis=0):
    return function(np.asarray(a), axis=axis)


def _accumulate(function, a, /, axis=0):
    a = np.asarray(a)
    return function(a.astype(host_np.zeros(0, a.dtype).sum().dtype), axis=axis)


def _running(extreme, a, /, axis=0):
    """The running maximum or minimum, by doubling the reach."""
    result = np.swapaxes(np.asarray(a), 0, axis).copy()
    for reach in (1 << k for k in range(max(len(result) - 1, 0).bit_length())):
        early, late = result[:-reach], result[reach:]
        result[reach:] = np.where(late == late, extreme(early, late), late)
    return np.swapaxes(result, 0, axis)


def _add_at(a, indices, b, /):
    places = np.arange(a.size).reshape(a.shape)[indices]
    weights = np.broadcast_to(np.asarray(b, np.float64), places.shape).ravel()
    if places.size:
        totals = np.bincount(places.ravel(), weights, minlength=a.size).reshape(a.shape)
        a += totals.astype(np.float64 if a.dtype.kind == "f" else np.int64).astype(a.dtype)


def _resize(a, new_shape):
    flat = np.asarray(a).ravel()
    flat = flat if flat.size else np.zeros(1, flat.dtype)
    return flat[np.arange(int(host_np.prod(new_shape))) % flat.size].reshape(new_shape)


def _interp(x, xp, fp, left=None, right=None):
    x, xp, fp = np.asarray(x, np.float64), np.asarray(xp, np.float64), np.asarray(fp)
    fp = fp.astype(np.complex128 if fp.dtype.kind == "c" else np.float64)
    at = x.reshape(-1)
    above = np.searchsorted(xp, at, side="right")
    i, j = np.maximum(above - 1, 0), np.minimum(above, len(xp) - 1)
    y = (fp[j] - fp[i]) / np.where(j > i, xp[j] - xp[i], 1.0) * (at - xp[i]) + fp[i]
    y = np.where((at == xp[i]) | ((fp[i] == fp[j]) & (at == at)), fp[i], y)
    y = np.where(at < xp[0], fp[0] if left is None else left, y)
    return np.where(at > xp[-1], fp[-1] if right is None else right, y).reshape(x.shape)[()]


def _polyval(p, x):
    x = np.asarray(x)
    y = np.zeros_like(x)
    for coefficient in np.asarray(p):
        y = y * x + coefficient
    return y


def _trapezoid(y, x=None, dx=1.0, axis=-1):
    y = np.asarray(y)
    last = (slice(None),) * (axis % y.ndim)
    if x is not None:
        x = np.asarray(x)
        x = x[(slice(None), *[None] * (y.ndim - 1 - len(last)))] if x.ndim == 1 else x
        dx = np.diff(x, axis=len(last) - y.ndim)
    return (dx * (y[(*last, slice(1, None))] + y[(*last, slice(-1))]) / 2.0).sum(axis)


def _convolve(a, v, mode="full"):
    a, v = _promoted([np.atleast_1d(np.asarray(a)), np.atleast_1d(np.asarray(v))])
    a, v = (a, v) if len(a) >= len(v) else (v, a)
    border = np.zeros(len(v) - 1, a.dtype)
    padded = np.convolve(np.concatenate([border, a, border]), v, "same")
    full = padded[len(v) // 2 : len(v) // 2 + len(a) + len(v) - 1]
    first = {"full": 0, "same": (len(v) - 1) // 2, "valid": len(v) - 1}[mode]
    return full[first : first + len(a) if mode == "same" else len(full) - first]


def _correlate(a, v, mode="valid"):
    a, v = np.asarray(a), np.asarray(v)
    if len(a) < len(v):
        return np.flip(_convolve(v.conj(), np.flip(a), mode))
    return _convolve(a, np.flip(v).conj(), mode)


def _kron(a, b):
    a, b = np.asarray(a), np.asarray(b)
    rank = max(a.ndim, b.ndim)
    sizes = list(zip(*((1,) * (rank - x.ndim) + x.shape for x in (a, b)), strict=True))
    a = a.reshape([n for m, _ in sizes for n in (m, 1)])
    b = b.reshape([n for _, m in sizes for n in (1, m)])
    return (a * b).reshape([m * n for m, n in sizes])


def _fftfreq(n, d=1.0):
    return ((np.arange(n) + n // 2) % n - n // 2) * np.float64(1.0 / (n * d))


def _rfftfreq(n, d=1.0):
    return np.arange(n // 2 + 1) * np.float64(1.0 / (n * d))


def _sinc(x):
    y = np.pi * np.asarray(x)
    return np.where(y == 0, np.ones_like(y), np.sin(y) / (y + (y == 0)))[()]


def _heaviside(x1, x2, /):
    x1, x2 = map(_floats, _promoted([x1, x2]))
    return np.where(x1 == 0, x2, np.where(x1 == x1, (x1 > 0).astype(x1.dtype), x1))[()]


def _spacing(x, /):
    x = _floats(x)
    return np.nextafter(x, np.where(x < 0, -np.inf, np.inf).astype(x.dtype)) - x + (x - x)


def _divmod(x1, x2, /):
    return np.floor_divide(x1, x2), np.remainder(x1, x2)


def _setdiff1d(ar1, ar2):
    values = np.unique(np.asarray(ar1))
    return values[~np.isin(values, np.asarray(ar2))]


def _intersect1d(ar1, ar2):
    ar1, ar2 = _promoted([np.asarray(ar1), np.asarray(ar2)])
    values = np.unique(ar1)
    return values[np.isin(values, ar2)]


def _union1d(ar1, ar2):
    return np.unique(_r(np.asarray(ar1).ravel(), np.asarray(ar2).ravel()))


def _trim_zeros(filt, trim="fb"):
    kept = np.flatnonzero(np.asarray(filt))
    first, end = (int(kept[0]), int(kept[-1]) + 1) if kept.size else (0, 0)
    return filt[
        first if "f" in trim.lower() else 0 : end if "b" in trim.lower() or not end else None
    ]


def _vecdot(x1, x2, /):
    x1, x2 = _promoted([x1, x2])
    return (x1.conj() * x2).sum(-1, x1.dtype)


def _geomspace(start, stop, num=50, endpoint=True):
    """The ends are numbers, so the host works it out."""
    return np.asarray(host_np.geomspace(start, stop, num, endpoint))


def _block(arrays):
    def depth(item):
        return 1 + depth(item[0]) if isinstance(item, list) else 0

    def rank(item):
        return max(map(rank, item)) if isinstance(item, list) else np.asarray(item).ndim

    def join(item):
        if not isinstance(item, list):
            return np.array(item, ndmin=max(depth(arrays), rank(arrays)))
        return np.concatenate([join(part) for part in item], -depth(item))

    return join(arrays)


def _insert(arr, obj, values, axis=None):
    """At one place, which `obj` gives as an integer."""
    arr = np.asarray(arr).ravel() if axis is None else np.asarray(arr)
    axis = 0 if axis is None else axis % arr.ndim
    values = np.moveaxis(np.array(values, arr.dtype, ndmin=arr.ndim), 0, axis)
    shape = (*arr.shape[:axis], values.shape[axis], *arr.shape[axis + 1 :])
    before, after = np.split(arr, [obj], axis)
    return np.concatenate([before, np.broadcast_to(values, shape), after], axis)


def _multi_dot(arrays):
    product = arrays[0]
    for factor in arrays[1:]:
        product = np.dot(product, factor)
    return product


def _sum(a, axis=None, dtype=None, *, keepdims=False, initial=0, where=True):
    a = np.asarray(a)
    total = np.where(np.asarray(where), a, np.zeros_like(a)).sum(axis, dtype, keepdims=keepdims)
    return total + np.asarray(initial).astype(total.dtype)


def _mean(a, axis=None, *, keepdims=False, where=True):
    a = _floats(a)
    count = _sum(np.ones(a.shape, np.int64), axis, keepdims=keepdims, where=where)
    return (_sum(a, axis, keepdims=keepdims, where=where) / count).astype(a.dtype)


def _extreme(function, a, /, axis=None, *, keepdims=False, initial, where=True):
    """The maximum or minimum. A border of `initial` leaves no axis empty."""
    a = np.asarray(a)
    initial = np.asarray(initial).astype(a.dtype)
    axes = host_np.arange(a.ndim)[... if axis is None else host_np.array(axis, ndmin=1)]
    bordered = np.full([n + (k in axes) for k, n in enumerate(a.shape)], initial, a.dtype)
    bordered[tuple(map(slice, a.shape))] = np.where(np.asarray(where), a, initial)
    return function(bordered, axis, keepdims=keepdims)
