"""Gaussian elimination and back substitution: triangular bounds."""

import numpy as np


def solve(a, b):
    n = len(b)
    for k in range(n - 1):
        for i in range(k + 1, n):
            factor = a[i][k] / a[k][k]
            for j in range(k, n):
                a[i][j] -= factor * a[k][j]
            b[i] -= factor * b[k]
    x = np.zeros(n)
    for i in range(n - 1, -1, -1):
        known = 0.0
        for j in range(i + 1, n):
            known += a[i][j] * x[j]
        x[i] = (b[i] - known) / a[i][i]
    return x


def main(n=100):
    rng = np.random.default_rng(2)
    return solve(rng.random((n, n)) + n * np.eye(n), rng.random(n))


if __name__ == "__main__":
    print(main())
