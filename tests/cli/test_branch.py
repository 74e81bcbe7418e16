"""`fix` in repositories as people have them. Git itself is the judge."""

import pytest

from tests.cli.support import MASKED, NEW, OLD, PROVED, branches, commit, git, snapshot, write

BRANCH = "numlift/main"


def changed(folder, branch=BRANCH):
    return git(folder, "diff", "--name-only", "HEAD", branch).split()


def test_one_commit_for_each_recipe_and_nothing_else_moves(report, repo):
    write(repo, {"a.py": PROVED, "pkg/deep/b.py": PROVED, "c.py": MASKED, "notes.txt": "one"})
    (repo / "a.py").chmod(0o755)
    commit(repo, {})
    write(repo, {"notes.txt": "two"})
    git(repo, "add", "notes.txt")
    before = snapshot(repo)

    result = report("fix")

    assert snapshot(repo) == before
    git(repo, "fsck", "--strict")
    assert result["branch"] == BRANCH
    ids = git(repo, "rev-list", "--reverse", f"main..{BRANCH}").split()
    assert [c["id"] for c in result["commits"]] == ids
    assert {
        c["recipe"]: git(repo, "show", "--format=", "--name-only", c["id"]).split()
        for c in result["commits"]
    } == {"RR-inplace": ["a.py", "pkg/deep/b.py"], "RR-mask": ["c.py"]}
    assert git(repo, "diff", "--summary", "main", BRANCH) == ""
    log = git(repo, "log", "--format=%an <%ae>|%B", f"main..{BRANCH}")
    assert log.count("Test User <user@example.com>|") == 2
    assert log.count("Unverified: nothing was run.") == 2
    assert "pkg/deep/b.py:8: " in log


def test_after_the_merge_a_second_fix_has_nothing_to_do(report, repo):
    commit(repo, {"sim.py": PROVED})
    report("fix")
    git(repo, "merge", "--quiet", BRANCH)
    assert report("fix")["branch"] is None
    assert branches(repo) == ["main", BRANCH]


@pytest.mark.parametrize(
    "date", ["1893492000 +0130", "2030-01-01T11:30:00+01:30", "Tue, 01 Jan 2030 11:30:00 +0130"]
)
def test_the_environment_outranks_the_settings(report, repo, date):
    commit(repo, {"sim.py": PROVED})
    git(repo, "config", "committer.name", "Clerk")
    env = {"GIT_AUTHOR_NAME": "Writer", "GIT_COMMITTER_EMAIL": "c@example.com", "TZ": "EST5"}
    report("fix", "--branch", "topic", env={**env, "GIT_AUTHOR_DATE": date})
    assert (
        git(repo, "log", "-1", "--format=%an %ae %cn %ce %aI", "topic")
        == "Writer user@example.com Clerk c@example.com 2030-01-01T11:30:00+01:30\n"
    )


def hold_lock(repo):
    write(repo, {f".git/refs/heads/{BRANCH}.lock": ""})


def use_extension(name, value):
    def prepare(repo):
        with (repo / ".git/config").open("a") as config:
            config.write(f"[core]\nrepositoryformatversion = 1\n[extensions]\n{name} = {value}\n")

    return prepare


@pytest.mark.parametrize(
    ("prepare", "flags", "message"),
    [
        (lambda repo: git(repo, "branch", BRANCH), [], "already exists"),
        (lambda repo: git(repo, "branch", "numlift"), [], "beside the branch numlift"),
        (lambda repo: git(repo, "branch", BRANCH + "/old"), [], "beside the branch"),
        (lambda repo: git(repo, "pack-refs", "--all"), ["--branch", "main"], "already exists"),
        (lambda repo: None, ["--branch", "a..b"], "not a valid branch name"),
        (lambda repo: git(repo, "config", "--unset", "user.email"), [], "who you are"),
        (lambda repo: git(repo, "checkout", "-q", "--orphan", "new"), [], "no commits yet"),
        (lambda repo: (repo / ".git").rename(repo / "was-git"), [], "not in a git repository"),
        (hold_lock, [], "another git process"),
        (use_extension("refstorage", "reftable"), [], "reftable"),
        (use_extension("objectformat", "sha256"), [], "SHA-256"),
    ],
)
def test_refusals_come_before_the_run(numlift, repo, prepare, flags, message):
    commit(repo, {"sim.py": PROVED})
    prepare(repo)
    before = snapshot(repo)
    done = numlift("fix", *flags, "--", "no-such-program")
    assert done.returncode == 2
    assert message in done.stderr
    assert snapshot(repo) == before
    assert NEW in numlift("diff").stdout


