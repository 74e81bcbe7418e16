"""What the user is told, in text and in JSON."""

import re

import pytest

from tests.cli.support import DRIVER, OBSERVED, PROVED, Page, branches, commit, write

SCREEN = 60
PRINTING = """\
import numpy as np


def f(x):
    print(x)
    return 2 * x


def double(a, b):
    for i in range(len(a)):
        b[i] = f(a[i])
"""
COUNTER = "def count(n, items):\n    for _ in items:\n        n = n + 1\n    return n\n"


@pytest.mark.parametrize(
    ("body", "obstacle"),
    [
        ("b[i] = f(a[i])", "the loop calls `f`, which prints"),
        ("b[i] = a[i]; f(b[i])", "the loop calls `f`, which prints"),
        ("b[i] = a[i]; print(i)", "the loop prints, on line 11"),
        ("b[i] = np.sin(b[i - 1])", "the passes must run in order: line 11 reads `b[i - 1]`"),
    ],
)
def test_a_declined_site_states_its_obstacle(numlift, tmp_path, body, obstacle):
    write(tmp_path, {"lib.py": PRINTING.replace("b[i] = f(a[i])", body)})
    done = numlift("diff")
    assert done.stdout == ""
    assert f"lib.py:10  RR-loop  vectorise the loop over `i`\n      {obstacle}" in done.stderr


def test_an_unknown_condition_is_told_as_a_doubt(numlift, report, tmp_path):
    write(tmp_path, {"lib.py": OBSERVED})
    [site] = report("diff")["sites"]
    text = numlift("diff", "--verbose").stderr
    unknown = [c["sentence"] for c in site["conditions"] if c["evidence"] == "unknown"]
    assert unknown
    assert all(f"numlift cannot be sure that {sentence}" in text for sentence in unknown)


def test_assume_lists_each_assumed_condition(numlift, report, tmp_path):
    write(tmp_path, {"lib.py": OBSERVED, "main.py": DRIVER})
    [site] = report("diff", "--assume")["sites"]
    assumed = [c["sentence"] for c in site["conditions"] if c["evidence"] == "assumed"]
    summary = numlift("fix", "--in-place", "--assume").stdout
    assert assumed
    assert all(f"assumed: {sentence}" in summary for sentence in assumed)
    assert "[assumed, unverified]" in summary


def test_a_large_project_fits_a_screen_and_its_counts_agree(numlift, tmp_path):
    for i in range(35):
        files = {"lib": PRINTING, "sim": PROVED, "a_count": COUNTER, "bad": "def ("}
        write(tmp_path, {f"{name}{i}.py": text for name, text in files.items()})
    brief = numlift("diff").stderr
    assert len(brief.splitlines()) <= SCREEN
    sections = re.findall(r"^\w.* (\d+) sites.*:\n((?:  .*\n)+)", brief, re.M)
    assert [int(total) for total, _ in sections] == [35, 105]
    for total, body in sections:
        more, tally = re.search(r"and (\d+) more.* \((.*)\);", body).groups()
        assert len(re.findall(r"\.py:\d+  RR-", body)) + int(more) == int(total)
        assert sum(int(part.split()[0]) for part in tally.split(", ")) == int(more)
    assert "a_count" not in brief
    verdict, _, command = brief.splitlines()[-3:]
    assert (verdict, command) == (
        "Unverified: nothing was run.",
        "    numlift diff -- python sim0.py",
    )
    whole = numlift("diff", "--verbose").stderr
    assert (len(re.findall(r"\.py:\d+  RR-", whole)), whole.count("left out: ")) == (140, 35)


