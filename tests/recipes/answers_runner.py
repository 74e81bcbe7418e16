"""Runs each program that is named, and appends its `result` or its error to the file `results`.

This runs in a runtime's own interpreter.
"""

import pickle
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy


def on_host(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [on_host(item) for item in value]
    if type(value).__module__.partition(".")[0] in ("cupy", "cupynumeric"):
        return numpy.array(value.get() if hasattr(value, "get") else value)
    return value


def outcome(text: str, on_warnings: Any = "ignore") -> Any:
    scope = {"__name__": "__main__"}
    with warnings.catch_warnings():
        warnings.simplefilter(on_warnings)
        try:
            exec(compile(text, "program", "exec"), scope)
            return on_host(scope["result"])
        except Exception as error:
            return RuntimeError(f"{type(error).__name__}: {error}")


def main() -> None:
    sys.path.insert(0, str(Path(sys.argv[1]).resolve().parent))  # for the backend module
    with open("results", "ab", buffering=0) as results:
        for name in sys.argv[1:]:
            results.write(pickle.dumps(outcome(Path(name).read_text())))
            # Work that is still pending could make the next program abort.
            if legate := sys.modules.get("legate.core"):
                legate.get_legate_runtime().issue_execution_fence(block=True)


if __name__ == "__main__":
    main()
