"""Barriers, from geometries or from arrays of vertices."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ._arrays import Floats, floats, is_a
from ._checks import is_list
from ._crs import shared_crs
from ._errors import InputError

if TYPE_CHECKING:
    from pyproj import CRS

_WAY_OUT = "Give lines or polygons as GeoPandas or Shapely holds them, or lists of (x, y) vertices."


def barrier_lines(given: Any, crs: CRS | None) -> list[list[list[float]]]:
    """The x and the y of each line and ring."""
    if is_a(given, "geopandas", "GeoDataFrame", "GeoSeries"):
        shared_crs(crs, given.crs, "the barriers")
        given = list(given.geometry)
    lines = [line[:, :2].T.tolist() for line in _lines_in(given) if len(line) > 1]
    if not lines:
        raise InputError(f"the barriers hold no line\n{_WAY_OUT}")
    return lines


def _lines_in(given: Any) -> Iterator[Floats]:
    if is_a(given, "shapely", "Geometry"):
        if hasattr(given, "geoms"):
            yield from _lines_in(list(given.geoms))
        elif hasattr(given, "exterior"):
            yield from _lines_in([given.exterior, *given.interiors])
        else:
            yield floats("a barrier", given.coords)
    elif is_list(given):
        parts = list(given)
        if parts and is_list(parts[0]) and _is_vertex(parts[0]):
            yield floats("a barrier", given)
        else:
            for part in parts:
                yield from _lines_in(part)
    elif given is not None:
        raise InputError(f"the barriers hold {given!r}, which is not a line\n{_WAY_OUT}")


def _is_vertex(given: Any) -> bool:
    return len(given) in (2, 3) and not is_list(given[0]) and hasattr(given[0], "__float__")
