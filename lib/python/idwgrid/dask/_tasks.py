"""What the workers run: cutting a block into the pieces that tiles need, and computing a tile."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._arrays import Floats
from ._blocks import points_of
from ._job import FAR_SHARE, Job, Summaries, Window, surface_of, uses_all_points

Cells = NDArray[np.floating]


class Piece(NamedTuple):
    points: Floats
    """As `points_in` gives them."""
    proxies: Floats
    """Rows of x, y, the sum of weights, and the sum of weights times scaled values."""


def _merged(job: Job, block: Any) -> Floats:
    points = points_of(block)
    if job.duplicates == "keep":
        return points
    merged = surface_of(points, job.model, job.engine, job.duplicates)
    return np.stack([merged.x, merged.y, *merged.values, merged.weights][: len(points)])


def _scale(job: Job) -> tuple[float, float]:
    """The centre and the half range that bring the values into [-1, 1]."""
    return job.lowest / 2 + job.highest / 2, (job.highest / 2 - job.lowest / 2) or 1


def cut_near(job: Job, block: Any, discs: Sequence[Floats]) -> list[Piece]:
    """For each tile, the points in its discs."""
    points = _merged(job, block)
    search = _core.DiscSearch(points[0], points[1], job.engine.threads)
    return [Piece(points.take(search.within(own), axis=1), np.empty((4, 0))) for own in discs]


def cut_summarised(
    job: Job, summaries: Summaries, block: Any, windows: Sequence[Window]
) -> list[Piece]:
    """For each tile, the points near it and proxies for the rest; then the piece for far tiles."""
    points = _merged(job, block)
    centre, half_range = _scale(job)
    points[2] = (points[2] - centre) / half_range
    # At power 0 no time goes to finding the points that lie on a target.
    model = _core.Model()
    model.power, model.anisotropy = 0, job.model.anisotropy
    summariser = _core.Summariser(
        surface_of(points, model, job.engine), summaries.ratio, summaries.least_gap
    )
    excerpts = map(summariser.excerpt, [*map(job.centres, windows), (1e100,) * 4])
    return [Piece(points.take(near, axis=1), far.reshape(-1, 4).T.copy()) for near, far in excerpts]


def _read(job: Job, surface: _core.Interpolator, window: Window, bands: int, dtype: Any) -> Cells:
    cells: Cells = np.empty((bands, window[3], window[2]), dtype)
    _core.read_tile(surface, job.grid, window, cells)
    return cells


def near_cells(job: Job, window: Window, pieces: Sequence[Piece]) -> Cells:
    found = [piece.points for piece in pieces if piece.points.size]
    # Only a model with an area can find nothing, and the far corner of the plane is outside any.
    points = np.concatenate(found or [np.array([[1e30], [1e30], [job.lowest]])], axis=1)
    engine = job.engine_for(1 - FAR_SHARE if uses_all_points(job.model) else 1)
    return _read(job, surface_of(points, job.model, engine), window, job.bands, job.dtype)


def summarised_cells(
    job: Job, window: Window, blocks: Sequence[int], near: Sequence[Piece], far: Sequence[Piece]
) -> Cells:
    """Merges the blocks' sums, in the blocks' order.

    A proxy's sum of weights may be negative, and a point's weight may not. So each proxy gets a
    positive weight, and two bands carry its two sums as shares of that. Their ratio is the value.
    """
    pieces = (dict(enumerate(far)) | dict(zip(blocks, near, strict=True))).values()
    x, y, z, *given = np.concatenate([piece.points for piece in pieces], axis=1)
    proxies = np.concatenate([piece.proxies for piece in pieces], axis=1)
    weights = given[0] if given else np.ones(len(x))
    sizes = np.abs(proxies[2:]).max(axis=0)
    # Very light weights would only cost the sums exponent range.
    sizes = np.maximum(sizes, max(1e-9 * sizes.max(initial=0), 1e-50))
    surface = _core.Interpolator(
        np.concatenate([x, proxies[0]]),
        np.concatenate([y, proxies[1]]),
        ["weights", "values"],
        [
            np.concatenate([np.ones(len(x)), proxies[2] / sizes]),
            np.concatenate([z, proxies[3] / sizes]),
        ],
        np.concatenate([weights, sizes]),
        job.model,
        job.engine,
        "keep",
    )
    # Both bands span at most 2, so the ratio errs by 2 / (first band) tolerances of the range.
    assumed = 0.75
    while True:
        engine = job.engine_for((1 - 2 * FAR_SHARE) * assumed / 2)
        totals, cells = _read(job, surface.with_options(job.model, engine), window, 2, np.float64)
        least = float(np.fmin.reduce(totals, axis=None, initial=1))
        if least >= assumed or engine.tolerance < 1e-12:
            break
        assumed = max(0.9 * least, assumed / 100)
    centre, half_range = _scale(job)
    return _within_range(job, centre + half_range * (cells / totals))[np.newaxis]


def _within_range(job: Job, values: Floats) -> Cells:
    """In the job's type, rounding inwards at the ends wherever that leaves a value."""
    cells: Cells = values.clip(job.lowest, job.highest).astype(job.dtype, copy=False)
    ends = np.array([job.lowest, job.highest])
    rounded = ends.astype(job.dtype)
    is_outside = (rounded - ends) * [-1, 1] > 0
    low, high = np.where(is_outside, np.nextafter(rounded, rounded[::-1]), rounded)
    return cells.clip(low, high, out=cells) if low <= high else cells


def chunk_of(job: Job, chunk: Window, windows: Sequence[Window], tiles: Sequence[Cells]) -> Cells:
    if len(tiles) == 1:
        return tiles[0]
    cells: Cells = np.empty((job.bands, chunk[3], chunk[2]), job.dtype)
    for (column, row, columns, rows), tile in zip(windows, tiles, strict=True):
        left, top = column - chunk[0], row - chunk[1]
        cells[:, top : top + rows, left : left + columns] = tile
    return cells
