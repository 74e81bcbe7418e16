"""Saves a figure's data whenever it is shown or saved, and at its end if that was not seen."""

import os
import weakref
from typing import Any

from numlift_probe.inside import artists
from numlift_probe.inside.outputs import OutputSaver

_MOST_UNSEEN = 50


class Figures:
    def __init__(self, saver: OutputSaver) -> None:
        self._saver = saver
        self._digests: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self._unseen: dict[Any, None] = {}  # kept alive until they are looked at
        self.begin_test()
        os.register_at_fork(after_in_child=self._unseen.clear)

    def begin_test(self) -> None:
        """The two are counted apart, so that to close a figure or not moves no other."""
        self._series = {name: self._saver.tallies.series(name) for name in ("plot", "unshown plot")}

    def _is_compared(self) -> bool:
        return not self._saver.run.is_unordered and not self._saver.run.is_test_changed

    def _see(self, name: str, data: object) -> None:
        saver, series = self._saver, self._series[name]
        is_saved = series.is_due() or bool(series.wanted(series.count))
        if is_saved:
            blank = saver.blank("figure", name, series.count, saver.place())
            blank = blank._replace(name="figures", context=f"in {name} {series.count}")
            saver.run.save([saver.record(blank, data, series)])
        series.add(series.count, is_saved, data, (), ())

    def create(self, figure: Any) -> None:
        if self._is_compared():
            self._unseen[figure] = None
        # A program that only renders them counts on their being freed.
        if len(self._unseen) > _MOST_UNSEEN:
            self.close(next(iter(self._unseen)))

    def show(self, figures: list[Any]) -> None:
        if not figures or not self._is_compared():
            return
        start = self._saver.clock()
        data = list(map(artists.figure_data, figures))
        for figure, own in zip(figures, data, strict=True):
            self._unseen.pop(figure, None)
            self._digests[figure] = self._saver.tallies.digest(own, is_sampled=False)
        self._saver.seconds += self._saver.clock() - start
        self._see("plot", data)

    def close(self, figure: Any) -> None:
        is_new = self._unseen.pop(figure, True) is None
        if not is_new and figure not in self._digests:
            return
        start = self._saver.clock()
        data = artists.figure_data(figure)
        seen, digest = self._digests.get(figure), self._saver.tallies.digest(data, False)
        self._digests[figure] = digest
        self._saver.seconds += self._saver.clock() - start
        if digest != seen and not artists.is_empty(figure):
            self._see("unshown plot", [data])

    def finish(self) -> None:
        if not self._is_compared():
            return
        for figure in list(self._unseen):
            self.close(figure)
        saver = self._saver
        blank = saver.blank("count", "unshown plot", "")._replace(
            name="the number of unshown plots"
        )
        saver.run.save([saver.record(blank, self._series["unshown plot"].count)])
