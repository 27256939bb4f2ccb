"""Where a raster's cells lie, and the options that say so."""

from __future__ import annotations

import contextlib
import os
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Floats, floats, is_a, is_path
from ._checks import count, number, parts_of, refusal
from ._columns import axis_of
from ._crs import crs_from, shared_crs
from ._errors import InputError, UsageError, needing
from ._options import units_of, words_from
from ._pickles import Stored

if TYPE_CHECKING:
    from pyproj import CRS


@dataclass(frozen=True)
class Grid(Stored):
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

    # xarray pairs cells by equal coordinates, so those of a template or of a whole grid are kept to
    # the last bit. This is no field: a changed copy must not have them.
    _centres = None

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
        return centres_of(self, 0).astype(np.float64)

    @property
    def y(self) -> Floats:
        """The rows' centres, from the north."""
        return centres_of(self, 1).astype(np.float64)


def centres_of(grid: Grid, axis: int, first: int = 0, last: int | None = None) -> NDArray[Any]:
    """Of the columns for axis 0, and of the rows for 1. A template's keep their type."""
    if grid._centres is not None:
        return np.array(grid._centres[axis][first:last])
    steps = np.arange(first, grid.size[axis] if last is None else last) + 0.5
    return grid.north - steps * grid.cell[1] if axis else grid.west + steps * grid.cell[0]


def _centred(grid: Grid, centres: tuple[NDArray[Any], NDArray[Any]] | None) -> Grid:
    object.__setattr__(grid, "_centres", centres)
    return grid


def with_crs(grid: Grid, crs: CRS | None) -> Grid:
    return _centred(replace(grid, crs=crs), grid._centres)


def core_grid(grid: Grid) -> _core.Grid:
    return _core.Grid(grid.west, grid.north, grid.cell, grid.size)


def raster_settings(options: Mapping[str, Any], crs: CRS | None) -> _core.Settings:
    return _core.Settings(words_from(options), _core.Job.grid, units_of(crs), [])


def grid_from(
    settings: _core.Settings,
    like: Any,
    model: _core.Settings,
    crs: CRS | None,
    bounds: Sequence[float],
    shape: tuple[int, int],
    covered: Sequence[float],
) -> Grid:
    """`model`, `crs` and `bounds` describe the points, and `shape` has the numbers of points and
    of bands. `covered` is the default extent."""
    in_degrees = model.on_sphere or (crs is not None and crs.is_geographic)
    if like is None:
        fitted = _core.grid_over(settings, covered, bounds, *shape, in_degrees)
        return Grid(fitted.west, fitted.north, fitted.cell, fitted.size, crs)
    grid = grid_like(like)
    shared_crs(crs, grid.crs, "like")
    if crs is not None and grid.crs is None:
        _refuse_other_axes(like, crs)
    # The template's heights say nothing of these values.
    if grid.crs is None or (crs is not None and len(crs.axis_info) > 2):
        return with_crs(grid, crs)
    return with_crs(grid, grid.crs.to_2d())


def _refuse_other_axes(like: Any, crs: CRS) -> None:
    """For a template that declares no CRS, but may show that it has another than the points."""
    if has_degree_axes(like):
        if not crs.is_geographic:
            raise InputError(
                f"like's axes are longitude and latitude, and the points are in {crs.name}\n"
                "Reproject the points with to_crs=4326."
            )
    elif is_a(like, "xarray", "DataArray") and (name := like.attrs.get("grid_mapping")):
        raise InputError(
            f"like's CRS is in the variable {name!r}, which this DataArray has left behind\n"
            "Open its file with decode_coords='all', or give the whole Dataset as like."
        )


def has_degree_axes(given: Any) -> bool:
    axes = axes_of(given)
    is_named = [axis_of(axis) for axis in axes] == ["longitude", "latitude"]
    return is_named and bool(np.abs(axes[1]).max() <= 90)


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
    centres = centres_of(grid, 0, column, column + columns), centres_of(grid, 1, row, row + rows)
    return (column, row, columns, rows), _centred(own, centres)


@contextlib.contextmanager
def opened(given: Any, name: str, layer: Any = None) -> Iterator[Any]:
    """A path as an open rasterio dataset, and anything else as it is. `name` is for messages.

    `layer` chooses among the rasters of a file that has several.
    """
    if not is_path(given):
        yield given
        return
    with needing("rasterio", given):
        import rasterio

    try:
        with warnings.catch_warnings(action="ignore"):
            dataset = rasterio.open(given)
    except rasterio.errors.RasterioIOError as error:
        raise InputError(f"{name} can't be read as a raster: {error}") from error
    with dataset:
        parts = [] if dataset.count else dataset.subdatasets
        if chosen := [each for each in parts if each.lower().endswith(f":{layer}".lower())]:
            with opened(chosen[0], name) as part:
                yield part
        elif parts:
            names = "".join(f"\n  {each}" for each in parts)
            raise InputError(
                f"{given} holds several rasters or variables\n"
                f"For points, choose one with layer. Otherwise give one of these:{names}"
            )
        elif dataset.transform.is_identity:
            raise InputError(
                f"{given} has no position on the map\nGeoreference it first. If it holds readings "
                "at stations, open it with xarray and give the variable."
            )
        else:
            yield dataset


def crs_of_dataset(dataset: Any) -> CRS | None:
    """A netCDF file may say only that its axis is in degrees."""
    tags = dataset.tags() if not dataset.crs and hasattr(dataset, "tags") else {}
    return crs_from("EPSG:4326" if "degrees_east" in tags.values() else dataset.crs)


