"""Puts mistakes and sound refactors of public programs to `numlift verify`.

    python bench/mutations/study.py CLONES WORK [--jobs N] [--only PROGRAM...]
    python bench/mutations/study.py CLONES WORK --case cavity/mutant-7

CLONES holds a git clone, bare or not, of each repository in programs.py, as OWNER/NAME. WORK keeps
the oracle's answers and the verdicts of each build of numlift, so a study that was stopped goes on
from there. NUMLIFT names the binary. docs/performance.md has the method.
"""

import argparse
import difflib
import functools
import hashlib
import itertools
import json
import os
import random
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import mutants
import oracle
import refactors
from programs import DRIVER, PROGRAMS, Program, files_of
from sites import Sites

NUMLIFT = Path(os.environ.get("NUMLIFT", Path(__file__).parents[2] / "build/numlift")).resolve()
# For each program with a whole share.
COUNTS = {"mutant": 45, "refactor": 18}
FAMILIES = {"mutant": mutants.FAMILIES, "refactor": refactors.FAMILIES}
RESULTS = ("identical", "close", "different", "inconclusive", "error")
MOST_BLAMED = 0.02


class Case(NamedTuple):
    name: str  # "cavity/mutant-7"
    group: str  # "mutant" or "refactor"
    family: str
    kind: str
    program: Program
    before: dict[str, str]
    after: dict[str, str]
    changed: list[str]  # the outputs, by the oracle


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


