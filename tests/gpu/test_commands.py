"""Whole commands with --backend cupy."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import cupy
import machine

PROGRAM = """\
import numpy as np

def relax(u, source):
    for _ in range(3):
        u = (u * 0.7 + source) / 1.3
    return u

u = np.arange(150_000.0) + 1
result = relax(u, u * {source})
"""

BINNED = """\
import numpy as np

def deposit(cells, charge):
    density = np.zeros(7)
    for _ in range(3):
        density = density + 0.5
    return density + np.bincount(cells, weights=charge)

result = deposit(np.arange(60_000) % 7, 1 / (np.arange(60_000.0) + 3))
"""


class Commands(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def numlift(self, *arguments, **environment):
        options = ["--python", sys.executable, "--format", "json"]
        done = subprocess.run(
            [machine.BUILD / "numlift", *arguments, *options],
            cwd=self.folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertIn(done.returncode, (0, 1, 3), done.stdout + done.stderr)
        return json.loads(done.stdout)

    def verify(self, old, new, *options, source=0.5, **environment):
        program = PROGRAM.format(source=source)
        (self.folder / "old.py").write_text(program)
        (self.folder / "new.py").write_text(program.replace(old, new))
        words = "verify", "old.py", "new.py", "--run", "--backend", "cupy", *options
        verdict = self.numlift(*words, **environment)
        return verdict["result"], json.dumps(verdict)

    def test_identical_arrays_are_compared_on_the_gpu(self):
        result, text = self.verify("u * 0.7 + source", "source + 0.7 * u")
        self.assertEqual(result, "identical", text)
        self.assertIn(f"compared on the {machine.DEVICE}", text)
        self.assertIn("also agree with noise", text)

    def test_rounding_is_close(self):
        result, text = self.verify("/ 1.3", "* (1 / 1.3)", "--no-noise")
        self.assertEqual(result, "close", text)
        self.assertIn(f"compared on the {machine.DEVICE}", text)

    def test_a_difference_is_found(self):
        result, text = self.verify("1.3", "1.3000001", "--no-noise")
        self.assertEqual(result, "different", text)

    def test_noise_from_curand_shows_what_the_inputs_hide(self):
        result, text = self.verify(" + source", " + source * 2", source=0.0)
        self.assertEqual(result, "different", text)
        self.assertIn("inputs hide this difference", text)

    def test_a_broken_plugin_is_named_and_the_host_compares(self):
        edit = "u * 0.7 + source", "source + 0.7 * u", "--no-noise"
        result, text = self.verify(*edit, NUMLIFT_CUDA_PLUGIN="/missing/plugin.so")
        self.assertEqual(result, "identical", text)
        self.assertRegex(text, "compared on the host.*/missing/plugin.so")

    def verify_atomic_sums(self, rest=""):
        program = BINNED + rest
        (self.folder / "old.py").write_text(program)
        (self.folder / "new.py").write_text(program.replace("density + 0.5", "0.5 + density"))
        options = "--run", "--backend", "cupy", "--gpus", "1", "--no-noise"
        verdict = self.numlift("verify", "old.py", "new.py", *options)
        return verdict, verdict["reproducibility"]["rules"][0]

    def test_atomic_sums_need_repeat_only_to_rounding(self):
        verdict, same_seed = self.verify_atomic_sums()
        self.assertIn(verdict["result"], ("identical", "close"), verdict)
        self.assertEqual(same_seed["result"], "passed", same_seed)

    def test_a_change_is_not_blamed_for_chaos_that_grows_from_atomic_sums(self):
        chaos = "x = result / 9\nfor _ in range(90):\n    x = 3.99 * x * (1 - x)\n"
        verdict, same_seed = self.verify_atomic_sums(chaos)
        self.assertNotEqual(verdict["result"], "different", verdict)
        self.assertNotEqual(same_seed["result"], "failed", same_seed)

    def test_a_rewrite_that_keeps_every_bit_is_verified_beside_atomic_sums(self):
        (self.folder / "sim.py").write_text(BINNED)
        report = self.numlift("diff", "sim.py", "--run", "--backend", "cupy", "--no-noise")
        sites = [(site["recipe"], site["status"]) for site in report["sites"]]
        self.assertEqual(sites, [("RR-inplace", "rewritten")])
        self.assertIn(report["verification"]["result"], ("identical", "close"), report)

    def test_cupy_is_the_backend_once_it_is_used(self):
        use = "import importlib\nu = importlib.import_module('cupy').arange(9.0)\n"
        (self.folder / "old.py").write_text(use + "v = u * 2\n")
        (self.folder / "new.py").write_text(use + "v = u + u\n")
        verdict = self.numlift("verify", "old.py", "new.py", "--run", "--no-noise")
        device = "1 GPU" if machine.IS_REAL else "a stand-in device"
        self.assertEqual(verdict["backend"], f"CuPy {cupy.__version__} ({device})")

    def test_counts_that_cupy_cannot_have_are_refused(self):
        with self.assertRaisesRegex(AssertionError, "does not split arrays between GPUs"):
            self.verify("0.7", "0.70", "--gpus", "1,2,4")
