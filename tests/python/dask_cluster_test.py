"""idwgrid.dask on two worker processes."""

import os
import runpy
import signal
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pytest
import rioxarray
import xarray
from distributed import Client, LocalCluster

import idwgrid
import idwgrid.dask
from dask_test import GRID, SMALL, scene


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def table():
    return scene("lake")


@pytest.fixture(scope="module")
def parquet(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("points")
    for part in range(4):
        table[part::4].to_parquet(folder / f"{part}.parquet", index=False)
    return folder


def check_promise(cells, table, **model):
    exact = idwgrid.grid(table.x, table.y, table.z, **GRID, **model, method="reference")
    np.testing.assert_allclose(cells, exact.values, rtol=2e-7, atol=1e-5 * np.ptp(table.z))


@pytest.mark.parametrize(
    ("model", "stage"), [({}, "tiles"), ({"neighbors": 12}, "shuffle")], ids=["all", "nearest"]
)
def test_a_killed_worker_changes_no_bit(client, table, parquet, tmp_path, model, stage):
    fuse = tmp_path / "fuse"

    def blow(data, is_due):
        """Kills the first worker that comes here while the fuse is there."""
        if is_due and fuse.exists():
            fuse.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        return data

    def in_shuffle(part, partition_info):
        return blow(part, stage == "shuffle" and partition_info["number"] == 3)

    def in_tiles(cells, block_id):
        return blow(cells, stage == "tiles" and block_id == (1, 1))

    points = dd.read_parquet(parquet)
    points = points.map_partitions(in_shuffle, meta=points._meta)
    lazy = idwgrid.dask.grid(points, **GRID, **SMALL, **model).data
    lazy = lazy.map_blocks(in_tiles, meta=lazy._meta)
    calm = lazy.compute()
    check_promise(calm, table, **model)

    before = set(client.run(os.getpid).values())
    assert len(before) == 2
    fuse.touch()
    # Under a new name, so that nothing of the calm run is reused.
    again = idwgrid.dask.grid(points.assign(z=points.z * 1), **GRID, **SMALL, **model).data
    assert np.array_equal(again.map_blocks(in_tiles, meta=lazy._meta).compute(), calm)
    client.wait_for_workers(2, timeout=120)
    assert len(before & set(client.run(os.getpid).values())) == 1


@pytest.mark.parametrize("name", ["z.zarr", "z.tif"])
def test_the_sample_writes_a_raster_with_its_crs(client, table, parquet, tmp_path, name):
    sample = runpy.run_path(str(Path(__file__).parents[2] / "samples" / "dask_raster.py"))
    output = tmp_path / name
    sample["write_raster"]([parquet], output, crs="EPSG:32631", radius=40, **GRID, **SMALL)
    if name == "z.tif":
        raster = rioxarray.open_rasterio(output)[0]
    else:
        raster = xarray.open_zarr(output, decode_coords="all", consolidated=False).z
    assert raster.rio.crs.to_epsg() == 32631
    assert raster.rio.bounds() == GRID["extent"]
    check_promise(raster.to_numpy(), table, radius=40)
