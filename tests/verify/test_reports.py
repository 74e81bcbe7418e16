"""Text, Markdown, JUnit and HTML say the same, and keep the user's text as text."""

import json
import textwrap
from xml.etree import ElementTree

import pytest

from tests.cli.support import Page

MARKUP = "</pre><script>alert(1)</script> ``` & \\x1b"
SOURCE = f"""
    def field(n):
        u = np.add.outer(np.arange(n), np.arange(n) / 2)
        u[2:4, 5] += 1  # {MARKUP}
        return {{"{MARKUP}": u}}

    def unused(x):
        return x + 1
"""


@pytest.fixture
def different(numlift, pair):
    files = pair(SOURCE, "+= 1", "+= 2", "x + 1", "1 + x")

    def run(*flags):
        done = numlift("verify", *files, "--call", "field(8)", *flags)
        assert done.returncode == 1, done.stderr
        return done.stdout

    return run


def test_text(different):
    text = different()
    assert text.splitlines()[-3].startswith("different: old.py and new.py differ on NumPy ")
    assert "[2, 5] was 5.5, is now 6.5 (2 of 64 elements differ)" in text
    assert "new.py:9, in unused()  line 9 never ran  [inconclusive]" in text
    assert "no guide to a GPU" in text
    assert text.endswith("numlift verify old.py new.py --call 'field(8)'\n")


def test_junit(different):
    [suite] = ElementTree.fromstring(different("--format", "junit"))
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["2", "1", "1"]
    assert "<script>alert(1)" in suite.find("testcase/failure").text


def test_markdown(different):
    text = different("--format", "markdown")
    assert text.startswith("## numlift verify: different\n")
    assert "| new.py:9, in unused() | inconclusive | line 9 never ran |" in text
    outside_fences = text.split("````")[::2]
    assert len(outside_fences) == 3
    assert "<script>" not in "".join(outside_fences)


def test_html(different, tmp_path):
    different("--report", "report.html")
    page = Page((tmp_path / "report.html").read_text())
    assert f"u[2:4, 5] += 2  # {MARKUP}" in page.text
    assert "never ran+    return 1 + x" in page.text
    assert not [tag for tag, given in page.tags if tag == "script" or {"src", "href"} & set(given)]
    assert len([tag for tag, given in page.tags if "bar" in given.get("class", "")]) == 4
    wrong = [given["d"] for _, given in page.tags if given.get("fill") == "#67000d"]
    assert wrong == ["M5 2h1v1H5", "M5 3h1v1H5"]


STEPPED = """
    def step(u, n):
        return 2.0 * u + (n >= 4) * 0.0

    u = np.zeros(8)
    for n in range(1, 21):
        u = step(u, n)
"""


def test_an_error_that_grows_is_plotted(numlift, pair, tmp_path):
    line = "verify", *pair(STEPPED, "* 0.0", "* 1.0"), "--run"
    text = numlift(*line, "--report", "page.html").stdout
    assert "the error in the result is 0 at first, 1 at step() call 4, and 1.3e+05 at 20" in text
    assert "1 ...▁▂▂▃▃▃▄▄▅▅▆▆▆▇▇██ 20" in text
    [curve] = [
        given for tag, given in Page((tmp_path / "page.html").read_text()).tags if tag == "polyline"
    ]
    heights = [float(point.split(",")[1]) for point in curve["points"].split()]
    assert len(heights) == 20
    assert heights[2:] == sorted(set(heights), reverse=True)


@pytest.mark.parametrize(
    ("source", "axis", "first"),
    [
        (STEPPED, "step() call", 1),
        (
            "u = 0.0\nfor n in range(1, 21):\n    u = 2 * u + (n > 3) * 0.0\n    print(f'{u:.1f}')",
            "print",
            1,
        ),
        (
            "u = np.zeros(21)\nfor n in range(1, 21):\n    u[n] = 2 * u[n - 1] + (n >= 4) * 0.0",
            "first index",
            0,
        ),
    ],
    ids=["calls", "printed numbers", "a history"],
)
def test_what_the_error_is_followed_over(numlift, pair, source, axis, first):
    done = numlift("verify", *pair(source, "* 0.0", "* 1.0"), "--run", "--format", "json")
    growth = json.loads(done.stdout)["difference"]["growth"]
    assert growth["axis"] == axis
    assert growth["points"] == [
        {"at": n, "error": max(2 ** (n - 3) - 1, 0)} for n in range(first, 21)
    ]


@pytest.mark.parametrize(("start", "indent", "end"), [("", "", ""), ("def f():\n", " ", "r = f()")])
def test_a_silent_loops_steps_are_followed_on_request(verdict, pair, start, indent, end):
    body = "u = np.zeros(2)\nfor n in range(1, 21):\n t = (n >= 4) * 0.0\n u[:] = 2 * u + t\n"
    body += "return u\n" if start else ""
    files = pair(start + textwrap.indent(body, indent) + end, "* 0.0", "* 1.0")
    assert verdict(*files, "--run")["difference"]["growth"] is None
    growth = verdict(*files, "--run", "--verbose")["difference"]["growth"]
    assert (growth["of"], growth["axis"]) == ("u", "step")
    assert growth["points"] == [{"at": n, "error": max(2 ** (n - 3) - 1, 0)} for n in range(1, 20)]


def test_many_differences_fit_a_screen(numlift, pair):
    source = "".join(f"def f{i}(x):\n    return x + 1.0\n\nr{i} = f{i}(1.0)\n" for i in range(70))
    files = pair(source, *[part for i in range(70) for part in (f"1.0\n\nr{i} ", f"2.0\n\nr{i} ")])
    text = numlift("verify", *files, "--run").stdout
    assert len(text.splitlines()) <= 60
    assert "70 of 70 changed lines ran" in text
    assert text.count("ran  [") + int(text.partition("  and ")[2].split()[0]) == 70
