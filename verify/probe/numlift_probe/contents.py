"""What an object holds, by name: its data, and none of the machinery around that."""

import contextlib
import functools
import re
import sys
import types
from collections.abc import Callable, MappingView
from typing import Any

Contents = dict[str, Any]
Reader = Callable[[Any], Contents | None]

_SHOWN_AS_TEXT = ("datetime", "decimal", "fractions", "pathlib", "uuid")
# The types of compiled functions, of which there is only the name to compare.
NAMED_FUNCTIONS = ("builtin_function_or_method", "ufunc", "_ArrayFunctionDispatcher")
# The rest of the standard library is machinery: files, loggers, locks, pools.
_STANDARD_DATA = ("argparse", "collections", "statistics", "types")
# Windows, open files, processes and work that is yet to be done. Figures and files are compared
# by other means.
_MACHINERY = re.compile(
    "IPython|_pytest|absl|asteval|cffi|click|cupy|cupy_backends|cupynumeric|cython|dask|distributed|"
    "execnet|h5netcdf|h5py|hypothesis|ipywidgets|joblib|legate|llvmlite|loguru|matplotlib|mlflow|"
    "mpi4py|mpl_toolkits|netCDF4|numba|numlift_probe|pluggy|psutil|pytest|ray|requests|rich|"
    "seaborn|sqlalchemy|structlog|tables|threadpoolctl|tqdm|traitlets|typer|typing_extensions|"
    "urllib3|wandb|xdist|zarr"
)
# How a library's object came to be, as against what it is.
_BOOKKEEPING = re.compile(
    r"cache|memo(?!ry)|(^|_)(u?uid|m?hash|ptr|pointer|address|handle|pid)s?(_|$)"
    r"|^_(\w*_)?(id|count|counter|version|assumptions)$|(^|_)(elapsed|timestamp|hooks|[irz]?wo?rk)(_|$)"
    r"|^(\w*_)?(fit|score|execution|run|wall|cpu|start)_?time_?$|^dummy_index$",
    re.IGNORECASE,
)
_FIELDS = (types.GetSetDescriptorType, types.MemberDescriptorType)


def is_shown_as_text(cls: type) -> bool:
    return any(str(base.__module__).partition(".")[0] in _SHOWN_AS_TEXT for base in cls.__mro__)


@functools.cache
def _slots(cls: type) -> list[tuple[str, Any]]:
    members = (vars(base).items() for base in cls.__mro__ if "__slots__" in vars(base))
    return [pair for items in members for pair in items if type(pair[1]) is _FIELDS[1]]


def attributes(value: Any) -> Contents:
    """What an object holds, without running its properties."""
    cls: Any = type(value)
    found = dict(object.__getattribute__(value, "__dict__")) if cls.__dictoffset__ else {}
    for name, slot in _slots(cls):
        with contextlib.suppress(AttributeError):
            found[name] = slot.__get__(value)
    return {str(name): held for name, held in found.items() if not str(name).startswith("__")}


def _is_changed(code: types.CodeType) -> bool:
    names = code.co_names
    inner = (constant for constant in code.co_consts if isinstance(constant, types.CodeType))
    is_marked = "__numlift__" in names and ("marks" in names or "calls" in names)
    return is_marked or any(map(_is_changed, inner))


def _of_symbolic(expression: object) -> Contents:
    return {"text": re.sub(r"Dummy_\d+", "Dummy", str(expression))}


def _of_function(function: Any) -> Contents | None:
    """A changed function may rightly keep other values under the same names, so only its calls
    can tell. One that is not nested has nothing of its own but its code."""
    code = function.__code__
    if code.co_filename.startswith("<lambdifygenerated"):
        return _of_symbolic(function.__doc__)
    if _is_changed(code) or ("<locals>" not in function.__qualname__ and code.co_name[0] != "<"):
        return None
    found = dict(function.__kwdefaults__ or {})
    parameters = reversed(code.co_varnames[: code.co_argcount])
    found.update(zip(parameters, reversed(function.__defaults__ or ()), strict=False))
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # not yet assigned
            found[name] = cell.cell_contents
    return _without_bookkeeping(found)


def _without_bookkeeping(found: Contents) -> Contents:
    """A private None is most often a result that nobody has asked for yet."""
    return {
        name: held
        for name, held in found.items()
        if not _BOOKKEEPING.search(name) and (held is not None or name[0] != "_")
    }


def _of_partial(partial: Any) -> Contents:
    return {"func": partial.func, "args": partial.args, "keywords": partial.keywords}


def _of_builtin(function: Any) -> Contents:
    owner = getattr(function, "__self__", None)
    is_method = owner is not None and not isinstance(owner, types.ModuleType)
    return {"__name__": function.__name__} | ({"__self__": owner} if is_method else {})


def _of_sparse(matrix: Any) -> Contents:
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    indices = {name: getattr(rows, name).astype("int64") for name in ("indptr", "indices")}
    return {"shape": rows.shape, **indices, "data": rows.data}


def _of_table(table: Any) -> Contents:
    index = {"index": table.index.to_numpy()} if hasattr(table, "index") else {}
    if getattr(table, "ndim", 2) == 1:
        return {**index, "values": table.to_numpy()}
    return {**index, "columns": {name: column.to_numpy() for name, column in table.items()}}


def _of_labelled(labelled: Any) -> Contents | None:
    """xarray reads a file or runs a graph of tasks only once the values are asked for."""
    if labelled.chunks:
        return None
    coordinates = {name: axis.values for name, axis in getattr(labelled, "coords", {}).items()}
    if hasattr(labelled, "data_vars"):
        return {"columns": {n: v.values for n, v in labelled.items()}, "coords": coordinates}
    return {"values": labelled.values, "dims": labelled.dims, "coords": coordinates}


