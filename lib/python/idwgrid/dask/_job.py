"""What every task of one raster knows, and which models can be computed in parts."""

import copy
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _core
from .._arrays import Floats
from .._errors import UsageError
from ._survey import Survey

Window = tuple[int, int, int, int]

FAR_SHARE = 0.1
"""Of the tolerance, for summarising or dropping far points."""


@dataclass(frozen=True)
class Summaries:
    """How far from a tile a box of points must be, for its proxies to stand in for it."""

    ratio: float
    """In lengths of the box's longer side."""
    least_gap: float


@dataclass(frozen=True)
class Job:
    model: _core.Model
    engine: _core.Engine
    grid: _core.Grid
    duplicates: str
    dtype: np.dtype[Any]
    lowest: float
    highest: float
    summaries: Summaries | None
    """None where a cell needs only the points near it."""

    @property
    def bands(self) -> int:
        return 1 + len(self.model.stats)

    def centres(self, window: Window) -> tuple[float, float, float, float]:
        """The rectangle through the centres of the window's outer cells."""
        column, row, columns, rows = window
        width, height = self.grid.cell
        return (
            self.grid.west + (column + 0.5) * width,
            self.grid.north - (row + rows - 0.5) * height,
            self.grid.west + (column + columns - 0.5) * width,
            self.grid.north - (row + 0.5) * height,
        )

    def engine_for(self, share: float) -> _core.Engine:
        """With that share of the tolerance."""
        engine = copy.copy(self.engine)
        engine.tolerance *= share
        return engine


def surface_of(
    points: Floats, model: _core.Model, engine: _core.Engine, duplicates: str = "keep"
) -> _core.Interpolator:
    weights = points[3] if len(points) > 3 else np.empty(0)
    return _core.Interpolator(
        points[0], points[1], [""], [points[2]], weights, model, engine, duplicates
    )


def area_radius(model: _core.Model) -> float:
    """No point farther than this is selected."""
    return max(model.ellipse[:2]) if model.ellipse else model.radius or math.inf


def uses_all_points(model: _core.Model) -> bool:
    return not model.neighbors and math.isinf(area_radius(model))


def stretches(model: _core.Model) -> tuple[float, float]:
    """The least and the most that a length on the ground counts for."""
    along = 1 / model.anisotropy[0] if model.anisotropy else 1
    return min(along, 1), max(along, 1)


def rounding(survey: Survey, grid: _core.Grid) -> float:
    """More than any coordinate is off by, and than a point on a cell is from its centre."""
    far = (grid.west + grid.size[0] * grid.cell[0], grid.north - grid.size[1] * grid.cell[1])
    edges = (*survey.lowest[:2], *survey.highest[:2], grid.west, grid.north, *far)
    return 2e-15 * float(np.abs(edges).max())


def check_divisible(model: _core.Model, engine: _core.Engine) -> None:
    if model.sphere:
        raise UsageError(
            "idwgrid.dask measures in the plane, and these points are on the sphere\n"
            "Project them, or measure in degrees with distance='planar'."
        )
    if (model.sectors or model.barriers) and math.isinf(area_radius(model)):
        name = "sectors" if model.sectors else "barriers"
        raise UsageError(f"with {name}, a cell could need any point\nAdd a radius.")
    if not uses_all_points(model):
        return
    if model.stats or model.min_points > 1:
        name = "stats" if model.stats else "min_points"
        raise UsageError(f"idwgrid.dask takes {name} only with neighbors, a radius or an ellipse")
    if engine.tolerance < 1e-10:
        raise UsageError(
            f"a tolerance of {engine.tolerance} allows no summaries of far points\n"
            "Give 1e-10 or more, or neighbors or a radius."
        )


def summaries_for(
    model: _core.Model, engine: _core.Engine, survey: Survey, grid: _core.Grid
) -> Summaries | None:
    """None for a local model, and for a power so steep that far points are dropped instead."""
    error = FAR_SHARE * engine.tolerance
    ratio = _core.summary_ratio(model.power, error) if uses_all_points(model) else None
    if ratio is None:
        return None
    # A proxy's coordinates are rounded, which counts for more the nearer it is; and none may pass
    # for a point within max_gap.
    least_gap = rounding(survey, grid) * max(model.power, 1) / error + (model.max_gap or 0)
    return Summaries(ratio, least_gap * stretches(model)[1])
