"""Explicit heat flow in a plate, with two buffers."""

import numpy as np


def step(u, new, r):
    ny, nx = u.shape
    for j in range(1, ny - 1):
        for i in range(1, nx - 1):
            around = u[j, i + 1] + u[j, i - 1] + u[j + 1, i] + u[j - 1, i]
            new[j, i] = u[j, i] + r * (around - 4 * u[j, i])


def main():
    u = np.random.default_rng(0).random((96, 128))
    new = u.copy()
    for _ in range(30):
        step(u, new, 0.2)
        u, new = new, u
    return u


if __name__ == "__main__":
    print(main())
