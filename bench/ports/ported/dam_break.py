"""The port of ../originals/dam_break.py."""

import numpy as np

G = 9.81
DRY = 1e-6


def fluxes(h, q):
    wet = h > DRY
    u = q / np.where(wet, h, 1.0)
    mass = np.where(wet, q, 0.0)
    momentum = np.where(wet, q * u + 0.5 * G * h * h, 0.0)
    return mass, momentum


def update(old, flux, ratio):
    new = old.copy()
    new[1:-1] = 0.5 * (old[2:] + old[:-2]) - 0.5 * ratio * (flux[2:] - flux[:-2])
    return new


def main():
    h = np.where(np.arange(1500) < 700, 1.0, 0.0)
    q = np.zeros(1500)
    for _ in range(120):
        mass, momentum = fluxes(h, q)
        h, q = update(h, mass, 0.1), update(q, momentum, 0.1)
    return h
