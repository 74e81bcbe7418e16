"""The port of ../originals/edges.py."""

import numpy as np


def correlate(image, kernel):
    size = len(kernel)
    rows, cols = image.shape[0] - size + 1, image.shape[1] - size + 1
    out = np.zeros((rows, cols))
    for dr in range(size):
        for dc in range(size):
            out += kernel[dr, dc] * image[dr : dr + rows, dc : dc + cols]
    return out


def main():
    image = np.random.default_rng(3).random((200, 240))
    sobel = np.array([[1.0, 0.0, -1.0], [2.0, 0.0, -2.0], [1.0, 0.0, -1.0]])
    gx, gy = correlate(image, sobel), correlate(image, sobel.T)
    return np.where(abs(gx) + abs(gy) > 1.5, gx * gx + gy * gy, 0.0)
