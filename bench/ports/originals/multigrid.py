"""V-cycles for Poisson's equation: red-black sweeps, restriction and interpolation."""

import numpy as np


def smooth(u, f, h2):
    n = len(u)
    for first in (1, 2):
        for i in range(first, n - 1, 2):
            u[i] = 0.5 * (u[i - 1] + u[i + 1] + h2 * f[i])


def cycle(u, f, h2):
    n = len(u)
    smooth(u, f, h2)
    if n <= 65:
        return
    residual, coarse = np.zeros(n), np.zeros(n // 2 + 1)
    for i in range(1, n - 1):
        residual[i] = f[i] + (u[i - 1] - 2 * u[i] + u[i + 1]) / h2
    for i in range(1, n // 2):
        coarse[i] = 0.25 * (residual[2 * i - 1] + 2 * residual[2 * i] + residual[2 * i + 1])
    error = np.zeros(len(coarse))
    cycle(error, coarse, 4 * h2)
    for i in range(n // 2):
        u[2 * i] += error[i]
        u[2 * i + 1] += 0.5 * (error[i] + error[i + 1])
    smooth(u, f, h2)


def main(n=8193):
    u, f = np.zeros(n), np.sin(np.linspace(0.0, 30.0, n))
    for _ in range(8):
        cycle(u, f, 1.0 / n**2)
    return u


if __name__ == "__main__":
    print(main())
