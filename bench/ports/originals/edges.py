"""An image filtered with a kernel that is passed in, and then thresholded."""

import numpy as np


def correlate(image, kernel):
    size = len(kernel)
    rows, cols = image.shape[0] - size + 1, image.shape[1] - size + 1
    out = np.zeros((rows, cols))
    for r in range(rows):
        for c in range(cols):
            total = 0.0
            for dr in range(size):
                for dc in range(size):
                    total += kernel[dr, dc] * image[r + dr, c + dc]
            out[r, c] = total
    return out


def main():
    image = np.random.default_rng(3).random((200, 240))
    sobel = np.array([[1.0, 0.0, -1.0], [2.0, 0.0, -2.0], [1.0, 0.0, -1.0]])
    gx, gy = correlate(image, sobel), correlate(image, sobel.T)
    strength = np.zeros(gx.shape)
    for r, c in np.ndindex(gx.shape):
        if abs(gx[r, c]) + abs(gy[r, c]) > 1.5:
            strength[r, c] = gx[r, c] * gx[r, c] + gy[r, c] * gy[r, c]
    return strength


if __name__ == "__main__":
    print(main())
