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

from . import _tasks
from ._job import Job
from ._tiles import Tile, Tiler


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
    layer: _Layer, job: Job, shared: Any, blocks: list[Any], tiles: list[Tile]
) -> list[Any]:
    served = defaultdict(list)
    for number, tile in enumerate(tiles):
        for block in tile.blocks:
            served[block].append(number)

    pieces: list[dict[int, Any]] = [{} for _ in tiles]
    wholes = []
    for block, points in enumerate(blocks):
        if job.summaries:
            windows = [tiles[number].window for number in served[block]]
            arguments = (job.summaries, TaskRef(points.key), windows)
            cut = layer.add("cut", (block,), _tasks.cut_summarised, shared, *arguments)
            wholes.append(layer.add("summary", (block,), operator.getitem, cut, -1))
        else:
            discs = List(*(layer.constant("discs", n, tiles[n].discs) for n in served[block]))
            cut = layer.add("cut", (block,), _tasks.cut_near, shared, TaskRef(points.key), discs)
        # Each piece is a task's result, so that it alone travels to its tile.
        for place, number in enumerate(served[block]):
            pieces[number][block] = layer.add(
                "piece", (block, number), operator.getitem, cut, place
            )

    if not job.summaries:
        return [
            layer.add(
                "tile", (n,), _tasks.near_cells, shared, tile.window, List(*pieces[n].values())
            )
            for n, tile in enumerate(tiles)
        ]
    far = layer.add("summaries", (0,), list, List(*wholes))
    return [
        layer.add(
            "tile",
            (n,),
            _tasks.summarised_cells,
            shared,
            tile.window,
            tile.blocks,
            List(*pieces[n].values()),
            far,
        )
        for n, tile in enumerate(tiles)
    ]


def raster(job: Job, blocks: Any, tiler: Tiler, chunk_side: int, most_points: int) -> Any:
    """A Dask array of bands, rows and columns. `blocks` is the shuffled DataFrame."""
    columns, rows = (
        [(first, min(chunk_side, size - first)) for first in range(0, size, chunk_side)]
        for size in job.grid.size
    )
    windows = {
        (0, i, j): (column, row, width, height)
        for (i, (row, height)), (j, (column, width)) in itertools.product(
            enumerate(rows), enumerate(columns)
        )
    }
    tiles = {index: list(tiler.tiles(window)) for index, window in windows.items()}

    layer = _Layer(tokenize(blocks, pickle.dumps(job), chunk_side, most_points))
    shared = layer.constant("job", 0, job)
    partitions = blocks.to_delayed()
    cells = iter(_add_tiles(layer, job, shared, partitions, [*itertools.chain(*tiles.values())]))
    for index, own in tiles.items():
        parts = [tile.window for tile in own], List(*itertools.islice(cells, len(own)))
        layer.add("raster", index, _tasks.chunk_of, shared, windows[index], *parts)

    name = layer.name("raster")
    chunks = ((job.bands,), tuple(size for _, size in rows), tuple(size for _, size in columns))
    graph = HighLevelGraph.from_collections(name, layer.tasks, dependencies=partitions)
    return dask.array.Array(graph, name, chunks, job.dtype)
