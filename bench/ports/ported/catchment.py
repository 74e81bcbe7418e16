"""The port of ../originals/catchment.py."""

import numpy as np


def simulate(rain, celsius):
    days = len(rain)
    vapour = 0.611 * np.exp(17.27 * celsius / (celsius + 237.3))
    net = np.maximum(rain - 0.8 * vapour, 0.0)
    store = np.zeros(days)
    for d in range(1, days):
        store[d] = 0.95 * store[d - 1] + net[d]
    return 0.05 * store + 0.01 * np.sqrt(store)


def main():
    rng = np.random.default_rng(8)
    return simulate(rng.exponential(2.0, 100_000), rng.normal(12.0, 6.0, 100_000))
