"""The port of ../originals/elimination.py."""

import numpy as np


def solve(a, b):
    n = len(b)
    for k in range(n - 1):
        factor = a[k + 1 :, k] / a[k, k]
        a[k + 1 :, k:] -= np.outer(factor, a[k, k:])
        b[k + 1 :] -= factor * b[k]
    x = np.zeros(n)
    for i in range(n - 1, -1, -1):
        x[i] = (b[i] - a[i, i + 1 :] @ x[i + 1 :]) / a[i, i]
    return x


def main(n=100):
    rng = np.random.default_rng(2)
    return solve(rng.random((n, n)) + n * np.eye(n), rng.random(n))
