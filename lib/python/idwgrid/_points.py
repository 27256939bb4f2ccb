"""Locations, values and weights, from arrays, a swath of 2D arrays or a GeoDataFrame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Floats, floats, is_a, is_frame
from ._checks import refusal
from ._crs import crs_from, heights_of
from ._errors import InputError, UsageError, warn
from ._vertices import Vertices

if TYPE_CHECKING:
    from pyproj import CRS

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Bands:
    names: list[str]
    values: list[Floats]
    has_axis: bool
    """Whether they came as a collection, so that even one band gets an axis in results."""
    quantity: str = ""
    """The name of a table whose columns all hold the same thing, as the days of a series do."""
    geometry_z: int | None = None
    """The band that is the z of the geometries."""
    are_chosen: bool = True

    @property
    def labels(self) -> list[str]:
        return [self.quantity or name for name in self.names]

    def hold(self, *quantities: str, if_unnamed: bool) -> bool:
        """Whether every band is named as one of these, such as "height", or as z."""

        def holds(label: str) -> bool:
            if label.lower().startswith("value"):
                return if_unnamed
            return _core.quantity_named(label) in ("unnamed", *quantities)

        return all(map(holds, self.labels))

    def are_heights(self, if_unnamed: bool) -> list[bool]:
        """For each band, whether it is named as a height or a depth."""
        alone = (Bands([label], [], False) for label in self.labels)
        return [band.hold("height", "depth", if_unnamed=if_unnamed) for band in alone]

    def with_heights_times(self, factor: float, if_unnamed: bool) -> Bands:
        if factor == 1:
            return self
        bands = zip(self.values, self.are_heights(if_unnamed), strict=True)
        return replace(
            self, values=[band * factor if is_height else band for band, is_height in bands]
        )

    def crs_among(self, crs: CRS | None, if_unnamed: bool) -> CRS | None:
        """The CRS for a map of these values. A vertical part labels them as heights or depths."""
        if crs is None or len(crs.axis_info) < 3:
            return crs
        quantity = "depth" if heights_of(crs).metres < 0 else "height"
        return crs if self.hold(quantity, if_unnamed=if_unnamed) else crs.to_2d()


@dataclass(frozen=True)
class Survey:
    """What the core's readers found out about points from files, which they have also checked."""

    names: Sequence[str]
    """Of the columns of x and y."""
    digest: Floats
    has_cloud: bool
    is_ground: bool
    extras: Mapping[str, tuple[list[str], Floats]]
    """The further columns that options name, as texts and as numbers."""
    keyed_values: list[str]
    """With `band_by`, the names of the values, each of which has a band for each entry."""
    heights: _core.Heights

    def column(self, name: str, as_texts: bool = False) -> Any:
        texts, numbers = self.extras[name]
        return np.array([text or None for text in texts], object) if as_texts else numbers


@dataclass(frozen=True)
class Points:
    """The rows that have a location and a weight. `kept` marks them among those given."""

    x: Floats
    y: Floats
    bands: Bands
    weights: Floats
    crs: CRS | None
    kept: Mask
    index: Any
    vertices: Vertices | None = None
    """Where the rows are the vertices of the features given."""
    heights: Floats = field(default_factory=lambda: np.empty(0))
    """The covariate's."""
    height_factor: float = 1
    """What `to_crs` multiplied the bands of heights by."""
    survey: Survey | None = None

    def only(self, rows: Mask) -> Points:
        if rows.all():
            return self
        kept = self.kept.copy()
        kept[self.kept] = rows
        bands = replace(self.bands, values=[values[rows] for values in self.bands.values])
        x, y, weights, heights = (
            column[rows] if len(column) else column
            for column in (self.x, self.y, self.weights, self.heights)
        )
        return replace(self, x=x, y=y, bands=bands, weights=weights, kept=kept, heights=heights)

    def row_at(self, x: float, y: float) -> str:
        """The start of a message about the row at this location, if only one is there."""
        rows = np.flatnonzero(self.kept)[(self.x == x) & (self.y == y)]
        if len(rows) != 1:
            return ""
        row = rows[0] if self.vertices is None else self.vertices.rows[rows[0]]
        return f"row {row if self.index is None else self.index[row]}: "

    def merged(self, column: Floats, settings: _core.Settings, rule: str) -> Floats:
        """Numbers for these points, as merging the duplicates leaves them."""
        if len(column) == 0 or rule == "keep":
            return column
        alone = replace(self, bands=Bands([""], [column], False))
        return np.array(alone.core(settings, rule).values[0])

    def core(self, settings: _core.Settings, duplicates: str) -> _core.Surface:
        names, values = self.bands.names, self.bands.values
        return _core.Surface(
            self.x, self.y, names, values, self.weights, settings, duplicates, [], self.lines
        )

    @property
    def lines(self) -> list[Floats]:
        if self.vertices is None:
            return []
        return [_rows(row, self.kept) for row in self.vertices.lines]


