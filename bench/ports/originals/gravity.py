"""Softened gravity between all pairs of bodies."""

import math

import numpy as np


def accelerations(x, y, mass):
    n = len(mass)
    ax, ay = np.zeros(n), np.zeros(n)
    for i in range(n):
        for j in range(n):
            dx = x[j] - x[i]
            dy = y[j] - y[i]
            r2 = dx * dx + dy * dy + 0.01
            pull = mass[j] / (r2 * math.sqrt(r2))
            ax[i] += pull * dx
            ay[i] += pull * dy
    return ax, ay


def main():
    x, y, mass = np.random.default_rng(1).random((3, 600))
    return np.array(accelerations(x.copy(), y.copy(), mass.copy()))


if __name__ == "__main__":
    print(main())
