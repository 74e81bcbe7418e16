import json

import pytest

from tests.conftest import ROOT


@pytest.mark.parametrize("typed", ["R201", "r201", "hot-allocation"])
def test_a_rule_by_code_or_name(numlift, typed):
    done = numlift("explain", typed)
    assert done.returncode == 0
    assert done.stdout.startswith("R201  Allocation in a loop\n")
    for part in ("\nWhy\n", "\nBefore\n", "\nAfter\n", "force.fill(0)", "RR-alloc"):
        assert part in done.stdout


def test_a_recipe_has_its_conditions(numlift):
    assert "\nConditions\n  - The mask is boolean" in numlift("explain", "RR-mask").stdout
    result = json.loads(numlift("explain", "mask", "--format", "json").stdout)
    assert (result["schema"], result["id"], result["rules"]) == (1, "RR-mask", ["R204"])
    assert len(result["conditions"]) == 3


def test_no_id_lists_them_all(numlift, topics):
    listed = [line.split()[0] for line in numlift("explain").stdout.splitlines()[: len(topics)]]
    assert listed == [topic["id"] for topic in topics]


def test_an_unknown_id_gets_a_suggestion(numlift):
    done = numlift("explain", "R101", "RR-aloc")
    assert (done.returncode, done.stdout) == (2, "")
    assert "`RR-aloc`; did you mean RR-alloc?" in done.stderr


def test_rules_and_recipes_name_only_each_other(topics):
    known = {topic["id"] for topic in topics}
    for topic in topics:
        assert set(topic.get("recipes", []) + topic.get("rules", [])) <= known, topic["id"]


def test_the_reference_page_is_current(numlift):
    page = numlift("explain", "--format", "markdown").stdout
    assert (ROOT / "docs" / "rules.md").read_text() == page, (
        "run: build/numlift explain --format markdown > docs/rules.md"
    )
