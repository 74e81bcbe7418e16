"""Runs a notebook's script as Jupyter would run its cells, without needing IPython."""

import ast
import builtins
import inspect
import os
import re
import runpy
import shlex
import subprocess
import sys
import textwrap
from types import SimpleNamespace
from typing import Any

from numlift_probe.inside.trees import Tree

_CELL = re.compile(r"# %% numlift: cell (\d+)$")
_SHELL_ALIASES = ("mkdir", "cp", "mv", "rm", "rmdir")
# One comparison makes several runs, and none of them should change the user's environment.
_INSTALLERS = re.compile(r"\b(pip3?|conda|mamba|micromamba|uv|apt|apt-get|brew)\b")
_TIMING_OPTIONS = re.compile(r"^(\s*-[nrplsTD]\s*\S+|\s*-[qotc]+\b)*\s*")

Namespace = dict[str, Any]


def _expanded(command: str, names: Namespace) -> str:
    """`{n + 1}` and `$n` stand for Python's values, where they have one."""

    def value(found: re.Match[str]) -> str:
        try:
            return str(eval(found[1] or found[2], names))
        except Exception:
            return found[0]

    return re.sub(r"\{([^{}]+)\}|\$(\w+)", value, command)


def _shell(command: str, shell: str | None = None) -> list[str]:
    if _INSTALLERS.search(command):
        return []
    done = subprocess.run(
        [shell or "sh", "-c", command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    return done.stdout.decode(errors="replace").splitlines()


def _execute(source: str, names: Namespace) -> object:
    """Code that is not Python is passed over, as someone working through the notebook would."""
    for mode in ("eval", "exec"):
        try:
            code = compile(textwrap.dedent(source), "<cell>", mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        except (SyntaxError, ValueError):
            continue
        if not code.co_flags & inspect.CO_COROUTINE:
            return eval(code, names)
        return __import__("asyncio").run(eval(code, names))
    return None


def _timed(source: str, names: Namespace) -> SimpleNamespace:
    """What `%timeit -o` gives, for one run."""
    # Imported late, so that it takes the probe's clock, and the judge leaves the timing out.
    seconds = __import__("timeit").timeit(lambda: _execute(source, dict(names)), number=1)
    single = dict.fromkeys(("best", "worst", "average"), seconds)
    lists = {"all_runs": [seconds], "timings": [seconds]}
    return SimpleNamespace(loops=1, repeat=1, stdev=0.0, compile_time=0.0, **single, **lists)


def _run_file(arguments: str, names: Namespace) -> None:
    words = shlex.split(arguments)
    start = next(i for i, word in enumerate(words) if not word.startswith("-"))
    path = words[start] if os.path.isfile(words[start]) else words[start] + ".py"
    if path.endswith(".ipynb") or "-i" in words[:start]:
        with open(path, "rb") as file:
            exec(compile(file.read(), os.path.abspath(path), "exec"), names)
        return
    saved, sys.argv = sys.argv, words[start:]
    try:
        made = runpy.run_path(os.path.abspath(path), run_name="__main__")
    finally:
        sys.argv = saved
    names.update({name: value for name, value in made.items() if not name.startswith("__")})


def _line_magic(name: str, rest: str, names: Namespace) -> object:
    if name in ("time", "prun"):
        return _execute(_TIMING_OPTIONS.sub("", rest), names)
    if name == "timeit":
        code = _TIMING_OPTIONS.sub("", rest)
        if re.search(r"-[qtc]*o", rest.removesuffix(code)):
            return _timed(code, names)
        _execute(code, dict(names))
    elif name == "run":
        _run_file(_expanded(rest, names), names)
    elif name == "cd" and rest:
        os.chdir(os.path.expanduser(shlex.split(_expanded(rest, names))[-1]))
    elif name == "pwd":
        return os.getcwd()
    elif name in ("env", "set_env") and (found := re.match(r"(\w+)[= ](.*)", rest)):
        os.environ[found[1]] = _expanded(found[2], names)
    elif name in ("sx", "system", *_SHELL_ALIASES):
        return _shell(_expanded(f"{name} {rest}" if name in _SHELL_ALIASES else rest, names))
    return None


def _cell_magic(name: str, rest: str, body: str, names: Namespace) -> None:
    if name == "timeit":
        _execute(f"{_TIMING_OPTIONS.sub('', rest)}\n{body}", dict(names))
    elif name in ("time", "prun", "capture"):
        _execute(body, names)
        if name == "capture" and rest:
            captured = SimpleNamespace(stdout="", stderr="", outputs=[], show=lambda: None)
            names[rest.split()[-1]] = captured
    elif name in ("writefile", "file"):
        words = shlex.split(_expanded(rest, names))
        with open(words[-1], "a" if len(words) > 1 else "w", encoding="utf-8") as file:
            file.write(body + "\n")
    elif name in ("bash", "sh"):
        _shell(body, name)


def _dispatch(text: str, names: Namespace) -> object:
    first, _, body = text.strip().partition("\n")
    name, _, rest = first.lstrip("%").partition(" ")
    if first.startswith("%%"):
        _cell_magic(name, rest.strip(), body, names)
        return None
    if not body and first.startswith("!"):
        return _shell(_expanded(first.lstrip("!"), names))
    if not body and (first.startswith("%") or name in ("cd", *_SHELL_ALIASES)):
        return _line_magic(name, rest.strip(), names)
    if text.strip() in ("ls", "pwd", "who", "whos", "clear", "history"):
        return None
    return _execute(text, names)


def _magic(*lines: str) -> object:
    caller = sys._getframe(1)
    is_top = caller.f_locals is caller.f_globals
    names = caller.f_globals if is_top else {**caller.f_globals, **caller.f_locals}
    return _dispatch("\n".join(lines), names)


class _Outputs:
    """What the cells display, which is compared like any other result."""

    def __init__(self, probe: Any) -> None:
        self._probe = probe
        self._calls = 0
        self.history: dict[int, object] = {}

    def _save(self, path: str, occasion: str, name: str, value: object) -> None:
        saver = self._probe.saver
        if saver:
            blank = saver.blank("shown", path, occasion, path)._replace(name=name)
            self._probe.run.save([saver.record(blank, value)])

    def show(self, path: str, cell: int, count: int, value: object) -> None:
        if value is not None:
            earlier = [*self.history.values()][::-1][:2]
            self.history[count] = value
            vars(builtins).update(zip(("_", "__", "___"), (value, *earlier), strict=False))
            vars(builtins)[f"_{count}"] = value
            self._save(path, f"cell {cell}", f"the output of cell {cell}", value)

    def display(self, *values: object, **_options: object) -> None:
        for value in values:
            self._calls += 1
            self._save("", f"display {self._calls}", "a displayed value", value)


def _install(probe: Any, path: str) -> None:
    probe.outputs = outputs = _Outputs(probe)
    main = sys.modules["__main__"]
    shell = SimpleNamespace(
        run_line_magic=lambda name, rest: _line_magic(name, rest, vars(main)),
        run_cell_magic=lambda name, rest, body: _cell_magic(name, rest, body, vars(main)),
        system=lambda command: _shell(_expanded(command, vars(main))) and None,
    )
    vars(builtins).update(
        __magic__=_magic, display=outputs.display, Out=outputs.history, get_ipython=lambda: shell
    )
    os.chdir(os.path.dirname(probe.run.file(path)))


def prepare(probe: Any, tree: Tree, source: bytes) -> None:
    """Has each cell show its last expression, unless a semicolon follows that."""
    if not hasattr(probe, "outputs"):
        _install(probe, tree.path)
    lines = source.split(b"\n")
    marks = ((i, _CELL.search(line.decode())) for i, line in enumerate(lines, 1))
    starts = [(line, int(mark[1])) for line, mark in marks if mark]
    ends = [line for line, _ in starts[1:]] + [len(lines) + 1]
    for count, ((start, cell), end) in enumerate(zip(starts, ends, strict=False), 1):
        inside = [node for node in tree.module.body if start < node.lineno < end]
        if inside and isinstance(last := inside[-1], ast.Expr):
            rest = lines[(last.end_lineno or 0) - 1][last.end_col_offset :]
            if not rest.lstrip().startswith(b";") and b"__magic__(" not in lines[last.lineno - 1]:
                show = f"__numlift__.outputs.show({tree.path!r}, {cell}, {count}, __hole__)"
                tree.wrap(last.value, show)
