"""Has RR-compile rewrite a module, and calls a function of it before and after."""

import json
import os
import random
import subprocess
import sys
import warnings
from types import ModuleType

import numpy as np

from tests.property.comparison import Outcome, difference


def fix(numlift_path, folder, path, script):
    """Gives the sites."""
    command = [numlift_path, "fix", path, "--in-place", "--format", "json", "--target", "numpy"]
    done = subprocess.run(
        [*command, "--select", "RR-compile", "--", sys.executable, "-W", "ignore", script],
        cwd=folder,
        env={**os.environ, "NUMLIFT_TEST_SKIP_VERIFICATION": "1", "NUMBA_DISABLE_JIT": "0"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["sites"]


def compile_module(numlift_path, folder, source, calls):
    """The new text and the sites. The RUN is the statements in `calls`."""
    (folder / "model.py").write_text(source)
    (folder / "run.py").write_text(
        f"import numpy as np\nimport model\nfrom model import *\n{calls}\n"
    )
    sites = fix(numlift_path, folder, "model.py", "run.py")
    return (folder / "model.py").read_text(), sites


def reasons(sites):
    conditions = [condition for site in sites for condition in site["conditions"]]
    return [c.get("detail") or c["sentence"] for c in conditions if c["evidence"] != "proved"]


def loaded(source, name):
    module = ModuleType(name)
    exec(compile(source, name, "exec"), vars(module))
    return module


def visible(value):
    """With each object of the program as its fields."""
    if type(value) in (list, tuple) and any(visible(item) is not item for item in value):
        return type(value)(map(visible, value))
    if isinstance(value, np.random.Generator | np.random.RandomState | random.Random):
        return value.random()
    if type(value) is dict:
        return [(key, visible(item)) for key, item in value.items()]
    if type(value).__module__ in ("old", "new"):
        return value.__name__ if callable(value) else visible(vars(value))
    return value


def outcome(module, statements, capsys):
    """What they leave in their own variables and the module's, print and draw; and why any kernel
    fell back."""
    scope, error = dict(vars(module)), None
    np.random.seed(1)
    random.seed(1)
    kernels = [value for value in scope.values() if type(value).__name__ == "_Kernel"]
    for kernel in kernels:
        kernel.has_warned, kernel.is_usable = False, True
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            exec(statements, scope)
        except Exception as raised:
            error = raised
    values = {name: visible(scope[name]) for name in scope.keys() - vars(module).keys()}
    values |= {name: visible(value) for name, value in vars(module).items() if name.isupper()}
    values["printed"] = capsys.readouterr().out
    values["draws"] = [np.random.randn(), np.random.rand(), random.gauss(0, 1), random.random()]
    stops = [str(warning.message) for warning in caught if "uncompiled" in str(warning.message)]
    return Outcome(error, dict(sorted(values.items()))), stops


def fault(old, new, statements, capsys, *, may_round, must_run):
    before, _ = outcome(old, statements, capsys)
    after, stops = outcome(new, statements, capsys)
    if must_run and (stops or before.error):
        return stops[0] if stops else repr(before.error)
    found = difference(before, after, may_round=may_round, is_compiled=True)
    return found and f"{found.kind}: {found.detail}"
