"""A Dask DataFrame of points to a lazy raster."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import dask.array
import dask.dataframe
import numpy as np
import xarray
from pyproj import CRS

from .. import _core
from .._checks import count, is_list, refusal, refuse_unknown
from .._crs import crs_from
from .._errors import InputError, UsageError
from .._findings import facts_from, has_unit
from .._grid import core_grid, crs_lent_by, grid_from
from .._options import LAYOUT, SURFACE, settings_from
from .._points import Bands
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

    The call reads the points for the checks, their bounds and a sample. Computing the raster reads
    them again and shuffles them, so they must be the same each time.

    Args:
        points: A Dask DataFrame.
        x, y, value, weight: Names of its columns. A row that lacks any of them takes no part.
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
        if options.get(name) is not None and str(options[name]) != "none":
            raise UsageError(f"idwgrid.dask takes no {name}\nLeave it out, or use idwgrid.grid.")
    names: list[Any] = list(value) if is_list(value) else [value]
    if not names:
        raise refusal("value", value, "at least one column's name")
    titles, weight = [str(name) for name in names], options.get("weight")
    # Each value has its own gaps, and so its own tiles.
    columns = [[x, y, name, *([] if weight is None else [weight])] for name in names]
    frames = [_only(points, own) for own in columns]
    attrs = points._meta.attrs
    crs = _crs_of(attrs, titles, options)
    settings = _settings(options, crs, attrs, titles)
    one = np.ones(1)
    bands = _core.Surface(one, one, titles, [one] * len(names), one, settings, "keep", []).bands
    dtype = cell_type(options.get("dtype"))
    chunk_side = count("chunks", options.get("chunks", 2048))

    facts = facts_from(
        options,
        crs,
        x=str(x),
        y=str(y),
        weight=str(weight or ""),
        values=titles,
        repeats_by_nature=attrs.get("is_cloud", False),
        is_cloud=attrs.get("is_cloud", False),
        sets_extent=options.get("extent") is None and options.get("like") is None,
    )
    if has_unit(options.get("cell")):
        facts = replace(facts, measures_lengths=True)
    every = _only(points, [name for own in columns for name in own])
    findings, surveys = survey(every, columns, facts, options.get("crs") is None)
    if findings.in_degrees:
        crs = crs_from("EPSG:4326")
        settings = _settings(options, crs, attrs, titles)
    lowest = np.min([found.lowest[:2] for found in surveys], axis=0)
    highest = np.max([found.highest[:2] for found in surveys], axis=0)
    bounds, shape = [*lowest, *highest], (max(found.count for found in surveys), len(names))
    cells = grid_from(settings, options.get("like"), settings, crs, bounds, shape)
    _core.check_near(settings, bounds, cells.extent, "the grid")

    arrays = []
    for band, (frame, own, found) in enumerate(zip(frames, columns, surveys, strict=True)):
        usual = max(2_000_000, 100 * math.isqrt(found.count))
        most_points = count("task_points", options.get("task_points", usual), 1000)
        summary = found.count, found.lowest.tolist(), found.highest.tolist()
        job = Job((settings, core_grid(cells), *summary), len(bands) // len(names), dtype)
        tiler = _core.Tiler(job.core(), found.sample, most_points)
        blocks = shuffled(frame, own, findings.mends.of_band(band), tiler)
        arrays.append(raster(job, blocks, tiler, cells.size, chunk_side))
    array = arrays[0]
    if len(arrays) > 1:
        statistics = [each[1:] for each in arrays if len(each) > 1]
        array = dask.array.concatenate([each[:1] for each in arrays] + statistics)
    return georeferenced(array if len(bands) > 1 or is_list(value) else array[0], cells, bands)


def _crs_of(attrs: Mapping[str, Any], titles: list[str], options: Mapping[str, Any]) -> CRS | None:
    """From the options, from `read_las`, or from a template."""
    crs = crs_from(attrs.get("crs") if options.get("crs") is None else options["crs"])
    if crs is None and options.get("like") is not None:
        return crs_lent_by(options["like"], options)
    return Bands(titles, [], False).crs_among(crs, if_unnamed=True)


def _settings(
    options: Mapping[str, Any], crs: CRS | None, attrs: Mapping[str, Any], titles: list[str]
) -> _core.Settings:
    is_ground = attrs.get("is_ground", False) and titles == ["z"]
    has_cloud = attrs.get("is_cloud", False)
    (settings,) = settings_from(options, crs, has_cloud=has_cloud, is_ground=is_ground)
    if settings.fits_power:
        raise UsageError("idwgrid.dask fits no power\nTry power='auto' on a part of the points.")
    _core.TileJob.check_divisible(settings)
    return settings


def _only(points: Any, columns: list[str]) -> Any:
    if not isinstance(points, dask.dataframe.DataFrame):
        raise refusal("points", type(points), "a Dask DataFrame")
    known = list(points.columns)
    for name in columns:
        if not isinstance(name, str | int) or name not in known:
            listed = ", ".join(map(repr, known))
            raise InputError(f"the points have no column {name!r}\nChoose from {listed}.")
    return points[list(dict.fromkeys(columns))]
