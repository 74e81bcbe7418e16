"""Which GPUs a run gets, and how much of their memory. A script stands in for nvidia-smi."""

import json
import os
import re
from importlib.util import find_spec

import pytest

from tests.cli.support import write
from tests.verify.nvidia_smi import install_nvidia_smi


@pytest.fixture
def machine(folder_aside, monkeypatch):
    """Its cuPyNumeric only tells what Legate would have been given."""
    folder = folder_aside()
    install_nvidia_smi(folder)
    write(folder, {"cupynumeric.py": "import os\nraise SystemExit(os.environ['LEGATE_CONFIG'])\n"})
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", str(folder))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1,2")


@pytest.mark.parametrize(
    ("options", "settings", "megabytes"),
    [
        ([], {}, 40000),
        (["--gpus=1,2"], {}, 30000),
        (["--gpus=1,8"], {}, 40000),  # CPUs stand in for eight
        ([], {"LEGATE_CONFIG": "--gpus 3"}, 150),
        ([], {"CUDA_VISIBLE_DEVICES": "1,2,0"}, 30000),
        ([], {"CUDA_VISIBLE_DEVICES": "MIG-eeee"}, 4768),
    ],
)
def test_only_the_gpus_in_use_limit_the_memory(
    numlift, pair, machine, options, settings, megabytes
):
    files = pair("print(np.ones(2))\n", "ones", "zeros")
    done = numlift("verify", *files, "--run", "--backend=cupynumeric", *options, env=settings)
    assert re.findall(r"--fbmem (\d+)", done.stderr) == [str(megabytes)]


@pytest.mark.parametrize(
    ("visible", "names"),
    [
        ("2,0", ["Busy", "Idle"]),
        ("GPU-bb, 0,-1,2", ["Used", "Idle"]),
        ("", []),
        ("3", ["Divided MIG 3g.40gb"]),
        ("MIG-eeee,MIG-ffff", ["Divided MIG 1g.10gb"]),
    ],
)
def test_env_lists_the_gpus_as_cuda_numbers_them(numlift, machine, visible, names):
    done = numlift("env", "--format=json", env={"CUDA_VISIBLE_DEVICES": visible})
    assert [gpu["name"] for gpu in json.loads(done.stdout)["gpus"]] == names


def problems(numlift, **env):
    backends = json.loads(numlift("env", "--format=json", env=env).stdout)["backends"]
    return {backend["name"]: backend["problem"] for backend in backends}


@pytest.mark.skipif(bool(find_spec("cupy") or find_spec("cupynumeric")), reason="one is installed")
@pytest.mark.parametrize(
    ("hardware", "cupy", "cupynumeric"),
    [
        ({}, "'cupy-cuda13x[ctk]'` installs it", "nvidia-cupynumeric` installs it"),
        ({"DRIVER": "570.86.10"}, "'cupy-cuda12x[ctk]'` installs it", "-cu12` installs it"),
        ({"CAPABILITY": "7.0"}, "'cupy-cuda12x[ctk]'` installs it", "-cu12` installs it"),
        ({"CAPABILITY": "6.1"}, "'cupy-cuda12x[ctk]'` installs it", "and a GPU here has 6.1"),
        ({"DRIVER": "515.43"}, "525 or later, and this one is 515", "and this one is 515"),
        ({"CUDA_VISIBLE_DEVICES": ""}, "'cupy-cuda12x[ctk]'` for 12", "-cu12` for 12"),
    ],
)
def test_the_package_follows_the_driver_and_the_gpu(numlift, machine, hardware, cupy, cupynumeric):
    found = problems(numlift, PYTHONPATH="", **hardware)
    assert found["cupy"].endswith(cupy)
    assert found["cupynumeric"].endswith(cupynumeric)


def test_a_package_for_too_new_a_cuda_is_named(numlift, machine, folder_aside):
    folder = folder_aside()
    metadata = "Name: cupy-cuda13x\nVersion: 14.3.0\n"
    write(folder, {"cupy.py": "1 / 0\n", "cupy_cuda13x-14.3.0.dist-info/METADATA": metadata})
    assert problems(numlift, PYTHONPATH=str(folder), CAPABILITY="7.0")["cupy"].endswith(
        "cupy-cuda13x needs compute capability 7.5 or more, and a GPU here has 7.0: after "
        "`pip uninstall cupy-cuda13x`, `pip install 'cupy-cuda12x[ctk]'` has one that fits"
    )
