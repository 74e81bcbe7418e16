"""Tells apart the processes that an MPI launcher starts, and what each of them prints."""

import io
import os
import sys
from collections.abc import Callable
from typing import Any

# Slurm's comes last, since an mpirun within a job passes on the job's own.
_VARIABLES = (
    "OMPI_COMM_WORLD_RANK",
    "PMI_RANK",
    "PMIX_RANK",
    "MV2_COMM_WORLD_RANK",
    "PALS_RANKID",
    "SLURM_PROCID",
)


def own_rank() -> int | None:
    values = (os.environ.get(name, "") for name in _VARIABLES)
    return next((int(value) for value in values if value.isdecimal()), None)


class _Tee(io.FileIO):
    def __init__(self, descriptor: int, keep: Callable[[bytes], None]) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._keep = keep

    def write(self, data: Any) -> int:
        count = super().write(data)
        self._keep(bytes(data)[: count or 0])
        return count


def copy_stream(name: str, keep: Callable[[bytes], None]) -> None:
    """The launcher still gets it all, and mixes the ranks' lines in whatever order they come."""
    if not isinstance(stream := getattr(sys, name), io.TextIOWrapper):
        return
    tee = _Tee(stream.fileno(), keep)
    tee.name = stream.name
    buffer = io.BufferedWriter(tee)
    copying = io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=True)
    vars(copying)["mode"] = "w"
    setattr(sys, name, copying)
    setattr(sys, f"__{name}__", copying)
