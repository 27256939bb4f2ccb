"""What a CRS says of heights, and how one input's heights become another's."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from ._errors import InputError, warn

if TYPE_CHECKING:
    from pyproj import CRS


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
