"""The port of ../originals/correlation.py."""

import numpy as np


def correlations(data):
    samples = data.shape[1]
    scores = (data - data.mean(axis=1, keepdims=True)) / data.std(axis=1, keepdims=True)
    return scores @ scores.T / samples


def main():
    return correlations(np.random.default_rng(6).random((40, 500)))
