"""Times awkward jobs beside their plain twins, and again at ten times the size.

Usage: growth.py IDWGRID FOLDER [JOB...] [--start SIZE]
The inputs are made in FOLDER, and take up to 5 GB. Times are CPU seconds of whole commands. It
needs GNU time, laspy and NumPy, and exits with 1 where a target is missed.
"""

import argparse
import functools
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import laspy
import numpy as np


class Job(NamedTuple):
    """A size multiplies the rows, and the area that they cover or else the days."""

    command: str
    own: str
    twin: str  # What the twin has in place of the job's own words.
    check: str
    start: float = 1  # A tenth, where ten times the size would take minutes.


NORMALIZE, CHECK = "normalize -o out/", "validate -o out.csv --value z survey.csv"
GRID, CUBE = "grid -o out.tif --size 1024,1024", "grid --band-by day --size 128,128 --cube -o"
NEAREST = f"{GRID} --neighbors 12"
JOBS = {
    "normalize-files": Job(NORMALIZE, "tiles", "cloud.las", "twin", 0.1),
    "normalize-again": Job(NORMALIZE, "tiles --overwrite", "cloud.las", "twin", 0.1),
    "normalize-shuffled": Job(f"{NORMALIZE} shuffled.las", "--memory 128M", "", "twin", 0.1),
    "clusters": Job(f"{NEAREST} clusters.csv", "--memory 64M", "", "verify", 0.1),
    "clusters-all": Job(f"{GRID} clusters.csv", "--memory 64M", "", "verify", 0.1),
    "thin": Job(CHECK, "--thin 3", "", "removal"),
    "covariate": Job(CHECK, "--covariate h", "", "reference"),
    "folds": Job(CHECK, "--folds 100", "", "reference"),
    "folds-nearest": Job(f"{CHECK} --neighbors 12", "--folds 100", "", "reference"),
    "thin-bearings": Job(CHECK, "--thin 100 --transform bearing", "", "removal"),
    "power-auto": Job(f"{GRID} survey.csv --value z", "--power auto", "", "verify"),
    "power-pooled": Job(f"{CUBE} out.zarr network.csv", "--power pooled", "", "verify", 0.1),
    "shore": Job(f"{CUBE} out.zarr year.csv", "--fixed shore.json=100", "", "verify"),
    "netcdf": Job(CUBE, "out.nc decade.csv", "out.zarr decade.csv", "verify", 0.1),
    "moving": Job(f"{CUBE} out.zarr --memory 256M", "moving.csv", "moored.csv", "verify less"),
    "ring": Job(NEAREST, "ring.csv", "even.csv", "verify", 0.1),
    "barriers": Job(f"{NEAREST} town.csv", "--barriers houses.json", "", "verify"),
}
WEST, SOUTH = 500_000, 5_400_000


def height(x, y):
    noise = np.random.default_rng(2).normal(size=len(x))
    return 100 + 30 * np.sin(x / 300) * np.cos(y / 400) + noise


def write_table(name, x, y, **more):
    columns = {"x": WEST + x, "y": SOUTH + y, "z": height(x, y), **more}
    rows = np.column_stack(list(columns.values()))
    formats = ["%d" if column == "day" else "%.5f" for column in columns]
    np.savetxt(name, rows, formats, ",", header=",".join(columns), comments="")


def write_cloud(name, x, y, z, classes):
    cloud = laspy.create(point_format=0)
    cloud.header.offsets, cloud.header.scales = (WEST, SOUTH, 0), (0.001, 0.001, 0.001)
    cloud.x, cloud.y, cloud.z, cloud.classification = WEST + x, SOUTH + y, z, classes
    cloud.write(name)


def write_lines(name, lines):
    shapes = [{"type": "LineString", "coordinates": line.tolist()} for line in lines]
    features = [{"type": "Feature", "properties": {}, "geometry": shape} for shape in shapes]
    crs = {"type": "name", "properties": {"name": "EPSG:32631"}}
    collection = {"type": "FeatureCollection", "crs": crs, "features": features}
    Path(name).write_text(json.dumps(collection))


