"""Results, in NumPy's or Dask's arrays, as xarray objects that follow CF and GDAL."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Floats, is_a
from ._errors import UsageError
from ._grid import Grid, axes_of, centres_of, is_grid_mapping, turning

if TYPE_CHECKING:
    import xarray
    from pyproj import CRS

    from ._places import Places


def georeferenced(values: Any, grid: Grid, bands: Sequence[str]) -> xarray.DataArray:
    """`values` has the shape (rows, columns) or (bands, rows, columns), and isn't copied."""
    import xarray

    # Coordinates alone can't give the cell size of a single row or column.
    width, _, west, _, step, north = (float(term) for term in grid.transform)
    mapping, x, y = axis_attributes(grid.crs)
    mapping["GeoTransform"] = f"{west!r} {width!r} 0.0 {north!r} 0.0 {step!r}"
    coords: dict[str, Any] = {
        "y": ("y", centres_of(grid, 1), y),
        "x": ("x", centres_of(grid, 0), x),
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
    array.name = name and storable_name(name)
    array.encoding["grid_mapping"] = "spatial_ref"
    return array


def axis_attributes(crs: CRS | None) -> tuple[dict[str, Any], ...]:
    """Those of the grid mapping, of x and of y."""
    if crs is None:
        return {}, {}, {}
    mapping, axes = crs.to_cf(), {axis.get("axis", ""): axis for axis in crs.cs_to_cf()}
    return mapping | {"spatial_ref": mapping["crs_wkt"]}, axes.get("X", {}), axes.get("Y", {})


def storable_name(name: Any) -> str:
    """With an underscore for each character that netCDF or Zarr refuses where it stands."""
    return re.sub(r"^\W|[/\\\x00-\x1f]|\s$", "_", str(name)) or "_"


def storable_attributes(attrs: Mapping[Any, Any]) -> dict[str, Any]:
    """netCDF and Zarr take only text, numbers and lists of numbers."""

    def stored(given: Any) -> Any:
        if isinstance(given, bool | np.bool_):
            return int(given)
        parts = given if isinstance(given, list | tuple | np.ndarray) else [given]
        are_numbers = all(
            isinstance(part, numbers.Real) and not isinstance(part, bool) for part in parts
        )
        return given if are_numbers else str(given)

    return {storable_name(key): stored(each) for key, each in attrs.items() if each is not None}


def storable(coordinate: Any) -> xarray.Variable:
    """In NumPy's own types, with times in UTC, and without a word on how its old file held it."""
    import xarray

    values = coordinate.to_numpy()
    if values.dtype.kind in "OUT":
        values = plain_values(values.ravel()).reshape(values.shape)
    elif getattr(coordinate.dtype, "tz", None):
        values = coordinate.to_index().tz_convert(None).to_numpy()
    attrs = storable_attributes({k: a for k, a in coordinate.attrs.items() if k != "bounds"})
    return xarray.Variable(tuple(map(storable_name, coordinate.dims)), values, attrs)


def plain_values(objects: Any) -> Any:
    """An array of Python's objects as dates, numbers or text."""
    import pandas as pd

    kind = pd.api.types.infer_dtype(objects)
    if kind == "period":
        return pd.PeriodIndex(objects).to_timestamp().to_numpy()
    if kind in ("date", "datetime", "datetime64"):
        return pd.to_datetime(objects, utc=True).tz_convert(None).as_unit("ns").to_numpy()
    if kind in ("integer", "floating", "mixed-integer-float", "decimal", "boolean"):
        return pd.to_numeric(objects)
    if kind == "timedelta":
        return pd.to_timedelta(objects).to_numpy()
    # xarray stores the dates of cftime, for calendars such as that of 360 days.
    return np.array([each if hasattr(each, "calendar") else str(each) for each in objects], object)


# These describe how the readings were stored or placed, and not what they measure.
_OF_THE_STATIONS = {"coordinates", "grid_mapping", "crs", "ancillary_variables"}
_OF_THE_STATIONS |= {"_FillValue", "missing_value", "actual_range"}


def upright(options: Mapping[str, Any]) -> dict[str, Any]:
    """A series' options, with any template turned north-up."""
    if options.get("window") is not None:
        raise UsageError("a series takes no window\nGive that part of the grid as like or extent.")
    turned = turning(options.get("like"))
    return dict(options) | ({"like": options["like"].isel(turned)} if turned else {})


def cube_of(
    readings: Any,
    cells: Any,
    grid: Grid,
    bands: Sequence[str],
    options: Mapping[str, Any],
    fitted: Mapping[str, Any],
) -> Any:
    """`readings` are those of a Series. `cells`, which may be a Dask array, has the `bands`, and
    isn't copied. `options` have the template as given."""
    like: Any = options.get("like")
    plain = georeferenced(cells[0], grid, ())
    axes = axes_of(like)
    x, y = [axis.name for axis in axes] or _axis_names(grid.crs)
    plain = plain.rename({old: new for old, new in (("x", x), ("y", y)) if old != new})

    def variable(own: Any, steps: Any) -> Any:
        cube = _over(steps, own, plain, "spatial_ref")
        if not axes:
            return cube
        mapping = "spatial_ref"
        if turned := turning(like):
            cube = cube.isel(turned)
            del cube[mapping].attrs["GeoTransform"]
        coords = {n: storable(c) for n, c in like.coords.items() if c.dims and {*c.dims} <= {x, y}}
        for name, coordinate in like.coords.items():
            if {"crs_wkt", "grid_mapping_name"} & set(coordinate.attrs):
                cube, mapping = cube.drop_vars(mapping, errors="ignore"), name
                coords[name] = storable(coordinate)
        order = like.dims if is_a(like, "xarray", "DataArray") else (y, x)
        cube = cube.assign_coords(coords).transpose(..., *(d for d in order if d in (x, y)))
        cube.encoding["grid_mapping"] = mapping
        return cube

    return _variables(readings, cells, bands, options, fitted, variable)


def series_at(
    readings: Any,
    values: Floats,
    places: Places,
    crs: CRS | None,
    bands: Sequence[str],
    options: Mapping[str, Any],
) -> Any:
    """`values` has the places' shape, and then the `bands`. The result is a series of its own."""
    import xarray

    shape, labels = places.located.shape, places.labels
    if is_a(labels, "xarray", "DataArray"):
        dims, coords = (
            labels.dims,
            {n: storable(c) for n, c in labels.coords.items() if n in labels.dims},
        )
    else:
        dims = ("place",) if len(shape) == 1 else tuple(f"place_{i}" for i in range(len(shape)))
        index = (
            getattr(labels, "index", None)
            if is_a(labels, "pandas", "DataFrame", "Series")
            else None
        )
        coords = (
            {}
            if index is None
            else {"place": storable(xarray.Variable("place", index.to_flat_index()))}
        )
    mapping, *axes = axis_attributes(crs)
    for name, axis, attrs in zip(_axis_names(crs), (places.x, places.y), axes, strict=True):
        coords[name] = dims, places.shaped(axis[None], False), attrs
    if crs is not None:
        coords["spatial_ref"] = (), 0, mapping
    plain = xarray.DataArray(values[..., 0], coords, dims)

    def variable(own: Any, steps: Any) -> Any:
        return _over(steps, own, plain, None if crs is None else "spatial_ref").transpose(
            *dims, ...
        )

    return _variables(readings, np.moveaxis(values, -1, 0), bands, options, {}, variable)


def _axis_names(crs: CRS | None) -> tuple[str, str]:
    """As in the command's cubes."""
    if crs is None or not crs.is_geographic:
        return "x", "y"
    return ("rlon", "rlat") if crs.to_2d().is_derived else ("lon", "lat")


def _over(readings: Any, values: Any, plain: Any, mapping: str | None) -> Any:
    """`values` over the steps of the `readings`, and then the dimensions of `plain`."""
    import xarray

    station, *steps = readings.dims
    coords = {
        storable_name(name): storable(coordinate)
        for name, coordinate in readings.coords.items()
        if station not in coordinate.dims and not is_grid_mapping(coordinate)
    }
    values = values.reshape((*readings.shape[1:], *plain.shape))
    array = xarray.DataArray(
        values, coords | {**plain.coords}, (*map(storable_name, steps), *plain.dims)
    )
    array.name = None
    array.encoding |= {"grid_mapping": mapping} if mapping else {}
    return array


def _variables(
    readings: Any,
    values: Any,
    bands: Sequence[str],
    options: Mapping[str, Any],
    fitted: Mapping[str, Any],
    variable: Callable[[Any, Any], Any],
) -> Any:
    """The bands are every step of each value, then their statistics, then any of `exceed`."""
    import xarray

    is_dataset = is_a(readings, "xarray", "Dataset")
    arrays = list(readings.values()) if is_dataset else [readings]
    steps = math.prod(arrays[0].shape[1:])
    first_added = steps * len(arrays)
    first_exceed = len(bands) - (0 if options.get("exceed") is None else first_added)
    statistics = first_exceed // first_added - 1
    found = {}
    for number, array in enumerate(arrays):
        start = number * steps
        name = "value" if array.name is None else storable_name(array.name)
        attrs = storable_attributes(
            {k: a for k, a in array.attrs.items() if k not in _OF_THE_STATIONS}
        )
        attrs |= {"long_name": str(array.name)} if array.name not in (None, name) else {}
        found[name] = variable(values[start : start + steps], array).assign_attrs(attrs)
        begin = first_added + start * statistics
        added = [
            slice(begin + i, begin + steps * statistics, statistics) for i in range(statistics)
        ]
        if first_exceed < len(bands):
            added.append(slice(first_exceed + start, first_exceed + start + steps))
        for own in added:
            kind = bands[own][0].rpartition("_")[2]
            has_unit = kind in ("error", "min", "max", "stddev") and "units" in attrs
            unit = {"units": attrs["units"]} if has_unit else {}
            found[f"{name}_{kind}"] = variable(values[own], array).assign_attrs(unit)
    if is_dataset:
        return xarray.Dataset(found, attrs=dict(fitted))
    found[name].attrs.update(fitted)
    if len(found) > 1:
        return xarray.Dataset(found)
    return found[name] if readings.name is None else found[name].rename(name)
