"""How well models predict points that they haven't seen."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats
from ._checks import refusal, refuse_unknown
from ._crs import shared_crs
from ._degrees import may_be_degrees, warn_of_degrees
from ._errors import InputError
from ._options import VALIDATION, settings_from
from ._points import Points, has_value, inputs_from, is_frame, location_columns, points_from


@dataclass(frozen=True)
class Score:
    """One model's errors for one value. Lengths are in the CRS's unit, or metres on the sphere."""

    value: str
    power: float
    neighbors: int | None
    smoothing: float
    radius: float | None
    n: int
    """The points scored. Compare only equal n: a small radius skips the hard points."""
    rmse: float
    mae: float
    bias: float
    """The mean of predicted less observed."""


@dataclass(frozen=True, eq=False)
class Validation:
    """The scores, and the points under each value's best model.

    The arrays have a row for each row given, or for each location where `duplicates` merged them,
    and a column for each value where there are several.
    """

    results: tuple[Score, ...]
    """For each value its models, best first. `pandas.DataFrame(results)` is a table of them."""
    x: Floats = field(repr=False)
    y: Floats = field(repr=False)
    observed: Floats = field(repr=False)
    predicted: Floats = field(repr=False)

    @property
    def residual(self) -> Floats:
        """Observed less predicted."""
        return self.observed - self.predicted


def validate(x: Any, y: Any = None, value: Any = None, **options: Any) -> Validation:
    """Predicts each point without it, and ranks models by their RMSE.

        best = idwgrid.validate(x, y, zinc, power=[1, 2, 3], neighbors=[8, 16]).results[0]

    The points and the options for points, model and engine are those of `grid`, without `stats`.

    Args:
        power, neighbors, smoothing, radius: May be lists, and every combination is tried.
        folds: Predicts each of this many random groups from the others, instead of leaving out
            one point at a time.
        seed: Deals other groups (default 1).
        against: Check points to predict instead: a GeoDataFrame with the same value columns, or a
            tuple (x, y, value).
    """
    refuse_unknown(options, VALIDATION)
    points = inputs_from(x, y, value, options)
    checks, crs = None, points.crs
    if options.get("against") is not None:
        checks = _check_points(options["against"], points)
        crs = shared_crs(crs, checks.crs, "against")
    choices = settings_from(options, crs, _core.Job.validate)
    if may_be_degrees(options, crs):
        warn_of_degrees(location_columns(x, y, points), points.x, points.y)
    duplicates = str(options.get("duplicates") or "keep")
    scored = _with_a_value(points)
    surface = scored.core(choices[0], duplicates)
    if checks is not None:
        points = scored = checks
    elif duplicates != "keep":
        bands = replace(scored.bands, values=surface.values)
        kept = np.ones(len(surface.x), bool)
        points = scored = Points(surface.x, surface.y, bands, surface.weights, crs, kept, None)

    columns = [] if checks is None else [checks.x, checks.y, *checks.bands.values]
    scores, best = surface.validate(choices, columns)
    return Validation(
        tuple(Score(*score) for score in scores),
        _in_rows(points, [points.x], False),
        _in_rows(points, [points.y], False),
        _in_rows(scored, scored.bands.values, scored.bands.has_axis),
        _in_rows(scored, best, scored.bands.has_axis),
    )


def _check_points(against: Any, points: Points) -> Points:
    names = points.bands.names
    if is_frame(against):
        checks = points_from(against, None, names)
    elif isinstance(against, tuple) and len(against) in (2, 3):
        checks = points_from(against[0], against[1] if len(against) == 3 else None, against[-1])
    else:
        raise refusal("against", type(against), "a GeoDataFrame or a tuple (x, y, value)")
    values = checks.bands.values
    if len(values) != len(names):
        raise InputError(f"against has {len(values)} values for each point, not {len(names)}")
    if sorted(checks.bands.names) == sorted(set(names)):
        values = [values[checks.bands.names.index(name)] for name in names]
    return replace(checks, bands=replace(points.bands, values=values))


def _with_a_value(points: Points) -> Points:
    """Without the rows that have no value, which would take places in the folds."""
    rows = has_value(points.bands.values)
    if rows.all():
        return points
    kept = points.kept.copy()
    kept[points.kept] = rows
    bands = replace(points.bands, values=[values[rows] for values in points.bands.values])
    weights = points.weights[rows] if len(points.weights) else points.weights
    return replace(
        points, x=points.x[rows], y=points.y[rows], bands=bands, weights=weights, kept=kept
    )


def _in_rows(points: Points, columns: list[Floats], has_axis: bool) -> Floats:
    """With NaN in the rows that `points` left out."""
    rows = np.full((len(points.kept), len(columns)), np.nan)
    rows[points.kept] = np.transpose(columns)
    return rows if has_axis else rows[:, 0]
