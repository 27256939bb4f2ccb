"""One LAS or LAZ file, through laspy: its CRS, its division into parts, and a part's records."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import laspy
import numpy as np
import pyproj

from .._errors import InputError
from .._heights import Heights, heights_of

_UNIT_KEY, _VERTICAL_KEY, _HEIGHT_UNIT_KEY = 3076, 4096, 4099
_UNITS = {9001: ("metre", 1), 9002: ("foot", 0.3048), 9003: ("US survey foot", 1200 / 3937)}


@dataclass(frozen=True)
class Part:
    path: str
    first: int
    count: int
    offset: int = 0
    """In bytes, of the first of the `chunks`."""
    chunks: tuple[tuple[int, int], ...] = ()
    """The points and the bytes of each, in a LAZ file whose chunks vary in size, as COPC's do."""


@contextlib.contextmanager
def opened(path: str) -> Iterator[Any]:
    """The file's reader. The errors of laspy and of its decompressors become InputError."""
    try:
        with laspy.open(path) as reader:
            _add_later_fields(reader.header)
            _count_later_points(path, reader.header)
            yield reader
    except InputError:
        raise
    except (laspy.LaspyException, RuntimeError, ValueError) as error:
        raise InputError(f"{path} is cut short or damaged: {error}") from error


def _add_later_fields(header: Any) -> None:
    """laspy names only the fields of the first Extra Bytes record, and leaves the rest as bytes."""
    point_format, later = header.point_format, header.vlrs.get("ExtraBytesVlr")[1:]
    if not later or point_format.dimensions[-1].name != "ExtraBytes":
        return
    size = point_format.size
    point_format.dimensions.pop()
    for record in later:
        for field in record.type_of_extra_dims():
            point_format.add_extra_dimension(field)
    if unnamed := size - point_format.size:
        point_format.add_extra_dimension(laspy.ExtraBytesParams("ExtraBytes", f"{unnamed}u1"))


def _count_later_points(path: str, header: Any) -> None:
    """A writer that is stopped early leaves a header that counts too few points.

    Padding and other data after the points are told from them by lying nowhere near the first.
    """
    start, layout = header.offset_to_point_data, header.point_format.dtype()
    ends = os.path.getsize(path), header.start_of_first_evlr
    end = min(e for e in (*ends, header.start_of_waveform_data_packet_record) if e >= start)
    held = (end - start) // layout.itemsize
    if header.are_points_compressed or held <= header.point_count:
        return
    records = np.memmap(path, layout, "r", start, (held,))
    later = records[header.point_count :]
    is_point = later.view(np.uint8).reshape(len(later), -1).any(axis=1)
    for name, span in zip("XY", (header.maxs - header.mins) / header.scales, strict=False):
        is_point &= np.abs(later[name] - float(records[name][0])) <= 10 * max(span, 1e5)
    header.point_count += len(later) if is_point.all() else int(is_point.argmin())


def systems_of(header: Any) -> tuple[pyproj.CRS | None, Heights]:
    """The CRS and the heights. laspy reads neither the units nor the heights from GeoTIFF keys."""
    try:
        crs = header.parse_crs()
    except pyproj.exceptions.CRSError:
        crs = None
    heights, directories = heights_of(crs), header.vlrs.get("GeoKeyDirectoryVlr")
    if not directories or header.global_encoding.wkt:
        return crs, heights
    keys = {key.id: key.value_offset for key in directories[0].geo_keys}
    if crs is not None and crs.is_projected and (unit := _UNITS.get(keys.get(_UNIT_KEY, 0))):
        crs = _in_unit(crs, *unit)
    # Writers give the code of a vertical CRS, or that of its datum.
    code = keys.get(_VERTICAL_KEY, 0)
    with contextlib.suppress(pyproj.exceptions.CRSError):
        datum = pyproj.crs.Datum.from_epsg(code)  # type: ignore[attr-defined]
        heights = Heights(datum.name)
    with contextlib.suppress(pyproj.exceptions.CRSError):
        if (vertical := pyproj.CRS.from_epsg(code)).is_vertical:
            heights = heights_of(vertical)
    if unit := _UNITS.get(keys.get(_HEIGHT_UNIT_KEY, 0)):
        heights = Heights(heights.datum, unit[0], -unit[1] if heights.metres < 0 else unit[1])
    return crs, heights


