"""Paths to points, through the command's readers and its checks."""

from __future__ import annotations

import contextlib
import gzip
import json
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arrays import Floats, is_path
from ._checks import is_list
from ._crs import crs_from
from ._errors import InputError, UsageError, warn, worded
from ._features import RASTERS, SHEETS, VECTORS, layer_in, read_other, sheet_in
from ._options import read_options
from ._points import Bands, Points, Survey
from ._vertices import Vertices

if TYPE_CHECKING:
    from pyproj import CRS

_ARCHIVES = (".zip", ".tar", ".tgz", ".gz")
_COMPANIONS = re.compile(
    r"\.|read.?me|licen[cs]e|copying|citation|metadata|.*\.(pdf|md|html?|docx?|rtf|png|jpg|xml|xsd"
    r"|gfs|prj|cpg|csvt|lax|qml|qmd|lyr|dbf|shx|sbn|sbx|qix|tfw|ovr)$",
    re.IGNORECASE,
)
# The command's summary has these lines too, but they only repeat what was asked for or is plain.
_NEEDLESS_NOTES = re.compile(
    r"left out by --|the table has |the output has no vertical CRS|the value is the geometry's z"
    r"|LAS points kept: (?!.*\(the ground)|: x: .*; y: "
)
# These say themselves why rows were skipped.
_OWN_ACCOUNT = re.compile(r"values left out by --|left out \d")


def are_paths(given: Any) -> bool:
    """One path, or a list of them."""
    return is_path(given) or (isinstance(given, list | tuple) and any(map(is_path, given[:1])))


def _ending_in(folder: Path, extensions: Collection[str]) -> list[Path]:
    shown = (file for file in folder.iterdir() if not file.name.startswith("."))
    return sorted(file for file in shown if file.suffix.lower() in extensions and file.is_file())


def _in_folder(folder: Path) -> list[Path]:
    """Its clouds; or else itself, where it is a vector source; or else its tables."""
    if clouds := _ending_in(folder, (".las", ".laz")):
        if len({file.stem.removesuffix(".copc") for file in clouds}) < len(clouds):
            raise InputError(
                f"{folder} holds a cloud in two formats, so its points would count double\n"
                "Move one away, or give a list of the files."
            )
        return clouds
    if _ending_in(folder, (".shp", ".gdbtable", ".tab", ".mif")):
        return [folder]
    if tables := _ending_in(folder, (".csv", ".xyz", ".tsv", ".pts")):
        return tables
    raise InputError(
        f"{folder} is a folder with no .las, .laz, .csv, .xyz, .tsv or .pts file\n"
        "Give a list of the files of points."
    )


def _in_virtual_cloud(index: Path) -> list[Path]:
    """It is a STAC collection. An item's other assets are overviews, which repeat its points."""
    try:
        assets = [item["assets"] for item in json.loads(index.read_bytes())["features"]]
        return [index.parent / (own.get("data") or own.popitem()[1])["href"] for own in assets]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{index} can't be read as a virtual point cloud") from error


def files_among(given: Any) -> list[str]:
    """A folder and a virtual point cloud stand for their files."""
    files = []
    for path in map(Path, [given] if is_path(given) else given):
        is_index = path.suffix.lower() == ".vpc"
        files += (
            _in_folder(path) if path.is_dir() else _in_virtual_cloud(path) if is_index else [path]
        )
    seen = set()
    for file in files:
        if (real := file.resolve()) in seen:
            raise UsageError(
                f"{file} is given twice, so its points would count double\nName it once."
            )
        seen.add(real)
    return list(map(str, files))


@contextlib.contextmanager
def unpacked(path: str) -> Iterator[str]:
    """The path itself, or a temporary copy of the one file of data in an archive."""
    name = os.path.basename(path)
    if not name.lower().endswith(_ARCHIVES) or not os.path.isfile(path):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="idwgrid-") as temporary:
        folder = Path(temporary, name)
        folder.mkdir()
        try:
            if name.lower().endswith(".zip"):
                shutil.unpack_archive(path, folder, "zip")
            elif name.lower().endswith((".tar", ".tgz", ".tar.gz")):
                shutil.unpack_archive(path, folder, "tar", filter="data")
            else:
                with gzip.open(path) as packed, open(folder / name[:-3], "wb") as plain:
                    shutil.copyfileobj(packed, plain)
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError) as error:
            raise InputError(
                f"{path} can't be unpacked: {error}\nCopy or pack it again."
            ) from error
        files = [file for file in sorted(folder.rglob("*")) if file.is_file()]
        data = [file for file in files if not _COMPANIONS.match(file.name)] or files
        if len(data) != 1:
            raise InputError(
                f"{path} holds {len(data)} files that may have points\n"
                "Unpack it, and give those that you want."
            )
        yield str(data[0])


