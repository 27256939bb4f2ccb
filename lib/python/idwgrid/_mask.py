"""The option `mask`: which cells of a grid are to have values. The core fills the polygons."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Floats, is_a, is_frame, is_path
from ._cells import first_band, is_raster
from ._checks import refusal
from ._crs import crs_from
from ._errors import InputError, UsageError
from ._grid import Grid, core_grid, window_in
from ._lines import parts_in
from ._reproject import Site, Transformation

if TYPE_CHECKING:
    from pyproj import CRS

Kept = NDArray[np.bool_]

_RASTER_ENDINGS = (".tif", ".tiff", ".asc", ".img", ".nc", ".vrt")


def _listed(edges: Sequence[float]) -> str:
    return f"({', '.join(f'{edge:.10g}' for edge in edges)})"


@dataclass(frozen=True, eq=False)
class Polygons:
    """Each ring has a row for each vertex."""

    shells: list[Floats]
    holes: list[Floats]
    crs: CRS | None
    in_degrees: bool = False

    @property
    def bounds(self) -> Sequence[float]:
        vertices = np.concatenate(self.shells)
        return *vertices.min(axis=0), *vertices.max(axis=0)

    def extent(self, site: Site, model: _core.Settings) -> Sequence[float]:
        """What the grid covers by default."""
        way = site.way_from(self.crs, "mask")
        ways = (way, site.way_to(self.crs, "mask")) if way else None
        in_degrees = counts_degrees(site.crs, model)
        extent, widths = _core.mask_extent(self.shells, site.bounds, in_degrees, model, ways)
        if widths:
            raise InputError(
                f"mask is {widths:.0f} times as wide as the points, so most of it lies far from "
                f"any\nTo map all of it, pass extent={_listed(extent)}. To map only where the "
                f"points are, pass extent={_listed(site.bounds)}."
            )
        return extent

    def on(self, grid: Grid, site: Site, in_degrees: bool) -> Polygons:
        rings = self.shells, self.holes
        if way := site.way_from(self.crs, "mask"):
            rings = _core.moved_polygons(
                *rings, core_grid(grid), way, site.way_to(self.crs, "mask")
            )
        return Polygons(*rings, grid.crs, in_degrees)

    def kept(self, grid: Grid) -> Kept:
        cells = np.zeros(grid.shape, np.float32)
        _core.blank_outside(self.shells, self.holes, core_grid(grid), self.in_degrees, cells)
        return np.asarray(cells == 0)


@dataclass(frozen=True, eq=False)
class SetPixels:
    """Those of a raster's first band that are neither 0 nor nodata."""

    pixels: Kept
    transform: tuple[float, ...]
    crs: CRS | None
    in_degrees: bool = False
    way: Transformation | None = None
    """From the grid's CRS."""

    @property
    def bounds(self) -> Sequence[float]:
        rows, columns = self.pixels.shape
        corners = np.reshape(self.transform, (2, 3)) @ [
            [0, columns] * 2,
            [0, 0, rows, rows],
            [1] * 4,
        ]
        return *corners.min(axis=1), *corners.max(axis=1)

    def on(self, grid: Grid, site: Site, in_degrees: bool) -> SetPixels:
        way = site.way_to(self.crs, "mask")
        return replace(self, way=way, in_degrees=way.target.is_geographic if way else in_degrees)

    def kept(self, grid: Grid) -> Kept:
        inverse = np.linalg.inv(np.reshape([*self.transform, 0, 0, 1], (3, 3)))[:2]
        middle = np.mean(self.bounds[::2])
        kept = np.zeros(grid.shape, bool)
        for line, north in zip(kept, grid.y, strict=True):
            x, y = grid.x, np.full(len(line), north)
            x, y = self.way.placed(x, y) if self.way else (x, y)
            with np.errstate(invalid="ignore"):
                x = x + 360 * np.round((middle - x) / 360) if self.in_degrees else x
                column, row = (c + a * x + b * y for a, b, c in inverse)
            rows, columns = self.pixels.shape
            on = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
            line[on] = self.pixels[row[on].astype(int), column[on].astype(int)]
        return kept


Shapes = Polygons | SetPixels


