"""A GeoDataFrame of lines, for `line_spacing`, as a row for each vertex."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats, is_a, is_frame
from ._errors import InputError
from ._lines import parts_in
from ._pickles import Stored


@dataclass(frozen=True)
class Vertices(Stored):
    features: int
    rows: NDArray[np.intp]
    """The row that each came from."""
    lines: Floats
    """Three rows: the feature from 1, or 0 for a point; its part; and 1 for a ring."""

    def repeated(self, given: Any) -> Any:
        """What is given for each feature, for each vertex. Names of columns stay as they are."""
        if isinstance(given, Mapping):
            return {name: self.repeated(column) for name, column in given.items()}
        is_table = is_a(given, "pandas", "Series", "DataFrame")
        if given is None or (not is_table and all(isinstance(name, str) for name in given)):
            return given
        if len(given) != self.features:
            raise InputError(f"there are {len(given)} values for {self.features} features")
        if is_table:
            return given.iloc[self.rows].reset_index(drop=True)
        return np.asanyarray(given)[self.rows]


def vertices_of(geometries: Any) -> tuple[Floats, Floats, Floats, Vertices]:
    """The x, y and z of each. The vertex that closes a ring counts once."""
    import shapely

    shapes = np.asarray(geometries.array)
    if (shapely.get_type_id(shapes) <= shapely.GeometryType.POINT).all():
        places, rows = shapely.get_coordinates(shapes, include_z=True, return_index=True)
        x, y, z = places.T
        return x, y, z, Vertices(len(shapes), rows, np.zeros((3, len(rows))))
    blocks = [np.empty((0, 7))]
    for row, geometry in enumerate(shapes):
        parts = [part for part in parts_in(geometry, "the features") if len(part) > 0]
        for number, part in enumerate(parts):
            is_ring = len(part) > 1 and np.array_equal(part[0, :2], part[-1, :2])
            block = np.full((len(part) - is_ring, 7), np.nan)
            block[:, : part.shape[1]] = part[: len(block)]
            block[:, 3:] = row, (row + 1 if len(block) > 1 else 0), number, is_ring
            blocks.append(block)
    x, y, z, rows, *lines = np.concatenate(blocks).T
    return x, y, z, Vertices(len(shapes), rows.astype(np.intp), np.array(lines))


def split_into_vertices(frame: Any) -> tuple[Any, Vertices]:
    """A frame of points, with the columns of the features that they came from."""
    if not is_frame(frame) or not frame.geom_type.str.contains("Line|Polygon|Collection").any():
        raise InputError(
            "line_spacing is for lines among the inputs, and there are none\n"
            "Leave it out, or give a GeoDataFrame of lines."
        )
    import geopandas

    x, y, z, vertices = vertices_of(frame.geometry)
    points = geopandas.points_from_xy(x, y, None if np.isnan(z).all() else z, crs=frame.crs)
    if isinstance(frame, geopandas.GeoSeries):
        return geopandas.GeoSeries(points), vertices
    table = frame.iloc[vertices.rows].reset_index(drop=True)
    table[frame.geometry.name] = points
    return table, vertices
