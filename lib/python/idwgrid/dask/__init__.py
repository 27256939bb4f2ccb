"""Rasters from more points than one machine holds.

points = dask.dataframe.read_parquet("soundings/")
depth = idwgrid.dask.grid(points, value="depth", cell=2, neighbors=12, crs="EPSG:32631")
depth.to_dataset().to_zarr("depth.zarr")
"""

from ._calls import grid, predict
from ._las import read_las

__all__ = ["grid", "predict", "read_las"]
