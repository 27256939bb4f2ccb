"""The surface through a set of points."""

from __future__ import annotations

import copy
import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arrays import Floats
from ._checks import refuse_unknown
from ._covariate import covariate_from
from ._errors import InputError, UsageError, warn
from ._findings import checked_values, has_unit
from ._grid import (
    Grid,
    core_grid,
    grid_from,
    grid_like,
    has_degree_axes,
    raster_settings,
    window_in,
)
from ._inputs import (
    checked_points,
    inputs_from,
    location_names,
    settings_for,
    used_rows,
)
from ._loading import loaded
from ._mask import Mask
from ._options import LAYOUT, MASK, RASTER, SURFACE
from ._pickles import State, Stored
from ._places import Places
from ._points import Bands, bands_from, shared_index, swath_axes, swath_shape, unrolled
from ._progress import preparing, with_progress
from ._raster import Fitted, Plan, Raster, cell_type
from ._reproject import Implied, Site
from ._weights import Weights

if TYPE_CHECKING:
    from pyproj import CRS

_Prepared = tuple[_core.Pipeline, _core.Raster]


class _LastGrid:
    """Keeps what was prepared for the last grid, for its other windows."""

    def __init__(self) -> None:
        # By process: a forked child may neither use nor release its parent's device, or its lock.
        self._locks: dict[int, threading.Lock] = {}
        self._kept: dict[int, tuple[object, _Prepared]] = {}

    def prepared(self, grid: _core.Grid, prepare: Callable[[_core.Grid], _Prepared]) -> _Prepared:
        process, key = os.getpid(), (grid.west, grid.north, grid.cell, grid.size)
        with self._locks.setdefault(process, threading.Lock()):
            if process not in self._kept or self._kept[process][0] != key:
                self._kept.pop(process, None)
                self._kept[process] = key, prepare(grid)
            return self._kept[process][1]


