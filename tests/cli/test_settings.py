"""[tool.numlift], exclude patterns, and comments that hold numlift back."""

import re

import pytest

from tests.cli.support import MASKED, OLD, PROVED, write
from tests.conftest import ROOT


@pytest.fixture
def changed(report, tmp_path):
    def run(files, *flags, **keywords):
        write(tmp_path, files)
        return set(report("diff", *flags, **keywords)["changed_files"])

    return run


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ('[tool.numlift]\nignore = ["R202"]', "", {"b.py"}),
        ("[tool.numlift]\nselect = [\n  'RR-inplace',  # a comment\n]", "", {"a.py"}),
        ('tool.numlift.ignore = "R202,R204"', "", set()),
        ('[tool]\n"numlift" = { ignore = ["R204"] }', "", {"a.py"}),
        ('[tool.numlift]\r\nignore = ["R202"]\r\n', "--ignore R204", set()),
        ('\ufeff[tool.numlift]\nignore = ["R202"]', "--select R202", {"a.py"}),
        ('[tool.numlift]\nignore = ["ALL"]', "--isolated", {"a.py", "b.py"}),
        (
            "[tool.numlift]\ngpus = [1, 8]\nsize = 4_000\nnodes = 2\nrtol = 1e-6",
            "",
            {"a.py", "b.py"},
        ),
        ('[tool.other]\nnote = """\n[tool.numlift]\nignore = ["ALL"]\n"""', "", {"a.py", "b.py"}),
        ('[tool.numlift]\nignore = """\nR2\\\n  \\u0030\\U00000032"""', "", {"b.py"}),
        ("a = ['{', 'C:\\', '']\ntool.numlift = {  # 1.1 }\n  ignore = ['R202'],\n}", "", {"b.py"}),
        ("[another tool's mistake", "", {"a.py", "b.py"}),
    ],
)
def test_settings_stand_in_for_flags(changed, settings, flags, expected):
    files = {"pyproject.toml": settings, "a.py": PROVED, "b.py": MASKED}
    assert changed(files, *flags.split()) == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("ignroe = []", "pyproject.toml:2: unknown key `ignroe` in [tool.numlift]; did you mean"),
        ("check_every = 5", "did you mean `check-every`?"),
        ("[tool.numlift.lint]\nx = 1", "unknown key `lint.x`"),
        ("in-place = true", "`in-place` is no setting"),
        ("host-rng = 1", "`host-rng` must be true or false"),
        ("select = [true]", "`select` must be a list"),
        ("rtol = 1\nrtol = 2", ":3: `rtol` is given twice"),
        ("target = 'tpu'", "pyproject.toml: --target takes"),
        ("select = ['R999']", "no recipe or rule `R999`"),
        ("select = [", "not valid TOML"),
        ("rtol\u00a0= 1", ":2: not valid TOML: it has a no-break space"),
        ('"\\u00e9\\u20ac\\U0001F600" = 1', "unknown key `é€😀`"),
        ("on-host = 3", "`on-host` must be a string or a list"),
        ("size = 'large'", "--size takes"),
    ],
)
def test_bad_settings_are_named(numlift, tmp_path, settings, message):
    write(tmp_path, {"pyproject.toml": f"[tool.numlift]\n{settings}\n", "a.py": PROVED})
    done = numlift("diff")
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize("setting", ["check-every = 1", "rtol = -1", "seeds = 1"])
def test_a_bad_setting_for_another_command_is_named_too(numlift, tmp_path, setting):
    write(tmp_path, {"pyproject.toml": f"[tool.numlift]\n{setting}\n", "a.py": PROVED})
    done = numlift("check")
    assert done.returncode == 2
    assert f"--{setting.split()[0]} takes" in done.stderr


def test_the_nearest_file_wins(changed, tmp_path):
    files = {f"{folder}a.py": PROVED for folder in ("", "own/", "own/deep/", "other/")}
    files["pyproject.toml"] = "[tool.numlift]\nignore = ['R202']"
    files["own/pyproject.toml"] = "[tool.numlift]"
    files["other/pyproject.toml"] = "[project]\nname = 'uses-numlift'"
    assert changed(files) == {"own/a.py", "own/deep/a.py"}
    assert changed({}, cwd=tmp_path / "other") == set()


@pytest.mark.parametrize(
    ("patterns", "left"),
    [
        (["old"], {"a.py", "src/a.py"}),
        (["/old/"], {"a.py", "src/a.py", "src/old/b.py"}),
        (["src/*.py"], {"a.py", "old/a.py", "src/old/b.py"}),
        (["**/old/b.py", "./a.py"], {"old/a.py", "src/a.py"}),
        (["src/**"], {"a.py", "old/a.py"}),
        (["*.py", "!b.py"], {"src/old/b.py"}),
        (["a.py/"], {"a.py", "old/a.py", "src/a.py", "src/old/b.py"}),
    ],
)
def test_exclude_patterns(changed, patterns, left):
    files = dict.fromkeys(["a.py", "old/a.py", "src/a.py", "src/old/b.py"], PROVED)
    assert changed(files, *(f"--exclude={pattern}" for pattern in patterns)) == left
    assert changed({"pyproject.toml": f"[tool.numlift]\nexclude = {patterns}"}) == left


