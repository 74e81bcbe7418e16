"""Calls of each function, on operands of many dtypes, ranks and layouts, and what they did."""

import copy
import inspect
import itertools
import math
import warnings
from dataclasses import dataclass

import numpy as np
import scipy.linalg

from tests.library.table import Effect, found_in

DTYPES = [
    "bool",
    "int8",
    "uint8",
    "int64",
    "uint64",
    "float16",
    "float32",
    "float64",
    "complex64",
    "complex128",
]


@dataclass
class Operand:
    text: str  # which tells the analysis all but the values
    value: object
    is_c_ordered: bool = True

    def fresh(self):
        if not isinstance(self.value, np.ndarray):
            return copy.deepcopy(self.value)
        return self.value.copy(order="K")


def array(shape, dtype="float64"):
    """Its matrices are positive definite, and its elements will do as indices."""
    values = np.ones(shape)
    if len(shape) > 1 and shape[-1] == shape[-2]:
        values += np.eye(shape[-1])
    elif shape:
        values += np.arange(values.size).reshape(shape) % 3 - 1
        values = values[..., ::-1].copy()
    return Operand(f"np.ones({shape}, '{dtype}')", values.astype(dtype))


def turned(operand):
    return Operand(f"{operand.text}.T", operand.value.T, False)


def literal(text):
    return Operand(text, eval(text, {"np": np}))


VECTOR, MATRIX = array((3,)), array((3, 3))
SHAPED = [VECTOR, MATRIX, turned(MATRIX), array((2, 3, 3)), turned(array((3, 3, 2)))]
SHAPED += [array((3,), "int64"), array((2, 3)), array(())]
OTHERS = [array(shape, dtype) for dtype in DTYPES for shape in [(3,), (3, 3)]]
OTHERS += map(literal, ["2", "0.5", "True", "1j", "[1, 0, 2]", "[[2.0, 1.0], [1.0, 2.0]]"])
MIXED = [
    (array((3,), "int8"), array((3,), "uint8")),
    (array((3,), "float32"), array((3,), "int64")),
    (array((3,), "float32"), literal("0.5")),
    (array((3,), "int8"), literal("2")),
    (array((3,), "bool"), literal("0.5")),
    (literal("0.5"), array((3,), "float32")),
    (VECTOR, MATRIX),
    (MATRIX, VECTOR),
    (MATRIX, turned(MATRIX)),
    (array(()), VECTOR),
]
PIECES = {"arrays", "tup", "condlist", "choicelist"}
REQUIRED = {
    "shape new_shape": ["(3, 3)", "3", "()"],
    "N n repeats reps shift kth indices_or_sections pad_width window_shape a_min a_max": ["1", "0"],
    "axis axis1 source obj ind fill_value val value values v src vals low lam start b": ["0", "2"],
    "axis2 destination stop deg": ["1"],
    "indices mask": ["np.array([1, 0, 1])", "0"],
    "q p": ["0.5", "[0.25, 0.5]"],
    "dtype": ["'float32'", "'float64'"],
}
OPTIONAL = {
    "axis": ["0", "-1", "None", "(0, 1)"],
    "size": ["3", "(2, 3)", "None"],
    "dtype": ["'float32'"],
    "order": ["'F'"],
    "keepdims": ["True"],
    "copy": ["False"],
    "ndmin": ["2"],
    "n": ["0"],
    "k": ["0"],
    "ord": ["1"],
    "prepend": ["0.5"],
    "initial": ["0.5"],
    "left": ["0.5"],
    "retstep": ["True"],
    "overwrite_input": ["True"],
    "assume_unique": ["True"],
    "weights": ["[0.5, 0.5, 0.5]"],
}
# Those whose arguments do not follow from the names of their parameters.
WRITTEN_OUT = {
    "einsum": ["'ij->ji', {}", "'i,i', {}, np.ones(3)", "'...,...', {}, 1"],
    "reshape": ["{}, -1", "{}, (3, 3)", "{}, (1, -1)"],
    "unravel_index": ["{}, (3, 3)"],
    "indices": ["(2, 3)"],
    "take_along_axis": ["{}, np.array([1, 0]), 0"],
    "put_along_axis": ["{}, np.array([1, 0]), 7, 0"],
    "choose": ["{}, [1.0, 2.0, 3.0]"],
    "select": ["[{}], [1.0]"],
    "broadcast_arrays": ["{}, 1.0"],
    "atleast_1d atleast_2d atleast_3d": ["{}", "{}, 1.0"],
    "arange": ["3", "0.5, 3", "3, dtype='int8'", "np.int8(3)", "np.float32(3)"],
    "linspace logspace geomspace": ["1, 2", "1, 2, 3", "{}, 2, 3", "1, 2, 3, retstep=True"],
    "rand randn": ["", "2, 3"],
    "integers randint seed default_rng": ["3"],
    "multivariate_normal": ["{}, np.eye(3)"],
    "choice shuffle permutation result_type float32 float64 int32 int64 complex128": ["{}"],
    "atan2 copysign fmod pow isclose": ["{}, {}"],
    "at": ["{}, [0, 0], 3"],
    "isinstance": ["{}, int"],
    "hasattr": ["{}, 'T'"],
    "finfo": ["float"],
    "iinfo": ["int"],
    "errstate": ["all='ignore'"],
    "type view item tolist tobytes transpose ndenumerate matrix asmatrix shape size ndim": ["{}"],
}
REQUIRED, WRITTEN_OUT = (
    {name: texts for names, texts in table.items() for name in names.split()}
    for table in (REQUIRED, WRITTEN_OUT)
)


