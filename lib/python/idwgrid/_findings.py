"""Runs the core's table of checks on points. It mends them with a warning, or raises InputError."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Floats
from ._errors import InputError, warn
from ._options import reading_settings

if TYPE_CHECKING:
    from pyproj import CRS

LENGTHS = ("radius", "ellipse", "max_gap", "smoothing", "thin")


class Mends(NamedTuple):
    """Which numbers stand for missing ones, as in the core's pipeline/checks.hpp."""

    missing: list[float]
    codes: list[list[float]]
    x_codes: list[float]
    y_codes: list[float]
    no_fix: list[list[float]]

    def applied(
        self, x: Floats, y: Floats, values: list[Floats], weights: Floats
    ) -> tuple[Floats, list[Floats]]:
        """The x and the values, with NaN for each row and each value to leave out."""
        return _core.mended(x, y, values, weights, self) if any(self) else (x, values)


NO_MENDS = Mends([], [], [], [], [])

Facts = dict[str, Any]
"""What the checks know of the points and the job, as the core's PointFacts and Purpose name it.

`crs` is WKT, or empty. With `values_only`, locations and weights are checked already.
"""


@dataclass(frozen=True)
class Findings:
    facts: Facts
    mends: Mends
    digest: Floats
    in_degrees: bool

    def fault_where(self, **purpose: Any) -> str | None:
        """The error, if any, of a job with this further purpose."""
        facts = self.facts | purpose | ({"in_degrees": True} if self.in_degrees else {})
        try:
            _core.check_points(facts, lambda _: [self.digest], "joined")
        except InputError as error:
            return str(error)
        return None


def facts_from(options: Mapping[str, Any], crs: CRS | None, **more: Any) -> Facts:
    return {
        "settings": reading_settings(options),
        "crs": "" if crs is None else crs.to_wkt(),
        "in_degrees": options.get("distance") == "sphere",
        "values_are_chosen": True,
        "interpolates": True,
        "keeps_flat": options.get("distance") == "planar",
        "measures_lengths": any(options.get(name) is not None for name in LENGTHS),
        "has_transform": options.get("transform") is not None,
    } | more


def has_unit(cell: Any) -> bool:
    """Whether a cell size is given as a true length, as "5m" is."""
    return any(isinstance(part, str) and part.strip()[-1:].isalpha() for part in np.ravel(cell))


def checked(
    facts: Facts,
    summarise: Callable[[Mends], list[Floats]],
    row_at: Callable[[float, float], str] = lambda _x, _y: "",
    scope: str = "both",
) -> Findings:
    """`summarise` gives the digest of each batch of points, and `row_at` names an outlier's row.

    Points that are reprojected get the checks of the scope "input" before, and "joined" after.
    """
    mends, digest, in_degrees, notes, outlier = _core.check_points(
        facts, lambda mends: summarise(Mends(*mends)), scope
    )
    if in_degrees:
        notes.append("{x} and {y} are taken as EPSG:4326; crs names another system".format(**facts))
    for note in notes:
        warn(f"{facts['file']}: {note}" if "file" in facts else note)
    if outlier is not None and facts["interpolates"]:
        x, y, text = outlier
        warn(f"{row_at(x, y)}{text}\nIt may be real, so it is kept.")
    return Findings(facts, Mends(*mends), digest, in_degrees)


def checked_in(crs: CRS | None, before: Findings, digests: list[Floats]) -> Findings:
    """The checks that remain, for points that have been reprojected. They mend nothing."""
    moved = {} if crs is None else {"crs": crs.to_wkt(), "x": "", "y": ""}
    return checked(before.facts | moved, lambda _: digests, scope="joined")


def checked_values(
    x: Floats, y: Floats, values: list[Floats], options: Mapping[str, Any], /, **more: Any
) -> list[Floats]:
    """New values at locations that have been checked, with NaN for the missing ones."""
    facts = facts_from(options, None, values_only=True, repeats_by_nature=True, **more)
    weights = np.empty(0)
    found = checked(facts, lambda mends: [_core.digest(x, y, values, weights, mends)])
    return found.mends.applied(x, y, values, weights)[1]
