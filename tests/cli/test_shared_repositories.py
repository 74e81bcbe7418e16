"""Repositories in containers and shared folders: numlift goes by the settings as git does."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.support import NEW, PROVED, commit, git, snapshot, write
from tests.run.machines import AS_USER

BRANCH = "numlift/main"
OTHER_USER = 4321
FILES = {"sim.py": PROVED, ".gitignore": "made.py\n", "made.py": PROVED}

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")


def give_away(folder):
    subprocess.run(["chown", "-R", f"{OTHER_USER}:{OTHER_USER}", folder], check=True)


def git_accepts(folder):
    done = subprocess.run(["git", "status"], cwd=folder, capture_output=True, check=False)
    return done.returncode == 0


def author(folder, branch=BRANCH):
    return git(folder, "log", "-1", "--format=%an", branch).strip()


@as_root
@pytest.mark.parametrize("source", ["home", "GLOBAL", "COUNT", "repository"])
@pytest.mark.parametrize("value", ["*", "{repo}", "{repo.parent}/*", "/elsewhere"])
def test_another_users_repository_is_trusted_where_git_trusts_it(
    numlift, repo, folder_aside, monkeypatch, source, value
):
    commit(repo, FILES)
    value = value.format(repo=repo)
    if source == "COUNT":
        for name, content in {"COUNT": "1", "KEY_0": "safe.directory", "VALUE_0": value}.items():
            monkeypatch.setenv(f"GIT_CONFIG_{name}", content)
    else:
        if source == "GLOBAL":
            monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder_aside() / "config"))
        level = "--local" if source == "repository" else "--global"
        git(repo, "config", level, "safe.directory", value)
    give_away(repo)
    done = numlift("fix")
    assert (done.returncode == 0) == git_accepts(repo), done.stderr
    assert ("belongs to another user" in done.stderr) != git_accepts(repo)


@as_root
def test_each_command_names_the_mend_for_a_refused_repository(numlift, report, repo):
    commit(repo, FILES)
    give_away(repo)
    mend = f"git config --global --add safe.directory {repo}"
    run = ["--", "python", "sim.py"]
    for command in (["check"], ["diff"], ["fix"], ["verify", "HEAD", ".", *run]):
        assert f"`{mend}`" in numlift(*command).stderr, command

    subprocess.run(mend, shell=True, check=True)
    assert "made.py" not in numlift("diff").stdout
    before = snapshot(repo)
    assert report("fix", *run)["branch"] == BRANCH
    assert report("verify", "main", BRANCH, *run)["result"] == "identical"
    assert snapshot(repo) == before


@as_root
def test_a_repository_that_cannot_be_written_is_refused_before_the_run(numlift, repo):
    commit(repo, FILES)
    git(repo, "config", "--global", "safe.directory", "*")
    give_away(repo / ".git/logs")
    done = numlift("fix", "--", "no-such-program", under=AS_USER)
    assert done.returncode == 2
    assert "logs/refs/heads: Permission denied" in done.stderr
    assert "core.sharedRepository group" in done.stderr


def modes_made_by(action, folder):
    """For each part of the git folder, the permissions of the new files and folders."""
    before = set(folder.rglob("*"))
    action()
    made = set(folder.rglob("*")) - before
    return {(p.relative_to(folder).parts[0], p.is_dir(), p.stat().st_mode & 0o777) for p in made}


@pytest.mark.parametrize("umask", ["022", "077"])
@pytest.mark.parametrize("sharing", ["false", "group", "1", "all", "0640"])
def test_what_is_written_has_the_modes_that_git_gives(report, repo, sharing, umask):
    commit(repo, {"sim.py": PROVED})
    git(repo, "config", "core.sharedRepository", sharing)
    git(repo, "repack", "-adq")
    under = ["sh", "-c", f'umask {umask} && exec "$@"', "sh"]
    by_git = "git branch other/topic $(git commit-tree -m Other HEAD^{tree})"
    wanted = modes_made_by(
        lambda: subprocess.run([*under, "sh", "-c", by_git], cwd=repo, check=True), repo / ".git"
    )
    assert {part for part, _, _ in wanted} == {"objects", "refs", "logs"}
    assert modes_made_by(lambda: report("fix", under=under), repo / ".git") == wanted


def test_an_identity_that_is_included_for_the_remote(report, repo):
    commit(repo, {"sim.py": PROVED})
    git(repo, "config", "--remove-section", "user")
    git(repo, "remote", "add", "origin", "/lab/code.git")
    settings = {
        ".gitconfig": "[user]\nname = At Home\nemail = a@example.com\n"
        '[includeIf "hasconfig:remote.*.url:/lab/**"]\npath = lab\n'
        '[alias]\nodd = "!a \\"b\\" \\\\ # c\\n d\\\\"\n[odd "a.\\"b]"]\nbare\nempty =\n',
        "lab": '[user]\nname = "Zoë \\"Z\\" #1 Lab"\n',
    }
    write(Path.home(), settings)
    report("fix")
    assert author(repo) == 'Zoë "Z" #1 Lab'


def test_a_work_tree_that_is_linked_by_relative_paths(numlift, repo, tmp_path_factory):
    commit(repo, {"sim.py": PROVED})
    linked = tmp_path_factory.mktemp("linked")
    git(repo, "worktree", "add", "--quiet", "-b", "side", linked)
    # As `git worktree add --relative-paths` leaves it, since git 2.48.
    own = repo / ".git/worktrees" / linked.name
    write(linked, {".git": f"gitdir: {os.path.relpath(own, linked)}\n"})
    write(own, {"gitdir": os.path.relpath(linked / ".git", own) + "\n"})
    git(repo, "config", "core.repositoryFormatVersion", "1")
    git(repo, "config", "extensions.relativeWorktrees", "true")
    done = numlift("fix", cwd=linked)
    if git_accepts(linked):
        assert NEW in git(repo, "show", "numlift/side:sim.py")
    else:
        assert "needs a newer git" in done.stderr
        assert "relativeworktrees" in done.stderr
        assert numlift("fix", cwd=linked, env=without_git(tmp_path_factory)).returncode == 0


def without_git(tmp_path_factory):
    folder = tmp_path_factory.mktemp("path")
    (folder / "python3").symlink_to(sys.executable)
    return {"PATH": str(folder)}


def test_a_machine_without_git(numlift, repo, tmp_path_factory):
    commit(repo, FILES)
    env = without_git(tmp_path_factory)
    assert "made.py" not in numlift("diff", env=env).stdout
    assert numlift("fix", env=env).returncode == 0
    assert author(repo) == "Test User"
    if os.geteuid() == 0:
        give_away(repo)
        assert "install git and run `git config" in numlift("fix", env=env).stderr
