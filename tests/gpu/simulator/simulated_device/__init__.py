"""Runs the real CuPy with no GPU. Every interpreter in its environment imports this at start-up.

CuPy reaches CUDA through the tables of C functions that `cuda.bindings` and `nvmath.bindings`
export. As each is imported, its entries are pointed at the stand-in device, or at NumPy.
"""

import importlib
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

# Once the key is imported, the named function of this package is called on it.
_ADAPTERS = {
    "cuda.pathfinder": "bindings.skip_missing_libraries",
    "cuda.bindings.cyruntime": "bindings.bind_runtime",
    "cuda.bindings.cydriver": "modules.bind_driver",
    "nvmath.bindings.cycublas": "blas.bind",
    "nvmath.bindings.cycusolver": "solver.bind",
    "nvmath.bindings.cycusolverDn": "solver.bind",
    "nvmath.bindings.cycurand": "draws.bind_curand",
    "cupy.random._generator_api": "draws.adapt_generator",
    "cupyx.cusparse": "sparse.adapt",
    "cupy.cuda.thrust": "sorting.adapt",
}


class _Finder:
    def find_spec(self, name: str, path: list[str] | None, _: object = None) -> ModuleSpec | None:
        if name == "cupy.cuda.cufft":
            importlib.import_module(f"{__name__}.fft").load()
        spec = PathFinder.find_spec(name, path) if name in _ADAPTERS else None
        if not spec or not spec.loader:
            return None
        execute = spec.loader.exec_module

        def execute_and_adapt(module: ModuleType) -> None:
            execute(module)
            owner, function = _ADAPTERS[name].split(".")
            getattr(importlib.import_module(f"{__name__}.{owner}"), function)(module)

        vars(spec.loader)["exec_module"] = execute_and_adapt
        return spec


# CUB comes as machine code, which cannot be translated.
os.environ.update(CUPY_COMPILE_WITH_PTX="1", CUPY_ACCELERATORS="", NUMLIFT_STAND_IN_DEVICE="1")
sys.meta_path.insert(0, _Finder())
