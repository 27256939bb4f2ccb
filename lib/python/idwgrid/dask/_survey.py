"""One pass over the points, for their bounds and a sample that stands for them in planning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dask
import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, floats
from .._errors import InputError

# The sample is one point in 32, or fewer where that would be more than a million in all.
_ONE_IN = 32
_LARGEST_SAMPLE = 2**20


@dataclass(frozen=True)
class Survey:
    count: int
    lowest: Floats
    """Of each row of `points_in`."""
    highest: Floats
    sample: Floats
    """Rows of x, y, value, and how many points each stands for."""


def points_in(frame: Any, columns: Sequence[str]) -> Floats:
    """Rows of x, y, value and perhaps weight, for the points that have a value and a weight."""
    points = np.stack([floats(f"column {name!r}", frame[name]) for name in columns])
    weights = points[3:]
    points = points.compress(~np.isnan(points[2:]).any(axis=0) & (weights != 0).all(axis=0), axis=1)
    checks = (
        *[(np.abs(row) <= 1e30, "a coordinate must be within 1e30 of 0") for row in points[:2]],
        (np.isfinite(points[2]), "a value must be finite"),
        *[
            ((w >= 1e-50) & (w <= 1e50), "a weight must be 0 or from 1e-50 to 1e50")
            for w in points[3:]
        ],
    )
    for name, row, (good, rule) in zip(columns, points, checks, strict=True):
        if not good.all():
            raise InputError(
                f"column {name!r} holds {row[~good][0]}, and {rule}\nFilter such rows out first."
            )
    return points


def _survey_one(frame: Any, columns: Sequence[str], seed: int, quota: int) -> Survey | None:
    points = points_in(frame, columns)
    count = points.shape[1]
    if count == 0:
        return None
    size = min(-(-count // _ONE_IN), quota)
    chosen: NDArray[np.intp] = np.random.default_rng(seed).choice(count, size, replace=False)
    sample = np.vstack([points[:3, chosen], np.full(size, count / size)])
    return Survey(count, points.min(axis=1), points.max(axis=1), sample)


def survey(frame: Any, columns: Sequence[str]) -> Survey:
    quota = max(64, _LARGEST_SAMPLE // frame.npartitions)
    one = dask.delayed(_survey_one, pure=True)
    tasks = [one(part, columns, seed, quota) for seed, part in enumerate(frame.to_delayed())]
    parts = [part for part in dask.compute(*tasks) if part is not None]
    if not parts:
        weighted = " and a weight above 0" if len(columns) > 3 else ""
        raise InputError(f"there is no point with a value{weighted}")
    return Survey(
        sum(part.count for part in parts),
        np.min([part.lowest for part in parts], axis=0),
        np.max([part.highest for part in parts], axis=0),
        np.concatenate([part.sample for part in parts], axis=1),
    )
