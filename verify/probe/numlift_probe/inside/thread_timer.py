"""A timer that goes by the calling thread's processor time, and signals that thread alone.

The signal of `setitimer` may go to a thread of BLAS, where Python does not notice it, and that
timer outlives `exec`.
"""

import ctypes
import threading
import time

_SIGEV_THREAD_ID = 4


class _Event(ctypes.Structure):
    _fields_ = (
        ("value", ctypes.c_void_p),
        ("signal", ctypes.c_int),
        ("notify", ctypes.c_int),
        ("thread", ctypes.c_int),
        ("padding", ctypes.c_int * 12),
    )


class ThreadTimer:
    """Raises OSError where the system has none to give."""

    def __init__(self, signal: int, seconds: float) -> None:
        self._library = ctypes.PyDLL("librt.so.1")
        self._id = ctypes.c_void_p()
        self._once = (ctypes.c_long * 4)(0, 0, int(seconds), int(seconds % 1 * 1e9))
        event = _Event(signal=signal, notify=_SIGEV_THREAD_ID, thread=threading.get_native_id())
        clock = time.CLOCK_THREAD_CPUTIME_ID
        if self._library.timer_create(clock, ctypes.byref(event), ctypes.byref(self._id)):
            raise OSError("timer_create failed")

    def wind(self) -> None:
        """For one signal."""
        self._library.timer_settime(self._id, 0, self._once, None)