class Cache:
    """A line of JSON for each answer, written as soon as it is known."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._answers = (
            dict(map(json.loads, path.read_text().splitlines())) if path.exists() else {}
        )

    def get(self, key: str, work: Callable[[], Any]) -> Any:
        if key not in self._answers:
            self._answers[key] = work()
            with self._lock, self._path.open("a") as file:
                print(json.dumps([key, self._answers[key]]), file=file)
        return self._answers[key]


class Subject:
    """One program, and the cases that a seed draws for it."""

    def __init__(self, program: Program, clones: Path, answers: Cache) -> None:
        self._program = program
        self._answers = answers
        self._files = files_of(program, clones)
        self._sites = Sites(self._files[program.file])
        self._sites.learn(oracle.observe(program, self._with(self._sites.watched_text())).seen)
        self._original = oracle.observe(program, self._files)

    def _with(self, text: str) -> dict[str, str]:
        return self._files | {self._program.file: text}

    def _changed(self, files: dict[str, str]) -> list[str] | None:
        try:
            return oracle.changed_outputs(self._original, oracle.observe(self._program, files))
        except oracle.Failure:
            return None

    def _versions(self, group: str, family: str, seed: int) -> Iterator[tuple[str, str]]:
        """The kinds take turns, so that the commonest does not crowd out the others."""
        chance = random.Random(f"{seed} {self._program.name} {family}")
        nodes = self._sites.reached()
        queues = []
        for kind in FAMILIES[group][family]:
            edits = [(kind.__name__, edit) for node in nodes for edit in kind(self._sites, node)]
            queues.append(chance.sample(edits, len(edits)))
        for name, edit in in_turn(chance.sample(queues, len(queues))):
            yield name, self._sites.text_with(edit)

    def _family(self, group: str, family: str, seed: int, known: set[str]) -> Iterator[Case]:
        for kind, text in self._versions(group, family, seed):
            if text in known:
                continue
            known.add(text)
            files = self._with(text)
            key = digest(self._program.call, self._files, text)
            changed = self._answers.get(key, functools.partial(self._changed, files))
            if changed is not None:
                yield Case("", group, family, kind, self._program, self._files, files, changed)
            elif group == "refactor":
                sys.exit(f"{kind} broke a program:\n{patch(self._program, self._files, files)}")

    def cases(self, group: str, seed: int, count: int) -> list[Case]:
        """A mutant that crashes or hangs is too easy, and another is drawn in its place."""
        known = {self._files[self._program.file]}
        drawn = in_turn([self._family(group, family, seed, known) for family in FAMILIES[group]])
        return [
            case._replace(name=f"{self._program.name}/{group}-{number}")
            for number, case in enumerate(itertools.islice(drawn, count), 1)
        ]


def in_turn(queues: list[Any]) -> Iterator[Any]:
    pending = [iter(queue) for queue in queues]
    while pending:
        queue = pending.pop(0)
        for item in itertools.islice(queue, 1):
            pending.append(queue)
            yield item


def patch(program: Program, *versions: dict[str, str]) -> str:
    before, after = (files[program.file].splitlines(True) for files in versions)
    return "".join(difflib.unified_diff(before, after, program.file, program.file, n=0))


def command_for(case: Case, folder: Path) -> list[str]:
    """It is to be run in the folder, where the two versions are written."""
    oracle.write(folder / "old", case.before)
    oracle.write(folder / "new", case.after)
    run = ["--call", case.program.call] if case.program.call else ["--run"]
    module = DRIVER if case.program.driver else case.program.file
    options = ["--isolated", "--python", sys.executable, "--module", module]
    return [str(NUMLIFT), "verify", "old", "new", *options, *run]


def verdict(case: Case) -> str:
    with tempfile.TemporaryDirectory() as folder:
        command = [*command_for(case, Path(folder)), "--format", "json"]
        done = subprocess.run(
            command,
            cwd=folder,
            env=oracle.ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    if done.returncode in (-signal.SIGINT, 128 + signal.SIGINT):
        raise KeyboardInterrupt
    return str(json.loads(done.stdout)["result"]) if done.returncode in (0, 1, 3) else "error"


def reproduce(case: Case, work: Path) -> int:
    folder = work.resolve() / "cases" / case.name
    command = command_for(case, folder)
    print(f"{case.name}: {case.family}, {case.kind}")
    print(patch(case.program, case.before, case.after))
    print("The oracle saw a change in:", ", ".join(case.changed) or "nothing")
    print(f"cd {shlex.quote(str(folder))} && {shlex.join(command)}\n", flush=True)
    return subprocess.run(command, cwd=folder, env=oracle.ENVIRONMENT, check=False).returncode


def report(results: list[tuple[Case, str]]) -> bool:
    """Whether the goals are met."""
    wrong = [pair for pair in results if pair[0].group == "mutant" and pair[0].changed]
    silent = [pair for pair in results if pair[0].group == "mutant" and not pair[0].changed]
    sound = [pair for pair in results if pair[0].group == "refactor"]
    rows = {"Mutants that change an output": wrong}
    rows |= {f"- {f}": [pair for pair in wrong if pair[0].family == f] for f in mutants.FAMILIES}
    rows |= {"Mutants that change none": silent, "Sound refactors": sound}
    rows |= {f"- {f}": [pair for pair in sound if pair[0].family == f] for f in refactors.FAMILIES}
    print("| | Cases |", " | ".join(map(str.capitalize, RESULTS)), "|\n|---|" + "--:|" * 6)
    for title, pairs in rows.items():
        counts = Counter(result for _, result in pairs)
        cells = (
            f"{counts[r]} ({counts[r] / len(pairs):.1%})" if counts[r] else "0" for r in RESULTS
        )
        print(f"| {title} | {len(pairs)} |", " | ".join(cells), "|")

    def listed(title: str, pairs: list[tuple[Case, str]], *outcomes: str) -> int:
        cases = [case for case, result in pairs if result in outcomes]
        print(f"\n{title}: {len(cases)} of {len(pairs)}")
        for case in cases:
            print(f"  {case.name} ({case.kind})", ", ".join(case.changed[:3]))
        return len(cases)

    passed = listed("Mutants that change an output and were passed", wrong, "identical", "close")
    listed("Mutants that change an output and were inconclusive", wrong, "inconclusive")
    blamed = listed("Sound refactors called different", sound, "different")
    listed("Sound refactors called inconclusive", sound, "inconclusive")
    errors = listed("Cases with no verdict", results, "error")
    return not passed and not errors and blamed <= MOST_BLAMED * len(sound)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=[program.name for program in PROGRAMS])
    parser.add_argument("--scale", type=float, default=1, help="this share of the cases")
    parser.add_argument("--case", help="print this case, write its files to WORK, and verify it")
    parser.add_argument("--oracle", action="store_true", help="stop before numlift is run")
    return parser.parse_args()


def draw(options: argparse.Namespace, pool: ThreadPoolExecutor) -> list[Case]:
    method = digest(*(path.read_text() for path in (oracle.RUNNER, Path(oracle.__file__))))
    answers = Cache(options.work / f"oracle-{method}.jsonl")
    only = [options.case.partition("/")[0]] if options.case else options.only

    def cases_of(program: Program) -> list[Case]:
        subject = Subject(program, options.clones, answers)
        scale = program.share * options.scale
        counts = {group: max(1, round(count * scale)) for group, count in COUNTS.items()}
        return [
            case for g, count in counts.items() for case in subject.cases(g, options.seed, count)
        ]

    chosen = [program for program in PROGRAMS if not only or program.name in only]
    return [case for cases in pool.map(cases_of, chosen) for case in cases]


def study(options: argparse.Namespace, pool: ThreadPoolExecutor) -> int:
    cases = draw(options, pool)
    if options.case:
        named = [case for case in cases if case.name == options.case]
        return reproduce(named[0], options.work) if named else sys.exit("there is no such case")
    if options.oracle:
        for (group, changes), count in Counter((c.group, bool(c.changed)) for c in cases).items():
            print(f"{count} {group}s change {'an output' if changes else 'none'}")
        return 0
    verdicts = Cache(options.work / f"verdicts-{digest(NUMLIFT.read_bytes())}.jsonl")

    def result_of(case: Case) -> str:
        key = digest(case.program.call, case.before, case.after)
        return str(verdicts.get(key, functools.partial(verdict, case)))

    results = []
    for case, result in zip(cases, pool.map(result_of, cases), strict=True):
        results.append((case, result))
        print(f"{len(results)} of {len(cases)}: {case.name} {result}", file=sys.stderr)
    return 0 if report(results) else 1


def main() -> int:
    options = read_options()
    options.work.mkdir(parents=True, exist_ok=True)
    pool = ThreadPoolExecutor(options.jobs)
    try:
        return study(options, pool)
    finally:
        pool.shutdown(cancel_futures=True)


if __name__ == "__main__":
    sys.exit(main())
