"""Keyword options, and the core's Model and Engine that they describe. None means the default."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _core
from ._barriers import barrier_lines
from ._checks import count, is_list, number, parts_of, refusal
from ._crs import is_on_sphere, length

if TYPE_CHECKING:
    from numpy.typing import DTypeLike
    from pyproj import CRS

Length = float | str
Power = float | Literal["auto"]
Neighbors = int | Literal["all"]


class PointOptions(TypedDict, total=False):
    weight: Any
    crs: Any
    duplicates: Literal["keep", "mean", "median", "min", "max"] | None


class EngineOptions(TypedDict, total=False):
    tolerance: float | None
    method: Literal["auto", "reference", "weights", "direct", "tree", "neighbors"] | None
    device: str | int | None
    threads: int | None
    memory: int | str | None


class SelectionOptions(TypedDict, total=False):
    """The model's options that `validate` takes one of."""

    ellipse: tuple[Length, Length, float] | None
    min_points: int | None
    sectors: int | None
    per_sector: int | None
    max_gap: Length | None
    anisotropy: tuple[float, float] | None
    barriers: Any
    distance: Literal["planar", "sphere"] | None


class ModelOptions(SelectionOptions, total=False):
    power: Power | None
    smoothing: Length | None
    neighbors: Neighbors | None
    radius: Length | None
    stats: str | Sequence[str] | None


class GridOptions(TypedDict, total=False):
    extent: Any
    cell: Length | tuple[Length, Length] | None
    size: tuple[int, int] | None
    snap: bool
    like: Any


class RasterOptions(GridOptions, total=False):
    window: Any
    dtype: DTypeLike | None
    verify: int | None


class SurfaceOptions(PointOptions, ModelOptions, EngineOptions, total=False):
    pass


class GriddingOptions(SurfaceOptions, RasterOptions, total=False):
    pass


class ValidationOptions(PointOptions, SelectionOptions, EngineOptions, total=False):
    power: Power | Sequence[Power] | None
    smoothing: Length | Sequence[Length] | None
    neighbors: Neighbors | Sequence[Neighbors] | None
    radius: Length | Sequence[Length | None] | None
    folds: int | None
    seed: int | None
    against: Any


def given_in(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def is_word(given: object, word: str) -> bool:
    return isinstance(given, str) and given == word


def model_from(options: Mapping[str, Any], crs: CRS | None) -> _core.Model:
    """Reads the ModelOptions among `options`. With power="auto", the power is left at 2."""
    given = given_in(options)
    model = _core.Model()
    model.sphere = is_on_sphere(given.get("distance"), crs)
    if "power" in given and not is_word(given["power"], "auto"):
        model.power = number("power", given["power"], "a number, or 'auto'")
    if "neighbors" in given and not is_word(given["neighbors"], "all"):
        form = "a whole number from 1 up, or 'all'"
        model.neighbors = count("neighbors", given["neighbors"], form=form)
    for name in ("smoothing", "radius", "max_gap"):
        if name in given:
            setattr(model, name, length(name, given[name], crs, model.sphere))
    for name, least in (("min_points", 1), ("sectors", 2), ("per_sector", 1)):
        if name in given:
            setattr(model, name, count(name, given[name], least))
    if "ellipse" in given:
        *radii, angle = parts_of("ellipse", given["ellipse"], 3, "(radius, radius, angle)")
        radii = [length("ellipse", radius, crs, model.sphere) for radius in radii]
        model.ellipse = (*radii, number("ellipse", angle, "an angle in degrees"))
    if "anisotropy" in given:
        parts = parts_of("anisotropy", given["anisotropy"], 2, "(ratio, angle)")
        model.anisotropy = [number("anisotropy", part) for part in parts]
    if "barriers" in given:
        model.barriers = barrier_lines(given["barriers"], crs)
    if "stats" in given:
        model.stats = _statistics(given["stats"])
    model.check()
    return model


def _statistics(given: Any) -> list[str]:
    names = given if is_list(given) else str(given).split(",")
    names = [str(name).strip().replace("_", "-") for name in names]
    if len(set(names)) < len(names):
        raise refusal("stats", given, "each name once")
    return names


def engine_from(options: Mapping[str, Any]) -> _core.Engine:
    """Reads the EngineOptions among `options`."""
    given = given_in(options)
    engine = _core.Engine()
    engine.tolerance = number("tolerance", given.get("tolerance", engine.tolerance))
    engine.method = str(given.get("method", engine.method))
    engine.device = str(given.get("device", engine.device))
    engine.threads = min(count("threads", given.get("threads", engine.threads), 0), 2**32 - 1)
    engine.memory = _bytes(given.get("memory", engine.memory))
    engine.check()
    return engine


def _bytes(given: object) -> int:
    form = "a number of bytes, or a size such as '512M' or '2G'"
    if isinstance(given, str):
        parts = re.fullmatch(r"(\d+\.?\d*) ?(?:([kmgt])(?:i?b)?|b)?", given.lower())
        if not parts:
            raise refusal("memory", given, form)
        given = int(float(parts[1]) * 1024 ** " kmgt".index(parts[2] or " "))
    return count("memory", given, form=form)


def band_names(values: Sequence[str], model: _core.Model) -> tuple[str, ...]:
    """The values' names, then those of each one's statistics."""
    prefixes = [f"{name}_" for name in values] if len(values) > 1 else [""]
    return (*values, *(prefix + name for prefix in prefixes for name in model.stats))
