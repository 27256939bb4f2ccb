"""Jobs, good and bad, that every front end must answer alike: with the same cells or the same stop.

front_ends_test.py sends them through the command, Python and Dask, and its namesake in tests/qgis
through QGIS. The Python of QGIS has NumPy and little else.
"""

import json
import os
import struct
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from formula import FOUR, centres, distances, idw

Options = dict[str, Any]
"""As Python takes them, with the names of files."""


class Stop(Exception):
    """A front end refused the job, with this message."""


@dataclass(frozen=True)
class Job:
    inputs: dict[str, str | bytes]
    """Each file's name and content."""
    options: Options
    meant: Any = None
    """The rows x, y and z whose plain IDW is the right map. Otherwise the command's is."""
    says: str = ""
    """Part of the summary, or of a warning."""
    stop: str = ""
    way_on: Options = field(default_factory=dict)
    """With these too, the job no longer stops."""
    others: dict[str, str] = field(default_factory=dict)
    """The files that options name."""
    in_memory: bool = True
    """pandas or GeoPandas reads its input rightly, so it is a job for a DataFrame too."""

    def write(self, folder: Path) -> None:
        for name, content in (self.inputs | self.others).items():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


Front = Callable[[Job, Options, Path], tuple[Any, str]]
"""Gives the cells, and all that was said. It raises Stop."""


def word(name: str, given: Any) -> str:
    parts = given if isinstance(given, tuple | list) else [given]
    return ("=" if name in ("fixed", "covariate") else ",").join(map(str, parts))


def run(command: str, job: Job, options: Options, folder: Path) -> str:
    flags = [
        f"--{name.replace('_', '-')}" + ("" if given is True else f"={word(name, given)}")
        for name, given in options.items()
    ]
    line = [os.environ["IDWGRID_COMMAND"], command, *job.inputs, *flags, "--overwrite"]
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        raise Stop(done.stderr)
    return done.stdout + done.stderr


def by_command(job: Job, options: Options, folder: Path) -> tuple[Any, str]:
    output = {"output": "cells.bin", "format": "ENVI", "type": "Float64", "co": "INTERLEAVE=BSQ"}
    said = run("grid", job, options | output, folder)
    return np.fromfile(folder / "cells.bin"), said


_COMMANDS_CELLS: dict[int, Any] = {}


def check(job: Job, front: Front, folder: Path) -> str:
    """Asserts that the front end gives the stop and the right map. Returns what it said."""
    job.write(folder)
    options = job.options | {"device": "host", "tolerance": 1e-9}
    if job.stop:
        try:
            front(job, options, folder)
        except Stop as stop:
            message = str(stop)
        else:
            message = "it made a map"
        assert job.stop in message, message
        if not job.way_on:
            return ""
    options |= job.way_on
    cells, said = front(job, options, folder)
    assert job.says in said, said

    if job.meant is None:
        if id(job) not in _COMMANDS_CELLS:
            _COMMANDS_CELLS[id(job)] = by_command(job, options, folder)[0]
        wanted, within = _COMMANDS_CELLS[id(job)], {"rtol": 1e-6, "atol": 1e-5}
    else:
        (x, y, z), (west, south, east, north), cell = job.meant, options["extent"], options["cell"]
        at = centres(west, north, cell, round((east - west) / cell), round((north - south) / cell))
        wanted = idw(np.maximum(distances(x, y, *at), 1e-30), z)
        within = {"rtol": 0, "atol": 1e-8 * np.ptp(z)}
    assert np.isfinite(wanted).any()
    np.testing.assert_allclose(np.ravel(cells), np.ravel(wanted), err_msg=str(options), **within)
    return said


def table(columns: Any, header: str = "x,y,z", form: str = "") -> str:
    """`form` lays a row out. By default its numbers stand between commas, and NaN is left empty."""
    form = form or ",".join(["{}"] * len(columns))
    rows = (form.format(*row).replace("nan", "") for row in np.transpose(columns).tolist())
    return "".join(f"{line}\n" for line in (header, *rows) if line)


