"""Notebooks: only cell sources change, and what magics and broken cells use counts as used."""

import json

import pytest

from tests.cli.support import NEW, OLD, PROVED, commit, git, write

SETUP = "import numpy as np\nx = np.linspace(0, 3 / 7, 6)\ny = np.ones(6)"
LOOP = "for _ in range(5):\n    x = x + y"
COORDINATES = "idx = np.nonzero(x > 0.2)\nx[idx] = 0"


def notebook(*sources, as_lines=True, **layout):
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["# Wärme\n", OLD]}]
    for source in sources:
        output = {"output_type": "stream", "name": "stdout", "text": [OLD, '"source": ["]}\\']}
        cells.append(
            {
                "cell_type": "code",
                "metadata": {"source": OLD, "ratio": float("nan")},
                "outputs": [output],
                "source": source.splitlines(keepends=True) if as_lines else source,
            }
        )
    whole = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(whole, **{"indent": 1, "ensure_ascii": False, **layout})


def sources_of(text):
    return ["".join(cell["source"]) for cell in json.loads(text)["cells"][1:]]


@pytest.fixture
def fixed(report, tmp_path):
    """The cells of each notebook after one `fix` of them all."""

    def run(notebooks, *arguments):
        write(tmp_path, {f"{name}.ipynb": notebook(*cells) for name, cells in notebooks.items()})
        assert report("fix", "--in-place", *arguments)["skipped_files"] == []
        return {name: sources_of((tmp_path / f"{name}.ipynb").read_text()) for name in notebooks}

    return run


