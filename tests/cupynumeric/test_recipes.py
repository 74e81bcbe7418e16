"""What the recipes write must run on cuPyNumeric, and give NumPy's results there."""

import json
from pathlib import Path

from tests.recipes import cases

RUNNER = Path(__file__).with_name("run_rewrites.py")
# The originals fail there too, on what the package lacks.
UNSUPPORTED = (
    "FFT is not yet supported on CPU",
    "no attribute 'det'",
    "no attribute 'std'",
    "'shuffle'",
    "has not implemented erf",
)


def is_for_cupynumeric(case):
    is_rewritten = case.outcome == "proved"
    # cuPyNumeric's arrays never say that they own their data.
    is_foreign = any(name in case.preamble + case.source for name in ("cupy", "numba", "owndata"))
    # A port gives these a helper, which fixtures/port/api_forms.txt tries.
    is_foreign |= ".at(" in case.expected or ".accumulate(" in case.expected
    # Its streams are its own, and a port decides which draws move.
    is_foreign |= "random" in case.source
    return is_rewritten and not is_foreign and not {"--target", "--port"} & {*case.options}


def test_rewritten_fixtures_give_numpys_results(on_cupynumeric, tmp_path):
    programs = {
        f"{case.path.stem}: {case.title}": {
            "old": case.preamble + case.source,
            "new": case.preamble + case.expected,
            "tolerance": 1e-8 if "--check-every" in case.options else 1e-12,
        }
        for case in filter(is_for_cupynumeric, cases.ALL)
    }
    (tmp_path / "programs.json").write_text(json.dumps(programs))
    outcomes = list(map(json.loads, on_cupynumeric(RUNNER, "programs.json").splitlines()))
    assert [outcome["name"] for outcome in outcomes] == list(programs)
    failures = [outcome for outcome in outcomes if outcome["after"]]
    faults = [
        failure
        for failure in failures
        if failure["before"] != failure["after"]
        or not any(words in failure["after"] for words in UNSUPPORTED)
    ]
    assert not faults, "\n".join(map(str, faults))
    assert len(outcomes) - len(failures) >= 100
