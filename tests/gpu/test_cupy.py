"""What numlift's rules, recipes and probe take for granted about CuPy."""

import unittest

import cupy
import machine
import numpy as np


@machine.only_real
class Facts(unittest.TestCase):
    def test_numpy_does_not_convert_its_arrays(self):
        self.assertRaises(TypeError, np.asarray, cupy.ones(3))

    def test_a_reduction_gives_an_array(self):
        total = cupy.ones(3).sum()
        self.assertEqual((type(total), total.ndim), (cupy.ndarray, 0))

    def test_index_arrays_wrap(self):
        self.assertEqual(cupy.arange(5)[cupy.array([6])].tolist(), [1])

    def test_an_input_that_overlaps_the_output_is_copied(self):
        values = cupy.arange(1e6)
        cupy.add(values[:-1], 0, out=values[1:])
        np.testing.assert_array_equal(values.get()[1:], np.arange(1e6 - 1))

    def test_a_seed_repeats_and_is_not_numpys(self):
        draws = []
        for package in (cupy, cupy, np):
            package.random.seed(1)
            draws.append(package.random.rand(9).tolist())
        self.assertEqual(draws[0], draws[1])
        self.assertNotEqual(draws[0], draws[2])

    def test_the_probe_can_replace_the_methods_that_it_counts(self):
        cupy.ndarray.get = cupy.ndarray.get
        self.assertEqual(float(cupy.ones(())), 1)
