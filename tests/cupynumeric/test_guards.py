"""A ported guard lets the runtime's arrays through, and still turns away those that overlap."""

import json

from tests.recipes import forms
from tests.recipes.test_guards import FALLBACK, LIBRARY, loaded

USE = """
import json
u, v = np.arange(8.0) ** 2, np.arange(8.0) ** 2
results = [small(), smooth(u, np.zeros(8), np.max(u) / 98)]
fast = len(fell_back)
results.append(smooth(v[1:], v[:-1], 0.5))
report = json.dumps([fast, len(fell_back), [result.tolist() for result in results]])
"""


def test_guards_survive_a_port(numlift, tmp_path, on_cupynumeric):
    ported = forms.rewritten(numlift, tmp_path, LIBRARY)[0]
    assert "from array_backend import np" in ported
    counting = ported.replace(FALLBACK, "elif not fell_back.append(1):")
    fast, slow, results = json.loads(
        on_cupynumeric(f"fell_back = []\n{counting}{USE}print(report)")
    )
    assert (fast, slow) == (0, 1)
    forms.assert_same(json.loads(loaded(LIBRARY + USE).report)[2], results, 1e-14)
