"""The tasks of one raster: shuffled blocks -> pieces -> tiles -> chunks."""

import itertools
import operator
import pickle
from collections import defaultdict
from typing import Any

import dask.array
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, List, Task, TaskRef
from dask.tokenize import tokenize

from .. import _core
from . import _tasks
from ._tasks import Job, Window

Tile = tuple[Window, bytes, list[int]]
"""Its window, its discs, and the blocks that cut a piece for it."""


class _Layer:
    def __init__(self, token: str) -> None:
        self.tasks: dict[Any, Any] = {}
        self._token = token

    def name(self, kind: str) -> str:
        return f"idwgrid-{kind}-{self._token}"

    def add(self, kind: str, index: tuple[int, ...], function: Any, *arguments: Any) -> Any:
        key = (self.name(kind), *index)
        self.tasks[key] = Task(key, function, *arguments)
        return TaskRef(key)

    def constant(self, kind: str, index: int, value: Any) -> Any:
        """Stored once, however many tasks use it."""
        key = (self.name(kind), index)
        self.tasks[key] = DataNode(key, value)
        return TaskRef(key)


def _add_tiles(
    layer: _Layer, shared: Any, has_proxies: bool, blocks: list[Any], tiles: list[Tile]
) -> list[Any]:
    served = defaultdict(list)
    for number, (_, _, senders) in enumerate(tiles):
        for block in senders:
            served[block].append(number)

    pieces: list[list[Any]] = [[] for _ in tiles]
    wholes = []
    for block, points in enumerate(blocks):
        windows = [tiles[n][0] for n in served[block]]
        discs = List(*(layer.constant("discs", n, tiles[n][1]) for n in served[block]))
        cut = layer.add("cut", (block,), _tasks.cut, shared, TaskRef(points.key), windows, discs)
        if has_proxies:
            wholes.append(layer.add("summary", (block,), operator.getitem, cut, -1))
        # Each piece is a task's result, so that it alone travels to its tile.
        for place, n in enumerate(served[block]):
            pieces[n].append(layer.add("piece", (block, n), operator.getitem, cut, place))

    far = layer.add("summaries", (0,), list, List(*wholes)) if has_proxies else ()
    return [
        layer.add("tile", (n,), _tasks.tile_of, shared, window, senders, List(*pieces[n]), far)
        for n, (window, _, senders) in enumerate(tiles)
    ]


def raster(job: Job, blocks: Any, tiler: _core.Tiler, size: tuple[int, int], side: int) -> Any:
    """A Dask array of bands, rows and columns. `blocks` is the shuffled DataFrame."""
    columns, rows = ([(i, min(side, cells - i)) for i in range(0, cells, side)] for cells in size)
    windows = {
        (0, i, j): (column, row, width, height)
        for (i, (row, height)), (j, (column, width)) in itertools.product(
            enumerate(rows), enumerate(columns)
        )
    }
    tiles = {index: tiler.tiles(window) for index, window in windows.items()}

    layer = _Layer(tokenize(blocks, pickle.dumps((job, tiles))))
    shared = layer.constant("job", 0, job)
    partitions = blocks.to_delayed()
    every = [*itertools.chain(*tiles.values())]
    cells = iter(_add_tiles(layer, shared, job.core().has_proxies, partitions, every))
    for index, own in tiles.items():
        parts = [tile[0] for tile in own], List(*itertools.islice(cells, len(own)))
        layer.add("raster", index, _tasks.chunk_of, shared, windows[index], *parts)

    name = layer.name("raster")
    chunks = ((job.bands,), tuple(size for _, size in rows), tuple(size for _, size in columns))
    graph = HighLevelGraph.from_collections(name, layer.tasks, dependencies=partitions)
    return dask.array.Array(graph, name, chunks, job.dtype)
