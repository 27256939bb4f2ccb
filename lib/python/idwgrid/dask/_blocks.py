"""Rectangles that hold about as many points each, and the shuffle that brings those together."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._arrays import Floats
from ._survey import Survey, points_in


class Blocks:
    """The leaves of a k-d tree that halves the sample until each stands for few enough points."""

    def __init__(self, survey: Survey, most_points: float) -> None:
        nodes: list[tuple[int, float, int, int, int]] = []
        boxes: list[Floats] = []

        def add(sample: Floats, shares: Floats, box: Floats) -> int:
            node = len(nodes)
            spread = np.ptp(sample, axis=1)
            # A leaf leads to itself.
            nodes.append((0, 0.0, node, node, len(boxes)))
            if shares.sum() <= most_points or not spread.any():
                boxes.append(box)
                return node
            axis = int(spread.argmax())
            cut = _median_above_least(sample[axis], shares)
            below, low, high = sample[axis] < cut, box.copy(), box.copy()
            low[axis + 2] = high[axis] = cut
            first = add(sample[:, below], shares[below], low)
            nodes[node] = (axis, cut, first, add(sample[:, ~below], shares[~below], high), -1)
            return node

        add(survey.sample, survey.shares, np.concatenate([survey.lowest[:2], survey.highest[:2]]))
        self._axis, self._cut, self._low, self._high, self._block = map(
            np.array, zip(*nodes, strict=True)
        )
        self.boxes: Floats = np.array(boxes).T
        """Rows of west, south, east and north."""

    def __len__(self) -> int:
        return int(self.boxes.shape[1])

    def holding(self, x: Floats, y: Floats) -> NDArray[np.int32]:
        node = np.zeros(len(x), np.intp)
        while ((block := self._block[node]) < 0).any():
            below = np.where(self._axis[node], y, x) < self._cut[node]
            node = np.where(below, self._low[node], self._high[node])
        return np.asarray(block, np.int32)


def _median_above_least(values: Floats, shares: Floats) -> float:
    order = values.argsort()
    sums = shares[order].cumsum()
    median = values[order[sums.searchsorted(sums[-1] / 2)]]
    return float(max(median, values[values > values.min()].min()))


def gaps(boxes: Floats, box: Sequence[Any]) -> Floats:
    """Between rectangles, given as west, south, east and north. They broadcast."""
    across = np.maximum(np.maximum(boxes[0] - box[2], box[0] - boxes[2]), 0)
    along = np.maximum(np.maximum(boxes[1] - box[3], box[1] - boxes[3]), 0)
    return np.asarray(np.hypot(across, along))


def _labelled(
    frame: Any, columns: Sequence[str], blocks: Blocks, partition_info: Mapping[str, Any]
) -> Any:
    points = points_in(frame, columns)
    table = dict(zip("xyzw", points, strict=False))
    rank = (partition_info["number"] << 32) + np.arange(points.shape[1])
    return pd.DataFrame({**table, "rank": rank, "block": blocks.holding(*points[:2])}, copy=False)


def shuffled(frame: Any, columns: Sequence[str], blocks: Blocks) -> Any:
    """A Dask DataFrame with a partition for each block, for `points_of`."""
    meta = _labelled(frame._meta, columns, blocks, {"number": 0})
    labelled = frame.map_partitions(_labelled, columns, blocks, meta=meta)
    return labelled.set_index("block", divisions=list(range(len(blocks) + 1)))


def points_of(block: Any) -> Floats:
    """In the input's order. A shuffle's own varies from run to run, and with it a sum's bits."""
    order = block["rank"].to_numpy().argsort(kind="stable")
    return np.stack([block[name].to_numpy()[order] for name in "xyzw" if name in block])
