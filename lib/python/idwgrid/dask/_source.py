"""Points in partitions, with the few ways to go through them: map, reduce and shuffle.

A partition is handled as a table: an array with rows of x, y, the weights, and then the bands.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import dask
import numpy as np
import pandas as pd

from .. import _core
from .._arrays import Floats

Result = TypeVar("Result")

# A sample is one point in 32, or fewer where that would be more than a million in all.
_ONE_IN = 32
_LARGEST_SAMPLE = 2**20
_FAN_IN = 8


def table_of(frame: Any) -> Floats:
    return np.ascontiguousarray(frame.to_numpy(np.float64).T)


def frame_of(table: Floats) -> Any:
    return pd.DataFrame(table.T, columns=[f"row {i}" for i in range(len(table))], copy=False)


def band_of(band: int, table: Floats) -> Floats:
    """The points that have a value in one band, with that band alone."""
    return table[[0, 1, 2, 3 + band]].compress(~np.isnan(table[3 + band]), axis=1)


def joined(tables: Sequence[Floats]) -> Floats:
    return np.concatenate(tables, axis=1)


@dataclass(frozen=True)
class Survey:
    rows: int
    summaries: list[_core.Summary]
    """One for each band."""
    samples: list[Floats]
    """A table for each band. A weight is the number of points that one stands for."""

    @classmethod
    def of(cls, table: Floats, number: int, partitions: int) -> Survey:
        """Of the partition with that number."""
        bands, samples = len(table) - 3, []
        quota = max(64, _LARGEST_SAMPLE // (partitions * bands))
        for band in range(bands):
            own = np.flatnonzero(~np.isnan(table[3 + band]))
            size = min(len(own), max(64, len(own) // _ONE_IN), quota)
            sample = band_of(band, table[:, np.random.default_rng(number).choice(own, size, False)])
            sample[2] = len(own) / max(size, 1)
            samples.append(sample)
        return cls(table.shape[1], _core.summaries(table), samples)

    @classmethod
    def of_all(cls, parts: Sequence[Survey]) -> Survey:
        summaries = zip(*(part.summaries for part in parts), strict=True)
        samples = zip(*(part.samples for part in parts), strict=True)
        return cls(
            sum(part.rows for part in parts),
            [sum(band[1:], band[0]) for band in summaries],
            [joined(band) for band in samples],
        )


def _on_table(function: Callable[..., Result], frame: Any, *more: Any) -> Result:
    return function(table_of(frame), *more)


def _changed(frame: Any, change: Callable[..., Floats], *shared: Any) -> Any:
    return frame_of(change(table_of(frame), *shared))


def _labelled(
    frame: Any, label: Callable[[Floats], Floats], partition_info: Mapping[str, Any]
) -> Any:
    rank = (partition_info["number"] << 32) + np.arange(len(frame))
    return frame.assign(rank=rank, label=label(table_of(frame)).astype(np.int32))


def _in_order(frame: Any) -> Any:
    """A shuffle's own order varies from run to run, and with it the last bits of a sum."""
    order = frame["rank"].to_numpy().argsort(kind="stable")
    return frame_of(table_of(frame.drop(columns="rank")).take(order, axis=1))


def shared(value: Any) -> Any:
    """Stored once in the graph, however many tasks use it."""
    return dask.delayed(value, pure=True, traverse=False)


class Source:
    """Nothing is kept between passes, so each pass reads the points and changes them again."""

    def __init__(self, frame: Any, survey: Survey | None = None) -> None:
        self.frame, self._survey = frame, survey

    @property
    def survey(self) -> Survey:
        """The first use costs a pass."""
        if self._survey is None:
            one = dask.delayed(partial(_on_table, Survey.of), pure=True)
            parts = self.frame.to_delayed()
            surveys = dask.compute(*[one(part, i, len(parts)) for i, part in enumerate(parts)])
            self._survey = Survey.of_all(surveys)
        return self._survey

    def mapped(self, change: Callable[..., Floats], *large: Any) -> Source:
        """Each table becomes `change(table, *large)`."""
        meta = _changed(self.frame._meta, change, *large)
        return Source(partitions_of(self.frame, _changed, change, *map(shared, large), meta=meta))

    def reduced(
        self, first: Callable[[Floats], Result], join: Callable[[Sequence[Result]], Result]
    ) -> Result:
        """Takes `first` of each table, and then `join` of a few results at a time."""
        one, several = (dask.delayed(f, pure=True) for f in (partial(_on_table, first), join))
        results = [one(part) for part in self.frame.to_delayed()]
        while len(results) > 1:
            results = [several(results[i : i + _FAN_IN]) for i in range(0, len(results), _FAN_IN)]
        result: Result = results[0].compute()
        return result

    def dealt(self, label: Callable[[Floats], Floats], count: int) -> Source:
        """A partition for each label below `count`, with its points in the input's order."""
        meta = _labelled(self.frame._meta, label, {"number": 0})
        labelled = partitions_of(self.frame, _labelled, label, meta=meta)
        shuffled = labelled.set_index("label", divisions=list(range(count + 1)))
        return Source(partitions_of(shuffled, _in_order, meta=self.frame._meta), self._survey)


def partitions_of(frame: Any, function: Callable[..., Any], *arguments: Any, meta: Any) -> Any:
    return frame.map_partitions(
        function, *arguments, meta=meta, clear_divisions=True, enforce_metadata=False
    )
