"""`--backend cupynumeric`. Each start of it takes a second, so a test shows many things."""

import json
import os
import re
import shutil
from textwrap import dedent

import numpy as np
import pytest

from tests.cli.support import write
from tests.verify.nvidia_smi import install_nvidia_smi

ON_BACKEND = "--backend", "cupynumeric"

SOLVER = """\
import numpy as np


def relax(n):
    source = np.linspace(1.0, 2.0, n)
    u = np.zeros(n)
    for _ in range(400):
        step = source - 0.5 * u
        u += step
        if float(np.abs(step).max()) < 1e-13:
            break
    return u


def decay(n):
    u = np.linspace(0.0, 1.0, n)
    v = np.ones(n)
    for _ in range(20):
        flux = np.zeros(n)
        flux[1:] = u[1:] - u[:-1]
        u -= 0.1 * flux
        v = v + u
    return v
"""


@pytest.fixture
def rewrite(numlift, tmp_path):
    def run(call, *options):
        write(tmp_path, {"sim.py": SOLVER})
        arguments = "sim.py", "--call", call, "--no-noise", "--format=json", *options
        done = numlift("diff", *arguments, *ON_BACKEND)
        assert done.returncode == 0, done.stderr
        report = json.loads(done.stdout)
        rewritten = [site for site in report["sites"] if site["status"] == "rewritten"]
        assert all(site["verified"] for site in rewritten)
        return {site["recipe"] for site in rewritten}, report["verification"]["work"]

    return run


def test_syncs_drop_n_fold_under_check_every(rewrite):
    recipes, work = rewrite("relax(8)", "--check-every", "5", "--select", "RR-sync,RR-converge")
    assert recipes
    assert work["before"]["syncs"] == 46
    assert work["after"]["syncs"] == 10


def test_allocations_drop_under_alloc_and_inplace(rewrite):
    recipes, work = rewrite("decay(8)", "--select", "RR-alloc,RR-inplace")
    assert recipes == {"RR-alloc", "RR-inplace"}
    # One buffer stands for 20, and 20 sums need none.
    assert work["before"]["allocations"] - work["after"]["allocations"] == 19 + 20
    assert work["before"]["allocated_bytes"] - work["after"]["allocated_bytes"] == 39 * 8 * 8


def test_a_program_that_uses_the_host(numlift, pair, tmp_path):
    np.savez(tmp_path / "data.npz", row=np.arange(4.0))
    files = pair(
        """
        import pickle
        import numpy.typing
        from contourpy import array as third_party
        from numpy.linalg import norm

        def scale(u):
            u[:] = u * 1.5
            return norm(u)

        assert third_party.np.__name__ == "numpy"
        with np.errstate(all="ignore"):
            row = np.load("data.npz")["row"]
        row = row * 3
        np.savetxt("out.txt", row)
        host, unseen = pickle.loads(pickle.dumps((row, row + 1)))
        print(scale(host), host, [row[1]], sum(row))
        unseen = unseen * 2
        """,
        *("u[:] = u * 1.5", "u *= 1.5"),
        *("row * 3", "3 * row"),
        *("unseen * 2", "2 * unseen"),
    )
    done = numlift("verify", *files, "--run", "--no-noise", *ON_BACKEND, "--report", "page.html")
    assert done.returncode == 3, done.stdout + done.stderr
    for words in (
        "on cuPyNumeric 26.",
        "(2 CPUs)",
        "NpzFile's arrays, numpy's savetxt() and the arguments of scale()",
        "line 9 ran  [identical]",
        "line 15 ran  [identical]",
        "line 19 worked on NumPy's arrays and not cuPyNumeric's",
        "the new code against the original on NumPy",
        "iterating over a cuPyNumeric array",
        "host syncs: ",
    ):
        assert words in done.stdout
    page = (tmp_path / "page.html").read_text()
    assert all(name in page for name in ("Array operations", "Allocations", "Host syncs", "Doctor"))


