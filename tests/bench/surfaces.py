"""Prints how well idwgrid's surfaces match the ground, beside other programs' figures.

Usage: surfaces.py IDWGRID DATA, where DATA is the folder that IDWGRID_TEST_DATA names. It needs
NumPy, rasterio and GeoPandas, and exits with 1 where a target is missed.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import geopandas
import numpy as np
import rasterio
import shapely

PROGRAM, DATA = sys.argv[1], Path(sys.argv[2]) / "surfaces"
SETS = ("forest", "autzen", "park", "sic97", "baja")
# Held-out RMSE with one setting for all sets. Tuned by hand, GMT reaches 260 on baja, and kriging
# 55.1 on all of SIC97's test points.
PEERS = {
    "TIN (SciPy)": (0.174, 0.176, 1.27, 62.3, 305),
    "GMT surface": (0.166, 0.161, 1.35, 57.7, 306),
    "Ordinary kriging (gstat)": (0.152, 0.148, 1.31, 63.5, 263),
}
PLANE_FORMULA = (0.165, 0.159, 1.29, 59.0, 303)
LAKE_BY_TIN = 911_000


def run(*words):
    command = [PROGRAM, *map(str, words), "--json", "--quiet"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def rmse(*words):
    return run("validate", *words)["results"][0]["rmse"]


def held_out(name, *options):
    files = DATA / f"{name}_fit.csv", "--against", DATA / f"{name}_test.csv"
    return rmse(*files, "--duplicates", "mean", *options)


def print_row(*cells):
    print("|", " | ".join(c if isinstance(c, str) else f"{c:.3g}" for c in cells), "|", flush=True)


def scattered_points():
    print_row("Held-out RMSE", *SETS)
    print_row(*["---"] * (len(SETS) + 1))
    print_row("--neighbors 12", *(held_out(name, "--neighbors", 12) for name in SETS))
    plane = [held_out(name, "--fit", "plane") for name in SETS]
    print_row("--fit plane", *plane)
    for peer, errors in PEERS.items():
        print_row(peer, *errors)
    worst = max(np.divide(plane, PLANE_FORMULA))
    thinned = held_out("baja", "--thin", 4000, "--neighbors", 16)
    return [
        ("The plane's worst RMSE over its formula's", worst, 1.03, ""),
        ("baja with --thin 4000 --neighbors 16, RMSE", thinned, 255, "kriging 263"),
    ]


def lake(folder):
    shore = DATA / "lake_shore.gpkg"
    for fit in ("mean", "plane"):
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
    model = "--value", "elev", "--line-spacing", "auto", "--fit", "plane"
    run("grid", contours, *model, "--like", truth, "-o", folder / "volcano.tif")
    hull = geopandas.read_file(contours).union_all().convex_hull
    with rasterio.open(folder / "volcano.tif") as ours, rasterio.open(truth) as true:
        x, y = true.transform * (np.indices(true.shape)[::-1] + 0.5)
        inside = shapely.contains_xy(hull, x, y)
        found, wanted = ours.read(1)[inside], true.read(1)[inside]
    error = np.sqrt(np.mean((found - wanted) ** 2))
    yield "Volcano from contours: RMSE", error, 1.55, "GMT 1.22, TIN 1.44"
    on_levels = 100 * np.mean(abs(found - 10 * np.round(found / 10)) <= 0.5)
    yield "Volcano: % of cells within 0.5 m of a level", on_levels, 22, "TIN 20, truth 15"


def ditch():
    files = DATA / "ditch_fit.csv", "--against", DATA / "ditch_test.csv"
    lines = "--breaklines", DATA / "ditch_breaklines.shp", "--fit", "plane"
    worst = run("validate", *files, *lines)["worst"][0]
    yield "Ditch: worst error, cm", 100 * abs(worst["predicted"] - worst["observed"]), 3, ""


def colorado():
    stations = DATA.parent / "tables/colorado_spring.csv", "--value", "tmax", "--neighbors", 12
    error = rmse(*stations, "--covariate", f"elev={DATA / 'colorado_dem.tif'}")
    yield "Colorado tmax: leave-one-out RMSE", error, 0.76, f"{rmse(*stations):.3g} without heights"


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [*scattered_points(), *lake(folder), *volcano(folder), *ditch(), *colorado()]
    print()
    print_row("Job", "idwgrid", "At most", "Others", "")
    print_row(*["---"] * 5)
    for job, figure, target, others in rows:
        print_row(job, figure, target, others, "met" if figure <= target else "MISSED")
    return any(not figure <= target for _, figure, target, _ in rows)


if __name__ == "__main__":
    sys.exit(main())
