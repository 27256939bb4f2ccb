"""Gridding and predicting from a Dask DataFrame of points."""

from collections.abc import Mapping
from typing import Any

import dask.dataframe
import numpy as np

from .. import _core
from .._calls import places_from
from .._checks import count, is_list, refusal, refuse_unknown
from .._columns import coordinate_names, value_names
from .._findings import has_unit
from .._grid import grid_from, window_in
from .._inputs import crs_to_borrow, for_cells
from .._loading import with_shapes_read
from .._mask import Mask
from .._options import RASTER, SURFACE
from .._raster import cell_type
from .._xarray import cube_of, georeferenced, series_at, upright
from ._graph import at_places, on_cells
from ._job import Job, crs_named
from ._series import widened


def grid(points: Any, *, x: Any = None, y: Any = None, value: Any = None, **options: Any) -> Any:
    """A lazy, chunked raster with the values that `idwgrid.grid` promises, and no seams.

    The call reads the points for the checks, their bounds, a sample and any fit. Computing the
    raster reads them again and shuffles them, so they must be the same each time.

    Args:
        points: A Dask DataFrame.
        x, y, value, weight: Names of its columns. A row that lacks any of them takes no part.
            A list of values gives a band for each.
        band_by: Makes a series of a table with a row for each reading: its column of dates.
        covariate: A raster as `idwgrid.grid` takes it, or (a column's name, such a raster).
        chunks: Cells on a side of a chunk (default 2048).
        task_points: About the most points that one task holds, at some 200 bytes each.
            Default: two million, or 100 times the root of their number if that is more.
        options: Those of `idwgrid.grid`, but for a model under which a cell may need any one of
            the points, such as `sectors` without a `radius`.

    Returns:
        A DataArray, or for a series what `idwgrid.grid` returns. Its attributes hold any fitted
        `powers`, a covariate's `gradients`, and any `variogram`.
    """
    refuse_unknown(options, SURFACE | RASTER | {"band_by", "chunks", "task_points"})
    x, y, value, options = _loaded(points, x, y, value, options)
    dtype, side = cell_type(options.get("dtype")), count("chunks", options.get("chunks", 2048))
    given, mask = dict(options), Mask(options)
    if options.get("band_by") is not None:
        options = upright(options)
    options = for_cells(options, crs_named(points, options), [x, y])
    crs, like = crs_named(points, options), options.get("like")
    points, value, series, quantity = _as_columns(points, x, y, value, options)
    purpose = {"sets_extent": mask.leaves_extent_to_points}
    if has_unit(options.get("cell")):
        purpose["measures_lengths"] = True
    job = Job(points, (x, y, value), options, crs, quantity, **purpose)
    shape = job.count, len(job.names)
    whole = grid_from(
        job.settings,
        like,
        job.settings,
        job.crs,
        job.bounds,
        shape,
        mask.covered(job.site, job.settings),
    )
    _core.check_near(job.settings, job.bounds, whole.extent, "the grid")
    window, cells = window_in(whole, options.get("window"))
    shapes = mask.on(whole, job.site, job.settings, job.hull)
    array, fitted = on_cells(job, whole, window, side, dtype, shapes)
    if series is not None:
        return cube_of(series, array, cells, job.bands, given, fitted)
    raster = georeferenced(array if job.has_axis else array[0], cells, job.bands)
    raster.attrs.update(fitted)
    return raster


def _as_columns(
    points: Any, x: str, y: str, value: Any, options: dict[str, Any]
) -> tuple[Any, Any, Any, str]:
    """The points, their columns of values, any series, and what all its steps hold. It takes
    `band_by` out of the options."""
    if options.get("band_by") is None:
        options.pop("band_by", None)
        return points, value, None, ""
    found = *widened(points, x, y, value, options), "" if is_list(value) else str(value)
    del options["band_by"]
    return found


def predict(
    points: Any,
    *,
    at: Any,
    at_crs: Any = None,
    x: Any = None,
    y: Any = None,
    value: Any = None,
    **options: Any,
) -> Any:
    """The values at given places, which the call computes at once.

    `at` and the result are as in `idwgrid.predict`, and both are held by the client. The points and
    the other options are those of `idwgrid.dask.grid`.
    """
    places = places_from(at, at_crs, options)
    refuse_unknown(options, SURFACE - {"keep"} | {"band_by", "task_points"})
    x, y, value, options = _loaded(points, x, y, value, options)
    crs = crs_named(points, options)
    has_to_crs = options.get("to_crs") is not None
    if crs is None and not has_to_crs:
        crs = crs_to_borrow(places.crs, [x, y], options)
    points, value, series, quantity = _as_columns(points, x, y, value, options)
    job = Job(points, (x, y, value), options, crs, quantity)
    places.move_to(job.site, has_to_crs)
    places.check_near(job.settings, job.bounds)
    found = np.empty((len(job.bands), 0))
    if len(places.x) > 0:
        found = at_places(job, np.stack([places.x, places.y])).compute()
    if series is not None:
        return series_at(series, places.shaped(found, True), places, job.crs, job.bands, options)
    return places.shaped(found, job.has_axis)


def _loaded(
    points: Any, x: Any, y: Any, value: Any, options: Mapping[str, Any]
) -> tuple[Any, Any, Any, dict[str, Any]]:
    """The labels of x, y and the values, and the options with any files of lines read.

    Columns named x, y and z are the default. Otherwise they are found as the command finds them.
    """
    if not isinstance(points, dask.dataframe.DataFrame):
        raise refusal("points", type(points), "a Dask DataFrame")
    given = {"x": x, "y": y, "value": value}
    for name, usual in zip(given, "xyz", strict=True):
        if given[name] is None and usual in points.columns:
            given[name] = usual
    x, y = coordinate_names(points._meta, given)
    # A default value is checked by its first numbers.
    sample = points.partitions[0].compute() if given["value"] is None else points._meta
    names = value_names(sample, None, {**options, **given})
    value = names if is_list(value) or len(names) > 1 else names[0]
    return x, y, value, with_shapes_read(options)
