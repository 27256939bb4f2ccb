"""Coordinate reference systems, which pyproj reads, and lengths in their units."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING, Any

from ._checks import number, refusal
from ._errors import InputError, UsageError

if TYPE_CHECKING:
    from pyproj import CRS

_METRES = {"cm": 0.01, "m": 1.0, "km": 1000.0, "ft": 0.3048, "mi": 1609.344, "nmi": 1852.0}


def crs_from(given: Any) -> CRS | None:
    """Anything that pyproj takes. An empty CRS, as rasterio may give, is none."""
    if given is None or (hasattr(given, "to_wkt") and not given):
        return None
    try:
        import pyproj
    except ImportError as error:
        raise ImportError("a CRS needs pyproj\nInstall it, or leave crs out.") from error
    try:
        return pyproj.CRS.from_user_input(given)
    except pyproj.exceptions.CRSError as error:
        raise refusal("crs", given, "a CRS such as 'EPSG:28992'") from error


def shared_crs(points: CRS | None, other: CRS | None, what: str) -> CRS | None:
    """The CRS of the points and of `what`. One that has none is taken to be in the other's."""
    if points is None or other is None:
        return other if points is None else points
    ours, theirs = points.to_2d(), other.to_2d()
    if ours.equals(theirs, ignore_axis_order=True):
        return points
    if (code := ours.to_authority()) and code == theirs.to_authority():
        return points
    raise InputError(
        f"the CRS of the points is {points.name}, and that of {what} is {other.name}\n"
        "Reproject one of them, with GeoPandas' to_crs or rioxarray's reproject."
    )


def is_on_sphere(distance: str | None, crs: CRS | None) -> bool:
    if distance not in (None, "planar", "sphere"):
        raise refusal("distance", distance, "'planar' or 'sphere'")
    if distance == "planar" or crs is None:
        return distance == "sphere"
    if distance == "sphere" and not crs.is_geographic:
        raise UsageError(f"distance='sphere' needs longitude and latitude, not {crs.name}")
    unit = crs.axis_info[0]
    if crs.is_geographic and not math.isclose(unit.unit_conversion_factor, math.pi / 180):
        raise InputError(
            f"the unit of {crs.name} is the {unit.unit_name}, and the sphere needs degrees\n"
            "Reproject the points with GeoPandas' to_crs."
        )
    return bool(crs.is_geographic)


def length(name: str, given: object, crs: CRS | None, sphere: bool = False) -> float:
    """A number, or a text such as "5km": in metres on the sphere, else in the unit of `crs`."""
    form = f"a number or a length such as '5km' (units: {', '.join(_METRES)})"
    unit = None
    if isinstance(given, str):
        parts = re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) ?([a-z]+)?", given)
        if not parts or (parts[2] and parts[2] not in _METRES):
            raise refusal(name, given, form)
        size, unit = float(parts[1]), parts[2]
    else:
        size = number(name, given, form)

    if unit is None:
        if sphere and size != 0:
            raise UsageError(
                f"{name}={given} needs a unit, since distances are on the sphere\n"
                f"Write '{given}m' or '{given}km', or measure in degrees with distance='planar'."
            )
        return size
    if sphere:
        return size * _METRES[unit]
    if crs is None:
        raise UsageError(
            f"{name}={given!r} has a unit, and that of the coordinates is unknown\n"
            "Say what they are in with crs, or leave the unit out."
        )
    if crs.is_geographic:
        raise UsageError(
            f"{name}={given!r} has a unit, and it is measured in degrees here\n"
            "Give it in degrees, or reproject the points with GeoPandas' to_crs."
        )
    # "ft" is the CRS's own foot, so that 3ft in US survey feet is 3 and not 2.999994.
    own = crs.axis_info[0].unit_conversion_factor
    return size if math.isclose(own, _METRES[unit], rel_tol=1e-5) else size * _METRES[unit] / own
