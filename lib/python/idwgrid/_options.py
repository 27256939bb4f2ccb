"""Keyword arguments, put into the words of the library's option table. None means the default."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _core
from ._checks import is_list, parts_of, refusal
from ._crs import crs_from
from ._errors import InputError
from ._lines import barrier_lines, breaklines_from, fixed_shapes, flats_from
from ._reproject import Site

if TYPE_CHECKING:
    from pyproj import CRS


class Row(NamedTuple):
    name: str
    value: str
    example: str
    help: str
    needs: str
    is_of_grid: bool
    needs_no_file: bool


def rows_of(job: _core.Job) -> dict[str, Row]:
    """By their names in Python."""
    return {row[0].replace("-", "_"): Row(*row) for row in _core.option_rows(job)}


def _plain(job: _core.Job, of_grid: bool = False) -> set[str]:
    rows = rows_of(job).items()
    return {name for name, row in rows if row.needs_no_file and row.is_of_grid == of_grid}


ROWS = rows_of(_core.Job.validate) | rows_of(_core.Job.grid)

# Where the command takes a file or a column, these take an object.
_LINES = {"barriers", "fixed", "breaklines", "flatten"}
_OBJECTS = _LINES | {
    "weight",
    "crs",
    "at_crs",
    "like",
    "against",
    "covariate",
    "folds_by",
    "to_crs",
    "mask",
}
_POINTS = _LINES | {"weight", "crs", "to_crs", "duplicates", "missing", "covariate"}
SURFACE = _plain(_core.Job.grid) | _POINTS
LAYOUT = _plain(_core.Job.grid, of_grid=True) | {"like"}
MASK = {"mask", "mask_layer"}
RASTER = LAYOUT | MASK | {"window", "dtype", "verify"}
VALIDATION = _plain(_core.Job.validate) | _POINTS | {"against", "at_crs", "folds_by"}


def words_from(options: Mapping[str, Any]) -> dict[str, str]:
    words = {}
    for name, given in options.items():
        if given is None or (row := ROWS.get(name)) is None:
            continue
        if name in _OBJECTS or not row.value:
            # The library need only know that it is given.
            if name in _OBJECTS or given:
                words[row.name] = row.example
        elif not is_list(given):
            words[row.name] = _word(given)
        elif name == "clamp":
            ends = zip(parts_of(name, given, 2, "(min, max)"), ("-inf", "inf"), strict=True)
            words[name] = ",".join(other if end is None else _word(end) for end, other in ends)
        elif len(given) > 0:
            form = row.value.lower().split(",")
            if len(form) > 1 and all(map(str.isalnum, form)):
                parts_of(name, given, len(form), f"({', '.join(form)})")
            default = _core.default_words().get(row.name, "none")
            words[row.name] = ",".join(default if part is None else _word(part) for part in given)
        elif not row.value.endswith("...") and name != "missing":
            raise refusal(name, given, "at least one value")
    return words


def _word(given: Any) -> str:
    if isinstance(given, np.ndarray) and given.ndim == 0:
        given = given.item()
    is_fraction = isinstance(given, numbers.Real) and not isinstance(given, numbers.Integral)
    return repr(float(given)) if is_fraction else str(given)


def reading_settings(options: Mapping[str, Any]) -> _core.Settings:
    """Of the options that the checks need before the points' CRS is settled."""
    words = words_from({name: options.get(name) for name in ("missing", "duplicates")})
    return _core.Settings(words, _core.Job.grid, None, [])


def units_of(crs: CRS | None) -> tuple[str, bool, float]:
    """Its name, whether it is geographic, and the metres in its unit."""
    if crs is None:
        return "", False, 0.0
    metres = 0.0 if crs.is_geographic else crs.axis_info[0].unit_conversion_factor
    return crs.name, crs.is_geographic, metres


def settings_from(
    options: Mapping[str, Any],
    crs: CRS | None,
    job: _core.Job = _core.Job.grid,
    *,
    bounds: Sequence[float] = (),
    has_cloud: bool = False,
    is_ground: bool = False,
    has_contours: bool = False,
) -> list[_core.Settings]:
    """One for each model: only `validate` may have several. The switches choose the defaults.

    The lines are reprojected to `crs`, in the way that suits the points' `bounds`.
    """
    # The points are in their final CRS by now, whichever option chose it.
    words, site = words_from({**options, "to_crs": None}), Site(crs, bounds)
    missing = reading_settings(options).missing
    lines = (
        barrier_lines(options.get("barriers"), site),
        fixed_shapes(options.get("fixed"), site),
        breaklines_from(options.get("breaklines"), site, missing),
        flats_from(options.get("flatten"), site, missing),
    )
    choices = _core.combinations(words) if job == _core.Job.validate else [words]
    choices = [_core.with_input_defaults(c, has_cloud, is_ground, has_contours) for c in choices]
    found = [_core.Settings(choice, job, units_of(crs), *lines) for choice in choices]
    if found[0].on_sphere and crs is not None:
        unit = crs.axis_info[0]
        if not math.isclose(unit.unit_conversion_factor, math.pi / 180):
            raise InputError(
                f"the unit of {crs.name} is the {unit.unit_name}, and the sphere needs degrees\n"
                "Reproject the points with to_crs."
            )
    return found


_HAS_TWIN = {name.replace("-", "_"): has_twin for name, has_twin in _core.reading_options()}
READING = set(_HAS_TWIN)
"""The options that say how to read a file."""
TWINNED = {name for name, has_twin in _HAS_TWIN.items() if has_twin}
"""Those that a file of places has its own of, such as at_x."""


def read_options(options: Mapping[str, Any]) -> _core.ReadOptions:
    words = []
    for name, given in options.items():
        if given is None or name not in READING | {"threads"}:
            continue
        parts = [str(part) for part in given] if is_list(given) else [str(given)]
        if name in ("crs", "to_crs") and parts not in (["none"], ["utm"]):
            parts = [crs.to_wkt()] if (crs := crs_from(given, name)) else []
        elif name == "skip_bad_rows":
            parts = [""] if given else []
        elif name != "value" and parts:
            parts = [",".join(parts)]
        words += [(name.replace("_", "-"), part) for part in parts]
    return _core.ReadOptions(words)


def taken_for_places(options: dict[str, Any]) -> dict[str, Any]:
    """Takes each at_NAME out of the options, and gives it as NAME."""
    return {name: options.pop(f"at_{name}", None) for name in TWINNED}


def for_places(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options for reading, with each at_NAME in the place of NAME."""
    return {name: options.get(f"at_{name}" if name in TWINNED else name) for name in READING}
