"""Small files under the names that the manual's examples use, made by Python and gdal-bin."""

import json
import math
import random
import shutil
import struct
import subprocess
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from manual import ROOT

Maker = Callable[[Path], object]

WEST, SOUTH = 512_000, 5_403_000
_RANDOM = random.Random(1)
OFFSETS = [(round(_RANDOM.uniform(0, 40), 2), round(_RANDOM.uniform(0, 30), 2)) for _ in range(30)]
SPOTS = [(WEST + x, SOUTH + y, round(20 + x / 9 + math.sin(y / 7), 2)) for x, y in OFFSETS]
STATIONS = [(round(9 + x / 20, 5), round(50 + y / 20, 5), round(11 + x + y)) for x, y in OFFSETS]
DAYS = ["2024-01-30", "2024-01-31", "2024-02-01"]
MONTHS = "jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec"


def text(content: str) -> Maker:
    return lambda path: path.write_text(content)


def table(header: str, rows: Iterable[Sequence[object]], between: str = ",") -> Maker:
    lines = [header, *(between.join(map(str, row)) for row in rows)]
    return text("".join(f"{line}\n" for line in lines if line))


def sample(name: str) -> Maker:
    return lambda path: shutil.copy(ROOT / "samples" / name, path)


def layer(kind: str, features: Iterable[tuple[Any, dict[str, Any]]], epsg: int = 32631) -> Maker:
    """Each feature is GeoJSON's coordinates and properties."""
    listed = [
        {"type": "Feature", "geometry": {"type": kind, "coordinates": at}, "properties": fields}
        for at, fields in features
    ]
    source = json.dumps({"type": "FeatureCollection", "features": listed})

    def make(path: Path) -> None:
        words = ["ogr2ogr", "-a_srs", f"EPSG:{epsg}", "-nln", path.stem, path, "/vsistdin/"]
        subprocess.run(words, input=source, text=True, check=True)

    return make


