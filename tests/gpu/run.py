"""Runs the tests of this folder. It needs no pytest, which a machine with a GPU may lack.

Usage: run.py gpu|simulator BUILD_FOLDER [unittest's options]
The simulator needs the interpreter that scripts/make-cupy-venv makes.
"""

import os
import sys
import unittest
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent


def use_simulator(build):
    from numlift_probe import nvidia

    os.environ.update(
        SIMULATOR_STRICT="1",
        SIMULATOR_SHUFFLE="1",
        NUMLIFT_REAL_CURAND=nvidia.load("libcurand.so.10")._name,
        NUMLIFT_CUDA_LIBRARIES=f"{build}/simulator",
        NUMLIFT_CUDA_PLUGIN=f"{build}/simulator/libsimulated_cuda.so",
        CUPY_CACHE_DIR=f"{sys.prefix}/cupy_cache",
    )


def main(machine, build, *options):
    build = os.path.abspath(build)
    sys.path[1:1] = [str(HERE.parent / "verify"), str(HERE.parents[1] / "verify/probe")]
    os.environ.update(NUMLIFT_BUILD=build, NUMLIFT_CUDA_PLUGIN=f"{build}/libnumlift_cuda.so")
    if machine == "simulator":
        use_simulator(build)
    np.seterr(all="ignore")
    unittest.main(None, argv=[sys.argv[0], "discover", "-s", str(HERE), *options])


if __name__ == "__main__":
    main(*sys.argv[1:])
