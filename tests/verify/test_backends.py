"""Backends that will not start, and `numlift env`. tests/cupynumeric has one that does."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.cli.support import write

PROGRAM = "import numpy as np\nu = np.ones(4)\nfor _ in range(9):\n    u = u + u\nprint(u)\n"

pytestmark = pytest.mark.skipif(
    bool(find_spec("cupy") or find_spec("cupynumeric")), reason="needs a Python with NumPy alone"
)


@pytest.mark.parametrize(
    ("command", "backend", "package"),
    [
        (["verify", "old.py", "sim.py"], "cupy", "cupy-cuda1"),
        (["diff", "sim.py"], "cupynumeric", "nvidia-cupynumeric"),
        (["fix", "--in-place", "sim.py"], "cupy", "cupy-cuda1"),
    ],
)
def test_a_missing_backend_is_never_replaced(numlift, tmp_path, command, backend, package):
    write(tmp_path, {"sim.py": PROGRAM, "old.py": PROGRAM.replace("u + u", "2 * u")})
    done = numlift(*command, "--run", "--backend", backend)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"`pip install {package}" in done.stderr.replace("'", "")
    assert "running" not in done.stderr
    assert (tmp_path / "sim.py").read_text() == PROGRAM


def test_new_code_that_needs_a_missing_backend_is_not_called_different(numlift, pair):
    files = pair("print(np.ones(2) / 3)\n", "import numpy", "import cupy")
    done = numlift("verify", *files, "--run")
    assert done.returncode == 2
    assert "the backend CuPy will not start" in done.stderr


def test_a_broken_install_takes_only_a_child_down(numlift, tmp_path):
    write(tmp_path, {"broken/cupy.py": "import os\nprint('no driver', flush=True)\nos.abort()\n"})
    done = numlift("env", "--format=json", env={"PYTHONPATH": str(tmp_path / "broken")})
    cupy = json.loads(done.stdout)["backends"][2]
    assert (done.returncode, cupy["installed"], cupy["works"]) == (0, True, False)
    assert cupy["problem"] == "no driver (ended by SIGABRT)"


@pytest.mark.parametrize(
    ("script", "runs_first"),
    [(f"#!{sys.executable}\nimport sim\n", False), (f"#!/bin/sh\n{sys.executable} sim.py\n", True)],
)
def test_the_backend_is_tried_under_the_runs_own_python(numlift, tmp_path, script, runs_first):
    write(tmp_path, {"sim.py": PROGRAM, "go": script})
    (tmp_path / "go").chmod(0o755)
    done = numlift("diff", "--backend=cupy", "--", "./go", env={"PATH": "/usr/bin:/bin"})
    assert done.returncode == 2
    tried = Path(done.stderr.partition("will not start under ")[2].partition(": ")[0])
    assert tried.parent.resolve() == Path(sys.executable).parent.resolve()
    assert ("to find its Python" in done.stderr) == runs_first


def test_a_run_from_outside_the_active_environment_is_named_as_the_cause(numlift, tmp_path):
    write(tmp_path, {"sim.py": PROGRAM, "bin/go": f"#!{sys.executable}\nimport sim\n"})
    (tmp_path / "bin/go").chmod(0o755)
    env = {"PATH": f"{tmp_path}/bin:/usr/bin:/bin", "VIRTUAL_ENV": f"{tmp_path}/gpu"}
    done = numlift("diff", "--backend=cupy", "--", "go", env=env)
    assert f"the active environment, {tmp_path}/gpu, has no `go`" in done.stderr


def test_env_names_other_interpreters_and_runs_none(numlift, tmp_path):
    write(tmp_path, {".venv/bin/python": "#!/bin/sh\ntouch ran\n"})
    (tmp_path / ".venv/bin/python").chmod(0o755)
    done = numlift("env")
    assert done.returncode == 0
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert any(line.startswith("NumPy 2.") and line.endswith("works on the CPU") for line in lines)
    assert any(line.startswith("cuPyNumeric not installed: `pip install nvidia-") for line in lines)
    assert "numlift env --python .venv/bin/python" in lines
    assert not (tmp_path / "ran").exists()


def test_env_refuses_an_interpreter_that_is_not_there(numlift):
    done = numlift("env", "--python", "no-such-python")
    assert (done.returncode, done.stdout) == (2, "")
    assert "no-such-python" in done.stderr


def test_cupys_kernel_cache_is_no_output(verdict, pair, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("CUPY_CACHE_DIR", str(tmp_path_factory.mktemp("kernels")))
    source = """\
        import os
        open(os.environ["CUPY_CACHE_DIR"] + "/multiply.cubin", "w").close()
        x = np.arange(3.0) * 2
        """
    files = pair(source, "multiply", "add")
    assert verdict(*files, "--run", "--no-noise")["result"] == "identical"