def cloud(epsg: int, west: float, south: float, more_keys: Sequence[int] = ()) -> Maker:
    """LAS 1.2, with ground and a few trees. Each further key is an id and a value."""
    points = [(x, y, 20 + x / 9, 2) for x, y in OFFSETS] + [(9, 9, 35, 5), (21, 14, 38, 5)]
    pairs = [1024, 1, 3072, epsg, *more_keys]
    keys = [word for i in range(0, len(pairs), 2) for word in (pairs[i], 0, 1, pairs[i + 1])]
    keyed = struct.pack(f"<{4 + len(keys)}H", 1, 1, 0, len(pairs) // 2, *keys)
    record = struct.pack("<H16sHH32x", 0, b"LASF_Projection", 34735, len(keyed)) + keyed
    header = struct.pack(
        "<4s20xBB68xHIIBHI20x", b"LASF", 1, 2, 227, 227 + len(record), 1, 0, 20, 32
    )
    bounds = west + 40, west, south + 30, south, 38, 20
    header += struct.pack("<12d", 0.01, 0.01, 0.01, west, south, 0, *bounds)
    rows = [
        struct.pack("<3iHBB4x", round(100 * x), round(100 * y), round(100 * z), 0, 9, kind)
        for x, y, z, kind in points
    ]
    return lambda path: path.write_bytes(header + record + b"".join(rows))


def tiles(path: Path) -> None:
    path.mkdir()
    cloud(32631, WEST, SOUTH)(path / "west.las")
    cloud(32631, WEST + 40, SOUTH)(path / "east.las")


def dem(path: Path, level: int = 0) -> None:
    corners = [str(each) for each in (WEST, SOUTH + 30, WEST + 40, SOUTH)]
    grid = ["-outsize", "8", "6", "-a_srs", "EPSG:32631", "-a_ullr", *corners]
    grid += ["-burn", str(level)]
    subprocess.run(["gdal_create", "-q", "-ot", "Float32", *grid, path], check=True)


def dem_points(path: Path) -> None:
    table("x,y,z", [(100 * x, 100 * y, 20 + x) for x, y in OFFSETS])(path.with_suffix(".csv"))
    path.write_text(
        '<OGRVRTDataSource><OGRVRTLayer name="dem"><SrcDataSource>dem.csv</SrcDataSource>'
        '<GeometryField encoding="PointFromColumns" x="x" y="y" z="z"/>'
        "</OGRVRTLayer></OGRVRTDataSource>"
    )


def land_xml() -> Maker:
    shots = "".join(f'<CgPoint code="GS">{y} {x} {z}</CgPoint>' for x, y, z in SPOTS)
    nodes = "".join(f'<P id="{i + 1}">{y} {x} {z}</P>' for i, (x, y, z) in enumerate(SPOTS))
    return text(
        f'<?xml version="1.0"?><LandXML><CgPoints>{shots}</CgPoints><Surfaces>'
        f'<Surface name="Existing ground"><Definition surfType="TIN"><Pnts>{nodes}</Pnts>'
        "</Definition></Surface></Surfaces></LandXML>"
    )


def line(y: float, *z: float) -> list[tuple[float, ...]]:
    return [(WEST + x, SOUTH + y + x % 3, *z) for x in (0, 10, 20, 30, 40)]


_RING = [(WEST + x, SOUTH + y) for x, y in [(-5, -5), (45, -5), (45, 35), (-5, 35), (-5, -5)]]
_DEPTHS = layer("Point", [((x, y, z), {"depth": z, "year": 2024}) for x, y, z in SPOTS[10:]])
_WELLS = [(155_000 + 10 * x, 463_000 + 10 * y, 3 + x / 10) for x, y in OFFSETS]

FILES: dict[str, Maker] = {
    "meuse.csv": sample("meuse.csv"),
    "soil.csv": sample("meuse.csv"),
    "gardens.csv": text("x,y\n179500,330500\n180500,332500\n"),
    "site.csv": table("", [(i + 1, y, x, z, "GS") for i, (x, y, z) in enumerate(SPOTS)]),
    "spots.csv": table("x,y,elev", SPOTS),
    "checks.csv": table("x,y,z,cover", [(*s, "grass" if s[2] > 22 else "wood") for s in SPOTS]),
    "north.csv": table("x,y,z", SPOTS[:10]),
    "survey.csv": table("x,y,depth", SPOTS),
    "soundings.csv": table("x,y,depth,track", [(*spot, i % 3) for i, spot in enumerate(SPOTS)]),
    "pits.txt": table("Pits of the east field", [(i, *s) for i, s in enumerate(SPOTS)], " "),
    "masts.csv": table("x,y,direction", [(x, y, round(9 * z + 160) % 360) for x, y, z in SPOTS]),
    "wells.csv": table("x,y,z", _WELLS),
    "tables.md/wells.csv": table("location,z", [(f'"{y}, {x}"', z) for x, y, z in STATIONS]),
    "wide.csv": table(f"id,x,y,{MONTHS}", [(i, *s, *[s[2] + 1] * 11) for i, s in enumerate(SPOTS)]),
    "long.csv": table("x,y,rain,date", [(*spot, day) for spot in SPOTS for day in DAYS]),
    "pm10.csv": table("lon,lat,pm10,date", [(*each, day) for each in STATIONS for day in DAYS]),
    "south.gpkg": _DEPTHS,
    "soundings.gpkg": _DEPTHS,
    "samples.gpkg": layer("Point", [((x, y), {"zinc": 10 * z}) for x, y, z in SPOTS]),
    "wells.gpkg": layer("Point", [((x, y), {"level": z}) for x, y, z in SPOTS]),
    "shore.gpkg": layer("Polygon", [([_RING], {})]),
    "contours.gpkg": layer("LineString", [(line(9 * i), {"elev": 21 + i}) for i in range(4)]),
    "edges.shp": layer("LineString", [(line(12, 22), {})]),
    "faults.shp": layer("LineString", [([(155_200, 463_000), (155_210, 463_200)], {})], 28992),
    "feet.las": cloud(26910, WEST, SOUTH, (4096, 6360, 4099, 9003)),
    "forest.laz": cloud(32631, WEST, SOUTH),
    "tiles": tiles,
    "gauges.nc": lambda path: shutil.copy(ROOT / "tests/inputs/gauges.nc", path),
    "site.xml": land_xml(),
    "dem.tif": dem,
    "rasters.md/dem.tif": lambda path: dem(path, level=22),
    "yard.tif": dem,
    "piles.gpkg": layer("Polygon", [([[*line(5), *line(20)[::-1], line(5)[0]]], {})]),
    "dem.vrt": dem_points,
}
"""A page's name before the file's gives that page a file of its own."""


def provide(folder: Path, page: Path, code: str) -> None:
    """Makes the files that `code` names, and that the folder doesn't hold yet."""
    if not (folder / "samples").exists():
        (folder / "samples").symlink_to(ROOT / "samples")
    for name in FILES:
        if "/" not in name and name in code and not (folder / name).exists():
            FILES.get(f"{page.name}/{name}", FILES[name])(folder / name)
