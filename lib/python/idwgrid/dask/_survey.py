"""One pass over the points, for the checks, their bounds, and a sample to plan with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dask
import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._arrays import Floats, floats
from .._crs import crs_from, shared_crs
from .._errors import InputError, warn
from .._findings import Facts, Findings, Mends, checked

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


def _column(frame: Any, name: str) -> Floats:
    return np.require(floats(f"column {name!r}", frame[name]), requirements=["C", "A"])


def points_in(frame: Any, columns: Sequence[str], mends: Mends) -> Floats:
    """Rows of x, y, value and perhaps weight, for the points that have them all after `mends`."""
    x, y, value, *weight = (_column(frame, name) for name in columns)
    x, (value,) = mends.applied(x, y, [value], weight[0] if weight else np.empty(0))
    points = np.stack([x, y, value, *weight])
    points = points.compress(~np.isnan(points).any(axis=0) & (points[3:] != 0).all(axis=0), axis=1)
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


def _survey_one(points: Floats, seed: int, quota: int) -> Survey | None:
    count = points.shape[1]
    if count == 0:
        return None
    size = min(-(-count // _ONE_IN), quota)
    chosen: NDArray[np.intp] = np.random.default_rng(seed).choice(count, size, replace=False)
    sample = np.vstack([points[:3, chosen], np.full(size, count / size)])
    return Survey(count, points.min(axis=1), points.max(axis=1), sample)


@dataclass(frozen=True)
class _Partition:
    digest: Floats
    surveys: list[Survey | None]
    """One for each value."""
    fault: InputError | None
    """It counts only once the checks have nothing more to mend."""
    rows: int
    skipped: int
    crs: str | None


def _partition(
    frame: Any, columns: Sequence[Sequence[str]], listed: Sequence[Any], seed: int, quota: int
) -> _Partition:
    mends = Mends(*listed)
    x, y, *weight = (_column(frame, name) for name in (*columns[0][:2], *columns[0][3:]))
    lacking = np.isnan([x, y, *weight]).any(axis=0)
    values = [_column(frame, own[2]) for own in columns]
    weights = weight[0] if weight else np.empty(0)
    digest = _core.digest(np.where(lacking, np.nan, x), y, values, weights, mends)
    surveys, fault = [], None
    try:
        for band, own in enumerate(columns):
            surveys.append(_survey_one(points_in(frame, own, mends.of_band(band)), seed, quota))
    except InputError as error:
        fault = error
    return _Partition(digest, surveys, fault, len(x), int(lacking.sum()), frame.attrs.get("crs"))


def survey(
    frame: Any, columns: Sequence[Sequence[str]], facts: Facts, trusts_attrs: bool
) -> tuple[Findings, list[Survey]]:
    """`columns` has, for each value, those of `points_in`. Each mend costs a further pass."""
    quota = max(64, _LARGEST_SAMPLE // frame.npartitions)
    one = dask.delayed(_partition, pure=True)
    parts: list[_Partition] = []

    def summarise(mends: Mends) -> list[Floats]:
        numbered = enumerate(frame.to_delayed())
        parts[:] = dask.compute(*[one(p, columns, tuple(mends), i, quota) for i, p in numbered])
        crs = None
        for written in dict.fromkeys(part.crs for part in parts if trusts_attrs):
            crs = shared_crs(crs, crs_from(written), "other partitions")
        return [part.digest for part in parts]

    found = checked(facts, summarise)
    for part in parts:
        if part.fault is not None:
            raise part.fault
    if skipped := sum(part.skipped for part in parts):
        lack = "a location or a weight" if len(columns[0]) > 3 else "a location"
        warn(f"skipped {skipped} of {sum(part.rows for part in parts)} points that lack {lack}")
    return found, [
        _joined([each for part in parts if (each := part.surveys[band])], own)
        for band, own in enumerate(columns)
    ]


def _joined(parts: Sequence[Survey], columns: Sequence[str]) -> Survey:
    if not parts:
        weighted = " and a weight above 0" if len(columns) > 3 else ""
        raise InputError(f"there is no point with a value{weighted}")
    return Survey(
        sum(part.count for part in parts),
        np.min([part.lowest for part in parts], axis=0),
        np.max([part.highest for part in parts], axis=0),
        np.concatenate([part.sample for part in parts], axis=1),
    )