def grid_like(given: Any, name: str = "like") -> Grid:
    """The grid of a Grid, a Raster, an xarray object, a rasterio dataset or a path."""
    if is_a(given, "xarray", "DataArray", "Dataset"):
        return _grid_of_xarray(given, name)
    if is_path(given):
        with opened(given, name) as dataset:
            return grid_like(dataset, name)
    if isinstance(grid := getattr(given, "grid", given), Grid):
        cell = parts_of("a Grid's cell", grid.cell, 2, "(width, height)")
        size = parts_of("a Grid's size", grid.size, 2, "(columns, rows)")
        checked = Grid(
            number("a Grid's west", grid.west),
            number("a Grid's north", grid.north),
            (number("a Grid's cell", cell[0]), number("a Grid's cell", cell[1])),
            (count("a Grid's size", size[0]), count("a Grid's size", size[1])),
            crs_from(grid.crs),
        )
        return _centred(checked, grid._centres)
    if not all(hasattr(given, each) for each in ("transform", "width", "height", "crs")):
        raise refusal(
            name, given, "a path, a Grid, a Raster, a DataArray or an open rasterio dataset"
        )
    grid = _north_up(given.transform[:6], (given.width, given.height), crs_of_dataset(given), name)
    # As rioxarray works them out when it opens the same file.
    x = np.arange(given.width) * grid.cell[0] + (grid.west + grid.cell[0] / 2)
    y = np.arange(given.height) * -grid.cell[1] + (grid.north - grid.cell[1] / 2)
    return _centred(grid, (x, y))


def _north_up(transform: Sequence[float], size: tuple[int, int], crs: Any, name: str) -> Grid:
    width, x_shear, west, y_shear, step, north = transform
    if x_shear or y_shear or width <= 0 or step >= 0:
        raise UsageError(
            f"{name} must be north-up: not rotated, with x rising and y falling\n"
            "Sort or reproject it first."
        )
    return Grid(west, north, (width, -step), size, crs_from(crs))


def axes_of(given: Any) -> list[Any]:
    """An xarray object's x and y; none for anything else."""
    pairs = (("x", "y"), ("lon", "lat"), ("longitude", "latitude"), ("rlon", "rlat"))
    indexes = given.indexes if is_a(given, "xarray", "DataArray", "Dataset") else ()
    return next(([given[x], given[y]] for x, y in pairs if x in indexes and y in indexes), [])


def turning(given: Any) -> dict[Any, slice]:
    """What reverses those of a template's axes that run west or north, and so also undoes that."""
    return {
        axis.name: slice(None, None, -1)
        for axis, rises in zip(axes_of(given), (True, False), strict=False)
        if axis.size > 1 and bool(axis[0] < axis[-1]) != rises
    }


def is_grid_mapping(variable: Any) -> bool:
    return bool(
        {"crs_wkt", "spatial_ref", "GeoTransform", "grid_mapping_name"} & set(variable.attrs)
    )


def grid_mapping_of(given: Any) -> Mapping[str, Any]:
    """The attributes that hold an xarray object's CRS and transform, if any do."""
    variables = {**given.coords, **getattr(given, "data_vars", {})}
    named = [mapping_named_by(each) for each in (given, *variables.values())]
    first = [variables[name] for name in named if name in variables]
    source = given.encoding.get("source", "")
    if named[0] and not any(map(is_grid_mapping, variables.values())) and os.path.isfile(source):
        # By default, xarray leaves it behind when one variable is taken out of a file.
        with sys.modules["xarray"].open_dataset(source, decode_cf=False) as file:
            return dict(file[named[0]].attrs) if named[0] in file else {}
    return next((each.attrs for each in (*first, *variables.values()) if is_grid_mapping(each)), {})


def mapping_named_by(variable: Any) -> str | None:
    """CF's attribute, which xarray may have moved. Its long form starts as "crs: x y" does."""
    text = variable.attrs.get("grid_mapping", variable.encoding.get("grid_mapping"))
    return text.partition(":")[0].strip() if isinstance(text, str) else None


def declared_crs(given: Any) -> CRS | None:
    """Of an xarray object, as WKT or in the parameters of a CF grid mapping."""
    mapping = grid_mapping_of(given)
    written = mapping.get("crs_wkt", mapping.get("spatial_ref"))
    if written is not None or "grid_mapping_name" not in mapping:
        return crs_from(written)
    import pyproj

    try:
        return crs_from(pyproj.CRS.from_cf(dict(mapping)))
    except (pyproj.exceptions.CRSError, KeyError) as error:
        raise InputError(
            f"the grid mapping {mapping['grid_mapping_name']!r} can't be read: {error}\n"
            "Replace it with rioxarray's write_crs."
        ) from error


def _grid_of_xarray(given: Any, name: str) -> Grid:
    if not (axes := axes_of(given)):
        raise UsageError(f"{name} has no coordinates x and y\nRename its dimensions.")
    mapping = grid_mapping_of(given)
    stored = [float(word) for word in mapping.get("GeoTransform", "nan nan 0 nan 0 nan").split()]
    x, y = (axis.to_numpy().copy() for axis in axes)
    west, width = _axis(f"{name}'s {axes[0].name}", x, stored[0], stored[1])
    north, step = _axis(f"{name}'s {axes[1].name}", y, stored[3], stored[5])
    crs = declared_crs(given)
    is_in_kilometres = axes[0].attrs.get("units") in ("km", "kilometer", "kilometers", "kilometre")
    if is_in_kilometres and crs is not None and crs.axis_info[0].unit_conversion_factor != 1000:
        raise InputError(
            f"the raster's axes are in kilometres, and its CRS counts in the "
            f"{crs.axis_info[0].unit_name}\nConvert x and y, and their attribute units."
        )
    grid = _north_up((width, stored[2], west, stored[4], step, north), (len(x), len(y)), crs, name)
    return _centred(grid, (x, y))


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
    raise UsageError(f"{name} gives no even cell size\nGive a raster with even cells.")
