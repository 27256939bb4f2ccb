"""From a Dask DataFrame to points that have passed the checks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import dask
import numpy as np

from .. import _core
from .._arrays import Floats, floats
from .._checks import refusal
from .._covariate import Covariate, Pixels, report_lacking
from .._crs import crs_from, shared_crs
from .._errors import InputError, warn
from .._findings import NO_MENDS, Facts, Findings, Mends, checked, checked_in, facts_from
from .._reproject import Move, Site
from ._source import Source, Survey, frame_of, partitions_of


class Columns:
    """The names of the columns that make a table. A covariate's own column is its last band."""

    def __init__(self, x: Any, y: Any, weight: Any, values: Sequence[Any], covariate: Any) -> None:
        self.x, self.y, self.weight, self.values = x, y, weight, list(values)
        self.covariate = [] if covariate is None else [covariate]

    @property
    def names(self) -> list[Any]:
        weight = [] if self.weight is None else [self.weight]
        return [self.x, self.y, *weight, *self.values, *self.covariate]

    def read(self, frame: Any) -> tuple[Floats, Floats, list[Floats], Floats]:
        """The x, y, values and any weights. x is NaN in a row that lacks a location or a weight."""
        x, y = _column(frame, self.x), _column(frame, self.y)
        weights = [] if self.weight is None else [_column(frame, self.weight)]
        x = np.where(np.isnan([y, *weights]).any(axis=0), np.nan, x)
        values = [_column(frame, name) for name in self.values]
        return x, y, values, weights[0] if weights else np.empty(0)

    def table(self, frame: Any, mends: Mends) -> Floats:
        """Of the rows that have a location and a weight above 0 after `mends`."""
        x, y, values, weights = self.read(frame)
        x, values = mends.applied(x, y, values, weights)
        weights = np.ones(len(x)) if self.weight is None else weights
        table = np.stack([x, y, weights, *values, *(_column(frame, c) for c in self.covariate)])
        table = table.compress(~np.isnan(x) & (weights != 0), axis=1)
        checks = (
            *[(np.abs(row) <= 1e30, "a coordinate must be within 1e30 of 0") for row in table[:2]],
            ((table[2] >= 1e-50) & (table[2] <= 1e50), "a weight must be 0 or from 1e-50 to 1e50"),
            *[(~np.isinf(row), "a value must be finite") for row in table[3:]],
        )
        names = self.x, self.y, self.weight, *self.values
        for name, row, (good, rule) in zip(names, table, checks, strict=False):
            if not good.all():
                raise InputError(
                    f"column {name!r} holds {row[~good][0]}, and {rule}\n"
                    "Filter such rows out first."
                )
        return table


def selected(points: Any, names: Sequence[Any]) -> Any:
    """Only these columns of a Dask DataFrame."""
    for name in names:
        if not isinstance(name, str | int):
            raise refusal("a column of Dask's points", type(name), "a name")
        if name not in points.columns:
            listed = ", ".join(map(repr, points.columns))
            raise InputError(f"the points have no column {name!r}\nChoose from {listed}.")
    return points[list(dict.fromkeys(names))]


def _column(frame: Any, name: str) -> Floats:
    return np.require(floats(f"column {name!r}", frame[name]), requirements=["C", "A"])


@dataclass(frozen=True)
class _Partition:
    digest: Floats
    survey: Survey | InputError
    """An error counts only once the checks have nothing more to mend."""
    rows: int
    skipped: int
    crs: str | None


def _partition(columns: Columns, mends: Mends, frame: Any, number: int, count: int) -> _Partition:
    x, y, values, weights = columns.read(frame)
    survey: Survey | InputError
    try:
        survey = Survey.of(columns.table(frame, mends), number, count)
    except InputError as error:
        survey = error
    digest = _core.digest(x, y, values, weights, mends)
    return _Partition(digest, survey, len(x), int(np.isnan(x).sum()), frame.attrs.get("crs"))


def _mended(columns: Columns, mends: Mends, frame: Any) -> Any:
    return frame_of(columns.table(frame, mends))