def test_noise_reaches_the_backends_arrays_and_scalars(verdict, pair):
    files = pair(
        """
        def step(u, dx, dy):
            return u + (u[1] - u[0]) / dx + u / dy
        h = np.ones(4).sum() / 8
        result = step(np.ones(4), h, h + 0)
        """,
        "u / dy",
        "u / dx",
    )
    report = verdict(*files, "--run", *ON_BACKEND)
    assert (report["result"], report["noise"]["result"]) == ("different", "failed")
    assert "on dx, dy and u" in report["noise"]["explanation"]


def test_versions_that_agree_with_each_other_and_not_with_numpy(numlift, pair):
    files = pair(
        """
        grid = np.zeros((2, 4))
        grid.reshape(8)[3] = 1.0
        total = grid + 1 + 1
        """,
        "+ 1 + 1",
        "+ 2",
    )
    done = numlift("verify", *files, "--run", "--no-noise", *ON_BACKEND, "--format=markdown")
    assert done.returncode == 1
    assert "both versions differ from the original on NumPy" in done.stdout
    assert "neither old.py nor new.py gives NumPy's results" in done.stdout
    assert "grid[0, 3] was 1.0, is now 0.0" in done.stdout
    assert "\nallocations: " in done.stdout


def test_a_name_that_the_backend_lacks_is_never_taken_from_numpy(numlift, pair):
    files = pair("u = np.arange(4.0) * 2\nprint(np.std(u))\n", "* 2", "* 2.0")
    done = numlift("verify", *files, "--run", *ON_BACKEND)
    assert done.returncode == 2
    assert "new.py:3: on cuPyNumeric, both versions fail" in done.stderr
    assert "has no attribute 'std'" in done.stderr


CONJUGATE_GRADIENTS = """
    n = 6
    matrix = np.eye(n) * 3 + np.exp(-np.abs(np.arange(n)[:, None] - np.arange(n)) / 1.7)
    x, r = np.zeros(n), np.sin(np.arange(n) + 1.0)
    p, size = r.copy(), r @ r
    for _ in range(n):
        image = matrix @ p
        alpha = size / (p @ image)
        x, r = x + alpha * p, r - alpha * image
        p, size = r + (r @ r) / size * p, r @ r
    third = x / 3
    print(x, np.sqrt(size))
    """
PORT = "import numpy as np", "import cupynumeric as np"


def test_a_port_may_differ_only_in_what_rounding_moves(verdict, pair):
    files = pair(CONJUGATE_GRADIENTS, *PORT, "x / 3", "x / 3.000003")
    report = verdict(*files, "--run", *ON_BACKEND)
    assert (report["result"], report["original_on_numpy"]) == ("different", True)
    assert report["difference"]["variable"] == "third"
    assert "later value" not in report["explanation"]
    assert "r, which is as small as its rounding errors" in report["left_out"]


def test_a_crash_of_the_backend_has_a_line(verdict, pair):
    files = pair("a = np.ones((4, 4))\na += a.T\nprint(a)\n", *PORT)
    report = verdict(*files, "--run", *ON_BACKEND)
    assert report["result"] == "different"
    assert (report["failure"]["path"], report["failure"]["line"]) == ("new.py", 3)
    assert "interfering store arguments" in report["failure"]["message"]


def test_env_starts_the_runtime(numlift):
    report = json.loads(numlift("env", "--format=json").stdout)
    works = {backend["name"]: backend["works"] for backend in report["backends"]}
    assert works["numpy"] and works["cupynumeric"]
    broken = numlift("env", env={"LEGATE_CONFIG": "--no-such-flag"})
    assert "will not start" in broken.stdout
    assert "--no-such-flag" in broken.stdout


def test_a_port_by_hand_needs_no_flag_and_its_last_print_counts(verdict, pair):
    files = pair("print(np.arange(4.0).sum() / 4)\n", *PORT, "sum() / 4", "mean()")
    assert verdict(*files, "--run", "--no-noise")["result"] == "identical"


def test_cupy_with_no_gpu_fails_clearly(numlift, pair, on_cupynumeric):
    if not on_cupynumeric("import importlib.util as u; print(u.find_spec('cupy') or '')").strip():
        pytest.skip("CuPy is not installed beside cuPyNumeric")
    files = pair("print(np.ones(2) * 2)\n", "* 2", "* 2.0")
    done = numlift("verify", *files, "--run", "--backend=cupy", env={"CUDA_VISIBLE_DEVICES": ""})
    assert (done.returncode, done.stdout) == (2, "")
    assert "the backend CuPy will not start" in done.stderr
    assert "It needs an NVIDIA GPU" in done.stderr
    assert "running" not in done.stderr


