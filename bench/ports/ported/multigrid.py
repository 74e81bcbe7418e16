"""The port of ../originals/multigrid.py."""

import numpy as np


def smooth(u, f, h2):
    for first in (1, 2):
        u[first:-1:2] = 0.5 * (u[first - 1 : -2 : 2] + u[first + 1 :: 2] + h2 * f[first:-1:2])


def cycle(u, f, h2):
    n = len(u)
    smooth(u, f, h2)
    if n <= 65:
        return
    residual, coarse = np.zeros(n), np.zeros(n // 2 + 1)
    residual[1:-1] = f[1:-1] + (u[:-2] - 2 * u[1:-1] + u[2:]) / h2
    coarse[1:-1] = 0.25 * (residual[1:-2:2] + 2 * residual[2:-1:2] + residual[3::2])
    error = np.zeros(len(coarse))
    cycle(error, coarse, 4 * h2)
    u[:-1:2] += error[:-1]
    u[1::2] += 0.5 * (error[:-1] + error[1:])
    smooth(u, f, h2)


def main(n=8193):
    u, f = np.zeros(n), np.sin(np.linspace(0.0, 30.0, n))
    for _ in range(8):
        cycle(u, f, 1.0 / n**2)
    return u
