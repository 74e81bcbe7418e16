"""Runs a program, and holds every value in it against what the sound analysis claims."""

import ast
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np

BUILD = Path(os.environ.get("NUMLIFT", Path(__file__).parents[2] / "build" / "numlift")).parent
TOOL = BUILD / "tests" / "claims"
# In the order of their bits.
KINDS = "array scalar bool int float complex list tuple container range generator inert other"
KINDS = [*KINDS.split(), "unknown"]
DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64"
DTYPES = [*DTYPES.split(), "complex64", "complex128", "other"]
NO, MAYBE, YES = range(3)
LOOKS = 40


def named(bits, names):
    return [name for place, name in enumerate(names) if bits >> place & 1]


def kind_of(value):
    exact = {np.ndarray: "array", np.random.Generator: "generator", str: "inert", bytes: "inert"}
    exact |= {kind: kind.__name__ for kind in (bool, int, float, complex, list, tuple, range)}
    if isinstance(value, np.generic):
        return "scalar"
    if isinstance(value, dict | set | slice) or hasattr(value, "__next__"):
        return "container"
    return "inert" if value is None else exact.get(type(value), "other")


def place_of(node):
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


class Claims:
    def __init__(self, path, others=()):
        self.path = path
        done = subprocess.run(
            [TOOL, path.name, *others], cwd=path.parent, capture_output=True, check=True
        )
        self.module, *rest = map(json.loads, done.stdout.splitlines())
        self.values = {tuple(claim["at"]): claim for claim in rest if "kinds" in claim}
        self.apart = {}
        for claim in rest:
            if "apart" in claim:
                self.apart.setdefault(tuple(claim["at"]), set()).add(tuple(claim["apart"]))
        self.faults, self.looks, self.atoms = [], Counter(), {}

    def fits(self, dim, actual, frame):
        if dim is None:
            return True
        atom, offset, clipped = dim
        if not atom:
            return actual == offset
        if clipped and not actual:
            return self.atoms.get((frame, atom), -offset) + offset <= 0
        return self.atoms.setdefault((frame, atom), actual - offset) == actual - offset

    def holds(self, claim, value, frame):
        kind, kinds = kind_of(value), named(claim["kinds"], KINDS)
        if "unknown" in kinds:
            return True
        if kind not in kinds:
            return False
        if isinstance(value, int | np.integer):
            least, most = claim["bounds"]
            if (least > -(2**63) and value < least) or (most < 2**63 - 1 and value > most):
                return False
            if not self.fits(claim["number"], int(value), frame):
                return False
        if kind not in ("array", "scalar"):
            return True
        dtype, shape = str(value.dtype), claim["shape"]
        flags = [("writable", value.flags.writeable), ("contiguous", value.flags.c_contiguous)]
        return (
            (dtype if dtype in DTYPES else "other") in named(claim["dtypes"], DTYPES)
            and value.ndim >= claim["has_axes"]
            and (shape is None or len(shape) == value.ndim)
            and all(self.fits(*pair, frame) for pair in zip(shape or (), value.shape, strict=False))
            and (kind == "scalar" or all(flag or claim[name] != YES for name, flag in flags))
        )

    def see(self, place, value):
        self.looks[place] += 1
        if self.looks[place] <= LOOKS and not self.holds(
            self.values[place], value, sys._getframe(1)
        ):
            self.faults.append(f"{self.values[place]} is not true of {value!r}")
        return value

    def see_apart(self, place):
        self.looks[place, "apart"] += 1
        frame = sys._getframe(1)
        for pair in self.apart[place] if self.looks[place, "apart"] <= LOOKS else ():
            a, b = (eval(text, frame.f_globals, frame.f_locals) for text in pair)
            if np.shares_memory(a, b):
                self.faults.append(f"{pair} share memory at {place}")

    def run(self):
        """Returns the program's variables."""
        tree = ast.fix_missing_locations(Watcher(self).visit(ast.parse(self.path.read_bytes())))
        names = {"__name__": "__main__", "_claims": self}
        exec(compile(tree, self.path, "exec"), names)
        return names


class Watcher(ast.NodeTransformer):
    def __init__(self, claims):
        self.claims = claims

    def call(self, method, place, *arguments):
        function = ast.Attribute(ast.Name("_claims", ast.Load()), method, ast.Load())
        return ast.Call(function, [ast.Constant(place), *arguments], [])

    def visit(self, node):
        if isinstance(node, ast.JoinedStr | ast.pattern):
            return node
        self.generic_visit(node)
        if isinstance(node, ast.stmt) and place_of(node) in self.claims.apart:
            return [ast.Expr(self.call("see_apart", place_of(node))), node]
        watched = ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.BinOp | ast.UnaryOp
        if not isinstance(node, watched | ast.Compare | ast.IfExp | ast.BoolOp):
            return node
        claim = self.claims.values.get(place_of(node))
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if claim and is_read and "unknown" not in named(claim["kinds"], KINDS):
            return self.call("see", place_of(node), node)
        return node
