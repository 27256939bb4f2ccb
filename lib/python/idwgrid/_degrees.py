"""Signs that coordinates without a CRS are longitudes and latitudes."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._errors import warn

_AXES = {
    "longitude": r"(decimal)?(lon|long|lng|longitud[a-z]*)|degrees?_?e(ast)?",
    "latitude": r"(decimal)?(lat|latitud[a-z]*)|degrees?_?n(orth)?",
}


def axis_of(column: Any) -> str | None:
    """What a name says that it holds; or a column's name, or its attributes under CF's rules."""
    attrs = getattr(column, "attrs", {})
    labels = [getattr(column, "name", column), *map(attrs.get, ("standard_name", "units"))]
    text = " ".join(label for label in labels if isinstance(label, str)).lower()
    named = [
        axis for axis, word in _AXES.items() if re.search(f"(?<![a-z])({word})(?![a-z])", text)
    ]
    return named[0] if len(named) == 1 else None


def may_be_degrees(options: Mapping[str, Any], crs: object) -> bool:
    """Nothing says how to measure."""
    return crs is None and options.get("distance") is None


def warn_of_degrees(
    columns: Any, x: Any, y: Any, way_out: str = "Pass crs='EPSG:4326', with the longitude as x"
) -> bool:
    """Warns where the two `columns` are labelled as degrees, and the coordinates bear that out."""
    axes = dict(zip(map(axis_of, columns), (x, y), strict=False))
    if set(axes) != set(_AXES):
        return False
    if np.any(np.abs(axes["longitude"]) > 720) or np.any(np.abs(axes["latitude"]) > 90):
        return False
    warn(
        "the coordinates seem to be longitudes and latitudes, and are taken as flat\n"
        f"{way_out}; or pass distance='planar' to keep them flat."
    )
    return True
