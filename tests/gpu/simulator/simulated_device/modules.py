"""Loads PTX as a driver would, by way of C. The translations are kept in CuPy's cache."""

import ctypes
import hashlib
import os
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any

from simulated_device.bindings import FOLDER, callback, device, on_device, rebind

_INVALID_PTX = 218


def _translated(ptx: bytes) -> Path:
    cache = os.environ.get("CUPY_CACHE_DIR") or os.path.expanduser("~/.cupy/kernel_cache")
    key = hashlib.sha1((FOLDER / "version").read_bytes() + ptx).hexdigest()
    path = Path(cache, f"{key}.c").absolute()
    if not path.exists():
        from simulated_device.ptx.translate import translate

        text = (FOLDER / "kernel.h").read_text() + translate(ptx.decode())
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=cache, delete=False) as draft:
            draft.write(text)
        os.replace(draft.name, path)
    return path


def _load(module: int, image: int) -> int:
    source = _translated(ctypes.string_at(image))
    return int(device.cuModuleLoad(ctypes.c_void_p(module), bytes(source)))


def bind_driver(module: ModuleType) -> None:
    def function_for(name: str, signature: str) -> Any:
        if name == "cuModuleLoadData":
            return callback(_load, signature, _INVALID_PTX)
        return on_device(name)

    rebind(module, function_for)
