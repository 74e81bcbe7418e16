"""Finds NVIDIA's libraries for this interpreter, in the same order as kernels/libraries.c."""

import ctypes
import glob
import os
import sys

_PACKAGES = {"libcurand": "nvidia-curand", "libcublas": "nvidia-cublas"}


def folders() -> list[str]:
    """Where pip and conda put them, which the system's loader does not know."""
    patterns = (os.path.join(glob.escape(site), "nvidia", "*", "lib") for site in sys.path if site)
    found = [folder for pattern in patterns for folder in sorted(glob.glob(pattern))]
    is_conda = os.path.isdir(os.path.join(sys.prefix, "conda-meta"))
    return [*found, os.path.join(sys.prefix, "lib")] if is_conda else found


def load(soname: str) -> ctypes.CDLL:
    """Raises OSError, with the cause and what to do."""
    first = [*os.environ.get("NUMLIFT_CUDA_LIBRARIES", "").split(":"), *folders()]
    toolkits = [os.environ.get("CUDA_HOME"), "/usr/local/cuda"]
    paths = [f"{folder}/{soname}" for folder in first if folder]
    paths += [soname, *(f"{toolkit}/lib64/{soname}" for toolkit in toolkits if toolkit)]
    refusal = None
    for path in paths:
        try:
            return ctypes.CDLL(path)
        except OSError as error:
            refusal = error if os.path.exists(path) else refusal
    package = _PACKAGES.get(soname.partition(".")[0])
    remedy = f"run `{sys.executable} -m pip install {package}`" if package else "install it"
    raise refusal or OSError(
        f"{soname} was not found: {remedy}, or name its folder in NUMLIFT_CUDA_LIBRARIES"
    )
