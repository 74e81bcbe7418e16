"""The memory and GPUs that a process here would get. A launcher runs this file by itself on each
rank, so it imports nothing of the probe's."""

import json
import os
import re
import subprocess
import sys
from typing import Any

MB = 1 << 20
_MARK = "numlift hardware "


def _nvidia_smi(*options: str) -> list[str]:
    command = ["nvidia-smi", *options]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    return done.stdout.splitlines()


def _bytes(megabytes: str) -> int | None:
    """A GPU that shares the host's memory gives "[N/A]"."""
    return int(megabytes) * MB if megabytes.isdigit() else None


def _cards() -> dict[str, dict[str, Any]]:
    fields = "index,uuid,name,memory.total,memory.free,compute_cap,driver_version"
    lines = _nvidia_smi(f"--query-gpu={fields}", "--format=csv,noheader,nounits")
    rows = [line.split(", ") for line in lines if line.count(", ") == 6]
    return {
        index: {
            "uuid": uuid,
            "name": name,
            "memory_bytes": _bytes(total),
            "free_bytes": _bytes(free),
            "compute_capability": capability,
            "driver": driver,
        }
        for index, uuid, name, total, free, capability, driver in rows
    }


def _devices() -> list[tuple[str, dict[str, Any]]]:
    """With their cards' indices. A card that MIG has divided gives its instances, whose memory
    nvidia-smi tells only in their names."""
    cards = _cards()
    instances: dict[str, list[dict[str, Any]]] = {index: [] for index in cards}
    index = ""
    for line in _nvidia_smi("-L") if cards else ():
        if found := re.match(r"GPU (\d+):", line):
            index = found[1]
        elif index in cards and (found := re.match(r" +(MIG \S*?(\d+)gb\S*).*UUID: (.*)\)", line)):
            size, name = int(found[2]) * 10**9, f"{cards[index]['name']} {found[1]}"
            own = {"uuid": found[3], "name": name, "memory_bytes": size, "free_bytes": size}
            instances[index].append(cards[index] | own)
    return [(index, device) for index in cards for device in instances[index] or [cards[index]]]


def _gpus() -> list[dict[str, Any]]:
    """In CUDA's order. It stops at a name that it does not know, and uses one MIG instance only."""
    devices = _devices()
    visible = [device for _, device in devices]
    if (names := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        visible = []
        for name in map(str.strip, names.split(",")):
            named = [
                device for i, device in devices if i == name or device["uuid"].startswith(name)
            ]
            if not name or not named:
                break
            visible.append(named[0])
    return [device for device in visible if device["uuid"].startswith("MIG-")][:1] or visible


def here() -> dict[str, Any]:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return {"memory_bytes": memory, "gpus": _gpus()}


def of_ranks(output: str) -> list[dict[str, Any]]:
    """From what a launcher printed, which may have put a label before each line."""
    return [json.loads(report) for report in re.findall(f"{_MARK}(.*)", output)]


if __name__ == "__main__":
    # In one write, so that the ranks' lines do not mix.
    sys.stdout.write(f"{_MARK}{json.dumps(here())}\n")
