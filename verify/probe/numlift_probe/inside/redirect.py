"""Gives the project's own code another array package than the one that it imports. Every other
module gets what it asks for."""

import builtins
import functools
import importlib
import re
import sys
from types import ModuleType
from typing import Any

from numlift_probe.inside.draws import Draws
from numlift_probe.inside.patching import replace_builtin
from numlift_probe.inside.run import Run
from numlift_probe.transfers import BACKENDS

# These do no array work, so a port keeps NumPy's. Any other name is the backend's or is missing.
_HOST_NAMES = frozenset(
    """
    load loadtxt genfromtxt fromfile frombuffer fromregex fromstring
    save savetxt savez savez_compressed
    array2string array_repr array_str format_float_positional format_float_scientific
    get_printoptions set_printoptions printoptions base_repr binary_repr
    errstate geterr seterr geterrcall seterrcall
    dtypes exceptions testing typing version __version__
    can_cast isdtype issubdtype min_scalar_type promote_types result_type iterable
    ndindex s_ index_exp euler_gamma little_endian True_ False_
    """.split()  # noqa: SIM905
)


def _is_host_name(name: str) -> bool:
    numpy = importlib.import_module("numpy")
    value = vars(numpy).get(name)
    return name in _HOST_NAMES or (isinstance(value, type) and issubclass(value, numpy.generic))


def _stand_in(name: str, find: Any) -> ModuleType:
    """A module whose attributes are what `find` gives for their names."""
    module = ModuleType(name)

    def attribute(wanted: str) -> Any:
        if wanted == "__all__":
            return [n for n in importlib.import_module("numpy").__all__ if hasattr(module, n)]
        setattr(module, wanted, value := find(wanted))
        return value

    vars(module)["__getattr__"] = attribute
    return module


def _backend_as_numpy(name: str) -> ModuleType:
    backend, numpy = importlib.import_module(name), importlib.import_module("numpy")
    return _stand_in(name, lambda n: getattr(numpy if _is_host_name(n) else backend, n))


def _unfused(function: Any = None, **_options: object) -> Any:
    return function or _unfused


def _numpy_as_backend(emulation: ModuleType | None = None) -> ModuleType:
    numpy = emulation or importlib.import_module("numpy")
    extras = {"asnumpy": numpy.array, "fuse": _unfused, "get_array_module": lambda *_: numpy}
    return _stand_in("numpy", lambda name: extras.get(name) or getattr(numpy, name))


def imports_backend(source: bytes, backend: str) -> bool:
    """Such a file has been ported, and means the host when it says `numpy`."""
    pattern = rf"(?m)(^|[;:])\s*(lazy\s+)?(from\s+|import\s+([\w. ]+,\s*)*){backend}\b"
    return bool(re.search(pattern.encode(), source)) or b"\n_ON_DEVICE = " in source


class Redirection:
    def __init__(self, run: Run, draws: Draws) -> None:
        self._run = run
        self._draws = draws
        self._backend = "cupynumeric" if run.plan["emulated_gpus"] else run.backend
        self._packages = set(BACKENDS) if run.backend == "numpy" else set()
        self._packages |= set() if self._backend == "numpy" else {"numpy"}
        self._ported: dict[str, bool] = {}

    @functools.cached_property
    def _top(self) -> ModuleType:
        if self._run.plan["emulated_gpus"]:
            from numlift_probe.inside import emulation

            return _numpy_as_backend(emulation.package(self._run, self._draws))
        return _numpy_as_backend() if self._backend == "numpy" else _backend_as_numpy(self._backend)

    def _applies_to(self, name: str, filename: str) -> bool:
        path = self._run.project_path(filename)
        if path is None or name.partition(".")[0] != "numpy":
            return path is not None
        if path not in self._ported:
            try:
                with open(self._run.file(path), "rb") as file:
                    self._ported[path] = imports_backend(file.read(), self._backend)
            except OSError:
                self._ported[path] = False
        return not self._ported[path]

    def _module(self, name: str) -> Any:
        module: Any = self._top
        for part in name.split(".")[1:]:
            try:
                module = getattr(module, part)
            except AttributeError:
                module = importlib.import_module(f"{module.__name__}.{part}")
        return module

    def __call__(
        self,
        original: Any,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> Any:
        is_wanted = not level and name.partition(".")[0] in self._packages
        # C code imports with no frame of its own, and says so with a list for `fromlist`.
        is_statement = not isinstance(fromlist, list)
        if (
            is_wanted
            and is_statement
            and self._applies_to(name, sys._getframe(2).f_code.co_filename)
        ):
            module = self._module(name)
            return module if fromlist else self._top
        return original(name, globals, locals, fromlist, level)


def install(run: Run, draws: Draws) -> None:
    if run.is_redirected:
        replace_builtin(builtins, "__import__", Redirection(run, draws))
