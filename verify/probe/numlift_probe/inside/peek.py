"""Evaluates an expression beside the program without running any of the program's own code.

`translate` turns the expression into calls of the checked operations here. Names stay names, so
that Python itself resolves locals, closures and globals.
"""

import ast
import operator
import sys
from collections import namedtuple
from types import MemberDescriptorType, ModuleType, SimpleNamespace
from typing import Any

_ARRAY_ATTRIBUTES = frozenset(
    ["shape", "size", "ndim", "dtype", "T", "real", "imag", "strides", "itemsize", "nbytes"]
)
_FIELD_TYPES = (MemberDescriptorType, type(namedtuple("Pair", "a b").a))  # type: ignore[attr-defined]
_PLAIN_ACCESS = tuple(
    getattr(base, hook)
    for base in (object, type, tuple, list, dict, ModuleType, SimpleNamespace)
    for hook in ("__getattribute__", "__setattr__")
)
_OPERATORS: dict[str, Any] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": operator.pow,
    "LShift": operator.lshift,
    "RShift": operator.rshift,
    "BitAnd": operator.and_,
    "BitOr": operator.or_,
    "BitXor": operator.xor,
    "USub": operator.neg,
    "UAdd": operator.pos,
    "Invert": operator.invert,
    "Not": operator.not_,
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
}
_PLAIN_ENDS = frozenset([int, type(None)])
_MISSING = object()


class OpaqueError(Exception):
    """Only the program's own code could tell."""


def _is_array(value: object) -> bool:
    return type(value) is getattr(sys.modules.get("numpy"), "ndarray", None)


def numpy_kind(value: Any) -> str | None:
    """The dtype's kind, for one of NumPy's own scalars."""
    numpy, cls = sys.modules.get("numpy"), type(value)
    if numpy and issubclass(cls, numpy.generic) and cls.__module__ == "numpy":
        return str(value.dtype.kind)
    return None


def is_integer(value: object) -> bool:
    return type(value) is int or numpy_kind(value) in ("i", "u")


def number(value: Any) -> Any:
    if type(value) in (int, float, bool, complex) or numpy_kind(value) in tuple("biufc"):
        return value
    raise OpaqueError


def _in_class(cls: type, name: str) -> Any:
    for base in cls.__mro__:
        if name in base.__dict__:
            return base.__dict__[name]
    return _MISSING


def _plain(value: Any) -> Any:
    if value is _MISSING or hasattr(type(value), "__get__"):
        raise OpaqueError
    return value


def attribute(owner: Any, name: str) -> Any:
    cls = type(owner)
    if name in _ARRAY_ATTRIBUTES and (_is_array(owner) or numpy_kind(owner)):
        return getattr(owner, name)
    is_frozen = getattr(_in_class(cls, "__dataclass_params__"), "frozen", False)
    if cls.__getattribute__ not in _PLAIN_ACCESS or not (
        is_frozen or cls.__setattr__ in _PLAIN_ACCESS
    ):
        raise OpaqueError
    shared = _in_class(cls, name)
    if type(shared) in _FIELD_TYPES:
        return shared.__get__(owner, cls)
    if hasattr(type(shared), "__set__") or hasattr(type(shared), "__delete__"):
        raise OpaqueError
    if issubclass(cls, type):
        return _plain(_in_class(owner, name))
    own = object.__getattribute__(owner, "__dict__") if cls.__dictoffset__ else {}
    return own[name] if name in own else _plain(shared)


def _is_basic(index: object) -> bool:
    if type(index) is slice:
        ends = index.start, index.stop, index.step
        return _PLAIN_ENDS.issuperset(map(type, ends)) or all(map(_is_basic, ends))
    return index is None or index is Ellipsis or is_integer(index)


