"""The places at which values are wanted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, is_a, is_frame, is_path
from ._columns import axis_of, coordinate_names, label_of
from ._crs import crs_from
from ._errors import InputError
from ._files import places_in
from ._options import taken_for_places
from ._points import locations
from ._reproject import Site


class Places:
    """Of any shape. `x` and `y` list those with a location, and `labels` may have an index."""

    def __init__(
        self,
        at: Any,
        crs: Any = None,
        checks_names: bool = True,
        options: dict[str, Any] | None = None,
    ) -> None:
        """`at` is a tuple of x and y, (x, y) rows, a frame or a path. `crs` is what it is in.

        For a path or a DataFrame, it takes at_x and the like out of the `options`.
        """
        x, y = at if isinstance(at, tuple) and len(at) == 2 else (at, None)
        in_degrees = False
        if is_path(x):
            x, y, crs, in_degrees = places_in(x, taken_for_places(options or {}), crs)
        elif is_a(x, "pandas", "DataFrame") and not is_frame(x):
            own = taken_for_places(options or {})
            if x.shape[1] != 2 or own["x"] or own["y"]:
                x, y = (x[name] for name in coordinate_names(x, own))
        self.crs = crs_from(x.crs if crs is None and is_frame(x) else crs, "at_crs")
        columns = [*x.columns[:2]] if y is None and hasattr(x, "columns") else [x, y]
        self._axes = [axis_of(each) for each in columns] if checks_names and not is_frame(x) else []
        if self._axes:
            refuse_swapped(*columns)
        self._axes = ["longitude", "latitude"] if in_degrees else self._axes
        self.labels = x
        x, y = locations(x, y)
        if x.shape != y.shape:
            raise InputError(f"the places' x has the shape {x.shape}, and their y {y.shape}")
        self.located = ~(np.isnan(x) | np.isnan(y))
        self.x, self.y = x[self.located], y[self.located]

    def move_to(self, site: Site, has_to_crs: bool, what: str = "the places") -> None:
        """Into the points' CRS. Without one of their own, they are taken to be in it already."""
        is_projected = site.crs is not None and site.crs.is_projected
        in_degrees = self._axes == ["longitude", "latitude"] and (np.abs(self.y) <= 90).all()
        if self.crs is None and in_degrees and is_projected:
            self.crs = crs_from("EPSG:4326")
        if self.crs is None and has_to_crs:
            raise InputError(
                f"{what} have no CRS, and may be in the points' own or in that of to_crs\n"
                "Say what they are in with at_crs."
            )
        if way := site.way_from(self.crs, what):
            self.x, self.y = way.moved(self.x, self.y)

    def check_near(
        self, settings: _core.Settings, bounds: Sequence[float], what: str = "the set of places"
    ) -> None:
        """Raises InputError where they lie nowhere near the points' `bounds`."""
        if (finite := np.isfinite(self.x) & np.isfinite(self.y)).any():
            x, y = self.x[finite], self.y[finite]
            _core.check_near(settings, bounds, (x.min(), y.min(), x.max(), y.max()), what)

    def shaped(self, bands: Floats, has_axis: bool) -> Floats:
        """A row for each band becomes the places' own shape, with any axis of bands last."""
        values = np.full((*self.located.shape, len(bands)), np.nan)
        values[self.located] = bands.T
        return values if has_axis else values[..., 0]


def refuse_swapped(x: Any = None, y: Any = None) -> None:
    """For the columns of places, or their names."""
    if (axis_of(x), axis_of(y)) == ("latitude", "longitude"):
        raise InputError(
            f"the places' x is {label_of(x)!r} and their y is {label_of(y)!r}, so longitude and "
            "latitude seem swapped\nGive the longitude first."
        )