def test_a_port_with_much_left_fits_a_screen(numlift, tmp_path):
    lacking = ["polyfit", "polymul", "polyadd", "polysub", "polyder"]
    lacking += ["polyint", "nditer", "nested_iters", "frompyfunc", "polydiv"]
    body = "".join(f"    print(np.{name}(x, x))\n" for name in lacking)
    write(tmp_path, {f"m{i}.py": f"import numpy as np\ndef f(x):\n{body}" for i in range(20)})
    brief = numlift("diff", "--port").stderr
    assert len(brief.splitlines()) <= SCREEN
    total = int(re.search(r"Left for a person, (\d+) sites", brief)[1])
    listed = [int(others) + 1 for others in re.findall(r"here and at (\d+) other", brief)]
    rest = re.search(r"and (\d+) more; ", brief)
    assert sum(listed) + int(rest[1]) == total
    assert "cuPyNumeric lacks `numpy.polyfit`; `--on-host polyfit` runs it" in brief


def test_sites_that_the_run_does_not_reach_are_only_counted(numlift, tmp_path):
    idle = {f"a{i}.py": PRINTING for i in range(5)}
    write(tmp_path, idle | {"count.py": COUNTER, "sim.py": "import count\n" + PROVED})
    text = numlift("diff", "--no-noise", "--", "python", "sim.py").stderr
    assert re.findall(r"^  (\S+)  RR-", text, re.M) == ["sim.py:9"]
    assert "Not rewritten, 7 sites" in text
    assert text.splitlines()[-3].startswith("Verified on NumPy")


def test_files_that_the_run_never_loads_get_no_place_in_the_lists(numlift, tmp_path):
    write(tmp_path, {"a.py": PRINTING, "b.py": PROVED, "sim.py": PROVED})
    text = numlift("diff", "--no-noise", "--", "python", "sim.py").stderr
    assert re.findall(r"^  (\S+)  RR-", text, re.M) == ["sim.py:8"]
    assert "and 1 more that the RUN did not reach" in text
    assert "identical. The RUN did not reach the rest." in text


def test_a_page_and_its_messages_in_one_stream_say_nothing_twice(numlift, repo):
    commit(repo, {"sim.py": PROVED, "bad.py": "def ("})
    both = ["sh", "-c", '"$@" 2>&1', "sh"]
    text = numlift("fix", "--format", "markdown", under=both).stdout
    assert text.count("left out: bad.py") == text.count("Committed to the new branch") == 1
    assert "Next, to " in text


def test_a_pull_requests_description_keeps_the_users_text_as_text(numlift, repo):
    name = "<img src=x>*@a|b*.py"
    loop = PRINTING.replace("f(a[i])", "{'<script>': 1}[a[i]]")
    commit(repo, {name: PROVED, "lib.py": loop})
    done = numlift("fix", "--format", "markdown", "--report", "fix.html")
    assert done.stdout.startswith("## numlift fix: unverified\n\nUnverified: nothing was run.\n")
    assert r"- **\<img src=x\>\*\@a\|b\*.py:8** RR-inplace: update `x` in place" in done.stdout
    assert "<script>" in done.stdout
    assert "<script>" not in re.sub("`.*?`", "", done.stdout)
    assert "Committed to the new branch numlift/main" in done.stderr
    page = Page((repo / "fix.html").read_text())
    assert f"{name}:8" in page.text
    assert "+        np.add(x, y, out=x)" in page.text
    assert not {"img", "script"} & {tag for tag, _ in page.tags}


def test_a_description_stays_within_githubs_limit(numlift, tmp_path):
    write(tmp_path, {f"{'long_name_' * 20}{i}.py": PRINTING for i in range(250)})
    text = numlift("fix", "--in-place", "--format", "markdown").stdout
    assert len(text) < 65_536
    assert "<details><summary>Not rewritten, 250 sites</summary>" in text
    assert "and 122 more (122 RR-loop)" in text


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


def test_a_page_that_cannot_be_written_stops_fix_before_it_commits(numlift, repo):
    commit(repo, {"sim.py": PROVED, "fix.html/notes": ""})
    assert numlift("fix", "--report", "fix.html").returncode == 2
    assert branches(repo) == ["main"]
