"""`python -m numlift_probe.tasks TASK ANSWER`: a JSON request on stdin, the answer to a file."""

import importlib
import json
import os
import sys
from importlib.machinery import SourceFileLoader
from typing import Any

_write_bytecode = SourceFileLoader.set_data


def _write_own_bytecode(loader: SourceFileLoader, path: str, *args: Any, **kwargs: Any) -> None:
    """The probe's saves later tasks the work. None must go to the user's environment."""
    if path.startswith(os.path.dirname(os.path.dirname(__file__))):
        _write_bytecode(loader, path, *args, **kwargs)


SourceFileLoader.set_data = _write_own_bytecode  # type: ignore[method-assign, assignment]
sys.dont_write_bytecode = False

task, answer_path = sys.argv[1:]
request = json.loads(sys.stdin.buffer.read())
answer = importlib.import_module(f"numlift_probe.tasks.{task}").answer(request)
with open(answer_path, "w", encoding="utf-8", errors="replace") as file:
    json.dump(answer, file, ensure_ascii=False)
