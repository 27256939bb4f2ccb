"""The option `covariate`: a raster, the points' own heights, or both."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arrays import Floats, is_path
from ._cells import first_band, is_raster
from ._checks import refusal
from ._columns import label_of
from ._crs import crs_from
from ._errors import InputError, UsageError, warn
from ._findings import checked_values
from ._pickles import Stored
from ._points import Points, column_of
from ._reproject import Site

if TYPE_CHECKING:
    from pyproj import CRS

_FORM = "a path, a DataArray, a Raster or an open rasterio dataset, or (heights, such a raster)"
_MARKERS = -9999, -99999, -32767, -32768


@dataclass(frozen=True, eq=False)
class Pixels(Stored):
    """A copy of a raster's first band, with NaN for no value."""

    values: Floats
    transform: tuple[float, ...]
    """In the order of `Grid.transform`."""
    crs: CRS | None

    def at(self, x: Floats, y: Floats, site: Site) -> Floats:
        """Bilinear. Where only the places or only the raster have a CRS, both are in it."""
        if way := site.way_to(self.crs, "covariate"):
            x, y = way.placed(x, y)
        own = site.crs if self.crs is None else self.crs
        in_degrees = own is not None and own.is_geographic
        return _core.sample(self.values, self.transform, in_degrees, x, y)


@dataclass(frozen=True, eq=False)
class Covariate:
    column: Any
    """The points' own heights, or their column's name."""
    raster: Pixels | None

    def measured(
        self,
        points: Points,
        site: Site,
        frame: Any,
        options: Mapping[str, Any],
        kind: str = "point",
    ) -> Points:
        """The points that have a height, with it. `frame` is what they came from."""
        if self.column is not None:
            heights = column_of("covariate", self.column, frame, points)
            name = label_of(self.column) or "covariate"
            (heights,) = checked_values(
                points.x, points.y, [heights], options, values=[name], interpolates=False
            )
            if self.raster is not None:
                sampled = self.raster.at(points.x, points.y, site)
                _core.check_covariate(heights, sampled, name)
        elif self.raster is not None:
            heights = self.raster.at(points.x, points.y, site)
        else:
            raise UsageError(f"covariate has no heights for the {kind}s\nGive it a raster too.")
        found = np.isfinite(heights)
        report_lacking(len(found) - int(found.sum()), len(found), kind)
        return replace(points, heights=heights).only(found)


def report_lacking(lacking: int, total: int, kind: str = "point") -> None:
    """Warns of the points without a covariate, or raises InputError where they are too many."""
    if lacking == total or (kind == "point" and 2 * lacking > total):
        raise InputError(
            f"covariate has no value at {lacking} of {total} {kind}s\n"
            "Check the CRS of a raster and of the points. Then give the points' own heights or "
            "a raster that covers them, or leave those points out."
        )
    if lacking:
        warn(f"skipped {lacking} of {total} {kind}s where covariate has no value")


def covariate_from(given: Any, needs_raster: bool) -> Covariate | None:
    if given is None:
        return None
    if isinstance(given, tuple) and len(given) == 2 and _is_raster(given[1]):
        return Covariate(given[0], _pixels(given[1]))
    # Where a raster isn't needed, a name may be a column's.
    if _is_raster(given) and (needs_raster or not is_path(given) or os.path.exists(given)):
        return Covariate(None, _pixels(given))
    if needs_raster:
        raise refusal("covariate", type(given), _FORM)
    return Covariate(given, None)


def _is_raster(given: Any) -> bool:
    return is_path(given) or (is_raster(given) and getattr(given, "ndim", 2) > 1)


def _pixels(given: Any) -> Pixels:
    cells = first_band(given, "covariate")
    stored, values = cells.stored[0], np.array(cells.values()[0], order="C")
    if cells.nodata is None:
        is_marker = np.isin(stored, _MARKERS) | (np.abs(values) > 1e38)
        if (is_marker := is_marker & ~np.isnan(values)).any():
            warn(
                f"covariate declares no nodata value, and its cells of {stored[is_marker][0]:g} "
                "were taken to have no value\nIf they are real, declare another one."
            )
            values[is_marker] = np.nan
    return Pixels(values, cells.transform, crs_from(cells.crs))
