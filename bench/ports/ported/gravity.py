"""The port of ../originals/gravity.py."""

import numpy as np


def accelerations(x, y, mass):
    # A table of all pairs would not fit in the cache, and is slower.
    ax, ay = np.empty(len(mass)), np.empty(len(mass))
    for i in range(len(mass)):
        dx = x - x[i]
        dy = y - y[i]
        r2 = dx * dx + dy * dy + 0.01
        pull = mass / (r2 * np.sqrt(r2))
        ax[i], ay[i] = pull @ dx, pull @ dy
    return ax, ay


def main():
    x, y, mass = np.random.default_rng(1).random((3, 600))
    return np.array(accelerations(x.copy(), y.copy(), mass.copy()))
