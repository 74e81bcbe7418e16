"""A column of air: formulas in `math`, a running sum, and totals."""

import math

import numpy as np


def column(layers, dz):
    density = np.empty(layers)
    for k in range(layers):
        z = (k + 0.5) * dz
        kelvin = 288.0 - 0.0065 * z if z < 11000 else 216.5
        density[k] = 353.0 / kelvin * math.exp(-z / 8400.0)
    depth = np.zeros(layers + 1)
    for k in range(layers):
        depth[k + 1] = depth[k] + 1e-4 * density[k] * dz
    absorbed = 0.0
    for k, rho in enumerate(density):
        absorbed += 1e-4 * rho * dz * math.exp(-depth[k])
    return absorbed


def main():
    return np.array([column(10000, dz) for dz in np.linspace(2.0, 3.0, 20).tolist()])


if __name__ == "__main__":
    print(main())
