"""Two reacting chemicals, with itertools.product and a helper that takes the array."""

from itertools import product

import numpy as np

FEED, KILL = 0.037, 0.06


def laplacian(f, i, j):
    return f[i + 1, j] + f[i - 1, j] + f[i, j + 1] + f[i, j - 1] - 4.0 * f[i, j]


def main(n=80):
    u, v = np.ones((n, n)), np.zeros((n, n))
    v[30:45, 35:50] = 0.5
    for _ in range(25):
        u0, v0 = u.copy(), v.copy()
        for i, j in product(range(1, n - 1), range(1, n - 1)):
            reaction = u0[i, j] * v0[i, j] * v0[i, j]
            u[i, j] += 0.2 * laplacian(u0, i, j) - reaction + FEED * (1.0 - u0[i, j])
            v[i, j] += 0.1 * laplacian(v0, i, j) + reaction - (FEED + KILL) * v0[i, j]
    return u + v


if __name__ == "__main__":
    print(main())
