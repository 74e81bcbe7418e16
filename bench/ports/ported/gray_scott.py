"""The port of ../originals/gray_scott.py."""

import numpy as np

FEED, KILL = 0.037, 0.06


def laplacian(f):
    return f[2:, 1:-1] + f[:-2, 1:-1] + f[1:-1, 2:] + f[1:-1, :-2] - 4.0 * f[1:-1, 1:-1]


def main(n=80):
    u, v = np.ones((n, n)), np.zeros((n, n))
    v[30:45, 35:50] = 0.5
    for _ in range(25):
        inner_u, inner_v = u[1:-1, 1:-1], v[1:-1, 1:-1]
        reaction = inner_u * inner_v * inner_v
        inner_u += 0.2 * laplacian(u) - reaction + FEED * (1.0 - inner_u)
        inner_v += 0.1 * laplacian(v) + reaction - (FEED + KILL) * inner_v
    return u + v
