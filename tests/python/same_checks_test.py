"""The same points give the same cells, or the same stop, in the command, in Python and in Dask."""

import os
import subprocess
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import rasterio

import idwgrid
import idwgrid.dask
from formula import FOUR, centres, distances, idw

Options = dict[str, Any]

RANDOM = np.random.default_rng(2)
# More locations than the checks sample, so that a single bad row is unlikely to be among those.
MANY = np.array([[500_000], [5_000_000], [30]]) + RANDOM.uniform(0, 80, (3, 5000)).round(2)
UTM = FOUR + np.array([[500_000], [5_000_000], [0]])
DEGREES = np.array([[24.00013], [58.00017], [0]]) + FOUR * np.array([[1e-3], [1e-3], [1]])
OVER_FOUR = {"extent": (100, 200, 160, 260), "cell": 20}
OVER_UTM = {"extent": (500_000, 5_000_000, 500_160, 5_000_260), "cell": 20}
OVER_DEGREES = {"extent": (24.1, 58.2, 24.16, 58.26), "cell": 0.02}


def plus(points: Any, *rows: tuple[float, float, float]) -> Any:
    return np.column_stack([points, *rows])


@dataclass(frozen=True)
class Case:
    points: Any
    options: Options
    meant: Any = None
    """The points that should make the map, where those aren't all."""
    says: str = ""
    stop: str = ""
    way_on: Options = field(default_factory=dict)
    columns: tuple[str, str, str] = ("x", "y", "z")


CASES = {
    "clear": Case(FOUR, OVER_FOUR),
    "clear and many": Case(MANY, OVER_UTM | {"crs": "EPSG:32631"}),
    "a shore at 0": Case(plus(FOUR * [[1], [1], [0.3]], (140, 205, 0)), OVER_FOUR),
    "a code": Case(plus(FOUR, (121, 231, -9999)), OVER_FOUR, FOUR, says="of -9999"),
    "a code among many": Case(plus(MANY, (*MANY[:2, 7] + 1, -32768)), OVER_UTM, MANY, "of -32768"),
    "a code that is kept": Case(plus(FOUR, (121, 231, -9999)), OVER_FOUR | {"missing": "none"}),
    "a number of one's own": Case(plus(FOUR, (121, 231, 7)), OVER_FOUR | {"missing": 7}, FOUR),
    "a code or a reading": Case(
        plus(FOUR, (121, 231, -99)), OVER_FOUR, FOUR, stop="holds -99", way_on={"missing": -99}
    ),
    "rows without a fix": Case(plus(MANY, (0, 0, 50), (0, 0, 51)), OVER_UTM, MANY, "2 rows at"),
    "strays": Case(
        plus(MANY, (505_000, 5_004_000, 40)), {"cell": 20}, stop="as far away", way_on=OVER_UTM
    ),
    "degrees under no name": Case(
        DEGREES, OVER_DEGREES, stop="seem to be degrees", way_on={"distance": "planar"}
    ),
    "swapped axes": Case(
        DEGREES,
        OVER_DEGREES,
        stop="seem swapped",
        way_on={"distance": "planar"},
        columns=("lat", "lon", "z"),
    ),
    "degrees called UTM": Case(
        DEGREES,
        OVER_DEGREES | {"crs": "EPSG:32632"},
        stop="seem to be degrees",
        way_on={"distance": "planar"},
    ),
    "Mercator": Case(
        FOUR + np.array([[0], [8.4e6], [0]]),
        {"extent": (100, 8_400_200, 160, 8_400_260), "cell": 20, "crs": "EPSG:3857", "radius": 900},
        stop="not true to scale",
        way_on={"distance": "planar"},
    ),
    "an extent in degrees": Case(
        UTM, {"extent": (2, 45, 4, 46), "cell": 1}, stop="to be in degrees", way_on=OVER_UTM
    ),
    "directions": Case(
        np.vstack([FOUR[:2], [350, 10, 5, 355]]),
        OVER_FOUR,
        stop="hold directions",
        way_on={"transform": "none"},
        columns=("x", "y", "wind_direction"),
    ),
    "several values at each location": Case(
        plus(FOUR + np.array([[1], [1], [0]]), FOUR + np.array([[1], [1], [20]])),
        OVER_FOUR,
        stop="several different values",
        way_on={"duplicates": "keep"},
    ),
}


def by_command(table: Any, options: Options, folder: Path) -> tuple[Any, str]:
    table.to_csv(folder / "points.csv", index=False)
    named = dict(zip(("x", "y", "value"), table.columns, strict=True))
    flags = [f"--{k}={','.join(map(str, np.ravel(v)))}" for k, v in (named | options).items()]
    words = [os.environ["IDWGRID_COMMAND"], "grid", "points.csv", *flags, "--type=Float64"]
    done = subprocess.run([*words, "-o", "out.tif"], cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        raise idwgrid.InputError(done.stderr)
    with rasterio.open(folder / "out.tif") as file:
        return file.read(1), done.stdout + done.stderr


def by_python(table: Any, options: Options, _folder: Path) -> tuple[Any, str]:
    with warnings.catch_warnings(record=True, action="always") as caught:
        cells = idwgrid.grid(*(table[name] for name in table), **options).values
    return cells, "\n".join(str(each.message) for each in caught)


def by_dask(table: Any, options: Options, _folder: Path) -> tuple[Any, str]:
    named = dict(zip(("x", "y", "value"), table.columns, strict=True))
    with (
        dask.config.set({"scheduler": "synchronous", "dataframe.shuffle.method": "tasks"}),
        warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught,
    ):
        cells = idwgrid.dask.grid(dd.from_pandas(table, 3), **named, **options).to_numpy()
    return cells, "\n".join(str(each.message) for each in caught)


@pytest.mark.parametrize("front", [by_command, by_python, by_dask])
@pytest.mark.parametrize("name", CASES)
def test_each_front_end_gives_the_right_map_or_the_stop(
    name: str, front: Callable[[Any, Options, Path], tuple[Any, str]], tmp_path: Path
) -> None:
    case = CASES[name]
    table = pd.DataFrame(dict(zip(case.columns, case.points, strict=True)))
    options = case.options | {"device": "host", "tolerance": 1e-9}
    if case.stop:
        with pytest.raises(idwgrid.InputError, match=case.stop):
            front(table, options, tmp_path)
    options |= case.way_on
    cells, said = front(table, options, tmp_path)

    x, y, z = case.points if case.meant is None else case.meant
    west, _, _, north = options["extent"]
    at = centres(west, north, options["cell"], *cells.shape[::-1])
    wanted = idw(np.maximum(distances(x, y, *at), 1e-30), z)
    np.testing.assert_allclose(cells, wanted, rtol=0, atol=1e-8 * np.ptp(z))
    assert case.says in said
    if not case.says and front is not by_command:
        assert all("taken as EPSG" in line for line in said.splitlines())
