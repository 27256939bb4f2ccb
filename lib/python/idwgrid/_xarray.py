"""Arrays, NumPy's or Dask's, as DataArrays that follow CF's and GDAL's conventions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._grid import Grid, centres_of

if TYPE_CHECKING:
    import xarray


def georeferenced(values: Any, grid: Grid, bands: Sequence[str]) -> xarray.DataArray:
    """`values` has the shape (rows, columns) or (bands, rows, columns), and isn't copied."""
    import xarray

    # Coordinates alone can't give the cell size of a single row or column.
    width, _, west, _, step, north = (float(term) for term in grid.transform)
    mapping: dict[str, Any] = {"GeoTransform": f"{west!r} {width!r} 0.0 {north!r} 0.0 {step!r}"}
    axes: dict[str, Any] = {}
    if grid.crs is not None:
        mapping |= grid.crs.to_cf()
        mapping["spatial_ref"] = mapping["crs_wkt"]
        axes = {axis.get("axis", ""): axis for axis in grid.crs.cs_to_cf()}
    coords: dict[str, Any] = {
        "y": ("y", centres_of(grid, 1), axes.get("Y")),
        "x": ("x", centres_of(grid, 0), axes.get("X")),
        "spatial_ref": ((), 0, mapping),
    }
    if values.ndim == 3:
        coords["band"] = np.array(bands, dtype=object)
    # rioxarray refuses to write a selection of bands whose long_name still lists them all.
    name = bands[0] if len(bands) == 1 else None
    array = xarray.DataArray(
        values,
        coords=coords,
        dims=("band", "y", "x")[-values.ndim :],
        attrs={"_FillValue": values.dtype.type(np.nan)} | ({"long_name": name} if name else {}),
    )
    array.name = name
    array.encoding["grid_mapping"] = "spatial_ref"
    return array