def test_the_summary_offers_the_installed_target(numlift, tmp_path):
    write(tmp_path, {"sim.py": SOLVER})
    done = numlift("diff", "sim.py", "--call", "decay(8)", "--no-noise", "-v")
    assert "sim.py --call 'decay(8)' --no-noise -v --backend cupynumeric\n" in done.stderr


@pytest.mark.skipif(not shutil.which("mpirun"), reason="needs mpirun")
def test_two_ranks_run_or_are_refused_with_the_cause(numlift, pair, on_cupynumeric):
    """Only some builds of Legate have networking."""
    has_network = on_cupynumeric(
        "from legate.install_info import networks; print(*networks)"
    ).strip()
    loopback = {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "OMPI_MCA_btl_tcp_if_include": "lo",
        "OMPI_MCA_oob_tcp_if_include": "lo",
        "OMPI_MCA_pml": "ob1",
        "UCX_NET_DEVICES": "lo",
        "UCX_TLS": "tcp,self",
    }
    source = "u = np.arange(16.0)\nu = u + u * 2\nprint(u.sum())\n"
    files = pair(source, "u = u +", "u +=")
    launcher = "--launcher", "mpirun --ranks-per-node 2"
    done = numlift("verify", *files, "--run", "--no-noise", *launcher, env=loopback)
    if has_network:
        assert done.returncode == 0, done.stdout + done.stderr
        assert "(4 CPUs in 2 ranks)" in done.stdout
    else:
        assert done.returncode == 2
        assert "has no networking" in done.stderr


@pytest.mark.parametrize(
    ("options", "backend"), [((), r"NumPy \S+"), (ON_BACKEND, r"cuPyNumeric \S+ \(2 CPUs\)")]
)
def test_to_import_cupy_does_not_make_it_the_backend(verdict, pair, options, backend):
    source = "import importlib\nimportlib.import_module('cupy')\nprint(np.arange(4.0) * 2)\n"
    found = verdict(*pair(source, "* 2", "* 2.0"), "--run", "--no-noise", *options)
    assert re.fullmatch(backend, found["backend"])


def test_the_gpus_are_those_of_the_ranks_and_not_of_the_login_node(numlift, pair, folder_aside):
    """This srun gives GPUs if it is asked to. In place of the RUN, it tells what Legate got."""
    login, node = folder_aside(), folder_aside()
    script = f"""\
        #!/bin/sh
        shift 4
        [ $1 = --gpus-per-node=2 ] && shift && export PATH={node}:$PATH CUDA_VISIBLE_DEVICES=0,1
        case $* in
        *hardware.py) SLURM_LOCALID=0 SLURM_PROCID=0 exec "$@";;
        *arange*) echo sum 28;;
        *) echo "$LEGATE_CONFIG" >&2; exit 1;;
        esac
        """
    (login / "srun").write_text(dedent(script))
    (login / "srun").chmod(0o755)
    install_nvidia_smi(node)
    files = pair("print(np.ones(4) * 2)\n", "* 2", "* 2.0")

    def refusal(launcher):
        settings = {"PATH": f"{login}:{os.environ['PATH']}", "CUDA_VISIBLE_DEVICES": ""}
        done = numlift("verify", *files, "--run", "--gpus=2", "--launcher", launcher, env=settings)
        assert done.returncode == 2
        return done.stderr

    assert "--launcher 'srun --launcher-extra=--gpus-per-node=2'" in refusal("srun")
    told = refusal("srun --launcher-extra=--gpus-per-node=2")
    assert re.search("--gpus[ =]2", told) and re.search("--fbmem[ =]30000", told), told


def test_a_fault_of_doctors_is_not_the_programs(verdict, pair):
    files = pair("print((np.mgrid[:3, :4] * 2).sum())", "* 2", "<< 1")
    assert verdict(*files, "--run", "--no-noise", *ON_BACKEND)["result"] == "identical"
