"""Reduces two arrays to a small grid that shows where they differ. See Picture in verdict.h."""

import math
from typing import Any

import numpy as np

_SIDE = 128
_STRIP = 512
_PIECE = 1 << 18


def _plane(shape: tuple[int, ...], first: int) -> tuple[tuple[Any, ...], str]:
    """The two longest axes, through the first difference."""
    index = np.unravel_index(first, shape)
    shown = sorted(sorted(range(len(shape)), key=lambda axis: (-shape[axis], -axis))[:2])
    key = tuple(slice(None) if axis in shown else int(index[axis]) for axis in range(len(shape)))
    if len(shape) == 1:
        return (None, *key), f"Elements 0 to {shape[0] - 1:,}, from left to right."
    words = ", ".join(":" if isinstance(part, slice) else str(part) for part in key)
    rows, columns = (shape[axis] for axis in shown)
    return key, f"[{words}]: {rows:,} rows from the top down, {columns:,} columns from the left."


def _errors(old: Any, new: Any, rtol: float, atol: float) -> Any:
    """0 where they agree, and infinite where NaN or infinity is on one side."""
    wide = np.promote_types(old.dtype, np.float64)
    a, b = old.astype(wide), new.astype(wide)
    agree = np.isclose(b, a, rtol, atol, equal_nan=True)
    return np.where(agree, 0, np.nan_to_num(np.abs(b - a), nan=np.inf, posinf=np.inf))


def _largest_errors(old: Any, new: Any, grid: tuple[int, int], rtol: float, atol: float) -> Any:
    """The largest in each cell, so that one wrong element among millions still shows."""
    rows, columns = old.shape
    largest = np.zeros(grid)
    height = max(1, _PIECE // columns)
    for top in range(0, rows, height):
        for left in range(0, columns, _PIECE):
            part = np.s_[top : top + height, left : left + _PIECE]
            errors = _errors(old[part], new[part], rtol, atol).astype(float)
            i, j = np.nonzero(errors)
            cells = (i + top) * grid[0] // rows, (j + left) * grid[1] // columns
            np.maximum.at(largest, cells, errors[i, j])
    return largest


def _digits(levels: Any, finite: Any) -> str:
    pairs = zip(np.where(finite, levels, 0).flat, finite.flat, strict=True)
    return "".join(str(int(level)) if shown else "!" for level, shown in pairs)


def draw(
    old: Any, new: Any, shape: tuple[int, ...], first: int, rtol: float, atol: float
) -> dict[str, object] | None:
    if old.dtype.kind not in "biufc" or math.prod(shape) < 2:
        return None
    key, axes = _plane(shape, first)
    old, new = old.reshape(shape)[key], new.reshape(shape)[key]
    rows, columns = min(old.shape[0], _SIDE), min(old.shape[1], _SIDE if len(old) > 1 else _STRIP)
    picks = (
        np.arange(n) * extent // n for n, extent in zip((rows, columns), old.shape, strict=True)
    )
    with np.errstate(all="ignore"):
        field = old[np.ix_(*picks)]
        field = (np.abs(field) if field.dtype.kind == "c" else field).astype(float)
        known = field[np.isfinite(field)]
        low, high = (known.min(), known.max()) if known.size else (0, 0)
        levels = np.clip(np.nan_to_num((field - low) / (high - low) * 10), 0, 9)
        errors = _largest_errors(old, new, (rows, columns), rtol, atol)
        worst = errors[np.isfinite(errors)].max(initial=0)
        shades = np.where(errors > 0, np.clip(np.ceil(errors / worst * 9), 1, 9), 0)
    return {
        "rows": rows,
        "columns": columns,
        "axes": f"{axes} Values run from {low:.3g} to {high:.3g}; errors reach {worst:.3g}.",
        "field": _digits(levels, np.isfinite(field)),
        "errors": _digits(shades, np.isfinite(errors)),
    }
