"""The first step of every call: from its arguments, such as paths and names, to points."""

import numbers
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from . import _core
from ._arrays import is_a, is_frame, is_path
from ._checks import is_list, refuse_unknown
from ._columns import column_named, coordinate_names, names_columns, value_names
from ._errors import InputError, UsageError
from ._features import features_in
from ._files import are_paths, kind_of, read_points
from ._findings import LENGTHS, has_unit
from ._grid import grid_like
from ._mask import Mask
from ._options import (
    RASTER,
    READING,
    SURFACE,
    TWINNED,
    VALIDATION,
    for_places,
    read_options,
    taken_for_places,
    words_from,
)
from ._points import Points

Options = dict[str, Any]

_FOR_ANY_POINTS = {"weight", "band_by", "missing", "duplicates", "crs", "to_crs"}
_FOR_FRAMES = {"x", "y", "columns"}
_OF_PLACES = {f"at_{name}" for name in TWINNED}


def loaded(
    points: Sequence[Any], given: Mapping[str, Any], *, for_grid: bool = False
) -> tuple[Any, Any, Any, Options]:
    """Returns x, y, the values and the other options. The first three may come by position or name.

    Files become one Points, as x, or with `band_by` a DataArray. `for_grid` says that the options
    describe the cells too. A second call changes nothing.
    """
    options = dict(given)
    if len(points) > 3 or (not points and "x" not in options):
        raise UsageError("the points come first: a file, a table, or x, y and the values")
    x, *rest = points or [options.pop("x")]
    if isinstance(x, Points):
        return x, None, None, options
    is_table = are_paths(x) or is_a(x, "pandas", "DataFrame")
    if not rest and not (is_table and names_columns(options.get("y"))):
        rest = [options.pop("y", None)]
    y, value = [*rest, None, None][:2]
    if value is not None and "value" in options:
        raise UsageError("value is given twice\nGive it by position or by name.")
    value = options.pop("value", value)
    if is_table and value is None:
        y, value = None, y
    if is_table and y is not None:
        raise UsageError("only the value may follow a table\nName its columns as x= and y=.")
    if are_paths(x):
        return _of_files(x, options | {"value": value}, for_grid)

    if is_path(options.get("against")):
        named = {"value": value if names_columns(value) else None}
        options["against"] = _check_points(options | named, None)
        taken_for_places(options)
    if is_table:
        x, y, value = _of_frame(x, value, options)
    if unheeded := [name for name in options if name in READING - _FOR_ANY_POINTS]:
        raise UsageError(
            f"{unheeded[0]} is for reading files, and these points are in memory\n"
            "Give a path, or change the points with pandas or NumPy first."
        )
    return x, y, value, with_shapes_read(options)


def _of_frame(frame: Any, value: Any, options: Options) -> tuple[Any, Any, Any]:
    """The columns that the command would choose. The other `options` get theirs too."""
    places = {name: options.pop(name, None) for name in _FOR_FRAMES}
    if options.get("band_by") is not None and not is_frame(frame) and not any(places.values()):
        # A table of stations often has both their x and y and their longitude and latitude.
        places |= {name: name for name in "xy" if name in frame.columns}
    is_chosen = any(each is not None for each in places.values())
    has_geometry = is_frame(frame) and not is_chosen
    if value is None or names_columns(value):
        solid = None
        if has_geometry:
            import shapely

            solid = frame.geometry[frame.geometry.has_z.to_numpy()]
            if value is None and shapely.get_coordinates(solid, include_z=True)[:, 2].any():
                return frame, None, None
        names = value_names(frame, solid, options | places | {"value": value})
        has_axis = is_list(value) or len(names) > 1
        value = names if has_axis else names[0]
        if has_geometry and all(isinstance(name, str) for name in names):
            return frame, None, value
        value = frame[value]
    elif not is_chosen and (has_geometry or frame.shape[1] == 2):
        return frame, None, value
    if has_geometry:
        return frame, None, value

    for name in ("weight", "band_by", "folds_by", "covariate"):
        own = options.get(name)
        if name == "covariate" and isinstance(own, tuple) and isinstance(own[0], str):
            options[name] = column_named(frame, own[0]), *own[1:]
        elif name == "folds_by" and isinstance(own, str) and own == "feature":
            options[name] = np.arange(len(frame))
        elif isinstance(own, str | int) and not (name == "covariate" and os.path.exists(str(own))):
            options[name] = column_named(frame, own)
    x, y = coordinate_names(frame, places)
    # Columns named as longitude and latitude aren't in the CRS of a projected geometry.
    crs = frame.crs if is_frame(frame) and options.get("crs") is None else None
    if crs is not None and (crs.is_geographic or not _core.degree_axis(str(x))):
        options["crs"] = crs
    return frame[x], frame[y], value


