"""Turns the files that a run wrote into leaves. See verify/judge/formats.h."""

import math
from pathlib import Path
from typing import Any

from numlift_probe import values
from numlift_probe.paths import from_system, to_system
from numlift_probe.snapshot import Snapshot, Store
from numlift_probe.tasks import formats


def _decoded(file: dict[str, Any]) -> dict[str, object]:
    path = to_system(file["path"])
    if path.endswith(".npy") and (array := formats.array_in_place(path)):
        return {"leaves": values.rows({"": array})}
    if file["is_large"]:
        return {}
    raw = Path(path).read_bytes()
    value = formats.structured(formats.decompressed(raw), file["is_picture"])
    if not isinstance(value, bytes):
        store = Store(to_system(file["store"]), math.inf)
        leaves = Snapshot(value, store, lambda cls: issubclass(cls, formats.Unloaded)).leaves
        return {"leaves": values.rows(leaves)}
    if value is raw:
        return {}
    plain = to_system(file["answer"]) + ".bytes"
    Path(plain).write_bytes(value)
    return {"path": from_system(plain)}


def answer(files: list[dict[str, Any]]) -> dict[str, object]:
    for file in files:
        Path(to_system(file["answer"])).write_bytes(values.json_line(_decoded(file)))
    return {}
