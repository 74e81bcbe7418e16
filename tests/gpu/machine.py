"""Where the tests run: on real GPUs through CuPy, or on tests/gpu/simulator. run.py chooses."""

import ctypes
import os
import unittest
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from numlift_probe import nvidia
from numlift_probe.plugin import Plugin

BUILD = Path(os.environ["NUMLIFT_BUILD"]).resolve()
IS_REAL = os.environ["NUMLIFT_MACHINE"] == "gpu"
BUILT_PLUGIN = str(BUILD / "libnumlift_cuda.so")

only_real = unittest.skipUnless(IS_REAL, "needs a real GPU")
only_simulated = unittest.skipIf(IS_REAL, "needs the simulator")


class SimulatedArray:
    """The few things that the plug-in and the probe ask of an array on a GPU."""

    def __init__(self, address, like, owner=None):
        self._address, self._owner = address, owner
        self.dtype, self.shape = like.dtype, like.shape
        self.size, self.nbytes = like.size, like.nbytes
        self.flags = SimpleNamespace(c_contiguous=True)
        self.__cuda_array_interface__ = {"data": (address, False)}

    def __del__(self):
        if self._owner is None:
            simulator.cudaFree(ctypes.c_void_p(self._address))

    def get(self):
        values = np.empty(self.shape, self.dtype)
        _copy(values.ctypes.data, self._address, self.nbytes)
        return values

    def reshape(self, shape):
        return SimulatedArray(self._address, np.empty(self.size, self.dtype).reshape(shape), self)

    def __getitem__(self, part):
        address = self._address + (part.start or 0) * self.dtype.itemsize
        return SimulatedArray(address, np.empty(self.size, self.dtype)[part], self)


def _copy(to, source, size):
    inferred = 4
    addresses = map(ctypes.c_void_p, (to, source))
    assert simulator.cudaMemcpy(*addresses, ctypes.c_size_t(size), inferred) == 0


def current_gpu():
    if IS_REAL:
        return cupy.cuda.runtime.getDevice()
    ordinal = ctypes.c_int()
    assert simulator.cudaGetDevice(ctypes.byref(ordinal)) == 0
    return ordinal.value


def upload(values, gpu=0):
    values = np.ascontiguousarray(values)
    if IS_REAL:
        with cupy.cuda.Device(gpu):
            return cupy.asarray(values)
    address, before = ctypes.c_void_p(), current_gpu()
    assert simulator.cudaSetDevice(gpu) == 0
    assert simulator.cudaMalloc(ctypes.byref(address), ctypes.c_size_t(values.nbytes or 1)) == 0
    assert simulator.cudaSetDevice(before) == 0
    _copy(address.value, values.ctypes.data, values.nbytes)
    return SimulatedArray(address.value, values)


if IS_REAL:
    import cupy

    PLUGIN = BUILT_PLUGIN
    # Enough float64s for several windows, and several rounds of each thread's loop.
    LARGE = 10_000_019
else:
    simulator = ctypes.CDLL(str(BUILD / "simulator/libsimulator.so"))
    simulator.simulator_failed_call.restype = ctypes.c_char_p
    simulator.simulator_is_busy.restype = simulator.simulator_use_curand.restype = ctypes.c_bool
    assert simulator.simulator_use_curand(os.fsencode(nvidia.load("libcurand.so.10")._name))
    os.environ["NUMLIFT_CUDA_LIBRARIES"] = str(BUILD / "simulator")
    PLUGIN = str(BUILD / "simulator/libsimulated_cuda.so")
    LARGE = 20_011

plugin = Plugin(PLUGIN)
GPUS = plugin.count()
