"""Times a lidar project beside PDAL and an earlier build, with peak memory and each one's error.

Usage: lidar.py IDWGRID FOLDER [--release PROGRAM] [--pdal PROGRAM] [--times-ten]
IDWGRID_TEST_DATA must be set. The tiles are made in FOLDER once, and take 3 GB with --times-ten.
It needs laspy with lazrs, NumPy, SciPy and rasterio, and exits with 1 where a target is missed.
"""

import argparse
import json
import os
import statistics
import struct
import subprocess
import sys
import time
from pathlib import Path

import laspy
import numpy as np
import rasterio
from scipy.spatial import cKDTree

ACROSS, DOWN = 3, 6
OPTIONS = ["--classes", "2", "--fit", "mean", "--cell", "3", "--overwrite", "--quiet"]


def make_tiles(folder, columns, rows):
    """Each tile is 18 copies of the Autzen sample. Tiles differ only in their header."""
    folder.mkdir(parents=True, exist_ok=True)
    if len(list(folder.glob("*.laz"))) == columns * rows:
        return sorted(folder.glob("*.laz"))
    sample = laspy.read(Path(os.environ["IDWGRID_TEST_DATA"]) / "las/autzen_trim.laz")
    tile = laspy.convert(sample, point_format_id=6, file_version="1.4")
    width, height = np.ptp(tile.X) + 1, np.ptp(tile.Y) + 1
    copy = np.repeat(np.arange(ACROSS * DOWN), len(tile))
    tile.points = tile.points[np.tile(np.arange(len(tile)), ACROSS * DOWN)]
    tile.X += (copy % ACROSS * width).astype(np.int32)
    tile.Y += (copy // ACROSS * height).astype(np.int32)
    tile.write(folder / "first.laz")
    packed = (folder / "first.laz").read_bytes()
    (folder / "first.laz").unlink()
    for number in range(columns * rows):
        east = number % columns * ACROSS * width * tile.header.x_scale
        north = number // columns * DOWN * height * tile.header.y_scale
        moved = bytearray(packed)
        # The offsets of x and y, and then their bounds.
        shifts = {155: east, 163: north, 179: east, 187: east, 195: north, 203: north}
        for place, shift in shifts.items():
            struct.pack_into("<d", moved, place, struct.unpack_from("<d", moved, place)[0] + shift)
        (folder / f"{number:03}.laz").write_bytes(moved)
    return sorted(folder.glob("*.laz"))


def measure(command):
    """The seconds, and the peak memory in MB."""
    # A child's peak would otherwise start at this process's own.
    timed = ["/usr/bin/time", "--format=%M", *map(str, command)]
    start = time.perf_counter()
    said = subprocess.run(timed, check=True, capture_output=True, text=True).stderr
    return time.perf_counter() - start, int(said.split()[-1]) * 1024 / 1e6


def worst_error(raster, tiles):
    """Over cells of the first tile and its seams, against the 12 nearest in double precision."""
    corner = laspy.open(tiles[0]).header
    near = [t for t in tiles if (laspy.open(t).header.mins[:2] < corner.maxs[:2] + 1).all()]
    x, y, z = np.hstack([las.xyz[las.classification == 2].T for las in map(laspy.read, near)])
    places = np.random.default_rng(1).uniform(corner.mins[:2], corner.maxs[:2] + 200, (2000, 2))
    with rasterio.open(raster) as file:
        centres = np.column_stack(file.xy(*rasterio.transform.rowcol(file.transform, *places.T)))
        found = np.ravel(list(file.sample(centres)))
    distances, nearest = cKDTree(np.column_stack([x, y])).query(centres, 13)
    weights = distances[:, :12] ** -2.0
    exact = (weights * z[nearest[:, :12]]).sum(axis=1) / weights.sum(axis=1)
    is_clear = distances[:, 12] - distances[:, 11] > 1e-6
    return np.abs(found - exact)[is_clear].max() / np.ptp(z)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("idwgrid")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--release")
    parser.add_argument("--pdal")
    parser.add_argument("--times-ten", action="store_true")
    given = parser.parse_args()
    output = given.folder / "ground.tif"
    tiles = make_tiles(given.folder / "16", 4, 4)
    targets = {}

    def rows(jobs, runs):
        """The jobs take turns, so that a busy machine slows them alike."""
        figures = {name: [] for name in jobs}
        errors = {}
        for _ in range(runs):
            for name, (program, files, *options) in jobs.items():
                command = [program, "grid", *files, *OPTIONS, *options, "-o", output]
                figures[name].append(measure(command))
                if name not in errors:
                    errors[name] = worst_error(output, files)
        for name, each in figures.items():
            seconds, peak = statistics.median(s for s, _ in each), max(p for _, p in each)
            print(f"| {name} | {seconds:.1f} s | {peak:.0f} MB | {errors[name]:.0e} |", flush=True)
            targets[f"{name}: within the tolerance"] = errors[name] <= 1e-5
            yield seconds, peak

    print("| Job | Time | Peak memory | Error |\n| --- | --- | --- | --- |")
    jobs = {
        "16 files": (given.idwgrid, tiles),
        "16 files in 256M": (given.idwgrid, tiles, "--memory", "256M"),
    }
    if given.release:
        jobs["16 files, the release"] = (given.release, tiles)
    (plain, _), (small, peak), *earlier = rows(jobs, runs=3)
    targets["450 MB"] = peak <= 450
    if earlier:
        targets["1.3 times as fast as the release"] = earlier[0][0] >= 1.3 * max(plain, small)
    if given.times_ten:
        many = make_tiles(given.folder / "160", 10, 16)
        [(seconds, peak)] = rows({"160 files": (given.idwgrid, many, "--memory", "256M")}, runs=1)
        targets["ten times the files in 11 times as long"] = seconds <= 11 * small
        targets["ten times the files in 450 MB"] = peak <= 450
    if given.pdal:
        ground = {"type": "filters.range", "limits": "Classification[2:2]"}
        writer = {"type": "writers.gdal", "filename": str(output), "resolution": 3}
        writer |= {"output_type": "idw", "data_type": "float32"}
        pipeline = given.folder / "pipeline.json"
        pipeline.write_text(json.dumps([*map(str, tiles), ground, writer]))
        seconds, peak = measure([given.pdal, "pipeline", pipeline])
        print(f"| 16 files, PDAL within its default radius | {seconds:.1f} s | {peak:.0f} MB | |")
    for target, is_met in targets.items():
        print(f"{target}: {'met' if is_met else 'MISSED'}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
