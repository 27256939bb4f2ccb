"""How well models predict points that they haven't seen."""

import itertools
import math
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

import numpy as np

from . import _core
from ._arrays import Floats
from ._checks import count, is_list, refusal, refuse_unknown
from ._crs import shared_crs
from ._errors import InputError, UsageError, warn
from ._options import ValidationOptions, engine_from, given_in, is_word, model_from
from ._points import Points, has_value, is_frame, points_from

_LISTED = ("power", "neighbors", "smoothing", "radius")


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


def validate(
    x: Any, y: Any = None, value: Any = None, **options: Unpack[ValidationOptions]
) -> Validation:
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
    refuse_unknown(options, ValidationOptions.__annotations__)
    given = given_in(options)
    if "folds" in given and "against" in given:
        raise UsageError("folds and against both say what to predict\nKeep one of them.")
    if "seed" in given and "folds" not in given:
        raise UsageError("seed needs folds")
    folds = count("folds", given["folds"], 2) if "folds" in given else 0
    seed = count("seed", given.get("seed", 1), 0)
    duplicates = str(given.get("duplicates", "keep"))

    points = points_from(x, y, value, given.get("weight"), given.get("crs"))
    checks, crs = None, points.crs
    if "against" in given:
        checks = _check_points(given["against"], points)
        crs = shared_crs(crs, checks.crs, "against")
    trials = _combinations(given)
    models = [model_from(trial, crs) for trial in trials]
    valued = _with_a_value(points)
    surface = valued.core(models[0], engine_from(given), duplicates)
    for trial, model in zip(trials, models, strict=True):
        if is_word(trial["power"], "auto"):
            model.band_powers = surface.with_options(model, surface.engine).best_powers()

    if checks is not None:
        return _ranked(checks, checks, models, surface.predict(models, checks.x, checks.y))
    if duplicates == "keep":
        _warn_of_repeats(valued)
    else:
        bands = replace(valued.bands, values=surface.values)
        kept = np.ones(len(surface.x), bool)
        points = valued = Points(surface.x, surface.y, bands, surface.weights, crs, kept, None)
    return _ranked(points, valued, models, surface.cross_validate(models, folds, seed))


def _combinations(given: dict[str, Any]) -> list[dict[str, Any]]:
    lists = [
        list(given[name]) if is_list(given.get(name)) else [given.get(name)] for name in _LISTED
    ]
    for name, choices in zip(_LISTED, lists, strict=True):
        if not choices:
            raise refusal(name, given[name], "at least one choice")
    return [given | dict(zip(_LISTED, each, strict=True)) for each in itertools.product(*lists)]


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


def _warn_of_repeats(points: Points) -> None:
    repeats = len(points.x) - len(np.unique(points.x + 1j * points.y))
    if repeats * 100 >= len(points.x):
        warn(
            f"{repeats} of {len(points.x)} points repeat a location, and so predict each other\n"
            "To leave out whole locations, pass duplicates='mean'."
        )


def _ranked(
    given: Points, points: Points, models: list[_core.Model], results: list[Floats]
) -> Validation:
    """`results` are for `points`, which are some of those `given`."""
    bands = points.bands
    scores: list[Score] = []
    best = []
    for band, (name, observed) in enumerate(zip(bands.names, bands.values, strict=True)):
        ranking = []
        for model, result in zip(models, results, strict=True):
            predicted = result.reshape(len(bands.names), -1)[band]
            predicted[np.flatnonzero(points.weights == 0)] = np.nan
            power = model.band_powers[band] if model.band_powers else model.power
            settings = power, model.neighbors or None, model.smoothing, model.radius
            ranking.append((Score(name, *settings, *_core.score(observed, predicted)), predicted))
        ranking.sort(key=lambda each: each[0].rmse if each[0].n else math.inf)
        scores += [score for score, _ in ranking]
        best.append(ranking[0][1])
    if not any(score.n for score in scores):
        raise InputError(
            "no point could be predicted from others\nWiden the search, or give more points."
        )

    return Validation(
        tuple(scores),
        _in_rows(given, [given.x], False),
        _in_rows(given, [given.y], False),
        _in_rows(points, bands.values, bands.has_axis),
        _in_rows(points, best, bands.has_axis),
    )


def _in_rows(points: Points, columns: list[Floats], has_axis: bool) -> Floats:
    """With NaN in the rows that `points` left out."""
    rows = np.full((len(points.kept), len(columns)), np.nan)
    rows[points.kept] = np.transpose(columns)
    return rows if has_axis else rows[:, 0]
