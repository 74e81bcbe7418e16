"""Reads a written file down to its meaning, without the dates that containers add."""

import bz2
import contextlib
import copyreg
import gzip
import io
import lzma
import os
import pickle
import zipfile
from collections.abc import Callable
from typing import Any

from numlift_probe.paths import from_system
from numlift_probe.snapshot import is_blank
from numlift_probe.tasks import datasets
from numlift_probe.values import Array, location_of

_DECOMPRESSORS: dict[bytes, Callable[[bytes], bytes]] = {
    b"\x1f\x8b": gzip.decompress,
    b"BZh": bz2.decompress,
    b"\xfd7zXZ": lzma.decompress,
}
_NUMPY_BUILDERS = ("ndarray", "dtype", "_reconstruct", "scalar", "_frombuffer")
_BUILTIN_BUILDERS = ("complex", "set", "frozenset", "bytearray", "range", "slice", "object")


class Unloaded:
    """Takes the place of any class in a pickle, so that loading runs none of the user's code."""

    def __new__(cls, *args: object, **_kwargs: object) -> "Unloaded":
        self = super().__new__(cls)
        vars(self).update(arguments=args, items=[])
        return self

    def __init__(self, *_args: object, **_kwargs: object) -> None:
        pass

    def __setstate__(self, state: object) -> None:
        vars(self).update(state if isinstance(state, dict) else {"state": state})

    def __setitem__(self, key: object, value: object) -> None:
        vars(self)["items"].append((key, value))

    def extend(self, values: list[object]) -> None:
        vars(self)["items"].extend(values)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        known = (
            (module.partition(".")[0] == "numpy" and name in _NUMPY_BUILDERS)
            or (module in ("builtins", "__builtin__") and name in _BUILTIN_BUILDERS)
            or (module, name) in (("_codecs", "encode"), (copyreg.__name__, "_reconstructor"))
        )
        return super().find_class(module, name) if known else type(name, (Unloaded,), {})


def decompressed(data: bytes) -> bytes:
    for magic, decompress in _DECOMPRESSORS.items():
        if data.startswith(magic):
            try:
                return decompress(data)
            except (OSError, EOFError, ValueError, lzma.LZMAError):
                break
    return data


def _load_npy(stream: io.BytesIO) -> object:
    import numpy as np

    start = stream.tell()
    try:
        return np.load(stream, allow_pickle=False)
    except ValueError:
        stream.seek(start)
        stream.readline()  # past the header of an array of objects
        return _Unpickler(stream).load()


def _load_all(data: bytes, load: Callable[[io.BytesIO], object]) -> object:
    """A program may save several values to one open file."""
    stream = io.BytesIO(data)
    values = []
    while stream.tell() < len(data):
        values.append(load(stream))
    return values[0] if len(values) == 1 else values


def _load_zip(data: bytes) -> object:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # The properties of an office document are its author and dates.
        names = (name for name in archive.namelist() if not name.startswith("docProps/"))
        return {name.removesuffix(".npy"): _load_member(archive.read(name)) for name in names}


def _load_member(data: bytes) -> object:
    value = structured(data)
    with contextlib.suppress(UnicodeDecodeError):
        return data.decode() if value is data and b"\0" not in data else value
    return value


def _load_picture(data: bytes) -> object:
    import numpy as np
    from PIL import Image, ImageSequence

    with Image.open(io.BytesIO(data)) as image:
        frames = [np.array(frame) for frame in ImageSequence.Iterator(image)]
    return frames[0] if len(frames) == 1 else frames


def structured(data: bytes, is_picture: bool = False) -> object:
    """The value that the file holds, or `data` itself where its format is not known."""
    try:
        if data.startswith(b"\x93NUMPY"):
            return _load_all(data, _load_npy)
        if data.startswith(b"PK\x03\x04"):
            return _load_zip(data)
        if data[:1] == b"\x80" and data.endswith(b"."):
            return _load_all(data, lambda stream: _Unpickler(stream).load())
        if data.startswith((datasets.HDF5, *datasets.CLASSIC)):
            return datasets.load(data)
        if data.startswith(b"MATLAB 5.0"):
            return data[116:]  # the text before that holds a date
        if is_picture:
            return _load_picture(data)
    except Exception:  # a damaged file, or a reader that is not installed
        return data
    return data


def array_in_place(path: str) -> Array | None:
    """The one plain array of a .npy file, left where it is; None for any other file."""
    import numpy as np

    try:
        values = np.lib.format.open_memmap(path, "r")  # type: ignore[no-untyped-call, unused-ignore]
    except (ValueError, OSError):
        return None
    is_plain = values.dtype.kind in "biufc" and values.flags.c_contiguous
    if not is_plain or values.offset + values.nbytes != os.path.getsize(path):
        return None
    location, telling = location_of(from_system(path), values.offset), not is_blank(values)
    return Array(str(values.dtype), values.shape, location, None, telling, telling, None)
