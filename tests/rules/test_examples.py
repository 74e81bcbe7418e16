"""The examples that `explain` shows: they run, and rules and recipes do to them what is said."""

import contextlib
import io
import re

import pytest

NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")
# These need a GPU or MPI, so their examples are only compiled. The tests of the port run its own.
OTHER_RUNTIME = re.compile(r"\b(?:import|from) (?:cupy|cupynumeric|array_backend|mpi4py|numba)\b")
# RR-compile's example leaves these out.
KERNEL_HELPERS = re.compile(r"^(def|class) .*\(added for kernels\)\n((    .*)?\n)*", re.M)
RECIPE_FLAGS = {
    "RR-converge": ["--check-every", "10"],
    "RR-fuse": ["--target", "cupy"],
    "RR-scipy": ["--port"],
    "RR-elements": ["--port"],
    "RR-backend": ["--port"],
    "RR-rng": ["--port"],
    "RR-api": ["--port"],
    "RR-import": ["--port"],
    "RR-host-fallback": ["--port"],
}


def whole(text):
    return text if "import " in text else "import numpy as np\n" + text


def printed_by(text):
    code = compile(whole(text), "example", "exec")
    if OTHER_RUNTIME.search(text) or "@_kernel(" in text:
        return None
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(code, {})
    return output.getvalue()


def test_examples_run_and_print_the_same_afterwards(topics):
    compared = 0
    for topic in topics:
        assert topic["why"], topic["id"]
        assert topic["before"], topic["id"]
        before, after = printed_by(topic["before"]), printed_by(topic["after"] or topic["before"])
        if before is not None and after is not None:
            assert NUMBER.sub("", before) == NUMBER.sub("", after), topic["id"]
            numbers = [list(map(float, NUMBER.findall(text))) for text in (before, after)]
            assert numbers[1] == pytest.approx(numbers[0], rel=1e-9), topic["id"]
            compared += 1
    assert compared > len(topics) / 2


@pytest.mark.parametrize("target", ["cupynumeric", "cupy"])
def test_each_rule_fires_before_and_not_after(topics, findings_in, target):
    rules = [t for t in topics if t["kind"] == "rule" and t["targets"][0] == target]
    assert rules
    for side, fires in (("before", True), ("after", False)):
        shown = [rule for rule in rules if rule[side]]
        found = findings_in([rule[side] for rule in shown], "--target", target)
        for rule, findings in zip(shown, found, strict=True):
            assert any(f["code"] == rule["id"] for f in findings) == fires, (rule["id"], side)


def test_each_recipe_makes_its_example(topics, numlift, tmp_path):
    program = tmp_path / "program.py"
    for recipe in (topic for topic in topics if topic["kind"] == "recipe"):
        assert recipe["conditions"], recipe["id"]
        program.write_text(whole(recipe["before"]))
        flags = ["--select", recipe["id"], *RECIPE_FLAGS.get(recipe["id"], [])]
        done = numlift("fix", "--in-place", *flags, program.name)
        assert done.returncode == 0, done.stderr
        assert recipe["after"] != recipe["before"]
        # --port also swaps the import, which only RR-import's example needs to show.
        unswapped = program.read_text().replace("import cupynumeric as", "import numpy as")
        brief = KERNEL_HELPERS.sub("", program.read_text()).replace("\n\n\n", "\n")
        assert whole(recipe["after"]) in (program.read_text(), unswapped, brief), recipe["id"]


def test_what_can_be_fixed_now_is_gone_after_a_fix(topics, findings_in, numlift, tmp_path):
    rules = [t for t in topics if t["kind"] == "rule" and t["targets"][0] == "cupynumeric"]
    promised = {
        rule["id"]: rule["before"]
        for rule, found in zip(rules, findings_in([r["before"] for r in rules]), strict=True)
        for fix in (f["fix"] for f in found if f["code"] == rule["id"])
        if fix["fixable"] == "now" and not fix["flag"]
    }
    assert len(promised) >= 8
    for code, text in promised.items():
        (tmp_path / f"{code}.py").write_text(text)
    assert numlift("fix", "--in-place", ".").returncode == 0
    fixed = [(tmp_path / f"{code}.py").read_text() for code in promised]
    for code, found in zip(promised, findings_in(fixed), strict=True):
        assert code not in [finding["code"] for finding in found]
