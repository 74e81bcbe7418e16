"""Sets what the new run printed and wrote against the original's."""

import filecmp
import os
import re
from collections import Counter

from numlift_probe.outside import formats, texts
from numlift_probe.outside.comparison import Comparison, Shown, Subject
from numlift_probe.outside.texts import Evidence, Line
from numlift_probe.outside.tolerance import Match, Mismatch
from numlift_probe.snapshot import Snapshot, Store
from numlift_probe.values import Leaves

_READ_LIMIT = 1 << 30
_WARNING = re.compile(r".*:\d+: \w*Warning: |\s+File \".*\", line \d+")
# Its own, and that of UCX, which joins its ranks.
LEGATE_LOG = re.compile(
    r"\[(?:\d+ - [0-9a-f]+\] +[\d.]+ \{\d\}\{|[\d.]+\] \[\S+ *\] +\S+ +UCX +[A-Z])"
)
_LEGATE_LINES = re.compile(b"^" + LEGATE_LOG.pattern.encode(), re.MULTILINE)
# What uv says on stderr as it makes an environment ready.
_INSTALLER_LOG = re.compile(
    r"[A-Z][a-z]+ed \d+ packages? in \d| +Buil(?:ding|t) \S+ @ |"
    r" *Download(?:ing|ed) \S+( \(.*B\))?$| [-+~] \S+==\d"
)
_NOTHING = Shown(False, set(), set())


def _programs_lines(output: bytes) -> list[Line]:
    """Numbered without Legate's log, which only one side may have."""
    own = (line.text for line in texts.split(output) if not LEGATE_LOG.match(line.text))
    return [Line(*pair) for pair in enumerate(own, 1)]


def _lines_before(output: bytes, offset: int) -> int:
    return output.count(b"\n", 0, offset) - len(_LEGATE_LINES.findall(output, 0, offset))


def _logged_numbers(lines: list[Line]) -> list[Line]:
    """Of stderr. Warnings quote the source, and progress bars redraw as time allows."""
    kept, in_warning = [], False
    for line in lines:
        in_warning = bool(_WARNING.match(line.text)) or (in_warning and line.text[:1] == " ")
        is_progress = "\r" in line.text or _INSTALLER_LOG.match(line.text)
        if not in_warning and not is_progress and re.search(r"\d", line.text):
            kept.append(line)
    return kept


def _read(path: str, size: int = -1) -> bytes:
    with open(path, "rb") as file:
        return formats.decompressed(file.read(size))


def _by_pattern(files: dict[str, str], steady: set[str]) -> dict[str, str]:
    """Files whose names hold the time are paired by what is left of the name, in order."""
    seen: Counter[str] = Counter()
    renamed = {}
    for name, path in files.items():
        pattern = name if name in steady else re.sub(r"\d+", "#", name)
        seen[pattern] += 1
        renamed[pattern if seen[pattern] == 1 else f"{pattern} ({seen[pattern]})"] = path
    return renamed


def _shown_by(kinds: set[Evidence | None]) -> Shown:
    finite: set[tuple[int, ...]] = {()} if Evidence.FLOATS in kinds else set()
    lost: set[tuple[int, ...]] = {()} if Evidence.NAN in kinds else set()
    return Shown(bool(kinds - {Evidence.NAN, None}), finite, lost)