def has_value(bands: list[Floats]) -> Mask:
    """Whether each point has a value in any band."""
    lacks = np.ones(len(bands[0]) if bands else 0, bool)
    for values in bands:
        # A series has thousands of bands, and the first few settle it.
        if not lacks.any():
            break
        lacks &= np.isnan(values)
    return np.asarray(~lacks)


def locations(x: Any, y: Any = None) -> tuple[Floats, Floats]:
    """From two arrays, or from `x` alone: geometries or (x, y) rows. NaN where there is none."""
    if y is not None:
        shared_index(None, x, y)
        return floats("x", x), floats("y", y)
    if is_frame(x):
        geometry = x.geometry
        kinds = geometry.geom_type
        others = (kinds != "Point").to_numpy() & ~(kinds.isna() | geometry.is_empty).to_numpy()
        if others.any():
            first = int(others.argmax())
            raise InputError(
                f"row {geometry.index[first]} is a {kinds.iloc[first]}, not a point\n"
                "Make points of it with explode, centroid or get_coordinates, or pass line_spacing."
            )
        return _coordinate(geometry, "x"), _coordinate(geometry, "y")
    pairs = floats("the locations", x)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise InputError(
            f"the locations have the shape {pairs.shape}\n"
            "Give x and y, an array of (x, y) rows, or a GeoDataFrame."
        )
    return pairs[:, 0], pairs[:, 1]


def _coordinate(geometry: Any, axis: str) -> Floats:
    import shapely

    present = ~(geometry.isna() | geometry.is_empty).to_numpy()
    values = np.full(len(geometry), np.nan)
    values[present] = getattr(shapely, f"get_{axis}")(np.asarray(geometry.array)[present])
    return values


def shared_index(index: Any, *columns: Any) -> Any:
    """Rows pair up by position, so pandas objects must agree on what each position holds."""
    for column in columns:
        if isinstance(column, Mapping):
            index = shared_index(index, *column.values())
        elif is_a(column, "pandas", "Series", "DataFrame"):
            if index is not None and not index.equals(column.index):
                raise InputError(
                    "the points' columns have different indexes\n"
                    "Align them with reindex, or pair them by position with to_numpy()."
                )
            index = column.index
    return index


def _named_column(frame: Any, name: str) -> Any:
    if not is_frame(frame):
        raise UsageError(f"the name {name!r} needs a DataFrame\nGive the column itself.")
    names = list(getattr(frame, "columns", ()))
    if name in names:
        return frame[name]
    if name == "z" and frame.geometry.has_z.any():
        return _coordinate(frame.geometry, "z")
    raise InputError(f"there is no column {name!r}\nChoose from {', '.join(map(str, names))}.")


def _column(name: str, given: Any, rows: int) -> Floats:
    values = floats(name, given)
    if values.shape != (rows,):
        raise InputError(f"{name} has the shape {values.shape}, and there are {rows} points")
    return values


def column_of(name: str, given: Any, frame: Any, points: Points, as_groups: bool = False) -> Floats:
    """For the `points`, from an array or the name of a column of `frame`.

    As groups, equal entries of any kind get the same number, and missing ones NaN.
    """
    if isinstance(given, str):
        survey = points.survey
        given = survey.column(given, as_groups) if survey else _named_column(frame, given)
    shared_index(points.index, given)
    values = _group_numbers(given) if as_groups else given
    if points.vertices is not None:
        values = points.vertices.repeated(values)
    return _rows(_column(name, values, len(points.kept)), points.kept)


def _group_numbers(given: Any) -> Floats:
    if is_a(given, "pandas", "Series", "Index"):
        given = given.astype(object).where(given.notna(), None)
    numbers: dict[Any, int] = {}
    entries = np.ma.asarray(given, dtype=object).tolist()
    if not isinstance(entries, list) or any(isinstance(entry, list) for entry in entries):
        raise refusal("folds_by", type(given), "an entry for each point, or a column's name")
    return np.array(
        [np.nan if e is None or e != e else numbers.setdefault(e, len(numbers)) for e in entries]
    )


