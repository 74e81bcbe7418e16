"""Keeps the project's code out of caches that go by a file's time and size. What the user's own
runs left there has no probes, and may have the other side's code or constants compiled into it."""

from typing import Any

from numlift_probe.inside.kernels import Kernels
from numlift_probe.inside.patching import replace_function, when_imported
from numlift_probe.inside.run import Run


def _bypass_numba(run: Run, kernels: Kernels, cache: Any) -> None:
    def start(original: Any, self: Any, function: Any) -> None:
        original(self, function)
        if run.project_path(function.__code__.co_filename) and not kernels.move_cache(
            self, function
        ):
            self.disable()

    replace_function(cache, "__init__", start)


def _bypass_pytest(run: Run, rewrite: Any) -> None:
    def read(original: Any, source: Any, *args: Any) -> Any:
        return None if run.project_path(str(source)) else original(source, *args)

    replace_function(rewrite, "_read_pyc", read)


def install(run: Run, kernels: Kernels) -> None:
    when_imported("_pytest.assertion.rewrite", lambda module: _bypass_pytest(run, module))
    when_imported("numba.core.caching", lambda module: _bypass_numba(run, kernels, module.Cache))
