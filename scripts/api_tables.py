"""Writes the table of what a runtime has of NumPy. Run it with that runtime's interpreter:

    python scripts/api_tables.py cupynumeric rewrite/library/tables/cupynumeric.inc

Names and signatures come from the imported package, and reach from its docstrings. A signature
may list a parameter that the function refuses, so functions are also called, on a few elements.
With no GPU, CuPy's calls show only what it refuses before it touches the device.
"""

import importlib
import inspect
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy

MODULES = """linalg fft random ma polynomial polynomial.polynomial testing lib lib.stride_tricks
    emath char strings rec typing exceptions dtypes ctypeslib"""
CLASSES = ["ndarray", "random.Generator", "random.RandomState"]
# Programs written for NumPy 1 still use these.
RETIRED = """trapz in1d row_stack product cumproduct alltrue sometrue round_ asfarray float_
    complex_ Inf Infinity infty NaN NAN NINF PINF mat msort ndarray.ptp"""
UFUNC_METHODS = ["accumulate", "at", "outer", "reduce", "reduceat"]
STACKABLE = "cholesky det eig eigh eigvals eigvalsh inv pinv qr slogdet solve svd"
# A trial call of these would touch files, the terminal or the process's settings.
NOT_TRIED = re.compile(r"save|load|dump|file|txt|print|^set|\.set|show|info|test|random\.")

MATRIX = [[4.0, 1.0], [1.0, 3.0]]
VECTOR = [1.0, 2.0]
OPERANDS: list[tuple[Any, ...]] = [
    (MATRIX,),
    (MATRIX, MATRIX),
    (VECTOR,),
    ((2, 2),),
    (2,),
    (MATRIX, (4,)),
    ((2, 2), 1.0),
    ([1, 2],),
    ([1, 2], [1, 2]),
]
KEYWORDS = {"order": "F", "keepdims": True, "initial": 1.0, "ddof": 1, "where": None, "out": None}
KEYWORDS |= {"axis": 0, "return_index": True, "return_inverse": True, "return_counts": True}


class Row(NamedTuple):
    support: str
    keywords: str = ""
    places: str = ""


def find(package: ModuleType, name: str) -> Any:
    found: Any = package
    for part in name.split("."):
        found = getattr(found, part)
    return found


def has(package: ModuleType, name: str) -> bool:
    try:
        find(package, name)
    except AttributeError:
        return False
    return True


def members(owner: str) -> list[str]:
    found = find(numpy, owner) if owner else numpy
    names = getattr(found, "__all__", None) or dir(found)
    return [f"{owner}.{name}".lstrip(".") for name in names if not name.startswith("_")]


def names(package: ModuleType) -> Iterator[str]:
    yield from members("") + RETIRED.split()
    for owner in MODULES.split() + CLASSES:
        yield owner
        if has(package, owner) and not is_stub(package, owner):
            yield from members(owner)


def reach(package: ModuleType, name: str) -> str:
    found = find(package, name)
    if has(numpy, name) and found is find(numpy, name):
        return "PRESENT"
    if package.__name__ == "cupy":
        return "ONE_GPU" if callable(found) and not inspect.isclass(found) else "PRESENT"
    stated = re.search(r"Availability\n\s*-+\n\s*(.*)", inspect.getdoc(found) or "")
    if not stated or inspect.ismodule(found):
        return "PRESENT"
    if "partial" in stated[1]:
        return "PARTIAL"
    if "Multiple GPUs" in stated[1]:
        return "MANY_GPUS"
    return "ONE_GPU" if "GPU" in stated[1] else "HOST"


def parameters(function: Any) -> list[inspect.Parameter] | None:
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        # Cython puts the signature at the start of the docstring.
        stated = re.match(r"[\w.]+\((self[\w=,'. -]*)\)", function.__doc__ or "")
        names = [part.split("=")[0].split()[-1] for part in stated[1].split(",")] if stated else []
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return [inspect.Parameter(name, kind) for name in names[1:]] if stated else None
    return [parameter for parameter in found if parameter.name != "self"]


def by_place(given: list[inspect.Parameter]) -> list[str]:
    return [p.name for p in given if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]


