"""The nearest centre to each point, with vectors inside the loops."""

import numpy as np


def nearest(points, centres):
    distance = np.empty((len(points), len(centres)))
    for p in range(len(points)):
        for c in range(len(centres)):
            gap = points[p] - centres[c]
            distance[p, c] = np.sum(gap * gap)
    label = np.empty(len(points), dtype=int)
    for p in range(len(points)):
        label[p] = np.argmin(distance[p])
    return label


def main():
    rng = np.random.default_rng(5)
    return nearest(rng.random((5000, 3)), rng.random((12, 3)))


if __name__ == "__main__":
    print(main())
