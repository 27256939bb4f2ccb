"""LAS and LAZ files as a Dask DataFrame, through the command's reader."""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal

import dask
import dask.dataframe
import numpy as np
import pandas as pd

from .. import _core
from .._checks import count, refusal
from .._crs import Heights, crs_from, height_factor, heights_of, is_same
from .._errors import InputError, warn
from .._files import files_among
from .._options import read_options

Path = str | os.PathLike[str]

_GROUND = 2
_ALL_BUT_NOISE = [each for each in range(256) if each not in (7, 18)]
# In the order of the core's Field::Type.
_TYPES = ("f8", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8")


def read_las(
    paths: Path | Iterable[Path],
    *,
    classes: Collection[int] | Literal["all"] | None = None,
    where: str | None = None,
    columns: Sequence[str] = ("x", "y", "z"),
    partition_points: int = 2_000_000,
) -> Any:
    """The points of these LAS or LAZ files. Withheld points are left out.

    The partitions carry the files' CRS in their `attrs`, where `idwgrid.dask.grid` finds it.

    Args:
        paths: Files, or folders of them, that share one CRS and that every worker can open.
        classes: Those to keep, or "all". Default: the ground where z is read and the files have
            any, and otherwise all but noise, which is 7 and 18.
        where: A condition on the fields, such as "return_number = 1", instead of the ground.
        columns: The fields to read, by the command's names.
        partition_points: A larger file makes several partitions.
    """
    if isinstance(classes, str) and classes != "all":
        raise refusal("classes", classes, "numbers such as [2, 9], or 'all'")
    step = count("partition_points", partition_points)
    sizes, systems, heights = {}, {}, {}
    types: dict[str, Any] = {}
    for path in map(os.path.abspath, files_among(paths)):
        size, wkt, (unit, metres), notes, fields = _core.cloud_described(path)
        for note in notes:
            warn(note)
        if unknown := [name for name in columns if name not in fields]:
            raise InputError(f"{path} has no {unknown[0]!r}\nChoose from {', '.join(fields)}.")
        for name in columns:
            types[name] = np.promote_types(_TYPES[fields[name]], types.get(name, bool))
        if size > 0:
            sizes[path], systems[path] = size, crs_from(wkt or None)
            # A file may give the unit of its heights without their datum.
            own = heights_of(systems[path])
            heights[path] = own if own.metres else Heights("", unit, metres)
    if not sizes:
        raise InputError("there is no LAS file with a point")

    attrs: dict[str, Any] = {"is_cloud": True}
    if (crs := _one_crs(systems)) is not None:
        attrs["crs"] = crs.to_wkt()
    factors = _height_factors(heights) if "z" in columns else {}
    if "z" in columns and classes is None and where is None and _has_ground(sizes):
        warn("kept only the ground, which is class 2\nPass classes to choose, or 'all'.")
        classes, attrs["is_ground"] = [_GROUND], True
    kept = _ALL_BUT_NOISE if classes is None else classes if classes == "all" else [*classes]
    parts = [
        (path, first, min(first + step, size), factors.get(path, 1))
        for path, size in sizes.items()
        for first in range(0, size, step)
    ]
    meta = pd.DataFrame({name: np.empty(0, kind) for name, kind in types.items()})
    meta.attrs = attrs
    return dask.dataframe.from_map(
        _read_part, parts, args=[{"classes": kept, "where": where}, types, attrs], meta=meta
    )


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


def _classes_to_ground(path: str, size: int) -> Any:
    """The points of each class and those that the default keeps, as far as the first ground."""
    tally, step = np.zeros((2, 256), int), 200_000
    for first in range(0, size, step):
        last = min(first + step, size)
        tally += _core.cloud_part(path, read_options({}), first, last)[1:]
        if tally[0, _GROUND] > 0:
            # The rest count towards the size of the file.
            tally[0, _GROUND] += size - last
            break
    return tally.tolist()


def _has_ground(sizes: dict[str, int]) -> bool:
    tallies = dask.compute(*[dask.delayed(_classes_to_ground)(*file) for file in sizes.items()])
    return _core.means_ground(list(sizes), tallies)


def _read_part(part: Any, rows: dict[str, Any], types: dict[str, Any], attrs: Any) -> Any:
    path, first, last, z_scale = part
    values = [name for name in types if name not in ("x", "y")] or ["z"]
    reading = read_options(rows | {"value": [f"name:{name}" for name in values]})
    found = dict(
        zip(["x", "y", *values], _core.cloud_part(path, reading, first, last)[0], strict=True)
    )
    if z_scale != 1:
        found["z"] *= z_scale
    table = pd.DataFrame(
        {name: found[name].astype(types[name], copy=False) for name in types}, copy=False
    )
    table.attrs = attrs
    return table
