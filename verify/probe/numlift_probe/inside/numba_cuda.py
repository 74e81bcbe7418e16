"""Watches Numba's CUDA target, or its simulator: transfers, launches, and time in kernels."""

import sys
import time
from collections.abc import Callable
from typing import Any

from numlift_probe.inside.patching import replace_function, when_imported
from numlift_probe.inside.run import Run
from numlift_probe.inside.steady import allocator


class _Tally:
    def __init__(self) -> None:
        self.launches = 0
        self.transfers = 0
        self.kernel_seconds = 0.0

    def transfer(self, original: Any, *args: Any, **kwargs: Any) -> Any:
        # The probe's own snapshots are none of the program's work.
        caller = sys._getframe(2).f_globals.get("__name__", "")
        self.transfers += not caller.startswith("numlift_probe")
        return original(*args, **kwargs)

    def launch(self, original: Any, kernel: Any, *args: Any, **kwargs: Any) -> Any:
        """A kernel is compiled before this and loaded here, so that neither is timed."""
        synchronize = sys.modules["numba.cuda"].synchronize
        kernel.bind()
        synchronize()
        start = time.perf_counter_ns()
        result = original(kernel, *args, **kwargs)
        synchronize()
        self.kernel_seconds += (time.perf_counter_ns() - start) / 1e9
        self.launches += 1
        return result

    def simulate(self, original: Any, kernel: Any, *args: Any) -> Any:
        self.launches += not kernel._device
        return original(kernel, *args)


def _filled(original: Any, *args: Any, **kwargs: Any) -> Any:
    """As for `numpy.empty`: what a kernel never writes is then the same in every run."""
    array = original(*args, **kwargs)
    array._ary[...] = allocator(sys.modules["numpy"].empty)(array.shape, array.dtype)
    return array


def _watch_simulator(tally: _Tally, cuda: Any) -> None:
    arrays = sys.modules["numba.cuda.simulator.cudadrv.devicearray"]
    kernel = sys.modules["numba.cuda.simulator.kernel"].FakeCUDAKernel
    replace_function(kernel, "__call__", tally.simulate)
    replace_function(arrays.FakeCUDAArray, "copy_to_host", tally.transfer)
    replace_function(arrays.FakeCUDAArray, "copy_to_device", tally.transfer)
    for owner in (arrays, cuda):
        replace_function(owner, "to_device", tally.transfer)
    replace_function(cuda, "device_array", _filled)
    replace_function(cuda, "device_array_like", _filled)


def _watch_device(tally: _Tally) -> None:
    arrays = sys.modules["numba.cuda.cudadrv.devicearray"].DeviceNDArrayBase
    replace_function(sys.modules["numba.cuda.dispatcher"]._Kernel, "launch", tally.launch)
    replace_function(arrays, "copy_to_host", tally.transfer)
    replace_function(arrays, "copy_to_device", tally.transfer)


def install(run: Run) -> Callable[[], None]:
    """Gives the function that reports, at the end of the process."""
    tally = _Tally()
    simulated = False

    def watch(cuda: Any) -> None:
        nonlocal simulated
        simulated = bool(sys.modules["numba"].config.ENABLE_CUDASIM)
        if simulated:
            _watch_simulator(tally, cuda)
        else:
            _watch_device(tally)

    def finish() -> None:
        if tally.launches or tally.transfers:
            version = sys.modules["numba"].__version__
            run.report("numba", version=version, simulated=simulated, **vars(tally))

    when_imported("numba.cuda", watch)
    return finish