def bands_from(value: Any, kept: Mask, frame: Any = None) -> Bands:
    """The `kept` rows of what `value` holds, or of the columns of `frame` that it names."""
    has_axis = True
    is_sequence = isinstance(value, list | tuple) or is_a(value, "pandas", "Index")
    if isinstance(value, str):
        columns, has_axis = [(value, _named_column(frame, value))], False
    elif is_sequence and len(value) > 0 and all(isinstance(name, str) for name in value):
        columns = [(name, _named_column(frame, name)) for name in value]
    elif isinstance(value, Mapping) or is_a(value, "pandas", "DataFrame"):
        columns = [(str(name), column) for name, column in value.items()]
    elif (array := floats("value", value)).ndim == 2:
        # A square list of arrays may as well hold bands as rows.
        is_unclear = is_sequence and len(value) == array.shape[1] > 1 and hasattr(value[0], "ndim")
        if len(array) != len(kept) or is_unclear:
            raise InputError(
                f"value must be a table with a row for each of the {len(kept)} points\n"
                "Give several bands as a dict, or join them with numpy.column_stack."
            )
        rows = np.ascontiguousarray((array if kept.all() else array[kept]).T)
        rows = np.require(rows, requirements="A")
        names = [f"value_{i + 1}" for i in range(len(rows))]
        return Bands(names, list(rows), True, str(getattr(value, "name", None) or ""))
    else:
        name = getattr(value, "name", None)
        columns, has_axis = [("value" if name is None else str(name), array)], False
    values = [_rows(_column(name, column, len(kept)), kept) for name, column in columns]
    names = [name for name, _ in columns]
    is_named = isinstance(value, str) or is_sequence
    is_of_geometry = is_named and "z" in names and "z" not in getattr(frame, "columns", ())
    return Bands(names, values, has_axis, geometry_z=names.index("z") if is_of_geometry else None)


def _rows(column: Floats, kept: Mask) -> Floats:
    return np.require(column if kept.all() else column[kept], requirements=["C", "A"])


def points_from(x: Any, y: Any, value: Any, weight: Any = None, crs: Any = None) -> Points:
    """Where `x` holds both coordinates, the value may stand in `y`'s place."""
    if value is None:
        y, value = None, y
    frame = x if is_frame(x) else None
    if isinstance(weight, str):
        weight = _named_column(frame, weight)
    are_chosen = value is not None
    if value is None and frame is not None and frame.geometry.has_z.any():
        frame, value = frame.geometry, "z"
    if value is None:
        raise UsageError("the points have no values\nGive an array, or a column's name, as value.")
    index = shared_index(None, x, y, value, weight)
    x, y = locations(x, y)
    if x.ndim != 1:
        raise InputError(f"x has the shape {x.shape}\nGive one row for each point, as ravel does.")
    kept = ~(np.isnan(x) | np.isnan(_column("y", y, len(x))))
    weights = np.empty(0)
    if weight is not None:
        weights = _column("weight", weight, len(x))
        kept &= ~np.isnan(weights)
        weights = _rows(weights, kept)
    bands = replace(bands_from(value, kept, frame), are_chosen=are_chosen)
    if not kept.all():
        lack = "a location" if weight is None else "a location or a weight"
        warn(f"skipped {len(kept) - kept.sum()} of {len(kept)} points that lack {lack}")
    crs = crs_from(frame.crs if crs is None and frame is not None else crs)
    return Points(_rows(x, kept), _rows(y, kept), bands, weights, crs, kept, index)


def swath_shape(x: Any, y: Any, value: Any) -> tuple[int, ...] | None:
    """None unless x and y are both 2D arrays."""
    if value is None or getattr(x, "ndim", 0) != 2 or getattr(y, "ndim", 0) != 2:
        return None
    return tuple(x.shape)


def swath_axes(x: Any) -> tuple[Any, ...]:
    """The names of a DataArray's dimensions."""
    return tuple(x.dims) if is_a(x, "xarray", "DataArray") else ()


def unrolled(name: str, given: Any, shape: tuple[int, ...] | None, axes: tuple[Any, ...]) -> Any:
    """With a row for each point of the swath, if there is one, and any axis of bands last."""
    if shape is None or given is None or isinstance(given, str):
        return given
    if isinstance(given, Mapping):
        return {key: unrolled(str(key), band, shape, axes) for key, band in given.items()}
    if axes and set(axes) <= set(swath_axes(given)):
        given = given.transpose(*axes, ...)
    array = floats(name, given)
    if array.shape[:2] != shape or array.ndim > 3:
        raise InputError(
            f"{name} has the shape {array.shape}, and the swath {shape}\n"
            "Give it the shape of x, with any axis of bands last."
        )
    return array.reshape(shape[0] * shape[1], *array.shape[2:])