def test_files_with_uncommitted_changes_are_named_and_left_out(numlift, repo):
    commit(repo, dict.fromkeys(["clean.py", "edited.py", "staged.py", "undone.py"], PROVED))
    write(repo, dict.fromkeys(["edited.py", "staged.py", "undone.py", "new.py"], PROVED + "#\n"))
    git(repo, "add", "staged.py", "undone.py")
    write(repo, {"undone.py": PROVED})
    done = numlift("fix")
    assert done.returncode == 0
    assert "edited.py has uncommitted changes" in done.stderr
    assert "staged.py has uncommitted changes" in done.stderr
    assert "undone.py has staged changes" in done.stderr
    assert "new.py is not tracked" in done.stderr
    assert changed(repo) == ["clean.py"]


def test_from_a_subfolder_with_a_detached_head(report, repo):
    commit(repo, {"sub/sim.py": PROVED, "other.py": PROVED})
    git(repo, "checkout", "--quiet", "--detach")
    branch = report("fix", cwd=repo / "sub")["branch"]
    assert branch == "numlift/" + git(repo, "rev-parse", "HEAD")[:10]
    assert changed(repo, branch) == ["sub/sim.py"]


def test_a_linked_work_tree(report, repo, tmp_path_factory):
    commit(repo, {"sim.py": PROVED})
    linked = tmp_path_factory.mktemp("linked")
    git(repo, "worktree", "add", "--quiet", "-b", "side", linked)
    git(repo, "config", "extensions.worktreeConfig", "true")
    git(linked, "config", "--worktree", "user.name", "Side")
    assert report("fix", cwd=linked)["branch"] == "numlift/side"
    assert git(repo, "log", "-1", "--format=%an", "numlift/side") == "Side\n"


@pytest.mark.parametrize(
    ("cloning", "afterwards"),
    [
        (["--depth=1"], ["status"]),
        ([], ["update-index", "--split-index"]),
        ([], ["sparse-checkout", "set", "--sparse-index", "near"]),
        (["--filter=blob:none", "--sparse"], ["sparse-checkout", "set", "near"]),
    ],
    ids=["shallow", "split index", "sparse index", "partial"],
)
def test_unusual_clones(report, repo, tmp_path_factory, cloning, afterwards):
    commit(repo, {"far/other.py": "print(1)\n"})
    commit(repo, {"near/sim.py": PROVED})
    git(repo, "config", "uploadpack.allowFilter", "true")
    clone = tmp_path_factory.mktemp("clone")
    identity = ["-c", "user.name=Test User", "-c", "user.email=user@example.com"]
    git(clone, "clone", "--quiet", *identity, *cloning, repo.as_uri(), ".")
    git(clone, *afterwards)
    before = snapshot(clone)
    report("fix", cwd=clone)
    assert snapshot(clone) == before
    assert changed(clone) == ["near/sim.py"]
    git(clone, "fsck")


def test_verify_in_a_partial_clone(numlift, report, repo, tmp_path_factory):
    commit(repo, {"far/other.py": "print(1)\n"})
    commit(repo, {"far/other.py": "print(2)\n", "near/sim.py": PROVED})
    git(repo, "config", "uploadpack.allowFilter", "true")
    clone = tmp_path_factory.mktemp("clone")
    git(clone, "clone", "--quiet", "--filter=blob:none", "--sparse", repo.as_uri(), ".")
    git(clone, "sparse-checkout", "set", "near")
    write(clone, {"near/sim.py": PROVED.replace(OLD, "x += y")})
    run = ["--", "python", "near/sim.py"]
    assert report("verify", "HEAD", ".", *run, cwd=clone)["result"] == "identical"
    older = numlift("verify", "HEAD~", ".", *run, cwd=clone)
    assert older.returncode == 2
    assert "far/other.py" in older.stderr
    assert "partial clone" in older.stderr


