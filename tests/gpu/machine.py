"""Where the tests run: under CuPy, on real GPUs or on tests/gpu/simulator. run.py chooses."""

import ctypes
import os
import unittest
from pathlib import Path

import cupy
import numpy as np
from numlift_probe.plugin import Plugin
from numlift_probe.transfers import cupy_is_on_stand_in

BUILD = Path(os.environ["NUMLIFT_BUILD"])
IS_REAL = not cupy_is_on_stand_in()
DEVICE = "GPU" if IS_REAL else "stand-in device"
BUILT_PLUGIN = str(BUILD / "libnumlift_cuda.so")
PLUGIN = os.environ["NUMLIFT_CUDA_PLUGIN"]
# Enough float64s for several windows, and several rounds of each thread's loop.
LARGE = 10_000_019 if IS_REAL else 20_011

only_real = unittest.skipUnless(IS_REAL, "needs a real GPU")
only_simulated = unittest.skipIf(IS_REAL, "needs the simulator")

if not IS_REAL:
    # A pool would keep an array's end from the guard page.
    cupy.cuda.set_allocator(None)
    simulator = ctypes.CDLL("libsimulated_device.so")
    simulator.simulator_failed_call.restype = ctypes.c_char_p
    simulator.simulator_is_busy.restype = ctypes.c_bool

plugin = Plugin(PLUGIN)
GPUS = plugin.count()


def upload(values, gpu=0):
    with cupy.cuda.Device(gpu):
        return cupy.array(np.ascontiguousarray(values))