def checked_source(
    points: Any, columns: Columns, facts: Facts, trusts_attrs: bool, scope: str
) -> tuple[Source, Findings]:
    """One pass serves the checks and the survey. Each mend costs a further one."""
    frame = selected(points, columns.names)
    parts: list[_Partition] = []

    def summarise(mends: Mends) -> list[Floats]:
        one = dask.delayed(partial(_partition, columns, mends), pure=True)
        each = frame.to_delayed()
        parts[:] = dask.compute(*[one(part, i, len(each)) for i, part in enumerate(each)])
        crs = None
        for written in dict.fromkeys(part.crs for part in parts if trusts_attrs):
            crs = shared_crs(crs, crs_from(written), "other partitions")
        return [part.digest for part in parts]

    found = checked(facts, summarise, scope=scope)
    surveys = []
    for part in parts:
        if isinstance(part.survey, InputError):
            raise part.survey
        surveys.append(part.survey)
    has_weights = columns.weight is not None
    if skipped := sum(part.skipped for part in parts):
        lack = "a location or a weight" if has_weights else "a location"
        warn(f"skipped {skipped} of {sum(part.rows for part in parts)} points that lack {lack}")
    survey = Survey.of_all(surveys)
    if not any(band.count for band in survey.summaries[: len(columns.values)]):
        weighted = " and a weight above 0" if has_weights else ""
        raise InputError(f"there is no point with a value{weighted}")
    mended = partial(_mended, columns, found.mends)
    return Source(partitions_of(frame, mended, meta=mended(frame._meta)), survey), found


def _moved(move: Move, are_heights: Sequence[bool], table: Floats) -> Floats:
    table = table.copy()
    table[:2] = move.moved(table[0], table[1])
    table[3 + np.flatnonzero(are_heights)] *= move.height_factor
    return table


def _digest_of_bands(bands: int, table: Floats) -> list[Floats]:
    return [_core.digest(table[0], table[1], list(table[3 : 3 + bands]), table[2], NO_MENDS)]


def reprojected(
    source: Source, found: Findings, move: Move, are_heights: Sequence[bool]
) -> tuple[Source, Findings]:
    """With the checks that remain, which cost a pass. `are_heights` has an entry for each value."""
    source = source.mapped(partial(_moved, move, are_heights))
    digests = source.reduced(partial(_digest_of_bands, len(are_heights)), _listed)
    return source, checked_in(move.crs, found, digests)


def _last_band(table: Floats) -> tuple[Floats, Floats, list[Floats], Floats]:
    return table[0], table[1], [table[-1]], np.empty(0)


def _digests(mends: Mends, table: Floats) -> list[Floats]:
    return [_core.digest(*_last_band(table), mends)]


def _listed(lists: Sequence[list[Floats]]) -> list[Floats]:
    return [each for own in lists for each in own]


def _with_column(mends: Mends, table: Floats) -> Floats:
    _, (column,) = mends.applied(*_last_band(table))
    return np.vstack([table[:-1], np.where(np.isfinite(column), column, np.nan)])


def _with_raster(site: Site, table: Floats, raster: Pixels) -> Floats:
    found = raster.at(table[0], table[1], site)
    return np.vstack([table, np.where(np.isfinite(found), found, np.nan)])


def measured(
    source: Source, covariate: Covariate, site: Site, options: Mapping[str, Any]
) -> Source:
    """With the covariate as the last band, and with the checks of `Covariate.measured`."""
    assert covariate.raster is not None
    if covariate.column is None:
        source = source.mapped(partial(_with_raster, site), covariate.raster)
    else:
        name, raw = str(covariate.column), source
        known = {"values_only": True, "repeats_by_nature": True, "interpolates": False}
        found = checked(
            facts_from(options, None, values=[name], **known),
            lambda mends: raw.reduced(partial(_digests, mends), _listed),
        )
        source = source.mapped(partial(_with_column, found.mends))
        x, y, _, column = source.survey.samples[-1]
        _core.check_covariate(column, covariate.raster.at(x, y, site), name)
    report_lacking(source.survey.rows - source.survey.summaries[-1].count, source.survey.rows)
    return source


def _longitudes(bands: int, table: Floats) -> list[Floats]:
    """The westernmost and easternmost in each whole degree."""
    x = np.sort(table[0, ~np.isnan(table[3 : 3 + bands]).all(axis=0)])
    starts = np.flatnonzero(np.diff(np.floor(x), prepend=-np.inf))
    return [x[starts], x[starts - 1]]


def bounds_of(source: Source, bands: int, settings: _core.Settings) -> Sequence[float]:
    """Of the first bands and the model's lines. On the sphere they go the short way round."""
    first, *others = source.survey.summaries[:bands]
    west, south, east, north = sum(others, first).bounds
    x = np.array([west, east])
    if settings.on_sphere and east - west > 180:
        x = np.concatenate(source.reduced(partial(_longitudes, bands), _listed))
    return _core.bounds(x, np.resize([south, north], len(x)), settings)
