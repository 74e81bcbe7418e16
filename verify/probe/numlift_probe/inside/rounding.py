"""Makes the original round in another way, to show how far rounding alone moves its results.
The plan says where and how; see verify/changes/rounding_plan.h."""

import ast
import functools
import math
import operator
import statistics
from collections.abc import Callable
from typing import Any

from numlift_probe import syntax, transfers
from numlift_probe.inside.nudges import Nudges, is_float
from numlift_probe.inside.run import Run
from numlift_probe.inside.trees import Tree


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These round many times on their way, which is like an error in what they are given.
_SUMS = _names(
    """sum nansum fsum cumsum mean nanmean average var std cov corrcoef trace dot vdot inner matmul
    multi_dot tensordot einsum convolve correlate convolve2d fftconvolve cross diff gradient
    trapz trapezoid polyval reduce reduceat accumulate
    fft ifft rfft irfft fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn dct idct dst idst"""
)
# Likewise, and they round even on whole numbers.
_SOLVERS = _names(
    """solve lstsq inv pinv det slogdet cholesky qr svd eig eigh eigvals eigvalsh expm matrix_power
    lu_factor lu_solve cho_factor cho_solve solve_banded solve_triangular spsolve polyfit"""
)
_OTHERS = _names(
    """add subtract multiply divide true_divide reciprocal square sqrt outer prod cumprod norm
    linspace interp bincount histogram histogram2d histogramdd cdist pdist
    exp exp2 expm1 log log2 log10 log1p power pow cbrt hypot sin cos tan sinh cosh tanh erf
    arcsin arccos arctan arctan2 arcsinh arccosh arctanh asin acos atan atan2"""
)
_INEXACT = _SUMS | _SOLVERS | _OTHERS
_LIBRARIES = ("builtins", "math", "cmath", "numpy", "scipy", "numlift_probe", *transfers.BACKENDS)
_OPERATORS = ast.Add | ast.Sub | ast.Mult | ast.Div | ast.Pow | ast.MatMult
_MOST_MEASURED = 256


def _with_callees(tree: Tree, changed: set[ast.stmt]) -> set[ast.stmt]:
    """Adds the bodies of the file's functions that those statements call."""
    nodes = (node for statement in changed for node in syntax.header_nodes(statement))
    called = {syntax.last_name(node.func) for node in nodes if isinstance(node, ast.Call)}
    more = {s for s, at in tree.statements.items() if getattr(at.scope, "name", None) in called}
    return changed if more <= changed else _with_callees(tree, changed | more)


def _may_be_read_again(target: ast.expr) -> bool:
    active = ast.Call | ast.NamedExpr | ast.Yield | ast.YieldFrom | ast.Await
    return not any(isinstance(node, active) for node in ast.walk(target))


def _add_to_statement(tree: Tree, statement: ast.stmt, owner: str, has_operators: bool) -> None:
    operators = _OPERATORS if has_operators else ast.MatMult | ast.Pow
    for node in syntax.header_nodes(statement):
        if isinstance(node, ast.Call) and syntax.last_name(node.func) in _INEXACT:
            tree.wrap(node.func, f"{owner}.callee(__hole__, {syntax.last_name(node.func)!r})")
        elif isinstance(node, ast.BinOp) and isinstance(node.op, operators):
            tree.wrap(node.left, f"{owner}.operand(__hole__)")
    if has_operators and isinstance(statement, ast.AugAssign):
        tree.wrap(statement.value, f"{owner}.copied(__hole__)")
        if _may_be_read_again(statement.target):
            target = ast.unparse(statement.target)
            tree.add_after(statement, f"{target} = {owner}.in_place({target})")


def add_probes(tree: Tree, plan: dict[str, Any]) -> None:
    """They must come after all others, which would be handed operands in place of values."""
    lines = {line for path, line in plan["lines"] if path == tree.path}
    changed = _with_callees(tree, {node for node in tree.statements if node.lineno in lines})
    for statement in tree.statements:
        if tree.is_compiled(statement):
            continue
        if statement in changed:
            _add_to_statement(tree, statement, "__numlift__.rounding", True)
        elif plan["is_wide"] or plan["in_libraries"]:
            _add_to_statement(tree, statement, "__numlift__.rounding.elsewhere", plan["is_wide"])


def _operation(apply: Callable[[Any, Any], Any], is_sum: bool = False) -> Callable[..., Any]:
    def operate(self: "_Operand", other: Any) -> Any:
        return self.rounder.copied(apply(self.value, other), (self.value, other) if is_sum else ())

    return operate


