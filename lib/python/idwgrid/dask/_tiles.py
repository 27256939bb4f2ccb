"""Cuts chunks into tiles that each need few enough points, and finds the blocks that hold those.

The sample's points are real, so the distance to a place's k-th nearest among them bounds that to
its k-th nearest among all, however wide a void is.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .. import _core
from .._arrays import Floats
from .._errors import UsageError
from ._blocks import Blocks, gaps
from ._job import (
    FAR_SHARE,
    Job,
    Window,
    area_radius,
    rounding,
    stretches,
    surface_of,
    uses_all_points,
)
from ._survey import Survey

# A tile is covered by this many discs a side. More would fit its needs more closely.
_DISCS = 24


@dataclass(frozen=True)
class Tile:
    window: Window
    discs: Floats
    """Rows of x, y and radius. They hold every point that must come as it is."""
    blocks: list[int]
    """Those that send it points or summaries of their own parts."""


class Tiler:
    def __init__(self, job: Job, survey: Survey, blocks: Blocks, most_points: int) -> None:
        self._job, self._survey, self._blocks, self._most_points = job, survey, blocks, most_points
        self._margin = rounding(survey, job.grid)
        x, y = survey.sample
        self._search = _core.DiscSearch(x, y, 0)
        on_host = _core.Engine()
        on_host.device = "host"
        rule = "keep" if job.duplicates == "keep" else "min"
        self._sample = surface_of(np.stack([x, y, np.zeros_like(x)]), _core.Model(), on_host, rule)

    def tiles(self, window: Window) -> Iterator[Tile]:
        discs = self._discs(window)
        needed = self._points_in(discs)
        if needed > self._most_points and needed > 2 * self._least_needed(window):
            for half in _halves(window):
                yield from self.tiles(half)
        else:
            yield Tile(window, discs, self._blocks_for(window, discs))

    def _points_in(self, discs: Floats) -> float:
        return float(self._survey.shares[self._search.within(discs)].sum())

    def _least_needed(self, window: Window) -> float:
        """By the middle cell, which no further cutting would reduce."""
        column, row, columns, rows = window
        needed = self._points_in(self._discs((column + columns // 2, row + rows // 2, 1, 1)))
        if needed > self._most_points:
            raise UsageError(
                f"a single cell may need {needed:,.0f} points, and task_points is "
                f"{self._most_points:,}\nRaise it, or select fewer points."
            )
        return needed

    def _discs(self, window: Window) -> Floats:
        west, south, east, north = self._job.centres(window)
        across, down = min(window[2], _DISCS), min(window[3], _DISCS)
        width, height = (east - west) / across, (north - south) / down
        x = np.tile(west + width * (np.arange(across) + 0.5), down)
        y = np.repeat(south + height * (np.arange(down) + 0.5), across)
        # Every cell is this close to the centre of a disc.
        slack = math.hypot(width, height) / 2 + self._margin
        return np.stack([x, y, 1.000001 * (self._reach(x, y, slack) + slack)])

    def _reach(self, x: Floats, y: Floats, slack: float) -> Floats:
        """How far the cells within `slack` of each place may look."""
        model, survey = self._job.model, self._survey
        least, most = stretches(model)
        if self._job.summaries:
            return np.full(len(x), self._job.summaries.least_gap / least)
        if uses_all_points(model):
            # All the points beyond, together, weigh only a share of the tolerance of the nearest.
            unevenness = np.prod(survey.highest[3:] / survey.lowest[3:])
            excess = survey.count * unevenness / (FAR_SHARE * self._job.engine.tolerance)
            nearest = np.hypot(most * (self._distance_to(1, x, y) + slack), model.smoothing)
            return np.asarray(nearest * excess ** (1 / model.power) / least)
        reach = np.full(len(x), max(area_radius(model), model.max_gap or 0))
        if not model.neighbors or model.ellipse or model.sectors or model.barriers:
            return reach
        farthest = self._distance_to(model.neighbors, x, y) + slack
        return np.asarray(np.minimum(reach, farthest * most / least))

    def _distance_to(self, rank: int, x: Floats, y: Floats) -> Floats:
        """To the sample's point of that rank, or farther."""
        if rank > len(self._sample.x):
            return np.full(len(x), math.inf)
        sums = self._sum_of_distances(rank, x, y) * (1 + 1e-12)
        return np.asarray(sums - self._sum_of_distances(rank - 1, x, y))

    def _sum_of_distances(self, neighbors: int, x: Floats, y: Floats) -> Floats:
        if neighbors == 0:
            return np.zeros(len(x))
        model = _core.Model()
        # Power 0 spares the search for points that lie on the places.
        model.power, model.neighbors, model.stats = 0, neighbors, ["mean-distance"]
        values = self._sample.with_options(model, self._sample.engine).at(x, y)
        return neighbors * values[len(x) :]

    def _blocks_for(self, window: Window, discs: Floats) -> list[int]:
        boxes = self._blocks.boxes
        apart = gaps(boxes, self._job.centres(window)) - self._margin
        if summaries := self._job.summaries:
            least, most = stretches(self._job.model)
            sides = (boxes[2:] - boxes[:2]).max(axis=0) * most
            near = apart * least <= np.maximum(summaries.ratio * sides, summaries.least_gap)
            return [int(block) for block in np.flatnonzero(near)]
        x, y, radius = discs
        return [
            int(block)
            for block in np.flatnonzero(apart <= radius.max())
            if (gaps(boxes[:, block], (x, y, x, y)) <= radius).any()
        ]


def _halves(window: Window) -> tuple[Window, Window]:
    column, row, columns, rows = window
    # Multiples of 256 cells are the quickest.
    half = 1 << ((max(columns, rows) - 1).bit_length() - 1)
    if columns > rows:
        return (column, row, half, rows), (column + half, row, columns - half, rows)
    return (column, row, columns, half), (column, row + half, columns, rows - half)
