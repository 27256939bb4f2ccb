"""Barriers, fixed shapes, breaklines and flat polygons, from geometries or arrays of vertices."""

from __future__ import annotations

import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, floats, is_a, is_frame
from ._checks import is_list
from ._crs import height_factor, heights_of
from ._errors import InputError, UsageError
from ._reproject import Site

Line = list[list[float]]
"""The x of each vertex, their y, and for a breakline their z."""

_WAY_OUT = "Give lines or polygons as GeoPandas or Shapely holds them, or lists of (x, y) vertices."


def barrier_lines(given: Any, site: Site) -> list[Line]:
    if given is None:
        return []
    return [line[:, :2].T.tolist() for line in _parts(given, site, "the barriers", 2)]


def breaklines_from(given: Any, site: Site, missing: list[float]) -> list[Line]:
    """In the heights of the `site`, and without the vertices whose height is among `missing`."""
    if given is None:
        return []
    lines = _parts(given, site, "the breaklines", 2)
    if any(line.shape[1] < 3 for line in lines):
        raise InputError(
            "the breaklines hold a line without heights\n"
            "Give 3D lines. For lines at one value use fixed, and for lines with none barriers."
        )
    theirs = heights_of(getattr(given, "crs", None))
    scale = 1, 1, height_factor(heights_of(site.crs), theirs, "the points", "the breaklines")
    lines = [line[~np.isin(line[:, 2], missing), :3] * scale for line in lines]
    return [line.T.tolist() for line in lines if len(line) > 1]


def fixed_shapes(given: Any, site: Site) -> list[tuple[list[Line], float]]:
    if given is None:
        return []
    pairs = [given] if _is_pair(given) else given
    if not isinstance(pairs, list | tuple) or not all(
        _is_pair(pair) and not isinstance(pair[1], str) for pair in pairs
    ):
        raise UsageError("fixed takes (shapes, value), such as (shore, 0), or a list of such pairs")
    return [
        ([line[:, :2].T.tolist() for line in _parts(shapes, site, "the fixed shapes", 1)], value)
        for shapes, value in pairs
    ]


def flats_from(given: Any, site: Site, missing: list[float]) -> list[tuple[list[Line], float]]:
    """The rings and the level of each polygon."""
    if given is None:
        return []
    if isinstance(given, list | tuple) and not _is_pair(given) and not _is_ring(given):
        return [flat for each in given for flat in flats_from(each, site, missing)]
    shapes, level = given if _is_pair(given) else (given, None)
    is_table = is_frame(shapes)
    if isinstance(level, str):
        if level not in getattr(shapes, "columns", ()):
            raise InputError(f"flatten's polygons have no column {level!r}\nName one, or a level.")
        level = floats(level, shapes[level])
    scale = 1.0
    way = site.way_from(shapes.crs, "flatten") if is_table else None
    if is_table and level is None:
        scale = height_factor(heights_of(site.crs), heights_of(shapes.crs), "the points", "flatten")
    features = list(shapes.geometry) if is_table else [shapes]
    levels: Any = level if is_list(level) else [level] * len(features)
    flats = []
    for feature, own in zip(features, levels, strict=True):
        rings = [ring for ring in parts_in(feature, "the flat polygons") if len(ring) > 0]
        rings = [piece for ring in rings for piece in way.line(ring)] if way else rings
        if any(len(ring) < 4 or (ring[0, :2] != ring[-1, :2]).any() for ring in rings):
            raise InputError("flatten takes closed polygons\nFor lines at one value use fixed.")
        if rings:
            height = _own_level(rings, scale, missing) if own is None else float(own)
            flats.append(([ring[:, :2].T.tolist() for ring in rings], height))
    if not flats or not np.isfinite([height for _, height in flats]).all():
        raise InputError(
            "flatten needs polygons that each have a level\n"
            "Give 3D polygons, (polygons, level) or (GeoDataFrame, column)."
        )
    return flats


def _own_level(rings: list[Floats], scale: float, missing: list[float]) -> float:
    """The median of the rings' heights, or NaN where they lack one."""
    if any(ring.shape[1] < 3 or np.isin(ring[:, 2], missing).any() for ring in rings):
        return np.nan
    heights = scale * np.sort(np.concatenate([ring[:, 2] for ring in rings]))
    if np.ptp(heights) > _core.surveyed_height_error:
        raise InputError(
            f"the polygon at ({rings[0][0, 0]}, {rings[0][0, 1]}) isn't level: its heights run "
            f"from {heights[0]} to {heights[-1]}\nGive flatten its level, or use breaklines."
        )
    return float(heights[len(heights) // 2])


def _is_ring(given: Any) -> bool:
    return len(given) > 0 and is_list(given[0]) and _is_vertex(given[0])


def has_crs(given: Any) -> bool:
    """For shapes, or for the pairs that `fixed` and `flatten` take."""
    if _is_pair(given):
        return has_crs(given[0])
    if isinstance(given, list | tuple):
        return all(map(has_crs, given))
    return getattr(given, "crs", None) is not None


def _is_pair(given: Any) -> bool:
    """Of shapes, and their value or the name of its column."""
    is_two = isinstance(given, list | tuple) and len(given) == 2
    return is_two and isinstance(given[1], numbers.Real | str)


def _parts(given: Any, site: Site, name: str, fewest_vertices: int) -> list[Floats]:
    way = None
    if is_frame(given):
        way, given = site.way_from(given.crs, name), list(given.geometry)
    lines = [line for line in parts_in(given, name) if len(line) >= fewest_vertices]
    if not lines:
        raise InputError(f"{name} hold no line\n{_WAY_OUT}")
    return [piece for line in lines for piece in way.line(line)] if way else lines


def parts_in(given: Any, name: str) -> Iterator[Floats]:
    """The vertices of each point, line and ring."""
    if is_a(given, "shapely", "Geometry"):
        if hasattr(given, "geoms"):
            yield from parts_in(list(given.geoms), name)
        elif hasattr(given, "exterior"):
            yield from parts_in([given.exterior, *given.interiors], name)
        else:
            yield floats(name, given.coords)
    elif is_list(given):
        parts = list(given)
        if parts and is_list(parts[0]) and _is_vertex(parts[0]):
            yield floats(name, given)
        else:
            for part in parts:
                yield from parts_in(part, name)
    elif given is not None:
        raise InputError(f"{name} hold {given!r}, which is not a line\n{_WAY_OUT}")


def _is_vertex(given: Any) -> bool:
    return len(given) in (2, 3) and not is_list(given[0]) and hasattr(given[0], "__float__")