def layer(kind: str, shapes: Sequence[Any], epsg: int = 32631, **fields: Sequence[Any]) -> str:
    features = [
        {
            "type": "Feature",
            "geometry": {"type": kind, "coordinates": np.asarray(shape).tolist()},
            "properties": {name: np.asarray(each[i]).item() for name, each in fields.items()},
        }
        for i, shape in enumerate(shapes)
    ]
    crs = {"type": "name", "properties": {"name": f"EPSG:{epsg}"}}
    return json.dumps({"type": "FeatureCollection", "crs": crs, "features": features})


def raster(cells: Any, west: float, south: float, cell: float) -> str:
    rows, columns = np.shape(cells)
    header = f"ncols {columns}\nnrows {rows}\nxllcorner {west}\nyllcorner {south}\ncellsize {cell}"
    filled = np.nan_to_num(cells, nan=-9999).T
    return table(filled, f"{header}\nNODATA_value -9999", " ".join(["{}"] * columns))


def cloud(points: Any, classes: Any, keys: Sequence[int] = (3072, 32631)) -> bytes:
    """LAS 1.2 in steps of 1/1024. `keys` has the id and the value of each GeoTIFF key."""
    pairs = np.reshape([1024, 1, *keys], (-1, 2))
    words = [1, 1, 0, len(pairs), *(word for key, value in pairs for word in (key, 0, 1, value))]
    keyed = struct.pack(f"<{len(words)}H", *words)
    record = struct.pack("<H16sHH32x", 0, b"LASF_Projection", 34735, len(keyed)) + keyed
    start, count, least = 227 + len(record), points.shape[1], np.floor(points.min(axis=1))
    header = struct.pack("<4s20xBB68xHIIBHI20x", b"LASF", 1, 2, 227, start, 1, 0, 20, count)
    bounds = np.column_stack([points.max(axis=1), least]).ravel()
    header += struct.pack("<12d", *[1 / 1024] * 3, *least, *bounds)
    steps = np.rint(1024 * (points.T - least)).astype(int).tolist()
    kinds = np.broadcast_to(classes, count).tolist()
    rows = [struct.pack("<3iHBB4x", *at, 0, 9, kind) for at, kind in zip(steps, kinds, strict=True)]
    return header + record + b"".join(rows)


def plus(points: Any, *rows: Any) -> Any:
    return np.column_stack([points, *rows])


def plain(
    points: Any, options: Options, meant: Any = None, header: str = "x,y,z", **more: Any
) -> Job:
    """One tidy table, whose points are all meant unless `meant` has others."""
    inputs = {"points.csv": table(points, header)}
    return Job(inputs, options, points if meant is None else meant, **more)


def messy(text: str, options: Options | None = None, meant: Any = None, **more: Any) -> Job:
    """A table that only our own reader gets right. By default it means the points UTM."""
    own = OVER_UTM | (options or {})
    return Job({"site.csv": text}, own, UTM if meant is None else meant, in_memory=False, **more)


RANDOM = np.random.default_rng(2)
# More locations than the checks sample, so that a single bad row is unlikely to be among those.
MANY = np.array([[500_000], [5_000_000], [30]]) + RANDOM.uniform(0, 80, (3, 5000)).round(2)
UTM = FOUR + np.array([[500_000], [5_000_000], [0]])
TREE = (500_125, 5_000_235, 30)
FIELD = np.vstack([np.round(MANY[:2, :60]) + 90, np.round(MANY[2:, :60])])
DEGREES = np.array([[24.00013], [58.00017], [0]]) + FOUR * np.array([[1e-3], [1e-3], [1]])
OVER_FOUR = {"extent": (100, 200, 160, 260), "cell": 20}
OVER_UTM = {"extent": (500_000, 5_000_000, 500_160, 5_000_260), "cell": 20}
OVER_DEGREES = {"extent": (24.1, 58.2, 24.16, 58.26), "cell": 0.02}
PLANAR = {"distance": "planar"}

