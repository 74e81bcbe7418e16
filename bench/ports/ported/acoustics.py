"""The port of ../originals/acoustics.py."""

import numpy as np


class Pipe:
    def __init__(self, cells):
        x = np.linspace(0.0, 1.0, cells)
        self.cells = cells
        self.dx = 1.0 / cells
        self.pressure = np.exp(-200 * (x - 0.3) ** 2)
        self.stiffness = 1.0 + 0.5 * x
        self.velocity = np.zeros(cells + 1)

    def advance(self, dt):
        self.velocity[1:-1] -= dt / self.dx * (self.pressure[1:] - self.pressure[:-1])
        strain = (self.velocity[1:] - self.velocity[:-1]) / self.dx
        self.pressure -= dt * self.stiffness * strain


def main():
    pipe = Pipe(2000)
    for _ in range(150):
        pipe.advance(0.5 * pipe.dx)
    return pipe.pressure
