"""Rainfall and runoff: a recurrence between statements that are not."""

import math

import numpy as np


def simulate(rain, celsius):
    days = len(rain)
    net, store, flow = np.zeros(days), np.zeros(days), np.zeros(days)
    for d in range(1, days):
        vapour = 0.611 * math.exp(17.27 * celsius[d] / (celsius[d] + 237.3))
        net[d] = max(rain[d] - 0.8 * vapour, 0.0)
        store[d] = 0.95 * store[d - 1] + net[d]
        flow[d] = 0.05 * store[d] + 0.01 * math.sqrt(store[d])
    return flow


def main():
    rng = np.random.default_rng(8)
    return simulate(rng.exponential(2.0, 100_000), rng.normal(12.0, 6.0, 100_000))


if __name__ == "__main__":
    print(main())
