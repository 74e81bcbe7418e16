"""Which GPUs a run gets, and how much of their memory. A script stands in for nvidia-smi."""

import json
import os
import re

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
