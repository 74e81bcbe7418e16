"""The port of ../originals/life.py."""

import numpy as np


def generation(grid):
    column = grid + np.roll(grid, 1, axis=0) + np.roll(grid, -1, axis=0)
    alive = column + np.roll(column, 1, axis=1) + np.roll(column, -1, axis=1) - grid
    return ((alive == 3) | ((alive == 2) & (grid == 1))).astype(grid.dtype)


def main():
    grid = np.random.default_rng(4).integers(0, 2, (100, 120))
    for _ in range(20):
        grid = generation(grid)
    return grid
