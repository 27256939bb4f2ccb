"""The tasks of one call. Each part goes from shuffled blocks to pieces and tiles, and the tiles of
all parts make chunks, which take the way back through the stages."""

import itertools
import math
import operator
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import dask.array
import numpy as np
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, List, Task, TaskRef
from dask.tokenize import tokenize

from .. import _core
from .._arrays import Floats
from .._errors import UsageError
from .._grid import Grid, core_grid
from .._mask import Shapes
from . import _tasks
from ._job import Job
from ._source import band_of
from ._tasks import Spot, Tiling, Window

Index = tuple[int, ...]


class _Tile(NamedTuple):
    """The first four are as the core's Tiler gives them."""

    window: Window
    discs: bytes
    is_crowded: bool
    blocks: list[int]
    chunk: Index
    spot: Spot
    places: Floats | None = None


class _Graph:
    def __init__(self, job: Job, grid: _core.Grid, dtype: Any, targets: Any, at_places: bool):
        self.job, self._dtype = job, dtype
        self.chain, self._parts = job.parts(grid)
        self._changes_results = self.chain.core().changes_results
        # In double, since the way back may magnify a float's rounding.
        own = np.dtype(np.float64) if self._changes_results else dtype
        self._tiling = Tiling(self.chain, grid, at_places, self._parts.survey.summaries, own)
        call = self._tiling, job.task_points, dtype, targets
        self._token = tokenize(self._parts.frame, pickle.dumps(call))
        self._tasks: dict[Any, Any] = {}
        self._blocks: list[Any] = []
        self._tiles: dict[Index, list[tuple[int, Spot, Any]]] = defaultdict(list)
        self._shared = self.constant("job", (0,), self._tiling)

    def _name(self, kind: str) -> str:
        return f"idwgrid-{kind}-{self._token}"

    def add(self, kind: str, index: Index, function: Any, *arguments: Any) -> Any:
        key = (self._name(kind), *index)
        self._tasks[key] = Task(key, function, *arguments)
        return TaskRef(key)

    def constant(self, kind: str, index: Index, value: Any) -> Any:
        """Stored once, however many tasks use it."""
        key = (self._name(kind), *index)
        self._tasks[key] = DataNode(key, value)
        return TaskRef(key)

    def add_tiles(
        self,
        plan: Callable[[_core.TileJob, _core.Tiler], Iterator[_Tile]],
        verified: Sequence[int] = (),
    ) -> None:
        """`plan` gives the tiles of a part, and `verified` counts cells row after row."""
        tiling, width = self._tiling, self._tiling.grid.size[0]
        cells = [(cell % width, cell // width) for cell in verified]
        for part, sample in enumerate(self._parts.survey.samples):
            if sample.size == 0:
                continue
            tiler = _core.Tiler(tiling.core(part), sample, self.job.task_points)
            tiles = list(plan(tiling.core(part), tiler))
            # The tiler doesn't halve a tile that needs under twice what one of its cells does.
            if tiler.most_points > 2 * self.job.task_points:
                raise UsageError(
                    f"the smallest tile needs about {math.ceil(tiler.most_points)} points, and "
                    f"task_points is {self.job.task_points}\nRaise that, or narrow the model."
                )
            points, exact = self._parts.mapped(partial(band_of, part)), {}
            if cells:
                steps = (partial(f, part, cells) for f in (tiling.condensed, tiling.condensed_all))
                exact = dict(zip(cells, points.reduced(*steps), strict=True))
            blocks = points.dealt(partial(tiling.blocks_holding, part, tiler.cuts), tiler.blocks)
            pieces, far = self._add_pieces(part, blocks.frame.to_delayed(), tiles)
            for n, tile in enumerate(tiles):
                checks = {cell: few for cell, few in exact.items() if _holds(tile.window, cell)}
                targets = DataNode(None, (tile.window, tile.places, checks))
                arguments = self._shared, part, targets, tile.blocks, List(*pieces[n]), far
                result = self.add("tile", (part, n), _tasks.tile_of, *arguments)
                self._tiles[tile.chunk].append((part, tile.spot, result))

    def _add_pieces(
        self, part: int, blocks: list[Any], tiles: list[_Tile]
    ) -> tuple[list[list[Any]], Any]:
        """Returns the pieces for each tile, and any far piece of every block."""
        self._blocks += blocks
        served = defaultdict(list)
        for n, tile in enumerate(tiles):
            for block in tile.blocks:
                served[block].append(n)
        needs = [self.constant("discs", (part, n), tile[:3]) for n, tile in enumerate(tiles)]
        has_far_pieces = self._tiling.core(part).has_far_pieces
        pieces: list[list[Any]] = [[] for _ in tiles]
        wholes = []
        for block, points in enumerate(blocks):
            own = TaskRef(points.key), List(*(needs[n] for n in served[block]))
            cut = self.add("cut", (part, block), _tasks.cut, self._shared, part, *own)
            if has_far_pieces:
                wholes.append(self.add("summary", (part, block), operator.getitem, cut, -1))
            # Each piece is a task's result, so that it alone travels to its tile.
            for i, n in enumerate(served[block]):
                pieces[n].append(self.add("piece", (part, block, n), operator.getitem, cut, i))
        return pieces, self.add("summaries", (part,), list, List(*wholes)) if has_far_pieces else ()

    def add_chunk(
        self, index: Index, shape: tuple[int, ...], covariate: Any, kept: Any = None
    ) -> None:
        spots = DataNode(None, [(part, spot) for part, spot, _ in self._tiles[index]])
        tiles = List(*(tile for *_, tile in self._tiles[index]))
        last = "values" if kept is None else "unmasked"
        kind = "parts" if self._changes_results else last
        cells = self.add(kind, index, _tasks.chunk_of, self._shared, shape, spots, tiles)
        if self._changes_results:
            if kept is not None:
                # A wild value outside the mask is no reason to refuse a fitted gradient.
                cells = self.add("kept-parts", index, np.where, kept, cells, np.nan)
            arguments = self.chain, cells, covariate, len(self.job.bands), self._dtype
            cells = self.add(last, index, _tasks.restored, *arguments)
        if kept is not None:
            self.add("values", index, np.where, kept, cells, self._dtype.type(np.nan))

    def array(self, *chunks: tuple[int, ...]) -> Any:
        name = self._name("values")
        graph = HighLevelGraph.from_collections(name, self._tasks, dependencies=self._blocks)
        return dask.array.Array(graph, name, ((len(self.job.bands),), *chunks), self._dtype)


def _holds(window: Window, cell: tuple[int, int]) -> bool:
    return 0 <= cell[0] - window[0] < window[2] and 0 <= cell[1] - window[1] < window[3]


def on_cells(
    job: Job, grid: Grid, window: Window, side: int, dtype: Any, mask: Shapes | None
) -> tuple[Any, dict[str, Any]]:
    """A Dask array of bands, rows and columns, and what was fitted."""
    columns, rows = (
        [(start + i, min(side, cells - i)) for i in range(0, cells, side)]
        for start, cells in zip(window[:2], window[2:], strict=True)
    )
    chunks = {
        (0, i, j): (column, row, width, height)
        for (i, (row, height)), (j, (column, width)) in itertools.product(
            enumerate(rows), enumerate(columns)
        )
    }

    def plan(_: _core.TileJob, tiler: _core.Tiler) -> Iterator[_Tile]:
        for index, chunk in chunks.items():
            for tile in tiler.tiles(chunk):
                column, row, width, height = tile[0]
                left, top = column - chunk[0], row - chunk[1]
                yield _Tile(*tile, index, np.s_[top : top + height, left : left + width])

    graph = _Graph(job, core_grid(grid), dtype, (window, side, mask), at_places=False)
    graph.add_tiles(plan, _core.spread_cells(core_grid(grid), window, job.settings.verify))
    raster = graph.constant("raster", (0,), job.covariate)
    shapes = graph.constant("mask", (0,), mask)
    for index, chunk in chunks.items():
        covariate: Any = np.empty(0)
        if job.covariate is not None:
            where = job.site, grid, chunk
            covariate = graph.add("covariate", index, _tasks.covariate_on, raster, *where)
        kept = mask and graph.add("kept", index, _tasks.kept_in, shapes, grid, chunk)
        graph.add_chunk(index, (chunk[3], chunk[2]), covariate, kept)
    powers, gradients, variogram = graph.chain.core().fitted
    fitted = {
        "powers": powers if job.settings.fits_power else None,
        "gradients": gradients,
        "variogram": variogram,
    }
    array = graph.array(tuple(size for _, size in rows), tuple(size for _, size in columns))
    return array, {name: each for name, each in fitted.items() if each}


def at_places(job: Job, places: Floats) -> Any:
    """A Dask array of bands and places, for rows of x and y."""
    x, y = places
    grid = _core.grid_around(_core.bounds(x, y, job.settings), job.settings.on_sphere)

    def plan(core: _core.TileJob, tiler: _core.Tiler) -> Iterator[_Tile]:
        tiles = tiler.tiles((0, 0, *grid.size))
        holders = core.tiles_holding([tile[0] for tile in tiles], places)
        order = np.argsort(holders, kind="stable")
        starts = np.searchsorted(holders[order], np.arange(1, len(tiles)))
        for tile, own in zip(tiles, np.split(order, starts), strict=True):
            if len(own) > 0:
                yield _Tile(*tile, (0, 0), (own,), places.take(own, axis=1))

    graph = _Graph(job, grid, np.dtype(np.float64), places, at_places=True)
    graph.add_tiles(plan)
    covariate = np.empty(0) if job.covariate is None else job.covariate.at(x, y, job.site)
    graph.add_chunk((0, 0), x.shape, covariate)
    return graph.array(x.shape)
