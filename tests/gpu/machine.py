"""Where the tests run: on real GPUs through CuPy, or on tests/gpu/simulator. run.py chooses."""

import os
import unittest
from pathlib import Path

import cupy
import numpy as np
from numlift_probe.plugin import Plugin

BUILD = Path(os.environ["NUMLIFT_BUILD"])
IS_REAL = cupy.__version__ != "simulated"
BUILT_PLUGIN = str(BUILD / "libnumlift_cuda.so")
PLUGIN = os.environ["NUMLIFT_CUDA_PLUGIN"]
# Enough float64s for several windows, and several rounds of each thread's loop.
LARGE = 10_000_019 if IS_REAL else 20_011

only_real = unittest.skipUnless(IS_REAL, "needs a real GPU")
only_simulated = unittest.skipIf(IS_REAL, "needs the simulator")

plugin = Plugin(PLUGIN)
GPUS = plugin.count()


def upload(values, gpu=0):
    with cupy.cuda.Device(gpu):
        return cupy.array(np.ascontiguousarray(values))