def unlisted_keywords(ours: list[inspect.Parameter], theirs: list[inspect.Parameter]) -> set[str]:
    if any(p.kind == p.VAR_KEYWORD for p in theirs):
        return set()
    wanted = {p.name for p in ours if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    return wanted - {p.name for p in theirs if p.kind != p.POSITIONAL_ONLY}


def lost_places(
    ours: list[inspect.Parameter], theirs: list[inspect.Parameter], refused: set[str]
) -> Iterator[str]:
    """A parameter that merely has another name keeps its place."""
    wanted, given = by_place(ours), by_place(theirs)
    takes_any = any(p.kind == p.VAR_POSITIONAL for p in theirs)
    for place, name in enumerate(wanted):
        if place >= len(given):
            lost = not takes_any
        else:
            lost = given[place] != name and (name in given or given[place] in wanted)
        if lost or name in refused:
            yield f"{place}:{name}"


def attempt(package: ModuleType, name: str, operands: tuple[Any, ...], **keywords: Any) -> Any:
    """The result, or the exception. Lists stand for arrays."""

    def convert(value: Any) -> Any:
        on_device = isinstance(value, list) and package.__name__ != "cupy"
        return package.array(value) if on_device else value

    try:
        return find(package, name)(
            *map(convert, operands), **{key: convert(value) for key, value in keywords.items()}
        )
    except Exception as error:
        return error


def works(package: ModuleType, name: str, operands: tuple[Any, ...], **keywords: Any) -> bool:
    return not isinstance(attempt(package, name, operands, **keywords), Exception)


def refused_keywords(package: ModuleType, name: str, listed: set[str]) -> set[str]:
    if NOT_TRIED.search(name) or not listed & set(KEYWORDS):
        return set()
    is_ufunc = isinstance(find(numpy, name), numpy.ufunc)
    if package.__name__ == "cupy":
        operands = (1.0,) * find(numpy, name).nin if is_ufunc else ()
        return {
            key
            for key in listed & {"where", "order", "subok"}
            if is_ufunc and "Wrong arguments" in str(attempt(package, name, operands, **{key: 1}))
        }
    usable = (o for o in OPERANDS if works(numpy, name, o) and works(package, name, o))
    operands = next(usable, ())
    if not operands:
        return set()
    result = attempt(numpy, name, operands)
    values = KEYWORDS | {"where": (numpy.array(operands[0]) > 1).tolist()}
    values["out"] = result.tolist() if isinstance(result, numpy.ndarray) else None
    return {
        key
        for key in listed & set(values)
        if works(numpy, name, operands, **{key: values[key]})
        and not works(package, name, operands, **{key: values[key]})
    }


def is_stub(package: ModuleType, name: str) -> bool:
    """There, but only to raise NotImplementedError; or a class with none of its methods."""
    if name in CLASSES:
        return not any(has(package, member) for member in members(name))
    # CuPy's compiles the function's source, and knows only a small part of Python.
    if (package.__name__, name) == ("cupy", "vectorize"):
        return True
    found = find(package, name)
    try:
        source = inspect.getsource(getattr(found, "fget", found))
    except (TypeError, OSError):
        return False
    body = source.split('"""')[-1]
    return not inspect.isclass(found) and body.lstrip().startswith("raise NotImplementedError")


def describe(package: ModuleType, name: str) -> Row:
    if not has(package, name) or is_stub(package, name):
        return Row("MISSING")
    support = reach(package, name)
    ours = parameters(find(numpy, name)) if has(numpy, name) else None
    if ours is None or find(package, name) is find(numpy, name) or name == "ndarray":
        return Row(support)
    function = name.removeprefix("ndarray.")
    if function != name and has(numpy, function) and any(p.kind == p.VAR_KEYWORD for p in ours):
        hidden = parameters(find(numpy, function)) or []
        ours += [p.replace(kind=p.KEYWORD_ONLY) for p in hidden if p.name in ("where", "initial")]
    theirs = parameters(find(package, name))
    if theirs is None:
        theirs = list(inspect.signature(lambda *args, **keywords: None).parameters.values())
    unlisted = unlisted_keywords(ours, theirs)
    refused = refused_keywords(package, name, {p.name for p in ours} - unlisted)
    return Row(
        support, " ".join(sorted(unlisted | refused)), " ".join(lost_places(ours, theirs, refused))
    )


def ufunc_methods(package: ModuleType, name: str, row: Row) -> Iterator[tuple[str, Row]]:
    """Only those that work: the rows for `ufunc.at` and the like stand for the others."""
    operands = {"at": (VECTOR, [0, 1], 1.0), "outer": (VECTOR, VECTOR), "reduceat": (VECTOR, [0])}
    for method in UFUNC_METHODS if find(numpy, name).nin == 2 else []:
        dotted = f"{name}.{method}"
        result = attempt(package, dotted, operands.get(method, (VECTOR,)))
        if has(package, dotted) and not isinstance(result, NotImplementedError):
            yield dotted, Row(row.support)


def table(package: ModuleType) -> dict[str, Row]:
    rows = {name: describe(package, name) for name in names(package)}
    for name, row in list(rows.items()):
        is_ufunc = has(numpy, name) and isinstance(find(numpy, name), numpy.ufunc)
        if is_ufunc and row.support != "MISSING":
            rows.update(ufunc_methods(package, name, row))
    return rows | {f"ufunc.{method}": Row("MISSING") for method in UFUNC_METHODS}


def unstackable(package: ModuleType) -> Iterator[str]:
    for name in STACKABLE.split():
        count = 2 if name == "solve" else 1
        takes_one = works(package, f"linalg.{name}", (MATRIX,) * count)
        if takes_one and not works(package, f"linalg.{name}", ([MATRIX, MATRIX],) * count):
            yield name


def refuses_steps(package: ModuleType) -> bool:
    def takes(index: slice) -> bool:
        return works(package, "ndarray.__getitem__", (VECTOR, index))

    return takes(slice(1)) and not takes(slice(None, None, 2))


def lines(package: ModuleType) -> Iterator[str]:
    rows = table(package)
    yield f"/* Made by scripts/api_tables.py, against NumPy {numpy.__version__}. Do not edit. */"
    yield f'.version = "{package.__version__}",'
    yield f".lacks_steps = {str(refuses_steps(package)).lower()},"
    yield f'.lacks_stacks = "{" ".join(unstackable(package))}",'
    yield f".count = {len(rows)},"
    yield ".rows = (const Row[]){"
    for name, row in sorted(rows.items()):
        yield f'{{"{name}", SUPPORT_{row.support}, "{row.keywords}", "{row.places}"}},'
    yield "},"


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[1] not in ("cupynumeric", "cupy"):
        sys.exit("usage: api_tables.py cupynumeric|cupy FILE")
    warnings.simplefilter("ignore")
    # Not to stdout, where Legate logs.
    Path(sys.argv[2]).write_text("\n".join(lines(importlib.import_module(sys.argv[1]))) + "\n")


if __name__ == "__main__":
    main()