LAYOUTS = {
    "jupyter": {},
    "colab": {"indent": 2, "ensure_ascii": True},
    "one line": {"indent": None, "separators": (",", ":")},
    "strings": {"as_lines": False, "indent": "\t"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_other_byte_stays(numlift, tmp_path, layout, newline):
    def spelled(*cells):
        return notebook(*cells, **LAYOUTS[layout]).replace("\n", newline).encode()

    cells = ["%matplotlib inline\n" + SETUP, f"%%time\n{LOOP}  # 20 °C", "", COORDINATES + "\n"]
    write(tmp_path, {"a/n b.ipynb": spelled(*cells), "b/n b.ipynb": spelled(*cells)})
    git(tmp_path / "a", "apply", stdin=numlift("diff", cwd=tmp_path / "a", text=False).stdout)
    assert numlift("fix", "--in-place", cwd=tmp_path / "b").returncode == 0

    result = (tmp_path / "b/n b.ipynb").read_bytes()
    after = sources_of(result)
    assert NEW in after[1]
    assert after[1].startswith("%%time\n")
    assert after[1].endswith("  # 20 °C")
    assert "nonzero" not in after[3]
    assert result == spelled(cells[0], after[1], "", after[3])
    assert (tmp_path / "a/n b.ipynb").read_bytes() == result


USES = {
    "time": "%time print(idx)",
    "timeit": "%timeit -n 3 len(idx)",
    "cell_timeit": "%%timeit\nlen(\n    idx\n)",
    "braces": "!echo {idx}",
    "dollar": "lines = !echo $idx",
    "continued": "!echo \\\n    {idx}",
    "help": "idx?",
    "nested": "if True:\n    %store idx",
    "broken": "print(idx",
    "indented": "y = 1\n    print(idx)",
    "python_2": "print idx",
    "awaits": "await f(idx)",
    "exported": "get_ipython().run_cell_magic('time', '', 'pass\\nidx')",
}


def test_names_in_magics_and_broken_cells_count_as_used(fixed):
    notebooks = {name: [SETUP, COORDINATES, use] for name, use in USES.items()}
    notebooks["unused"] = [SETUP, COORDINATES, "%time print(x)", "!echo {y}", "print(y"]
    after = fixed(notebooks)
    assert "nonzero" not in after["unused"][1]
    assert after["unused"][2:] == notebooks["unused"][2:]
    for name, use in USES.items():
        assert "idx = np.nonzero" in after[name][1], name
        assert after[name][2] == use


def test_what_only_looks_like_a_magic_is_python(fixed):
    text = 's = """\n%time x\n!ls\n"""\nr = (7\n     % 3)\nt = 1 \\\n    != 2\n'
    after = fixed({"a": [SETUP, text + LOOP]})["a"]
    assert after[1].startswith(text)
    assert NEW in after[1]


def test_a_magic_line_is_never_edited(fixed):
    cells = [
        SETUP,
        "for _ in range(5):\n    %time x = x + y",
        "for i in range(6):\n    %time y[i] = 0",
    ]
    assert fixed({"a": cells})["a"] == cells


def run_cells(cells, order):
    names = {}
    for index in order:
        exec(cells[index], names)
    return names


def test_cells_may_be_run_again(fixed):
    notebooks = {
        "alias": [SETUP, LOOP, "saved = x"],
        "counter": [SETUP + "\ni = 0", "last = i", "for i in range(6):\n    x[i] = 2 * y[i]"],
    }
    after = fixed(notebooks)
    assert NEW in after["alias"][1]
    old, new = (run_cells(cells["alias"], [0, 1, 2, 1]) for cells in (notebooks, after))
    assert new["saved"].tolist() == old["saved"].tolist()
    assert run_cells(after["counter"], [0, 1, 2, 1])["last"] == 5


def test_a_displayed_array_is_kept_where_history_is_read(fixed):
    after = fixed({"a": [SETUP + "\nx", LOOP, "print(Out[1])"], "b": [SETUP + "\nx", LOOP]})
    assert after["b"][1] == "for _ in range(5):\n    np.add(x, y, out=x)"
    assert after["a"][1] != after["b"][1]


def test_an_import_is_added_to_a_cell_of_python(fixed):
    body = "from numpy import linspace, ones\nx = linspace(0, 1, 6)\ny = ones(6)\n" + LOOP
    after = fixed({"a": ["%%bash\nls", "%matplotlib inline", body]})["a"]
    assert after[:2] == ["%%bash\nls", "%matplotlib inline"]
    assert run_cells(after, [2])["x"][0] == 5
    assert NEW in after[2]


def test_a_port_leaves_other_cells_alone(fixed):
    cells = ["%%bash\nls", "print(", f"%%time\n{SETUP}", "%time x.sum()", "print(x + y)"]
    after = fixed({"a": cells}, "--port")["a"]
    assert after[:2] + after[3:4] == cells[:2] + cells[3:4]
    assert after[2].startswith("%%time\n")
    assert "import cupynumeric" in after[2]


def test_a_notebook_keeps_a_module_s_name_alive(report, tmp_path):
    write(tmp_path, {"sim.py": f"{SETUP}\n{COORDINATES}\n"})
    assert report("diff")["changed_files"] == ["sim.py"]
    write(tmp_path, {"a.ipynb": notebook("%run sim.py", "pass\nidx")})
    assert "-idx" not in report("diff")["patch"]


def test_places_are_named_by_cell(numlift, report, repo):
    commit(repo, {"a.ipynb": notebook("print(", "%%time\n" + PROVED)})
    result = report("fix")
    assert [(site["cell"], site["line"]) for site in result["sites"]] == [(3, 9)]
    assert "a.ipynb:cell 2:1: this cell is not plain Python" in result["notes"][0]
    assert "a.ipynb:cell 3:9" in git(repo, "log", "-1", "numlift/main")
    assert NEW in sources_of(git(repo, "show", "numlift/main:a.ipynb"))[1]
    assert "a.ipynb:cell 3:9  RR-inplace" in numlift("diff").stderr


BAD = {
    "it has no list of cells": notebook(SETUP)[:-40],
    "older than format 4": '{"worksheets": []}',
    "merge conflict": notebook(SETUP).replace("\n", "\n<<<<<<< HEAD\n", 1),
    "a saved web page": "<!DOCTYPE html>",
    "its cell_type is not": '{"cells": [{"cell_type": "Code", "source": []}]}',
    "its source is not text": '{"cells": [{"cell_type": "code", "source": [1]}]}',
}


def test_a_bad_notebook_is_named_and_the_rest_go_on(numlift, report, tmp_path):
    write(tmp_path, {f"{i}.ipynb": text for i, text in enumerate(BAD.values())})
    in_r = notebook(f"{SETUP}\n{LOOP}").replace(
        '\n "metadata": {', '"metadata":{"language_info":{"name":"R"}'
    )
    write(tmp_path, {"good.ipynb": notebook(PROVED), "r.ipynb": in_r})
    result = report("diff")
    assert result["changed_files"] == ["good.ipynb"]
    for cause, skipped in zip(BAD, result["skipped_files"], strict=True):
        assert cause in skipped["message"]
    assert numlift("diff", "0.ipynb").returncode == 2
    (tmp_path / "good.ipynb").rename(tmp_path / "good.IPYNB")
    assert "in lower case" in numlift("diff", "good.IPYNB").stderr


RUNNABLE = [
    "%matplotlib inline\n!pip install nothing\n!mkdir made\n%run shared.ipynb\nimport helper",
    "%%writefile made/n.txt\n6",
    "this cell is not Python",
    "import numpy as np\ndef accumulate(y):\n    p = np.arange(6) / 7\n    for _ in (1, 2, 3):\n"
    "        p = p + 0.5\n    return GAIN * y * (p + 1)",
    "n = !cat made/n.txt\n%time result = eval('accumulate')(helper.load(int(n[0])))\nresult.max();",
]


def test_a_run_follows_the_magics_and_verifies(report, tmp_path):
    helper = "import json, numpy\ndef load(n):\n    return numpy.array(json.loads('[1.5]') * n)\n"
    write(tmp_path / "sub", {"a.ipynb": notebook(*RUNNABLE), "helper.py": helper})
    write(tmp_path / "sub", {"shared.ipynb": notebook("GAIN = 2")})
    [site] = report("fix", "--in-place", "sub/a.ipynb", "--run")["sites"]
    assert (site["evidence"], site["result"], site["cell"]) == ("proved", "identical", 5)
    assert not (tmp_path / "sub/made").exists()


def test_a_timing_that_is_kept_makes_no_difference(report, tmp_path):
    timed = "t = %timeit -qo x.sum()\nprint(1e3 * t.average, min(t.timings))"
    write(tmp_path, {"a.ipynb": notebook(SETUP, LOOP, timed)})
    write(tmp_path, {"b.ipynb": notebook(SETUP, LOOP.replace(OLD, "x += y"), timed)})
    result = report("verify", "a.ipynb", "b.ipynb", "--run")
    assert result["result"] == "identical"


def test_a_traceback_names_the_cell(numlift, tmp_path):
    write(tmp_path, {"a.ipynb": notebook(SETUP, LOOP, "z = 1\nx[99]")})
    done = numlift("diff", "a.ipynb", "--run")
    assert done.returncode == 2
    assert 'File "a.ipynb", cell 4, line 2' in done.stderr


def test_verify_compares_what_cells_display(numlift, tmp_path):
    def verify(last, *run):
        write(tmp_path, {"a.ipynb": notebook(SETUP, LOOP, "x.sum() * 2")})
        write(tmp_path, {"b.ipynb": notebook(SETUP, LOOP, last)})
        done = numlift("verify", "a.ipynb", "b.ipynb", "--format", "json", *run)
        return json.loads(done.stdout)

    assert verify("x.sum() + x.sum()", "--run")["result"] == "identical"
    wrong = verify("# twice\nx.sum() * 3", "--call", "x")
    assert wrong["result"] == "different"
    assert wrong["difference"]["variable"] == "the output of cell 4"
    assert [(change["cell"], change["line"]) for change in wrong["changes"]] == [(4, 2)]


def test_verify_passes_over_changed_outputs(report, repo):
    commit(repo, {"a.ipynb": notebook(SETUP, LOOP), "b.ipynb": notebook(SETUP)})
    write(repo, {"a.ipynb": notebook(SETUP, LOOP.replace(OLD, "x += y"))})
    write(repo, {"b.ipynb": notebook(SETUP).replace("stdout", "stderr")})
    assert report("verify", "HEAD", ".", "--run")["result"] == "identical"
