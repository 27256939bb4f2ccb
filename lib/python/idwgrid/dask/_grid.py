"""A Dask DataFrame of points to a lazy raster."""

import math
from collections.abc import Sequence
from typing import Any

import dask.array
import dask.dataframe
import numpy as np
import xarray

from .. import _core
from .._checks import count, is_list, refusal, refuse_unknown
from .._crs import crs_from
from .._degrees import may_be_degrees, warn_of_degrees
from .._errors import InputError, UsageError
from .._grid import axes_of, core_grid, grid_from, grid_like
from .._options import LAYOUT, SURFACE, settings_from
from .._raster import cell_type
from .._xarray import georeferenced
from ._blocks import shuffled
from ._graph import raster
from ._survey import survey
from ._tasks import Job


def grid(
    points: Any, *, x: str = "x", y: str = "y", value: str | Sequence[str] = "z", **options: Any
) -> xarray.DataArray:
    """A lazy, chunked raster with the values that `idwgrid.grid` promises, and no seams.

    The call reads the points once, for their bounds and a sample. Computing the raster reads them
    again and shuffles them, so they must be the same both times.

    Args:
        points: A Dask DataFrame.
        x, y, value, weight: Names of its columns. A row without a value or a weight takes no part.
            A list of values gives a band for each.
        chunks: Cells on a side of a chunk (default 2048).
        task_points: About the most points that one task holds, at some 200 bytes each.
            Default: two million, or 100 times the root of their number if that is more.
        options: Those of `idwgrid.grid`, but for `window`, `verify`, power="auto", the sphere,
            `fixed`, `breaklines`, `line_spacing`, `thin`, `transform` and `covariate`.
            `sectors` and `barriers` need a radius or an ellipse, and `stats` and `min_points` need
            one of those or `neighbors`.
    """
    refuse_unknown(options, SURFACE | LAYOUT | {"dtype", "chunks", "task_points"})
    for name in ("thin", "transform", "covariate"):
        if options.get(name) is not None:
            raise UsageError(f"idwgrid.dask takes no {name}\nLeave it out, or use idwgrid.grid.")
    crs = crs_from(options.get("crs"))
    if crs is None and options.get("like") is not None:
        crs = grid_like(options["like"]).crs
    (settings,) = settings_from(options, crs)
    if settings.fits_power:
        raise UsageError("idwgrid.dask fits no power\nTry power='auto' on a part of the points.")
    _core.TileJob.check_divisible(settings)
    names: list[Any] = list(value) if is_list(value) else [value]
    if not names:
        raise refusal("value", value, "at least one column's name")
    one, titles = np.ones(1), [str(name) for name in names]
    bands = _core.Surface(one, one, titles, [one] * len(names), one, settings, "keep", []).bands
    dtype = cell_type(options.get("dtype"))
    chunk_side = count("chunks", options.get("chunks", 2048))

    # Each value has its own gaps, and so its own tiles.
    weight = options.get("weight")
    columns = [[x, y, name, *([] if weight is None else [weight])] for name in names]
    frames = [_only(points, own) for own in columns]
    surveys = [survey(frame, own) for frame, own in zip(frames, columns, strict=True)]
    lowest = np.min([found.lowest[:2] for found in surveys], axis=0)
    highest = np.max([found.highest[:2] for found in surveys], axis=0)
    if may_be_degrees(options, crs):
        for labelled in ((x, y), axes_of(options.get("like"))):
            ends = np.transpose([lowest, highest])
            if warn_of_degrees(labelled, ends[0], ends[1], "Project them"):
                break

    cells = grid_from(settings, options.get("like"), crs, [*lowest, *highest])
    arrays = []
    for frame, own, found in zip(frames, columns, surveys, strict=True):
        usual = max(2_000_000, 100 * math.isqrt(found.count))
        most_points = count("task_points", options.get("task_points", usual), 1000)
        summary = found.count, found.lowest.tolist(), found.highest.tolist()
        job = Job((settings, core_grid(cells), *summary), len(bands) // len(names), dtype)
        tiler = _core.Tiler(job.core(), found.sample, most_points)
        arrays.append(raster(job, shuffled(frame, own, tiler), tiler, cells.size, chunk_side))
    array = arrays[0]
    if len(arrays) > 1:
        statistics = [each[1:] for each in arrays if len(each) > 1]
        array = dask.array.concatenate([each[:1] for each in arrays] + statistics)
    return georeferenced(array if len(bands) > 1 or is_list(value) else array[0], cells, bands)


def _only(points: Any, columns: list[str]) -> Any:
    if not isinstance(points, dask.dataframe.DataFrame):
        raise refusal("points", type(points), "a Dask DataFrame")
    known = list(points.columns)
    for name in columns:
        if not isinstance(name, str | int) or name not in known:
            listed = ", ".join(map(repr, known))
            raise InputError(f"the points have no column {name!r}\nChoose from {listed}.")
    return points[list(dict.fromkeys(columns))]
