"""Arrays in the simulator's memory, under CuPy's names, so that the same tests run with and without
a GPU. NumPy does the arithmetic. It shows that numlift's parts fit, and nothing about CuPy."""

import contextlib
import ctypes
import os
from types import SimpleNamespace

import numpy

__version__ = "simulated"

simulator = ctypes.CDLL(os.environ["NUMLIFT_BUILD"] + "/simulator/libsimulator.so")
simulator.simulator_failed_call.restype = ctypes.c_char_p
simulator.simulator_is_busy.restype = simulator.simulator_use_curand.restype = ctypes.c_bool
assert simulator.simulator_use_curand(os.fsencode(os.environ["NUMLIFT_REAL_CURAND"]))


def _copy(to, source, size):
    inferred = 4
    addresses = map(ctypes.c_void_p, (to, source))
    assert simulator.cudaMemcpy(*addresses, ctypes.c_size_t(size), inferred) == 0


# Stores that wait on a stream of their own, which `get` does not wait for.
_pending = []
_streams = []


def _synchronize():
    while _pending:
        address, values = _pending.pop(0)
        _copy(address, values.ctypes.data, values.nbytes)


@contextlib.contextmanager
def _stream(non_blocking):
    _streams.append(non_blocking)
    yield
    _streams.pop()


class ndarray(numpy.lib.mixins.NDArrayOperatorsMixin):
    flags = SimpleNamespace(c_contiguous=True)
    device = SimpleNamespace(synchronize=_synchronize)

    def __init__(self, address, like, base=None):
        self._address, self.base = address, base
        self.dtype, self.shape, self.ndim = like.dtype, like.shape, like.ndim
        self.size, self.nbytes = like.size, like.nbytes
        self.__cuda_array_interface__ = {"data": (address, False)}

    def __del__(self, free=simulator.cudaFree, pointer=ctypes.c_void_p):
        if self.base is None:
            free(pointer(self._address))

    def get(self):
        values = numpy.empty(self.shape, self.dtype)
        _copy(values.ctypes.data, self._address, self.nbytes)
        return values

    def reshape(self, shape):
        return ndarray(self._address, numpy.empty(self.size, self.dtype).reshape(shape), self)

    def __getitem__(self, part):
        """Only a plain slice of one axis gives a view."""
        if self.ndim != 1 or not isinstance(part, slice) or part.step:
            return array(self.get()[part])
        address = self._address + part.indices(self.size)[0] * self.dtype.itemsize
        return ndarray(address, numpy.empty(self.size, self.dtype)[part], self)

    def __setitem__(self, part, value):
        values = self.get()
        values[part] = asnumpy(value)
        if any(_streams):
            _pending.append((self._address, values))
        else:
            _copy(self._address, values.ctypes.data, self.nbytes)

    def __array_ufunc__(self, ufunc, method, *operands, out=None):
        result = getattr(ufunc, method)(*map(asnumpy, operands))
        if not out:
            return array(result)
        out[0][...] = result
        return out[0]

    def sum(self):
        return array(self.get().sum())

    def __float__(self):
        return float(self.get())


def asnumpy(value):
    return value.get() if isinstance(value, ndarray) else value


def array(values):
    values, address = numpy.array(asnumpy(values), order="C"), ctypes.c_void_p()
    assert simulator.cudaMalloc(ctypes.byref(address), ctypes.c_size_t(values.nbytes or 1)) == 0
    _copy(address.value, values.ctypes.data, values.nbytes)
    return ndarray(address.value, values)


def arange(*bounds):
    return array(numpy.arange(*bounds))


def zeros(shape):
    return array(numpy.zeros(shape))


def bincount(bins, weights):
    """As with atomic additions, the order is another each time, whatever has been seeded."""
    with open("/dev/urandom", "rb") as source:
        order = numpy.frombuffer(source.read(4 * bins.size), "u4").argsort()
    return array(numpy.bincount(bins.get()[order], weights.get()[order]))


def _current():
    ordinal = ctypes.c_int()
    assert simulator.cudaGetDevice(ctypes.byref(ordinal)) == 0
    return ordinal.value


@contextlib.contextmanager
def _device(ordinal):
    before = _current()
    assert simulator.cudaSetDevice(ordinal) == 0
    yield
    assert simulator.cudaSetDevice(before) == 0


class _RandomState:
    def seed(self, seed=None):
        raise NotImplementedError


cuda = SimpleNamespace(
    Device=_device,
    Stream=_stream,
    runtime=SimpleNamespace(getDevice=_current, getDeviceCount=lambda: 3),
)
random = SimpleNamespace(RandomState=_RandomState, default_rng=_RandomState.seed)