CHECKS = {
    "clear": plain(FOUR, OVER_FOUR),
    "clear and many": plain(MANY, OVER_UTM | {"crs": "EPSG:32631"}),
    "a shore at 0": plain(plus(FOUR * [[1], [1], [0.3]], (140, 205, 0)), OVER_FOUR),
    "a code": plain(plus(FOUR, (121, 231, -9999)), OVER_FOUR, FOUR, says="of -9999"),
    "a code among many": plain(
        plus(MANY, (*MANY[:2, 7] + 1, -32768)), OVER_UTM, MANY, says="of -32768"
    ),
    "a code that is kept": plain(plus(FOUR, (121, 231, -9999)), OVER_FOUR | {"missing": "none"}),
    "a number of one's own": plain(plus(FOUR, (121, 231, 7)), OVER_FOUR | {"missing": 7}, FOUR),
    "a code or a reading": plain(
        plus(FOUR, (121, 231, -99)), OVER_FOUR, FOUR, stop="holds -99", way_on={"missing": -99}
    ),
    "rows without a fix": plain(
        plus(MANY, (0, 0, 50), (0, 0, 51)), OVER_UTM, MANY, says="2 rows at"
    ),
    "strays": plain(
        plus(MANY, (505_000, 5_004_000, 40)), {"cell": 20}, stop="as far away", way_on=OVER_UTM
    ),
    "degrees under no name": plain(DEGREES, OVER_DEGREES, stop="seem to be degrees", way_on=PLANAR),
    "swapped axes": plain(
        DEGREES,
        OVER_DEGREES | {"x": "lat", "y": "lon"},
        header="lat,lon,z",
        stop="seem swapped",
        way_on=PLANAR,
    ),
    "degrees called UTM": plain(
        DEGREES, OVER_DEGREES | {"crs": "EPSG:32632"}, stop="seem to be degrees", way_on=PLANAR
    ),
    "Mercator": plain(
        FOUR + np.array([[0], [8.4e6], [0]]),
        {"extent": (100, 8_400_200, 160, 8_400_260), "cell": 20, "crs": "EPSG:3857", "radius": 900},
        stop="not true to scale",
        way_on=PLANAR,
    ),
    "an extent in degrees": plain(
        UTM, {"extent": (2, 45, 4, 46), "cell": 1}, stop="to be in degrees", way_on=OVER_UTM
    ),
    "directions": plain(
        np.vstack([FOUR[:2], [350, 10, 5, 355]]),
        OVER_FOUR,
        header="x,y,wind_direction",
        stop="hold directions",
        way_on={"transform": "none"},
    ),
    "several values at each location": plain(
        plus(FOUR + np.array([[1], [1], [0]]), FOUR + np.array([[1], [1], [20]])),
        OVER_FOUR,
        stop="several different values",
        way_on={"duplicates": "keep"},
    ),
}

COLUMNS = {
    "usual names in another order": plain(
        np.vstack([[1, 2, 3, 4], UTM[[1, 2, 0]]]), OVER_UTM, UTM, "ID,Northing (m),zinc,Easting (m)"
    ),
    "two columns of readings": plain(
        np.vstack([UTM, UTM[2] + 9]),
        OVER_UTM,
        UTM,
        "x,y,zinc,lead",
        stop="several columns could be the value",
        way_on={"value": "zinc"},
    ),
    "only ids for a value": plain(
        UTM, OVER_UTM, header="x,y,well_id", stop="looks like an id", way_on={"value": "well_id"}
    ),
    "no usual names": plain(
        UTM, OVER_UTM, header="a,b,c", stop="a usual name for x", way_on={"x": "a", "y": "b"}
    ),
    "degrees with a cell in metres": Job(
        {"points.csv": table(DEGREES[[1, 0, 2]], "Latitude,Longitude,z")},
        {"cell": "500m"},
        says="EPSG:4326",
    ),
}

