"""The formats, and the choice of files and rules."""

import json
import subprocess
from html.parser import HTMLParser

import pytest

from tests.check.support import JACOBI, NUMPY, PRICER, TAGGER, codes, element_loops, notebook
from tests.cli.support import write

SECTIONS = [
    *("Blockers", "To refactor", "API gaps", "Cost notes"),
    *("What scales", "What is fixable", "Gates", "Next steps"),
]
# The finding is on line 4, after a tab and a two-byte letter.
ODD = (
    NUMPY
    + "def f(a: np.ndarray):\n\tfor _ in range(99):\n\t\tθ = a.sum().item()  # <script>```\x1b[2J\n"
)


@pytest.fixture
def output(numlift, tmp_path):
    def run(files, *arguments):
        write(tmp_path, files)
        return numlift("check", *arguments).stdout

    return run


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_every_section_is_there_in_order(output, form):
    text = output({"a.py": PRICER + element_loops(1)}, "--format", form, "--verbose")
    order = [*SECTIONS]
    order.insert(-1 if form == "text" else 0, "LIGHT REFACTOR")
    places = [text.index(each) for each in order]
    assert places == sorted(places)
    assert text.index("R101") < text.index("R201") < text.index("R304")
    assert "40 million elements" in text


def test_a_finding_marks_its_span_and_says_why_and_whether_it_can_be_fixed(output):
    text = output({"a.py": ODD})
    lines = text.splitlines()
    at = next(i for i, line in enumerate(lines) if line.startswith("a.py:4:7: R104 "))
    source, marks = lines[at + 1], lines[at + 2]
    assert source[marks.index("^") : len(marks)] == "a.sum().item()"
    assert [line.split()[0] for line in lines[at + 3 : at + 6]] == ["why:", "try:", "fix:"]
    assert "\x1b" not in text


def test_what_scales_is_listed_only_when_asked_for(check):
    assert codes(check(JACOBI)) == []
    assert {"R005", "R006"} <= set(codes(check(JACOBI, "--verbose")))
    assert codes(check(JACOBI, "--select", "R005")) == ["R005"]


def test_the_other_forms_have_everything_that_github_takes(output):
    assert output({"a.py": element_loops(45)}, "--verbose").count(": R101 ") == 45
    assert output({}, "--format", "markdown").count("**R101**") == 45
    comment = output({"a.py": element_loops(400)}, "--format", "markdown")
    assert len(comment) < 65536
    assert "more, which `--verbose` lists" in comment


def test_ignored_and_suppressed_findings_leave_the_verdict_and_are_counted(check, output):
    assert check(PRICER, "--ignore", "R201")["verdict"] == "READY"
    assert "1 finding of rules that are not selected" in output({}, "--ignore", "R201")
    result = check(PRICER.replace("size=paths)", "size=paths)  # numlift: ignore[R201]"))
    assert (result["verdict"], result["suppressed"]) == ("READY", 1)


def test_each_folder_follows_its_own_settings(check):
    files = {
        "old/pyproject.toml": '[tool.numlift]\nignore = ["R101"]\n',
        "old/a.py": element_loops(1),
        "new/a.py": element_loops(1),
    }
    assert [each["path"] for each in check(files)["findings"]] == ["new/a.py"]


def test_the_page_is_self_contained_and_escaped(output, tmp_path):
    tags = set()

    class Parser(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.update([tag, *dict(attributes)])

    page = output({"<img src=x>.py": ODD}, "--format", "html", "--report", "out.html")
    assert page == (tmp_path / "out.html").read_text()
    Parser().feed(page)
    assert "mark" in tags
    assert not tags & {"script", "img", "link", "src", "href"}


def test_markdown_fences_outlast_the_code(output):
    assert "````text\nθ = a.sum().item()" in output({"a.py": ODD}, "--format", "markdown")


def test_sarif(output):
    log = json.loads(output({"my sim/a.py": ODD}, "--format", "sarif"))
    (run,) = log["runs"]
    (result,) = run["results"]
    assert log["version"] == "2.1.0"
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "R104"
    assert result["level"] == "error"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20sim/a.py", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 4, "startColumn": 7, "endLine": 4, "endColumn": 21},
    }


def test_github_annotations_escape_their_properties(output):
    (line,) = output({"a,b%.py": ODD}, "--format", "github").splitlines()
    assert line.startswith(
        "::error file=a%2Cb%25.py,line=4,col=7,endLine=4,endColumn=21,title=R104"
    )


def test_a_notebooks_places_are_cells(output, check):
    text = notebook("%matplotlib inline\n" + NUMPY, element_loops(1).removeprefix(NUMPY))
    (finding,) = check({"n.ipynb": text})["findings"]
    assert (finding["cell"], finding["line"]) == (2, 2)
    assert "n.ipynb:cell 2:2:5: R101" in output({})
    stored = 1 + text[: text.index("for i in")].count("\n")
    assert f"file=n.ipynb,line={stored}," in output({}, "--format", "github")


@pytest.mark.parametrize(
    ("flags", "name"), [([], "<stdin>"), (["--stdin-filename", "a.py"], "a.py")]
)
def test_standard_input(numlift_path, tmp_path, flags, name):
    write(tmp_path, {"a.py": JACOBI})
    command = [numlift_path, "check", "-", "--format", "json", *flags]
    done = subprocess.run(
        command, cwd=tmp_path, input=element_loops(1), capture_output=True, text=True, check=False
    )
    (finding,) = json.loads(done.stdout)["findings"]
    assert (done.returncode, finding["path"], finding["line"]) == (1, name, 3)


def test_the_output_does_not_depend_on_the_threads(output):
    sources = [JACOBI, PRICER, TAGGER, element_loops(2)]
    files = {f"m{i}.py": sources[i % 4] for i in range(40)}
    assert len({output(files, "--format", "json", "--threads", n) for n in (1, 2, 16)}) == 1


def test_a_broken_file_is_an_error_by_name_and_a_warning_in_a_folder(numlift, tmp_path):
    write(tmp_path, {"good.py": JACOBI, "bad.py": "def f(:\n"})
    named, folder = numlift("check", "bad.py"), numlift("check")
    assert (named.returncode, folder.returncode) == (2, 0)
    assert "bad.py:1:" in named.stderr
    assert "bad.py:1:" in folder.stderr
    assert "leaves out 1 file" in folder.stdout


def test_no_files_is_no_verdict(numlift):
    done = numlift("check")
    assert (done.returncode, done.stdout) == (2, "")
    assert "nothing to check" in done.stderr
