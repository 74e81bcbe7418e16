"""The manual's links lead somewhere, and the README's example is what numlift does."""

import re

import pytest

from tests.cli.support import commit, git
from tests.conftest import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_somewhere(page):
    links = set(re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`]*`", "", prose(page))))
    assert links
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_pages_that_the_code_names_exist():
    folders = ("assess", "bench", "cli", "cmake", "driver", "recipes", "rewrite", "tests", "verify")
    patterns = [f"{folder}/**/*.{kind}" for folder in folders for kind in ("[ch]", "py", "cmake")]
    named = {
        name
        for pattern in ["Makefile", *patterns]
        for source in ROOT.glob(pattern)
        for name in re.findall(r"\bdocs/[\w-]+\.md", source.read_text())
    }
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_readme_shows_a_real_rewrite(repo, report):
    shown = re.search(r"^```diff\n(.*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)[1]
    commit(repo, {"heat.py": (ROOT / "fixtures/demo/heat.py").read_text()})
    result = report("fix", "--set", "N=8", "--", "python", "heat.py")
    assert result["verification"]["result"] == "identical"
    assert shown in git(repo, "diff", "main", "numlift/main")