class Outputs:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._findings = comparison.findings
        self._runs = comparison.old, comparison.new, comparison.repeat

    def compare_streams(self) -> None:
        old, new = self._runs[:2]
        for stream, select in (("stdout", list), ("stderr", _logged_numbers)):
            for rank in sorted({*old.ranks, *new.ranks}):
                file = f"{stream}-{rank}"
                sides = [_programs_lines(run.output(file)) for run in self._runs]
                self._compare_stream(file, f"{stream} of rank {rank}", list(map(select, sides)))
            sides = [_programs_lines(run.output(stream)) for run in self._runs]
            if rest := self._launchers_own(sides, stream):
                self._compare_stream(stream, stream, list(map(select, rest)))
            elif old.characters_beyond_ranks(stream) != new.characters_beyond_ranks(stream):
                detail = (
                    "differs in what Python did not print, among ranks' lines that ran together"
                )
                self._findings.add(Mismatch(Match.UNKNOWN, detail), stream)

    def _launchers_own(self, sides: list[list[Line]], stream: str) -> list[list[Line]] | None:
        """None if the ranks' lines are there in part, since the others may be there in pieces."""
        rests = []
        for run, lines in zip(self._runs, sides, strict=True):
            rest, lacking = run.without_ranks(lines, stream) if run.ranks else (lines, 0)
            if lacking and len(rest) < len(lines):
                return None
            rests.append(rest)
        return rests

    def _file_lines(self, contents: list[bytes]) -> list[list[Line]]:
        """A launcher's output may have been sent to the file."""
        sides = list(map(texts.split, contents))
        if not self._runs[0].ranks:
            return sides
        pairs = zip(self._runs, sides, strict=True)
        rests, lacking = zip(
            *(run.without_ranks(lines, "stdout") for run, lines in pairs), strict=True
        )
        is_log = not any(lacking) and len(rests[0]) < len(sides[0])
        return list(rests) if is_log else sides

    def _compare_text(self, name: str, sides: list[list[Line]], thins: bool) -> dict[int, Evidence]:
        comparison, findings = self._comparison, self._findings
        if any(varying.endswith(f'" in {name}') for varying in comparison.varying):
            sides = [
                [
                    line
                    for line in side
                    if f"{texts.title(line)} in {name}" not in comparison.varying
                ]
                for side in sides
            ]
        text = texts.TextComparison(*sides)
        for varying in text.varying:
            is_unsteady = text.floats_vary and not comparison.reads_clock
            findings.leave_out(f"{varying} in {name}", is_unsteady, varying in text.suspects)
        runs_longer = any(change["adds_passes"] for change in comparison.survey["changes"])
        limits = comparison.tolerance, findings.rtol_used
        for line, mismatch in (
            text.thinned(*limits, runs_longer) if thins else text.in_step(*limits)
        ):
            is_first = mismatch.match is Match.DIFFERENT and not findings.differences
            place = comparison.locator.of_printed(line.text) if is_first else ""
            findings.add(mismatch, f"line {line.number} of {name}", "", place)
        return text.evidence()

    def _compare_stream(self, file: str, name: str, sides: list[list[Line]]) -> None:
        thins = any(change["thins_output"] for change in self._comparison.survey["changes"])
        evidence = self._compare_text(name, sides, thins)
        self._findings.compared["printed line"] += len(evidence)
        last = {kind: number for number, kind in sorted(evidence.items())}
        for side, run in zip(("old", "new"), self._runs, strict=False):
            output = run.output(file)
            for event in (event for event in run.events["reached"] if file in event["printed"]):
                before = _lines_before(output, event["printed"][file])
                shown = _shown_by({kind for kind, number in last.items() if number > before})
                self._comparison.credit(side, {event["mark"]}, shown, printed=True)
        self._findings.anything_telling |= _shown_by(set(last)).telling

    def _leaves(self, value: object) -> Leaves:
        store = Store(self._comparison.stores.folders[0], float("inf"))
        return Snapshot(value, store, lambda cls: issubclass(cls, formats.Unloaded)).leaves

    def _compare_rendering(self, name: str, old: Leaves, new: Leaves, repeat: Leaves) -> Shown:
        """For pictures and unknown formats, in which rounding cannot be told from an error."""
        findings = self._findings
        if old != repeat:
            findings.leave_out(name, False, not formats.is_picture(name))
        elif old == new:
            return Shown(True, set(), set())
        elif not findings.is_close or findings.differences:
            self._comparison.compare_leaves(Subject(name), old, new, old)
        elif formats.is_picture(name) and findings.compared["plot"]:
            findings.notes[f"{name} has other pixels; the plotted data was compared"] = None
        else:
            detail = "has other bytes, and its format gives no way to tell by how much"
            findings.add(Mismatch(Match.UNKNOWN, detail), name)
        return _NOTHING

    def _compare_file(self, name: str, paths: list[str]) -> Shown:
        comparison = self._comparison
        if name.endswith(".npy") and all(arrays := list(map(formats.array_in_place, paths))):
            sides: list[Leaves] = [{"": array} for array in arrays if array]
            return comparison.compare_leaves(Subject(name), *sides)
        same = [filecmp.cmp(paths[0], other, shallow=False) for other in paths[1:]]
        # An archive of arrays is opened even so, since they may all be NaN.
        is_large = max(map(os.path.getsize, paths)) > _READ_LIMIT
        if all(same) and (is_large or not name.endswith((".npz", ".npy"))):
            start = _read(paths[0], 1 << 16)
            if formats.is_picture(name) or not formats.is_text(start):
                return Shown(not self._findings.compared["plot"], set(), set())
            return _shown_by(
                set(map(texts.evidence_in, start.decode(errors="replace").split("\n")))
            )
        if is_large:
            match = Match.DIFFERENT if same[1] and comparison.tolerance.exact else Match.UNKNOWN
            self._findings.add(Mismatch(match, "has other bytes, and is too large to read"), name)
            return _NOTHING
        contents = [_read(path) for path in paths]
        if not formats.is_picture(name) and all(map(formats.is_text, contents)):
            evidence = self._compare_text(name, self._file_lines(contents), False)
            return _shown_by(set(evidence.values()))
        values = [formats.structured(content, name) for content in contents]
        old, new, repeat = map(self._leaves, values)
        if formats.is_picture(name) or isinstance(values[0], bytes):
            return self._compare_rendering(name, old, new, repeat)
        return comparison.compare_leaves(Subject(name), old, new, repeat)

    def compare_files(self) -> None:
        findings = self._findings
        old, new, repeat = (run.files(self._comparison.request["root"]) for run in self._runs)
        if old.keys() != repeat.keys():
            steady = old.keys() & repeat.keys()
            old, new, repeat = (_by_pattern(files, steady) for files in (old, new, repeat))
        occasional = old.keys() ^ repeat.keys()
        # Pictures come last, when it is known whether the numbers behind them are merely close.
        for name in sorted(old | new, key=lambda name: (formats.is_picture(name), name)):
            if name in self._comparison.varying:
                continue
            if name in occasional or (occasional and name not in old):
                findings.leave_out(name, False)
            elif name not in old or name not in new:
                writer = "original" if name in old else "new code"
                findings.add(Mismatch(Match.DIFFERENT, f"is written only by the {writer}"), name)
            else:
                findings.compared["written file"] += 1
                paths = [old[name], new[name], repeat[name]]
                self._credit_file(paths, self._compare_file(name, paths))

    def _credit_file(self, paths: list[str], shown: Shown) -> None:
        for side, run, path in zip(("old", "new"), self._runs, paths, strict=False):
            written = os.stat(path).st_mtime_ns
            marks = {event["mark"] for event in run.events["reached"] if event["time"] <= written}
            self._comparison.credit(side, marks, shown)


def compare_all(comparison: Comparison) -> None:
    old = comparison.old
    if old.failure or comparison.new.failure:
        comparison.compare_records(("inner", "call"))
    else:
        comparison.compare_records()
        outputs = Outputs(comparison)
        if not old.events["tests"]:
            outputs.compare_streams()
        # A run that is stopped early leaves its files half written.
        if not old.events["stopped"]:
            outputs.compare_files()
