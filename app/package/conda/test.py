"""Checks the installed package: its command and its Python make the same maps."""

import os
import subprocess
from pathlib import Path

import numpy as np

import idwgrid


def command(words: str) -> None:
    subprocess.run(["idwgrid", *words.split()], check=True)


def compare(points: str, **options: str) -> None:
    words = " ".join(f"--{name} {value}" for name, value in options.items())
    name = Path(points).stem
    command(f"grid {points} {words} -o {name}.asc --preview {name}.png")
    cells = np.loadtxt(f"{name}.asc", skiprows=6)
    raster = idwgrid.grid(points, **options)
    # Each of the two keeps the default tolerance.
    np.testing.assert_allclose(raster.values, cells, rtol=0, atol=2e-5 * np.ptp(cells))


assert idwgrid.__version__ == os.environ["PKG_VERSION"], "recipe.yaml has another version"
compare("samples/meuse.csv", value="zinc", crs="EPSG:28992", cell="40")
command("normalize samples/surveys/lidar/west.las -o heights.laz")
compare("heights.laz", classes="all", cell="1")
