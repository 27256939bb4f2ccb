"""Where a raster's cells lie, and the options that say so."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arrays import Floats, floats, is_a
from ._checks import count, number, parts_of, refusal
from ._crs import crs_from, shared_crs
from ._errors import UsageError
from ._options import units_of, words_from

if TYPE_CHECKING:
    from pyproj import CRS


@dataclass(frozen=True)
class Grid:
    """North-up cells. A cell's value belongs to its centre."""

    west: float
    """The outer edge of the first column."""
    north: float
    """The outer edge of the first row."""
    cell: tuple[float, float]
    """A cell's width and height, both above 0."""
    size: tuple[int, int]
    """The numbers of columns and rows."""
    crs: CRS | None = None

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns, in NumPy's order."""
        return self.size[1], self.size[0]

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """The outer edges: west, south, east and north."""
        width, height = self.size[0] * self.cell[0], self.size[1] * self.cell[1]
        return self.west, self.north - height, self.west + width, self.north

    @property
    def transform(self) -> tuple[float, float, float, float, float, float]:
        """In the order of `affine.Affine(*grid.transform)`, which rasterio takes."""
        return self.cell[0], 0.0, self.west, 0.0, -self.cell[1], self.north

    @property
    def x(self) -> Floats:
        """The columns' centres, from the west."""
        return self.west + (np.arange(self.size[0], dtype=np.float64) + 0.5) * self.cell[0]

    @property
    def y(self) -> Floats:
        """The rows' centres, from the north."""
        return self.north - (np.arange(self.size[1], dtype=np.float64) + 0.5) * self.cell[1]


def core_grid(grid: Grid) -> _core.Grid:
    return _core.Grid(grid.west, grid.north, grid.cell, grid.size)


def raster_settings(options: Mapping[str, Any], crs: CRS | None) -> _core.Settings:
    return _core.Settings(words_from(options), _core.Job.grid, units_of(crs), [])


def grid_from(
    settings: _core.Settings, like: Any, crs: CRS | None, bounds: Sequence[float]
) -> Grid:
    """`bounds` are the points'."""
    if like is None:
        fitted = settings.grid(bounds)
        return Grid(fitted.west, fitted.north, fitted.cell, fitted.size, crs)
    grid = grid_like(like)
    shared_crs(crs, grid.crs, "like")
    return grid if grid.crs is not None else replace(grid, crs=crs)


def window_in(grid: Grid, given: Any) -> tuple[tuple[int, int, int, int], Grid]:
    """The window as (column, row, columns, rows), and the grid of its own cells."""
    if given is None:
        return (0, 0, *grid.size), grid
    if is_a(given, "rasterio.windows", "Window"):
        given = given.flatten()
    parts = parts_of("window", given, 4, "(column, row, columns, rows)")
    column, row = (count("window", part, 0) for part in parts[:2])
    columns, rows = (count("window", part) for part in parts[2:])
    if column + columns > grid.size[0] or row + rows > grid.size[1]:
        raise UsageError(
            f"the window {given} reaches outside the grid's {grid.size[0]} x {grid.size[1]} cells"
        )
    west, north = grid.west + column * grid.cell[0], grid.north - row * grid.cell[1]
    own = replace(grid, west=west, north=north, size=(columns, rows))
    return (column, row, columns, rows), own


def grid_like(given: Any) -> Grid:
    """The grid of a Grid, a Raster, an xarray object or a rasterio dataset."""
    if is_a(given, "xarray", "DataArray", "Dataset"):
        return _grid_of_xarray(given)
    if isinstance(grid := getattr(given, "grid", given), Grid):
        cell = parts_of("a Grid's cell", grid.cell, 2, "(width, height)")
        size = parts_of("a Grid's size", grid.size, 2, "(columns, rows)")
        return Grid(
            number("a Grid's west", grid.west),
            number("a Grid's north", grid.north),
            (number("a Grid's cell", cell[0]), number("a Grid's cell", cell[1])),
            (count("a Grid's size", size[0]), count("a Grid's size", size[1])),
            crs_from(grid.crs),
        )
    if not all(hasattr(given, name) for name in ("transform", "width", "height", "crs")):
        raise refusal("like", given, "a Grid, a Raster, a DataArray or an open rasterio dataset")
    return _north_up(given.transform[:6], (given.width, given.height), given.crs)


def _north_up(transform: Sequence[float], size: tuple[int, int], crs: Any) -> Grid:
    width, x_shear, west, y_shear, step, north = transform
    if x_shear or y_shear or width <= 0 or step >= 0:
        raise UsageError(
            "like must be north-up: not rotated, with x rising and y falling\n"
            "Sort or reproject it first."
        )
    return Grid(west, north, (width, -step), size, crs_from(crs))


def _grid_of_xarray(given: Any) -> Grid:
    pairs = (("x", "y"), ("lon", "lat"), ("longitude", "latitude"))
    axes = next((p for p in pairs if all(name in given.indexes for name in p)), None)
    if axes is None:
        raise UsageError("like has no coordinates x and y\nRename its dimensions.")
    variables = [*given.coords.values(), *getattr(given, "data_vars", {}).values()]
    mapping: Mapping[str, Any] = next(
        (v.attrs for v in variables if {"crs_wkt", "spatial_ref", "GeoTransform"} & set(v.attrs)),
        {},
    )
    stored = [float(word) for word in mapping.get("GeoTransform", "nan nan 0 nan 0 nan").split()]
    x, y = (given[name].to_numpy() for name in axes)
    west, width = _axis(axes[0], x, stored[0], stored[1])
    north, step = _axis(axes[1], y, stored[3], stored[5])
    crs = mapping.get("crs_wkt", mapping.get("spatial_ref"))
    return _north_up((width, stored[2], west, stored[4], step, north), (len(x), len(y)), crs)


def _axis(name: str, given: Any, edge: float, step: float) -> tuple[float, float]:
    """The first edge and the step. Those stored are exact, but slicing leaves them out of date."""
    centres = floats(name, given)
    if len(centres) > 0:
        steps = np.arange(len(centres)) + 0.5
        largest = np.abs(centres).max()
        rounding = 4 * np.finfo(np.result_type(given.dtype, np.float32)).eps * largest
        measured = (centres[-1] - centres[0]) / (len(centres) - 1) if len(centres) > 1 else np.nan
        for first, size in ((edge, step), (None, step), (None, measured)):
            first = centres[0] - size / 2 if first is None else first
            if np.abs(first + steps * size - centres).max() <= rounding + 1e-9 * abs(size):
                return float(first), float(size)
    raise UsageError(f"like's {name} gives no even cell size\nGive extent and cell instead.")