def kind_of(file: str) -> str:
    """One of "las", "instrument" and "table", which the core reads, or "other"."""
    if kind := _core.kind_of_file(file):
        return kind
    if os.path.isdir(file):
        return "other"
    if file.lower().endswith((".tab", ".grd", ".vrt")) and os.path.isfile(file):
        # Plain tables have these extensions too. A VRT of layers is refused as XML.
        with open(file, "rb") as opened:
            head = opened.read(512)
        return "other" if b"\0" in head or head.startswith((b"!table", b"<VRT")) else "table"
    return "other" if file.lower().endswith(RASTERS + SHEETS + VECTORS) else "table"


def read_points(
    paths: Any,
    options: Mapping[str, Any],
    extras: Sequence[str] = (),
    purpose: Collection[str] = (),
    target: CRS | None = None,
    heights: _core.Heights | None = None,
) -> Points:
    """Checked, joined, and reprojected to `target` where there is one.

    `extras` are further columns to keep, `purpose` has the fields of the core's Purpose that are
    true, and `heights` are those to convert to.
    """
    reading = read_options(options)
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(unpacked(file)) for file in files_among(paths)]
        found = _core.survey(
            files,
            [kind_of(file) for file in files],
            lambda index: read_other(files[index], options, extras),
            reading,
            list(extras),
            "" if target is None else target.to_wkt(),
            heights,
            list(purpose),
        )
    for line in found["warnings"]:
        warn(line)
    was_asked = options.get("to_crs") is not None or target is not None
    for note in found["notes"]:
        if not _NEEDLESS_NOTES.search(note) and not (was_asked and "reprojected from" in note):
            warn(worded(re.split(r"(?<!\S)--([a-z-]+)", note)))
    if found["skipped"] and not any(map(_OWN_ACCOUNT.search, found["notes"])):
        warn(f"skipped {found['skipped']} rows without a location, a weight or a value")

    names, values = map(list, zip(*found["bands"], strict=True))
    bands = Bands(names, values, is_list(options.get("value")) or len(names) > 1)
    count = len(found["x"])
    lines = np.ascontiguousarray(found["lines"].reshape(-1, 3).T)
    survey = Survey(
        found["names"],
        found["digest"],
        found["has_cloud"],
        found["is_ground"],
        dict(zip(extras, found["extras"], strict=True)),
        found["keyed_values"],
        found["heights"],
    )
    return Points(
        *(found["x"], found["y"], bands, found["weights"], crs_from(found["crs"] or None)),
        kept=np.ones(count, bool),
        index=None,
        vertices=Vertices(count, np.arange(count), lines) if lines.any() else None,
        survey=survey,
    )


def places_in(path: Any, own: Mapping[str, Any], stated: Any) -> tuple[Floats, Floats, Any, bool]:
    """The x and y of each row of a file, their CRS, and whether their names are those of degrees.

    `own` are the options for reading it, and `stated` is any CRS that the caller gives it.
    """
    with unpacked(os.fspath(path)) as file, tempfile.TemporaryDirectory() as folder:
        kind = kind_of(file)
        if kind == "las":
            count, crs, *_ = _core.cloud_described(file)
            every = read_options({"classes": "all", "where": "withheld >= 0"})
            (x, y, _), *_ = _core.cloud_part(file, every, 0, count)
            return x, y, stated or crs or None, False
        if file.lower().endswith(SHEETS):
            rows, file, kind = sheet_in(file, own["layer"]), f"{folder}/sheet.csv", "table"
            Path(file).write_text(rows, "utf-8")
        source = file if kind == "table" else layer_in(file, own)
        x, y, crs, in_degrees, warnings = _core.places_in(source, read_options(own))
    for line in warnings:
        warn(line)
    return x, y, stated or crs or None, in_degrees
