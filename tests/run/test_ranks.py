"""Under a real mpirun."""

import pytest

from tests.cli.support import snapshot, write
from tests.run.machines import AS_USER, NO_NAMESPACES, Machine

PROGRAM = """
    import os, time
    from mpi4py import MPI

    world = MPI.COMM_WORLD
    # The ranks come in another order on each side.
    time.sleep(0.3 * (world.rank == ("* 2)" in open(__file__).read().rpartition("def")[2])))

    def step(u):
        return (u * 2)

    u = step(np.arange(4.0) + np.random.rand() + world.rank)
    print("rank", world.rank, u.sum())
    np.save(f"u{world.rank}.npy", world.allreduce(u))
"""
MPIRUN = "mpirun", "--oversubscribe", "-n", "2"


@pytest.fixture(autouse=True)
def on_loopback(monkeypatch):
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
    monkeypatch.setenv("OMPI_MCA_oob_tcp_if_include", "lo")
    monkeypatch.setenv("OMPI_MCA_pml", "ob1")
    monkeypatch.setenv("OMPI_MCA_btl", "self,vader")


def test_calls_and_lines_are_paired_by_rank(verify, pair):
    result = verify(*pair(PROGRAM, "(u * 2)", "(u + u)"), "--", *MPIRUN, "python", "new.py")
    assert (result["result"], result["left_out"]) == ("identical", []), result
    assert "2 calls" in result["explanation"]
    assert "2 printed lines" in result["explanation"]


@pytest.mark.parametrize(
    ("edit", "variable"),
    [
        (("(u * 2)", "(u * (2 + world.rank))"), "the result"),
        (("u.sum()", "u.sum() + world.rank"), "line 1 of stdout of rank 1"),
    ],
)
def test_a_mistake_on_one_rank(on, pair, edit, variable):
    result = on("overlay")(*pair(PROGRAM, *edit), "--", *MPIRUN, "python", "new.py")
    assert result["difference"]["variable"] == variable


def test_output_that_goes_to_a_file_and_is_used_later(on, pair):
    source = PROGRAM + "    os.write(1, b'from C\\n')\n"
    script = " ".join(MPIRUN) + " python new.py > log; grep -c rank log"
    result = on("overlay")(*pair(source, "(u * 2)", "(u + u)"), "--", "sh", "-c", script)
    assert (result["result"], result["left_out"]) == ("identical", []), result
    assert "3 printed lines" in result["explanation"]


def test_lines_that_run_together_hide_nothing(on, pair):
    ending = """    assert sys.stdout.mode == "w"
    print("rank", end=" ", flush=True)
    os.write(1, b"energy 100\\n")
"""
    sides = pair(PROGRAM.replace("os, time", "os, sys, time") + ending, "100", "200")
    result = on("overlay")(*sides, "--", *MPIRUN, "python", "new.py")
    assert result["result"] in ("different", "inconclusive")
    assert "stdout" in result["explanation"] + result["changes"][0]["reason"]


# As on another node: a new environment, and another folder.
SSH = """\
#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
shift
cd / && exec env -i PATH="$PATH" sh -c "$*"
"""


@pytest.mark.parametrize("level", ["overlay", "landlock"])
def test_ranks_on_other_nodes_get_the_copy(on, level, pair, tmp_path, folder_aside):
    ssh = folder_aside() / "ssh"
    ssh.write_text(SSH)
    ssh.chmod(0o755)
    check = (
        "    assert os.getcwd() != bytes.fromhex(" + repr(bytes(tmp_path).hex()) + ").decode()\n"
    )
    sides = pair(PROGRAM + check, "(u * 2)", "(u + u)")
    write(tmp_path, {"u0.npy": "mine"})
    before = snapshot(tmp_path)
    run = "--", *MPIRUN, "--host", "127.0.0.2:2", "python", "new.py"
    env = {"OMPI_MCA_plm_rsh_agent": str(ssh)}
    result = on(Machine(level, False, AS_USER if level == "overlay" else NO_NAMESPACES))(
        *sides, *run, env=env
    )
    assert result["result"] == "identical", result["explanation"]
    assert "only --isolation copy" in on(level)(*sides, *run, env=env)["error"]
    assert snapshot(tmp_path) == before
