"""Makes NumPy round as another backend might, to show which results rounding alone can move.

Sums, products of matrices and library functions get an error in their last place. `+ - * /` and
`sqrt` are correctly rounded everywhere, and are left alone.
"""

import ast
import itertools
import sys
from typing import Any

from numlift_probe import syntax
from numlift_probe.inside.trees import Tree

_INEXACT = frozenset(
    """
    sum nansum prod cumsum cumprod mean nanmean average var std cov trace dot vdot inner matmul
    tensordot einsum convolve norm solve lstsq inv pinv det cholesky qr svd eig eigh eigvals
    eigvalsh fft ifft rfft irfft fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn linspace
    bincount histogram histogram2d histogramdd reduce reduceat
    exp exp2 expm1 log log2 log10 log1p power cbrt hypot sin cos tan sinh cosh tanh
    arcsin arccos arctan arctan2 arcsinh arccosh arctanh
    """.split()  # noqa: SIM905
)


def add_probes(tree: Tree) -> None:
    for statement in tree.statements:
        for node in () if tree.is_compiled(statement) else syntax.header_nodes(statement):
            is_call = isinstance(node, ast.Call) and syntax.last_name(node.func) in _INEXACT
            is_product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult)
            if (is_call or is_product) and isinstance(node, ast.expr):
                tree.wrap(node, "__numlift__.rounding.nudged(__hole__)")


class Rounding:
    def __init__(self) -> None:
        self._seeds = itertools.count()

    def nudged(self, value: Any) -> Any:
        numpy = sys.modules.get("numpy")
        if type(value) is tuple and value:  # a histogram's sums come before its edges
            return (self.nudged(value[0]), *value[1:])
        if not numpy or not (type(value) is numpy.ndarray or isinstance(value, numpy.generic)):
            return value
        if value.dtype.kind not in "fc":
            return value
        generator = numpy.random.Generator(numpy.random.PCG64(next(self._seeds)))
        steps = generator.choice([-1, 1], value.shape) * numpy.finfo(value.dtype).eps
        if not value.ndim or not value.flags.writeable:
            return (value * (1 + steps)).astype(value.dtype)
        # In place, since it may be the call's `out`.
        value *= 1 + steps
        return value
