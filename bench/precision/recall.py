"""Whether the lines that cost a port most are among the first ten findings of `check`.

    recall.py --costs FOLDER [--target cupy] [--run] [--misses] PROGRAM...

Each PROGRAM is a folder, with a file RUN that names its script, or else a main.py. Its costs are
measured once, by swapped.py, and kept in FOLDER. docs/performance.md defines the measure.
"""

import argparse
import ast
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from sample import NUMLIFT

HERE = Path(__file__).resolve().parent
FIRST, SHARE = 10, 0.9
# A line has something to mend if it waits this often, or launches this much work on a few numbers.
MANY_WAITS, MANY_OPERATIONS, FEW_ELEMENTS = 100, 100, 32
ENVIRONMENT = {
    **os.environ,
    "MPLBACKEND": "Agg",
    "OPENBLAS_NUM_THREADS": "1",
    "LEGATE_AUTO_CONFIG": "0",
    # Each task then runs at once, so its time goes to the line that asked for it.
    "LEGATE_CONFIG": "--cpus 1 --sysmem 2000 --inline-task-launch",
}

Line = tuple[str, int]


class Score(NamedTuple):
    found: list[Line]
    missed: list[Line]


def script_of(program: Path) -> str:
    named = program / "RUN"
    return shlex.split(named.read_text())[0] if named.exists() else "main.py"


def python_for(target: str) -> str:
    return str(HERE.parents[1] / f".venv-{target}" / "bin" / "python")


def costs_of(program: Path, options: argparse.Namespace) -> Any:
    kept = options.costs.resolve() / f"{program.name}.{options.target}.json"
    if not kept.exists():
        command = [python_for(options.target), str(HERE / "swapped.py"), options.target]
        command += [str(options.seconds), str(kept), script_of(program)]
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copytree(program, Path(folder, "program"))
            limit = ["timeout", "--signal=KILL", str(20 * options.seconds)]
            quiet: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            subprocess.run(limit + command, cwd=copy, env=ENVIRONMENT, check=False, **quiet)
    if not kept.exists():
        kept.write_text(json.dumps({"end": "failed: it crashed or hung", "stacks": []}))
    return json.loads(kept.read_text())


def lines_of(program: Path, finding: dict[str, Any]) -> set[Line]:
    """Those of its simple statement or header; of a finding about a loop, those of the loop."""
    start, first, last = (finding["line"], finding["column"] - 1), finding["line"], 0
    for node in ast.walk(ast.parse((program / finding["path"]).read_bytes())):
        if not isinstance(node, ast.stmt) or not node.lineno <= start[0] <= (node.end_lineno or 0):
            continue
        is_loop = isinstance(node, ast.For | ast.While) and (node.lineno, node.col_offset) == start
        if is_loop or not hasattr(node, "body"):
            first, last = min(first, node.lineno), max(last, node.end_lineno or 0)
    return {(finding["path"], line) for line in range(first, max(last, finding["end_line"]) + 1)}


def named_lines(program: Path, options: argparse.Namespace) -> set[Line]:
    command = [NUMLIFT, "check", "--format", "json", "--target", options.target]
    command += ["--", sys.executable, script_of(program)] if options.run else []
    done = subprocess.run(
        command, cwd=program, env=ENVIRONMENT, capture_output=True, text=True, check=False
    )
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    findings = json.loads(done.stdout)["findings"]
    findings.sort(key=lambda finding: finding.get("rank") or len(findings))
    return {line for finding in findings[:FIRST] for line in lines_of(program, finding)}


def has_something_to_mend(costs: Counter[str], cost: str) -> bool:
    is_piecemeal = costs["operations"] >= MANY_OPERATIONS and costs["elements"] <= FEW_ELEMENTS
    return costs["syncs"] >= MANY_WAITS or (is_piecemeal and cost == "microseconds")


def scores_of(stacks: list[Any], cost: str, named: set[Line]) -> tuple[Score, Score]:
    """For the costly lines that have something to mend, and for all of them."""
    by_line: defaultdict[Line, Counter[str]] = defaultdict(Counter)
    for stack in stacks:
        lines = [(path, line) for path, line in stack["lines"]]
        costs = by_line[lines[0]]
        costs.update({name: stack.get(name, 0) for name in ("microseconds", "operations", "syncs")})
        costs["elements"] = max(costs["elements"], stack.get("elements", 0))
        costs["named"] += stack.get(cost, 0) if named.intersection(lines) else 0
    left = SHARE * sum(costs[cost] for costs in by_line.values())
    mendable, every = Score([], []), Score([], [])
    for line, costs in sorted(by_line.items(), key=lambda item: -item[1][cost]):
        if left <= 0:
            break
        left -= costs[cost]
        for score in (mendable, every) if has_something_to_mend(costs, cost) else (every,):
            (score.found if 2 * costs["named"] > costs[cost] else score.missed).append(line)
    return mendable, every


def summary(scores: list[Score]) -> str:
    counts = [(len(s.found), len(s.found) + len(s.missed)) for s in scores if s.found or s.missed]
    if not counts:
        return "no lines"
    found, lines = map(sum, zip(*counts, strict=True))
    mean = statistics.mean(part / whole for part, whole in counts)
    return (
        f"{found} of {lines} lines ({found / lines:.0%}); mean of {len(counts)} programs {mean:.0%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", type=Path)
    parser.add_argument("--costs", type=Path, required=True)
    parser.add_argument("--target", choices=["cupynumeric", "cupy"], default="cupynumeric")
    parser.add_argument("--seconds", type=float, default=3, help="of each program, to measure")
    parser.add_argument("--run", action="store_true", help="give `check` the script as its RUN")
    parser.add_argument("--misses", action="store_true", help="list the lines that were missed")
    options = parser.parse_args()
    options.costs.mkdir(parents=True, exist_ok=True)
    # The stand-in device says nothing about time.
    kinds = {"waits": "syncs"} | ({} if options.target == "cupy" else {"time": "microseconds"})
    scores: defaultdict[str, list[Score]] = defaultdict(list)
    ends: Counter[str] = Counter()
    for program in options.programs:
        measured, named = costs_of(program, options), named_lines(program, options)
        ends[measured["end"].partition(":")[0]] += 1
        for kind, cost in kinds.items():
            mendable, every = scores_of(measured["stacks"], cost, named)
            scores[f"{kind}, lines with something to mend"].append(mendable)
            scores[f"{kind}, all lines"].append(every)
            for path, line in sorted(mendable.missed) if options.misses else ():
                text = (program / path).read_text(errors="replace").split("\n")[line - 1]
                print(f"{kind}\t{program.name}/{path}:{line}\t{text.strip()}")
    print(", ".join(f"{count} {end}" for end, count in sorted(ends.items())))
    for name, each in scores.items():
        print(f"{name}: {summary(each)}")


if __name__ == "__main__":
    main()
