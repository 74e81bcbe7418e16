"""Reads HDF5 and netCDF files by value, with the library that the program wrote them with."""

import datetime
import importlib
import importlib.util
import io
import re
from collections.abc import Iterator
from typing import Any

HDF5, CLASSIC = b"\x89HDF\r\n\x1a\n", (b"CDF\x01", b"CDF\x02", b"CDF\x05")
# A small file may declare, or compress, far more than fits in memory.
_MOST_ELEMENTS = 1 << 28
_TIME = r"\d\d?:?\d\d(?::?\d\d(?:[.,]\d+)?)?"
_DATES = (
    *("%Y[-/.]?%m[-/.]?%d", "%d[-/.]%m[-/.]%Y", "%m/%d/%Y", "(?:%a,? )?%d[ -]%b[ -]%Y"),
    f"%a %b +0?%-d {_TIME}(?: [A-Z]+)? %Y",
)


def _values(variable: Any) -> object:
    if (variable.size or 0) > _MOST_ELEMENTS:
        raise MemoryError
    return variable[...]


def _undated(value: object) -> object:
    """Of an attribute. Only a date of about today can be when the file was written."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if not isinstance(value, str):
        return value
    days = (datetime.date.today() + datetime.timedelta(offset) for offset in range(-2, 3))
    dates = "|".join(day.strftime(form) for day in days for form in _DATES)
    return re.sub(f"(?:{dates})(?:[T_ ,]+{_TIME})?", "DATE", value)


def _of_hdf5(data: bytes) -> dict[str, object]:
    h5py = importlib.import_module("h5py")
    found: dict[str, object] = {}

    def add(name: str, group: Any, seen: tuple[Any, ...]) -> None:
        found.update({f"{name}@{key}": _undated(value) for key, value in group.attrs.items()})
        if isinstance(group, h5py.Dataset):
            found[name] = _values(group)
        elif isinstance(group, h5py.Group) and group not in seen:
            found[name + "/"] = None
            for key in group:
                path, link = f"{name}/{key}", group.get(key, getlink=True)
                if isinstance(link, h5py.HardLink):
                    add(path, group[key], (*seen, group))
                else:
                    found[path] = getattr(link, "filename", ""), link.path

    with h5py.File(io.BytesIO(data), "r") as file:
        add("", file, ())
    return found


def _of_netcdf_group(name: str, group: Any) -> Iterator[tuple[str, object]]:
    yield name + "/", {key: len(dimension) for key, dimension in group.dimensions.items()}
    yield from ((f"{name}@{key}", _undated(group.getncattr(key))) for key in group.ncattrs())
    for key, variable in group.variables.items():
        yield f"{name}/{key}", _values(variable)
        yield f"{name}/{key} dimensions", variable.dimensions
        yield from (
            (f"{name}/{key}@{a}", _undated(variable.getncattr(a))) for a in variable.ncattrs()
        )
    for key, inner in group.groups.items():
        yield from _of_netcdf_group(f"{name}/{key}", inner)


def load(data: bytes) -> dict[str, object]:
    """By path, with `@` before an attribute's name. netCDF-4 is HDF5, but not the reverse."""
    if data.startswith(HDF5) and importlib.util.find_spec("h5py"):
        return _of_hdf5(data)
    if data.startswith(HDF5) and b"_NCProperties" not in data:
        raise ImportError("h5py")
    with importlib.import_module("netCDF4").Dataset("file", memory=data) as file:
        file.set_auto_maskandscale(False)
        return dict(_of_netcdf_group("", file))
