"""The program behind `--call`: imports the module and evaluates each expression in it."""

import importlib
import importlib.util
import os
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType

from numlift_probe.inside.startup import probe


def _load(path: str) -> ModuleType:
    folder, filename = os.path.split(path)
    stem = os.path.splitext(filename)[0]
    parts = [] if stem == "__init__" else [stem]
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    sys.path.insert(0, folder)
    if parts != [stem]:
        return importlib.import_module(".".join(parts))
    # By path, since the file may have any name, even that of a module which is already loaded.
    loader = SourceFileLoader(stem, path)
    spec = importlib.util.spec_from_file_location(stem, path, loader=loader)
    assert spec
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(stem, module)
    loader.exec_module(module)
    return module


def main() -> None:
    run, saver = probe.run, probe.saver
    path = run.plan["module"]
    sys.argv[:] = [run.file(path)]
    module = _load(sys.argv[0])
    for number, expression in enumerate(run.plan["calls"]):
        result = eval(compile(expression.strip(), "<--call>", "eval"), vars(module))
        if hasattr(result, "gi_frame"):
            result = list(result)
        if saver:
            blank = saver.blank("result", path, number, path)._replace(name=expression)
            run.save([saver.record(blank, result)])
