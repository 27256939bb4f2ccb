"""The grids of a series as one DataArray, laid out as its template is."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._arrays import is_a
from ._grid import axes_of, is_grid_mapping
from ._raster import Raster
from ._series import Series
from ._xarray import georeferenced

if TYPE_CHECKING:
    import xarray

# These describe how the readings were stored or placed, and not what they measure.
_OF_THE_STATIONS = {"coordinates", "grid_mapping", "_FillValue", "missing_value", "actual_range"}


def turning(like: Any) -> dict[Any, slice]:
    """What reverses those of a template's axes that run west or north, and so also undoes that."""
    return {
        axis.name: slice(None, None, -1)
        for axis, rises in zip(axes_of(like), (True, False), strict=False)
        if axis.size > 1 and bool(axis[0] < axis[-1]) != rises
    }


def cube_of(series: Series, raster: Raster, like: Any) -> xarray.DataArray:
    """`like` is the template as given. The cells aren't copied."""
    import xarray

    readings = series.readings
    station, *steps = readings.dims
    plain = georeferenced(raster.values[0], raster.grid, ())
    cube = xarray.DataArray(
        raster.values.reshape(*readings.shape[1:], *raster.grid.shape),
        coords=plain.coords,
        dims=(*steps, "y", "x"),
        attrs={key: text for key, text in readings.attrs.items() if key not in _OF_THE_STATIONS},
    )
    cube.name = readings.name
    cube = cube.assign_coords(
        {
            name: coordinate.variable
            for name, coordinate in readings.coords.items()
            if station not in coordinate.dims and not is_grid_mapping(coordinate)
        }
    )
    mapping = "spatial_ref"
    if axes := axes_of(like):
        x, y = (axis.name for axis in axes)
        cube = cube.rename({old: new for old, new in (("x", x), ("y", y)) if old != new})
        if turned := turning(like):
            cube = cube.isel(turned)
            del cube[mapping].attrs["GeoTransform"]
        own = {n: c.variable for n, c in like.coords.items() if c.dims and {*c.dims} <= {x, y}}
        for name, coordinate in like.coords.items():
            if {"crs_wkt", "grid_mapping_name"} & set(coordinate.attrs):
                cube, mapping = cube.drop_vars(mapping, errors="ignore"), name
                own[name] = coordinate.variable
        order = like.dims if is_a(like, "xarray", "DataArray") else (y, x)
        cube = cube.assign_coords(own).transpose(..., *(d for d in order if d in cube.dims))
    cube.encoding["grid_mapping"] = mapping
    return cube
