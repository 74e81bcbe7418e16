"""The port of ../originals/heat.py."""

import numpy as np


def step(u, new, r):
    around = u[1:-1, 2:] + u[1:-1, :-2] + u[2:, 1:-1] + u[:-2, 1:-1]
    new[1:-1, 1:-1] = u[1:-1, 1:-1] + r * (around - 4 * u[1:-1, 1:-1])


def main():
    u = np.random.default_rng(0).random((96, 128))
    new = u.copy()
    for _ in range(30):
        step(u, new, 0.2)
        u, new = new, u
    return u
