"""Coordinate reference systems, which pyproj reads, and what they say of heights."""

from __future__ import annotations

import math
import warnings
from typing import TYPE_CHECKING, Any, NamedTuple

from ._checks import refusal
from ._errors import InputError, warn

if TYPE_CHECKING:
    from pyproj import CRS


def crs_from(given: Any, option: str = "crs") -> CRS | None:
    """Anything that pyproj takes. An empty CRS, as rasterio may give, is none."""
    if given is None or (hasattr(given, "to_wkt") and not given):
        return None
    import pyproj

    try:
        crs = pyproj.CRS.from_user_input(given)
    except pyproj.exceptions.CRSError as error:
        raise refusal(option, given, "a CRS such as 'EPSG:28992'") from error
    # In pyproj's subclasses, such as ProjectedCRS, to_2d fails.
    return crs if type(crs) is pyproj.CRS else pyproj.CRS(crs.to_wkt())


def is_same(one: CRS, other: CRS) -> bool:
    """Whether they place x and y alike, whatever their heights."""
    one, other = one.to_2d(), other.to_2d()
    if one.equals(other, ignore_axis_order=True):
        return True
    if (code := one.to_authority()) is not None and code == other.to_authority():
        return True
    # A CF grid mapping often gives a projection and an ellipsoid, and leaves the datum unnamed.
    datums = [crs.datum.name.lower() if crs.datum else "" for crs in (one, other)]
    if not any(name.startswith(("undefined", "unknown")) for name in datums):
        return False
    with warnings.catch_warnings(action="ignore"):
        ours, theirs = (
            {key: word for key, word in crs.to_dict().items() if key not in ("datum", "ellps")}
            for crs in (one, other)
        )
    axes = [
        (e.semi_major_metre, round(e.semi_minor_metre, 2))
        for c in (one, other)
        if (e := c.ellipsoid)
    ]
    return len(axes) == 2 and axes[0] == axes[1] and ours == theirs


def shared_crs(points: CRS | None, other: CRS | None, what: str) -> CRS | None:
    """The CRS of the points and of `what`. One that has none is taken to be in the other's."""
    if points is None or other is None:
        return other if points is None else points
    if is_same(points, other):
        return points
    raise InputError(
        f"the CRS of the points is {points.name}, and that of {what} is {other.name}\n"
        "Reproject the points with to_crs."
    )


class Heights(NamedTuple):
    datum: str = ""
    """Empty where it isn't declared."""
    unit: str = ""
    metres: float = 0
    """In the unit: negative for depths, and 0 where it isn't declared."""


def heights_of(crs: CRS | None) -> Heights:
    if crs is None:
        return Heights()
    axis = next((each for each in crs.axis_info if each.direction in ("up", "down")), None)
    if axis is None:
        return Heights()
    parts = [part for part in crs.sub_crs_list or [crs] if part.is_vertical]
    vertical = (parts[0].source_crs if parts[0].is_bound else parts[0]) if parts else None
    datum = vertical.datum.name if vertical and vertical.datum else "the ellipsoid"
    is_up = axis.direction == "up"
    return Heights(
        "" if datum.lower().startswith("unknown") else datum,
        axis.unit_name if is_up else f"{axis.unit_name} of depth",
        axis.unit_conversion_factor if is_up else -axis.unit_conversion_factor,
    )


def height_factor(ours: Heights, theirs: Heights, first: str, other: str) -> float:
    """What turns the heights of the input called `other` into those of `first`."""
    if ours.datum and theirs.datum and ours.datum != theirs.datum:
        raise InputError(
            f"the heights of {first} are measured from {ours.datum}, and those of {other} from "
            f"{theirs.datum}\nConvert one of them to the other's datum, for example with pyproj."
        )
    if not ours.metres or not theirs.metres or math.isclose(ours.metres, theirs.metres):
        return 1
    warn(f"converted the heights of {other} from the {theirs.unit} to the {ours.unit}")
    return theirs.metres / ours.metres
