"""Conway's Life on a torus: integers, and subscripts that wrap."""

import numpy as np


def generation(grid):
    n, m = grid.shape
    new = np.zeros_like(grid)
    for i in range(n):
        for j in range(m):
            north, south = (i - 1) % n, (i + 1) % n
            west, east = (j - 1) % m, (j + 1) % m
            alive = grid[north, west] + grid[north, j] + grid[north, east] + grid[i, west]
            alive += grid[i, east] + grid[south, west] + grid[south, j] + grid[south, east]
            if alive == 3 or (alive == 2 and grid[i, j] == 1):
                new[i, j] = 1
    return new


def main():
    grid = np.random.default_rng(4).integers(0, 2, (100, 120))
    for _ in range(20):
        grid = generation(grid)
    return grid


if __name__ == "__main__":
    print(main())
