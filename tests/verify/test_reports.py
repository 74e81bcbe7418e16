"""Text, Markdown, JUnit and HTML say the same, and keep the user's text as text."""

from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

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
    assert text.startswith("different: old.py and new.py differ on NumPy ")
    assert "[2, 5] was 5.5, is now 6.5 (2 of 64 elements differ)" in text
    assert "inconclusive new.py:9, in unused(): line 9 never ran" in text
    assert "no guide to a GPU" in text
    assert text.endswith("numlift verify old.py new.py --call 'field(8)'\n")


def test_junit(different):
    [suite] = ElementTree.fromstring(different("--format", "junit"))
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["2", "1", "1"]
    assert "<script>alert(1)" in suite.find("testcase/failure").text


def test_markdown(different):
    text = different("--format", "markdown")
    assert text.startswith("### numlift verify: different\n")
    assert "| new.py:9, in unused() | inconclusive | line 9 never ran |" in text
    outside_fences = text.split("````")[::2]
    assert len(outside_fences) == 3
    assert "<script>" not in "".join(outside_fences)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def test_html(different, tmp_path):
    different("--report", "report.html")
    page = Page((tmp_path / "report.html").read_text())
    assert f"u[2:4, 5] += 2  # {MARKUP}" in page.text
    assert "never ran+    return 1 + x" in page.text
    assert not [tag for tag, given in page.tags if tag == "script" or {"src", "href"} & set(given)]
    assert len([tag for tag, given in page.tags if "bar" in given.get("class", "")]) == 4
    wrong = [given["d"] for _, given in page.tags if given.get("fill") == "#67000d"]
    assert wrong == ["M5 2h1v1H5", "M5 3h1v1H5"]
