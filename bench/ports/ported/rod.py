"""The port of ../originals/rod.py."""

import numpy as np


def rate(t, conductivity):
    n = len(t)
    change = np.empty(n)
    change[0] = conductivity[0] * (t[1] - t[0])
    change[1:-1] = conductivity[1:-1] * (t[2:] - 2 * t[1:-1] + t[:-2])
    change[-1] = conductivity[-1] * (t[-2] - t[-1])
    return change


def main():
    t = np.random.default_rng(7).random(3000)
    conductivity = np.linspace(0.1, 0.4, 3000)
    for _ in range(100):
        t += rate(t, conductivity)
    return t
