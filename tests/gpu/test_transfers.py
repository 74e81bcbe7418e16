"""The probe's reads and writes of arrays that the program works on in streams of its own."""

import unittest

import cupy
import machine
import numpy as np
from numlift_probe import transfers


class Streams(unittest.TestCase):
    def setUp(self):
        self.values = machine.upload(np.zeros(9))
        ballast = machine.upload(np.ones(machine.LARGE))
        with cupy.cuda.Stream(non_blocking=True):
            # Keeps a real stream busy until the probe has come.
            for _ in range(200 if machine.IS_REAL else 1):
                cupy.sin(ballast, out=ballast)
            self.values[...] = 7
        self.addCleanup(ballast.device.synchronize)

    def test_a_snapshot_waits_for_every_stream(self):
        self.assertEqual(transfers.on_host(self.values).tolist(), [7] * 9)

    def test_noise_is_written_after_the_programs_own_work(self):
        transfers.overwrite(self.values, np.ones(9))
        self.values.device.synchronize()
        self.assertEqual(self.values.get().tolist(), [1] * 9)
