"""File names in the form that numlift and the probe exchange, which no locale changes.

That is the name's bytes as UTF-8. A byte that is none stands as U+10FF00 plus its value, since JSON
cannot carry the surrogates that Python uses for it.
"""

import os

_ESCAPES = {0xDC00 + byte: 0x10FF00 + byte for byte in range(0x80, 0x100)}
_SURROGATES = {escape: surrogate for surrogate, escape in _ESCAPES.items()}


def from_system(path: str) -> str:
    return os.fsencode(path).decode(errors="surrogateescape").translate(_ESCAPES)


def to_system(name: str) -> str:
    return os.fsdecode(name.translate(_SURROGATES).encode(errors="surrogateescape"))


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
