"""The shuffle that brings each block's points together."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .. import _core
from .._arrays import Floats
from .._findings import Mends
from ._survey import points_in


def _labelled(
    frame: Any,
    columns: Sequence[str],
    mends: Sequence[Any],
    cuts: bytes,
    partition_info: Mapping[str, Any],
) -> Any:
    points = points_in(frame, columns, Mends(*mends))
    table = dict(zip("xyzw", points, strict=False))
    rank = (partition_info["number"] << 32) + np.arange(points.shape[1])
    block = _core.blocks_holding(cuts, points[0], points[1]).astype(np.int32)
    return pd.DataFrame({**table, "rank": rank, "block": block}, copy=False)


def shuffled(frame: Any, columns: Sequence[str], mends: Mends, tiler: _core.Tiler) -> Any:
    """A Dask DataFrame with a partition for each block, for `points_of`."""
    meta = _labelled(frame._meta, columns, mends, tiler.cuts, {"number": 0})
    labelled = frame.map_partitions(_labelled, columns, tuple(mends), tiler.cuts, meta=meta)
    return labelled.set_index("block", divisions=list(range(tiler.blocks + 1)))


def points_of(block: Any) -> Floats:
    """In the input's order. A shuffle's own varies from run to run, and with it a sum's bits."""
    order = block["rank"].to_numpy().argsort(kind="stable")
    return np.stack([block[name].to_numpy()[order] for name in "xyzw" if name in block])
