"""Grids Parquet or LAS points on a Dask cluster, into Zarr or GeoTIFF.

python samples/dask_raster.py tiles/*.las -o ground.tif --crs EPSG:32631 --cell 1 --neighbors 12
"""

import argparse
from pathlib import Path
from typing import Any

import dask.dataframe
import rioxarray  # noqa: F401, for DataArray.rio
from distributed import Client, Lock

import idwgrid.dask


def write_raster(inputs: list[Path], output: Path, **options: Any) -> None:
    if output.exists():
        raise SystemExit(f"{output} exists")
    if inputs[0].suffix.lower() in (".las", ".laz"):
        points = idwgrid.dask.read_las(inputs)
    else:
        points = dask.dataframe.read_parquet(inputs if len(inputs) > 1 else inputs[0])
    raster = idwgrid.dask.grid(points, dtype="float32", **options)

    # Either way the workers write their own chunks, so all of them must reach the path.
    if output.suffix == ".zarr":
        raster.to_dataset().to_zarr(output, consolidated=False)
    else:
        raster.rio.to_raster(output, tiled=True, BIGTIFF="IF_SAFER", lock=Lock(str(output)))


def main() -> None:
    parser = argparse.ArgumentParser(description="Grids Parquet or LAS points on a Dask cluster.")
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("-o", "--output", required=True, type=Path, help="a .zarr or a .tif")
    parser.add_argument("--value", default="z")
    parser.add_argument("--crs")
    parser.add_argument("--cell")
    parser.add_argument("--neighbors", type=int)
    parser.add_argument("--scheduler", help="its address (default: a cluster on this machine)")
    options = vars(parser.parse_args())
    with Client(options.pop("scheduler")):
        write_raster(**options)


if __name__ == "__main__":
    main()
