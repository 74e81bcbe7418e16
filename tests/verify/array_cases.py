"""Pairs of arrays, and what NumPy says of them, for the kernels on the CPU and on the GPU."""

import numpy as np

FLOATS = ["float16", "float32", "float64", "longdouble", "complex64", "complex128"]
INTEGERS = ["bool", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))]


def unequal_bits(old, new):
    if old.dtype.kind == "c":
        return unequal_bits(old.real, new.real) | unequal_bits(old.imag, new.imag)
    same = (old == new) & (np.signbit(old) == np.signbit(new))
    return ~(same | (np.isnan(old) & np.isnan(new)))


def expectation(old, new, rtol, atol):
    wide = np.promote_types(old.dtype, np.float64)
    a, b = old.astype(wide).ravel(), new.astype(wide).ravel()
    far = ~np.isclose(b, a, rtol, atol, equal_nan=True)
    unequal = unequal_bits(a, b)
    finite = np.isfinite(a) & np.isfinite(b)
    error, size = (np.abs(x[finite]).astype(np.longdouble) for x in (b - a, a))
    info = np.finfo(old.dtype)
    power = np.ldexp(np.longdouble(0.5), np.frexp(np.maximum(size, info.smallest_normal))[1])
    expected = {
        "unequal": unequal.sum(),
        "mismatches": far.sum(),
        "misplaced": (far & ~finite).sum(),
        "absolute": error.max(initial=0),
        "relative": (error / size)[size > 0].max(initial=0),
        "ulps": (error / power / info.eps)[size > 0].max(initial=0),
        "rtol_needed": (error / size)[far[finite]].max(initial=0),
        "normwise": np.sqrt((error**2).sum() / (size**2).sum()) if error.any() else 0,
    }
    expected |= {"first_mismatch": far.argmax()} if far.any() else {}
    expected |= {"first_unequal": unequal.argmax()} if unequal.any() else {}
    return {name: float(value) for name, value in expected.items()}


def generated(rng, dtype, count, scale=1.0):
    """Pairs that are equal, close, or just either side of 8 epsilons apart."""
    info = np.finfo(dtype)
    old = (rng.standard_normal(count) * np.exp(rng.uniform(-3, 3, count)) * scale).astype(dtype)
    if old.dtype.kind == "c":
        old.imag = rng.permutation(old.real)
    steps = rng.integers(-12, 13, count) * (rng.random(count) < 0.7)
    return old, (old * (1 + steps * info.eps).astype(info.dtype)).astype(dtype)


def specials(dtype):
    info = np.finfo(dtype)
    tiny = info.smallest_subnormal
    sizes = [0, tiny, 3 * tiny, info.smallest_normal, 1, min(info.max / 4, 1e300), np.inf, np.nan]
    return np.array([sign * size for size in sizes for sign in (1.0, -1.0)], info.dtype)
