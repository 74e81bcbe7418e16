"""The port of ../originals/clusters.py."""

import numpy as np


def nearest(points, centres):
    gap = points[:, None] - centres
    return np.sum(gap * gap, axis=2).argmin(axis=1)


def main():
    rng = np.random.default_rng(5)
    return nearest(rng.random((5000, 3)), rng.random((12, 3)))
