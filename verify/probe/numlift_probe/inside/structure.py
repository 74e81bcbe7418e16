"""Finds the structure that an array has, and gives it back to a copy that has had noise.

Right code may count on a matrix being symmetric. Wrong code may get by because a field is, so a
structure that arrays often have by accident is marked as such. Only imported once NumPy has been.
"""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

Mend = Callable[[Any], Any]

EVEN = "is evenly spaced"
WHOLE = "holds whole numbers"

_ROUNDS = 25
_LARGEST_FACTORISED = 4000
_WIDEST_KERNEL = 7
_SHARE_OF_SPREAD = 1e-4
# In steps from one float to the next.
_ROUNDING_STEPS = 16
_CONSTANT_STEPS = 256


class Structure(NamedTuple):
    phrase: str  # follows the array's name
    holds: Callable[[Any], bool]
    mend: Mend | None = None
    is_accident: bool = False


def _rounding(values: Any) -> float:
    return float(np.finfo(values.dtype).eps ** 0.75)


def _is_close(values: Any, others: Any) -> bool:
    size, spread = np.abs(values).max(), np.abs(values - values.flat[0]).max()
    tolerance, step = _rounding(values) * size, np.finfo(values.dtype).eps * size
    # A large offset, as timestamps have, must not drown what varies on top of it.
    if spread > _CONSTANT_STEPS * step:
        tolerance = min(tolerance, max(_SHARE_OF_SPREAD * spread, _ROUNDING_STEPS * step))
    return bool(np.abs(values - others).max() <= tolerance)


def _projection(phrase: str, mend: Mend, is_accident: bool = False) -> Structure:
    return Structure(phrase, lambda x: _is_close(x, mend(x)), mend, is_accident)


def _reflection(phrase: str, image: Mend, is_accident: bool = False) -> Structure:
    return _projection(phrase, lambda x: (x + image(x)) / 2, is_accident)


def _transposed(x: Any) -> Any:
    return x.swapaxes(-1, -2)


def _adjoint(x: Any) -> Any:
    return _transposed(x).conj()


def _is_square(x: Any) -> bool:
    return bool(x.ndim > 1 and x.shape[-1] == x.shape[-2] > 1)


def _varying_axes(x: Any) -> list[int]:
    return [axis for axis in range(x.ndim) if not _is_close(x, x.take([0], axis))]


def _is_definite(x: Any, floor: float) -> bool:
    least = np.linalg.eigvalsh(x.astype(np.result_type(x, np.float32))).min()
    return bool(least > floor * np.abs(x).max())


def _symmetries(x: Any) -> Iterator[Structure]:
    # A field on a square grid has a constant boundary, or is the same upside down.
    is_field = x.shape[-1] > 3 and (
        _is_close(x, np.flip(x, -2)) or (x[..., 0, :] == x.flat[0]).all()
    )
    if x.shape[-1] <= _LARGEST_FACTORISED and not is_field and _is_close(x, _adjoint(x)):
        yield Structure("is positive definite", lambda y: _is_definite(y, 0))
        yield Structure("is positive semidefinite", lambda y: _is_definite(y, -_rounding(y)))
    yield _reflection("is symmetric", _transposed, is_field)
    yield _reflection("is antisymmetric", lambda y: -_transposed(y), is_field)
    if x.dtype.kind == "c":
        yield _reflection("is Hermitian", _adjoint, is_field)
        yield _reflection("is skew-Hermitian", lambda y: -_adjoint(y), is_field)


def _pattern(x: Any) -> Iterator[Structure]:
    """Zeros that leave most rows and columns in use: a field's lie together."""
    zeros = x == 0
    is_spread = all((~zeros).any(axis).mean() >= 0.5 for axis in (-1, -2))
    is_triangular = not np.tril(x, -1).any() or not np.triu(x, 1).any()
    has_full_diagonal = any(x.diagonal(k, -2, -1).all() for k in (-1, 0, 1))
    is_sparse = zeros.mean() >= 0.5 and not (zeros[..., 0, :].all() and zeros[..., -1, :].all())
    if zeros.any() and is_spread and (is_triangular or has_full_diagonal or is_sparse):
        phrase = "is triangular" if is_triangular else "has its zeros where they are"
        yield _projection(phrase, lambda y: np.where(zeros, 0, y))


