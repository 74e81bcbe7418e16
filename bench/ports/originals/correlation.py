"""Rows standardised one at a time, and their correlations by three loops."""

import numpy as np


def correlations(data):
    series, samples = data.shape
    scores = np.empty_like(data)
    for s in range(series):
        scores[s, :] = (data[s, :] - data[s, :].mean()) / data[s, :].std()
    matrix = np.zeros((series, series))
    for a in range(series):
        for b in range(series):
            for t in range(samples):
                matrix[a, b] += scores[a, t] * scores[b, t]
    return matrix / samples


def main():
    return correlations(np.random.default_rng(6).random((40, 500)))


if __name__ == "__main__":
    print(main())