class Mask:
    """It keeps every cell where the options give none."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        given, layer = options.get("mask"), options.get("mask_layer")
        self._has_extent = any(options.get(name) is not None for name in ("extent", "like"))
        self._is_hull = isinstance(given, str) and given == "hull"
        if layer is not None and (self._is_hull or not is_path(given)):
            raise UsageError("mask_layer needs a file\nName one with mask.")
        self._shapes = None if given is None or self._is_hull else _shapes_from(given, layer)

    @property
    def leaves_extent_to_points(self) -> bool:
        return not (self._has_extent or isinstance(self._shapes, Polygons))

    def covered(self, site: Site, model: _core.Settings) -> Sequence[float]:
        """The default extent."""
        if self._has_extent or not isinstance(self._shapes, Polygons):
            return site.bounds
        return self._shapes.extent(site, model)

    def on(
        self, grid: Grid, site: Site, model: _core.Settings, points: Callable[[], Any]
    ) -> Shapes | None:
        """What says which cells of any window of `grid` are kept. Raises InputError if none is.

        `points` gives the x and the y of at least those on the hull.
        """
        shapes, in_degrees = self._shapes, counts_degrees(grid.crs, model)
        if self._is_hull:
            x, y = points()
            shapes = Polygons([_core.hull(x, y, in_degrees, model)], [], None)
        if shapes is None:
            return None
        placed = shapes.on(grid, site._replace(crs=grid.crs), in_degrees)
        if any(placed.kept(strip).any() for strip in _strips(grid)):
            return placed
        if self._is_hull:
            raise InputError(
                f"the points' hull holds no cell's centre: the grid covers {_listed(grid.extent)} "
                f"and the points {_listed(site.bounds)}\n"
                "For points along a line, use max_gap instead of mask='hull'."
            )
        system = f" in {shapes.crs.name}" if shapes.crs else ""
        raise InputError(
            f"mask keeps no cell: it covers {_listed(shapes.bounds)}{system} and the grid "
            f"{_listed(grid.extent)}\nCheck the CRS of both. A cell is kept where its centre is in "
            "a polygon, or in a pixel that is neither 0 nor nodata. If the mask does lie beside "
            "the points, give an extent too."
        )


def counts_degrees(crs: CRS | None, model: _core.Settings) -> bool:
    return model.on_sphere if crs is None else crs.is_geographic


def _strips(grid: Grid) -> Iterator[Grid]:
    """From the middle outwards, where a mask is most likely to keep a cell."""
    columns, rows = grid.size
    step = 1 + 1_000_000 // columns
    for row in sorted(range(0, rows, step), key=lambda row: abs(2 * row - rows)):
        yield window_in(grid, (0, row, columns, min(step, rows - row)))[1]


def _shapes_from(given: Any, layer: str | None) -> Shapes:
    if is_path(given) and (polygons := _polygons_in_file(os.fspath(given), layer)):
        return polygons
    if is_path(given) or is_raster(given):
        cells = first_band(given, "mask")
        return SetPixels((cells.stored[0] != 0) & ~cells.is_empty[0], cells.transform, cells.crs)
    if not (
        is_frame(given) or is_a(given, "shapely", "Geometry") or isinstance(given, list | tuple)
    ):
        raise refusal("mask", type(given), "polygons, a raster, the path of either, or 'hull'")
    if polygons := _polygons(
        list(given.geometry) if is_frame(given) else given, getattr(given, "crs", None)
    ):
        return polygons
    raise _no_polygons("mask")


def _no_polygons(name: str) -> InputError:
    return InputError(
        f"{name} has no polygons or closed lines\n"
        "To keep the area among the points, pass mask='hull'."
    )


def _polygons_in_file(path: str, layer: str | None) -> Polygons | None:
    """None for a file that may be a raster."""
    if path.lower().endswith(_RASTER_ENDINGS):
        return None
    import geopandas
    import pyogrio

    try:
        layers = dict(pyogrio.list_layers(path))
    except pyogrio.errors.DataSourceError:
        return None
    # Arcs become edges of this many degrees, as in the command.
    before = pyogrio.get_gdal_config_option("OGR_ARC_STEPSIZE")
    pyogrio.set_gdal_config_options({"OGR_ARC_STEPSIZE": 0.25})
    try:
        frames = [
            geopandas.read_file(path, layer=name, columns=[])
            for name, kind in layers.items()
            if kind and "Point" not in kind and name.lower() == (layer or name).lower()
        ]
    except (pyogrio.errors.DataLayerError, pyogrio.errors.DataSourceError) as error:
        raise InputError(f"{path}: can't be read: {error}") from error
    finally:
        pyogrio.set_gdal_config_options({"OGR_ARC_STEPSIZE": before})
    found = [each for frame in frames if (each := _polygons(list(frame.geometry), frame.crs))]
    names = ", ".join(layers)
    if len(found) > 1:
        raise InputError(
            f"{path}: several layers have polygons\nChoose one with mask_layer: {names}."
        )
    if not found and layer is not None:
        raise InputError(f"{path}: no layer {layer!r} has polygons\nThe layers are: {names}.")
    if not found and layers:
        raise _no_polygons(path)
    return found[0] if found else None


def _polygons(given: Any, crs: Any) -> Polygons | None:
    """A drawing shows a boundary as a closed line. Those serve where there are no polygons."""
    shells: list[Floats] = []
    holes: list[Floats] = []
    closed: list[Floats] = []

    def add(shape: Any) -> None:
        parts = getattr(shape, "geoms", shape if isinstance(shape, list | tuple) else ())
        if any(is_a(part, "shapely", "Geometry") for part in parts):
            for part in parts:
                add(part)
            return
        rings = [np.ascontiguousarray(r[:, :2]) for r in parts_in(shape, "mask's shapes") if len(r)]
        if not all((np.abs(ring) < 1e30).all() for ring in rings):
            raise InputError("mask has a vertex that is not a usable number\nRepair the polygon.")
        if hasattr(shape, "exterior"):
            shells.extend(rings[:1])
            holes.extend(rings[1:])
        else:
            closed.extend(ring for ring in rings if len(ring) > 3 and (ring[0] == ring[-1]).all())

    add(given)
    return Polygons(shells or closed, holes, crs_from(crs)) if shells or closed else None