def _diagonals(x: Any) -> Iterator[Structure]:
    on_diagonal = np.eye(x.shape[-1], dtype=bool)
    for value in (0, 1):
        mend = functools.partial(np.where, on_diagonal, x.dtype.type(value))
        yield _projection(f"has {value} on its diagonal", mend)
    if x.shape[-1] > 2:
        yield Structure(
            "has constant diagonals", lambda y: _is_close(y[..., 1:, 1:], y[..., :-1, :-1])
        )


def _nearest_orthogonal(x: Any) -> Any:
    left, _, right = np.linalg.svd(x, full_matrices=False)
    return left @ right


def _is_orthogonal(x: Any) -> bool:
    tall = x if x.shape[-2] >= x.shape[-1] else _adjoint(x)
    if not _is_close(tall, _of_unit_norm(-2, tall)):
        return False
    return _is_close(_adjoint(tall) @ tall, np.eye(tall.shape[-1]))


def _of_unit_norm(axis: Any, x: Any) -> Any:
    return x / np.sqrt((np.abs(x) ** 2).sum(axis, keepdims=True))


def _summing_to_one(axis: int | None, x: Any) -> Any:
    return x / x.sum(axis, keepdims=True)


def _summing_to_zero(axis: int | None, x: Any) -> Any:
    """In proportion, so that zeros stay."""
    sizes = np.abs(x)
    return x - sizes * np.nan_to_num(x.sum(axis, keepdims=True) / sizes.sum(axis, keepdims=True))


def totals(x: Any) -> Iterator[Structure]:
    # A lone 1 has both a sum and a norm of one, and noise that kept both would be none.
    is_lone = np.count_nonzero(x) == 1
    is_direction = x.dtype.kind == "c" or x.size <= 4
    for axis in (None, *range(x.ndim)) if x.ndim > 1 else (None,):
        along = "" if axis is None else f" along axis {axis}"
        if not (is_lone and is_direction):
            yield _projection(f"sums to one{along}", functools.partial(_summing_to_one, axis))
        if not is_lone or is_direction:
            yield _projection(f"has unit norm{along}", functools.partial(_of_unit_norm, axis))
        is_generator = axis is not None and _is_square(x) and x.diagonal(0, -2, -1).all()
        mend = functools.partial(_summing_to_zero, axis)
        yield _projection(f"sums to zero{along}", mend, not is_generator)


def spacings(x: Any) -> list[Any]:
    return [
        (x.take(-1, axis).flat[0] - x.flat[0]) / max(extent - 1, 1)
        for axis, extent in enumerate(x.shape)
    ]


def is_even(x: Any) -> bool:
    positions = np.indices(x.shape, sparse=True)
    offsets = sum(step * at for step, at in zip(spacings(x), positions, strict=True))
    return max(x.shape) > 2 and _is_close(x, x.flat[0] + offsets)


def _wrapped(axis: int, ghosts: int, x: Any) -> Any:
    """With no ghosts, the last element repeats the first."""
    order = np.arange(x.shape[axis])
    order[[0, -1]] = (-2, 1) if ghosts else (0, 0)
    return x.take(order, axis)


def _at_negated_frequencies(axes: tuple[int, ...], x: Any) -> Any:
    return np.roll(np.flip(x, axes), 1, axes)


def _as_frequencies(axis: int, x: Any) -> Any:
    """Zero and the Nyquist frequency are their own negatives."""
    image = _at_negated_frequencies((axis,), x)
    return np.where(image == x, x, -image)


def _conjugate_spectrum(axes: tuple[int, ...], x: Any) -> Any:
    return _at_negated_frequencies(axes, x).conj()


