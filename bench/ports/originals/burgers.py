"""Burgers' equation with a slope limiter and a Godunov flux, both scalar helpers."""

import numpy as np


def van_leer(a, b):
    if a * b <= 0.0:
        return 0.0
    return 2.0 * a * b / (a + b)


def godunov(left, right):
    rising, falling = max(left, 0.0), min(right, 0.0)
    return 0.5 * max(rising * rising, falling * falling)


def main(n=1200):
    u = np.sin(np.linspace(0.0, 2 * np.pi, n))
    slope, flux = np.zeros(n), np.zeros(n)
    for _ in range(100):
        for i in range(1, n - 1):
            slope[i] = van_leer(u[i] - u[i - 1], u[i + 1] - u[i])
        for i in range(n - 1):
            flux[i] = godunov(u[i] + 0.5 * slope[i], u[i + 1] - 0.5 * slope[i + 1])
        for i in range(1, n - 1):
            u[i] -= 0.4 * (flux[i] - flux[i - 1])
    return u


if __name__ == "__main__":
    print(main())
