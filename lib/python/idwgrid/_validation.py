"""How well models predict points that they haven't seen."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, is_a, is_frame
from ._checks import refusal, refuse_unknown
from ._columns import axis_of, column_named, coordinate_names
from ._covariate import Covariate, covariate_from
from ._crs import Heights, crs_from, height_factor, heights_of
from ._errors import InputError
from ._inputs import checked_points, inputs_from, location_names, settings_for, used_rows
from ._loading import loaded
from ._options import VALIDATION
from ._pickles import Stored
from ._places import Places, refuse_swapped
from ._points import Points, column_of, has_value, points_from
from ._progress import with_progress
from ._reproject import Site
from ._series import series_from


@dataclass(frozen=True)
class Score(Stored):
    """One model's errors for one value. Lengths are in the CRS's unit, or metres on the sphere."""

    value: str
    power: float
    neighbors: int | None
    smoothing: float
    radius: float | None
    n: int
    """The points scored, which are those that every model predicts."""
    rmse: float
    mae: float
    bias: float
    """The mean residual: observed less predicted."""
    fit: str = "mean"
    thin: float | None = None
    gradient: float | None = None
    """With `covariate`: as given, or as fitted to all the points."""
    variogram: str | None = None
    """With kriging: as given, or as fitted to all the points."""
    within: float | None = None
    """With kriging: the share of the points that lie within 1.96 standard errors."""


@dataclass(frozen=True, eq=False)
class Validation(Stored):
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
    transform: str | None = field(default=None, repr=False)
    pooled: tuple[Score, ...] = field(default=(), repr=False)
    """The models, best first, over the readings of all the values. Powers that differ are NaN."""

    @property
    def residual(self) -> Floats:
        """Observed less predicted; for bearings, by the shorter angle."""
        plain = self.observed - self.predicted
        return plain - 360 * np.round(plain / 360) if self.transform == "bearing" else plain


@with_progress
def validate(*given: Any, **options: Any) -> Validation:
    """Predicts each point without it, and ranks models by their RMSE.

        best = idwgrid.validate(x, y, zinc, power=[1, 2, 3], neighbors=[8, 16]).results[0]

    The points and the options for points, model and engine are those of `grid`, without `stats`
    and `exceed`.

    Args:
        fit, power, neighbors, smoothing, radius, thin: May be lists, and every combination is
            tried.
        covariate: As in `grid`, or the points' heights alone.
        folds: Predicts each of this many random groups from the others, instead of leaving out
            one location, line or track at a time.
        leave_out: "locations" keeps the rest of a point's track, and "points" all other points.
        folds_by: An entry for each point, a column's name, or "feature" for each row of a
            GeoDataFrame. Points with the same entry are left out together.
        seed: Deals other groups (default 1).
        against: Check points to predict instead: a file or a DataFrame with the same value
            columns, or a tuple (x, y, value).
        at_crs: What the check points are in, if they don't say.
    """
    x, y, value, options = loaded(given, options)
    refuse_unknown(options, VALIDATION | {"band_by"})
    if series := series_from(x, y, value, options):
        x, y, value, options = series.x, series.y, series.values, series.options
    points = inputs_from(x, y, value, options)
    if points.survey and points.survey.has_cloud and not _has_folds(options):
        # A cloud has no tracks to leave out.
        options["leave_out"] = "locations"
    against: Any = options.get("against")
    checks = None
    if points.crs is None and is_frame(against) and against.crs is not None:
        points = replace(points, crs=against.crs.to_2d())
    are_heights = points.bands.hold("height", "depth", if_unnamed=True)
    declared = heights_of(points.crs if are_heights else None)
    points, found = checked_points(points, location_names(x, y, points), options)
    crs = points.crs
    choices = settings_for(points, found, options, _core.Job.validate)
    if against is not None:
        declared = declared if points.height_factor == 1 else heights_of(crs)
        checks = _check_points(against, points, declared, options)
        used = used_rows(points.bands.values, points.weights)
        bounds = _core.bounds(points.x[used], points.y[used], choices[0])
        places = Places((checks.x, checks.y), checks.crs)
        places.move_to(Site(crs, bounds), options.get("to_crs") is not None, "the check points")
        places.check_near(choices[0], bounds, "against")
        checks = replace(checks, x=places.x, y=places.y, crs=crs)
    if covariate := covariate_from(options.get("covariate"), needs_raster=False):
        site = Site(crs, _core.site_of(found.digest)[0])
        points = covariate.measured(points, site, x, options)
        if checks is not None:
            checks = _measured_checks(covariate, checks, site, options)
    duplicates = str(options.get("duplicates") or "keep")
    # Rows without a value would take places in the folds.
    scored = points.only(has_value(points.bands.values))
    surface = scored.core(choices[0], duplicates)
    is_kept = duplicates == "keep"
    heights = scored.merged(scored.heights, choices[0], "keep" if is_kept else "mean")
    groups = _groups(options.get("folds_by"), x, scored)
    groups = scored.merged(groups, choices[0], "keep" if is_kept else "min")
    if checks is not None:
        points = scored = checks
    elif not is_kept:
        bands = replace(scored.bands, values=surface.values)
        kept = np.ones(len(surface.x), bool)
        points = scored = Points(surface.x, surface.y, bands, surface.weights, crs, kept, None)

    columns = [] if checks is None else [checks.x, checks.y, checks.heights, *checks.bands.values]
    scores, best, pooled = surface.validate(choices, heights, groups, columns)
    return Validation(
        tuple(Score(*score) for score in scores),
        _in_rows(points, [points.x], False),
        _in_rows(points, [points.y], False),
        _in_rows(scored, scored.bands.values, scored.bands.has_axis),
        _in_rows(scored, best, scored.bands.has_axis),
        options.get("transform"),
        tuple(Score(*score) for score in pooled),
    )


def _has_folds(options: Mapping[str, Any]) -> bool:
    return any(options.get(n) is not None for n in ("leave_out", "folds", "folds_by", "against"))


def _check_points(
    against: Any, points: Points, heights: Heights, options: Mapping[str, Any]
) -> Points:
    """In their own CRS, but in the `heights` of the `points`, and with their order of bands."""
    names = points.bands.names
    if isinstance(against, Points):
        checks = against
    elif is_frame(against):
        checks = points_from(against, None, names)
    elif is_a(against, "pandas", "DataFrame"):
        x, y = coordinate_names(against, {})
        values = {name: column_named(against, name) for name in names}
        in_degrees = axis_of(x) == "longitude" and points.crs and points.crs.is_projected
        checks = points_from(against[x], against[y], values, crs=4326 if in_degrees else None)
    elif isinstance(against, tuple) and len(against) in (2, 3):
        checks = points_from(against[0], against[1] if len(against) == 3 else None, against[-1])
    else:
        raise refusal("against", type(against), "a path, a DataFrame or a tuple (x, y, value)")
    own = crs_from(options.get("at_crs"), "at_crs") or checks.crs
    if isinstance(against, tuple):
        refuse_swapped(*(against[:2] if len(against) == 3 else getattr(against[0], "columns", ())))
    scale = height_factor(heights, heights_of(own), "the points", "against")
    reading = {"missing": options.get("missing"), "distance": "planar", "duplicates": "keep"}
    checks, _ = checked_points(
        replace(checks, crs=own or points.crs),
        ["", ""],
        reading,
        file="against",
        interpolates=False,
    )
    bands = [scale * band for band in checks.bands.values]
    if len(bands) != len(names):
        raise InputError(f"against has {len(bands)} values for each point, not {len(names)}")
    if sorted(checks.bands.names) == sorted(set(names)):
        bands = [bands[checks.bands.names.index(name)] for name in names]
    return replace(checks, crs=own, bands=replace(points.bands, values=bands))


def _measured_checks(
    covariate: Covariate, checks: Points, site: Site, options: Mapping[str, Any]
) -> Points:
    """By their own column of the covariate's name, or else by its raster."""
    name, against = covariate.column, options["against"]
    columns = checks.survey.extras if checks.survey else getattr(against, "columns", ())
    has_column = isinstance(name, str) and name in columns
    if has_column and is_a(against, "pandas", "DataFrame"):
        covariate = replace(covariate, column=against[name])
    own = covariate if has_column else replace(covariate, column=None)
    return own.measured(checks, site, against, options, "check point")


def _groups(given: Any, frame: Any, points: Points) -> Floats:
    if given is None:
        return np.empty(0)
    if isinstance(given, str) and given == "feature" and not points.survey:
        given = np.arange(len(frame))
    return column_of("folds_by", given, frame, points, as_groups=True)


def _in_rows(points: Points, columns: list[Floats], has_axis: bool) -> Floats:
    """With NaN in the rows that `points` left out."""
    rows = np.full((len(points.kept), len(columns)), np.nan)
    rows[points.kept] = np.transpose(columns)
    return rows if has_axis else rows[:, 0]
