"""RR-api and RR-rng, with NumPy standing in for the target. tests/cupynumeric/ has the real one.

With NUMLIFT_BLESS=1, and without -n, the expected programs are rewritten. Read the diff.
"""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.recipes import forms, targets
from tests.recipes.results import assert_same, result_of

CASES = forms.port_cases("api") + forms.port_cases("rng")
HELPER = re.compile(r"^(def|class) (\w+).*\(added by the port\)\n(?: .*\n|\n)*", re.M)


def with_outcome(*outcomes):
    chosen = [case for case in CASES if case.outcome in outcomes]
    return pytest.mark.parametrize("case", chosen, ids=[case.title for case in chosen])


def own(sites):
    return [site for site in sites if site["recipe"] in ("RR-api", "RR-rng")]


@pytest.mark.parametrize("target", ["cupynumeric", "cupy"])
def test_each_form_is_rewritten_with_the_same_result(numlift, tmp_path, target):
    old = forms.program_for(target)
    options = ["--target", target, "--select", "RR-api", "--run"]
    new, sites = forms.rewritten(numlift, tmp_path, old, *options)
    assert [site for site in sites if site["status"] != "rewritten"] == []
    assert [case for case in old.split("def case")[1:] if case in new] == []
    table = (ROOT / "rewrite" / "library" / "tables" / f"{target}.inc").read_text()
    missing = set(re.findall(r'"([\w.]+)", SUPPORT_MISSING', table))
    assert missing & set(re.findall(r"\bnp\.([\w.]+)", new)) == set()
    forms.assert_each_same(target, result_of(old), result_of(forms.on_numpy(new)))


@with_outcome("proved", "observed")
def test_rewritten(numlift, tmp_path, case):
    new, sites = forms.ported(numlift, tmp_path, case)
    assert {site["status"] for site in own(sites)} == {"rewritten"}, json.dumps(sites, indent=1)
    before, after = result_of(case.preamble + case.source), result_of(forms.on_numpy(new))
    if any("changes the random stream" in site["summary"] for site in sites):
        assert "--host-rng" not in case.options
        forms.assert_same_distributions(before, after)
    else:
        assert_same(before, after)
    outline = HELPER.sub(r"\1 \2...\n", new)
    if os.environ.get("NUMLIFT_BLESS"):
        case.bless(case.outcome, outline)
    else:
        assert outline == case.expected
    assert forms.rewritten(numlift, tmp_path, new, *case.options)[0] == new


@with_outcome("declined", "ignored")
def test_left_alone(numlift, tmp_path, case):
    options = [*case.options, "--select", "RR-api", "--run"]
    sites = own(forms.rewritten(numlift, tmp_path, case.preamble + case.source, *options)[1])
    reasons = [
        f"{condition['sentence']}: {condition['detail']}"
        for site in sites
        for condition in site["conditions"]
        if condition["evidence"] in ("refuted", "unknown")
    ]
    assert case.words or not sites
    assert not case.words or any(case.words in reason for reason in reasons), reasons


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("return float(x.sum())", "rewritten"),
        ("x[0] = 1", "declined"),
        ("whole[0] = 1; return float(x.sum())", "declined"),
        ("return x", "declined"),
    ],
)
def test_a_view_is_followed_into_another_module(numlift, tmp_path, body, status):
    (tmp_path / "tools.py").write_text(f"def use(x, whole):\n    {body}\n")
    text = (
        "import numpy as np\nimport tools\na = np.ones(4)\nb = tools.use(a[::2], a)\nprint(a, b)\n"
    )
    assert [site["status"] for site in own(forms.rewritten(numlift, tmp_path, text)[1])] == [status]


@pytest.mark.parametrize(
    ("result", "statuses"),
    [
        ("u.ravel()", ["declined"]),
        ("np.flip(u)", ["declined"]),
        ("np.asarray(u).reshape(2, 3)", ["declined"]),
        ("(2 * u).ravel()", []),
    ],
)
def test_a_library_hands_out_no_copy_for_a_view(numlift, tmp_path, result, statuses):
    text = f"import numpy as np\ndef shaped(u):\n    return {result}\n"
    sites = own(forms.rewritten(numlift, tmp_path, text)[1])
    assert [site["status"] for site in sites] == statuses


def draws_of_project(folder, **settings):
    command, env = [sys.executable, "main.py"], os.environ | settings
    return json.loads(subprocess.check_output(command, cwd=folder, env=env))


@pytest.mark.parametrize("options", [[], ["--host-rng"], ["--target", "cupy"]])
def test_a_project_keeps_its_numbers_on_numpy(numlift, tmp_path, options):
    forms.write_package(tmp_path)
    (tmp_path / "noise.py").write_text(
        (tmp_path / "noise.py").read_text().replace("randn(n)", "randn(n) + own(n)[0]")
        + "def own(n):\n"
        + "    old, new = np.random.RandomState(1), np.random.default_rng(0)\n"
        + "    return [old.rand(n) + new.standard_normal(n, np.float32) for _ in range(2)]\n"
    )
    before = draws_of_project(tmp_path)
    assert numlift("fix", "--in-place", "--port", *options).returncode == 0
    has_device_draws = "def _device(" in (tmp_path / "array_backend.py").read_text()
    assert has_device_draws == ("--host-rng" not in options)
    assert draws_of_project(tmp_path, ARRAY_BACKEND="numpy") == before


@pytest.mark.parametrize("steps", ["x = model.step(x)", "for _ in range(3): x = model.step(x)"])
def test_a_shared_stream_moves_only_if_a_loop_of_some_file_draws(numlift, tmp_path, steps):
    (tmp_path / "model.py").write_text(
        "import numpy as np\n\n\ndef step(x):\n    return x + np.random.randn(len(x))\n"
    )
    (tmp_path / "main.py").write_text(
        "import numpy as np\nimport model\nnp.random.seed(1)\nx = np.random.rand(99)\n"
        f"{steps}\nprint(x.sum())\n"
    )
    assert numlift("fix", "--in-place", "--port").returncode == 0
    main, model = ((tmp_path / name).read_text() for name in ("main.py", "model.py"))
    owner = "_random" if "for" in steps else "host_np.random"
    assert f"\n{owner}.seed(1)" in main and f"{owner}.randn(" in model
    assert "host_np.random.rand(99)" in main


def test_an_update_is_left_to_an_object_that_has_its_own(numlift, tmp_path):
    (tmp_path / "program.py").write_text(
        "import numpy as np\n"
        "def shrink(a, b):\n    a //= b\n    a %= b\n"
        "class Log(list):\n"
        "    def __ifloordiv__(self, other):\n        self.append('//')\n        return self\n"
        "    def __imod__(self, other):\n        self.append('%')\n        return self\n"
        "log, u = Log(), np.linspace(0.0, 2.0, 3)\n"
        "globals()['shrink'](log, 2.0)\n"
        "print(log, list(map(float, u)), ' '.join(map(str, u)))\n"
    )
    numlift("fix", "--port", "--target", "cupy", "--in-place", "program.py", cwd=tmp_path)
    ported = (tmp_path / "program.py").read_text()
    assert "_floor_divide(a, b, out=a)" in ported
    assert "map(float, u)" not in ported and "map(str, u)" not in ported
    on_numpy = ported.replace("import cupy as np", "import numpy as np")
    output = targets.output_of(sys.executable, on_numpy, cwd=tmp_path)
    assert output == "['//', '%'] [0.0, 1.0, 2.0] 0.0 1.0 2.0\n"
