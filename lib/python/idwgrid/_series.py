"""Readings at stations over time, from a DataArray or from a table with a row for each reading."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Floats, floats, is_a, is_frame
from ._checks import is_list
from ._columns import axis_of, label_of
from ._errors import InputError, UsageError, warn
from ._grid import declared_crs, mapping_named_by
from ._points import locations, shared_index
from ._xarray import plain_values

if TYPE_CHECKING:
    import xarray


@dataclass(frozen=True)
class Series:
    x: xarray.DataArray
    y: xarray.DataArray
    readings: Any
    """A DataArray, or a Dataset of such with the same dimensions. The first is the stations."""
    options: dict[str, Any]
    """With the CRS, and with arrays over the stations where columns were named."""

    @property
    def values(self) -> Any:
        """A column for each step of each variable."""
        if not is_a(self.readings, "xarray", "Dataset"):
            steps = floats("value", self.readings).reshape(len(self.x), -1)
            return _named(steps, self.readings.name)
        return {
            f"{name} {step + 1}": column
            for name, array in self.readings.items()
            for step, column in enumerate(floats(str(name), array).reshape(len(self.x), -1).T)
        }


def _named(values: Any, name: Any) -> xarray.DataArray:
    """The checks on points read the names."""
    import xarray

    return xarray.DataArray(values, name=name)


def series_from(x: Any, y: Any, value: Any, options: Mapping[str, Any]) -> Series | None:
    """None where the arguments are plain points."""
    own = {name: given for name, given in options.items() if name != "band_by"}
    if options.get("band_by") is not None:
        return _of_rows(x, y, value, options["band_by"], own)
    if is_a(x, "xarray", "DataArray") and y is None and value is None:
        return _of_xarray(x, None, own)
    if is_a(x, "xarray", "Dataset"):
        return _of_xarray(x, y if value is None else value, own)
    return None


def _with_columns(options: Mapping[str, Any], column: Callable[[Any], Any]) -> dict[str, Any]:
    """The options, with `column` applied to those that have an entry for each point."""
    found = dict(options)
    for name in ("weight", "folds_by"):
        if found.get(name) is not None:
            found[name] = column(found[name])
    covariate = found.get("covariate")
    if isinstance(covariate, tuple) and len(covariate) == 2:
        found["covariate"] = column(covariate[0]), covariate[1]
    elif isinstance(covariate, str) or (is_list(covariate) and getattr(covariate, "ndim", 1) == 1):
        found["covariate"] = column(covariate)
    return found


def _located(columns: Mapping[Any, Any], options: dict[str, Any]) -> tuple[Any, Any]:
    """The x and y among `columns`. Longitude and latitude give `options` a CRS where none is."""
    by_name = {str(name).lower(): column for name, column in columns.items()}
    for x, y in (("x", "y"), ("easting", "northing"), ("rlon", "rlat")):
        if x in by_name and y in by_name:
            return by_name[x], by_name[y]
    lon, lat = ([c for c in columns.values() if axis_of(c) == a] for a in ("longitude", "latitude"))
    if len(lon) != 1 or len(lat) != 1:
        raise InputError(
            f"the stations' locations aren't clear from {', '.join(map(str, columns))}\n"
            "Name them x and y, or lon and lat."
        )
    if options.get("crs") is None and options.get("distance") is None:
        like = options.get("like")
        crs = declared_crs(like) if is_a(like, "xarray", "DataArray", "Dataset") else None
        options["crs"] = crs if crs is not None and crs.is_geographic else "EPSG:4326"
    return lon[0], lat[0]


def stations_in(given: Any, options: dict[str, Any]) -> tuple[Any, Any]:
    """The x and y of an xarray object. It gives `options` its CRS where they have none."""
    variables = {**given.coords, **getattr(given, "data_vars", {})}
    declared = declared_crs(given) if options.get("crs") is None else None
    options["crs"] = declared or options.get("crs")
    x, y = _located(variables, options)
    if declared is not None and declared.is_projected and axis_of(x) == "longitude":
        options["crs"] = declared.geodetic_crs
    if options["crs"] is None and (name := mapping_named_by(given)) and name not in variables:
        warn(
            f"the stations' CRS is in the variable {name!r}, which this DataArray has left behind\n"
            "Give the whole Dataset, or pass crs."
        )
    return x, y


def _of_xarray(given: Any, value: Any, options: dict[str, Any]) -> Series:
    x, y = stations_in(given, options)
    if x.ndim != 1 or x.dims != y.dims:
        raise InputError(
            f"{x.name} and {y.name} must lie along one dimension, of stations\n"
            "Make one with stack, or give x, y and the values as arrays."
        )

    used = [x.name, y.name]

    def column(name: Any) -> Any:
        if not isinstance(name, str):
            return name
        if name not in (*given.coords, *getattr(given, "data_vars", ())):
            raise InputError(
                f"there is no coordinate or variable {name!r}\nAdd it, or name another."
            )
        used.append(name)
        return given[name]

    options = _with_columns(options, column)
    if is_a(given, "xarray", "DataArray") or isinstance(value, str):
        readings = (given if value is None else column(value)).transpose(
            *x.dims, ..., missing_dims="ignore"
        )
        arrays = [readings]
    else:
        own = [
            a
            for n, a in given.items()
            if n not in used and x.dims[0] in a.dims and a.dtype.kind in "biuf"
        ]
        most = max((array.ndim for array in own), default=0)
        arrays = [a for a in own if a.ndim == most] if value is None else [*map(column, value)]
        order = [dim for array in arrays[:1] for dim in array.dims if dim not in x.dims]
        readings = given[[a.name for a in arrays]].transpose(
            *x.dims, *order, ..., missing_dims="ignore"
        )
    if not arrays or any({*a.dims} != {*arrays[0].dims, *x.dims} for a in arrays):
        raise InputError(
            f"the values must all run over {x.dims[0]} and the same steps\n"
            "Choose such variables with value."
        )
    x, y = (_named(floats(name, axis), label_of(axis)) for name, axis in (("x", x), ("y", y)))
    return Series(x, y, readings, options)


def _of_rows(x: Any, y: Any, value: Any, band_by: Any, options: dict[str, Any]) -> Series:
    import pandas as pd

    if value is None:
        y, value = None, y
    table = x if is_a(x, "pandas", "DataFrame") else pd.DataFrame()
    index = shared_index(None, x, y)
    if is_frame(x):
        options["crs"] = x.crs if options.get("crs") is None else options["crs"]
    elif x is table:
        x, y = _located(dict(table.items()), options)
    labels = ("x", "y") if is_frame(x) else (label_of(x), label_of(y))
    x, y = locations(x, y)

    def column(given: Any) -> Any:
        if isinstance(given, str):
            if given not in table.columns:
                raise InputError(f"there is no column {given!r}\nGive the column itself.")
            given = table[given]
        if np.shape(given) != x.shape or x.ndim != 1:
            raise UsageError(
                "band_by and each value need an entry for each row\nName columns of the table."
            )
        shared_index(index, given)
        entries = pd.Series(given, name=getattr(given, "name", None)).reset_index(drop=True)
        entries.attrs = getattr(given, "attrs", {})
        return entries

    if is_a(value, "pandas", "DataFrame") or isinstance(value, Mapping):
        named = {name: column(each) for name, each in value.items()}
    else:
        has_names = (
            is_list(value) and len(value) > 0 and all(isinstance(each, str) for each in value)
        )
        named = {name: column(name) for name in value} if has_names else {}
    values, keys = [*named.values()] or [column(value)], as_dates(column(band_by))
    # A station is a location with one weight, height and fold.
    traits = [pd.Series(x), pd.Series(y)]
    _with_columns(options, lambda given: traits.append(column(given)))
    step, steps = pd.factorize(keys, sort=True)
    warn_of_skipped(int((step < 0).sum()), len(step))
    first, cells = pivoted(traits, [floats("value", each) for each in values], step, len(steps))
    readings = readings_of(cells, keys.name, steps, [*named] or [values[0].name], bool(named))
    for array, each in zip(readings.values() if named else [readings], values, strict=True):
        array.attrs.update(each.attrs)
    own = _with_columns(options, lambda given: column(given).to_numpy()[first])
    return Series(_named(x[first], labels[0]), _named(y[first], labels[1]), readings, own)


def readings_of(cells: Floats, key: Any, steps: Any, names: list[Any], as_dataset: bool) -> Any:
    """`cells` is as `pivoted` gives it."""
    import xarray

    steps = plain_values(steps.astype(object).to_numpy())
    # As in the command's cubes.
    key = "time" if steps.dtype.kind == "M" else "band" if key is None else str(key)
    arrays = [
        xarray.DataArray(own, {key: steps}, (f"{key}_station", key), name)
        for own, name in zip(cells, names, strict=True)
    ]
    return xarray.Dataset({array.name: array for array in arrays}) if as_dataset else arrays[0]


def warn_of_skipped(lacking: int, rows: int) -> None:
    if lacking:
        warn(f"skipped {lacking} of {rows} rows that lack an entry for band_by")


def pivoted(traits: list[Any], values: list[Floats], step: Any, steps: int) -> tuple[Any, Floats]:
    """Returns a row of each station, and each value's table of the stations at the steps.

    The rows of one station agree in all the `traits`. A row whose `step` is -1 is left out.
    """
    import pandas as pd

    rows = pd.Series(step)
    site = rows.groupby(traits, dropna=False, sort=False).ngroup()
    # Readings that repeat a site and a step are further points there.
    repeat = rows.groupby([site, pd.Series(step)]).cumcount()
    used = np.flatnonzero(step >= 0)
    _, first, station = np.unique(
        (site * len(rows) + repeat).to_numpy()[used], return_index=True, return_inverse=True
    )
    if len(values) * len(first) * steps > 500_000_000 or steps == 0:
        raise InputError(
            f"band_by would make {steps} bands of {len(first)} points\n"
            "Name a column whose entries repeat, such as a date."
        )
    cells = np.full((len(values), len(first), steps), np.nan)
    cells[:, station, step[used]] = [own[used] for own in values]
    return used[first], cells


def as_dates(keys: Any) -> Any:
    """Only text that starts with the year is read, since other orders would be a guess."""
    import pandas as pd

    written = pd.Series(keys.dropna().unique())
    if keys.dtype.kind not in "OU" or not written.astype(str).str.match(r"\d{4}-\d\d\b").all():
        return keys
    try:
        return pd.to_datetime(keys.astype("string"), format="ISO8601", utc=True)
    except ValueError as error:
        raise InputError(
            "band_by holds dates that can't all be read\nConvert them with pandas.to_datetime."
        ) from error
