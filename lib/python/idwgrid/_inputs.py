"""From a call's arguments to points that have passed the checks, and settings that suit them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arrays import Floats, is_a, is_frame
from ._columns import axis_of, label_of
from ._crs import crs_from
from ._errors import UsageError, warn
from ._findings import NO_MENDS, Findings, checked, checked_in, facts_from, has_unit
from ._grid import grid_like, has_degree_axes
from ._lines import has_crs
from ._options import settings_from
from ._points import Points, has_value, points_from, shared_index
from ._reproject import Implied, Move, may_move
from ._vertices import split_into_vertices

if TYPE_CHECKING:
    from pyproj import CRS


def inputs_from(x: Any, y: Any, value: Any, options: Mapping[str, Any]) -> Points:
    """As `points_from`, and also the vertices of lines, or with `line_spacing` of polygons too."""
    weight, crs = options.get("weight"), options.get("crs")
    if isinstance(x, Points):
        return x if x.crs is not None else replace(x, crs=crs_from(crs))
    has_lines = is_frame(x) and _has_lines(x)
    if options.get("line_spacing") is None and not has_lines:
        return points_from(x, y, value, weight, crs)
    if not is_frame(x) and options.get("line_spacing") == "none":
        return points_from(x, y, value, weight, crs)
    value = y if value is None else value
    frame, vertices = split_into_vertices(x)
    index = shared_index(None, x, value, weight)
    points = points_from(frame, None, vertices.repeated(value), vertices.repeated(weight), crs)
    return replace(points, index=index, vertices=vertices)


def _has_lines(frame: Any) -> bool:
    import shapely

    return bool((shapely.get_dimensions(np.asarray(frame.geometry.array)) == 1).any())


def location_names(x: Any, y: Any, points: Points) -> list[str]:
    """Of the columns that the `points` took their x and y from; empty for bare arrays."""
    if points.survey:
        return list(points.survey.names)
    if is_frame(x):
        names = [] if points.vertices else [n for n in getattr(x, "columns", ()) if axis_of(n)]
        return [
            next((n for n in names if np.array_equal(x[n][points.kept], held)), plain)
            for held, plain in ((points.x, "x"), (points.y, "y"))
        ]
    return [label_of(each) for each in (x.columns if is_a(x, "pandas", "DataFrame") else (x, y))]


def checked_points(
    points: Points, names: list[str], options: Mapping[str, Any], **more: Any
) -> tuple[Points, Findings]:
    """The points as the checks leave them. `names` are those of x and y."""
    bands, has_cloud = points.bands, bool(points.survey and points.survey.has_cloud)
    facts = facts_from(
        options,
        points.crs,
        x=names[0],
        y=names[1],
        weight=label_of(options.get("weight")),
        values=bands.labels,
        geometry_z=bands.geometry_z,
        values_are_chosen=bands.are_chosen,
        repeats_by_nature=points.vertices is not None or has_cloud,
        **more,
    )
    if points.survey:
        return points, Findings(facts, NO_MENDS, points.survey.digest, in_degrees=False)
    columns = points.x, points.y, bands.values, points.weights
    scope = "input" if may_move(points.crs, options.get("to_crs")) else "both"
    found = checked(facts, lambda mends: [_core.digest(*columns, mends)], points.row_at, scope)
    x, values = found.mends.applied(*columns)
    crs = crs_from("EPSG:4326") if found.in_degrees else points.crs
    points = replace(points, bands=replace(bands, values=values), crs=crs).only(~np.isnan(x))
    # A CRS that the caller gives is their word on the values, unless a name contradicts it.
    if_unnamed = options.get("crs") is not None
    if scope == "input":
        move = Move.of(crs, any(bands.are_heights(if_unnamed)), found.digest, options)
        x, y = move.moved(points.x, points.y)
        bands = points.bands.with_heights_times(move.height_factor, if_unnamed)
        points = replace(
            points, x=x, y=y, bands=bands, crs=move.crs, height_factor=move.height_factor
        )
        found = checked_in(
            move.crs, found, [_core.digest(x, y, bands.values, points.weights, NO_MENDS)]
        )
    if options.get("breaklines") is None:
        points = replace(points, crs=bands.crs_among(points.crs, if_unnamed))
    return points, found


def settings_for(
    points: Points, found: Findings, options: Mapping[str, Any], job: _core.Job = _core.Job.grid
) -> list[_core.Settings]:
    """As `settings_from`, with the defaults for such points, and with the model's lines checked."""
    values = points.bands.values
    has_contours = points.vertices is not None and _core.are_contours(
        points.x, points.y, values, points.lines
    )
    choices = settings_from(
        options,
        points.crs,
        job,
        bounds=_core.site_of(found.digest)[0],
        has_cloud=bool(points.survey and points.survey.has_cloud),
        is_ground=bool(points.survey and points.survey.is_ground),
        has_contours=has_contours,
    )
    if (
        lines_among(options)
        and len(x := points.x[used := used_rows(points.bands.values, points.weights)]) > 0
    ):
        y = points.y[used]
        check_lines(choices[0], options, (x.min(), y.min(), x.max(), y.max()), values[0])
    return choices