def test_a_named_file_is_excluded_only_by_force(changed, numlift):
    files = {"a.py": PROVED, "old/b.py": PROVED, "pyproject.toml": "tool.numlift.exclude = 'old'"}
    assert changed(files, "a.py", "old/b.py") == {"a.py", "old/b.py"}
    assert changed({}, "a.py", "old/b.py", "--force-exclude") == {"a.py"}
    assert "Every Python file there is excluded" in numlift("diff", "old").stderr


@pytest.mark.parametrize(
    ("paths", "status"),
    [("plain.py", 0), ("old/loops.py", 0), ("old/loops.py plain.py", 0), ("plain.py loops.py", 1)],
)
def test_the_hook_fails_on_findings_alone(numlift, tmp_path, paths, status):
    hook = (ROOT / ".pre-commit-hooks.yaml").read_text()
    [command] = re.findall(r"entry: numlift (.*)", hook)
    loops = "import numpy as np\na = np.zeros(10**8)\nfor i in range(10**8):\n    a[i] = 2.0 * i\n"
    write(tmp_path, {"loops.py": loops, "old/loops.py": loops})
    write(tmp_path, {"plain.py": "import numpy as np\nWEIGHTS = np.ones(3)\n"})
    write(tmp_path, {"pyproject.toml": "tool.numlift.exclude = 'old'"})
    assert numlift(*command.split(), *paths.split()).returncode == status
    assert numlift("check", *paths.split()).returncode == 1


def test_an_unknown_name_for_the_host_is_noted(report, tmp_path):
    write(tmp_path, {"a.py": PROVED})
    notes = report("diff", "--port", "--on-host", "np.polyfit,polyfitt,linalg.det,ma,ALL")["notes"]
    [note] = [note for note in notes if "--on-host" in note]
    assert "`numpy.polyfitt`" in note


LOOP = "    for _ in range(5):"


@pytest.mark.parametrize(
    ("old", "new", "is_held_back"),
    [
        (OLD, f"{OLD}  # numlift: ignore[R202]", True),
        (OLD, f"{OLD}  # noqa  # numlift: ignore[r201, rr-inplace] too subtle", True),
        (OLD, f"{OLD}  #numlift:ignore", True),
        (OLD, "x = (x +\n  y)  # numlift: ignore[R202]", True),
        (OLD, f"# numlift: ignore[R202]\n        {OLD}", True),
        (LOOP, f"{LOOP}  # numlift: ignore[R202]", True),
        (LOOP, f"    # numlift: ignore[R202]\n{LOOP}", True),
        ("(n):", "(n):  # numlift: ignore[R202]", True),
        ("import", '"""About."""\n# numlift: ignore[R202]\nimport', True),
        ("return x", "return x  # numlift: ignore-file[R202]", True),
        (
            OLD,
            f"if n < 0:\n            pass\n        else:  # numlift: ignore\n            {OLD}",
            True,
        ),
        (OLD, f"{OLD}  # numlift: ignore[R201]", False),
        (OLD, f"{OLD}; '# numlift: ignore'", False),
        ("as np", "as np  # numlift: ignore[R202]", False),
        ("    y =", "    # numlift: ignore[R202]\n    y =", False),
        ("    return x", "    # numlift: ignore[R202]\n    return x", False),
    ],
)
def test_comments_hold_recipes_back(changed, old, new, is_held_back):
    assert changed({"a.py": PROVED.replace(old, new, 1)}) == (set() if is_held_back else {"a.py"})


def test_a_comment_inside_a_loop_keeps_the_loop(changed):
    source = (
        "import numpy as np\na = np.zeros(50)\nfor i in range(50):\n    a[i] = 2.0 * i\nprint(a)\n"
    )
    assert changed({"a.py": source}) == {"a.py"}
    assert changed({"a.py": source.replace("* i", "* i  # numlift: ignore[R101]")}) == set()


@pytest.mark.parametrize(
    ("words", "is_noted"),
    [
        (": ignore[R2O2]", True),
        (": ignore[RR-inplce]", True),
        (": ignor[R202]", True),
        (": noqa", True),
        (" ignore[R202]", True),
        (" ignore", True),
        (" ignores what it cannot prove", False),
        (" assumes, as observed: y is a number", False),
    ],
)
def test_a_misspelt_comment_is_noted(numlift, tmp_path, words, is_noted):
    write(tmp_path, {"a.py": PROVED.replace(OLD, f"{OLD}  # numlift{words}")})
    assert ("a.py:8: this comment has no effect" in numlift("diff").stderr) == is_noted


def test_an_unknown_name_does_not_cancel_the_others(report, tmp_path):
    write(tmp_path, {"a.py": PROVED.replace(OLD, f"{OLD}  # numlift: ignore[RR-lop, R202]")})
    result = report("diff")
    assert result["changed_files"] == []
    assert result["notes"] == ["a.py:8: there is no recipe or rule `RR-lop`"]