def _sorted(axis: int, sign: int, x: Any) -> Any:
    return sign * np.sort(sign * x, axis)


def _along_axes(x: Any) -> Iterator[Structure]:
    axes = _varying_axes(x)
    for axis in axes if x.dtype.kind == "f" else ():
        for sign in (1, -1):
            yield _projection("is sorted", functools.partial(_sorted, axis, sign))
    is_kernel = all(extent % 2 and extent <= _WIDEST_KERNEL for extent in x.shape)
    for axis in axes:
        image = functools.partial(np.flip, axis=axis)
        yield _reflection("reads the same backwards", image, not is_kernel)
    long_axes = [axis for axis in axes if x.shape[axis] > 3]
    for axis in long_axes:
        is_flat_at_ends = _is_close(x.take([0, -1], axis), x.take([1, -2], axis))
        for ghosts in () if is_flat_at_ends else (0, 1):
            mend = functools.partial(_wrapped, axis, ghosts)
            yield _projection("has periodic ends", mend, not x.take([0, -1], axis).any())
        if (np.count_nonzero(x == _at_negated_frequencies((axis,), x), axis) <= 2).all():
            yield _reflection("holds frequencies", functools.partial(_as_frequencies, axis))
    for some in {tuple(long_axes), tuple(long_axes[-2:]), *zip(long_axes, strict=True)} - {()}:
        image = functools.partial(_conjugate_spectrum, some)
        yield _reflection("is a real signal's spectrum", image, x.dtype.kind == "f")


def candidates(x: Any) -> Iterator[Structure]:
    """Zeros, ones and the identity hide mistakes, whatever else can be said of them."""
    if not x.ndim or not x.any() or not np.isfinite(x).all():
        return
    is_constant = not _varying_axes(x)
    is_identity = _is_square(x) and _is_close(x, x.flat[0] * np.eye(x.shape[-1]))
    if x.ndim > 1 and min(x.shape[-2:]) > 1:
        yield from _pattern(x)
    if is_identity or x.size == 1:
        return
    yield from totals(x)
    if is_constant:
        return
    yield Structure(EVEN, is_even, None, True)
    yield Structure(WHOLE, lambda y: bool((y == y.round()).all()), np.round, True)
    if x.dtype.kind == "c":
        yield _projection("has unit modulus", functools.partial(_of_unit_norm, ()))
    if x.ndim > 1 and min(x.shape[-2:]) > 1 and x.dtype.char in "fdFD":
        yield Structure("is orthogonal", _is_orthogonal, _nearest_orthogonal)
    yield from _along_axes(x)
    if _is_square(x) and x.dtype.char in "fdFD":
        yield from _diagonals(x)
        yield from _symmetries(x)


def held(values: Any, structures: Iterable[Structure]) -> list[Structure]:
    with np.errstate(all="ignore"):
        return [structure for structure in structures if structure.holds(values)]


def _attempts(values: Any, noisy: Any, kept: list[Structure], scale: float) -> Iterator[Any]:
    """Ever gentler noise."""
    mends = [structure.mend for structure in kept if structure.mend]
    for _ in range(_ROUNDS if all(s.mend or s.holds(noisy) for s in kept) else 0):
        for mend in mends:
            noisy = mend(noisy).astype(values.dtype)
        yield noisy
    if _is_square(values):
        # A congruence keeps the signs of the eigenvalues.
        factors = np.linspace(scale, 1, values.shape[-1]) ** 0.5
        yield (values * np.outer(factors, factors)).astype(values.dtype)
    yield (values * scale).astype(values.dtype)


def restore(values: Any, noisy: Any, kept: list[Structure], scale: float) -> Any:
    """`noisy` mended, or `values` with as much noise as leaves it all that is to be kept."""
    with np.errstate(all="ignore"):
        attempts = _attempts(values, noisy, kept, scale)
        return next((x for x in attempts if all(s.holds(x) for s in kept)), values)