@pytest.mark.parametrize("source", ["GLOBAL", "SYSTEM", "COUNT"])
def test_an_identity_from_git_s_config_variables(report, repo, folder_aside, source):
    commit(repo, {"sim.py": PROVED})
    git(repo, "config", "--remove-section", "user")
    folder = folder_aside()
    write(folder, {"config": "[user]\nname = Elsewhere\nemail = else@example.com\n"})
    variables = {source: str(folder / "config"), "NOSYSTEM": "0"}
    if source == "COUNT":
        variables = {"COUNT": "2", "KEY_0": "user.name", "VALUE_0": "Elsewhere"}
        variables |= {"KEY_1": "User.Email", "VALUE_1": "else@example.com"}
    report("fix", env={f"GIT_CONFIG_{name}": value for name, value in variables.items()})
    assert git(repo, "log", "-1", "--format=%an %ce", "numlift/main") == (
        "Elsewhere else@example.com\n"
    )


def test_a_submodule_is_left_to_its_own_run(report, repo, tmp_path_factory):
    commit(repo, {"inner.py": PROVED})
    outer = tmp_path_factory.mktemp("outer")
    identity = ["-c", "user.name=Test User", "-c", "user.email=user@example.com"]
    git(outer, "clone", "--quiet", *identity, repo, ".")
    git(outer, "-c", "protocol.file.allow=always", "submodule", "add", "--quiet", repo, "lib")
    commit(outer, {})
    [skipped] = report("fix", cwd=outer)["skipped_files"]
    assert "lib/inner.py belongs to a submodule" in skipped["message"]
    assert changed(outer) == ["inner.py"]

    git(outer / "lib", "config", "user.name", "Test User")
    git(outer / "lib", "config", "user.email", "user@example.com")
    assert changed(outer / "lib", report("fix", cwd=outer / "lib")["branch"]) == ["inner.py"]


@pytest.mark.parametrize("converted_from_the_start", [True, False])
def test_autocrlf_changes_no_other_line(report, repo, converted_from_the_start):
    git(repo, "config", "core.autocrlf", str(converted_from_the_start))
    commit(repo, {"sim.py": PROVED.replace("\n", "\r\n")})
    git(repo, "config", "core.autocrlf", "true")
    report("fix")
    assert git(repo, "diff", "--numstat", "main", BRANCH) == "1\t1\tsim.py\n"
    assert ("\r" in git(repo, "show", f"{BRANCH}:sim.py")) != converted_from_the_start


def test_a_file_behind_a_filter_is_left_out(report, repo):
    git(repo, "config", "filter.hide.clean", "base64")
    commit(repo, {".gitattributes": "secret.py filter=hide\n", "secret.py": PROVED, "a.py": PROVED})
    [skipped] = report("fix")["skipped_files"]
    assert "secret.py is stored through a git filter" in skipped["message"]
    assert changed(repo) == ["a.py"]


def test_hooks_and_signing_that_did_not_happen_are_mentioned(numlift, repo):
    commit(repo, {"sim.py": PROVED})
    write(repo, {".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n", ".git/index.lock": ""})
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    git(repo, "config", "commit.gpgsign", "true")
    done = numlift("fix")
    assert "pre-commit hook was not run" in done.stderr
    assert "not signed" in done.stderr
    assert changed(repo) == ["sim.py"]


def test_a_merge_in_progress_is_left_as_it_is(report, repo):
    commit(repo, {"sim.py": PROVED, "both.py": PROVED})
    git(repo, "checkout", "--quiet", "-b", "side")
    commit(repo, {"both.py": PROVED + "side = 1\n"})
    git(repo, "checkout", "--quiet", "main")
    commit(repo, {"both.py": PROVED + "main = 1\n"})
    with pytest.raises(AssertionError):
        git(repo, "merge", "side")
    before = snapshot(repo)
    assert [skipped["path"] for skipped in report("fix")["skipped_files"]] == ["both.py"]
    assert changed(repo) == ["sim.py"]
    assert snapshot(repo) == before
    git(repo, "merge", "--abort")
