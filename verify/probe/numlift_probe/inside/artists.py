"""Reads the numbers and words out of a Matplotlib figure."""

import sys
import weakref
from typing import Any

Data = dict[str, object]

# Matplotlib has no public way to the third dimension.
_SOLID = ("_faces", "_vec", "_segments3d", "_offsets3d", "_segment3d", "_z")
_contoured: weakref.WeakKeyDictionary[Any, object] = weakref.WeakKeyDictionary()


def note_contoured(original: Any, contours: Any, *args: Any, **kwargs: Any) -> Any:
    """Rounding can give a contour other corners, so the field is compared in its place."""
    found = original(contours, *args, **kwargs)
    *grid, field = found
    # Programs go on to overwrite it.
    _contoured[contours] = [(grid[0].x, grid[0].y) if len(grid) == 1 else grid, field.copy()]
    return found


def _depth(artist: Any) -> Data:
    data: dict[str, Any] = {name: vars(artist)[name] for name in _SOLID if name in vars(artist)}
    # Faces with fewer corners than the others are padded with whatever the memory held.
    if "_faces" in data and (padding := vars(artist).get("_invalid_vertices", False)) is not False:
        data["_faces"] = sys.modules["numpy"].where(padding[..., None], 0.0, data["_faces"])
    return data


def _outlines(paths: list[Any]) -> Data:
    """In one array, since a collection may have very many."""
    numpy, parts = sys.modules["numpy"], [path.vertices for path in paths]
    lengths = numpy.array([len(part) for part in parts], int)
    return {"lengths": lengths, "points": numpy.concatenate(parts) if parts else None}


def _line(line: Any) -> object:
    return line.get_data_3d() if hasattr(line, "get_data_3d") else line.get_xydata()


def _colours(artist: Any) -> Data:
    limits = artist.get_clim() if artist.get_array() is not None else None
    return {"values": artist.get_array(), "limits": limits}


def _image(image: Any) -> Data:
    return {**_colours(image), "extent": image.get_extent()}


def _collection(collection: Any) -> Data:
    data = _colours(collection)
    # The rest of a solid is its projection and shading.
    if solid := _depth(collection):
        return data | solid
    if collection in _contoured:
        return {"field": _contoured[collection], "levels": collection.levels}
    if hasattr(collection, "U"):
        return data | {name: getattr(collection, name) for name in ("X", "Y", "U", "V")}
    if hasattr(collection, "get_coordinates"):
        return data | {"corners": collection.get_coordinates()}
    if hasattr(collection, "_triangulation"):
        return data | {"x": collection._triangulation.x, "y": collection._triangulation.y}
    data |= {"offsets": collection.get_offsets(), "outlines": _outlines(collection.get_paths())}
    data |= {name: vars(collection).get(name) for name in ("_sizes", "_widths", "_heights")}
    # A colour for each item is data, and one for all is style.
    if collection.get_array() is None and len(colours := collection.get_facecolor()) > 1:
        data["colours"] = colours
    return data


def _patch(patch: Any) -> object:
    if hasattr(patch, "_posA_posB"):  # an arrow, whose outline depends on the size of the page
        return patch._posA_posB or patch._path_original.vertices
    if hasattr(patch, "center"):  # sines would leave rounding errors where zeros are meant
        names = ("center", "r", "width", "height", "angle", "theta1", "theta2")
        return {name: getattr(patch, name) for name in names if hasattr(patch, name)}
    if hasattr(patch, "get_bbox"):
        return patch.get_bbox().bounds
    return _depth(patch) or patch.get_patch_transform().transform(patch.get_path().vertices)


def _text(text: Any) -> Data:
    return {"text": text.get_text(), "at": getattr(text, "xy", None) or text.get_position()}


def _table(table: Any) -> Data:
    return {str(at): cell.get_text().get_text() for at, cell in table.get_celld().items()}


def _ticks(ticker: Any) -> Data:
    """Those that the program listed. Matplotlib's own choice depends on the size of the page."""
    numpy, formatter = sys.modules["numpy"], ticker.formatter
    # Polar axes wrap their locators.
    places = getattr(getattr(ticker.locator, "base", ticker.locator), "locs", None)
    labels = getattr(formatter, "seq", ())
    # Labels for listed places are kept in a dictionary, bound to the function that formats.
    bound = getattr(getattr(formatter, "func", None), "args", ())
    if bound and isinstance(bound[0], dict):
        labels = bound[0].values()
    return {"at": None if places is None else numpy.array(places, float), "labels": list(labels)}


def _axis(axis: Any, axes: Any) -> Data:
    name = axis.axis_name if axis.axis_name in ("x", "y", "z") else ""
    is_chosen = name and not getattr(axes, f"get_autoscale{name}_on")()
    return {
        "label": axis.label.get_text(),
        "scale": axis.get_scale(),
        "limits": getattr(axes, f"get_{name}lim")() if is_chosen else None,
        "categories": list(getattr(axis.units, "_mapping", ())),
        "ticks": _ticks(axis.major),
        "minor ticks": _ticks(axis.minor),
    }


def _legend(legend: Any) -> list[str]:
    return [text.get_text() for text in legend.get_texts()]


def _read(artist: Any, reader: Any) -> object:
    """An artist of some other package need not answer as Matplotlib's do."""
    try:
        return reader(artist)
    except Exception:
        return type(artist).__name__


def _held_by(owner: Any) -> Data:
    """Of a figure or of axes."""
    readers = {
        "lines": _line,
        "images": _image,
        "collections": _collection,
        "patches": _patch,
        "texts": _text,
        "tables": _table,
        "legends": _legend,
        "child_axes": _axes,
        "subfigs": _held_by,
    }
    lists = {name: getattr(owner, name, ()) for name in readers}
    data: Data = {n: [_read(a, readers[n]) for a in artists] for n, artists in lists.items()}
    # Figure.add_artist does not sort what it is given.
    data["artists"] = [
        _read(a, _line if hasattr(a, "get_xydata") else _patch) for a in owner.artists
    ]
    return {name: found for name, found in data.items() if found}


def _axes(axes: Any) -> Data:
    sides = (getattr(axes, f"{name}axis", None) for name in "xyz")
    return {
        **_held_by(axes),
        "title": [axes.get_title(side) for side in ("left", "center", "right")],
        "axis": [_axis(axis, axes) for axis in sides if axis],
        "legend": axes.legend_ and _legend(axes.legend_),
    }


def figure_data(figure: Any) -> Data:
    # A colour bar only repeats what it explains.
    own = [axes for axes in figure.axes if not hasattr(axes, "_colorbar")]
    return {"axes": [_read(axes, _axes) for axes in own], **_held_by(figure)}


def is_empty(figure: Any) -> bool:
    return not any(axes.has_data() or axes.texts for axes in figure.axes) and not figure.images
