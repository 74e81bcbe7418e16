"""The four rules on the emulation, which needs neither a GPU nor cuPyNumeric."""

import json
import xml.etree.ElementTree as xml
from textwrap import dedent

import pytest

from tests.cli.support import write
from tests.verify.reproducibility import (
    CANCELLING,
    PRICER,
    SUMS,
    UNSTEADY,
    explanation,
    results,
)

SPLIT = "np.maximum(final - 100, 0)", "np.maximum(0, final - 100)"


@pytest.fixture
def emulated(verdict):
    def run(files, *more, gpus="1,2,4"):
        flags = "--gpus", gpus, "--no-noise", "--run"
        return verdict(*files, *flags, *more)

    return run


def test_a_seeded_pricer_passes_every_rule(pair, emulated):
    found = emulated(pair(PRICER + "import time; print(time.time(), 's')", *SPLIT))
    assert found["result"] == "identical"
    assert results(found) == ["passed"] * 4
    report = found["reproducibility"]
    assert [rule["name"] for rule in report["rules"]] == [
        "same seed",
        "device draws",
        "host draws",
        "reductions",
    ]
    assert report["emulated"] and report["on"] == "1, 2 and 4 GPUs"
    assert "false-alarm rate 0.1%" in explanation(found, 2)


def test_an_ignored_seed_is_a_finding(pair, emulated):
    source = PRICER.replace("default_rng(7)", "default_rng(0)")
    found = emulated(pair(source, *SPLIT), gpus="2")
    assert found["result"] == "different"
    assert results(found)[0] == "failed"
    assert "new.py:2: a seed of 0 is ignored" in explanation(found, 1)
    assert [change["result"] for change in found["changes"]] == ["identical"]


def test_mending_an_ignored_seed_is_verified_statistically(pair, emulated):
    source = PRICER.replace("rng = np.random.default_rng(7)", "np.random.seed(7); rng = np.random")
    files = pair(source, "np.random.seed(7); rng = np.random", "rng = np.random.default_rng(7)")
    found = emulated(files, gpus="2")
    assert found["result"] == "close"
    assert results(found)[:2] == ["passed", "passed"]


def test_a_bias_of_one_percent_fails_the_statistical_rule(pair, emulated):
    source = PRICER.replace("rng = np.random.default_rng(7)", "np.random.seed(7); rng = np.random")
    edits = "np.random.seed(7); rng = np.random", "rng = np.random.default_rng(7)"
    found = emulated(pair(source, *edits, "np.exp(-0.05)", "np.exp(-0.04)"), gpus="2")
    assert found["result"] == "different"
    assert results(found)[1] == "failed"
    assert "on NumPy" in explanation(found, 2) and "on 2 GPUs" in explanation(found, 2)


def test_a_noisy_price_is_inconclusive_however_precise_its_draws(pair, emulated):
    source = PRICER.replace("payoffs.mean()", "payoffs[:1000].mean()") + "np.save('z.npy', z)"
    found = emulated(pair(source, *SPLIT), "--seeds", "3", gpus="2")
    assert found["result"] == "inconclusive"
    assert "too noisy to tell" in explanation(found, 2) and "price" in explanation(found, 2)


def test_regrouped_draws_are_checked_on_the_host(pair, emulated):
    twice = "np.concatenate([rng.normal(size=PATHS // 2), rng.normal(size=PATHS // 2)])"
    source = PRICER.replace("rng.normal(size=PATHS)", twice)
    found = emulated(pair(source, twice, "rng.normal(size=PATHS)"), gpus="2")
    assert found["result"] == "identical"
    assert "before and after" in explanation(found, 3)

    found = emulated(pair(source, twice, "rng.normal(0, 1.0001, size=PATHS)"), gpus="2")
    assert found["result"] == "different"


def test_a_program_without_draws_takes_no_seeds(pair, emulated):
    found = emulated(pair(SUMS, "x * x", "x**2"), gpus="1,4")
    assert results(found) == ["passed", "not applicable", "not applicable", "passed"]
    assert found["reproducibility"]["seeds"] == 0
    assert "rtol 1e-05" in explanation(found, 4)
    assert "drift, which is as small as its rounding errors" in explanation(found, 4)


def test_rule_4_does_not_pass_where_the_emulation_split_nothing(pair, emulated):
    files = pair("x = np.arange(99.0) / 7; print(x @ (2 * x))", "2 * x", "x * 2")
    found = emulated(files, gpus="1,2")
    assert results(found)[3] == "not applicable"
    assert "none of them ran" in explanation(found, 4)


def test_a_sum_that_loses_its_digits_fails_and_tf32_has_its_own_tolerance(
    pair, emulated, monkeypatch
):
    files = pair(CANCELLING, "2 * x", "x * 2")
    found = emulated(files, gpus="1,4")
    assert found["result"] == "different"
    assert results(found) == ["passed", "not applicable", "failed", "failed"]
    assert "from 1 GPU to 4 GPUs" in explanation(found, 4)

    monkeypatch.setenv("CUPYNUMERIC_FAST_MATH", "1")
    found = emulated(files, gpus="1,4")
    assert results(found) == ["passed", "not applicable", "passed", "passed"]
    assert "0.002 for float32, under TF32" in explanation(found, 4)


def test_a_run_that_does_not_repeat_fails_by_name_in_every_format(pair, numlift, tmp_path):
    line = "verify", *pair(UNSTEADY, "x * x", "x**2"), "--run", "--no-noise", "--gpus", "2"
    text = numlift(*line, "--report", "page.html").stdout
    markdown = numlift(*line, "--format", "markdown").stdout
    for report in (text, markdown, (tmp_path / "page.html").read_text()):
        assert "rule 1, same seed: failed: run to run on 2 GPUs" in report
        assert "rule 4, reductions: not applicable" in report
        assert "emulated on NumPy" in report
    cases = xml.fromstring(numlift(*line, "--format", "junit").stdout).iter("testcase")
    failed = [case.get("name") for case in cases if case.find("failure") is not None]
    assert failed == ["rule 1, same seed"]


def test_diff_reports_a_broken_rule_and_keeps_a_sound_rewrite(numlift, tmp_path):
    source = """\
        import numpy as np
        np.random.seed(1)
        x = np.random.rand(100_000)
        x[np.nonzero(x > 0.5)] = 0
        print(x.mean())
        """
    write(tmp_path, {"sim.py": dedent(source)})
    flags = "--gpus", "2", "--no-noise", "--format", "json"
    found = json.loads(numlift("diff", "sim.py", "--run", *flags).stdout)
    assert found["verification"]["result"] == "identical"
    assert "sim.py:2: random.seed() is ignored" in explanation(found["verification"], 1)
    assert "x[x > 0.5] = 0" in found["patch"]
