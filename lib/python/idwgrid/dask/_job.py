"""Takes a call's points through the stages, as the core's Pipeline does with points on disk."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core
from .._arrays import Floats
from .._checks import count, is_list, refusal
from .._covariate import Pixels, covariate_from
from .._crs import crs_from
from .._findings import facts_from
from .._inputs import check_lines, lines_among
from .._mask import counts_degrees
from .._options import settings_from
from .._points import Bands
from .._raster import Fitted
from .._reproject import Move, Site, may_move
from ._readings import Columns, bounds_of, checked_source, measured, reprojected
from ._source import Source, joined

if TYPE_CHECKING:
    from pyproj import CRS


_UNFITTED = Fitted()


@dataclass(frozen=True)
class Chain:
    """What the core's chain of stages is made from, in a form that travels to the workers."""

    settings: _core.Settings
    names: Sequence[str] = ()
    readings: Sequence[_core.Summary] = ()
    fitted: Fitted = _UNFITTED
    cells: _core.Grid | None = None

    def core(self) -> _core.Chain:
        return _core.Chain(self.settings, self.names, self.readings, self.fitted, self.cells)

    def buckets(self, count: int, table: Floats) -> Floats:
        return self.core().buckets(count, table)

    def as_readings(self, table: Floats) -> Floats:
        return _core.as_readings(self.settings, table)

    def merged(self, table: Floats) -> Floats:
        return self.core().merged(table)

    def parts_of(self, table: Floats) -> Floats:
        return self.core().parts_of(table)


def _sample(bands: Sequence[_core.Summary], table: Floats) -> Floats:
    return _core.fitting_sample(bands, table)


def _sample_of_all(bands: Sequence[_core.Summary], tables: Sequence[Floats]) -> Floats:
    return _sample(bands, joined(tables))


def _hull(settings: _core.Settings, geographic: bool, bands: int, table: Floats) -> Floats:
    x, y = table[:2].compress(~np.isnan(table[3 : 3 + bands]).all(axis=0), axis=1)
    return _core.hull(x, y, geographic, settings).T


class Job:
    """The points of one call, once they are checked, merged, fitted and made into parts.

    `crs` is for points that name none, `quantity` is what all the steps of a series hold, and
    `purpose` is for the checks.
    """

    def __init__(
        self,
        points: Any,
        columns: tuple[Any, Any, Any],
        options: Mapping[str, Any],
        crs: CRS | None,
        quantity: str = "",
        **purpose: bool,
    ) -> None:
        x, y, value = columns
        values: list[Any] = list(value) if is_list(value) else [value]
        if not values:
            raise refusal("value", value, "at least one column's name")
        self.names = names = [str(name) for name in values]
        bands = Bands(names, [], False, quantity)
        is_moved = may_move(crs, options.get("to_crs"))
        is_cloud = points._meta.attrs.get("is_cloud", False)
        is_ground = points._meta.attrs.get("is_ground", False) and names == ["z"]
        settings_in = partial(settings_from, options, has_cloud=is_cloud, is_ground=is_ground)
        if not is_moved:
            # A model that can't be divided is refused before any point is read.
            Chain(settings_in(bands.crs_among(crs, if_unnamed=True))[0]).core()
        covariate = covariate_from(options.get("covariate"), needs_raster=True)
        self.covariate: Pixels | None = covariate.raster if covariate else None

        weight = options.get("weight")
        labels = {"x": str(x), "y": str(y), "weight": str(weight or ""), "values": bands.labels}
        nature = {"repeats_by_nature": is_cloud, "is_cloud": is_cloud}
        facts = facts_from(options, crs, **labels, **nature, **purpose)
        read = Columns(x, y, weight, values, covariate.column if covariate else None)
        scope = "input" if is_moved else "both"
        source, found = checked_source(points, read, facts, options.get("crs") is None, scope)
        crs = crs_from("EPSG:4326") if found.in_degrees else crs
        if is_moved:
            are_heights = bands.are_heights(if_unnamed=True)
            move = Move.of(crs, any(are_heights), found.digest, options)
            source, found = reprojected(source, found, move, are_heights)
            crs = move.crs
        self.crs = bands.crs_among(crs, if_unnamed=True)
        site = Site(self.crs, _core.site_of(found.digest)[0])
        (self.settings,) = settings_in(self.crs, bounds=site.bounds)
        if lines_among(options):
            first, *others = source.survey.summaries[: len(names)]
            edges = sum(others, first).bounds
            check_lines(self.settings, options, edges, source.survey.samples[0][3])
        if covariate:
            source = measured(source, covariate, site, options)

        usual = max(2_000_000, 100 * math.isqrt(source.survey.rows))
        self.task_points = count("task_points", options.get("task_points", usual), 1000)
        self._readings = self._as_readings(source)
        self._chain = Chain(self.settings, names, self._readings.survey.summaries[: len(names)])
        self.bands = self._chain.core().bands
        self.has_axis = len(self.bands) > 1 or is_list(value)
        self.count = self._readings.survey.rows
        self.bounds = bounds_of(self._readings, len(names), self.settings)

    @property
    def site(self) -> Site:
        return Site(self.crs, self.bounds)

    def hull(self) -> Floats:
        """The x and y of the corners of the points' convex hull. It costs a pass."""
        corners = partial(
            _hull, self.settings, counts_degrees(self.crs, self.settings), len(self.names)
        )
        return np.ascontiguousarray(self._readings.reduced(corners, joined))

    def _as_readings(self, source: Source) -> Source:
        chain = Chain(self.settings)
        # Duplicates lie in one square of any thinning, so one shuffle serves both.
        if self.settings.merges or chain.core().merges:
            source = self._grouped(chain, source)
        if self.settings.merges or self.covariate is not None:
            source = source.mapped(chain.as_readings)
        return source

    def _grouped(self, chain: Chain, source: Source) -> Source:
        """Brings together the points that the chain merges, or else those at one location."""
        buckets = 1 + source.survey.rows * (3 + len(self.names)) // (2 * self.task_points)
        return source.dealt(partial(chain.buckets, buckets), buckets)

    def parts(self, cells: _core.Grid) -> tuple[Chain, Source]:
        """The fitted chain, and what the engine interpolates."""
        chain, source = replace(self._chain, cells=cells), self._readings
        if self.settings.keeps:
            source = self._grouped(chain, source)
        if chain.core().merges:
            source = source.mapped(chain.merged)
        if self.settings.fits_power or chain.core().is_open:
            merged = source.survey.summaries[: len(self.names)]
            sample = source.reduced(partial(_sample, merged), partial(_sample_of_all, merged))
            chain = replace(chain, fitted=Fitted.of(chain.core().fit(self.settings, sample)))
        chain.core().warn()
        return chain, source.mapped(chain.parts_of) if chain.core().changes_points else source


def crs_named(points: Any, options: Mapping[str, Any]) -> CRS | None:
    """By the options, or else by `read_las`."""
    return crs_from(points._meta.attrs.get("crs") if options.get("crs") is None else options["crs"])
