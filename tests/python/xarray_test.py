import numpy as np
import pytest
import rasterio
import rioxarray
import xarray

import idwgrid
from formula import EXACT, arcs, assert_close, centres, distances, idw, scatter

X, Y, Z = scatter()


@pytest.mark.parametrize("size", [(5, 3), (5, 1), (1, 3), (1, 1)])
@pytest.mark.parametrize("crs", [None, 28992])
def test_rioxarray_writes_the_cells_the_transform_and_the_crs(tmp_path, size, crs):
    extent = (10, 60 - 20 * size[1], 10 + 20 * size[0], 60)
    raster = idwgrid.grid(X, Y, Z, extent=extent, cell=20, crs=crs, radius=12, **EXACT)
    raster.to_xarray().rio.to_raster(tmp_path / "a.tif")
    with rasterio.open(tmp_path / "a.tif") as file:
        assert file.transform[:6] == (20, 0, 10, 0, -20, 60)
        assert (file.crs and file.crs.to_epsg()) == crs
        assert np.isnan(file.nodata)
        assert file.descriptions == ("value",)
        assert_close(file.read(1), idw(distances(X, Y, *centres(10, 60, 20, *size)), Z, radius=12))


def test_bands_are_written_together_alone_or_by_name(tmp_path):
    raster = idwgrid.grid(X, Y / 2, {"a": Z, "b": -Z}, cell=(20, 10), crs=4326, dtype="float32")
    array = raster.to_xarray()
    for written, bands in (
        (array, [0, 1]),
        (array.sel(band="b"), [1]),
        (array.to_dataset("band"), [0, 1]),
    ):
        written.rio.to_raster(tmp_path / "a.tif")
        with rasterio.open(tmp_path / "a.tif") as file:
            assert (file.transform[:6], file.crs.to_epsg()) == ((20, 0, 0, 0, -10, 50), 4326)
            assert np.array_equal(file.read(), raster.values[bands])
            descriptions = file.descriptions
    assert descriptions == ("a", "b")


def write_template(path, transform, crs):
    profile = {"width": 6, "height": 4, "count": 1, "dtype": "uint8"}
    rasterio.open(path, "w", transform=rasterio.Affine(*transform), crs=crs, **profile).close()


def test_like_takes_a_files_grid_exactly(tmp_path):
    transform = (0.1, 0, 155000.3, 0, -0.7, 463000.1)
    write_template(tmp_path / "a.tif", transform, "EPSG:28992")
    with rasterio.open(tmp_path / "a.tif") as file, rioxarray.open_rasterio(file.name) as array:
        for like in (file, array, array.to_dataset(name="a")):
            grid = idwgrid.grid(X, Y, Z, like=like, smoothing="1km").grid
            assert (grid.transform, grid.size, grid.crs.to_epsg()) == (transform, (6, 4), 28992)


@pytest.mark.parametrize(
    ("part", "transform"),
    [
        ({"x": slice(2, 5), "y": slice(1, 2)}, (10, 0, 20, 0, -10, 50)),
        ({"x": slice(None, None, 2)}, (20, 0, -5, 0, -10, 60)),
    ],
)
def test_like_follows_a_sliced_arrays_coordinates(part, transform):
    whole = idwgrid.grid(X, Y, Z, extent=(0, 0, 100, 60), cell=10).to_xarray()
    assert idwgrid.grid(X, Y, Z, like=whole.isel(part)).grid.transform == transform


def test_a_geographic_like_puts_bare_points_on_the_sphere():
    like = idwgrid.Grid(0, 60, (20, 20), (5, 3), "EPSG:4326")
    found = idwgrid.grid(X, Y / 2, Z, like=like, **EXACT)
    assert_close(found, idw(arcs(X, Y / 2, *centres(0, 60, 20, 5, 3)), Z))
    with pytest.raises(idwgrid.UsageError, match="without a CRS"):
        idwgrid.Interpolator(X, Y / 2, Z).grid(like=like)


@pytest.mark.parametrize(
    ("x", "y", "words"),
    [([0, 1], [0, 1], "north-up"), ([0, 1, 3], [1, 0], "even"), ([0], [1, 0], "even")],
)
def test_like_refuses_cells_that_no_grid_has(x, y, words):
    like = xarray.DataArray(np.zeros((len(y), len(x))), {"y": y, "x": x})
    with pytest.raises(idwgrid.UsageError, match=words):
        idwgrid.grid(X, Y, Z, like=like)


def test_like_refuses_a_rotated_file(tmp_path):
    write_template(tmp_path / "a.tif", (1, 0.5, 0, 0.5, -1, 0), None)
    with rasterio.open(tmp_path / "a.tif") as file, pytest.raises(idwgrid.Error, match="north-up"):
        idwgrid.grid(X, Y, Z, like=file)