def lines_among(options: Mapping[str, Any]) -> list[str]:
    names = "barriers", "fixed", "breaklines", "flatten"
    return [name for name in names if options.get(name) is not None]


def check_lines(
    settings: _core.Settings, options: Mapping[str, Any], bounds: Sequence[float], values: Floats
) -> None:
    """Against the points' bounds, and the values of their first band."""
    # Lines in a known system may well lie far from one tile of a survey.
    unplaced = [name for name in lines_among(options) if not has_crs(options[name])]
    _core.check_lines(settings, bounds, values, unplaced)


def used_rows(values: list[Floats], weights: Floats) -> Any:
    """Selects the points that have a value and a weight above 0."""
    used = has_value(values)
    used[np.flatnonzero(weights == 0)] = False
    return slice(None) if used.all() else used


def own_crs(points: Any) -> Any:
    return points.crs if is_frame(points) else None


def names_of(x: Any, y: Any) -> list[Any]:
    """The columns of the points' x and y, or their names."""
    return [] if is_frame(x) else list(x.columns[:2]) if is_a(x, "pandas", "DataFrame") else [x, y]


def crs_to_borrow(crs: CRS | None, names: Sequence[Any], options: Mapping[str, Any]) -> CRS | None:
    """Points without a CRS are taken to be in this one, unless their names contradict it."""
    in_degrees = [axis_of(name) for name in names] == ["longitude", "latitude"]
    if crs is None or (in_degrees and not crs.is_geographic and options.get("distance") is None):
        return None
    return crs.to_2d()


def for_cells(options: Mapping[str, Any], crs: Any, names: Sequence[Any]) -> dict[str, Any]:
    """The options, with the `crs` and `to_crs` that `like` or a cell size in metres imply.

    `crs` is the points' own, and `names` are those of their x and y.
    """
    found, like = dict(options), options.get("like")
    if like is None:
        is_settled = any(options.get(name) is not None for name in ("to_crs", "extent", "distance"))
        return found | (
            {"to_crs": Implied(None)} if has_unit(options.get("cell")) and not is_settled else {}
        )
    if options.get("to_crs") is not None:
        raise UsageError("like and to_crs both say what the raster is in\nGive only one of them.")
    target = grid_like(like).crs
    if crs is None and options.get("crs") is None:
        found["crs"] = crs_to_borrow(target, names, options)
        if target is None and options.get("distance") is None and has_degree_axes(like):
            warn("like's axes are longitude and latitude, so the points are taken as EPSG:4326")
            found["crs"] = crs_from("EPSG:4326")
    return found | ({} if target is None else {"to_crs": Implied(target.to_2d())})
