"""Draws the manual's maps, by running the commands on its pages.

Usage: make.py IDWGRID. It needs Matplotlib, Pillow and rasterio. dialog.py makes qgis.png.
"""

import io
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import rasterio
from matplotlib.colors import Colormap, Normalize
from matplotlib.figure import Figure
from PIL import Image

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[1] / "tests/docs"))
from pages_test import command_faults  # noqa: E402

SURVEYS = "samples/surveys"
PROGRAM = Path(sys.argv[1]).resolve()


def run_page(page: Path, folder: Path) -> None:
    for fault in command_faults(page, str(PROGRAM), folder, with_python=False):
        sys.exit(fault)


def save(figure: Figure, name: str) -> None:
    figure.savefig(saved := io.BytesIO(), dpi=100)
    Image.open(saved).convert("RGB").save(HERE / f"{name}.jpg", quality=88, subsampling=0)


def shaded(path: Path, scale: Normalize, colours: Colormap, relief: float) -> np.ndarray:
    """The raster's colours, lit from the north-west. `relief` exaggerates its heights."""
    with rasterio.open(path) as raster:
        cells, cell = raster.read(1, masked=True).astype(float), raster.res[0]
    picture = colours(scale(cells))
    if relief:
        south, east = np.gradient(relief * cells.filled(np.nan), cell)
        light = (0.54 * (east + south) + 0.64) / np.sqrt(1 + east**2 + south**2)
        light = 0.2 + 1.2 * np.nan_to_num(light, nan=0.64).clip(0)
        picture[..., :3] = (0.25 + 0.75 * picture[..., :3]) * light[..., None]
    return picture.clip(0, 1)


