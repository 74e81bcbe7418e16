"""Counts the uses, in real code, of what a runtime lacks:

    python bench/api_counts.py cupynumeric FOLDER...

Each folder is one project; tests are left out. It goes by syntax alone, with none of numlift's
analysis: any `x.std()` counts as an array's method, and any `x[::2]` as an array's slice.
"""

import ast
import re
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

TABLES = Path(__file__).resolve().parent.parent / "rewrite" / "library" / "tables"
ROW = re.compile(r'^\{"(.*?)", SUPPORT_(\w+), "(.*?)"', re.M)


class Runtime:
    def __init__(self, name: str) -> None:
        text = (TABLES / f"{name}.inc").read_text()
        rows = ROW.findall(text)
        self.lacks_steps = ".lacks_steps = true" in text
        self.missing = {name for name, support, _ in rows if support == "MISSING"}
        self.keywords = {name: keywords.split() for name, _, keywords in rows}


def imports_of(tree: ast.AST) -> dict[str, str]:
    bound: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            bound |= {alias.asname or alias.name: alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            bound |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
    return bound


def dotted(node: ast.AST, imports: dict[str, str]) -> str:
    if isinstance(node, ast.Attribute):
        base = dotted(node.value, imports)
        return base and f"{base}.{node.attr}"
    return imports.get(node.id, "") if isinstance(node, ast.Name) else ""


def gaps_of_call(call: ast.Call, imports: dict[str, str], runtime: Runtime) -> Iterator[str]:
    name = dotted(call.func, imports)
    if not name and isinstance(call.func, ast.Attribute):
        methods = [f"{owner}.{call.func.attr}" for owner in ("ndarray", "random.Generator")]
        yield from runtime.missing.intersection(methods)
    name = name.removeprefix("numpy.") if name.startswith("numpy.") else ""
    owner, _, method = name.rpartition(".")
    if name not in runtime.keywords and "where" in runtime.keywords.get(owner, []):
        yield f"ufunc.{method}"
    for keyword in call.keywords:
        if keyword.arg in runtime.keywords.get(name, []):
            yield f"{keyword.arg}="


def gaps_of(tree: ast.AST, runtime: Runtime) -> Iterator[str]:
    imports = imports_of(tree)
    for node in ast.walk(tree):
        name = dotted(node, imports)
        if name.startswith("numpy.") and name.removeprefix("numpy.") in runtime.missing:
            yield name.removeprefix("numpy.")
        elif isinstance(node, ast.Call):
            yield from gaps_of_call(node, imports, runtime)
        elif isinstance(node, ast.Subscript) and not dotted(node.value, imports):
            indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            steps = {ast.unparse(i.step) for i in indices if isinstance(i, ast.Slice) and i.step}
            if runtime.lacks_steps and steps - {"1"}:
                yield "[::-1]" if steps == {"-1"} else "[::step]"


def trees_in(folder: Path) -> Iterator[ast.AST]:
    for path in sorted(folder.rglob("*.py")):
        if not any(part.startswith("test") for part in path.relative_to(folder).parts):
            text = path.read_bytes()
            try:
                if b"numpy" in text:
                    yield ast.parse(text)
            except (SyntaxError, ValueError):
                print(f"{path}: not Python 3, left out", file=sys.stderr)


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[1] not in ("cupynumeric", "cupy"):
        sys.exit("usage: api_counts.py cupynumeric|cupy FOLDER...")
    warnings.simplefilter("ignore")
    runtime = Runtime(sys.argv[1])
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for folder in sys.argv[2:]:
        for tree in trees_in(Path(folder)):
            for gap in gaps_of(tree, runtime):
                uses[gap][folder] += 1
    print("uses projects gap")
    for gap, counts in sorted(uses.items(), key=lambda item: (-item[1].total(), item[0])):
        print(f"{counts.total():4} {len(counts):8} {gap}")


if __name__ == "__main__":
    main()