def _in_unit(crs: pyproj.CRS, name: str, metres: float) -> pyproj.CRS:
    """A file's unit key wins over the unit of its EPSG code."""
    if np.isclose(crs.axis_info[0].unit_conversion_factor, metres, rtol=1e-9, atol=0):
        return crs
    described = crs.to_2d().to_json_dict()
    described.pop("id", None)
    described["name"] += f" ({name})"
    for axis in described["coordinate_system"]["axis"]:
        axis["unit"] = {"type": "LinearUnit", "name": name, "conversion_factor": metres}
    return pyproj.CRS.from_json_dict(described)


def parts_of(path: str, header: Any, step: int) -> list[Part]:
    """Each has about `step` points."""
    total = header.point_count
    chunks = _varying_chunks(path, header) if total > step else None
    if chunks is None:
        return [Part(path, first, min(step, total - first)) for first in range(0, total, step)]
    # laz-rs seeks to the wrong point among such chunks, so each part decompresses whole ones.
    parts, first, offset = [], 0, header.offset_to_point_data + 8
    counts = np.array([count for count, _ in chunks])
    groups = (np.cumsum(counts) - counts) // step
    for group in np.unique(groups):
        own = tuple(chunks[i] for i in np.flatnonzero(groups == group))
        count, size = map(sum, zip(*own, strict=True))
        parts.append(Part(path, first, count, offset, own))
        first, offset = first + count, offset + size
    return [part for part in parts if part.count > 0]


def _varying_chunks(path: str, header: Any) -> list[tuple[int, int]] | None:
    if not header.are_points_compressed or not laspy.LazBackend.Lazrs.is_available():
        return None
    import lazrs

    layout = lazrs.LazVlr(header.vlrs.get("LasZipVlr")[0].record_data)
    if not layout.uses_variable_size_chunks():
        return None
    with open(path, "rb") as file:
        file.seek(header.offset_to_point_data)
        return list(lazrs.read_chunk_table(file, layout))


def records_in(reader: Any, part: Part) -> Any:
    header, points = reader.header, _unchecked_records(reader, part)
    if not header.are_points_compressed:
        return points
    # Damage decompresses to points that wander off. Under a header that is merely wrong, either
    # no point is within its bounds or all are near them.
    for name, least, most in zip("xy", header.mins, header.maxs, strict=False):
        beyond = np.abs(np.asarray(points[name]) - (least + most) / 2) - (most - least) / 2
        if least < most and beyond.min() <= 0 and beyond.max() > 10 * (most - least):
            raise InputError(
                f"{part.path} is damaged: its points lie up to {beyond.max():.0f} beyond its "
                "bounds\nCopy or export the file again."
            )
    return points


def _unchecked_records(reader: Any, part: Part) -> Any:
    header = reader.header
    if not part.chunks:
        if part.first > 0:
            reader.seek(part.first)
        points = reader.read_points(part.count)
        if len(points) < part.count:
            raise InputError(f"{part.path} is cut short: it has fewer points than its header says")
        return points
    import lazrs

    with open(part.path, "rb") as file:
        file.seek(part.offset)
        packed = file.read(sum(size for _, size in part.chunks))
    layout = header.vlrs.get("LasZipVlr")[0].record_data
    records = np.zeros(part.count * header.point_format.size, np.uint8)
    lazrs.decompress_points_with_chunk_table(packed, layout, records, list(part.chunks))
    return laspy.ScaleAwarePointRecord(
        records.view(header.point_format.dtype()),
        header.point_format,
        header.scales,
        header.offsets,
    )


def field_of(points: Any, header: Any, name: str) -> Any:
    """With NaN where an extra field holds the number that it declares as no_data."""
    values = np.asarray(points[name])
    for record in header.vlrs.get("ExtraBytesVlr"):
        for field in record.extra_bytes_structs:
            if field.format_name() == name and field.data_type and field.no_data is not None:
                return np.where(points.array[name] == field.no_data[0], np.nan, values)
    return values