def draw(
    name: str, maps: Sequence[tuple[str, Path]], legend: str, relief: float, across: int = 2
) -> None:
    """The maps share the colours of the last."""
    with rasterio.open(maps[-1][1]) as last:
        scale = Normalize(np.nanmin(last.read(1)), np.nanmax(last.read(1)))
        shape = min(last.height / last.width, 1.1)
    down = -(-len(maps) // across)
    width = 10 if across > 1 else 7
    size = (width, down * (0.9 * width / across * shape + 0.35))
    figure, panels = plt.subplots(down, across, figsize=size, layout="constrained", squeeze=False)
    colours = plt.get_cmap("viridis_r" if legend.startswith("Depth") else "viridis")
    for panel, (title, path) in zip(panels.flat, maps, strict=True):
        panel.imshow(shaded(path, scale, colours, relief))
        panel.set_title(title, fontsize=11)
        panel.set_axis_off()
    figure.colorbar(
        plt.cm.ScalarMappable(scale, colours), ax=panels, label=legend, shrink=0.85 / down**0.5
    )
    save(figure, name)


def draw_wells(folder: Path) -> None:
    """IDW and kriging with the same contours, and then kriging's error."""
    (folder := folder / "wells").mkdir()
    run_page(HERE.parent / "recipes/wells.md", folder)
    plain = grid(folder, f"{SURVEYS}/wells.csv --value head --like head.tif --mask head.tif")
    with rasterio.open(plain) as before, rasterio.open(folder / "head.tif") as after:
        maps, (west, south, east, north) = [before.read(1), *after.read()], after.bounds
    wells = np.loadtxt(folder / SURVEYS / "wells.csv", delimiter=",", skiprows=1, usecols=(1, 2))
    scale = Normalize(np.nanmin(maps[1]), np.nanmax(maps[1]))
    figure, panels = plt.subplots(1, 3, figsize=(11, 3.5), layout="constrained")
    titles = "IDW", "--fit kriging", "--stats error"
    where = {"extent": (west, east, south, north), "origin": "upper"}
    for panel, cells, title in zip(panels, maps, titles, strict=True):
        if cells is maps[2]:
            shown = panel.imshow(cells, cmap="magma_r", vmin=0, **where)
            figure.colorbar(shown, ax=panel, location="bottom", label="Standard error (m)")
        else:
            panel.imshow(cells, norm=scale, **where)
            panel.contour(cells, np.arange(50, 90), colors="white", linewidths=0.5, **where)
        panel.plot(*wells.T, "k.", markersize=3)
        panel.set_title(title, fontsize=11)
        panel.set_axis_off()
    levels = plt.cm.ScalarMappable(scale)
    figure.colorbar(levels, ax=panels[:2], location="bottom", label="Water level (m)", aspect=40)
    save(figure, "wells")


def draw_fits(folder: Path) -> None:
    """A row for each kind of survey, and a column for each fit."""
    gap = "NOT (x BETWEEN 500030 AND 500090 AND y BETWEEN 5400030 AND 5400070)"
    surveys = {
        "Scattered wells": (f"{SURVEYS}/wells.csv --value head --cell 20", 150),
        "Lidar with a gap": (
            f"{SURVEYS}/lidar --classes 2 --where '{gap}' --cell 0.3"
            " --extent 500000,5400005,500120,5400095",
            2,
        ),
        "Shots along a ditch": (
            f"{SURVEYS}/site_spots.csv {SURVEYS}/site_edges.geojson --cell 0.2",
            2,
        ),
    }
    fits = "mean", "plane", "tin", "kriging"
    figure, rows = plt.subplots(3, 4, figsize=(11, 6.4), layout="constrained")
    for panels, (name, (words, relief)) in zip(rows, surveys.items(), strict=True):
        maps = [grid(folder, f"{words} --mask hull --fit {fit}") for fit in fits]
        with rasterio.open(maps[-1]) as last:
            scale = Normalize(np.nanmin(last.read(1)), np.nanmax(last.read(1)))
        for panel, path in zip(panels, maps, strict=True):
            panel.imshow(shaded(path, scale, plt.get_cmap("viridis"), relief))
            panel.set(xticks=[], yticks=[], frame_on=False)
        panels[0].set_ylabel(name, fontsize=11)
    for panel, fit in zip(rows[0], fits, strict=True):
        panel.set_title(f"--fit {fit}", fontsize=11)
    save(figure, "fits")


def grid(folder: Path, words: str) -> Path:
    output = folder / f"{len(list(folder.iterdir()))}.tif"
    command = [str(PROGRAM), "grid", *shlex.split(words), "-o", str(output), "--quiet"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return output


def recipe(
    folder: Path, name: str, output: str, plain: str, titles: str, legend: str, relief: float
) -> Path:
    """Draws the recipe's map to the right of the one that the `plain` words give on its grid."""
    (folder := folder / name).mkdir()
    run_page(HERE.parent / f"recipes/{name}.md", folder)
    mask = "" if "--band-by" in plain else f"--mask {output}"
    before = grid(folder, f"{plain} --like {output} {mask}")
    draw(name, list(zip(titles.split("|"), (before, folder / output), strict=True)), legend, relief)
    return folder


def draw_all(folder: Path) -> None:
    run_page(HERE.parent / "getting-started.md", folder)
    first = Image.open(folder / "first.png").convert("RGB")
    first.resize((first.width * 2 // 3, first.height * 2 // 3)).save(HERE / "first.jpg", quality=88)

    spots = f"{SURVEYS}/site_spots.csv --value elevation"
    settings = [f"--power {power}" for power in (1, 2, 4)]
    settings += ["--neighbors 3", "--neighbors 12", "--radius 15 --smoothing 2"]
    maps = [(each, grid(folder, f"{spots} --cell 0.2 {each}")) for each in settings]
    draw("choosing", maps, "Height (m)", 4, across=3)
    draw_fits(folder)

    recipe(
        folder,
        "soil",
        "zinc.tif",
        "samples/meuse.csv --value zinc",
        "The defaults|This recipe",
        "Zinc (mg/kg)",
        0,
    )
    recipe(
        folder,
        "site",
        "site.tif",
        f"{spots} --fit tin",
        "Spot heights alone|With breaklines",
        "Height (m)",
        2,
    )
    lidar = recipe(
        folder,
        "lidar",
        "ground.tif",
        f"{SURVEYS}/lidar --fit mean",
        "Plain IDW|Kriging, the default",
        "Height (m)",
        3,
    )
    draw(
        "canopy", [("The canopy", lidar / "canopy.tif")], "Height above the ground (m)", 0, across=1
    )
    recipe(
        folder,
        "lake",
        "lake.tif",
        f"{SURVEYS}/lake_soundings.geojson",
        "The defaults|This recipe",
        "Depth (m)",
        -8,
    )
    recipe(
        folder,
        "tracks",
        "depth.tif",
        f"{SURVEYS}/tracks.csv --value depth --neighbors 12",
        "The 12 nearest|This recipe",
        "Depth (m)",
        -6,
    )
    recipe(
        folder,
        "contours",
        "hill.tif",
        f"{SURVEYS}/contours.geojson --value elev --neighbors 12 --line-spacing none",
        "The 12 nearest vertices|This recipe",
        "Height (m)",
        3,
    )
    draw_wells(folder)
    gauges = f"{SURVEYS}/rain.csv --value rain --band-by date"
    recipe(folder, "rain", "rain.tif", gauges, "The defaults|This recipe", "Rain (mm)", 0)
    stations = f"{SURVEYS}/stations.csv --value tmax --band-by date --fit kriging"
    recipe(
        folder,
        "stations",
        "tmax.nc",
        stations,
        "Without the terrain|This recipe",
        "Highest temperature (°C)",
        0,
    )


with tempfile.TemporaryDirectory() as scratch:
    draw_all(Path(scratch))
