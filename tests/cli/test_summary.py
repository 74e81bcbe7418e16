"""What the user is told, in text and in JSON."""

import shlex

from tests.cli.support import DRIVER, OBSERVED, PROVED, branches, commit, write


def test_a_declined_site_shows_its_condition(numlift, report, tmp_path):
    write(tmp_path, {"lib.py": OBSERVED})
    [site] = report("diff")["sites"]
    stopper = next(c for c in site["conditions"] if c["evidence"] == "unknown")
    done = numlift("diff")
    assert done.stdout == ""
    assert "lib.py:7  RR-inplace" in done.stderr
    assert f"unknown: {stopper['sentence']}" in done.stderr
    assert "numlift diff -- python lib.py" in done.stderr


def test_assume_lists_each_assumed_condition(numlift, report, tmp_path):
    write(tmp_path, {"lib.py": OBSERVED, "main.py": DRIVER})
    [site] = report("diff", "--assume")["sites"]
    assumed = [c["sentence"] for c in site["conditions"] if c["evidence"] == "assumed"]
    summary = numlift("fix", "--in-place", "--assume").stdout
    assert assumed
    assert all(f"assumed: {sentence}" in summary for sentence in assumed)
    assert "[assumed, unverified]" in summary


def test_a_long_list_is_cut_short_unless_verbose(numlift, tmp_path):
    write(tmp_path, {f"m{i}.py": OBSERVED for i in range(35)})
    brief = numlift("diff").stderr
    assert brief.count(".py:7") == 10
    assert "and 25 more (25 RR-inplace); --verbose" in brief
    assert numlift("diff", "--verbose").stderr.count(".py:7") == 35


def test_the_advice_can_be_typed_as_it_stands(numlift, report, repo):
    commit(repo, {"it's here.py": PROVED})
    commands = [step["command"] for step in report("diff", "it's here.py")["next"]]
    assert any("--select ALL" in command for command in commands)
    program, *arguments = shlex.split(commands[0])
    assert program == "numlift"
    assert numlift(*arguments).returncode == 0
    assert branches(repo) == ["main", "numlift/main"]


def test_the_json_keeps_its_promised_fields(numlift, report, repo):
    commit(repo, {"sim.py": PROVED})
    shared = {"schema", "command", "target", "run", "verification", "changed_files"}
    shared |= {"skipped_files", "sites", "notes", "next"}
    diff = report("diff")
    assert set(diff) >= shared | {"patch"}
    assert set(report("fix")) >= shared | {"branch", "commits"}
    assert (diff["schema"], diff["run"], diff["verification"]) == (1, None, None)
    assert diff["patch"] == numlift("diff").stdout
    [site] = diff["sites"]
    promised = {"path": "sim.py", "line": 8, "recipe": "RR-inplace", "status": "rewritten"}
    promised |= {"evidence": "proved", "verified": False, "result": None, "reason": None}
    assert site.items() >= promised.items()
    assert set(site["conditions"][0]) >= {"sentence", "evidence", "detail", "observable"}
