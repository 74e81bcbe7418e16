"""The plug-in's calls against NumPy."""

import ctypes
import shutil
import subprocess
import tempfile
import unittest
from types import SimpleNamespace

import cupy
import machine
import numpy as np
from array_cases import FLOATS, INTEGERS, expectation, generated, specials
from machine import GPUS, LARGE, only_real, only_simulated, plugin, upload
from numlift_probe.plugin import Plugin

EVERY_GPU = -1
GPU_FLOATS = [dtype for dtype in FLOATS if dtype != "longdouble"]


def spread(old, new, cuts, gpus):
    pieces = zip(np.split(old, cuts), np.split(new, cuts), gpus, strict=True)
    return [(upload(a, gpu), upload(b, gpu)) for a, b, gpu in pieces]


class Case(unittest.TestCase):
    def check(self, found, expected):
        for name, value in expected.items():
            np.testing.assert_allclose(found[name], value, 1e-12, err_msg=name)


class Comparing(Case):
    def agree(self, old, new, rtol=0.0, atol=0.0):
        found = plugin.compare([(upload(old), upload(new))], rtol, atol)
        self.check(found, {**expectation(old, new, rtol, atol), "elements": old.size})

    def test_floats_agree_with_isclose(self):
        rng = np.random.default_rng(1)
        for dtype in GPU_FLOATS:
            epsilon = float(np.finfo(dtype).eps)
            limits = [(0.0, 0.0), (8.1 * epsilon, 0.0), (2.1 * epsilon, 3 * epsilon), (0.0, 1e4)]
            for count, (rtol, atol) in zip((1, 257, 1023, 1025, LARGE), limits * 2, strict=False):
                with self.subTest(dtype=dtype, count=count):
                    self.agree(*generated(rng, dtype, count), rtol, atol)

    def test_every_pair_of_special_values(self):
        for dtype in GPU_FLOATS:
            values = specials(dtype)
            for index, value in enumerate(values):
                old, new = np.ones((2, len(values)), dtype)
                part = np.imag if old.dtype.kind == "c" and index % 2 else np.real
                part(old)[:], part(new)[:] = value, values
                with self.subTest(dtype=dtype, value=value):
                    self.agree(old, new, 0.1)

    def test_every_float16(self):
        old = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
        self.agree(old, np.roll(old, 1), 6e-4)

    def test_squares_neither_overflow_nor_vanish(self):
        for scale in (1e-320, 1e-300, 1e-140, 1e140, 1e306):
            old, _ = generated(np.random.default_rng(3), "float64", 5000, scale)
            with self.subTest(scale=scale):
                self.agree(old, old * 1.25, 0.1)

    def test_integers_are_exact(self):
        rng = np.random.default_rng(4)
        for dtype in INTEGERS:
            low, high = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
            old = rng.integers(low, high, 7000, dtype, endpoint=True)
            old[5000] = high
            new = old.copy()
            new[[1500, 3333, 6999]] ^= np.ones(1, dtype)
            new[5000] = low
            found = plugin.compare([(upload(old), upload(new))], 1.0, 1e30)
            with self.subTest(dtype=dtype):
                self.check(
                    found, {"mismatches": 4, "first_mismatch": 1500, "absolute": float(high - low)}
                )

    def test_the_expected_array_may_be_on_the_host(self):
        old, new = generated(np.random.default_rng(5), "float64", LARGE)
        new[: LARGE // 2] = old[: LARGE // 2]
        new[-1] = np.nan
        self.check(plugin.compare([(old, upload(new))], 1e-15), expectation(old, new, 1e-15, 0))

    def test_a_view_may_start_anywhere(self):
        old, new = generated(np.random.default_rng(6), "float32", 3001)
        found = plugin.compare([(upload(old)[1:], upload(np.append(old[:2], new))[3:])], 1e-7)
        self.check(found, expectation(old[1:], new[1:], 1e-7, 0))

    def test_a_call_leaves_nothing_for_the_next(self):
        old, new = map(upload, generated(np.random.default_rng(7), "float64", LARGE))
        first = plugin.compare([(old, new)])
        self.check(plugin.compare([(old[:9], old[:9])]), {"unequal": 0, "elements": 9})
        self.check(plugin.compare([(old[:0], new[:0])]), {"unequal": 0, "elements": 0})
        self.assertEqual(plugin.compare([(old, new)]), first)

    def test_what_a_gpu_cannot_take_is_refused(self):
        values = np.ones(8)
        with self.assertRaisesRegex(OSError, "memory of one of the first"):
            plugin.compare([(values, values)])
        with self.assertRaisesRegex(OSError, "cannot be compared on a GPU"):
            plugin.compare([(values.astype("g"), values.astype("g"))])

    @only_real
    def test_places_beyond_32_bits(self):
        old, new = (cupy.zeros((1 << 32) + 99, "uint8") for _ in range(2))
        new[-7:] = 1
        self.check(plugin.compare([(old, new)]), {"unequal": 7, "first_unequal": new.size - 7})

    def test_work_on_the_callers_stream_is_waited_for(self):
        old, new = (cupy.zeros(LARGE) for _ in range(2))
        cupy.cuda.runtime.deviceSynchronize()
        with cupy.cuda.Stream(non_blocking=True):
            for _ in range(500):
                new += 1
            self.check(plugin.compare([(old, new)]), {"unequal": LARGE, "absolute": 500})


class Merging(Case):
    def setUp(self):
        self.old, self.new = generated(np.random.default_rng(8), "float64", 9000)
        self.new[:3500] = self.old[:3500]
        self.new[8000] = np.inf
        self.expected = {**expectation(self.old, self.new, 1e-15, 0), "elements": 9000}

    def test_nccl_with_one_gpu(self):
        pairs = spread(self.old, self.new, [3000, 3000], [0, 0, 0])
        self.check(plugin.compare(pairs, 1e-15, always_merge=True), self.expected)

    @unittest.skipIf(GPUS < 2, "needs two GPUs")
    def test_nccl_with_several(self):
        for gpus in ([0, 1, 1, 0], [1, 0, GPUS - 1, 1]):
            pairs = spread(self.old, self.new, [1, 3000, 7000], gpus)
            self.check(plugin.compare(pairs, 1e-15), self.expected)
            self.assertEqual(cupy.cuda.runtime.getDevice(), 0)

    @unittest.skipIf(GPUS < 2, "needs two GPUs")
    def test_the_expected_array_may_be_on_another_gpu(self):
        pairs = [(upload(self.old, 0), upload(self.new, 1))]
        self.check(plugin.compare(pairs, 1e-15), self.expected)


class Drawing(Case):
    def filled(self, dtype, seed):
        values = upload(np.full(LARGE, np.nan, dtype))
        plugin.fill(values, seed)
        return values.get()

    def test_inputs_are_uniform_and_follow_the_seed(self):
        for dtype in ("float32", "float64"):
            values = self.filled(dtype, 1)
            self.assertTrue(np.all((values > 0) & (values <= 1)))
            self.assertAlmostEqual(values.mean(dtype=float), 0.5, delta=5 / np.sqrt(12 * LARGE))
            np.testing.assert_array_equal(self.filled(dtype, 1), values)
            self.assertLess(np.mean(self.filled(dtype, 1 + 2**63) == values), 0.01)

    def test_noise_shrinks_by_a_share_and_lifts_zeros(self):
        for dtype in ("float32", "float64", "complex64", "complex128"):
            old = np.full(LARGE, -3 + 4j if "complex" in dtype else -3, dtype)
            old[::5] = 0
            first, second = upload(old), upload(old)
            for values in (first, second):
                plugin.perturb(values, 9, 0.25, 8.0)
            new = first.get()
            np.testing.assert_array_equal(second.get(), new)
            shares = np.where(old == 0, new / 8, 1 - new / np.where(old == 0, 1, old))
            self.assertLess(np.abs(shares.imag).max(), 1e-6)
            self.assertTrue(np.all((shares.real > -1e-6) & (shares.real < 0.250001)))
            self.assertAlmostEqual(shares.real.mean(dtype=float), 0.125, delta=0.003)
            # Each window goes on drawing where the last stopped.
            if dtype == "float64":
                self.assertGreater(np.unique(shares).size, 0.99 * LARGE)

    def test_other_dtypes_are_refused(self):
        values = upload(np.ones(4, "int32"))
        with self.assertRaisesRegex(OSError, "does not draw int32"):
            plugin.fill(values, 1)
        with self.assertRaisesRegex(OSError, "no noise"):
            plugin.perturb(values, 1, 0.1, 1.0)


def resident(values, gpu=0):
    """An array that is described without a call to CUDA, so that only the plug-in's calls fail."""
    array = upload(values, gpu)
    names = "__cuda_array_interface__", "dtype", "flags", "shape", "size"
    return SimpleNamespace(array=array, **{name: getattr(array, name) for name in names})


@only_simulated
class Failing(Case):
    def fail_each_call(self, act):
        """Returns the names of the calls that were made to fail, one after another."""
        names = []
        while True:
            machine.simulator.simulator_fail_after(len(names) + 1)
            try:
                act()
                cause = None
            except OSError as error:
                cause = str(error)
            name = machine.simulator.simulator_failed_call()
            machine.simulator.simulator_fail_after(0)
            machine.simulator.cudaSetDevice(0)
            if not name:
                self.assertIsNone(cause)
                self.assertFalse(machine.simulator.simulator_is_busy(EVERY_GPU))
                return set(names)
            names.append(name.decode())
            self.assertIn(names[-1], cause or "", "a failure went unnoticed")

    def test_every_return_code_is_checked(self):
        old, new = generated(np.random.default_rng(9), "float64", 40)
        values, last = resident(new, 2), resident(new[:20])
        pairs = [(resident(old[:20]), last), (resident(old[20:], 1), resident(new[20:], 2))]
        expected = expectation(old, new, 0, 0)

        def act():
            self.check(plugin.compare(pairs), expected)
            # Another team, so that the communicators are given up and made again.
            plugin.compare([(old[:20], last)], always_merge=True)
            plugin.fill(values, 1)
            plugin.perturb(values, 1, 0.1, 1.0)
            plugin.count()

        names = self.fail_each_call(act)
        imports = subprocess.check_output(["nm", "-Du", machine.PLUGIN], text=True).split()
        called = {name for name in imports if name.startswith("cuda")}
        setting_up = {"cudaMalloc", "cudaStreamCreateWithFlags", "cudaDeviceGetAttribute"}
        self.assertLessEqual(
            called - setting_up - {"cudaGetLastError", "cudaGetErrorString"}, names
        )
        self.assertLessEqual({"launch", "cublasDnrm2_v2", "ncclGroupEnd", "curandSetStream"}, names)

    def test_setting_up_goes_on_where_it_failed(self):
        values = resident(np.arange(5.0))
        names = []
        while "cublasDnrm2_v2" not in names:
            with tempfile.TemporaryDirectory() as folder:
                # A copy has state of its own.
                fresh = Plugin(shutil.copy(machine.PLUGIN, folder))
            machine.simulator.simulator_fail_after(len(names) + 1)
            with self.assertRaisesRegex(OSError, "a simulated failure"):
                fresh.compare([(np.arange(5.0), values)])
            names.append(machine.simulator.simulator_failed_call().decode())
            self.check(fresh.compare([(np.ones(5), values)]), {"unequal": 4, "absolute": 3})
        self.assertLessEqual(
            {"cudaMalloc", "cudaStreamCreateWithFlags", "cublasCreate_v2"}, {*names}
        )


class TheBuiltPlugin(Case):
    def test_it_links_none_of_nvidias_libraries(self):
        needed = subprocess.check_output(["ldd", machine.BUILT_PLUGIN], text=True)
        self.assertNotRegex(needed, "libcu|libnccl|libstdc|not found")

    @only_simulated
    def test_with_no_driver_it_says_so(self):
        try:
            ctypes.CDLL("libcuda.so.1")
            self.skipTest("this machine has a driver")
        except OSError:
            built = Plugin(machine.BUILT_PLUGIN)
        with self.assertRaisesRegex(OSError, "no NVIDIA driver"):
            built.count()
        with self.assertRaisesRegex(OSError, "cudaGetDevice failed"):
            built.compare([(np.ones(3), np.ones(3))])
