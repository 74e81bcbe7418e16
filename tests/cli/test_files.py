"""Which files are read, the forms they come in, and the patches and writes that result."""

import os

import pytest

from tests.cli.support import NEW, OLD, PROVED, commit, git, output_of, snapshot, write

FORMS = {
    "plain": PROVED.encode(),
    "crlf": PROVED.replace("\n", "\r\n").encode(),
    "no final newline": PROVED.rstrip().encode(),
    "mixed endings": PROVED.replace("\n", "\r\n", 8).encode(),
    "tabs and form feeds": PROVED.replace("    ", "\t").replace("\ndef", "\n\f\n\fdef").encode(),
    "continuations": PROVED.replace("= np.", "= \\\n np.").replace("(n)\n", "(n);\n").encode(),
    "names beyond ASCII": PROVED.replace("accumulate", "Σ_größe").encode(),
    "bom": b"\xef\xbb\xbf" + PROVED.encode(),
    "latin-1": ("# coding: latin-1\n" + PROVED.replace(OLD, OLD + "  # 20 °C")).encode("latin-1"),
    "shift_jis": ("#!python\n# coding=shift_jis 流体\n" + PROVED).encode("shift_jis"),
}


@pytest.mark.parametrize("form", FORMS)
def test_patch_and_in_place_agree_and_touch_one_line(numlift, tmp_path, form):
    name = "my modèle/sim 1.py"
    patched, fixed = tmp_path / "patched", tmp_path / "fixed"
    write(patched, {name: FORMS[form]})
    write(fixed, {name: FORMS[form]})
    expected = output_of(patched / name)

    patch = numlift("diff", cwd=patched, text=False).stdout
    assert (patched / name).read_bytes() == FORMS[form]
    git(patched, "apply", stdin=patch)
    assert numlift("fix", "--in-place", cwd=fixed).returncode == 0

    result = (fixed / name).read_bytes()
    assert (patched / name).read_bytes() == result
    pairs = zip(FORMS[form].split(b"\n"), result.split(b"\n"), strict=True)
    [(old, new)] = [(old, new) for old, new in pairs if old != new]
    assert NEW.encode() in new
    assert new.endswith(old.split(OLD.encode())[1])
    assert output_of(fixed / name) == expected


def test_a_second_fix_changes_nothing(report, tmp_path):
    write(tmp_path, {"sim.py": PROVED})
    assert report("fix", "--in-place")["changed_files"] == ["sim.py"]
    before = snapshot(tmp_path)
    assert report("fix", "--in-place")["changed_files"] == []
    assert snapshot(tmp_path) == before


def test_a_patch_applies_from_a_subfolder_and_keeps_the_mode(numlift, repo):
    write(repo, {"sub/sim.py": PROVED, "other.py": PROVED})
    (repo / "sub/sim.py").chmod(0o755)
    commit(repo, {})
    done = numlift("diff", cwd=repo / "sub", text=False)
    assert b"  sim.py:8" in done.stderr
    git(repo / "sub", "apply", stdin=done.stdout)
    assert git(repo, "status", "--short") == " M sub/sim.py\n"
    assert git(repo, "diff", "--summary") == ""


def test_environments_and_ignored_files_are_skipped_unless_asked_for(report, repo):
    commit(repo, {"sim.py": PROVED, "out/tracked.py": PROVED})
    write(
        repo,
        {
            ".gitignore": "out/\nscratch_*.py\n",
            "out/made.py": PROVED,
            "scratch_1.py": PROVED,
            "env/pyvenv.cfg": "",
            "env/lib/site-packages/pkg/core.py": PROVED,
            "conda/conda-meta/history": "",
            "conda/lib/tool.py": PROVED,
            "script": PROVED,
        },
    )
    assert report("diff")["changed_files"] == ["out/tracked.py", "sim.py"]
    asked = report("diff", "env/lib/site-packages/pkg", "scratch_1.py", "script")
    assert asked["changed_files"] == ["env/lib/site-packages/pkg/core.py", "scratch_1.py", "script"]


def test_an_ignored_folder_is_read_when_asked_for(report, repo):
    write(repo, {".gitignore": "vendor/\n", "vendor/pkg/core.py": PROVED})
    assert report("diff")["changed_files"] == []
    assert report("diff", "vendor/pkg")["changed_files"] == ["vendor/pkg/core.py"]