def item(owner: Any, index: Any) -> Any:
    parts = index if type(index) is tuple else (index,)
    if type(owner) is dict:
        safe = all(type(part) in (str, float, bool) or _is_basic(part) for part in parts)
    else:
        safe = (type(owner) in (list, tuple) or _is_array(owner)) and all(map(_is_basic, parts))
    if not safe:
        raise OpaqueError
    return owner[index]


def operate(name: str, *operands: Any) -> Any:
    # A power in a branch that the program never takes could run for hours.
    if name in ("Pow", "LShift") and is_integer(operands[1]) and operands[1] > 4096:
        raise OpaqueError
    return _OPERATORS[name](*map(number, operands))


def length(function: object, value: Any) -> int:
    sized = type(value) in (list, tuple, dict, set, frozenset, str, bytes, range)
    if function is not len or not (sized or _is_array(value)):
        raise OpaqueError
    return len(value)


def refuse() -> None:
    raise OpaqueError


def in_class_body(names: dict[str, Any], name: str, outer: Any) -> Any:
    return names[name] if name in names else outer()


class _Translator:
    def __init__(self, class_name: str, in_class: bool) -> None:
        self._prefix = "_" + class_name.lstrip("_") if class_name.lstrip("_") else ""
        self._in_class = in_class

    def _mangled(self, name: str) -> str:
        return self._prefix + name if name.startswith("__") and not name.endswith("__") else name

    def _call(self, helper: str, *args: ast.expr | str | None) -> str:
        words = (self.source(a) if isinstance(a, ast.expr) else repr(a) for a in args)
        return f"__numlift__.peek.{helper}({', '.join(words)})"

    def _operation(self, op: ast.AST, *operands: ast.expr) -> str:
        return self._call("operate", type(op).__name__, *operands)

    def source(self, node: ast.expr | None) -> str:
        match node:
            case None:
                return "None"
            case ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant(int())):
                return ast.unparse(node)
            case ast.Name(name) if self._in_class:
                key = self._mangled(name)
                return f"__numlift__.peek.in_class_body(__names__, {key!r}, lambda: {name})"
            case ast.Name(name):
                return name
            case ast.Attribute(owner, name):
                return self._call("attribute", owner, self._mangled(name))
            case ast.Subscript(owner, index):
                return self._call("item", owner, index)
            case ast.Slice(lower, upper, step):
                return f"__numlift__.slice({', '.join(map(self.source, (lower, upper, step)))})"
            case ast.Tuple(items):
                return f"({''.join(self.source(part) + ', ' for part in items)})"
            case ast.List(items):
                return f"[{', '.join(map(self.source, items))}]"
            case ast.Call(ast.Name("len") as function, [value], []):
                return self._call("length", function, value)
        return self._arithmetic(node)

    def _arithmetic(self, node: ast.expr) -> str:
        match node:
            case ast.BinOp(left, op, right):
                return self._operation(op, left, right)
            case ast.UnaryOp(unary, operand):
                return self._operation(unary, operand)
            case ast.Compare(left, ops, rights):
                steps = map(self._operation, ops, [left, *rights], rights)
                return f"({' and '.join(steps)})"
            case ast.BoolOp(joiner, values):
                word = " and " if isinstance(joiner, ast.And) else " or "
                return f"({word.join(self._call('number', value) for value in values)})"
        return self._call("refuse")


def parse(entry: str) -> ast.expr | None:
    """An expression, or what may stand between square brackets."""
    for template in ("({}\n)", "_[{}\n]"):
        try:
            node = ast.parse(template.format(entry), mode="eval").body
        except SyntaxError:
            continue
        return node.slice if template[0] == "_" and isinstance(node, ast.Subscript) else node
    return None


def translate(node: ast.expr | None, class_name: str, in_class: bool) -> str:
    """The source of a function that gives the value, or raises. `in_class`: right in its body."""
    body = _Translator(class_name, in_class).source(node) if node else "__numlift__.peek.refuse()"
    return f"(lambda{' __names__=__numlift__.locals()' if in_class else ''}: {body})"
