"""The one way from one CRS to another, for points, places, lines and masks.

pyproj would choose among PROJ's operations for each point, and fall back on a guess in silence. So
one is chosen here for the whole site, by the rules of the command's io/gdal/transformation.cpp.
"""

from __future__ import annotations

import functools
import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Floats
from ._checks import refusal
from ._crs import crs_from, height_factor, heights_of, is_same
from ._errors import InputError

if TYPE_CHECKING:
    from pyproj import CRS, Transformer

Edges = tuple[float, float, float, float]


class Site(NamedTuple):
    """Where a job's points lie. It decides which of the operations between two datums is used."""

    crs: CRS | None
    bounds: Sequence[float]

    def way_from(self, crs: CRS | None, what: str) -> Transformation | None:
        """None where `what` is in the site's CRS, or is taken to be since either has none."""
        return _way(crs, self.crs, Site(self.crs, tuple(self.bounds)), what)

    def way_to(self, crs: CRS | None, what: str) -> Transformation | None:
        return _way(self.crs, crs, Site(self.crs, tuple(self.bounds)), what)


@functools.lru_cache(maxsize=16)
def _way(source: CRS | None, target: CRS | None, site: Site, what: str) -> Transformation | None:
    """Choosing takes longer than a window or a few places do."""
    if source is None or target is None or is_same(source, target):
        return None
    return Transformation(source, target, site, what)


class Transformation:
    """Heights stay as they are. It pickles, and raises InputErrors about `what`."""

    def __init__(self, source: CRS, target: CRS, site: Site, what: str) -> None:
        self.source, self.target, self._what = source.to_2d(), target.to_2d(), what
        self._way = self._chosen(_in_degrees(site))

    def _chosen(self, area: Edges | None) -> Transformer:
        """A grid covers less than the box of its area of use, so one that misses a corner of the
        site gives way to the next operation. It still serves where the only other is a guess."""
        ways, missing = _operations(self.source, self.target, area, may_guess=False)
        if ways and area is not None:
            corners = np.meshgrid(area[::2], area[1::2])
            x, y = _plain_degrees(self.source).transform(*corners, direction="INVERSE")
            return next((way for way in ways if np.isfinite(way.transform(x, y)).all()), ways[0])
        if ways:
            return ways[0]
        guesses, _ = _operations(self.source, self.target, area, may_guess=True)
        between = f"from {self.source.name} to {self.target.name}"
        if not guesses:
            raise InputError(f"{self._what}: there is no way {between}\nCheck both systems.")
        if _needs_no_shift(self.source, self.target):
            return guesses[0]
        start = f"Install the grid {', '.join(missing)} for PROJ. Or name" if missing else "Name"
        raise InputError(
            f"{self._what}: no datum shift is known there {between}, and without one the result "
            f"may be hundreds of metres off\n{start} each system by the code that is meant for "
            "this area, such as EPSG:27700 in Britain, or give the shift in a PROJ string as "
            "+towgs84=DX,DY,DZ."
        )

    def placed(self, x: Any, y: Any) -> tuple[Floats, Floats]:
        """Infinite for a point that has no place in the new system."""
        found: tuple[Floats, Floats] = self._way.transform(x, y)
        return found

    def moved(self, x: Any, y: Any) -> tuple[Floats, Floats]:
        """Arrays or numbers. A point without a location stays so."""
        new_x, new_y = self.placed(x, y)
        if (lost := ~np.isfinite(new_x + new_y) & ~np.isnan(x + y)).any():
            raise InputError(
                f"{self._what}: the point ({np.extract(lost, x)[0]}, {np.extract(lost, y)[0]}) in "
                f"{self.source.name} has no place in {self.target.name}\nCheck both systems, that "
                "x is the easting or longitude, and that PROJ can fetch any grid that it needs."
            )
        return new_x, new_y

    def vertex(self, x: float, y: float) -> tuple[Any, Any]:
        """As `moved`, and many times quicker for one point."""
        found = self.placed(x, y)
        return found if math.isfinite(found[0] + found[1]) else self.moved(x, y)

    def moved_bounds(self, bounds: Sequence[float]) -> Edges | None:
        return _moved_bounds(self._way, bounds, self.target.is_geographic)

    def line(self, vertices: Floats) -> list[Floats]:
        """From a row of x, y and perhaps z for each vertex. Straight edges become curves, which
        come in pieces where they leave one edge of the map and return at another."""
        x, y, *z = np.ascontiguousarray(vertices.T)
        metres = self.target.axis_info[0].unit_conversion_factor
        pieces = _core.moved_line(self, x, y, z[0] if z else np.zeros(len(x)), metres)
        return [np.transpose(piece[: vertices.shape[1]]) for piece in pieces]


class Implied(NamedTuple):
    """A `to_crs` that follows from another option, and is heeded only where it is needed."""

    crs: CRS | None
    """That of a template. None stands for the UTM zone of points in degrees."""


def may_move(crs: CRS | None, to_crs: Any) -> bool:
    """For points in `crs`, or in none before the checks have seen their names."""
    if not isinstance(to_crs, Implied) or crs is None:
        return to_crs is not None
    return crs.is_geographic if to_crs.crs is None else not is_same(crs, to_crs.crs)


