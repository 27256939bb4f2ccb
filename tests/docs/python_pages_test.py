"""Runs the manual's Python, a page at a time, on stand-ins for the names that it doesn't define."""

import functools
import os
from pathlib import Path
from typing import Any

import distributed
import geopandas
import numpy as np
import pandas as pd
import pytest
import xarray

import idwgrid
from manual import PAGES, blocks, commands
from pages_test import command_faults
from stand_ins import DAYS, SPOTS, STATIONS, provide


def names(folder: Path, page: Path) -> dict[str, Any]:
    layers = {"frame": "wells.gpkg", "edges": "edges.shp"}
    layers |= {name: f"{name}.gpkg" for name in ("wells", "soundings", "shore", "contours")}
    provide(folder, page, " ".join(layers.values()))
    x, y, z = np.transpose(SPOTS)
    lon, lat, first = np.transpose(STATIONS)
    coords = {"lon": ("station", lon), "lat": ("station", lat), "time": pd.to_datetime(DAYS)}
    stations = xarray.Dataset({"pm10": (("station", "time"), first[:, None] + [0, 1, 2])}, coords)
    (folder / "soundings").mkdir()
    pd.DataFrame({"x": x, "y": y, "depth": z}).to_parquet(folder / "soundings/first.parquet")
    if page.name == "python.md":
        # Its window needs a larger site.
        x, y = 20 * x - 19 * x[0], 20 * y - 19 * y[0]
    axes = {"lat": [50.5, 51], "lon": [9.5, 10, 10.5]}
    return {name: geopandas.read_file(folder / file) for name, file in layers.items()} | {
        "idwgrid": idwgrid,
        **{"x": x, "y": y, "z": z, "january": z, "february": z + 1},
        **{"well_x": x[:2] + 1, "well_y": y[:2], "lon": lon, "lat": lat},
        **{"first": first, "second": first + 1, "stations": stations},
        "table": stations.to_dataframe().reset_index().rename(columns={"time": "date"}),
        "template": xarray.DataArray(np.zeros((2, 3)), axes),
    }


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_python_of_a_page_runs(
    page: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    # Threads start far sooner than processes.
    start = functools.partialmethod(
        distributed.Client.__init__, processes=False, dashboard_address=None
    )
    monkeypatch.setattr(distributed.Client, "__init__", start)
    known = names(tmp_path, page)
    try:
        for block in blocks(page, "python"):
            provide(tmp_path, page, block)
            exec(compile(block, page.name, "exec"), known)
    finally:
        if "client" in known:
            known["client"].close()


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(line.startswith("python -c") for line in commands(page))],
    ids=lambda page: page.name,
)
def test_the_commands_that_call_python_run(page: Path, tmp_path: Path) -> None:
    assert not list(command_faults(page, os.environ["IDWGRID_COMMAND"], tmp_path, with_python=True))
