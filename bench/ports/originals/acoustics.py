"""Sound in a pipe on a staggered grid, as a class."""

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
        for i in range(1, self.cells):
            self.velocity[i] -= dt / self.dx * (self.pressure[i] - self.pressure[i - 1])
        for i in range(self.cells):
            strain = (self.velocity[i + 1] - self.velocity[i]) / self.dx
            self.pressure[i] -= dt * self.stiffness[i] * strain


def main():
    pipe = Pipe(2000)
    for _ in range(150):
        pipe.advance(0.5 * pipe.dx)
    return pipe.pressure


if __name__ == "__main__":
    print(main())
