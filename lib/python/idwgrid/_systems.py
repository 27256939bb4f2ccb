"""What the core's readers ask about a CRS, answered by pyproj. They hold each one as its WKT."""

from __future__ import annotations

import contextlib
import functools
import math
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Floats
from ._crs import crs_from, heights_of, is_same
from ._errors import UsageError
from ._reproject import Site, Transformation

if TYPE_CHECKING:
    from pyproj import CRS

Described = tuple[Any, ...] | None
"""The fields of the core's Crs, or None for an unknown one."""
Unit = tuple[str, float]
"""Its name, and its metres or 0."""


@functools.lru_cache(maxsize=32)
def _parsed(definition: str) -> CRS:
    crs = crs_from(definition)
    assert crs is not None
    return crs


def described(crs: CRS | None) -> Described:
    if crs is None or crs.name.startswith("Undefined") or not crs.axis_info:
        return None
    code = crs.to_json_dict().get("id")
    name = f"{crs.name} ({code['authority']}:{code['code']})" if code else crs.name
    unit = crs.axis_info[0].unit_name, crs.axis_info[0].unit_conversion_factor
    in_degrees = crs.is_geographic and math.isclose(unit[1], math.pi / 180, rel_tol=1e-6)
    heights, kind, datum, height_unit = heights_of(crs), "", "", ("", 0.0)
    if heights.metres and crs.is_compound:
        kind, datum = crs.sub_crs_list[-1].name, heights.datum or "unknown"
        height_unit = crs.axis_info[-1].unit_name, abs(heights.metres)
    elif heights.metres and crs.geodetic_crs and crs.datum:
        kind, datum = f"{crs.geodetic_crs.name} ellipsoidal height", f"ellipsoid {crs.datum.name}"
    return (
        *(crs.to_wkt(), name, crs.is_geographic, in_degrees),
        ("", 0.0) if crs.is_geographic else unit,
        height_unit,
        (kind, "".join(filter(str.isalnum, datum.lower())), heights.metres),
    )


@functools.lru_cache(maxsize=32)
def named(definition: str) -> Described:
    try:
        return described(_parsed(definition))
    except UsageError:
        return None


def of_wkt(record: bytes) -> Described:
    text = record.split(b"\0")[0].decode(errors="replace")
    return named(text) if "[" in text else None


def of_keys(
    projected: bool, code: int, unit: Unit, vertical: int, height_unit: Unit, tiff: bytes
) -> tuple[Described, str | None]:
    """By a LAS file's GeoTIFF keys, and with any note on them."""
    import pyproj

    note = None
    if (crs := _coded(code)) is None:
        crs = _of_tiff(tiff) if tiff else None
    elif unit[1] and not math.isclose(crs.axis_info[0].unit_conversion_factor, unit[1]):
        coded = f"{crs.name} has the {crs.axis_info[0].unit_name}"
        note = f"the unit is the {unit[0]}, as its unit key says, though {coded}"
        crs = _in_unit(crs.to_2d(), unit)
    if crs is None or not (crs.is_projected if projected else crs.is_geographic):
        return None, None
    if (heights := _coded(vertical)) is not None and heights.is_vertical:
        metres = heights.axis_info[0].unit_conversion_factor
        if height_unit[1] and not math.isclose(metres, height_unit[1], rel_tol=1e-5):
            heights = _in_unit(heights, height_unit)
        with contextlib.suppress(pyproj.exceptions.CRSError):
            crs = crs_from(pyproj.crs.CompoundCRS(f"{crs.name} + {heights.name}", [crs, heights]))
    return described(crs), note


def _coded(code: int) -> CRS | None:
    return _parsed(f"EPSG:{code}") if code and named(f"EPSG:{code}") else None


def _in_unit(crs: CRS, unit: Unit) -> CRS:
    parts = crs.to_json_dict()
    parts.pop("id", None)
    parts["name"] += f" ({unit[0]})"
    for axis in parts["coordinate_system"]["axis"]:
        axis["unit"] = {"type": "LinearUnit", "name": unit[0], "conversion_factor": unit[1]}
    return crs.from_json_dict(parts)


def _of_tiff(tiff: bytes) -> CRS | None:
    """Only GDAL reads keys that spell a system out, and only in a TIFF."""
    try:
        import rasterio
    except ImportError:
        return None
    with (
        warnings.catch_warnings(action="ignore"),
        contextlib.suppress(rasterio.errors.RasterioError),
        rasterio.MemoryFile(tiff) as file,
        file.open() as raster,
    ):
        return crs_from(raster.crs)
    return None


def without_heights(wkt: str) -> Described:
    return described(_parsed(wkt).to_2d())


def same(one: str, other: str) -> bool:
    return bool(one and other) and is_same(_parsed(one), _parsed(other))


@functools.lru_cache(maxsize=16)
def facts(wkt: str) -> tuple[Any, float, Any]:
    """Its area of use, and for a projection the globe's radius and a function to degrees."""
    import pyproj

    flat = _parsed(wkt).to_2d()
    flat = flat.source_crs if flat.is_bound and flat.source_crs else flat
    area, base = flat.area_of_use.bounds if flat.area_of_use else None, flat.geodetic_crs
    if not flat.is_projected or base is None or not base.ellipsoid or not base.prime_meridian:
        return area, 0, None
    # An old system may count in grads, and from a meridian of its own.
    degrees = math.degrees(base.axis_info[0].unit_conversion_factor)
    meridian = base.prime_meridian
    first = math.degrees(meridian.longitude * float(meridian.unit_conversion_factor))
    try:
        inverse = pyproj.Transformer.from_crs(flat, base, always_xy=True)
    except pyproj.exceptions.ProjError:
        return area, 0, None

    def to_degrees(x: float, y: float) -> tuple[float, float]:
        longitude, latitude = inverse.transform(x, y)
        return first + degrees * longitude, degrees * latitude

    return area, base.ellipsoid.semi_major_metre, to_degrees


@functools.lru_cache(maxsize=16)
def _way(source: str, target: str, bounds: Sequence[float], file: str) -> Transformation:
    return Transformation(_parsed(source), _parsed(target), Site(_parsed(source), bounds), file)


def move(x: Floats, y: Floats, *way: Any) -> None:
    x[:], y[:] = _way(*way).moved(x, y)


def shift_heights(x: Floats, y: Floats, z: Floats, source: str, target: str) -> bool:
    """False where PROJ has no grid between the two datums there."""
    import pyproj

    present = ~np.isnan(z)
    try:
        way = pyproj.Transformer.from_crs(source, target, always_xy=True, allow_ballpark=False)
        z[present] = way.transform(x[present], y[present], z[present])[2]
    except pyproj.exceptions.ProjError:
        return False
    return bool(np.isfinite(z[present]).all())
