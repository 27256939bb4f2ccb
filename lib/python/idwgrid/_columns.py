"""Which columns of a DataFrame hold the coordinates and the values, by the command's own code."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, floats, is_a
from ._checks import is_list
from ._errors import InputError
from ._options import read_options
from ._vertices import vertices_of

Fields = Sequence[tuple[str, Any]]
"""Each column's name and its entries. A column without a name has an empty one."""

_FRAME = "the DataFrame"


def typed(fields: Fields) -> list[tuple[str, bool]]:
    return [(name, column.dtype.kind not in "biuf") for name, column in fields]


def fields_of(frame: Any) -> Fields:
    """Without any geometry."""
    is_unnamed = is_a(frame.columns, "pandas", "RangeIndex")
    columns = [column for _, column in frame.items() if column.dtype.name != "geometry"]
    return [("" if is_unnamed else str(column.name), column) for column in columns]


class Features:
    """Columns, and any geometries, as the core reads a layer. `file` is for its messages."""

    def __init__(self, file: str, fields: Fields, geometry: Any = None, crs: Any = None) -> None:
        self.file, self._fields, self.typed = file, fields, typed(fields)
        self.wkt = crs.to_wkt() if crs else ""
        self.has_geometry = geometry is not None
        self.count = (
            len(geometry) if self.has_geometry else max((len(c) for _, c in fields), default=0)
        )
        self.vertices = np.empty((0, 6))
        if self.has_geometry:
            *place, vertices = vertices_of(geometry)
            self.vertices = np.column_stack([*place, vertices.rows, *vertices.lines[1:]])

    def numbers(self, field: int) -> Floats:
        return np.require(floats(*self._fields[field]), requirements=["C", "A"])

    def texts(self, field: int) -> list[str]:
        column = self._fields[field][1]
        entries = column.astype(object).where(column.notna(), "")
        return [str(each).removesuffix(" 00:00:00") for each in entries]


def label_of(column: Any) -> str:
    """A name, or a column's name; or its CF attribute, where only that speaks of degrees."""
    attrs = getattr(column, "attrs", {})
    name = getattr(column, "name", column)
    labels = [each for each in map(attrs.get, ("standard_name", "units")) if isinstance(each, str)]
    own = name if isinstance(name, str) else ""
    return next((label for label in [own, *labels] if _core.degree_axis(label)), own)


def axis_of(column: Any) -> str:
    """Either "longitude", "latitude" or nothing."""
    return _core.degree_axis(label_of(column))


def names_columns(given: Any) -> bool:
    """Whether it is a column's name or a list of names, and no array of values."""
    if is_list(given):
        return isinstance(next(iter(given), None), str) and getattr(given, "ndim", 1) == 1
    return isinstance(given, str | int)


def _by_place(fields: Fields, given: Any) -> Any:
    """A column's own label beats the command's names in any case, and its numbers from 1."""
    if not names_columns(given):
        return None
    if is_list(given):
        return [_by_place(fields, each) for each in given]
    labels = [column.name for _, column in fields]
    if given not in labels and isinstance(given, int):
        raise InputError(f"{_FRAME} has no column {given}\nChoose from {labels}.")
    return f"column:{labels.index(given) + 1}" if given in labels else given


def coordinate_names(frame: Any, options: Mapping[str, Any]) -> tuple[Any, Any]:
    """The labels of x and y. `options` may choose them with x, y or columns."""
    fields = fields_of(frame)
    own = {name: _by_place(fields, options.get(name)) for name in "xy"}
    reading = read_options(own | {"columns": options.get("columns")})
    x, y = _core.choose_coordinates(typed(fields), reading, _FRAME)
    return fields[x][1].name, fields[y][1].name


def column_named(frame: Any, name: Any) -> Any:
    fields = fields_of(frame)
    return fields[_core.find_column([n for n, _ in fields], _by_place(fields, name), _FRAME)][1]


def value_names(frame: Any, geometry: Any, options: Mapping[str, Any]) -> list[Any]:
    """The labels of the values that `options` name or leave open. "z" may be the geometries'."""
    fields = fields_of(frame)
    own = {n: _by_place(fields, options.get(n)) for n in ("x", "y", "value", "weight", "band_by")}
    reading = read_options(own | {"columns": options.get("columns")})
    chosen = _core.choose_values(Features(_FRAME, fields, geometry), reading)
    return [fields[i][1].name if i < len(fields) else "z" for i in chosen]
