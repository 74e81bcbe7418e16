"""Shallow water over a dry bed, by Lax-Friedrichs."""

import numpy as np

G = 9.81
DRY = 1e-6


def fluxes(h, q):
    mass, momentum = np.zeros(len(h)), np.zeros(len(h))
    for i in range(len(h)):
        if h[i] > DRY:
            u = q[i] / h[i]
            mass[i] = q[i]
            momentum[i] = q[i] * u + 0.5 * G * h[i] * h[i]
    return mass, momentum


def update(old, flux, ratio):
    new = old.copy()
    for i in range(1, len(old) - 1):
        new[i] = 0.5 * (old[i + 1] + old[i - 1]) - 0.5 * ratio * (flux[i + 1] - flux[i - 1])
    return new


def main():
    h = np.where(np.arange(1500) < 700, 1.0, 0.0)
    q = np.zeros(1500)
    for _ in range(120):
        mass, momentum = fluxes(h, q)
        h, q = update(h, mass, 0.1), update(q, momentum, 0.1)
    return h


if __name__ == "__main__":
    print(main())
