"""Has NumPy do what was asked of a backend: with its own function, on copies of the arrays."""

import functools
import importlib
import operator
import sys
from types import FunctionType, ModuleType
from typing import Any

from numlift_probe import transfers
from numlift_probe.inside.copies import Copies, mapped

# The backends' packages, and those of the host that they follow.
_TWINS = {"cupy": "numpy", "cupynumeric": "numpy", "cupyx.scipy": "scipy"}
_PACKAGES = (*transfers.BACKENDS, "cupyx")
_DEFINITIONS = (type, ModuleType, FunctionType)


def _package_of(value: object) -> str:
    """Asks nothing of the program's own objects, whose attributes may do anything."""
    owner: Any = value if issubclass(type(value), _DEFINITIONS) else type(value)
    name = owner.__name__ if isinstance(owner, ModuleType) else owner.__module__
    return str(name).partition(".")[0]


def _receiver(value: object) -> Any:
    is_method = type(value).__name__ in ("method", "builtin_function_or_method", "method-wrapper")
    return getattr(value, "__self__", None) if is_method else None


def is_backends(value: object) -> bool:
    """One of its arrays, modules, functions or other objects, or a method of one."""
    receiver = _receiver(value)
    if type(value).__name__ == "cython_function_or_method":
        return str(value.__module__).partition(".")[0] in _PACKAGES
    owner = value if receiver is None else receiver
    return _package_of(owner) in _PACKAGES or transfers.backend_of(owner) is not None


def _twin_name(module: str) -> str | None:
    for package, twin in _TWINS.items():
        if f"{module}.".startswith(f"{package}.") and "._" not in module:
            return twin + module.removeprefix(package)
    return None


def _twin(value: Any) -> Any:
    """Found by its public name, since a ufunc's own is not NumPy's. Raises if there is none."""
    if isinstance(value, ModuleType):
        return importlib.import_module(_twin_name(value.__name__) or "")
    if type(value).__name__ == "Generator":
        return importlib.import_module("numpy.random").default_rng(0)
    if type(value).__name__ == "RandomState":
        return importlib.import_module("numpy.random").RandomState(0)
    for module in sorted(filter(_twin_name, list(sys.modules)), key=len):
        for name, member in list(vars(sys.modules[module]).items()):
            if member is value and hasattr(twin := _twin(sys.modules[module]), name):
                return getattr(twin, name)
    raise LookupError(value)


def _for_numpy(copies: Copies, value: Any) -> Any:
    convert = functools.partial(_for_numpy, copies)
    if type(value) is slice:
        return slice(*map(convert, (value.start, value.stop, value.step)))
    if not is_backends(value):
        return value
    if transfers.backend_of(value):
        return copies.to_host(value)
    receiver = _receiver(value)
    if receiver is None or isinstance(receiver, ModuleType):
        return _twin(value)
    return getattr(convert(receiver), value.__name__)


def on_numpy(backend: str, function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """What it writes reaches the backend's arrays, and the arrays that it gives go there."""
    copies = Copies(importlib.import_module(backend))
    convert = functools.partial(_for_numpy, copies)
    result = convert(function)(*mapped(args, convert), **mapped(kwargs, convert))
    copies.update_backend()
    return mapped(result, copies.to_backend)


def _call_method(owner: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    return getattr(owner, name)(*args, **kwargs)


def borrow(backend: str, owner: Any, name: str) -> Any:
    """NumPy's attribute, for use with the backend's arrays. A class must stay what it is."""
    value = on_numpy(backend, getattr, owner, name)
    if isinstance(value, type) or transfers.backend_of(value):
        return value
    if callable(value) and transfers.backend_of(owner):
        return functools.partial(on_numpy, backend, _call_method, owner, name)
    is_indexed = _package_of(value) == "numpy" and not hasattr(value, "dtype")
    return _Borrowed(backend, value) if callable(value) or is_indexed else value


class _Borrowed:
    """A function, a module, or the like of `r_`."""

    def __init__(self, backend: str, value: Any) -> None:
        self.__backend, self.__value = backend, value

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return on_numpy(self.__backend, self.__value, *args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return on_numpy(self.__backend, operator.getitem, self.__value, key)

    def __getattr__(self, name: str) -> Any:
        return borrow(self.__backend, self.__value, name)
