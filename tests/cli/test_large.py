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


def test_a_call_is_seen_through_a_long_chain_of_others(report, tmp_path):
    loop = "    for i in range(len(x)):\n        x[i] = x[i] * 2\n"
    links = "".join(f"def f{i + 1}(x):\n{loop}    return f{i}(x)\n" for i in range(200))
    write(tmp_path, {"a.py": f"import numpy as np\nf0 = print\n{links}f200(np.ones(9))\n"})
    assert [site["status"] for site in report("diff")["sites"]] == ["rewritten"] * 200


def test_a_port_does_not_depend_on_the_threads(report, tmp_path):
    """The array goes on to files whose trees were built ahead, and then back to earlier ones."""
    order = [*range(0, 40, 2), *range(39, 0, -2)]
    for number, following in zip(order, [*order[1:], None], strict=True):
        call = "plt.plot(x)" if following is None else f"m{following:02}.step(x)"
        imports = "matplotlib.pyplot as plt" if following is None else f"m{following:02}"
        write(tmp_path, {f"m{number:02}.py": f"import {imports}\ndef step(x):\n    {call}\n"})
    patches = {}
    for argument in ("np.ones(9)", "1.0"):
        write(tmp_path, {"main.py": f"import numpy as np\nimport m00\nm00.step({argument})\n"})
        one, many = (report("diff", "--port", "--threads", count) for count in (1, 4))
        assert one["patch"] == many["patch"]
        patches[argument] = many["patch"]
    assert "plt.plot(to_host(x))" in patches["np.ones(9)"]
    assert "to_host" not in patches["1.0"]
