"""An American put on a binomial tree, which shrinks by a node at each level."""

import math

import numpy as np


def price(spot, strike, rate, sigma, levels):
    dt = 1.0 / levels
    up = math.exp(sigma * math.sqrt(dt))
    p = (math.exp(rate * dt) - 1 / up) / (up - 1 / up)
    discount = math.exp(-rate * dt)
    stock, value = np.empty(levels + 1), np.empty(levels + 1)
    for j in range(levels + 1):
        stock[j] = spot * up ** (2 * j - levels)
        value[j] = max(strike - stock[j], 0.0)
    for level in range(levels, 0, -1):
        for j in range(level):
            stock[j] *= up
            hold = discount * (p * value[j + 1] + (1 - p) * value[j])
            value[j] = max(hold, strike - stock[j])
    return value[0]


def main():
    return price(100.0, 105.0, 0.04, 0.3, 800)


if __name__ == "__main__":
    print(main())
