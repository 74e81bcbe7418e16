"""Draws blocker and refactor findings at random, and prints each with its code, to be judged.

    sample.py --seed 7 FOLDER...
    sample.py --seed 7 --first 10 FOLDER...
    sample.py --seed 7 --rules R101,R201 FOLDER...

Each folder is checked as a project of its own. labels.tsv names them, and
docs/performance.md has the result.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

NUMLIFT = os.environ.get("NUMLIFT", str(Path(__file__).resolve().parents[2] / "build" / "numlift"))


def is_drawn_from(finding: dict[str, Any], first: int | None) -> bool:
    if first:
        return 0 < (finding["rank"] or 0) <= first
    return finding["class"] in ("blocks", "refactor")


def findings_in(folder: Path, first: int | None) -> list[dict[str, Any]]:
    command = [NUMLIFT, "check", "--format", "json", folder.name]
    done = subprocess.run(command, cwd=folder.parent, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return [
        finding | {"file": folder.parent / finding["path"]}
        for finding in json.loads(done.stdout)["findings"]
        if is_drawn_from(finding, first) and finding["path"].endswith(".py")
    ]


def headers_above(lines: list[str], place: int) -> list[int]:
    """The lines that open the blocks around one line, back to its function."""
    found: list[int] = []
    indent = len(lines[place]) - len(lines[place].lstrip())
    for number in range(place - 1, -1, -1):
        words = lines[number].split()
        own = len(lines[number]) - len(lines[number].lstrip())
        if words and own < indent and words[0] in ("def", "for", "while", "if", "elif", "else:"):
            found.insert(0, number)
            indent = own
            if words[0] == "def":
                break
    return found


def show(finding: dict[str, Any]) -> None:
    lines = finding["file"].read_text(errors="replace").split("\n")
    place = finding["line"] - 1
    length = 5 if finding["code"] in ("R101", "R103", "N104") else 1
    print(f"{finding['path']}:{finding['line']}\t{finding['code']}\t{finding['message']}")
    for number in [*headers_above(lines, place), *range(place, min(place + length, len(lines)))]:
        print(f"  {number + 1:5} {lines[number]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--rules", help="draw only from these codes, comma-separated")
    parser.add_argument("--first", type=int, help="draw from each folder's first places, notes too")
    options = parser.parse_args()
    pool = [
        finding
        for folder in options.folders
        for finding in findings_in(folder.resolve(), options.first)
    ]
    pool = [f for f in pool if not options.rules or f["code"] in options.rules.split(",")]
    pool.sort(key=lambda f: (f["path"], f["line"], f["column"], f["code"]))
    drawn = random.Random(options.seed).sample(pool, min(options.count, len(pool)))
    print(f"{len(drawn)} of {len(pool)} findings")
    for finding in sorted(drawn, key=lambda f: (f["code"], f["path"], f["line"])):
        show(finding)


if __name__ == "__main__":
    main()
