"""LAS and LAZ files as a Dask DataFrame."""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal

import dask
import dask.dataframe
import numpy as np
import pandas as pd

from .._checks import count, refusal
from .._crs import is_same
from .._errors import InputError, warn
from .._heights import Heights, height_factor

Path = str | os.PathLike[str]

_GROUND = 2
_NOISE = (7, 18)
_UNSORTED = (0, 1, 12, *_NOISE)


def read_las(
    paths: Path | Iterable[Path],
    *,
    classes: Collection[int] | Literal["all"] | None = None,
    columns: Sequence[str] = ("x", "y", "z"),
    partition_points: int = 2_000_000,
) -> Any:
    """The points of these files, read through laspy. Withheld points are left out.

    The partitions carry the files' CRS in their `attrs`, where `idwgrid.dask.grid` finds it.

    Args:
        paths: Files that share one CRS, and that every worker can open.
        classes: Those to keep, or "all". Default: the ground where z is read and the files have
            any, and otherwise all but noise, which is 7 and 18.
        columns: laspy's names for the dimensions to read.
        partition_points: A larger file makes several partitions.
    """
    from ._las_file import Part, opened, parts_of, systems_of

    if isinstance(classes, str) and classes != "all":
        raise refusal("classes", classes, "numbers such as [2, 9], or 'all'")
    step = count("partition_points", partition_points)
    parts, systems = [], {}
    for path in map(os.path.abspath, [paths] if isinstance(paths, str | os.PathLike) else paths):
        with opened(path) as reader:
            if own := parts_of(path, reader.header, step):
                parts += own
                systems[path] = systems_of(reader.header)
    if not parts:
        raise InputError("there is no LAS file with a point")

    attrs: dict[str, Any] = {"is_cloud": True}
    if (crs := _one_crs({path: crs for path, (crs, _) in systems.items()})) is not None:
        attrs["crs"] = crs.to_wkt()
    factors = {}
    if "z" in columns:
        factors = _height_factors({path: heights for path, (_, heights) in systems.items()})
        if classes is None and _has_ground(list(systems)):
            warn("kept only the ground, which is class 2\nPass classes to choose, or 'all'.")
            classes, attrs["is_ground"] = [_GROUND], True
    kept = None if classes is None else list(range(256) if isinstance(classes, str) else classes)
    arguments = [kept, list(columns), attrs]
    meta = _read_part(Part(parts[0].path, 0, 1), 1, *arguments).iloc[:0]
    scales = [factors.get(part.path, 1) for part in parts]
    return dask.dataframe.from_map(_read_part, parts, scales, args=arguments, meta=meta)


def _one_crs(systems: dict[str, Any]) -> Any:
    """A file that declares none is taken to be in the others'."""
    known = [(path, crs) for path, crs in systems.items() if crs is not None]
    for path, crs in known[1:]:
        if not is_same(known[0][1], crs):
            raise InputError(
                f"{known[0][0]} is in {known[0][1].name}, and {path} in {crs.name}\n"
                "Read them apart and reproject one with pyproj, or use the idwgrid command."
            )
    return known[0][1] if known else None


def _height_factors(heights: dict[str, Heights]) -> dict[str, float]:
    """Into the unit of the first file that declares one."""
    with_datum = next((path for path, own in heights.items() if own.datum), "")
    with_unit = next((path for path, own in heights.items() if own.metres), "")
    ours = heights.get(with_unit, Heights())._replace(
        datum=heights[with_datum].datum if with_datum else ""
    )
    return {path: height_factor(ours, own, with_datum, path) for path, own in heights.items()}


def _classes_to_ground(path: str) -> set[int]:
    """The classes of a file, as far as its first ground point."""
    from ._las_file import opened

    found: set[int] = set()
    with opened(path) as reader:
        for points in reader.chunk_iterator(50_000):
            kinds = np.asarray(points.classification)[np.asarray(points.withheld) == 0]
            found.update(np.unique(kinds).tolist())
            if _GROUND not in found:
                continue
            ground = np.asarray(points.z)[np.asarray(points.classification) == _GROUND]
            if len(ground) > 2 and len(found) > 1 and np.mean(np.abs(ground) < 1e-9) >= 0.99:
                raise InputError(
                    f"{path} has z = 0 on the ground, so it seems to hold heights above it\n"
                    "Pass classes='all' for every point, or classes=[2] for the ground."
                )
            break
    return found


def _has_ground(paths: list[str]) -> bool:
    found = dask.compute(*map(dask.delayed(_classes_to_ground), paths))
    if not any(_GROUND in classes for classes in found):
        return False
    for path, classes in zip(paths, found, strict=True):
        if classes - set(_NOISE) and classes <= set(_UNSORTED):
            raise InputError(
                f"{path} is not classified, and other files have ground points\n"
                "Pass classes=[2] for the ground alone, or classes='all' for every point."
            )
    return True


def _read_part(part: Any, z_scale: float, classes: Any, names: Any, attrs: Any) -> Any:
    from ._las_file import field_of, opened, records_in

    with opened(part.path) as reader:
        header = reader.header
        known = {"x", "y", "z", *header.point_format.dimension_names}
        if unknown := [name for name in names if name not in known]:
            raise InputError(
                f"{part.path} has no {unknown[0]!r}\nChoose from {', '.join(sorted(known))}."
            )
        points = records_in(reader, part)
    kinds = np.asarray(points.classification)
    wanted = ~np.isin(kinds, _NOISE) if classes is None else np.isin(kinds, classes)
    kept = wanted & (np.asarray(points.withheld) == 0)
    table = pd.DataFrame({name: field_of(points, header, name)[kept] for name in names}, copy=False)
    if z_scale != 1:
        table["z"] *= z_scale
    table.attrs = attrs
    return table
