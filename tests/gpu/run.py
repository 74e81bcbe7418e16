"""Runs the tests of this folder, with nothing but NumPy and, on a GPU, CuPy.

Usage: run.py gpu|simulator BUILD_FOLDER [unittest's options]
"""

import os
import sys
import unittest
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent

os.environ["NUMLIFT_MACHINE"], os.environ["NUMLIFT_BUILD"], *options = sys.argv[1:]
sys.path[1:1] = [str(HERE.parent / "verify"), str(HERE.parents[1] / "verify/probe")]
np.seterr(all="ignore")
unittest.main(None, argv=[sys.argv[0], "discover", "-s", str(HERE), *options])
