"""The port of ../originals/atmosphere.py."""

import numpy as np


def column(layers, dz):
    z = (np.arange(layers) + 0.5) * dz
    kelvin = np.where(z < 11000, 288.0 - 0.0065 * z, 216.5)
    density = 353.0 / kelvin * np.exp(-z / 8400.0)
    thickness = 1e-4 * density * dz
    depth = np.zeros(layers + 1)
    depth[1:] = np.cumsum(thickness)
    absorbed = thickness @ np.exp(-depth[:-1])
    return absorbed


def main():
    return np.array([column(10000, dz) for dz in np.linspace(2.0, 3.0, 20).tolist()])
