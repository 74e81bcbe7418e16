"""A rod with insulated ends, which the loop tells apart by their index."""

import numpy as np


def rate(t, conductivity):
    n = len(t)
    change = np.empty(n)
    for i in range(n):
        if i == 0:
            change[i] = conductivity[i] * (t[i + 1] - t[i])
        elif i == n - 1:
            change[i] = conductivity[i] * (t[i - 1] - t[i])
        else:
            change[i] = conductivity[i] * (t[i + 1] - 2 * t[i] + t[i - 1])
    return change


def main():
    t = np.random.default_rng(7).random(3000)
    conductivity = np.linspace(0.1, 0.4, 3000)
    for _ in range(100):
        t += rate(t, conductivity)
    return t


if __name__ == "__main__":
    print(main())
