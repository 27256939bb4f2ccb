"""Prints how well idwgrid's surfaces match the ground, beside other programs' figures.

Usage: surfaces.py IDWGRID DATA, where DATA is the folder that IDWGRID_TEST_DATA names. It needs
NumPy, rasterio, GeoPandas, exactextract and gdal_fillnodata.py,
and exits with 1 where a target is missed.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import exactextract
import geopandas
import numpy as np
import rasterio
import shapely

PROGRAM, DATA = sys.argv[1], Path(sys.argv[2]) / "surfaces"
# For each set: kriging's target, and the best peer's RMSE with one setting for all the sets.
# Tuned by hand, the peers gain up to 15% on sic97 and baja.
SETS = {
    "forest": (0.155, "gstat 0.152"),
    "autzen": (0.150, "gstat 0.148"),
    "park": (1.25, "TIN 1.27"),
    "sic97": (57.7, "GMT 57.7"),
    "baja": (275, "gstat 263"),
    "clouds": (1.53, "Heaton and others 1.53"),
}
PLANE_FORMULA = {"forest": 0.165, "autzen": 0.159, "park": 1.29, "sic97": 59.0, "baja": 303}
FITS = {
    "All points": ("--fit", "mean"),
    "12 nearest": ("--neighbors", 12),
    **{fit: ("--fit", fit) for fit in ("plane", "tin", "kriging")},
}
LAKE_BY_TIN = 911_000


def run(*words):
    command = [PROGRAM, *map(str, words), "--json", "--quiet"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def rmse(*words):
    return run("validate", *words)["results"][0]["rmse"]


def print_row(*cells):
    print("|", " | ".join(c if isinstance(c, str) else f"{c:.3g}" for c in cells), "|", flush=True)


def cells_of(name):
    """Rows of x, y and z, with NaN for a cell without a value."""
    with rasterio.open(DATA / name) as raster:
        x, y = raster.transform * (np.indices(raster.shape)[::-1] + 0.5)
        z = raster.read(1, masked=True).astype(float).filled(np.nan)
    return np.c_[x.ravel(), y.ravel(), z.ravel()]


def with_values(points):
    return points[~np.isnan(points[:, 2])]


def split(name):
    if name == "clouds":
        return [with_values(cells_of(f"clouds_{part}.tif")) for part in ("fit", "test")]
    files = [DATA / f"{name}_{part}.csv" for part in ("fit", "test")]
    return [np.loadtxt(file, delimiter=",", skiprows=1) for file in files]


def misses(folder, fit, test, *options):
    """At the test points: how far off each prediction is, and its standard error."""
    for name, points in (("fit", fit), ("test", test)):
        np.savetxt(folder / f"{name}.csv", points, "%.6f", ",", header="x,y,z", comments="")
    files = folder / "fit.csv", "--at", folder / "test.csv", "-o", folder / "found.csv"
    run("predict", *files, "--overwrite", "--duplicates", "mean", "--stats", "error", *options)
    found = np.genfromtxt(folder / "found.csv", delimiter=",", names=True)
    # A TIN has no value at a test point that rounding puts outside its hull.
    found = found[~np.isnan(found["z_predicted"])]
    return abs(found["z_predicted"] - found["z"]), found["z_error"]


def root_mean_square(numbers):
    return np.sqrt(np.mean(numbers**2))


def scattered_points(folder):
    print_row("Held-out RMSE, and % within 1.96 errors", *SETS)
    print_row(*["---"] * (len(SETS) + 1))
    scores = {}
    for fit, options in FITS.items():
        for name in SETS:
            off, error = misses(folder, *split(name), *options)
            scores[fit, name] = root_mean_square(off), 100 * np.mean(off < 1.96 * error)
        print_row(fit, *("{:.3g} ({:.0f}%)".format(*scores[fit, name]) for name in SETS))
    for name, (target, peer) in SETS.items():
        error, inside = scores["kriging", name]
        yield f"{name}: RMSE", error, target, peer
        yield f"{name}: % outside 1.96 errors", 100 - inside, 13 if name == "baja" else 11, ""
        yield f"{name}: % inside them", inside, 98, ""
    worst = max(scores["plane", name][0] / formula for name, formula in PLANE_FORMULA.items())
    yield "The plane's worst RMSE over its formula's", worst, 1.03, ""
    files = DATA / "baja_fit.csv", "--against", DATA / "baja_test.csv", "--duplicates", "mean"
    thinned = rmse(*files, "--thin", 4000, "--neighbors", 16)
    yield "baja with --thin 4000 --neighbors 16, RMSE", thinned, 255, ""
    meuse = DATA.parent / "tables/meuse.csv", "--value", "zinc", "--fit", "kriging"
    yield "Meuse zinc: leave-one-out RMSE", rmse(*meuse), 230, ""


def gaps(folder):
    def on(surface, x, y):
        return np.c_[x.ravel(), y.ravel(), surface(x, y).ravel()]

    def noisy(points, noise):
        return points + np.outer(random.normal(0, noise, len(points)), [0, 0, 1])

    def slope(x, y):
        return 0.03 * x + 0.1 * y

    def bed(x, y):
        return -10 * np.exp(-(x**2 + y**2) / 200**2) + np.sin(x / 60 + y / 90)

    def kriged(fit, test):
        return misses(folder, fit, test, "--fit", "kriging", "--distance", "planar")[0]

    random = np.random.default_rng(1)
    x, y = random.uniform(0, 70, (2, 12_000))
    outside = (abs(x - 35) > 15) | (abs(y - 35) > 10)
    under = on(slope, *np.mgrid[20.25:50:0.5, 25.25:45:0.5])
    off = kriged(noisy(on(slope, x[outside], y[outside]), 0.02), under)
    yield "Under a building: RMSE", root_mean_square(off), 0.012, "TIN 0.011"
    yield "Under a building: worst", off.max(), 0.05, "TIN 0.05"

    x, track = np.mgrid[-300:301, -300:301:50]
    tracks = noisy(on(bed, x, track + 3 * np.sin(x / 40 + track)), 0.05)
    off = kriged(tracks, on(bed, *np.mgrid[-290:291:5, -290:291:5]))
    yield "Between boat tracks: RMSE", root_mean_square(off), 0.02, "TIN 0.063"


def cpu_seconds(*words):
    """The least of three runs."""
    times = []
    for _ in range(3):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(list(map(str, words)), check=True)
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return min(times)


def holes(folder):
    ours, theirs = folder / "ours.tif", folder / "theirs.tif"
    for holed, truth, target in (
        ("volcano_holes", "volcano_truth", 1),
        ("clouds_fit", "clouds_test", 1.53),
    ):
        raster, wanted = DATA / f"{holed}.tif", cells_of(f"{truth}.tif")[:, 2]
        scored = np.isnan(cells_of(raster)[:, 2]) & ~np.isnan(wanted)
        own = "--holes", "all", "-o", ours, "--overwrite", "--quiet"
        seconds = cpu_seconds(PROGRAM, "fill", raster, *own)
        peer_seconds = cpu_seconds("gdal_fillnodata.py", "-q", "-md", 500, raster, theirs)
        error, peer_error = (
            root_mean_square((cells_of(f)[:, 2] - wanted)[scored]) for f in (ours, theirs)
        )
        peer = f"gdal_fillnodata {peer_error:.3g} in {peer_seconds:.2f} s"
        yield f"fill {holed}.tif in {seconds:.2f} s of CPU: RMSE", error, target, peer


def zones(folder):
    raster = DATA / "volcano_holes.tif"
    with rasterio.open(raster) as opened:
        (west, south, east, north), crs = opened.bounds, opened.crs
    random = np.random.default_rng(2)
    centres = shapely.points(random.uniform((west, south), (east, north), (50, 2)))
    rings = shapely.buffer(centres, random.uniform(60, 150, 50)) - shapely.buffer(centres, 11)
    frame = geopandas.GeoDataFrame(geometry=rings, crs=crs)
    frame.to_file(folder / "zones.gpkg")
    ours = [
        row["mean"] for row in run("measure", raster, "--zones", folder / "zones.gpkg")["results"]
    ]
    theirs = exactextract.exact_extract(raster, frame, "mean", output="pandas")["mean"]
    yield (
        "Means of 50 zones: worst ratio to exactextract's, less 1",
        max(abs(ours / theirs - 1)),
        1e-6,
        "",
    )


def lake(folder):
    shore = DATA / "lake_shore.gpkg"
    for fit in ("mean", "plane", "kriging"):
        model = DATA / "lake_soundings.gpkg", "--fixed", f"{shore}=0", "--fit", fit
        output = "--mask", shore, "-o", folder / "lake.tif", "--overwrite"
        volumes = np.array(
            [run("grid", *model, *output, "--cell", c)["volume"] for c in (20, 5, 1)]
        )
        name = f"Lake, --fit {fit}:"
        yield f"{name} % between cells of 20, 5 and 1 m", 100 * np.ptp(volumes) / volumes[2], 1, ""
        off = 100 * abs(volumes[2] / LAKE_BY_TIN - 1)
        yield f"{name} % from the TIN's volume, at {volumes[2]:,.0f} m³", off, 5, "TIN 911,000 m³"
        yield f"{name} leave-one-out RMSE", rmse(*model), 0.40, "TIN 0.39"


def volcano(folder):
    contours, truth = DATA / "volcano_contours.gpkg", DATA / "volcano_truth.tif"
    run("grid", contours, "--value", "elev", "--like", truth, "-o", folder / "volcano.tif")
    hull = geopandas.read_file(contours).union_all().convex_hull
    with rasterio.open(folder / "volcano.tif") as ours, rasterio.open(truth) as true:
        x, y = true.transform * (np.indices(true.shape)[::-1] + 0.5)
        inside = shapely.contains_xy(hull, x, y)
        found, wanted = ours.read(1)[inside], true.read(1)[inside]
    error = root_mean_square(found - wanted)
    yield "Volcano from contours: RMSE", error, 0.90, "GMT 1.22, TIN 1.44"
    on_levels = 100 * np.mean(abs(found - 10 * np.round(found / 10)) <= 0.5)
    yield "Volcano: % of cells within 0.5 m of a level", on_levels, 22, "TIN 20, truth 15"


def ditch():
    files = DATA / "ditch_fit.csv", "--against", DATA / "ditch_test.csv"
    lines = "--breaklines", DATA / "ditch_breaklines.shp"
    worst = run("validate", *files, *lines)["worst"][0]
    yield "Ditch: worst error, cm", 100 * abs(worst["predicted"] - worst["observed"]), 1, ""


def colorado():
    stations = DATA.parent / "tables/colorado_spring.csv", "--value", "tmax", "--neighbors", 12
    error = rmse(*stations, "--covariate", f"elev={DATA / 'colorado_dem.tif'}")
    yield "Colorado tmax: leave-one-out RMSE", error, 0.76, f"{rmse(*stations):.3g} without heights"


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [*scattered_points(folder), *gaps(folder), *lake(folder), *volcano(folder)]
        rows += [*holes(folder), *zones(folder)]
    rows += [*ditch(), *colorado()]
    print()
    print_row("Job", "idwgrid", "At most", "Others", "")
    print_row(*["---"] * 5)
    for job, figure, target, others in rows:
        print_row(job, figure, target, others, "met" if figure <= target else "MISSED")
    return any(not figure <= target for _, figure, target, _ in rows)


if __name__ == "__main__":
    sys.exit(main())
