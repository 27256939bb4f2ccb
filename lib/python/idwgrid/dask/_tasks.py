"""What the workers run: cutting a block into pieces, computing a tile, and joining tiles."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._arrays import Floats
from .._covariate import Pixels
from .._grid import Grid, centres_of, window_in
from .._mask import Kept, Shapes
from .._reproject import Site
from ._job import Chain
from ._source import joined, table_of

Cells = NDArray[np.floating]
Window = tuple[int, int, int, int]
Cell = tuple[int, int]
"""Its column and its row."""
Piece = tuple[Floats, bytes]
"""A table of points, and proxies."""
Spot = tuple[Any, ...]
"""The index of a tile's results among those of its chunk."""


@dataclass(frozen=True)
class Tiling:
    """What every task of one call knows."""

    chain: Chain
    grid: _core.Grid
    is_at_places: bool
    parts: Sequence[_core.Summary]
    dtype: np.dtype[Any]
    """Of the parts."""

    def core(self, part: int) -> _core.TileJob:
        return self.chain.core().tile_job(self.grid, self.is_at_places, self.parts, part)

    def blocks_holding(self, part: int, cuts: bytes, table: Floats) -> Floats:
        return self.core(part).blocks_holding(cuts, table)

    def condensed(self, part: int, cells: Sequence[Cell], table: Floats) -> list[Floats]:
        """For each cell, the few points that give the reference the same value there."""
        job = self.core(part)
        return [job.condensed(cell, table) for cell in cells]

    def condensed_all(
        self, part: int, cells: Sequence[Cell], several: Sequence[list[Floats]]
    ) -> list[Floats]:
        job = self.core(part)
        return [
            job.condensed(cell, joined(few)) for cell, *few in zip(cells, *several, strict=True)
        ]


def cut(
    tiling: Tiling, part: int, block: Any, tiles: Sequence[tuple[Window, bytes, bool]]
) -> list[Piece]:
    return tiling.core(part).cut(table_of(block), tiles)


def _joined(pieces: Mapping[int, Piece]) -> Piece:
    points, proxies = zip(*pieces.values(), strict=True) if pieces else ([np.empty((4, 0))], [])
    return joined(points), b"".join(proxies)


def tile_of(
    tiling: Tiling,
    part: int,
    targets: tuple[Window, Floats | None, Mapping[Cell, Floats]],
    blocks: Sequence[int],
    near: Sequence[Piece],
    far: Sequence[Piece],
) -> Cells:
    """`targets` has the tile's window, any places in it, and the points of each cell to verify.

    `near` has the pieces of `blocks`, and `far` one for every block or for none.
    """
    (window, places, checks), job = targets, tiling.core(part)
    points, proxies = _joined(dict(enumerate(far)) | dict(zip(blocks, near, strict=True)))
    shape = (window[3], window[2]) if places is None else (places.shape[1],)
    cells: Cells = np.empty((len(tiling.chain.core().without_points), *shape), tiling.dtype)
    job.read(window, places, points, proxies, cells)
    for (column, row), few in checks.items():
        found, is_float = cells[0, row - window[1], column - window[0]], cells.dtype == np.float32
        job.verify(tiling.chain.settings, (column, row), few, float(found), is_float, part)
    return cells


def chunk_of(
    tiling: Tiling,
    shape: tuple[int, ...],
    spots: Sequence[tuple[int, Spot]],
    tiles: Sequence[Cells],
) -> Cells:
    """The values of every part, and then each one's statistics. A spot comes with its part."""
    parts, (empty, *statistics) = len(tiling.parts), tiling.chain.core().without_points
    if parts == len(tiles) == 1:
        return tiles[0]
    cells: Cells = np.empty((parts * (1 + len(statistics)), *shape), tiling.dtype)
    cells.T[...] = [empty] * parts + statistics * parts
    for (part, spot), tile in zip(spots, tiles, strict=True):
        first = parts + part * len(statistics)
        cells[(part, *spot)] = tile[0]
        cells[(slice(first, first + len(statistics)), *spot)] = tile[1:]
    return cells


def restored(chain: Chain, parts: Cells, covariate: Floats, bands: int, dtype: Any) -> Cells:
    cells: Cells = np.empty((bands, *parts.shape[1:]), dtype)
    chain.core().back(np.require(parts, requirements="W"), covariate, cells)
    return cells


def covariate_on(raster: Pixels, site: Site, grid: Grid, window: Window) -> Floats:
    column, row, columns, rows = window
    x = centres_of(grid, 0, column, column + columns).astype(np.float64)
    y = centres_of(grid, 1, row, row + rows).astype(np.float64)
    return raster.at(np.tile(x, rows), np.repeat(y, columns), site)


def kept_in(mask: Shapes, grid: Grid, window: Window) -> Kept:
    return mask.kept(window_in(grid, window)[1])
