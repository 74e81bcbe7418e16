"""The port of ../originals/burgers.py."""

import numpy as np


def van_leer(a, b):
    monotone = a * b > 0.0
    return np.where(monotone, 2.0 * a * b / np.where(monotone, a + b, 1.0), 0.0)


def godunov(left, right):
    rising, falling = np.maximum(left, 0.0), np.minimum(right, 0.0)
    return 0.5 * np.maximum(rising * rising, falling * falling)


def main(n=1200):
    u = np.sin(np.linspace(0.0, 2 * np.pi, n))
    slope, flux = np.zeros(n), np.zeros(n)
    for _ in range(100):
        jump = u[1:] - u[:-1]
        slope[1:-1] = van_leer(jump[:-1], jump[1:])
        flux[:-1] = godunov(u[:-1] + 0.5 * slope[:-1], u[1:] - 0.5 * slope[1:])
        u[1:-1] -= 0.4 * (flux[1:-1] - flux[:-2])
    return u
