"""Times numlift beside ast-grep and ruff on SciPy, scikit-learn and scikit-image.

    pip install ast-grep-cli
    python bench/speed/compare.py [--numlift build/numlift] [--rounds 7]

The packages' Python files are copied from this interpreter into a new git repository. The tools
take turns, each with all processors, and the least time counts.
"""

import argparse
import importlib.util
import shutil
import statistics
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
    print("| Command | Wall, s | CPU, s | Peak, MB | Wall / ast-grep | Wall / ruff |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, cost in zip(commands, best, strict=True):
        print(
            f"| {name} | {cost.wall:.2f} | {cost.cpu:.2f} | {cost.megabytes:.0f} "
            f"| {cost.wall / grep.wall:.2f} | {cost.wall / ruff.wall:.2f} |"
        )


def port(numlift: str, folder: Path, rounds: int) -> None:
    costs = [measure([numlift, "diff", "--port"], folder, (0, 3)) for _ in range(rounds)]
    costs.sort(key=lambda cost: cost.wall)
    cost = costs[rounds // 2]
    print(
        f"\n`diff --port`: median {cost.wall:.1f} s ({costs[0].wall:.1f} to {costs[-1].wall:.1f}), "
        f"{cost.cpu:.1f} s of CPU time, {cost.megabytes:.0f} MB"
    )


def milliseconds(numlift: str, path: Path, folder: Path, rounds: int) -> float:
    return (
        1000 * least([measure([numlift, "check", str(path)], folder) for _ in range(rounds)]).wall
    )


def single_files(numlift: str, folder: Path, sources: list[Path], rounds: int) -> None:
    times: dict[str, list[float]] = {"by itself": [], "in that repository": []}
    chosen = [path for path in sources if 475 <= path.read_bytes().count(b"\n") <= 525]
    for path in chosen:
        with tempfile.TemporaryDirectory() as name:
            copy = Path(shutil.copy(path, name))
            times["by itself"].append(milliseconds(numlift, copy, copy.parent, rounds))
        times["in that repository"].append(milliseconds(numlift, path, folder, rounds))
    print(f"\n`check` on each of {len(chosen)} files of 475 to 525 lines:")
    for place, each in times.items():
        print(f"  {place}: median {statistics.median(each):.0f} ms, slowest {max(each):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--numlift", type=Path, default=Path("build/numlift"))
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    numlift = str(options.numlift.resolve())
    with tempfile.TemporaryDirectory() as name:
        sources = copy_sources(Path(name))
        print(f"{len(sources)} files, {sum(p.stat().st_size for p in sources) / 1e6:.0f} MB\n")
        compare(numlift, Path(name), options.rounds)
        port(numlift, Path(name), options.rounds)
        single_files(numlift, Path(name), sources, options.rounds)


if __name__ == "__main__":
    main()