def _of_tensor(tensor: Any) -> Contents:
    plain = tensor.detach().cpu().to_dense().resolve_conj().resolve_neg()
    # NumPy has no bfloat16.
    return {"values": (plain.float() if "bfloat" in str(plain.dtype) else plain).numpy()}


def _of_array_like(value: Any) -> Contents:
    unit = {"unit": str(value.units)} if hasattr(type(value), "units") else {}
    held = value.magnitude if unit and hasattr(type(value), "magnitude") else value
    return {"values": sys.modules["numpy"].asarray(held), **unit}


def _of_library_object(value: Any) -> Contents | None:
    cls = type(value)
    # What `cached_property` keeps goes by the property's own name.
    found = {
        name: held
        for name, held in attributes(value).items()
        if not hasattr(type(member := getattr(cls, name, None)), "__get__")
        or isinstance(member, (*_FIELDS, types.FunctionType))
    }
    # Another library's getter may do anything, even wait for other processes.
    is_known = str(cls.__module__).partition(".")[0] in ("builtins", "numpy", "scipy", "sklearn")
    for base in cls.__mro__:
        for name, member in vars(base).items():
            if isinstance(member, _FIELDS if is_known else _FIELDS[1]) and name[0] != "_":
                with contextlib.suppress(Exception):
                    found[name] = member.__get__(value)
    found = _without_bookkeeping(found)
    if not found and any("__getstate__" in vars(base) for base in cls.__mro__[:-1]):
        found = {"state": value.__getstate__()}
    if not found and hasattr(cls, "__array__"):
        return _of_array_like(value)
    if not found and hasattr(cls, "__reduce_cython__"):
        found = {"state": value.__reduce_cython__()[1:]}
    return found or None


def _known_reader(cls: type, module: str) -> Reader | None:
    """For libraries whose objects can hold the same data in several ways."""
    package, name = module.partition(".")[0], cls.__name__
    if module.startswith("numpy.random") and name == "Generator":
        return lambda generator: {"state": generator.bit_generator.state}
    if module.startswith("numpy.random") and name == "RandomState":
        return lambda generator: {"state": generator.get_state(legacy=False)}
    if package == "numpy" and name == "poly1d":
        return lambda polynomial: {"coeffs": polynomial.coeffs}
    if package == "numpy" and name in ("NpzFile", "flatiter", "nditer"):
        return _nothing
    if module.startswith("scipy.sparse") and hasattr(cls, "tocsr"):
        return _of_sparse
    if package == "scipy" and name in ("KDTree", "cKDTree"):
        return lambda tree: {"data": tree.data, "boxsize": tree.boxsize}
    # These two hold memory that was never written.
    if package == "scipy" and hasattr(cls, "get_knots") and hasattr(cls, "get_coeffs"):
        return lambda spline: {"knots": spline.get_knots(), "coeffs": spline.get_coeffs()}
    if package == "astropy" and hasattr(cls, "param_names"):
        return lambda model: {"names": model.param_names, "parameters": model.parameters}
    if package == "shapely" and hasattr(cls, "__geo_interface__"):
        return lambda shape: dict(shape.__geo_interface__)
    if package == "pandas" and hasattr(cls, "items"):
        return _of_table
    if package == "xarray" and hasattr(cls, "chunks"):
        return _of_labelled
    if package == "torch" and hasattr(cls, "detach"):
        return _of_tensor
    if package == "sympy" and hasattr(cls, "free_symbols"):
        return _of_symbolic
    if package == "astropy" and hasattr(cls, "is_equivalent") and hasattr(cls, "to_string"):
        return lambda unit: {"text": unit.to_string()}
    # Their attributes are blocks, buffers or trees, which depend on how they were put together.
    if package in ("PIL", "jax", "jaxlib", "pandas", "pint", "polars", "pyarrow", "tensorflow"):
        return _of_array_like if hasattr(cls, "__array__") or package == "PIL" else _nothing
    return None


def _nothing(_value: object) -> None:
    return None


def reader_of(cls: type, is_own: Callable[[type], bool]) -> Reader:
    """A reader gives None for what it cannot look into. `is_own` tells the project's classes."""
    module = str(cls.__module__)
    package = module.partition(".")[0]

    def of_class(value: Any) -> Contents | None:
        own = vars(value).items() if is_own(value) else ()
        return {n: v for n, v in own if n[0] != "_" and not hasattr(type(v), "__get__")} or None

    if issubclass(cls, BaseException):
        return lambda error: {"type": cls.__name__, **attributes(error)}
    if issubclass(cls, type):
        return of_class
    if cls is types.FunctionType:
        return _of_function
    if cls is types.MethodType:
        return lambda method: {"__self__": method.__self__}
    if cls.__name__ in NAMED_FUNCTIONS:
        return _of_builtin
    if issubclass(cls, functools.partial):
        return _of_partial
    if issubclass(cls, types.MappingProxyType):
        return lambda proxy: {"items": dict(proxy)}
    if cls is memoryview:
        return _of_array_like
    if module == "builtins" and issubclass(cls, MappingView):
        return lambda view: {"items": list(view)}
    if is_own(cls):
        return attributes
    if package in _STANDARD_DATA and not cls.__name__.endswith("Parser"):
        return attributes
    # A type from an extension module may not say where it is from.
    is_foreign = module == "builtins" and cls.__name__ == "SuperLU"
    if (package in sys.stdlib_module_names or _MACHINERY.fullmatch(package)) and not is_foreign:
        return _nothing
    return _known_reader(cls, module) or _of_library_object
