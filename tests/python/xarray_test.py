import dataclasses
import pickle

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


def write_template(path, transform, crs, size=(6, 4)):
    profile = {"width": size[0], "height": size[1], "count": 1, "dtype": "uint8"}
    rasterio.open(path, "w", transform=rasterio.Affine(*transform), crs=crs, **profile).close()


def test_like_takes_a_files_grid_exactly(tmp_path):
    transform = (0.1, 0, 155000.3, 0, -0.7, 463000.1)
    write_template(tmp_path / "a.tif", transform, "EPSG:28992")
    with rasterio.open(tmp_path / "a.tif") as file, rioxarray.open_rasterio(file.name) as array:
        for like in (file, array, array.to_dataset(name="a")):
            grid = idwgrid.grid(X + 155_000, Y + 463_000, Z, like=like, smoothing="1km").grid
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


def assert_aligned(raster, template):
    array = raster.to_xarray()
    assert (array + template).shape == template.shape == array.shape
    assert np.array_equal(raster.grid.x, template.x)
    assert np.array_equal(raster.grid.y, template.y)


@pytest.mark.parametrize("seed", range(4))
def test_a_result_keeps_every_cell_beside_its_template(tmp_path, seed):
    width, height, west, north = np.random.default_rng(seed).random(4) * [1, 1, -99, 50]
    write_template(tmp_path / "a.tif", (width, 0, west, 0, -height, north), None, (60, 40))
    surface = idwgrid.Interpolator(X, Y, Z, crs=28992)
    with rasterio.open(tmp_path / "a.tif") as file, rioxarray.open_rasterio(file.name) as bands:
        dem = bands[0]
        first = surface.grid(like=dem)
        for like in (dem, file, first, first.to_xarray(), pickle.loads(pickle.dumps(first.grid))):
            assert_aligned(surface.grid(like=like), dem)
            assert_aligned(surface.grid(like=like, window=(7, 3, 50, 30)), dem[3:33, 7:57])
        single = dem.assign_coords(x=dem.x.astype("f4"), y=dem.y.astype("f4"))
        for like in (dem[5:, 1::3], single, surface.grid(like=single).to_xarray()):
            assert_aligned(surface.grid(like=like), like)


def test_a_window_keeps_every_cell_beside_the_whole():
    surface, grid = idwgrid.Interpolator(X, Y, Z), {"extent": (0.3, 0, 9.3, 7.7), "cell": 0.1}
    whole = surface.grid(**grid).to_xarray()
    assert_aligned(surface.grid(**grid, window=(7, 3, 50, 30)), whole[3:33, 7:57])


def test_a_changed_grid_has_centres_of_its_own():
    like = xarray.DataArray(np.zeros((2, 2)), {"y": [1, 0], "x": [0, 1]})
    moved = dataclasses.replace(idwgrid.grid(X, Y, Z, like=like).grid, west=10)
    assert list(moved.x) == [10.5, 11.5]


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