def test_a_path_outside_the_project(numlift, tmp_path):
    here = tmp_path / "here"
    write(tmp_path, {"here/notes.txt": "", "there/sim.py": PROVED})
    refused = numlift("diff", "../there/sim.py", "--run", cwd=here)
    assert refused.returncode == 2
    assert "outside the project" in refused.stderr

    done = numlift("diff", "../there", cwd=here, text=False)
    assert b"--unsafe-paths" in done.stderr
    git(here, "apply", "--unsafe-paths", stdin=done.stdout)
    assert NEW in (tmp_path / "there/sim.py").read_text()


def test_a_file_that_the_grammar_needs_respelled_keeps_its_spelling(numlift, tmp_path):
    rest = 'def show(u: np.ndarray, v: real[:, :]):\n    print(f"{u:=^40}")\n'
    write(tmp_path, {"sim.py": PROVED + rest})
    assert numlift("fix", "--in-place").returncode == 0
    rewritten = (tmp_path / "sim.py").read_text()
    assert NEW in rewritten
    assert rewritten.endswith(rest)


BROKEN = {
    "syntax": (PROVED + "def (:\n").encode(),
    "only CPython objects": (PROVED + "return 1\n").encode(),
    "encoding": PROVED.encode() + b"# \xe9\n",
    "nul": PROVED.encode() + b"\0\n",
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_named_file_that_cannot_be_parsed_stops_everything(numlift, tmp_path, fault):
    write(tmp_path, {"bad.py": BROKEN[fault], "good.py": PROVED})
    before = snapshot(tmp_path)
    done = numlift("fix", "--in-place", "good.py", "bad.py")
    assert done.returncode == 2
    assert "bad.py:13: " in done.stderr
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("fault", BROKEN)
def test_a_found_file_that_cannot_be_parsed_is_named_and_counted(numlift, tmp_path, fault):
    write(tmp_path, {"bad.py": BROKEN[fault], "good.py": PROVED})
    done = numlift("fix", "--in-place")
    assert done.returncode == 0
    assert "bad.py:13: " in done.stderr
    assert "Analysed 1 file for cuPyNumeric; 1 could not be parsed" in done.stdout
    assert (tmp_path / "bad.py").read_bytes() == BROKEN[fault]
    assert NEW in (tmp_path / "good.py").read_text()


def test_a_long_file_is_not_rewritten_if_cpython_refuses_what_changed(numlift, tmp_path):
    filler = "".join(f"\n\ndef step_{i}(x):\n    return x + {i}\n" for i in range(1000))
    write(tmp_path, {"bad.py": PROVED + filler + "return 1\n", "good.py": PROVED + filler})
    done = numlift("diff")
    assert "bad.py:4013: " in done.stderr
    assert "+++ b/good.py" in done.stdout
    assert "+++ b/bad.py" not in done.stdout


def test_no_code_of_the_user_runs_without_a_run(numlift, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    write(tmp_path, {"sim.py": PROVED + trap, "sitecustomize.py": trap, "warnings.py": trap})
    assert NEW in numlift("diff", env={"PYTHONPATH": str(tmp_path)}).stdout
    assert not (tmp_path / "ran").exists()


def test_in_place_follows_a_named_link_and_keeps_the_mode(numlift, tmp_path):
    write(tmp_path, {"real/sim.py": PROVED})
    (tmp_path / "real/sim.py").chmod(0o750)
    (tmp_path / "link.py").symlink_to("real/sim.py")
    (tmp_path / "real/loop").symlink_to("..")
    os.mkfifo(tmp_path / "pipe.py")
    assert numlift("fix", "--in-place", "link.py").returncode == 0
    assert (tmp_path / "link.py").is_symlink()
    assert NEW in (tmp_path / "real/sim.py").read_text()
    assert (tmp_path / "real/sim.py").stat().st_mode & 0o777 == 0o750
    assert sorted(os.listdir(tmp_path / "real")) == ["loop", "sim.py"]


def test_output_is_the_same_at_any_thread_count(numlift, tmp_path):
    write(tmp_path, {f"p{i % 5}/m{i}.py": PROVED + "\n" * i for i in range(40)})
    one, many = (numlift("diff", "--verbose", "--threads", count) for count in (1, 7))
    assert one.stdout.count("diff --git") == 40
    assert one.stdout == many.stdout
    assert one.stderr.replace("--threads 1", "--threads 7") == many.stderr


def test_a_patch_that_is_not_utf8_is_not_put_in_json(report, tmp_path):
    write(tmp_path, {"sim.py": FORMS["latin-1"]})
    result = report("diff")
    assert (result["changed_files"], result["patch"]) == (["sim.py"], None)
