"""The port of ../originals/american_put.py."""

import math

import numpy as np


def price(spot, strike, rate, sigma, levels):
    dt = 1.0 / levels
    up = math.exp(sigma * math.sqrt(dt))
    p = (math.exp(rate * dt) - 1 / up) / (up - 1 / up)
    discount = math.exp(-rate * dt)
    stock = spot * up ** (2 * np.arange(levels + 1) - levels)
    value = np.maximum(strike - stock, 0.0)
    for _ in range(levels):
        stock = stock[:-1] * up
        hold = discount * (p * value[1:] + (1 - p) * value[:-1])
        value = np.maximum(hold, strike - stock)
    return value[0]


def main():
    return price(100.0, 105.0, 0.04, 0.3, 800)
