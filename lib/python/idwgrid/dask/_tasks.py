"""What the workers run: cutting a block into the pieces that tiles need, and computing a tile."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._arrays import Floats
from ._blocks import points_of

Cells = NDArray[np.floating]
Window = tuple[int, int, int, int]
Piece = tuple[Floats, bytes]
"""Points as `points_in` gives them, and proxies."""


@dataclass(frozen=True)
class Job:
    """What every task of one raster knows."""

    arguments: tuple[Any, ...]
    """Those of the library's TileJob."""
    bands: int
    dtype: np.dtype[Any]

    def core(self) -> _core.TileJob:
        return _core.TileJob(*self.arguments)


def cut(job: Job, block: Any, windows: Sequence[Window], discs: Sequence[bytes]) -> list[Piece]:
    return job.core().cut(points_of(block), list(zip(windows, discs, strict=True)))


def _joined(pieces: Mapping[int, Piece]) -> Piece:
    points, proxies = zip(*pieces.values(), strict=True) if pieces else ([np.empty((3, 0))], [])
    return np.concatenate(points, axis=1), b"".join(proxies)


def tile_of(
    job: Job, window: Window, blocks: Sequence[int], near: Sequence[Piece], far: Sequence[Piece]
) -> Cells:
    """`near` has the pieces of `blocks`, and `far` one for every block or for none."""
    points, proxies = _joined(dict(enumerate(far)) | dict(zip(blocks, near, strict=True)))
    cells: Cells = np.empty((job.bands, window[3], window[2]), job.dtype)
    job.core().read(window, points, proxies, cells)
    return cells


def chunk_of(job: Job, chunk: Window, windows: Sequence[Window], tiles: Sequence[Cells]) -> Cells:
    if len(tiles) == 1:
        return tiles[0]
    cells: Cells = np.empty((job.bands, chunk[3], chunk[2]), job.dtype)
    for (column, row, columns, rows), tile in zip(windows, tiles, strict=True):
        left, top = column - chunk[0], row - chunk[1]
        cells[:, top : top + rows, left : left + columns] = tile
    return cells