def make(name, size):
    """Writes the input of this name, if it is one."""
    random = np.random.default_rng(3 if name == "houses.json" else 1)

    def scatter(count, side):
        return random.uniform(0, side * size**0.5, (2, round(count * size)))

    series = {"network": (1000, 365), "year": (69, 365), "decade": (69, 3650)}
    series |= {"moving": (30, 1825), "moored": (30, 1825)}
    stem = Path(name).stem
    if stem in ("tiles", "cloud", "shuffled"):
        x, y = scatter(5e6, 2000) if stem == "shuffled" else scatter(1e6, 1024)
        tile = (y // 32 * 1000 + x // 32).astype(int)
        order = np.arange(len(x)) if stem == "shuffled" else np.argsort(tile, kind="stable")
        fields = np.array([x, y, height(x, y), random.choice([1, 2], len(x))])[:, order]
        if stem != "tiles":
            return write_cloud(name, *fields[:3], fields[3].astype(int))
        os.mkdir(name)
        for i, part in enumerate(np.split(fields, np.flatnonzero(np.diff(tile[order])) + 1, 1)):
            write_cloud(f"tiles/{i:05}.las", *part[:3], part[3].astype(int))
    elif stem == "clusters":
        cluster = random.integers(4, size=round(1e6 * size))
        offsets = random.normal(size=(2, len(cluster))) * np.array([99, 0.8, 0.04, 0.003])[cluster]
        write_table(name, *(random.uniform(0, 4096, (2, 4))[:, cluster] + offsets))
    elif stem == "survey":
        x, y = scatter(1e5, 500)
        write_table(name, x, y, h=height(x, y) + random.normal(size=len(x)))
    elif stem in series:
        stations, days = series[stem][0], round(series[stem][1] * size)
        day, station = np.divmod(np.arange(stations * days), stations)
        x, y = random.uniform(0, 4096, (2, len(day)))
        x, y = (x, y) if stem == "moving" else (x[station], y[station])
        kept = random.random(len(day)) > (0 if stations == 30 else 0.08)
        write_table(name, x[kept], y[kept], day=day[kept])
    elif stem == "ring":
        angle, radius = random.uniform((0, 2047), (2 * np.pi, 2048), (round(1e6 * size), 2)).T
        write_table(name, radius * np.cos(angle), radius * np.sin(angle))
    elif stem in ("even", "town"):
        write_table(name, *(scatter(1e6, 4096) if stem == "even" else scatter(2e5, 1832)))
    elif stem == "shore":
        angle = np.linspace(0, 2 * np.pi, 10_000)
        shore = (2100 + 200 * np.sin(9 * angle)) * np.array([np.cos(angle), np.sin(angle)])
        write_lines(name, [shore.T + np.array([WEST + 2048, SOUTH + 2048])])
    elif stem == "houses":
        square = np.array([(0, 0), (2, 0), (2, 2), (0, 2), (0, 0)]) + np.array([WEST, SOUTH])
        write_lines(name, [square + corner.round() + 0.25 for corner in scatter(3e4, 1832).T])


class Run(NamedTuple):
    seconds: float
    peak: float  # MiB
    summary: dict


def run(command, size):
    """In a folder for that size."""
    folder = Path(given.folder, str(float(size)))
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    words = [*command.split(), "--crs=EPSG:32631", "--device=host", "--json"]
    for name in (word.partition("=")[0] for word in words):
        if not os.path.exists(name):
            make(name, size)
    subprocess.run("rm -rf out out.*", shell=True, check=True)
    timed = ["/usr/bin/time", "--format=%U %S %M", given.idwgrid, *words]
    for _ in range(2 if "--overwrite" in words else 1):
        done = subprocess.run(timed, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(command, done.stderr, file=sys.stderr)
        return Run(np.inf, 0, {})
    user, system, peak = map(float, done.stderr.split()[-3:])
    return Run(user + system, peak / 1024, json.loads(done.stdout))


def written():
    """The last command's heights or predictions, in the order of its points."""
    if os.path.exists("out.csv"):
        return np.genfromtxt("out.csv", delimiter=",", names=True)["z_predicted"]
    return np.hstack([laspy.read(file).z for file in sorted(Path("out").iterdir())])


def error_of(job):
    """As a share of the range, at the job's stated size where the reference can afford that."""
    own = f"{job.command} {job.own}"
    if job.check.startswith("verify"):
        # Each band's reference reads all the rows. With less memory, fewer rows still go to disk.
        less = job.check == "verify less"
        command, size = (own.replace("256M", "16M"), 0.15) if less else (own, 1)
        return run(f"{command} --verify 20", size).summary["verify"]["worst_error"]
    size = 0.025 if job.check == "reference" else 1
    run(own, size)
    found = written()
    if job.check != "removal":
        run(
            f"{job.command} {job.twin}" if job.check == "twin" else f"{own} --method reference",
            size,
        )
        # Rounding to the file's millimetres may go either way.
        misses = np.abs(found - written()) - (0.001001 if job.check == "twin" else 0)
        return np.maximum(misses.max(), 0) / np.ptp(found)
    # The reference predicts a few rows from files that lack them, which are thinned afresh.
    header, *rows = Path("survey.csv").read_text().splitlines()
    misses = []
    for i in range(0, len(rows), len(rows) // 10):
        Path("others.csv").write_text("\n".join([header, *rows[:i], *rows[i + 1 :]]))
        Path("at.csv").write_text(f"{header}\n{rows[i]}")
        run(f"predict others.csv --value z --at at.csv -o out.csv --method reference {job.own}", 1)
        misses.append(abs(written() - found[i]))
    return np.max(misses) / np.ptp(found)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("idwgrid", type=os.path.abspath)
    parser.add_argument("folder", type=os.path.abspath)
    parser.add_argument("jobs", nargs="*", default=JOBS)
    parser.add_argument("--start", type=float, help="the size to start from, for every job")
    given = parser.parse_intermixed_args()
    # The program and its libraries are no part of --memory.
    idle = run(f"{GRID} survey.csv --value z --neighbors 1 --memory 16M", 0.001).peak
    timed = functools.cache(lambda command, size: run(" ".join(command), size))
    print("| Job | From size | Time (twin) | Ten times (twin) | Growth | MiB | Error | Missed |")
    print("| --- " * 8 + "|")
    status = 0
    for name in given.jobs:
        job = JOBS[name]
        start = given.start or job.start
        small, small_twin, large, large_twin = (
            timed((*job.command.split(), *last.split()), size)
            for size in (start, 10 * start)
            for last in (job.own, job.twin)
        )
        error = error_of(job)
        peak = max(small.peak, large.peak) - idle
        memory = f"{job.command} {job.own}".partition("--memory ")[2].partition("M")[0]
        growth = large.seconds / small.seconds
        ratio = max(small.seconds / small_twin.seconds, large.seconds / large_twin.seconds)
        misses = {
            f"{ratio:.1f} times the twin": not ratio <= 5,
            "15 times as long": not growth <= 15,
            "--memory": peak > float(memory or 1024),
            "the tolerance": not error <= 1e-5,
        }
        missed = ", ".join(target for target, is_missed in misses.items() if is_missed)
        status |= bool(missed)
        print(
            f"| {name} | {start:g} | {small.seconds:.2f} ({small_twin.seconds:.2f})",
            f"| {large.seconds:.1f} ({large_twin.seconds:.1f}) | {growth:.1f} | {peak:.0f}",
            f"| {error:.0e} | {missed} |",
            flush=True,
        )
    sys.exit(status)
