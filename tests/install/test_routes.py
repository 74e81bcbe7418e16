"""Each way to install, for real, and then the main job from outside the checkout.

The three builds are of the same sources with the same flags, so ccache lets them share objects.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path
from textwrap import dedent

import pytest

from tests.conftest import ROOT

# Before a test is given a new home, since pip and npm keep their settings in the real one.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
C_LIBRARY = re.compile(r"lib(c|m|dl|rt|pthread|resolv)\.so")
PAGES = [
    "man/man1/numlift.1",
    "bash-completion/completions/numlift",
    "zsh/site-functions/_numlift",
    "fish/vendor_completions.d/numlift.fish",
]
SIMULATION = """\
import numpy as np

def smooth(u):
    new = np.zeros(u.shape)
    for i in range(1, len(u) - 1):
        new[i] = u[i - 1] + 2 * u[i] - u[i + 1]
    return new

print(smooth(np.sin(np.arange(900.0))).sum())
"""


def run(*command, cwd=None, **environment):
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**ENVIRONMENT, **{name: str(value) for name, value in environment.items()}},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def git(folder, *arguments):
    identity = "-c", "user.name=Test User", "-c", "user.email=user@example.com"
    return run("git", *identity, *arguments, cwd=folder, GIT_CONFIG_GLOBAL=os.devnull)


def commit_all(folder):
    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "Start")
    return folder


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    return tmp_path_factory.mktemp("workshop")


@pytest.fixture(scope="module")
def building(workshop):
    """The environment of a build."""
    sharing = {
        "CMAKE_C_COMPILER_LAUNCHER": "ccache",
        "CCACHE_DIR": workshop / "ccache",
        "CCACHE_BASEDIR": workshop,
        "SKBUILD_BUILD_DIR": "build",
    }
    # Optimising is the slowest part, and every other test runs optimised code.
    quickly = {"NUMLIFT_CUDA": "OFF", "SKBUILD_CMAKE_BUILD_TYPE": "None", "PIP_COMPILE": "false"}
    return {"TMPDIR": workshop, **quickly, **(sharing if shutil.which("ccache") else {})}


@pytest.fixture(scope="module")
def checkout(workshop):
    """The work tree as it is now, committed."""
    folder = workshop / "checkout"
    ignored = ".git", ".venv*", "build", "build-*", "deps", ".*_cache", "__pycache__"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(*ignored))
    return commit_all(folder)


@pytest.fixture(scope="module")
def source_package(checkout, building):
    output = checkout.parent / "dist"
    run(sys.executable, "-m", "build", "--sdist", "--outdir", output, checkout, **building)
    shutil.rmtree(checkout / "build", ignore_errors=True)
    return next(output.glob("numlift-*.tar.gz"))


@pytest.fixture
def prefix(tmp_path):
    """A new environment. It borrows NumPy and pip, to save installing them."""
    folder = tmp_path / "an environment"
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    (site,) = folder.glob("lib/python*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "sim.py").write_text(SIMULATION)
    (folder / "requirements.txt").write_text("numpy\n")
    return commit_all(folder)


def pip(prefix, *arguments, **keywords):
    return run(prefix / "bin/python", "-m", "pip", "--quiet", *arguments, **keywords)


def does_the_main_job(prefix, project):
    git(project, "config", "user.name", "Test User")
    git(project, "config", "user.email", "user@example.com")
    path = f"{prefix}/bin:{os.defpath}"
    summary = run("numlift", "fix", "--", "python", "sim.py", cwd=project, PATH=path)
    assert "identical" in summary
    assert "for i in" not in git(project, "show", "numlift/main:sim.py")
    assert all((prefix / "share" / page).stat().st_size for page in PAGES)


def carries_its_libraries(prefix):
    found = dict(re.findall(r"(\S+) => (.*?)(?: \(0x|$)", run("ldd", prefix / "bin/numlift"), re.M))
    own = {name: Path(path).resolve() for name, path in found.items() if not C_LIBRARY.match(name)}
    assert any(name.startswith("libgit2") for name in own)
    assert {path.parent for path in own.values()} == {prefix / "lib/numlift"}
    (licences,) = prefix.glob("lib/python*/site-packages/numlift-*.dist-info/licenses")
    packages = dict(re.findall(r"^(\S+): (\S+)", (licences / "SOURCES.txt").read_text(), re.M))
    assert all((licences / f"{packages[name]}.txt").stat().st_size for name in own)
    assert len(list(licences.glob("tree-sitter*.txt"))) >= 3
    assert (licences / "LICENSE").exists()
    assert (licences / "common-GPL-2.txt").exists()
    return licences


def cuda_of(build):
    """The environment in which a build finds the CUDA that this one did, if any."""
    if not (build / "libnumlift_cuda.so").exists():
        return {}
    cache = (build / "CMakeCache.txt").read_text()
    return {
        "NUMLIFT_CUDA": "ON",
        "CUDACXX": re.search(r"^NUMLIFT_NVCC:\w+=(.*)", cache, re.M)[1],
        "CUDAARCHS": "75-virtual",
        "CMAKE_INCLUDE_PATH": ":".join(re.findall(r"^NUMLIFT_FOLDER_OF_.*?=(.*)", cache, re.M)),
    }


def test_a_wheel_from_the_source_package(source_package, building, numlift_path, prefix, project):
    with tarfile.open(source_package) as archive:
        assert not [name for name in archive.getnames() if re.search(r"/build/|\.(so|deb)$", name)]
    wheels, cuda = prefix.parent / "wheels", cuda_of(numlift_path.parent)
    without_npm = {"npm_config_offline": "true", "npm_config_cache": prefix.parent / "npm"}
    settings = building | without_npm | cuda
    pip(prefix, "wheel", "--no-deps", "--no-cache-dir", "-w", wheels, source_package, **settings)
    (wheel,) = wheels.glob("numlift-*-py3-none-linux_*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert any(name.endswith("/libnumlift_cuda.so") for name in archive.namelist()) == bool(
            cuda
        )

    pip(prefix, "install", wheel)
    does_the_main_job(prefix, project)
    licences = carries_its_libraries(prefix)
    if cuda:
        assert (licences / "cuda-runtime.txt").exists()
        shown = run(prefix / "bin/numlift", "env", "--format", "json", cwd=project)
        assert f"{prefix}/lib/numlift/libnumlift_cuda.so" in shown

    pip(prefix, "uninstall", "--yes", "numlift")
    assert not [path for path in prefix.rglob("*numlift*") if path.is_file()]


@pytest.mark.usefixtures("source_package")
def test_pip_install_in_a_checkout(checkout, building, prefix, project):
    pip(prefix, "install", ".", cwd=checkout, **building)
    shutil.rmtree(checkout / "build", ignore_errors=True)
    assert git(checkout, "status", "--porcelain") == ""
    does_the_main_job(prefix, project)
    carries_its_libraries(prefix)


def test_the_ci_job_installs_from_git_and_opens_a_branch(checkout, building, prefix, project):
    """As on a fresh runner: a shallow, detached clone, and none of the C libraries' headers."""
    workflow = (ROOT / "docs/examples/numlift-fixes.yml").read_text()
    install, *steps = map(dedent, re.findall(r"run: \|\n((?: {10}.*\n)+)", workflow))
    summary = prefix.parent / "summary"
    settings = {
        **building,
        "PATH": f"{prefix}/bin:{ENVIRONMENT['PATH']}",
        "NUMLIFT_SOURCE": f"git+file://{checkout}",
        "GITHUB_STEP_SUMMARY": summary,
        "PIP_NO_CACHE_DIR": "1",
    }
    if shutil.which("apt-get"):
        settings["PKG_CONFIG_LIBDIR"] = prefix

    def job(name, *scripts):
        git(prefix.parent, "clone", "--quiet", "--depth=1", f"file://{project}", name)
        git(prefix.parent / name, "checkout", "--quiet", "--detach")
        for script in scripts:
            run("bash", "-ec", script, cwd=prefix.parent / name, **settings)

    job("first", install, *steps)
    assert "identical" in summary.read_text()
    assert "for i in" not in git(project, "show", "numlift/fixes:sim.py")
    carries_its_libraries(prefix)

    git(project, "merge", "--quiet", "--ff-only", "numlift/fixes")
    git(project, "branch", "--delete", "numlift/fixes")
    job("second", *steps)
    assert git(project, "branch", "--list", "numlift/*") == ""


def test_cmake_install(numlift_path, prefix, project):
    run("cmake", "--install", numlift_path.parent, "--prefix", prefix)
    does_the_main_job(prefix, project)
    assert (prefix / "share/doc/numlift/licenses/LICENSE").exists()
    assert (prefix / "lib/numlift/libnumlift_cuda.so").exists() == bool(
        cuda_of(numlift_path.parent)
    )