_CODED = np.vstack([plus(UTM, TREE), [2, 2, 2, 2, 5]])
TABLES = {
    "a title and decimal commas": messy(
        "Site 7\n\n" + table(UTM, "X;Y;Höhe", "{:.1f};{:.1f};{:.2f}").replace(".", ",")
    ),
    "a survey without a header": messy(
        table(UTM, "", "7,{1},{0},{2},GS"), stop="have no names", way_on={"columns": "pnezd"}
    ),
    "a mistyped number": messy(
        table(UTM) + "500121,5000231,12..5\n", stop='holds "12..5"', way_on={"skip_bad_rows": True}
    ),
    "a detection limit": messy(
        table(UTM).replace(",4.0", ",<8"), stop='"<8"', way_on={"below_limit": "half"}
    ),
    "text for no value": messy(table(UTM) + "500121,5000231,dry\n", {"missing": "dry"}),
    "UTF-16": Job(
        {"site.txt": table(UTM).encode("utf-16")}, OVER_UTM | {"encoding": "UTF-16"}, UTM
    ),
    "chosen rows": messy(table(_CODED, "x,y,z,code"), {"where": "code IN (1, 2) AND z > 0"}),
    "a range and a scale": messy(
        table(plus(UTM, TREE)),
        {"value_range": (0, 20), "value_scale": -0.5, "value_offset": 3},
        UTM * [[1], [1], [-0.5]] + [[0], [0], [3]],
    ),
    "a document": Job({"site.pdf": "%PDF-1.4\n"}, OVER_UTM, stop="is a PDF document"),
}

