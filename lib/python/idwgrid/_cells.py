"""The cells of a user's raster: a file, a rasterio dataset, a DataArray or a Raster."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats, floats, is_a
from ._crs import crs_from
from ._errors import InputError, UsageError
from ._grid import axes_of, crs_of_dataset, grid_like, has_degree_axes, opened, turning
from ._raster import Raster

if TYPE_CHECKING:
    from pyproj import CRS


@dataclass(frozen=True, eq=False)
class Cells:
    stored: NDArray[Any]
    """(bands, rows, columns), in the raster's own type. It may share the raster's memory."""
    is_empty: NDArray[np.bool_]
    transform: tuple[float, ...]
    """In the order of `Grid.transform`."""
    crs: CRS | None = None
    nodata: float | None = None
    names: tuple[str, ...] = ()
    scale: Any = 1.0
    """A number, or an array that has one for each band. So is `offset`."""
    offset: Any = 0.0

    def values(self) -> Floats:
        """A copy, with NaN for no value."""
        values = np.array(self.stored, np.float64, order="C") * self.scale + self.offset
        values[self.is_empty] = np.nan
        return np.asarray(values)


def is_raster(given: Any) -> bool:
    """A path may also be one."""
    is_dataset = all(hasattr(given, name) for name in ("read", "transform", "scales", "crs"))
    return is_dataset or isinstance(given, Raster) or is_a(given, "xarray", "DataArray")


def north_up(array: Any, name: str) -> Any:
    """A view of a DataArray, with its rows and columns last."""
    if not (axes := axes_of(array)):
        raise UsageError(f"{name} has no coordinates x and y\nRename its dimensions.")
    return array.isel(turning(array)).transpose(..., axes[1].name, axes[0].name)


def cells_from(given: Any, name: str) -> Cells:
    """`name` is for messages."""
    if isinstance(given, Raster):
        grid, stored = given.grid, given.values.reshape(-1, *given.grid.shape)
        return Cells(stored, ~np.isfinite(stored), grid.transform, grid.crs, names=given.bands)
    if is_a(given, "xarray", "DataArray"):
        return _of_array(north_up(given, name), name)
    with opened(given, name) as dataset:
        return _of_dataset(dataset)


def quantities_in(dataset: Any) -> Cells:
    """Of a rasterio dataset whose cells are to be interpolated."""
    if any(kind.name == "palette" for kind in dataset.colorinterp):
        raise InputError(
            f"{dataset.name} has a palette, so its cells are classes or colours, which can't be "
            "interpolated\nIf they are quantities after all, give their array."
        )
    if "complex" in dataset.dtypes[0]:
        raise InputError(f"{dataset.name} holds complex numbers, which can't be interpolated")
    return _of_dataset(dataset)


def first_band(given: Any, name: str) -> Cells:
    """As `cells_from`, where only one band counts. A DataArray must have no others."""
    cells = cells_from(given, name)
    if len(cells.stored) > 1 and is_a(given, "xarray", "DataArray"):
        raise UsageError(f"{name} has the shape {given.shape}\nSelect one band, as isel does.")
    return cells


def _of_array(array: Any, name: str) -> Cells:
    grid, attrs = grid_like(array, name), array.attrs
    shape = -1, *grid.shape
    # rioxarray leaves these among the attributes where it opens a file without mask_and_scale.
    return Cells(
        array.to_numpy().reshape(shape),
        ~np.isfinite(floats(name, array)).reshape(shape),
        grid.transform,
        grid.crs or crs_from("EPSG:4326" if has_degree_axes(array) else None),
        attrs.get("_FillValue", attrs.get("missing_value", array.encoding.get("_FillValue"))),
        scale=attrs.get("scale_factor", 1.0),
        offset=attrs.get("add_offset", 0.0),
    )


def _of_dataset(dataset: Any) -> Cells:
    bands = [i for i, kind in enumerate(dataset.colorinterp) if kind.name != "alpha"]
    try:
        masked = dataset.read([i + 1 for i in bands], masked=True)
    except OSError as error:
        raise InputError(f"{dataset.name} is damaged: {error.__cause__ or error}") from error
    stored = masked.data
    # GDAL's mask passes over the nodata value where the raster has a mask of its own too.
    is_empty = np.ma.getmaskarray(masked) | ~np.isfinite(stored) | (stored == dataset.nodata)
    names = [dataset.descriptions[i] or (f"band_{i + 1}" if bands[1:] else "z") for i in bands]
    scale, offset = np.array([dataset.scales, dataset.offsets])[:, bands, None, None]
    place = tuple(dataset.transform[:6]), crs_of_dataset(dataset)
    return Cells(stored, is_empty, *place, dataset.nodata, tuple(names), scale, offset)