@dataclass(frozen=True)
class Move:
    """What `to_crs` does to the points."""

    crs: CRS | None
    way: Transformation | None = None
    height_factor: float = 1

    @classmethod
    def of(
        cls, crs: CRS | None, has_heights: bool, digest: Floats, options: Mapping[str, Any]
    ) -> Move:
        """For the points in `crs` that have this `digest`."""
        to_crs = options["to_crs"]
        if isinstance(to_crs, Implied):
            if crs is None or not may_move(crs, to_crs):
                return cls(crs)
            to_crs = to_crs.crs or "utm"
        if crs is None:
            raise InputError(
                "the points have no CRS to reproject from\nSay what they are in with crs."
            )
        bounds, *middle = _core.site_of(digest)
        is_utm = isinstance(to_crs, str) and to_crs.lower() == "utm"
        target = _utm_zone(crs, *middle) if is_utm else crs_from(to_crs, "to_crs")
        if target is None or not (
            target.is_geographic or target.is_projected or target.is_engineering
        ):
            raise refusal("to_crs", options["to_crs"], "the CRS of a map")
        ours, theirs = heights_of(crs if has_heights else None), heights_of(target)
        if not ours.metres:
            target = target.to_2d()
        elif not theirs.metres and any(
            options.get(n) is not None for n in ("breaklines", "flatten")
        ):
            # Their heights are converted to those of the points.
            target = _with_heights_of(crs, target)
        factor = height_factor(theirs, ours, target.name, "the points")
        return cls(target, Site(crs, bounds).way_to(target, "the points"), factor)

    def moved(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return (x, y) if self.way is None else self.way.moved(x, y)


def _with_heights_of(crs: CRS, flat: CRS) -> CRS:
    """`flat`, with what `crs` says of heights."""
    import pyproj

    if not crs.is_compound:
        return flat.to_3d()
    vertical = crs.sub_crs_list[-1]
    return pyproj.CRS(
        pyproj.crs.CompoundCRS(f"{flat.name} + {vertical.name}", [flat, vertical]).to_wkt()
    )


def _utm_zone(crs: CRS, x: float, y: float) -> CRS:
    """The WGS 84 UTM zone of a position."""
    import pyproj

    middle = _plain_degrees(crs).transform(x, y) if crs.ellipsoid else (math.nan,)
    if not np.isfinite(middle).all():
        raise InputError(
            f"the points have no UTM zone in {crs.name}\nGive to_crs a code, such as EPSG:32631."
        )
    return pyproj.CRS.from_epsg(_core.utm_code(*middle))


def _operations(
    source: CRS, target: CRS, area: Edges | None, may_guess: bool
) -> tuple[list[Transformer], list[str]]:
    """Those that can run, best first, and the grids that the best of the others lacks."""
    from pyproj.aoi import AreaOfInterest
    from pyproj.transformer import Transformer, TransformerGroup

    with warnings.catch_warnings(action="ignore"):
        around: Any = AreaOfInterest(*area) if area else None
        group = TransformerGroup(source, target, True, around, allow_ballpark=may_guess)
    grids = [grid for way in group.unavailable_operations[:1] for grid in way.grids]
    # A group's own serve only one thread, and don't pickle.
    ways = [Transformer.from_pipeline(way.definition) for way in group.transformers]
    return ways, [grid.short_name for grid in grids if not grid.available]


def _plain_degrees(crs: CRS) -> Transformer:
    """To longitudes from Greenwich and latitudes on no datum, so that nothing is shifted."""
    from pyproj import Transformer

    radius = crs.ellipsoid.semi_major_metre if crs.ellipsoid else 1
    return Transformer.from_crs(crs.to_2d(), f"+proj=longlat +R={radius}", always_xy=True)


def _moved_bounds(way: Transformer, bounds: Sequence[float], to_degrees: bool) -> Edges | None:
    """Of as much of the box's outline as has a place. Longitudes run on across 180 degrees."""
    west, south, east, north = bounds
    along = np.linspace(0, 4, 4 * 65 + 1)
    corners = [west, east, east, west, west], [south, south, north, north, south]
    x, y = (np.interp(along, range(5), axis) for axis in corners)
    outline = np.array(way.transform(x, y))
    x, y = outline[:, np.isfinite(outline).all(axis=0)]
    if len(x) == 0:
        return None
    x = np.unwrap(x, period=360) if to_degrees else x
    if to_degrees and abs(x[-1] - x[0]) > 180:
        # An outline around a pole ends a turn from its start.
        x, y = np.array([-180, 180]), np.append(y, math.copysign(90, y.mean()))
    return float(x.min()), float(y.min()), float(x.max()), float(y.max())


def _in_degrees(site: Site) -> Edges | None:
    if site.crs is None or site.crs.ellipsoid is None or not site.bounds:
        return None
    if (area := _moved_bounds(_plain_degrees(site.crs), site.bounds, True)) is None:
        return None
    # A lone point must have an area, for PROJ to compare how much of it each operation covers.
    west, south, east, north = np.add(area, [-1e-5, -1e-5, 1e-5, 1e-5]).tolist()
    if east - west > 359:
        west, east = -180, 180
    return math.remainder(west, 360), max(south, -90), math.remainder(east, 360), min(north, 90)


def _needs_no_shift(source: CRS, target: CRS) -> bool:
    """Datums on the ellipsoid of satellite positioning agree to a metre or two unless a shift is
    known. Weather models and satellite products put the same latitudes on a sphere."""

    def is_global(crs: CRS) -> bool:
        if (shape := crs.ellipsoid) is None:
            return False
        axis, flattening = shape.semi_major_metre, shape.inverse_flattening
        return flattening == 0 or (axis == 6_378_137 and abs(flattening - 298.2572) < 1e-3)

    ours, theirs = source.geodetic_crs, target.geodetic_crs
    return (is_global(source) and is_global(target)) or bool(
        ours and theirs and is_same(ours, theirs)
    )
