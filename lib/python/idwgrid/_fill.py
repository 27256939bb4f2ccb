"""Fills the holes of a raster, and patches points in. The core does so as for the command."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, floats, is_a, is_path
from ._cells import Cells, cells_from, is_raster, north_up, quantities_in
from ._checks import count, number, refusal, refuse_unknown
from ._crs import heights_of
from ._errors import InputError, UsageError, warn
from ._grid import Grid, axes_of, grid_like, opened
from ._inputs import for_cells, names_of, own_crs
from ._interpolator import Interpolator
from ._loading import loaded
from ._options import READING, settings_from
from ._points import Points
from ._progress import with_progress
from ._raster import Plan, Raster

_MODEL = {"fit", "variogram", "power", "neighbors", "smoothing", "radius", "max_gap", "anisotropy"}
_MODEL |= {"clamp", "distance", "tolerance", "method", "device", "threads", "memory"}
_OF_POINTS = READING - {"to_crs", "band_by", "value"} | {"line_spacing", "blend"}


@with_progress
def fill(raster: Any, points: Any = None, value: Any = None, **options: Any) -> Any:
    """Gives values to the cells that have none, by kriging. Every other cell keeps its bits.

        whole = idwgrid.fill(dem)
        idwgrid.fill("dem.tif", spots, value="elev").save("updated.tif")

    Args:
        raster: An array, whose last two axes are rows and columns, with NaN or a mask for its
            holes. Or a DataArray, a Raster, an open rasterio dataset or a path.
        points, value: A new survey, as `idwgrid.grid` takes it in two arguments, with a value for
            each band. Its surface replaces the cells in its hull before the holes are filled.
        holes: "inner" (default) fills those that values surround, "all" also those that reach the
            edge, and "none" only patches the points in.
        nodata: What marks the holes, in a raster that doesn't say.
        like: The grid of a bare array. Without it, the cells are squares of side 1.
        blend: How many cells inside their hull the points are bent to meet the raster.
        options: `fit`, `variogram`, `power`, `neighbors`, `smoothing`, `radius`, `max_gap`,
            `anisotropy`, `clamp`, `distance`, `progress` and those for the engine and the points.

    Returns:
        A copy, of the same kind and type as `raster`. For a path or a dataset, a Raster.
    """
    refuse_unknown(options, _MODEL | _OF_POINTS | {"holes", "nodata", "like"})
    options = {"fit": "kriging"} | {name: o for name, o in options.items() if o is not None}
    if (holes := options.pop("holes", "inner")) not in ("inner", "all", "none"):
        raise refusal("holes", holes, "'inner', 'all' or 'none'")
    if points is None and (names := [*_OF_POINTS & set(options), *["value"] * (value is not None)]):
        raise UsageError(
            f"{names[0]} is for points to patch in, and none were given\nLeave it out."
        )
    if points is None and holes == "none":
        raise UsageError("holes='none' leaves nothing to do without points to patch in")

    if (
        is_a(raster, "xarray", "DataArray")
        and not raster.indexes.keys() & {*raster.dims[-2:]}
        and not axes_of(raster)
    ):
        stored = np.ma.masked_where(np.isnan(floats("the raster", raster)), raster.to_numpy())
        return raster.copy(data=fill(stored, points, value, holes=holes, **options).data)
    result, cells = _copied(raster, options.pop("like", None))
    if (nodata := options.pop("nodata", None)) is not None:
        is_empty = cells.is_empty | (cells.stored == number("nodata", nodata))
        cells = replace(cells, is_empty=is_empty, nodata=nodata)
    if cells.nodata is None:
        for band, is_empty in zip(cells.stored, cells.is_empty, strict=True):
            _core.refuse_undeclared_nodata(float(band[~is_empty].min(initial=0)))
    plan = _patch(cells, points, value, options) if points is not None else None
    if holes != "none":
        (settings,) = settings_from({name: options.get(name) for name in _MODEL}, cells.crs)
        values = cells.values()
        plan = _core.fill_holes(values, cells.transform, settings, holes == "all") or plan
        _store(cells, values, cells.is_empty.copy())
    return _returned(result, cells, plan)


def _copied(raster: Any, like: Any) -> tuple[Any, Cells]:
    """What is to be returned, or the Grid for it, and the cells, which may be changed."""
    if is_path(raster) or is_raster(raster):
        if like is not None:
            raise UsageError("like is for a bare array, and this raster has a grid\nLeave it out.")
        if is_a(raster, "xarray", "DataArray"):
            result = raster.copy(data=np.array(raster))
            cells = cells_from(result, "the raster")
        elif isinstance(raster, Raster):
            result = replace(raster, values=raster.values.copy())
            cells = cells_from(result, "the raster")
        else:
            with opened(raster, "the raster") as dataset:
                result, cells = grid_like(dataset, "the raster"), quantities_in(dataset)
    elif is_a(raster, "xarray", "Dataset"):
        raise UsageError(
            "fill takes one variable of a Dataset\nFor all, use dataset.map(idwgrid.fill)."
        )
    else:
        result = np.array(raster, subok=True, order="C")
        if result.ndim < 2 or result.size == 0 or result.dtype.kind not in "iuf":
            raise refusal("raster", type(raster), "rows and columns of numbers, or a raster")
        rows, columns = result.shape[-2:]
        grid = Grid(0, rows, (1, 1), (columns, rows)) if like is None else grid_like(like)
        if grid.shape != (rows, columns):
            raise UsageError(f"like has the shape {grid.shape}, and the array {result.shape}")
        stored = np.asarray(result).reshape(-1, rows, columns)
        is_empty = np.ma.getmaskarray(result).reshape(stored.shape) | ~np.isfinite(stored)
        cells = Cells(stored, is_empty, grid.transform, grid.crs)
    if cells.stored.dtype.kind not in "iuf":
        raise InputError(f"the raster holds {cells.stored.dtype}, not real numbers\nConvert it.")
    return result, cells


def _patch(cells: Cells, points: Any, value: Any, options: dict[str, Any]) -> Any:
    blend = count("blend", options.pop("blend"), 0) if "blend" in options else None
    width, _, west, _, step, north = cells.transform
    bands, rows, columns = cells.stored.shape
    grid = Grid(west, north, (width, -step), (columns, rows), cells.crs)
    has_offset = "value_offset" in options
    x, y, value, options = loaded([points], options | {"value": value, "like": grid}, for_grid=True)
    options = for_cells(options, own_crs(x), names_of(x, y))
    del options["like"]
    if cells.crs is not None and heights_of(cells.crs).metres:
        options["to_crs"] = cells.crs
        # Points from files are past being converted. An offset is the user's own shift.
        if isinstance(x, Points) and x.survey and not has_offset:
            one = x.survey.heights.converted(
                x.x[:1], x.y[:1], np.ones(1), cells.crs.to_wkt(), "the raster"
            )
            if one is not None and not np.isclose(one[0], 1):
                raise InputError(
                    f"the raster has its heights in {cells.crs.name}, and the points don't\n"
                    "Convert them with value_scale and value_offset."
                )
    surface = Interpolator(x, y, value, **options)
    if len(surface.bands) != bands:
        raise InputError(
            f"the raster has {bands} bands, and the points have {len(surface.bands)} values\n"
            "Give value one for each band, in their order."
        )
    before = cells.values()
    values = before.copy()
    plan = _core.patch_in(values, cells.transform, surface._pipeline, blend)
    _store(cells, values, values != before, is_survey=True)
    return plan


def _store(cells: Cells, values: Floats, where: Any, is_survey: bool = False) -> None:
    """Rounds to the raster's type, away from its nodata value. It may limit only estimates."""
    where &= ~np.isnan(values)
    wanted, dtype = ((values - cells.offset) / cells.scale)[where], cells.stored.dtype
    limits: Any = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    held = np.clip(wanted, limits.min, limits.max)
    if beyond := np.count_nonzero(np.abs(wanted - held) > 0.5):
        if is_survey:
            raise InputError(
                f"{dtype} can't hold {beyond} new values\n"
                "Convert the raster to a wider type, or limit them with clamp."
            )
        warn(f"{beyond} new values lie beyond the range of {dtype}, and got the nearest that fits")
    stored = held if dtype.kind == "f" else np.trunc(held + np.copysign(0.5, held))
    if cells.nodata is not None:
        nodata = float(np.ravel(cells.nodata)[0])
        step = max(abs(nodata) * 1e-6, 1.2e-38) if dtype.kind == "f" else 1
        goes_up = (nodata - step < limits.min) | ((held >= nodata) & (nodata + step <= limits.max))
        beside = nodata + np.where(goes_up, step, -step)
        stored = np.where(np.abs(stored - nodata) < step, beside, stored)
    cells.stored[where], cells.is_empty[where] = stored, False


def _returned(result: Any, cells: Cells, plan: Any) -> Any:
    if isinstance(result, Grid):
        values = cells.values()
        ran = Plan(*plan or ("none", "host", True, ""))
        return Raster(values if len(values) > 1 else values[0], result, cells.names, (), ran)
    if is_a(result, "xarray", "DataArray"):
        view = north_up(result, "the raster").to_numpy()
        view[...] = cells.stored.reshape(view.shape)
        # rioxarray reads a file's statistics into these, and would write them again.
        result.attrs = {k: a for k, a in result.attrs.items() if not k.startswith("STATISTICS_")}
    elif np.ma.isMaskedArray(result):
        result.mask = cells.is_empty.reshape(result.shape)
    return result
