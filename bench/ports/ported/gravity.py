"""The port of ../originals/gravity.py."""

import numpy as np


def accelerations(x, y, mass):
    dx = x - x[:, None]
    dy = y - y[:, None]
    r2 = dx * dx + dy * dy + 0.01
    pull = mass / (r2 * np.sqrt(r2))
    return (pull * dx).sum(axis=1), (pull * dy).sum(axis=1)


def main():
    x, y, mass = np.random.default_rng(1).random((3, 600))
    return np.array(accelerations(x.copy(), y.copy(), mass.copy()))
