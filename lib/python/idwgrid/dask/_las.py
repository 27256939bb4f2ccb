"""LAS and LAZ files as a Dask DataFrame."""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import dask.dataframe
import numpy as np
import pandas as pd

from .._checks import count
from .._errors import InputError

Path = str | os.PathLike[str]

_NOISE = (7, 18)


def read_las(
    paths: Path | Iterable[Path],
    *,
    classes: Collection[int] | None = None,
    columns: Sequence[str] = ("x", "y", "z"),
    partition_points: int = 2_000_000,
) -> Any:
    """The points of these files, read through laspy. Withheld points are left out.

    Args:
        paths: Files that share one CRS, and that every worker can open.
        classes: Those to keep. Default: all but noise, which is 7 and 18.
        columns: laspy's names for the dimensions to read.
        partition_points: A larger file makes several partitions.
    """
    import laspy

    step = count("partition_points", partition_points)
    parts = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        try:
            with laspy.open(path) as reader:
                total = reader.header.point_count
        except laspy.LaspyException as error:
            raise InputError(f"{path}: {error}") from error
        parts += [(os.path.abspath(path), i, min(step, total - i)) for i in range(0, total, step)]
    if not parts:
        raise InputError("there is no LAS file with a point")
    arguments = [None if classes is None else list(classes), list(columns)]
    meta = _read_part((parts[0][0], 0, 1), *arguments).iloc[:0]
    return dask.dataframe.from_map(_read_part, parts, args=arguments, meta=meta)


def _read_part(part: tuple[str, int, int], classes: Any, names: Any) -> Any:
    import laspy

    path, first, size = part
    with laspy.open(path) as reader:
        known = {"x", "y", "z", *reader.header.point_format.dimension_names}
        if unknown := [name for name in names if name not in known]:
            raise InputError(
                f"{path} has no {unknown[0]!r}\nChoose from {', '.join(sorted(known))}."
            )
        reader.seek(first)
        try:
            points = reader.read_points(size)
        except ValueError as error:
            raise InputError(f"{path} is cut short or damaged: {error}") from error
    if len(points) < size:
        raise InputError(f"{path} is cut short: it has fewer points than its header says")
    kinds = np.asarray(points.classification)
    wanted = ~np.isin(kinds, _NOISE) if classes is None else np.isin(kinds, classes)
    kept = wanted & (np.asarray(points.withheld) == 0)
    return pd.DataFrame({name: np.asarray(points[name])[kept] for name in names}, copy=False)