class Interpolator(Stored):
    """The surface through a set of points, for any number of grids, windows and places.

        surface = idwgrid.Interpolator(x, y, depth, neighbors=12)
        tile = surface.grid(cell=2, window=(0, 0, 256, 256)).values
        wells = surface.predict(well_x, well_y)

    It takes the points and the options for points, model and engine that `idwgrid.grid` does, and
    copies the points. It never changes, may be used from several threads at once, and pickles.
    """

    # Earlier pickles lack these.
    _has_to_crs, _height_factor = False, 1.0
    # A subclass may give the covariate at the places itself.
    _needs_raster = True

    @with_progress
    @preparing()
    def __init__(self, *points_given: Any, **options: Any) -> None:
        self._has_to_crs = not isinstance(options.get("to_crs"), Implied | None)
        x, y, value, options = loaded(points_given, options)
        refuse_unknown(options, SURFACE)
        self._swath = swath_shape(x, y, value), swath_axes(x)
        given = {"x": x, "y": y, "value": value, "weight": options.get("weight")}
        x, y, value, options["weight"] = (unrolled(*item, *self._swath) for item in given.items())
        points = inputs_from(x, y, value, options)
        names = location_names(given["x"], given["y"], points)
        points, found = checked_points(points, names, options)
        (settings,) = settings_for(points, found, options)
        # These are errors only for some grids.
        self._faults = {
            "default extent": found.fault_where(sets_extent=True),
            "cell with a unit": found.fault_where(measures_lengths=True),
        }
        # Those of earlier pickles have the opposite, and so still give the values that they gave.
        self._checks_targets, self._fits_on_all = True, False
        self._covariate = None
        if covariate := covariate_from(options.get("covariate"), self._needs_raster):
            site = Site(points.crs, _core.site_of(found.digest)[0])
            points, self._covariate = covariate.measured(points, site, x, options), covariate.raster
        bands = points.bands
        self._crs, self._kept, self._index = points.crs, points.kept, points.index
        self._height_factor = points.height_factor
        self._duplicates = str(options.get("duplicates") or "keep")
        self._fits_power = settings.fits_power
        self._vertices, self._lines = points.vertices, points.lines
        self._unmerged = None
        if self._duplicates != "keep":
            self._unmerged = points.x.copy(), points.y.copy(), points.weights.copy()
        rule = "keep" if self._duplicates == "keep" else "mean"
        self._heights = points.merged(points.heights.copy(), settings, rule)
        self._adopt(points.core(settings, self._duplicates), bands.has_axis)
        used = used_rows(points.bands.values, points.weights)
        self._bounds = _core.bounds(points.x[used], points.y[used], settings)

    def _adopt(self, surface: _core.Surface, has_axis: bool) -> None:
        self._build(surface, Fitted())
        self._has_axis = has_axis or len(self.bands) > 1
        self._warned: list[str] = []
        self._warn(self._pipeline)

    def _build(self, surface: _core.Surface, earlier: Fitted) -> None:
        self._surface = surface
        self._pipeline = self._pipeline_for(earlier, None)
        self._powers, self._gradients, self._variogram = Fitted.of(self._pipeline.fitted)
        self._last = _LastGrid()

    def _pipeline_for(self, earlier: Fitted, cells: _core.Grid | None) -> _core.Pipeline:
        fit = earlier, self._fits_power, self._fits_on_all
        return _core.Pipeline(self._surface, self._heights, *fit, cells)

    def _prepare(self, grid: _core.Grid) -> _Prepared:
        """With `keep`, the points that are interpolated depend on the cells."""
        keeps = self._surface.settings.keeps
        pipeline = self._pipeline_for(Fitted(), grid) if keeps else self._pipeline
        return pipeline, pipeline.on(grid)

    def _warn(self, pipeline: _core.Pipeline) -> None:
        """Gives each of the pipeline's notes once. Some appear only as values are computed."""
        for note in pipeline.notes:
            if note not in self._warned:
                self._warned.append(note)
                warn(note)

    def _state(self) -> State:
        """The points are stored as the checks left them, and what was fitted as it was."""
        remade = ("_surface", "_pipeline", "_last", "_warned")
        own = {name: each for name, each in vars(self).items() if name not in remade}
        words, _, *others = self._surface.settings.arguments
        return own | {"points": self._surface.points, "settings": (words, *others)}

    def _restore(self, state: State) -> None:
        own = dict(state)
        words, *others = own.pop("settings")
        x, y, names, values, weights, lines = own.pop("points")
        vars(self).update(own)
        settings = _core.Settings(words, _core.Job.grid, *others)
        surface = _core.Surface(x, y, names, values, weights, settings, "keep", (), lines)
        self._build(surface, Fitted(self._powers, self._gradients, own.get("_variogram")))
        self._warned = self._pipeline.notes

    @property
    def crs(self) -> CRS | None:
        """The points' CRS, where it is known."""
        return self._crs

    @property
    def bands(self) -> tuple[str, ...]:
        """The names of the values, then of their statistics, then of the bands of `exceed`."""
        return tuple(self._pipeline.bands)

    @property
    def powers(self) -> tuple[float, ...]:
        """The power for each value, which power="auto" chooses."""
        return self._powers

    @property
    def gradients(self) -> tuple[float, ...]:
        """With `covariate`, the gradient of each value."""
        return self._gradients

    @property
    def variogram(self) -> str | None:
        """With kriging, errors or `exceed`: as given or fitted, as the option takes it."""
        return self._variogram

    def layout(self, **options: Any) -> Grid:
        """The grid that `extent`, `cell`, `size`, `snap`, `like` or `mask` give, without cells."""
        refuse_unknown(options, LAYOUT | MASK)
        return self._layout(raster_settings(options, self._crs), options, Mask(options))

    @property
    def _site(self) -> Site:
        return Site(self._crs, self._bounds)

    def _layout(self, settings: _core.Settings, options: Mapping[str, Any], mask: Mask) -> Grid:
        like, model = options.get("like"), self._surface.settings
        if self._crs is None and like is not None:
            crs = grid_like(like).crs
            in_degrees = has_degree_axes(like) if crs is None else crs.is_geographic
            is_settled = crs is None and (model.on_sphere or "distance" in self._words)
            if in_degrees != model.on_sphere and not is_settled:
                raise UsageError(
                    f"like is in {crs.name if crs else 'degrees'}, and the points' distances were "
                    "chosen without a CRS\nGive the Interpolator that crs."
                )
        needs = {
            "default extent": mask.leaves_extent_to_points,
            "cell with a unit": has_unit(options.get("cell")),
        }
        for need, fault in self._faults.items():
            if fault and needs[need]:
                raise InputError(fault)
        shape = len(self._surface.x), len(self._powers) if self._checks_targets else 1
        grid = grid_from(
            settings, like, model, self._crs, self._bounds, shape, mask.covered(self._site, model)
        )
        if self._checks_targets:
            _core.check_near(model, self._bounds, grid.extent, "the grid")
        return grid

    @property
    def _words(self) -> dict[str, str]:
        return dict(self._surface.settings.arguments[0])

    def _used_locations(self) -> tuple[Floats, Floats]:
        """The x and y of the points that count."""
        surface = self._surface
        used = used_rows(surface.values, surface.weights)
        return surface.x[used], surface.y[used]

    @with_progress
    def grid(self, **options: Any) -> Raster:
        """Computes a grid, or a `window` of it, with the grid options of `idwgrid.grid`.

        What was prepared for the last grid is kept, so its windows cost only their own cells.
        Those whose edges lie on multiples of 256 cells are the quickest.
        """
        refuse_unknown(options, RASTER)
        settings = raster_settings(options, self._crs)
        mask = Mask(options)
        whole = self._layout(settings, options, mask)
        window, part = window_in(whole, options.get("window"))
        dtype, checked = cell_type(options.get("dtype")), settings.verify
        shapes = mask.on(whole, self._site, self._surface.settings, self._used_locations)
        with preparing():
            pipeline, raster = self._last.prepared(core_grid(whole), self._prepare)
        bands = self.bands
        cells = np.empty((len(bands), *part.shape), dtype)
        kept = shapes.kept(part) if shapes else None
        error = pipeline.read(raster, window, cells, self._covariate_at, checked, kept)
        if dtype == np.float32 and any(
            np.isinf(end.reduce(cells, axis=None)) for end in (np.fmin, np.fmax)
        ):
            raise InputError("a value is beyond the range of float32\nUse dtype='float64'.")
        values = cells if self._has_axis else cells[0]
        self._warn(pipeline)
        powers, gradients, variogram = Fitted.of(pipeline.fitted)
        return Raster(values, part, bands, powers, Plan(*raster.plan), error, gradients, variogram)

    @with_progress
    def predict(self, x: Any, y: Any = None, *, at_crs: Any = None) -> Floats:
        """The values at `x` and `y` of one shape, at (x, y) rows, or at a GeoDataFrame.

        The result has the places' shape, and then an axis of bands where there are several. It
        holds NaN for a place without a location, or without points in reach. `at_crs` says what
        the places are in, and is needed after `to_crs` unless they say so themselves.
        """
        return self._at(self._places((x, y), at_crs))

    def _at(self, places: Places, covariate: Floats | None = None) -> Floats:
        covariate = self._covariate_at(places.x, places.y) if covariate is None else covariate
        found = self._pipeline.at(places.x, places.y, covariate)
        self._warn(self._pipeline)
        return places.shaped(found.reshape(len(self.bands), -1), self._has_axis)

    def _covariate_at(self, x: Floats, y: Floats) -> Floats:
        return np.empty(0) if self._covariate is None else self._covariate.at(x, y, self._site)

    def _places(self, at: Any, crs: Any) -> Places:
        places = Places(at, crs, self._checks_targets)
        self._bring(places, self._has_to_crs)
        return places

    def _bring(self, places: Places, has_to_crs: bool) -> None:
        """Reprojects the places, and checks them."""
        if self._surface.settings.keeps:
            raise UsageError(
                "keep is about the cells of a grid\nLeave it out for values at places."
            )
        places.move_to(self._site, has_to_crs)
        if self._checks_targets:
            places.check_near(self._surface.settings, self._bounds)

    def weights(self, *, at: Any = None, at_crs: Any = None, **options: Any) -> Weights:
        """The weights of a model with `neighbors` or an area, to apply to any number of new values.

        They are for the grid that the options of `layout` describe, or for the places `at`, as
        `idwgrid.predict` takes them. Every point counts, whether or not it has a value now.
        """
        if self._duplicates != "keep" or self._surface.settings.keeps:
            cause = "keep" if self._duplicates == "keep" else "duplicates"
            raise UsageError(
                f"weights can't be kept with {cause}\nLeave it out, or call with_values instead."
            )
        if at is None:
            refuse_unknown(options, LAYOUT)
            return Weights(self, self.layout(**options))
        if options:
            raise UsageError(f"at and {next(iter(options))} both say where\nGive only one of them.")
        return Weights(self, self._places(at, at_crs))

    def _new_bands(self, value: Any, missing: Any) -> Bands:
        value = unrolled("value", value, *self._swath)
        shared_index(self._index, value)
        if self._vertices is not None:
            value = self._vertices.repeated(value)
        bands = bands_from(value, self._kept)
        words = self._words
        options = {
            "missing": words.get("missing") if missing is None else missing,
            "transform": words.get("transform"),
        }
        x, y, *_ = self._unmerged or (self._surface.x, self._surface.y)
        values = checked_values(x, y, bands.values, options, values=bands.labels)
        return replace(bands, values=values).with_heights_times(self._height_factor, True)

    def with_values(self, value: Any, *, missing: Any = None) -> Interpolator:
        """The same locations, options and default extent under new values, one for each row given.

        The two share the index of the locations, unless other values are missing. With
        power="auto" the powers are fitted anew, and so is a variogram that wasn't given.
        `missing` replaces that option for these values.
        """
        bands = self._new_bands(value, missing)
        values, surface = bands.values, self._surface
        if self._unmerged is not None:
            x, y, weights = self._unmerged
            merging = surface.settings, self._duplicates, (), self._lines
            values = _core.Surface(x, y, bands.names, values, weights, *merging).values
        other = copy.copy(self)
        other._crs = bands.crs_among(self._crs, if_unnamed=True)
        other._adopt(surface.with_values(bands.names, values), bands.has_axis)
        return other