_CONTOURS = [[(500_000 + 20 * i, 5_000_030 + 50 * k + i % 3) for i in range(9)] for k in range(5)]
_EDGE = [[(500_100, 5_000_100, 70), (500_160, 5_000_150, 80)]]
_IN_FEET = (3072, 26910, 4096, 5703, 4099, 9002)
_VALLEY = {"points.csv": table([*UTM, [500, 501, 504, 499]], "x,y,z,elev")}
_ON_TERRAIN = OVER_UTM | {"crs": "EPSG:32631", "value": "z", "covariate": ("elev", "dem.asc")}
# A mountain rises in the west.
_TERRAIN = {
    "dem.asc": raster([[3000, 500, 501, 501]] * 7, 500_000, 5_000_000, 40),
    "floor.geojson": layer(
        "Polygon", [[[(500_080 + x, 5e6 + y) for x, y in ((0, 0), (80, 0), (0, 260), (0, 0))]]]
    ),
}
FILES = {
    "a gradient that is carried too far": Job(
        _VALLEY, _ON_TERRAIN, stop="ten times", way_on={"gradient": 0.1}, others=_TERRAIN
    ),
    "a gradient that is too steep only outside the mask": Job(
        _VALLEY, _ON_TERRAIN | {"mask": "floor.geojson"}, others=_TERRAIN
    ),
    "ground is kriged": Job(
        {"a.las": cloud(plus(FIELD, TREE), [2] * 60 + [5])}, OVER_UTM, says="ground"
    ),
    "the ground of two tiles": Job(
        {"a.las": cloud(UTM[:, :2], 2), "b.las": cloud(plus(UTM[:, 2:], TREE), [2, 2, 5])},
        OVER_UTM | {"fit": "mean"},
        UTM,
        says="ground",
    ),
    "a cloud's nearest points": Job({"a.las": cloud(FIELD, 1)}, OVER_UTM),
    "a tile without classes": Job(
        {"a.las": cloud(UTM[:, :2], 2), "b.las": cloud(UTM[:, 2:], 1)},
        OVER_UTM | {"fit": "mean"},
        UTM,
        stop="b.las is not classified",
        way_on={"classes": "all"},
    ),
    "heights above the ground": Job(
        {"a.las": cloud(plus(UTM * [[1], [1], [0]], TREE), [2, 2, 2, 2, 5])},
        OVER_UTM,
        stop="heights above the ground",
        way_on={"classes": "all"},
    ),
    "metres and feet": Job(
        {
            "a.las": cloud(FIELD[:, :30], 1, (3072, 26910, 4096, 5703)),
            "b.las": cloud(FIELD[:, 30:] / [[1], [1], [0.3048]], 1, _IN_FEET),
        },
        OVER_UTM,
        says="converted",
    ),
    "a cloud that is cut short": Job({"a.las": cloud(UTM, 1)[:-9]}, OVER_UTM, stop="is damaged"),
    "a layer's only field": Job(
        {"a.geojson": layer("Point", UTM[:2].T, zinc=UTM[2])}, OVER_UTM, UTM
    ),
    "a layer's z": Job({"a.geojson": layer("Point", UTM.T, year=[2024] * 4)}, OVER_UTM, UTM),
    "a layer with two fields": Job(
        {"a.geojson": layer("Point", UTM[:2].T, zinc=UTM[2], lead=UTM[2] + 1)},
        OVER_UTM,
        UTM,
        stop="no one field stands out",
        way_on={"value": "zinc"},
    ),
    "contours": Job(
        {"a.geojson": layer("LineString", _CONTOURS, elev=[20.5, 21, 22, 24, 25])}, OVER_UTM
    ),
    "breaklines": Job(
        {"points.csv": table(FIELD)},
        OVER_UTM | {"breaklines": "edge.geojson", "crs": "EPSG:32631"},
        others={"edge.geojson": layer("LineString", _EDGE)},
    ),
    "breaklines that are scaled too": Job(
        {"points.csv": table(FIELD)},
        OVER_UTM | {"breaklines": "edge.geojson", "crs": "EPSG:32631", "value_scale": 2},
        others={"edge.geojson": layer("LineString", _EDGE)},
        in_memory=False,
    ),
    "a table and a layer in degrees": Job(
        {
            "a.geojson": layer("Point", UTM.T),
            "b.csv": table([[3.0016], [45.1555], [12]], "lon,lat,z"),
        },
        OVER_UTM,
        says="reprojected from WGS 84",
        in_memory=False,
    ),
    "a raster's cells": Job(
        {"a.asc": raster([[5, np.nan], [6.1, 9]], 500_003, 5_000_004, 50)},
        OVER_UTM,
        np.array([[500_028, 500_028, 500_078], [5_000_079, 5_000_029, 5_000_029], [5, 6.1, 9]]),
        in_memory=False,
    ),
}


