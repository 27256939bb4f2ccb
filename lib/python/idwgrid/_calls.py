"""Gridding and predicting in one call."""

import os
from collections.abc import Sequence
from typing import Any, overload

from ._arrays import is_a
from ._checks import refuse_unknown
from ._inputs import crs_to_borrow, for_cells, names_of, own_crs
from ._interpolator import Interpolator
from ._loading import loaded
from ._options import RASTER, ROWS, SURFACE
from ._places import Places
from ._progress import with_progress
from ._raster import Raster
from ._series import series_from, stations_in
from ._xarray import cube_of, series_at, upright

_Path = str | os.PathLike[str]


@overload
def grid(*points: Any, band_by: Any, **options: Any) -> Any: ...
@overload
def grid(points: _Path | Sequence[_Path], /, *value: Any, **options: Any) -> Raster: ...
@overload
def grid(x: Any, y: Any, value: Any = None, **options: Any) -> Raster: ...
@overload
def grid(x: Any, *, value: Any, **options: Any) -> Raster: ...
@overload
def grid(*points: Any, **options: Any) -> Any: ...
@with_progress
def grid(*points: Any, **options: Any) -> Any:
    """Turns points into a raster, by inverse distance weighting or by kriging.

        idwgrid.grid("samples.csv", value="zinc", cell=40).save("zinc.tif")
        depths = idwgrid.grid(x, y, depth, cell=2).values

    By default a cell is the mean of the points selected for its centre, each weighing
    `weight * (distance**2 + smoothing**2) ** (-power / 2)`. `fit="kriging"` solves for the weights
    instead, and `stats="error"` adds each cell's standard error.

    A length is a number in the unit of the CRS, or a text such as "500m", "5km" or "3ft"; on the
    sphere it must be such a text. Words between commas, such as XMIN,YMIN,XMAX,YMAX, may be a
    tuple.

    Args:
        points: A path or a list of paths, to which the command's options for reading apply. Or a
            DataFrame, a GeoDataFrame of points or lines, an array of (x, y) rows, or the arrays x
            and y. The value may follow. Or a series: a DataArray or a Dataset over stations and
            times, with the coordinates x and y, or lon and lat.
        band_by: Makes a series of a DataFrame with a row for each reading: its column of dates.
        value: An array or a column's name; for several bands, a list of names, a dict, a DataFrame
            or an array of shape (points, bands). NaN, NA and masked values take no part.
            Default: the z of 3D points.
        weight: An array or a column's name. 0 drops a point.
        missing: A number that stands for no value, or a list of them. Plain codes such as -9999
            are left out anyway, with a warning, unless this is or includes "none".
        crs: What the points are in, over a GeoDataFrame's own word.
            Columns named as longitude and latitude are in EPSG:4326 by default.
        to_crs: Reprojects the points to this CRS, or with "utm" to their UTM zone.
        like: A raster whose grid and CRS to take: a path, a Grid, a Raster, a DataArray or a
            rasterio dataset.
        mask: Keeps only the cells in these polygons, on this raster's pixels that are neither 0
            nor nodata, or with "hull" among the points. Polygons also give the default extent.
        mask_layer: The mask's layer, in a file with several.
        progress: False hides the line that a terminal or a notebook shows during long work, and
            True shows it anywhere. A function is called with the share that is done.
        window: Computes only (column, row, columns, rows) of the grid.
        dtype: float64 (default) or float32.
        barriers: Lines or polygons that hide the points behind them.
        fixed: (shapes, value), such as (shore, 0), or a list of such pairs.
        breaklines: 3D lines whose heights the surface follows, and where its slope may change.
        flatten: Polygons to hold level: 3D ones at their own z, (polygons, level),
            (GeoDataFrame, column), or a list of those.
        covariate: A raster of what the values vary with, such as heights: a DataArray, a Raster
            or an open rasterio dataset, in any CRS. Or (heights, raster), with the points' own
            heights as an array or a column's name.
        {the table's options}

    Returns:
        A Raster; for a series, a DataArray with its times, name and attributes, and with the
        dimensions and coordinates of a DataArray given as `like`. A series with several values,
        `stats` or `exceed` is a Dataset.

    Raises:
        UsageError: For an impossible or unknown option.
        InputError: For points that can't be used.
        DeviceError: For a named device that is absent or can't comply.
    """
    x, y, value, options = loaded(points, options, for_grid=True)
    refuse_unknown(options, SURFACE | RASTER | {"band_by"})
    series = series_from(x, y, value, options)
    if series is None:
        options.pop("band_by", None)
        return _raster(x, y, value, options)
    raster = _raster(series.x, series.y, series.values, upright(series.options))
    fitted = {"variogram": raster.variogram} if raster.variogram else {}
    cells = raster.values.reshape(-1, *raster.grid.shape)
    return cube_of(series.readings, cells, raster.grid, raster.bands, options, fitted)


def _raster(x: Any, y: Any, value: Any, options: dict[str, Any]) -> Raster:
    surface = for_cells(options, own_crs(x), names_of(x, y))
    raster = {name: surface.pop(name) for name in options if name in RASTER}
    return Interpolator(x, y, value, **surface).grid(**raster)


grid.__doc__ = (grid.__doc__ or "").replace(
    "{the table's options}",
    "\n        ".join(
        f"{name}={row.value or True}: {row.help.replace('--', '')}"
        for name, row in ROWS.items()
        if (row.needs_no_file and name in SURFACE | RASTER) or name in ("duplicates", "verify")
    ),
)


@with_progress
def predict(*points: Any, at: Any, at_crs: Any = None, **options: Any) -> Any:
    """The values at given places.

        levels = idwgrid.predict(x, y, level, at=(well_x, well_y), neighbors=12)

    `at` is a path, a frame, a tuple of x and y, an array of (x, y) rows, or an xarray object with
    such coordinates. It is reprojected to the points' CRS from its own, or from `at_crs`. The
    points and the other options are those of `grid`.

    The result is that of `Interpolator.predict`. For a series, it is a DataArray or a Dataset over
    the places and the steps.
    """
    places, has_to_crs = places_from(at, at_crs, options), options.get("to_crs") is not None
    x, y, value, options = loaded(points, options)
    if series := series_from(x, y, value, options):
        x, y, value, options = series.x, series.y, series.values, series.options
    options.pop("band_by", None)
    if options.get("crs") is None and not has_to_crs and own_crs(x) is None:
        options["crs"] = crs_to_borrow(places.crs, names_of(x, y), options)
    surface = Interpolator(x, y, value, **options)
    surface._bring(places, has_to_crs)
    values = surface._at(places)
    if series is None:
        return values
    values = values.reshape(*places.located.shape, len(surface.bands))
    return series_at(series.readings, values, places, surface.crs, surface.bands, options)


def places_from(at: Any, crs: Any, options: dict[str, Any]) -> Places:
    names = {str(name).lower() for name in getattr(at, "variables", getattr(at, "coords", ()))}
    has_x = names & {"x", "easting", "lon", "longitude", "rlon"}
    if not (is_a(at, "xarray", "DataArray", "Dataset") and has_x):
        return Places(at, crs, options=options)
    import xarray

    found = {"crs": crs}
    x, y = stations_in(at, found)
    y, x = xarray.broadcast(y, x)
    return Places((x, y), found["crs"])
