"""From an array on a GPU in each of two runs to what the judge is told of them."""

import json
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import machine
import numpy as np
from numlift_probe import device, transfers
from numlift_probe.plugin import Plugin
from numlift_probe.snapshot import Snapshot, Store

COUNT = 6000


class Run:
    def __init__(self, folder, partner=None, plugin=machine.PLUGIN):
        folder.mkdir()
        self.folder, self.events, self.downloads = str(folder), [], 0
        partner = partner and partner.folder
        self.store = Store(self.folder, float("inf"), partner)
        self.store.device = self.device = device.DeviceArrays(
            plugin, self.folder, partner, self.report
        )

    def report(self, event, **details):
        self.events.append((event, *details.values()))

    def save(self, values):
        on_gpu = machine.upload(values) if isinstance(values, np.ndarray) else values
        with mock.patch.object(transfers, "download", wraps=transfers.download) as download:
            leaf = Snapshot(on_gpu, self.store, lambda _: False).leaves[""]
        self.downloads += download.call_count
        return leaf


class TwoRuns(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name)
        patch = mock.patch.object(device, "LEAST_BYTES", 4096)
        patch.start()
        self.addCleanup(patch.stop)
        self.old = Run(self.root / "old")
        self.new = Run(self.root / "new", self.old)
        self.values = np.random.default_rng(1).uniform(1, 2, (COUNT // 3, 3))

    def measures(self, before, after):
        path = Path(device.measures_path(self.new.folder, before, after))
        found = json.loads(path.read_text()) if path.exists() else {}
        return {name: float(number) for name, number in found.items()}

    def test_an_identical_array_never_leaves_the_gpu(self):
        arrays = [self.values.astype(dtype) for dtype in ("f8", "f4", "c16", "i8", "bool")]
        arrays.append(self.values + 1)
        before = [self.old.save(values) for values in arrays]
        self.assertEqual([self.new.save(values) for values in arrays], before)
        self.assertEqual((self.new.downloads, self.new.events), (0, [("gpu compared",)] * 6))
        # Or the two runs would sample different calls.
        self.assertEqual(self.new.store.bytes_seen, self.old.store.bytes_seen)

    def test_the_gpu_settles_that_arrays_are_close(self):
        leaves = self.old.save(self.values), self.new.save(np.nextafter(self.values, 9))
        found = self.measures(*leaves)
        self.assertEqual((found["ulps"], found["misplaced"]), (1, 0))
        self.assertLess(found["rtol_needed"], 2.3e-16)

    def test_it_settles_no_difference_as_close(self):
        self.values[0, 0] = 0
        cases = [((-1, -1), 1 + 1e-6), ((5, 1), np.nan), ((0, 0), 1e-3)]
        before = [self.old.save(self.values) for _ in cases]
        for leaf, (place, value) in zip(before, cases, strict=True):
            changed = self.values.copy()
            changed[place] = changed[place] * value or value
            found = self.measures(leaf, self.new.save(changed))
            self.assertTrue(
                found["misplaced"] or min(found["rtol_needed"], found["absolute"]) > 9e-7
            )

    def test_a_wrong_guess_at_the_counterpart_settles_nothing(self):
        self.old.save(self.values)
        before = self.old.save(2 * self.values)
        self.assertEqual(self.measures(before, self.new.save(self.values * (1 + 1e-15))), {})

    def test_after_a_failure_the_host_compares(self):
        before = [self.old.save(self.values) for _ in range(2)]
        broken = Run(self.root / "broken", self.old, plugin=str(self.root / "missing.so"))
        self.assertEqual([broken.save(self.values) for _ in range(2)], before)
        ((event, cause),) = broken.events
        self.assertEqual((event, broken.downloads), ("gpu failure", 2))
        self.assertIn("missing.so", cause)

    def test_a_gpu_that_sees_nothing_is_not_believed(self):
        before = self.old.save(self.values)
        with mock.patch.object(Plugin, "compare", return_value={"unequal": 0, "first_unequal": 0}):
            self.assertNotEqual(self.new.save(self.values + 1).digest, before.digest)
        self.assertIn("planted", self.new.events[0][1])

    def test_both_runs_get_the_same_noise(self):
        first, second = machine.upload(self.values), machine.upload(self.values)
        self.assertTrue(self.old.device.perturb(first, 5, 1e-3))
        self.assertTrue(self.new.device.perturb(second, 5, 1e-3))
        np.testing.assert_array_equal(first.get(), second.get())
        self.assertTrue(np.all(first.get() < self.values))
        self.assertFalse(self.old.device.perturb(machine.upload(np.ones(8)), 5, 1e-3))

    def test_a_view_is_compared_in_c_order(self):
        before = self.old.save(self.values.T)
        self.assertEqual(self.new.save(machine.upload(self.values).T), before)
        self.assertEqual(self.new.downloads, 0)
