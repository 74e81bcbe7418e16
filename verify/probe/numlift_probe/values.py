"""What a run saves for comparison. A value is flattened to leaves, by path: `[0].u`.

It is written as lines of JSON, which verify/judge/values.c reads.
"""

import json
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
    kind: str  # call, inner, count, result, global, local, printed, step, figure or test
    owner: str  # the function, or the file of a global
    process: str
    occasion: str  # tells it from the owner's other records: the test, and the call's number
    name: str  # the variable
    context: str  # for messages: "after call 3 of solve()"
    place: str  # "sim.py:12"
    leaves: Leaves
    is_early: bool = False  # a global string that was final before any changed line ran
    callers: frozenset[tuple[str, int]] = frozenset()  # module-level lines on the stack
    cut_short: bool = False
    callback_inputs: str = ""  # for a call made by a library, stands for its numeric arguments


_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
_MOST_DECIMAL_BITS = 2000  # Python may refuse to print a longer integer


def _row(path: str, leaf: Leaf) -> tuple[object, ...]:
    """Numbers go as text, since JSON has no NaN and its readers no huge integers."""
    if isinstance(leaf, Scalar):
        number = leaf.value
        is_huge = isinstance(number, int) and number.bit_length() > _MOST_DECIMAL_BITS
        return path, "Scalar", f"{number:#x}" if is_huge else str(number), leaf.kind, leaf.dtype
    if isinstance(leaf, Array):
        fields = leaf._asdict()
        if leaf.inline is not None:
            fields["inline"] = leaf.inline.hex()
        if "\0" in leaf.digest:
            fields["digest"], *numbers = leaf.digest.split("\0")
            fields["offset"], *fields["strides"] = map(int, numbers)
        return path, "Array", fields
    if isinstance(leaf, Text):
        text = leaf.value.encode(errors="backslashreplace").decode()
        return path, "Text", text.replace("\0", "\\x00")
    return path, type(leaf).__name__, *leaf


def rows(leaves: Leaves) -> list[tuple[object, ...]]:
    return [_row(path, leaf) for path, leaf in leaves.items()]


def json_line(value: object) -> bytes:
    return _encode(value).encode(errors="replace") + b"\n"


def record_line(record: Record) -> bytes:
    fields = record._asdict()
    fields.update(leaves=rows(record.leaves), callers=[*record.callers])
    return json_line(fields)
