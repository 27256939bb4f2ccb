"""Gridding and predicting in one call."""

from typing import Any, Unpack

from ._arrays import Floats
from ._checks import refuse_unknown
from ._grid import grid_like
from ._interpolator import Interpolator
from ._options import GriddingOptions, RasterOptions, SurfaceOptions
from ._points import is_frame
from ._raster import Raster


def grid(x: Any, y: Any = None, value: Any = None, **options: Unpack[GriddingOptions]) -> Raster:
    """Turns points into a raster by inverse distance weighting.

        depths = idwgrid.grid(x, y, depth, cell=2).values
        idwgrid.grid(frame, value="zinc", cell="40m").to_xarray().rio.to_raster("zinc.tif")

    A cell is the mean of the points selected for its centre, each weighing
    `weight * (distance**2 + smoothing**2) ** (-power / 2)`. A length is a number in the unit of
    the CRS, or a text such as "500m", "5km" or "3ft"; on the sphere it must be such a text. Angles
    are degrees counter-clockwise from east.

    Args:
        x, y: The coordinates. Or `x` alone: a GeoDataFrame of points, or an array of (x, y) rows.
        value: An array or a column's name; for several bands, a list of names, a dict, a DataFrame
            or an array of shape (points, bands). NaN, NA and masked values take no part.
            Default: the z of 3D points.
        weight: An array or a column's name. 0 drops a point.
        crs: What the points are in, over a GeoDataFrame's own word. Nothing is reprojected.
        duplicates: "keep" (default), or merge repeated locations by "mean", "median", "min", "max".
        extent: The outer edges, (xmin, ymin, xmax, ymax). Default: the points' bounds, snapped.
        cell: A length, or (width, height). Default: about 1,000 cells on the longer side.
        size: (columns, rows), instead of `cell`.
        snap: Moves the edges out to multiples of the cell size.
        like: A Grid, Raster, DataArray or rasterio dataset whose grid to take instead.
        window: Computes only (column, row, columns, rows) of the grid.
        dtype: float64 (default) or float32.
        power: From 0 up (default 2), or "auto" for the least leave-one-out RMSE.
        smoothing: A length (default 0).
        neighbors: Uses only this many of the nearest points (default "all").
        radius: Uses only the points within this length.
        ellipse: Or those within (radius, radius across it, angle).
        min_points: A cell with fewer points has no value (default 1).
        sectors, per_sector: Takes the nearest points from each of 2 to 64 sectors.
        max_gap: A cell farther than this length from every point has no value.
        anisotropy: (ratio, angle). Distances at that angle count `ratio` times less.
        barriers: Lines or polygons that hide the points behind them.
        distance: "planar" or "sphere". Default: the sphere for a geographic CRS.
        stats: More bands: "count", "nearest", "mean-distance", "min", "max", "stddev".
        tolerance: The error allowed, as a share of the values' range (default 1e-5).
        method: "auto" (default), "direct", "tree", "neighbors", "weights" or "reference".
        device: "auto" (default), "gpu", "cpu", "host", or an index into `devices()`.
        threads: The most CPU threads (default: all).
        memory: Working memory beyond the points and the result, such as "512M" (default "1G").
        verify: Recomputes this many cells by the reference method, and fails above the tolerance.

    Raises:
        UsageError: For an impossible or unknown option.
        InputError: For points that can't be used.
        DeviceError: For a named device that is absent or can't comply.
    """
    refuse_unknown(options, GriddingOptions.__annotations__)
    surface: dict[str, Any] = dict(options)
    raster = {name: surface.pop(name) for name in options if name in RasterOptions.__annotations__}
    if raster.get("like") is not None and not _has_crs(x, surface):
        surface["crs"] = grid_like(raster["like"]).crs
    return Interpolator(x, y, value, **surface).grid(**raster)


def predict(
    x: Any, y: Any = None, value: Any = None, *, at: Any, **options: Unpack[SurfaceOptions]
) -> Floats:
    """The values at given places.

        levels = idwgrid.predict(x, y, level, at=(well_x, well_y), neighbors=12)

    `at` is a tuple of x and y, an array of (x, y) rows, or a GeoDataFrame. The points and the other
    options are those of `grid`, and the result is that of `Interpolator.predict`.
    """
    if is_frame(at) and not _has_crs(x, dict(options)):
        options["crs"] = at.crs
    places = at if isinstance(at, tuple) and len(at) == 2 else (at,)
    return Interpolator(x, y, value, **options).predict(*places)


def _has_crs(points: Any, options: dict[str, Any]) -> bool:
    return options.get("crs") is not None or (is_frame(points) and points.crs is not None)
