"""Flattens any value to leaves. Arrays go to a store, named by their content, so that what two
runs agree on is kept once and need never be read back."""

import array
import collections
import contextlib
import enum
import fcntl
import hashlib
import io
import itertools
import math
import mmap
import numbers
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from numlift_probe.contents import is_shown_as_text, reader_of
from numlift_probe.device import DeviceArrays
from numlift_probe.transfers import backend_of, on_host
from numlift_probe.values import Array, Form, Leaf, Leaves, Opaque, Scalar, Text

LEAF_LIMIT = 200_000
_DEPTH_LIMIT = 60
_INLINE_BYTES = 2048
_LONG_LIST = 32
_CHUNK = 1 << 20
_LEAST_MAPPED = 1 << 20  # below this, reading an array is as quick as finding its file

_KINDS = {"b": "bool", "i": "int", "u": "int", "f": "float", "c": "complex"}
_PYTHON_DTYPES = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}


def _pieces(values: Any) -> Iterator[Any]:
    """An array's elements in C order, without a copy of the whole."""
    if values.flags.c_contiguous:
        flat = values.reshape(-1)
        yield from (flat[start : start + _CHUNK] for start in range(0, flat.size, _CHUNK))
    elif (row := values.size // len(values)) > _CHUNK:
        for part in values:
            yield from _pieces(part)
    else:
        step = _CHUNK // row
        yield from (values[start : start + step].ravel() for start in range(0, len(values), step))


def _chunks(values: Any) -> Iterator[Any]:
    return (piece.view("u1") for piece in _pieces(values) if values.itemsize)


def is_mapped(values: Any) -> bool:
    """Whether it is a large array in a file that is mapped for reading only."""
    if values.flags.writeable or values.nbytes < _LEAST_MAPPED:
        return False
    while type(values) is memoryview or getattr(values, "base", None) is not None:
        values = values.obj if type(values) is memoryview else values.base
    return type(values) is mmap.mmap and memoryview(values).readonly


def _digest(parts: Any) -> str:
    digest = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        digest.update(part)
    return digest.hexdigest()


class Store:
    """Holds arrays of up to `budget` bytes in all, and none that the `partner` folder has."""

    def __init__(self, folder: str, budget: float, partner: str | None = None) -> None:
        self.folder = folder
        self.bytes_seen = 0
        self.device: DeviceArrays | None = None
        # Gives the place of an array that is on disk already, and will stay as it is.
        self.locate: Callable[[Any], str | None] = lambda _values: None
        self._budget = budget
        self._partner = partner or folder

    def _reserve(self, size: int) -> bool:
        """The processes of a run share the budget, through a ledger."""
        with open(f"{self.folder}/ledger", "a+") as ledger:
            fcntl.flock(ledger, fcntl.LOCK_EX)
            ledger.seek(0)
            used = int(ledger.read() or 0) + size
            if used <= self._budget:
                ledger.truncate(0)
                ledger.write(str(used))
            return used <= self._budget

    def _write(self, digest: str, parts: Any, size: int) -> None:
        path = f"{self.folder}/{digest}"
        draft = f"{path}.{os.getpid()}"
        try:
            if self._reserve(size):
                with open(draft, "wb") as file:
                    file.writelines(parts)
                os.replace(draft, path)
        except OSError:
            # On a full disk the digest still shows whether two arrays are the same.
            self._budget = 0
            with contextlib.suppress(OSError):
                os.unlink(draft)

    def put(self, parts: Callable[[], Any], size: int) -> tuple[str, bytes | None]:
        self.bytes_seen += size
        digest = _digest(parts())
        if size <= _INLINE_BYTES:
            return digest, b"".join(parts())
        places = (f"{folder}/{digest}" for folder in (self._partner, self.folder))
        if size <= self._budget and not any(map(os.path.exists, places)):
            self._write(digest, parts(), size)
        return digest, None


def _scalar(value: Any) -> Scalar | None:
    if type(value) in _PYTHON_DTYPES:
        return Scalar(type(value).__name__, value, _PYTHON_DTYPES[type(value)])
    if backend_of(value):
        return None if value.ndim else _scalar(on_host(value))
    numpy = sys.modules.get("numpy")
    if numpy and (type(value) is numpy.ndarray or issubclass(type(value), numpy.generic)):
        if value.ndim == 0 and value.dtype.kind in _KINDS:
            return Scalar(_KINDS[value.dtype.kind], value.item(), value.dtype.name)
        return None
    for plain in (int, float, complex):
        if issubclass(type(value), plain):
            return _scalar(plain(value))
    return None


def _packable_types(plain: type) -> set[type]:
    """Those that `array` reads as it does the plain int or float, with no conversion in Python."""
    if not (numpy := sys.modules.get("numpy")):
        return {plain}
    return {
        plain,
        *(numpy.dtype(code).type for code in ("efd" if plain is float else "bhilqBHILQ")),
    }


def key_text(key: object) -> str:
    if scalar := _scalar(key):
        return repr(scalar.value)
    if isinstance(key, tuple):
        return f"({', '.join(map(key_text, key))})"
    if isinstance(key, str):
        return str.__repr__(key)
    if key is None or isinstance(key, bytes | enum.Enum) or is_shown_as_text(type(key)):
        return repr(key)
    return f"<{type(key).__name__}>"


def _members(label: str, texts: list[str]) -> Form:
    ordered = sorted(texts)
    shown = ", ".join(ordered[:6]) + (f" and {len(texts) - 6} more" if len(texts) > 6 else "")
    return Form(f"{label} {{{shown}}}", _digest([repr(ordered).encode()]))


class Snapshot:
    """The leaves of one value. `is_own` says whether a class belongs to the user's project."""

    def __init__(self, value: object, store: Store, is_own: Callable[[type], bool]) -> None:
        self.leaves: Leaves = {}
        self.cut_short = False
        self._store = store
        self._is_own = is_own
        self._ancestors: set[int] = set()
        self._visited: dict[int, object] = {}  # kept alive, so that no id is used again
        self._library_depth = 0
        self._add("", value)

    def _add(self, path: str, value: Any) -> None:
        if len(self.leaves) >= LEAF_LIMIT or len(self._ancestors) >= _DEPTH_LIMIT:
            self.cut_short = True
        elif scalar := _scalar(value):
            self.leaves[path] = scalar
        elif id(value) in self._ancestors:
            self.leaves[path] = Form("a reference to its own container")
        else:
            self._ancestors.add(id(value))
            # Reserved first, so that a container comes before what it holds.
            self.leaves[path] = Opaque(type(value).__name__)
            # An odd object must not bring the user's program down. It stays opaque.
            with contextlib.suppress(Exception):
                self.leaves[path] = self._expand(path, value)
            self._ancestors.remove(id(value))

    def _expand(self, path: str, value: Any) -> Leaf:
        cls, numpy = type(value), sys.modules.get("numpy")
        if issubclass(cls, str):
            return Text(str.__str__(value))
        if numpy and issubclass(cls, numpy.ndarray | numpy.generic):
            return self._array(path, numpy, value)
        if backend_of(value) and (device := self._store.device):
            # Calls are sampled by this count, so it must not depend on whether it is downloaded.
            seen = self._store.bytes_seen + value.nbytes
            leaf = device.leaf(value, lambda: self._array(path, numpy, on_host(value)))
            self._store.bytes_seen = seen
            return leaf
        if backend_of(value):
            return self._array(path, numpy, on_host(value))
        if hasattr(cls, "__cuda_ndarray__") or cls.__name__ == "FakeCUDAArray":
            return self._array(path, numpy, value.copy_to_host())
        if issubclass(cls, list | tuple | collections.deque | array.array):
            return self._sequence(path, value)
        if issubclass(cls, dict):
            return self._mapping(path, value)
        if issubclass(cls, set | frozenset):
            return _members("a set", [key_text(member) for member in value])
        if issubclass(cls, bytes | bytearray):
            return Form(f"{len(value)} bytes", _digest([value]))
        if value is None or issubclass(cls, range | slice | enum.Enum | numbers.Number):
            return Form(repr(value))
        return self._object(path, value)

    def _array(self, path: str, numpy: Any, value: Any) -> Leaf:
        plain = numpy.asarray(value)
        if type(value) not in (numpy.ndarray, numpy.memmap) and isinstance(value, numpy.ndarray):
            for name, member in subclass_contents(numpy, value).items():
                self._add(f"{path}.{name}", member)
            return Form(f"a {type(value).__name__}")
        if plain.dtype.kind in "biufc" and (location := self._store.locate(plain)):
            self._store.bytes_seen += plain.nbytes
            return Array(
                str(plain.dtype), plain.shape, location, None, not is_blank(plain), True, None
            )
        if plain.dtype.names:
            for name in plain.dtype.names:
                self._add(f"{path}[{name!r}]", plain[name])
        elif plain.dtype.kind in "OT":
            self._add(path + ".flat", plain.ravel().tolist())
        else:
            digest, inline = self._store.put(lambda: _chunks(plain), plain.nbytes)
            pieces = _pieces(plain) if plain.dtype.kind in "fc" else ()
            finite = all(numpy.isfinite(piece).all() for piece in pieces)
            telling = not is_blank(plain)
            return Array(str(plain.dtype), plain.shape, digest, inline, telling, finite, None)
        return Form(f"an array of {plain.dtype} with shape {plain.shape}")

    def _sequence(self, path: str, value: Any) -> Leaf:
        label = "tuple" if isinstance(value, tuple) else type(value).__name__
        if len(value) >= _LONG_LIST and (packed := self._packed(value)):
            self.leaves[path + "[:]"] = packed
            return Form(f"a {label} of {len(value)} {packed.dtype[:-2]}s")
        for index, member in enumerate(itertools.islice(value, LEAF_LIMIT)):
            self._add(f"{path}[{index}]", member)
        return Form(f"a {label} of {len(value)}")

    def _packed(self, members: Any) -> Array | None:
        first = _scalar(members[0])
        if not first or first.kind not in ("int", "float"):
            return None
        if not set(map(type, members)) <= _packable_types(type(first.value)):
            scalars = list(map(_scalar, members))
            if not all(s and type(s.value) is type(first.value) for s in scalars):
                return None
            members = [scalar.value for scalar in scalars if scalar]
        try:
            data = array.array("q" if first.kind == "int" else "d", members).tobytes()
        except (OverflowError, TypeError):
            return None
        digest, inline = self._store.put(lambda: [data], len(data))
        finite = list(map(math.isfinite, members))
        dtype, shape = first.kind + "64", (len(members),)
        return Array(dtype, shape, digest, inline, any(finite), all(finite), first.dtype)

    def _mapping(self, path: str, value: Any) -> Leaf:
        # Any `globals()` leads to the builtins, and they lead to the probe itself.
        if "__numlift__" in dict.keys(value):
            return Opaque("builtins")
        keys = []
        repeats: collections.Counter[str] = collections.Counter()
        for key, member in list(dict.items(value)):
            text = key_text(key)
            repeats[text] += 1
            keys.append(text if repeats[text] == 1 else f"{text} {repeats[text]}")
            self._add(f"{path}[{keys[-1]}]", member)
        return _members("a dict with keys", keys)

    def _object(self, path: str, value: Any) -> Leaf:
        cls = type(value)
        if is_shown_as_text(cls):
            return Text(str(value))
        if cls is io.StringIO:
            return Text(value.getvalue())
        # A library's objects may refer to each other along very many paths.
        is_shared = id(value) in self._visited and self._library_depth > 0
        contents = None if is_shared else reader_of(cls, self._is_own)(value)
        if contents is None:
            return Opaque(cls.__name__)
        self._visited[id(value)] = value
        is_library = not self._is_own(cls)
        self._library_depth += is_library
        for name, member in contents.items():
            self._add(f"{path}.{name}", member)
        self._library_depth -= is_library
        return Form("an object")


def subclass_contents(numpy: Any, value: Any) -> dict[str, Any]:
    if type(value).__module__.startswith("numpy.ma") and hasattr(value, "mask"):
        # What lies under the mask is arbitrary.
        data = numpy.asarray(value.filled(numpy.zeros((), value.dtype)))
        return {"mask": numpy.ma.getmaskarray(value), "data": data}
    return {"data": numpy.asarray(value), "unit": str(getattr(value, "unit", ""))}


def is_blank(values: Any) -> bool:
    """Whether an array is empty or has no finite element, a fixed boundary aside."""
    if values.size == 0 or values.dtype.kind not in "fc":
        return bool(values.size == 0)
    rims = (min(2, extent // 4) for extent in values.shape)
    inside = values[(*(slice(rim, -rim or None) for rim in rims), ...)]
    finite = sys.modules["numpy"].isfinite
    return not finite(inside.flat[0]) and not any(finite(part).any() for part in _pieces(inside))


def fingerprint(value: Any) -> object:
    """Of a number or an array: cheaply tells whether it has changed."""
    value, numpy = on_host(value), sys.modules.get("numpy")
    if not numpy or not isinstance(value, numpy.ndarray) or value.dtype.hasobject:
        return repr(_scalar(value))
    if is_mapped(value):
        return value.shape, value.dtype, value.strides, value.__array_interface__["data"]
    return value.shape, value.dtype, [zlib.crc32(c) for c in _chunks(numpy.asarray(value))]