class _Operand:
    """Stands for an operator's left side, so as to see the right side and the result too."""

    __slots__ = ("rounder", "value")

    def __init__(self, rounder: "Rounder", value: Any) -> None:
        self.rounder, self.value = rounder, value

    __add__ = _operation(operator.add, is_sum=True)
    __sub__ = _operation(operator.sub, is_sum=True)
    __mul__ = _operation(operator.mul)
    __truediv__ = _operation(operator.truediv)
    __pow__ = _operation(operator.pow)

    def __matmul__(self, other: Any) -> Any:
        copied = self.rounder.copied
        return copied(copied(self.value) @ copied(other))


class Rounder:
    """For the changed code. It reports the size and precision of the first values that it sees."""

    def __init__(self, run: Run, nudges: Nudges) -> None:
        self._run = run
        self._nudges = nudges
        self._sizes: list[float] = []
        self._has_singles = False
        self.has_begun = False

    def _takes(self, value: Any) -> bool:
        self.has_begun = True
        return is_float(value)

    def _measure(self, value: Any) -> None:
        size = 0.0
        if not hasattr(value, "dtype"):
            size = abs(value)
        elif value.size:
            self._has_singles |= value.dtype.char in "efF"
            size = float(abs(value.flat[:: value.size // 99 + 1]).max())
        self._sizes.append(size if size < math.inf else 0)
        if len(self._sizes) < 8 or len(self._sizes).bit_count() == 1:
            size = statistics.median_high(self._sizes)
            self._run.report("rounded", size=float(size), has_singles=self._has_singles)

    def copied(self, value: Any, terms: tuple[Any, ...] = (), always: bool = False) -> Any:
        if not isinstance(value, float) and (backend := transfers.backend_of(value)):
            values = transfers.on_host(value)
            moved = self.copied(values, tuple(map(transfers.on_host, terms)), always)
            return value if moved is values else backend.array(moved)
        if not self._takes(value):
            return value
        if terms and not all(isinstance(t, int | float) or hasattr(t, "dtype") for t in terms):
            terms = ()
        if len(self._sizes) < _MOST_MEASURED:
            self._measure(terms[0] if terms and is_float(terms[0]) else value)
        return self._nudges.moved(value, terms, always)

    def in_place(self, value: Any) -> Any:
        """For what may be the program's own array, such as a call's `out`."""
        moved = self.copied(value)
        is_array = getattr(value, "ndim", 0) and getattr(value.flags, "writeable", True)
        if moved is value or not is_array:
            return moved
        value[...] = moved
        return value

    def operand(self, value: Any) -> _Operand:
        return _Operand(self, value)

    def _added_up(self, terms: Any, start: Any = 0) -> Any:
        return functools.reduce(lambda total, term: self.operand(total) + term, terms, start)

    def _call(self, function: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
        if name not in _OTHERS:
            always = name in _SOLVERS
            args = (*(self.copied(arg, (), always) for arg in args[:2]), *args[2:])
            if transfers.dtype_kind(owner := getattr(function, "__self__", None)):
                function = getattr(self.copied(owner), name)
        result = function(*args, **kwargs)
        if type(result) is tuple and result:  # a histogram's sums come before its edges
            return self.in_place(result[0]), *result[1:]
        return self.in_place(result)

    def callee(self, function: Any, name: str) -> Any:
        """The project's own function of such a name may write to its arguments."""
        if function is sum:
            return self._added_up
        owner = type(getattr(function, "__self__", function))
        module = getattr(function, "__module__", None) or owner.__module__
        is_library = str(module).partition(".")[0] in _LIBRARIES and owner is not set
        return functools.partial(self._call, function, name) if is_library else function


class _Elsewhere(Rounder):
    """For the rest of the project. What came before the change is the same on both sides, unless
    the library rounds in its own way. Python's floats are spared, since they count time."""

    def __init__(self, run: Run, nudges: Nudges, changed: Rounder, is_waiting: bool) -> None:
        super().__init__(run, nudges)
        self._awaited = changed if is_waiting else None

    def _takes(self, value: Any) -> bool:
        is_due = not self._awaited or self._awaited.has_begun
        return is_due and type(value) is not float and is_float(value)


class Rounding(Rounder):
    def __init__(self, run: Run, plan: dict[str, Any]) -> None:
        nudges = Nudges(plan["seed"], plan["is_harsh"])
        super().__init__(run, nudges)
        is_waiting = bool(plan["lines"]) and not plan["in_libraries"]
        self.elsewhere = _Elsewhere(run, nudges, self, is_waiting)
