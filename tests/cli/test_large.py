"""The shortcuts that large projects get must not change what is found."""

import json
import textwrap

from tests.cli.support import PROVED, write
from tests.recipes import cases


def as_test(case):
    """Each function of the case as a test, or else all of it as the body of one."""
    if "\ndef " in "\n" + case.source:
        body = case.source.partition("\nresult =")[0].replace("def ", "def test_")
        return f"{case.preamble}{body}\n"
    return f"{case.preamble}def test_case():\n{textwrap.indent(case.source, '    ')}"


def test_skimming_finds_every_site(report, tmp_path):
    for path in cases.FOLDER.glob("*.cases"):
        chosen = (case for case in cases.load(path) if "--port" not in case.options)
        write(
            tmp_path, {f"test_{path.stem}_{i}.py": as_test(case) for i, case in enumerate(chosen)}
        )
    whole = report("diff", "--select", "ALL", "--check-every", "5")
    write(tmp_path, {"padding.py": ("#" * 99 + "\n") * 25_000})
    skimmed = report("diff", "--select", "ALL", "--check-every", "5")
    assert len(whole["changed_files"]) > 30
    assert (skimmed["patch"], skimmed["sites"]) == (whole["patch"], whole["sites"])


STEP = """\
import numpy as np
def step(x: np.ndarray, y):
    x = x.copy()
    x = x + y
    return x
"""
DRIVER = """\
from lib import step
def unrelated():
    for _ in range(3):
        print(1)
def inner(x):
    return step(x, 1.0)
class Model:
    def __init__(self, x):
        self.x = inner(x)
def outer(x):
    for _ in range(9):
        Model(x)
"""


def test_a_loop_several_calls_away_in_another_file_is_seen(report, tmp_path):
    write(tmp_path, {"lib.py": STEP, "driver.py": DRIVER})
    assert "RR-inplace" in {site["recipe"] for site in report("diff", "lib.py")["sites"]}
    write(tmp_path, {"driver.py": DRIVER.replace("for _ in range(9)", "if x")})
    assert report("diff", "lib.py")["sites"] == []


def test_one_file_of_a_large_project_is_checked_under_its_own_name(numlift, repo):
    write(repo, {"near/sim.py": PROVED.replace("(5)", "(5000)").replace("(4)", "(10**7)")})
    small = json.loads(numlift("check", "sim.py", "--format", "json", cwd=repo / "near").stdout)
    write(repo, {f"far/m{i}.py": "" for i in range(300)})
    large = json.loads(numlift("check", "sim.py", "--format", "json", cwd=repo / "near").stdout)
    assert small["findings"]
    assert large["findings"] == small["findings"]
