"""Keeps Matplotlib from opening windows or waiting, and reads the numbers out of its figures."""

import contextlib
import itertools
import sys
import weakref
from collections.abc import Callable
from typing import Any

from numlift_probe.inside.patching import replace_function, when_imported

_FILE_BACKENDS = ("agg", "cairo", "pdf", "pgf", "ps", "svg")
_SOLID = ("_faces", "_vec", "_segments3d", "_offsets3d")
_PLAYED_FRAMES = 100

FigureHook = Callable[[Callable[[], object]], None]


def _collection_data(collection: Any) -> dict[str, object]:
    data = {"values": collection.get_array(), "offsets": collection.get_offsets()}
    if hasattr(collection, "U"):
        data.update(U=collection.U, V=collection.V)
    elif hasattr(collection, "levels") or hasattr(collection, "get_segments"):
        data["paths"] = [path.vertices for path in collection.get_paths()]
    # Matplotlib has no public way to the third dimension.
    data.update((name, vars(collection)[name]) for name in _SOLID if name in vars(collection))
    return data


def _axes_data(axes: Any) -> dict[str, object]:
    def points(line: Any) -> object:
        return line.get_data_3d() if hasattr(line, "get_data_3d") else line.get_xydata()

    return {
        "lines": [points(line) for line in axes.lines],
        "images": [image.get_array() for image in axes.images],
        "collections": [_collection_data(collection) for collection in axes.collections],
        "bars": [patch.get_bbox().bounds for patch in axes.patches if hasattr(patch, "get_bbox")],
    }


def _figure_data(figure: Any) -> object:
    return [_axes_data(axes) for axes in figure.axes]


def open_figures_data() -> object:
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    managers = helpers.Gcf.get_all_fig_managers() if helpers else []
    return [_figure_data(manager.canvas.figure) for manager in managers]


def _without_window(original: Any, backend: Any, *args: Any, **kwargs: Any) -> Any:
    writes_files = isinstance(backend, str) and backend.lower() in _FILE_BACKENDS
    return original(backend if writes_files else "agg", *args, **kwargs)


def install(on_figure: FigureHook) -> None:
    """`on_figure` is called whenever a figure is shown or saved, with a way to get its data."""

    def show(*_args: Any, **_kwargs: Any) -> None:
        on_figure(open_figures_data)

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

    def save(original: Any, figure: Any, *args: Any, **kwargs: Any) -> Any:
        on_figure(lambda: [_figure_data(figure)])
        return original(figure, *args, **kwargs)

    def tame_package(matplotlib: Any) -> None:
        replace_function(matplotlib, "use", _without_window)
        matplotlib.rcParams["svg.hashsalt"] = matplotlib.rcParams["svg.hashsalt"] or "numlift"

    def tame_figure(module: Any) -> None:
        replace_function(module.Figure, "savefig", save)
        replace_function(module.Figure, "show", show)
        replace_function(module.Figure, "waitforbuttonpress", lambda *_, **__: True)
        replace_function(module.Figure, "ginput", lambda *_, **__: [])

    def tame_pyplot(pyplot: Any) -> None:
        replace_function(pyplot, "switch_backend", _without_window)
        replace_function(pyplot, "show", play)
        replace_function(pyplot, "pause", show)

    when_imported("matplotlib", tame_package)
    when_imported("matplotlib.figure", tame_figure)
    when_imported("matplotlib.pyplot", tame_pyplot)
    when_imported(
        "matplotlib.animation",
        lambda module: replace_function(module.Animation, "__init__", start),
    )