def survey(random: np.random.Generator, count: int) -> tuple[Any, Any]:
    """Over the unit square, with a void, a dense spot and repeated locations."""
    u, v = random.random((2, count))
    u[: count // 10], v[: count // 10] = 0.8 + u[: count // 10] / 20, 0.2 + v[: count // 10] / 20
    u[1::9], v[1::9] = u[:-1:9], v[:-1:9]
    kept = random.permutation(np.flatnonzero(np.hypot(u - 0.3, v - 0.6) > 0.12))
    return u[kept], v[kept]


def drawn_job(seed: int, count: int) -> Job:
    """Its stages, bands, lines and model are drawn together. It has places.csv and mask.geojson."""
    random = np.random.default_rng(seed)

    def now_and_then(one_in: int) -> bool:
        return bool(random.integers(one_in) == 0)

    # On the sphere it lies across 180 degrees, and the points are written from -180 to 180.
    on_sphere = seed % 3 == 2
    west, south, side, metres = (179.0, 60.0, 2.0, 2e5) if on_sphere else (5e5, 54e5, 1e3, 1e3)
    epsg = 4326 if on_sphere else 32631

    def located(u: Any, v: Any) -> Any:
        x = west + side * np.asarray(u)
        return np.array([x - 360 * (on_sphere & (x > 180)), south + side * np.asarray(v)])

    def height(u: Any, v: Any) -> Any:
        return 300 + 200 * u + 80 * np.sin(9 * v)

    u, v = survey(random, count)
    columns = dict(zip("xy", located(u, v), strict=True))
    columns["elev"] = height(u, v) + random.normal(size=len(u))
    transform = ("none", "log", "rain", "none", "bearing")[seed % 5]
    options: Options = {"extent": (west, south, west + side, south + side), "size": (13, 11)}
    options |= {"crs": f"EPSG:{epsg}", "missing": "none", "transform": transform}
    options["value"] = "a..b" if now_and_then(2) else "a"
    for name, gaps in (("a", 0), ("b", 0.4)):
        z = np.sin(7 * v + gaps) + (columns["elev"] - 400) / 200 + random.normal(0, 0.2, len(u))
        shaped = {"log": np.exp(z), "bearing": (350 + 20 * z) % 360, "rain": np.maximum(z, 0)}
        z = shaped.get("rain" if seed % 5 == 3 else transform, z)
        columns[name] = np.where(random.random(len(u)) < gaps, np.nan, z)
    if now_and_then(3):
        columns["w"], options["weight"] = random.choice([0, 0.5, 1, 3], len(u)), "w"
    if now_and_then(3):
        # Thinning must leave a large survey too large for memory.
        options["thin"] = side * (0.6 if count < 10_000 else 0.15) / count**0.5
    models: list[Options] = [
        {"power": 3},
        {"neighbors": int(random.integers(1, 12))},
        {"radius": f"{metres * 3 / count**0.5}m", "min_points": 2, "stats": "count"},
        {"neighbors": 8, "fit": "plane"},
        {"neighbors": 6, "power": "auto"},
        {"neighbors": 5, "stats": "nearest"},
        {"neighbors": 7, "power": "pooled"},
    ]
    with_errors: list[Options] = [
        {"fit": "kriging"},
        {"fit": "kriging", "stats": "error,nearest", "exceed": 0.7},
        {"neighbors": 6, "stats": "error"},
        {"fit": "kriging", "exceed": 0.7},
    ]
    options |= models[seed % len(models)] if seed % 12 < 8 else with_errors[seed % 4]
    if transform == "bearing":
        options.pop("exceed", None)

    others = {}
    if transform != "bearing" and now_and_then(2):
        options["duplicates"] = str(random.choice(["mean", "median", "max"]))
    if transform != "bearing" and now_and_then(3):
        options["clamp"] = (0.2, 1.1) if seed % 2 else "none"
    if transform != "bearing" and (seed % 5 == 3 or now_and_then(2)):
        u, v = np.meshgrid(np.linspace(0.025, 0.975, 20), np.linspace(0.975, 0.025, 20))
        dem = np.where(u + v < 0.2, np.nan, np.round(height(u, v)))
        others["dem.asc"] = raster(dem, west, south, side / 20)
        options["covariate"] = ("elev", "dem.asc") if now_and_then(2) else "dem.asc"
        options |= {"gradient": 0.004} if now_and_then(3) else {}
    elif transform in ("none", "log"):
        others["shore.geojson"] = layer("LineString", [located([0.1, 0.45], [0.2, 0.3]).T], epsg)
        options["fixed"] = "shore.geojson", 0.5

    diamond = located([0.05, 0.25, 0.45, 0.25, 0.05], [0.5, 0.3, 0.5, 0.7, 0.5]).T
    others["mask.geojson"] = layer("Polygon", [[diamond]], epsg)
    # Numbers this short are read back exactly.
    others["places.csv"] = table(located(*random.random((2, 40))).round(8), "x,y")
    points = table(np.round([*columns.values()], 8), ",".join(columns))
    return Job({"points.csv": points}, options, others=others)


DRAWN = {
    f"drawn {seed}": drawn_job(seed, 2500)
    for seed in range(int(os.environ.get("IDWGRID_WHOLE_JOBS", "12")))
}
JOBS = CHECKS | COLUMNS | TABLES | FILES | DRAWN
