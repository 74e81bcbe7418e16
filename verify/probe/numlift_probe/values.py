"""What a run saves for comparison. A value is flattened to leaves, by path: `[0].u`."""

from typing import NamedTuple


class Scalar(NamedTuple):
    """A Python number, a NumPy scalar or a 0-d array."""

    kind: str  # "bool", "int", "float" or "complex"
    value: complex
    dtype: str  # sets the tolerance


class Array(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    # Also the name of its file in the store, unless it is inline or over the cap. For an array in
    # a file of the program's own: see `location_of`.
    digest: str
    inline: bytes | None
    telling: bool  # is not empty, and NaN or infinity has not taken it over
    finite: bool
    listed_as: str | None  # for a long list of numbers, the dtype of its items


def location_of(path: str, offset: int, strides: tuple[int, ...] = ()) -> str:
    """An array with no strides is in C order."""
    return "\0".join([path, *map(str, (offset, *strides))])


class Text(NamedTuple):
    value: str


class Form(NamedTuple):
    """Anything that is either equal or not: a container's type and length, None, a set."""

    description: str
    digest: str = ""


class Opaque(NamedTuple):
    """An object that the probe does not look into."""

    type_name: str


Leaf = Scalar | Array | Text | Form | Opaque
Leaves = dict[str, Leaf]


class Record(NamedTuple):
    kind: str  # call, inner, count, result, global, local, printed, figure or test
    owner: str  # the function, or the file of a global
    process: str
    occasion: str  # tells it from the owner's other records: the test, and the call's number
    name: str  # the variable
    context: str  # for messages: "after call 3 of solve()"
    place: str  # "sim.py:12"
    leaves: Leaves
    marks: frozenset[str]  # the changed statements that it can have been affected by
    callers: frozenset[tuple[str, int]] = frozenset()  # module-level lines on the stack
    cut_short: bool = False
    callback_inputs: str = ""  # for a call made by a library, stands for its numeric arguments
