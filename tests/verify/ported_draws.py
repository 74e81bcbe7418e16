"""Ports that draw on the device, for the tests on CuPy and those on cuPyNumeric."""

import json
import re
from pathlib import Path

from tests.cli.support import commit, git
from tests.recipes import targets
from tests.verify.reproducibility import explanation, results

SHUFFLES = """\
import numpy as np
from scipy import stats
class Walk:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.x = self.rng.normal(size=60)
        print(float(self.x[0]))
    def step(self):
        self.rng.shuffle(self.x)
        kicks = self.rng.choice(3, 60, p=[0.5, 0.2, 0.3]) - self.rng.choice(4, 60)
        self.x = self.x + self.rng.normal(kicks, 0.5) + self.rng.random()
def run():
    walk = Walk(0)
    np.random.seed(1)
    for _ in range(3):
        walk.step()
        walk.x = walk.x + np.random.rand(60) + float(stats.norm.rvs())
    return float(walk.x[7])
first = run()
assert run() == first
print(first)
"""


def port(numlift, repo, program, *options):
    commit(repo, {"main.py": program})
    done = numlift("fix", "--port", "--format", "json", *options, *targets.RUN)
    report = json.loads(done.stdout)
    assert report["port"]["status"] == "verified", json.dumps(report["port"], indent=1)
    git(repo, "switch", "--quiet", "numlift/main")
    return report["verification"]


def assert_noisy_port_is_verified(numlift, repo, on_numpy, on_target, *options):
    """Its one result is all noise, and its starting state keeps its numbers."""
    start, end = on_numpy(SHUFFLES).split()[1:]
    found = port(numlift, repo, SHUFFLES, *options)
    assert results(found)[:3] == ["passed"] * 3 and found["reproducibility"]["seeds"] == 0
    new_start, new_end = on_target(Path("main.py")).split()[1:]
    assert new_start == start and new_end != end


def assert_every_distribution_is_verified(numlift, repo, least_sites, *options):
    program = "import numpy as np\nrng = np.random.default_rng(3)\nfor _ in range(2):\n"
    for name, given in re.findall(r"(\w+)\((.*?)\)", targets.DISTRIBUTIONS):
        program += f"    print(float(rng.{name}({given}{', ' * bool(given)}size=50)[7]))\n"
    found = port(numlift, repo, program, *options)
    assert int(re.search(r"at (\d+) call sites", explanation(found, 2))[1]) >= least_sites
