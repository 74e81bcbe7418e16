"""Finds out whether a backend works under this interpreter. It is started in a child process,
since one that cannot start often aborts or hangs."""

import contextlib
import importlib.metadata
import importlib.util
import json
import os
import platform
import re
import signal
import subprocess
import sys
from collections import Counter
from typing import Any

from numlift_probe import hardware
from numlift_probe.hardware import MB
from numlift_probe.tasks import wheels
from numlift_probe.transfers import BACKENDS, cupy_is_on_stand_in

_PATIENCE = 180  # CuPy compiles its first kernel
_TRIAL = """
import json, sys
package = __import__(sys.argv[1])
assert float((package.arange(8.0) * 2).sum()) == 56, "a sum came out wrong"
gpus = package.cuda.runtime.getDeviceCount() if sys.argv[1] == "cupy" else None
print("\\nnumlift", json.dumps([package.__version__, gpus]))
"""
_ADVICE = (
    (
        r"libcuda\.so[.\d]*: cannot open",
        "It needs the NVIDIA driver's library even on CPUs: with no GPU, install conda-forge's "
        "cuda-compat and put its folder on LD_LIBRARY_PATH",
    ),
    (
        "InsufficientDriver|NoDevice",
        "It needs an NVIDIA GPU, and a driver as new as its CUDA. With no GPU, verify with "
        "--backend numpy, or with --backend cupynumeric, which runs on CPUs",
    ),
)


def _chunk_settings(kinds: list[str]) -> tuple[str, dict[str, str]]:
    """Flags and variables that have even two elements split between processors. Before 26.06,
    these were cuPyNumeric's own settings, and it left small arrays to NumPy."""
    release = [int(part) for part in re.findall(r"\d+", _installed_version("legate") or "")[:2]]
    if not release or release >= [26, 6]:
        return "".join(f" --min-{kind}-chunk 2" for kind in kinds), {}
    variables = {f"CUPYNUMERIC_MIN_{kind.upper()}_CHUNK": "2" for kind in kinds}
    return "", variables | {"CUPYNUMERIC_FORCE_THUNK": "deferred"}


def _gpu_count(ranks: list[dict[str, Any]]) -> int:
    return min(len(rank["gpus"]) for rank in ranks)


def _free_megabytes(ranks: list[dict[str, Any]], count: int) -> int:
    """Of the fullest GPU in use. Each rank takes the first that it sees, so some may share one."""
    used = [gpu for rank in ranks for gpu in rank["gpus"][:count]]
    sharers = Counter(gpu["uuid"] for gpu in used)
    return min(int(gpu["free_bytes"] or 8000 * MB) // sharers[gpu["uuid"]] for gpu in used) // MB


def _legate_settings(ranks: list[dict[str, Any]], request: dict[str, Any]) -> dict[str, str]:
    """Left to itself, Legate refuses to start on two cores, and takes most of the memory. Of two
    values for one flag the later holds, so the user's own come last."""
    own = os.environ.get("LEGATE_CONFIG", "")
    memory, gpus = min(rank["memory_bytes"] for rank in ranks) // MB, _gpu_count(ranks)
    chunks, settings = _chunk_settings(["cpu", "gpu"] if gpus else ["cpu"])
    flags = f"--cpus 2 --utility 1 --sysmem {min(memory // 4, 16000)}{chunks}"
    if gpus and not request["on_cpus"]:
        counts = request["counts"] or map(int, re.findall(r"--gpus[ =]+(\d+)", own)[-1:])
        most = max([1, *(count for count in counts if count <= gpus)])
        flags += f" --fbmem {_free_megabytes(ranks, most) // 2}"
        flags += "" if re.search("--(cpus|gpus|omps)", own) else " --gpus 1"
    return settings | {
        "LEGATE_AUTO_CONFIG": "0",
        "LEGATE_CONFIG": f"{flags} {own}".strip(),
        # Lets there be more CPUs than cores.
        "REALM_SYNTHETIC_CORE_MAP": "",
    }


def _cause(done: subprocess.CompletedProcess[str]) -> str:
    lines = [line.strip() for line in (done.stdout + "\n" + done.stderr).splitlines()]
    raised = [line for line in lines if re.match(r"[\w.]*(Error|Exception): (?!.*={9})", line)]
    thrown = [
        found[1] for line in lines if (found := re.search(r"#0 (?:std|legate)\S* (.*)", line))
    ]
    last = [line for line in lines if line and not line.startswith(("LEGATE ERROR", "[0 - "))]
    refused = re.findall(r"== LEGATE ERROR: +(\S.*)", done.stdout + done.stderr)
    cause = [*thrown[:1], *raised[-1:], *refused[:1], *last[-1:], f"exit status {done.returncode}"][
        0
    ]
    cause = re.sub(r"^(\w+\.)+(?=\w+: )", "", cause[:400]).rstrip(".")
    if done.returncode < 0:
        cause += f" (ended by {signal.Signals(-done.returncode).name})"
    advice = (text for pattern, text in _ADVICE if re.search(pattern, done.stderr))
    return ". ".join([cause, *advice])


def _start(name: str, settings: dict[str, str]) -> dict[str, Any]:
    command = [sys.executable, "-c", _TRIAL, name]
    try:
        done = subprocess.run(
            command,
            env=os.environ | settings,
            capture_output=True,
            errors="replace",
            timeout=_PATIENCE,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return {"problem": f"it did not add up eight numbers within {_PATIENCE} s"}
    reply = re.search(r"^numlift (.*)", done.stdout, re.MULTILINE)
    if done.returncode or not reply:
        return {"problem": _cause(done)}
    version, gpus = json.loads(reply[1])
    if name == "cupy" and cupy_is_on_stand_in():
        return {"version": version, "gpus": 0, "stand_in": True}
    return {"version": version} | ({} if gpus is None else {"gpus": gpus})


def _installed_version(name: str) -> str | None:
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        return importlib.metadata.version(name)
    owners = importlib.metadata.packages_distributions().get(name)
    return importlib.metadata.version(owners[0]) if owners else None


def _runtime(name: str, ranks: list[dict[str, Any]], request: dict[str, Any]) -> dict[str, Any]:
    gpus = [gpu for rank in ranks for gpu in rank["gpus"]]
    needs = request["oldest_capabilities"]
    if not importlib.util.find_spec(name):
        problem = f"it is not installed. {wheels.how_to_install(name, gpus, needs)}"
        return {"installed": False, "problem": problem}
    settings = _legate_settings(ranks, request) if name == "cupynumeric" else {}
    found: dict[str, Any] = {
        "installed": True,
        "gpus": _gpu_count(ranks) if name in BACKENDS else 0,
    }
    found["settings"] = [f"{variable}={value}" for variable, value in settings.items()]
    # A login node may lack even the driver's library, so the launcher makes the trial.
    found |= {} if request["is_launched"] else _start(name, settings)
    if "problem" in found and (misfit := wheels.misfit(name, gpus, needs)):
        found["problem"] += f". {misfit}"
    return found if "version" in found else found | {"version": _installed_version(name)}


def answer(request: dict[str, Any]) -> dict[str, Any]:
    ranks = hardware.of_ranks(request["ranks"] or "") or [hardware.here()]
    return {
        "python": sys.executable,
        "python_version": platform.python_version(),
        "gpus": ranks[0]["gpus"],
        "runtimes": {name: _runtime(name, ranks, request) for name in request["names"]},
    }