def _covariate_column(options: Options) -> list[str]:
    given = options.get("covariate")
    name = given[0] if isinstance(given, tuple) else given
    is_raster = not isinstance(given, tuple) and is_path(given) and os.path.exists(name or "")
    return [name] if isinstance(name, str) and not is_raster else []


def _purpose(options: Options, for_grid: bool) -> set[str]:
    """As the command's purpose_of."""

    def has(*names: str) -> bool:
        return any(options.get(name) is not None for name in names)

    in_metres = has_unit(options.get("cell"))
    holds = {
        "interpolates": True,
        "sets_extent": for_grid and Mask(options).leaves_extent_to_points,
        "keeps_flat": options.get("distance") == "planar",
        "measures_lengths": in_metres or has(*LENGTHS),
        "has_transform": has("transform"),
        "wants_metres": in_metres and not has("extent", "to_crs", "like", "distance"),
        "finds_contours": options.get("line_spacing") in (None, "none"),
    }
    return {name for name, is_true in holds.items() if is_true}


def _of_files(paths: Any, options: Options, for_grid: bool) -> tuple[Any, None, None, Options]:
    # A mistake in the options shouldn't cost the time of reading.
    refuse_unknown(options, READING | _OF_PLACES | SURFACE | RASTER | VALIDATION)
    for name in ("value", "weight", "band_by"):
        if options.get(name) is not None and not names_columns(options[name]):
            raise UsageError(f"for a file, {name} takes a column's name or number")
    extras = _covariate_column(options)
    if isinstance(options.get("folds_by"), str):
        extras.append(options["folds_by"])
    like = options.get("like")
    target = None if like is None else grid_like(like).crs
    points = read_points(paths, options, extras, _purpose(options, for_grid), target)
    assert points.survey is not None

    if is_path(options.get("against")):
        options["against"] = _check_points(options, points.survey.heights)
        taken_for_places(options)
    reading = read_options(options)
    options = with_shapes_read(options, points.survey.heights, reading)
    spent = READING - _FOR_ANY_POINTS
    rest = {name: given for name, given in options.items() if name not in spent}
    rest["missing"] = [*reading.missing, *["none"] * (not reading.finds_missing)] or None
    rest["to_crs"] = None if options.get("to_crs") is None else points.crs
    rest["crs"] = points.crs
    if str(options.get("crs")) == "none":
        rest["distance"] = options.get("distance") or "planar"
    if rest.pop("band_by", None) is None:
        return points, None, None, rest
    return _as_series(points, str(options["band_by"]), rest), None, None, rest


