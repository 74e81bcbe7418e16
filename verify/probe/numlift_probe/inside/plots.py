"""Keeps Matplotlib from opening windows or waiting, and tells what becomes of its figures."""

import contextlib
import itertools
import sys
import weakref
from typing import Any

from numlift_probe.inside import artists
from numlift_probe.inside.figures import Figures
from numlift_probe.inside.patching import replace_function, when_imported

_FILE_BACKENDS = ("agg", "cairo", "pdf", "pgf", "ps", "svg")
_PLAYED_FRAMES = 100


def _open_figures() -> list[Any]:
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    managers = helpers.Gcf.get_all_fig_managers() if helpers else []
    return [manager.canvas.figure for manager in managers]


def _without_window(original: Any, backend: Any, *args: Any, **kwargs: Any) -> Any:
    writes_files = isinstance(backend, str) and backend.lower() in _FILE_BACKENDS
    return original(backend if writes_files else "agg", *args, **kwargs)


def _follow(figures: Figures) -> None:
    def create(original: Any, figure: Any, *args: Any, **kwargs: Any) -> None:
        original(figure, *args, **kwargs)
        figures.create(figure)

    def save(original: Any, figure: Any, *args: Any, **kwargs: Any) -> Any:
        figures.show([figure])
        return original(figure, *args, **kwargs)

    def close(original: Any, manager: Any, *args: Any, **kwargs: Any) -> Any:
        figures.close(manager.canvas.figure)
        return original(manager, *args, **kwargs)

    def follow_figure(module: Any) -> None:
        replace_function(module.Figure, "__init__", create)
        replace_function(module.Figure, "savefig", save)

    def follow_contours(module: Any) -> None:
        kind = vars(module).get("QuadContourSet") or module.TriContourSet
        if hasattr(kind, "_contour_args"):
            replace_function(kind, "_contour_args", artists.note_contoured)

    when_imported("matplotlib.figure", follow_figure)
    when_imported("matplotlib.contour", follow_contours)
    when_imported("matplotlib.tri._tricontour", follow_contours)
    # Also at exit, where Matplotlib's handler runs before the probe's.
    when_imported(
        "matplotlib.backend_bases",
        lambda module: replace_function(module.FigureManagerBase, "destroy", close),
    )


def install(figures: Figures | None) -> None:
    def show(*_args: Any, **_kwargs: Any) -> None:
        if figures:
            figures.show(_open_figures())

    unplayed: list[weakref.ref[Any]] = []

    def start(original: Any, animation: Any, *args: Any, **kwargs: Any) -> None:
        original(animation, *args, **kwargs)
        unplayed.append(weakref.ref(animation))

    def play(*_args: Any, **_kwargs: Any) -> None:
        """A window would run each animation, and with it whatever the frames compute."""
        show()
        while unplayed:
            animation: Any = unplayed.pop(0)()
            # A window would report a failing frame too, and let the program go on.
            with contextlib.suppress(Exception):
                animation._init_draw()
                for frame in itertools.islice(animation.new_frame_seq(), _PLAYED_FRAMES):
                    animation._draw_frame(frame)
                    show()

    def tame_package(matplotlib: Any) -> None:
        replace_function(matplotlib, "use", _without_window)
        matplotlib.rcParams["svg.hashsalt"] = matplotlib.rcParams["svg.hashsalt"] or "numlift"

    def tame_figure(module: Any) -> None:
        replace_function(module.Figure, "show", show)
        replace_function(module.Figure, "waitforbuttonpress", lambda *_, **__: True)
        replace_function(module.Figure, "ginput", lambda *_, **__: [])

    def tame_pyplot(pyplot: Any) -> None:
        replace_function(pyplot, "switch_backend", _without_window)
        replace_function(pyplot, "show", play)
        replace_function(pyplot, "pause", show)

    if figures:
        _follow(figures)
    when_imported("matplotlib", tame_package)
    when_imported("matplotlib.figure", tame_figure)
    when_imported("matplotlib.pyplot", tame_pyplot)
    when_imported(
        "matplotlib.animation",
        lambda module: replace_function(module.Animation, "__init__", start),
    )
