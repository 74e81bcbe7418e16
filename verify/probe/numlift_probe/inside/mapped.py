"""Recognises arrays that are a file on disk, mapped for reading only. Such an array is known by
where it lies, so that none of it need be read."""

import os
from typing import Any

from numlift_probe import paths
from numlift_probe.inside.run import Run
from numlift_probe.snapshot import is_mapped
from numlift_probe.values import location_of


def _file_at(address: int) -> tuple[str, int] | None:
    with open("/proc/self/maps", "rb") as table:
        for line in table:
            span, _, offset, *rest = line.rstrip(b"\n").split(maxsplit=5)
            start, end = (int(edge, 16) for edge in span.split(b"-"))
            if start <= address < end:
                return os.fsdecode(rest[-1]), int(offset, 16) + address - start
    return None


def locate(run: Run, array: Any) -> str | None:
    """Its place in one of the user's own files, if the run has not written to that."""
    found = is_mapped(array) and _file_at(array.__array_interface__["data"][0])
    if not found or not (original := run.original_of(found[0])):
        return None
    strides = () if array.flags.c_contiguous else array.strides
    return location_of(paths.from_system(original), found[1], strides)