def _as_series(points: Points, key: str, options: Options) -> Any:
    """A DataArray over stations and steps, or a Dataset of such. It changes `options` to suit."""
    import xarray

    assert points.survey is not None
    if isinstance(options.get("against"), Points):
        raise UsageError("against takes no file beside band_by\nValidate one entry, with where.")
    names, count = points.survey.keyed_values, len(points.bands.names)
    start = len(names[0]) + 1 if len(names) > 1 else 0
    entries = [name[start:] for name in points.bands.names[: count // len(names)]]
    steps = np.array(entries)
    if instants := _core.dates_of(entries):
        steps = np.array(instants, "datetime64[ms]").astype("datetime64[ns]")
    elif all(entry.lstrip("-").replace(".", "", 1).isdigit() for entry in entries):
        numbers = steps.astype(float)
        steps = numbers.astype(int) if (numbers % 1 == 0).all() else numbers
    # As in the command's cubes.
    key = "time" if instants else key
    station = f"{key}_station"
    coords = {key: steps, "x": (station, points.x), "y": (station, points.y)}
    cells = np.reshape(points.bands.values, (len(names), len(steps), -1))
    arrays = {name: ((station, key), own.T) for name, own in zip(names, cells, strict=True)}

    options["weight"] = points.weights if len(points.weights) else None
    for name in _covariate_column(options):
        heights, given = points.survey.column(name), options["covariate"]
        options["covariate"] = (heights, given[1]) if isinstance(given, tuple) else heights
    if isinstance(options.get("folds_by"), str):
        options["folds_by"] = points.survey.column(options["folds_by"], as_texts=True)
    # The readers have left out what is missing, and only they knew of a cloud.
    options["missing"], words = "none", words_from(options)
    kind = points.survey.has_cloud, points.survey.is_ground, False
    options |= {n: w for n, w in _core.with_input_defaults(words, *kind).items() if n not in words}
    dataset = xarray.Dataset(arrays, coords)
    return dataset if len(names) > 1 else dataset[names[0]]


def _check_points(options: Options, heights: _core.Heights | None) -> Points:
    """The file `against`, read as the points were unless the options named at_ say otherwise."""
    path, own = os.fspath(options["against"]), for_places(options)
    own |= {"where": None, "weight": None, "to_crs": None, "duplicates": "keep"}
    own["decimal"] = own["decimal"] or options.get("decimal")
    if kind_of(path) != "las":
        own["classes"] = None
    if kind_of(path) == "table" and all(own[name] is None for name in _FOR_FRAMES):
        own |= {name: options.get(name) for name in _FOR_FRAMES}
    extras = _covariate_column(options)
    try:
        checks = read_points(path, own, extras, {"keeps_flat"}, heights=heights)
    except InputError:
        # They needn't have the covariate's column where it has a raster.
        if not extras or not isinstance(options["covariate"], tuple):
            raise
        checks = read_points(path, own, (), {"keeps_flat"}, heights=heights)
    # Heights that have been converted are no longer those of the file's CRS.
    return replace(checks, crs=checks.crs.to_2d()) if heights and checks.crs else checks


def with_shapes_read(
    options: Mapping[str, Any],
    heights: _core.Heights | None = None,
    reading: _core.ReadOptions | None = None,
) -> Options:
    """With a GeoDataFrame for each path among the lines and polygons.

    Beside points from files, `heights` and `reading` give theirs the z that those would have.
    """

    def read(given: Any, name: str) -> Any:
        if type(given) in (list, tuple):
            # A pair ends in a level or in the name of its column, and its own heights don't count.
            last = given[1] if len(given) == 2 else None
            if isinstance(last, numbers.Real | str) and not os.path.exists(str(last)):
                return read(given[0], "fixed"), last
            return type(given)(read(each, name) for each in given)
        shapes = features_in(os.fspath(given)) if is_path(given) else given
        if heights and reading and is_frame(shapes) and name in ("breaklines", "flatten"):
            return _in_heights(shapes, heights, reading, name)
        return shapes

    names = "barriers", "fixed", "breaklines", "flatten"
    return {name: read(each, name) if name in names else each for name, each in options.items()}


def _in_heights(shapes: Any, heights: _core.Heights, reading: _core.ReadOptions, name: str) -> Any:
    """As the command's match_heights. The result declares no heights, to convert them once."""
    import geopandas
    import shapely

    def converted(places: Any) -> Any:
        x, y, z = np.ascontiguousarray(places.T)
        found = shapes.crs and heights.converted(x, y, z, shapes.crs.to_wkt(), name)
        found = (z * reading.value_scale if found is None else found) + reading.value_offset
        return np.column_stack([x, y, np.where(np.isin(z, reading.missing), z, found)])

    moved = shapely.transform(np.asarray(shapes.geometry.array), converted, include_z=True)
    return geopandas.GeoSeries(moved, crs=shapes.crs and shapes.crs.to_2d())
