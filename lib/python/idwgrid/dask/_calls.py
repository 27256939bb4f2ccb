"""Gridding and predicting from a Dask DataFrame of points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray

from .. import _core
from .._arrays import Floats
from .._checks import count, refuse_unknown
from .._findings import check_places, has_unit
from .._grid import crs_lent_by, grid_from, window_in
from .._inputs import places_from
from .._options import RASTER, SURFACE
from .._points import is_frame
from .._raster import cell_type
from .._xarray import georeferenced
from ._graph import at_places, on_cells
from ._job import Job, crs_named


def grid(
    points: Any, *, x: str = "x", y: str = "y", value: str | Sequence[str] = "z", **options: Any
) -> xarray.DataArray:
    """A lazy, chunked raster with the values that `idwgrid.grid` promises, and no seams.

    The call reads the points for the checks, their bounds, a sample and any fit. Computing the
    raster reads them again and shuffles them, so they must be the same each time.

    Args:
        points: A Dask DataFrame.
        x, y, value, weight: Names of its columns. A row that lacks any of them takes no part.
            A list of values gives a band for each.
        covariate: A raster as `idwgrid.grid` takes it, or (a column's name, such a raster).
        chunks: Cells on a side of a chunk (default 2048).
        task_points: About the most points that one task holds, at some 200 bytes each.
            Default: two million, or 100 times the root of their number if that is more.
        options: Those of `idwgrid.grid`, but for a model under which a cell may need any one of
            the points, such as `sectors` without a `radius`.

    Returns:
        A DataArray. Its attributes hold any fitted `powers`, and a covariate's `gradients`.
    """
    refuse_unknown(options, SURFACE | RASTER | {"chunks", "task_points"})
    dtype, side = cell_type(options.get("dtype")), count("chunks", options.get("chunks", 2048))
    like, crs = options.get("like"), crs_named(points, options)
    if crs is None and like is not None:
        crs = crs_lent_by(like, options)
    purpose = {"sets_extent": like is None and options.get("extent") is None}
    if has_unit(options.get("cell")):
        purpose["measures_lengths"] = True
    job = Job(points, (x, y, value), options, crs, **purpose)
    shape = job.count, len(job.names)
    whole = grid_from(job.settings, like, job.settings, job.crs, job.bounds, shape)
    _core.check_near(job.settings, job.bounds, whole.extent, "the grid")
    window, cells = window_in(whole, options.get("window"))
    array, fitted = on_cells(job, whole, window, side, dtype)
    raster = georeferenced(array if job.has_axis else array[0], cells, job.bands)
    raster.attrs.update(fitted)
    return raster


def predict(
    points: Any,
    *,
    at: Any,
    x: str = "x",
    y: str = "y",
    value: str | Sequence[str] = "z",
    **options: Any,
) -> Floats:
    """The values at given places, which the call computes at once.

    `at` and the result are as in `idwgrid.predict`, and both are held by the client. The points and
    the other options are those of `idwgrid.dask.grid`.
    """
    refuse_unknown(options, SURFACE | {"task_points"})
    crs = crs_named(points, options)
    if crs is None and is_frame(at) and at.crs is not None:
        crs = at.crs.to_2d()
    job = Job(points, (x, y, value), options, crs)
    east, north = places_from(job.crs, *(at if isinstance(at, tuple) and len(at) == 2 else (at,)))
    check_places(job.settings, job.bounds, east, north, "the set of places")
    located = ~(np.isnan(east) | np.isnan(north))
    values = np.full((*east.shape, len(job.bands)), np.nan)
    if located.any():
        values[located] = at_places(job, np.stack([east[located], north[located]])).compute().T
    return values if job.has_axis else values[..., 0]
