"""Translates the PTX that NVRTC makes of CuPy's kernels into C, to be compiled with kernel.h."""
