"""Times numlift beside ast-grep and ruff on SciPy, scikit-learn and scikit-image.

    pip install ast-grep-cli
    python bench/speed/compare.py [--numlift build/numlift] [--rounds 3]

The packages' Python files are copied from this interpreter into a new git repository. The tools
take turns, each with all processors, and the least time counts.
"""

import argparse
import importlib.util
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import Cost, least, measure

PACKAGES = ("scipy", "sklearn", "skimage")


def copy_sources(folder: Path) -> list[Path]:
    for package in PACKAGES:
        spec = importlib.util.find_spec(package)
        if not spec or not spec.origin:
            raise SystemExit(f"{package} is not installed: run `make venv`")
        top = Path(spec.origin).parent
        for source in top.rglob("*.py"):
            copy = folder / package / source.relative_to(top)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    subprocess.run(["git", "add", "."], cwd=folder, check=True)
    return sorted(folder.rglob("*.py"))


def tool(name: str) -> str:
    found = shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)
    if not found:
        raise SystemExit(f"{name} is not installed")
    return found


def compare(numlift: str, folder: Path, rounds: int) -> None:
    commands = {
        "ast-grep, one rule": [tool("ast-grep"), "run", "-l", "python", "-p", "$X = $X + $Y", "."],
        "ruff check": [tool("ruff"), "check", "--no-cache", "--isolated", "--statistics"],
        "numlift diff": [numlift, "diff"],
        "numlift diff --select ALL": [numlift, "diff", "--select", "ALL"],
        "numlift check": [numlift, "check"],
    }
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            costs[name].append(measure(command, folder))
    grep, ruff, *_ = best = [least(each) for each in costs.values()]
    print("| Command | Wall, s | CPU, s | Peak, MB | CPU / ast-grep | CPU / ruff |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, cost in zip(commands, best, strict=True):
        print(
            f"| {name} | {cost.wall:.2f} | {cost.cpu:.2f} | {cost.megabytes:.0f} "
            f"| {cost.cpu / grep.cpu:.2f} | {cost.cpu / ruff.cpu:.2f} |"
        )


def single_files(numlift: str, folder: Path, sources: list[Path], rounds: int) -> None:
    chosen = [path for path in sources if 475 <= path.read_bytes().count(b"\n") <= 525]
    commands = [[numlift, "check", str(path)] for path in chosen]
    costs = [least([measure(command, folder) for _ in range(rounds)]) for command in commands]
    print(f"\n`check` on each of {len(chosen)} files of 475 to 525 lines, in that repository:")
    for clock in ("wall", "cpu"):
        times = sorted(1000 * getattr(cost, clock) for cost in costs)
        print(f"  {clock}: median {times[len(times) // 2]:.0f} ms, slowest {times[-1]:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--numlift", type=Path, default=Path("build/numlift"))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    numlift = str(options.numlift.resolve())
    with tempfile.TemporaryDirectory() as name:
        sources = copy_sources(Path(name))
        print(f"{len(sources)} files, {sum(p.stat().st_size for p in sources) / 1e6:.0f} MB\n")
        compare(numlift, Path(name), options.rounds)
        single_files(numlift, Path(name), sources, options.rounds)


if __name__ == "__main__":
    main()
