"""Which of a runtime's packages suits the GPUs here. Each is built for one major CUDA."""

import importlib.metadata
import re
from typing import Any

_PACKAGES = {
    "cupy": {12: "cupy-cuda12x", 13: "cupy-cuda13x"},
    "cupynumeric": {12: "nvidia-cupynumeric-cu12", 13: "nvidia-cupynumeric"},
}
_OLDEST_DRIVER = {12: 525, 13: 580}

Gpus = list[dict[str, Any]]
# The least compute capability, by package and major CUDA, as numlift sends it.
Capabilities = dict[str, dict[str, float]]


def _least(gpus: Gpus, field: str) -> float:
    """What nvidia-smi does not tell is no obstacle."""
    numbers = (re.match(r"\d+(\.\d+)?", gpu[field]) for gpu in gpus)
    return min((float(number[0]) for number in numbers if number), default=float("inf"))


def _obstacle(name: str, cuda: int, gpus: Gpus, needs: Capabilities) -> str | None:
    capability, driver = _least(gpus, "compute_capability"), _least(gpus, "driver")
    if capability < (oldest := needs[name][str(cuda)]):
        return f"compute capability {oldest} or more, and a GPU here has {capability}"
    if driver < _OLDEST_DRIVER[cuda]:
        return f"NVIDIA driver {_OLDEST_DRIVER[cuda]} or later, and this one is {int(driver)}"
    return None


def _command(name: str, cuda: int) -> str:
    """CuPy's extra brings the CUDA libraries, so that only the driver matters."""
    package = _PACKAGES[name][cuda]
    return f"`pip install '{package}[ctk]'`" if name == "cupy" else f"`pip install {package}`"


def how_to_install(name: str, gpus: Gpus, needs: Capabilities) -> str:
    if name not in _PACKAGES:
        return f"`pip install {name}` installs it"
    if not gpus:
        return f"{_command(name, 13)} installs it for CUDA 13, or {_command(name, 12)} for 12"
    if not _obstacle(name, 13, gpus, needs):
        return f"{_command(name, 13)} installs it"
    obstacle = _obstacle(name, 12, gpus, needs)
    return f"{_command(name, 12)} installs it" + (f", but it needs {obstacle}" if obstacle else "")


def misfit(name: str, gpus: Gpus, needs: Capabilities) -> str | None:
    """Why the installed package cannot use these GPUs, if that is so."""
    for cuda, package in _PACKAGES.get(name, {}).items():
        obstacle = _obstacle(name, cuda, gpus, needs)
        if obstacle and any(importlib.metadata.distributions(name=package)):
            mend = f": after `pip uninstall {package}`, {_command(name, 12)} has one that fits"
            older_fits = not _obstacle(name, 12, gpus, needs)
            return f"{package} needs {obstacle}{mend if older_fits else ''}"
    return None