def argument_lists(row):
    """Templates, with a {} for each operand."""
    if row.name in WRITTEN_OUT or row.parameters is None:
        return WRITTEN_OUT.get(row.name, ["{}"])
    function = found_in(row.owner, row.name)[0]
    parameters = list(inspect.signature(function).parameters.values())[row.owner == "rng" :]
    names = [name for name in row.parameters.split() if name != "|"]
    count = sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)
    leading = row.inputs or bool(row.effects & Effect.WRITES or row.owner == "array")
    choices = [["[{}, {}]" if name in PIECES else "{}"] for name in names[:leading]]
    choices += [["{}"]] * (leading - len(choices))
    choices += [REQUIRED.get(name, ["{}"]) for name in names[leading:count]]
    plain = [list(choice) for choice in itertools.product(*choices)]
    options = [f"{name}={text}" for name in names[count:] for text in OPTIONAL.get(name, [])]
    return [", ".join(parts) for parts in plain + [[*plain[0], option] for option in options]]


def operand_lists(count, is_first):
    if not count:
        return [()]
    lists = [(operand,) * count for operand in SHAPED + OTHERS * is_first]
    if count > 1 and is_first:
        lists += [(first, *[second] * (count - 1)) for first, second in MIXED]
    return lists


def template_of(row, arguments):
    if row.owner == "array":
        receiver, _, rest = arguments.partition(", ")
        return f"{receiver}.{row.name}({rest})"
    owner = "np.random.default_rng(0)" if row.owner == "rng" else row.owner.replace("numpy", "np")
    if row.owner == "rng" and not hasattr(np.random.Generator, row.name):
        owner = "np.random.RandomState(0)"
    return f"{owner}.{row.name}({arguments})".removeprefix("builtins.")


@dataclass
class Trial:
    row: object
    text: str
    has_options: bool
    operands: tuple
    given: list  # their values, as the call left them
    result: object


def trials_of(row):
    """Those calls that raise nothing."""
    scope = {"np": np, "scipy": scipy, "math": math}
    for place, arguments in enumerate(argument_lists(row)):
        template, count = template_of(row, arguments), arguments.count("{}")
        code = compile(template.format(*(f"given[{i}]" for i in range(count))), row.label, "eval")
        for operands in operand_lists(count, not place):
            if row.owner == "array" and not isinstance(operands[0].value, np.ndarray):
                continue
            scope["given"] = [operand.fresh() for operand in operands]
            try:
                with warnings.catch_warnings(action="ignore"):
                    result = eval(code, scope)
            except (TypeError, ValueError, IndexError, ArithmeticError, AttributeError):
                continue
            text = template.format(*(operand.text for operand in operands))
            yield Trial(row, text, "=" in arguments, operands, scope["given"], result)
