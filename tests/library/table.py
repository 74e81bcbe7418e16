"""The function table, as the built program has it, and the real functions that its rows name."""

import enum
import importlib
import json
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np

LIBRARY = Path(__file__).resolve().parents[2] / "rewrite" / "library"


def header(name):
    return re.sub(r"/\*.*?\*/", "", (LIBRARY / name).read_text(), flags=re.DOTALL)


def bits(name, prefix, pattern=r"(\w+) = 1 << (\d+)"):
    found = re.findall(prefix + pattern, header(name))
    return enum.IntFlag(name, {word: 1 << int(bit) for word, bit in found})


def words(name, prefix):
    found = dict.fromkeys(re.findall(rf"^ +{prefix}(\w+),", header(name), flags=re.MULTILINE))
    return enum.IntEnum(name, list(found), start=0)


Effect = bits("api.h", "")
Kind = bits("kinds.h", "K_")
Dtype = bits("dtype.h", "DT_")
Trait = bits("traits.h", "FN_", r"(\w+) TRAIT\((\d+)\)")
Result = words("api.h", "AS_")
DtypeRule = words("dtype.h", "TO_")
Layout = words("api.h", "LAYOUT_")
Domain = words("domain.h", "DOMAIN_")
NO, MAYBE, YES = range(3)

CLASSES = {
    "array": [np.ndarray],
    "rng": [np.random.Generator, np.random.RandomState],
    "text": [str],
}
OWNERS = ("numpy", "scipy", "math", "builtins", *CLASSES)


def inspected(program, *arguments):
    done = subprocess.run([program, *arguments], capture_output=True, text=True, check=True)
    return [SimpleNamespace(**json.loads(line)) for line in done.stdout.splitlines()]


def found_in(owner, name):
    """Each real thing of that name."""
    if owner in CLASSES:
        holders = CLASSES[owner]
    elif isinstance(getattr(np, owner.removeprefix("numpy."), None), np.ufunc):
        holders = [getattr(np, owner.removeprefix("numpy."))]
    elif owner.startswith("scipy.stats."):
        holders = [getattr(importlib.import_module("scipy.stats"), owner.rpartition(".")[2])]
    else:
        holders = [importlib.import_module(owner)]
    return [getattr(holder, name) for holder in holders if hasattr(holder, name)]


def entries(rows):
    """A row for each owner, with `owner`, its usual `name` and the `label` of both."""
    for row in rows:
        name = row.names.split()[0]
        for owner in row.owners.split():
            if owner.split(".")[0] in OWNERS:
                yield SimpleNamespace(**vars(row), owner=owner, name=name, label=f"{owner}.{name}")
