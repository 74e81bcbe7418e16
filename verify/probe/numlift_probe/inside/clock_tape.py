"""Gives a run the clock readings that its partner got, so that both print the same timings."""

import json
import sys
from types import CodeType
from typing import NamedTuple

from numlift_probe.inside.run import Run
from numlift_probe.paths import to_system

_LIMIT = 100_000  # readings for each place

Reading = int | float


class _Track(NamedTuple):
    """The readings at one place in the program."""

    label: str
    given: list[Reading]
    recorded: list[Reading]


class ClockTape:
    """Places are paired in the order in which they are first reached, since lines move. Each has
    its own readings, so a loop that polls more often does not use up those of later code."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._name = f"clocks-{run.name}"
        self._recorded = self._load()
        self._tracks: dict[tuple[CodeType, int, str], _Track] = {}
        self._latest: dict[str, tuple[Reading, Reading]] = {}  # by clock: true, and given

    def _load(self) -> list[tuple[str, list[Reading]]]:
        partner = self._run.plan["partner"]
        try:
            with open(f"{to_system(partner)}/{self._name}" if partner else "", "rb") as file:
                return [(label, readings) for label, readings in json.load(file)]
        except (OSError, ValueError):
            return []

    def _track(self, clock: str) -> _Track:
        caller = sys._getframe(4)
        key = caller.f_code, caller.f_lasti, clock
        if key not in self._tracks:
            label = f"{clock} {caller.f_code.co_name}"
            places = (i for i, (other, _) in enumerate(self._recorded) if other == label)
            place = next(places, None)
            self._tracks[key] = _Track(
                label, [], [] if place is None else self._recorded.pop(place)[1]
            )
        return self._tracks[key]

    def read(self, clock: str, now: Reading) -> Reading:
        """Beyond what was recorded, time goes on at its true pace. It never goes back."""
        if self._run.is_worker:
            return now
        _, given, recorded = self._track(clock)
        then, before = self._latest.get(clock, (now, now))
        if len(given) < len(recorded):
            value = recorded[len(given)]
            value = max(value, before) if clock in self._latest else value
        else:
            value = now if before == then else before + (now - then)
        if len(given) < _LIMIT:
            given.append(value)
        self._latest[clock] = now, value
        return value

    def save(self) -> None:
        if self._tracks and not self._run.is_worker:
            with open(f"{self._run.folder}/{self._name}", "w", encoding="utf-8") as file:
                json.dump([track[:2] for track in self._tracks.values()], file)
