"""Thinning, transforms and covariates, against NumPy."""

import pickle

import dask.dataframe
import geopandas
import numpy as np
import pandas as pd
import pyproj
import pytest
import rasterio
import xarray

import idwgrid
import idwgrid.dask
from formula import EXACT, assert_close, centres, distances, idw, left_out, scatter

X, Y, NOISE = scatter(50)
AT = centres(0, 100, 20, 5, 5)
CELLS = {"extent": (0, 0, 100, 100), "cell": 20, **EXACT}


def height(x, y):
    """Bilinear sampling gives it exactly."""
    return 1000 + 3 * x - y + 0.2 * x * y


AXIS = np.arange(-5.0, 110, 10)
DEM = xarray.DataArray(height(AXIS, AXIS[:, None]), {"y": AXIS, "x": AXIS}, ("y", "x"))
H = height(X, Y) + 40 * np.sin(X)
Z = 30 - 0.0065 * H + NOISE


def gradient(x, y, z, h, **model):
    z_error, h_error = left_out(x, y, z, **model) - z, left_out(x, y, h, **model) - h
    return z_error @ h_error / (h_error @ h_error)


def test_thinning_takes_each_blocks_medians():
    table = pd.DataFrame({"x": X, "y": Y, "z": Z}).groupby([X // 30, Y // 30]).median()
    wanted = idw(distances(table.x.to_numpy(), table.y.to_numpy(), *AT), table.z.to_numpy())
    assert_close(idwgrid.grid(X, Y, Z, thin=30, **CELLS).values, wanted)
    results = idwgrid.validate(X, Y, Z, thin=[None, 30], fit=["mean", "plane"], **EXACT).results
    assert len({(each.thin, each.fit) for each in results}) == 4


def test_a_fitted_gradient_is_taken_out_and_put_back():
    g = gradient(X, Y, Z, H, neighbors=6)
    wanted = idw(distances(X, Y, *AT), Z - g * H, neighbors=6) + g * height(*AT)
    surface = idwgrid.Interpolator(X, Y, Z, covariate=(H, DEM), neighbors=6, **EXACT)
    for each in (surface, pickle.loads(pickle.dumps(surface))):
        raster = each.grid(extent=(0, 0, 100, 100), cell=20, verify=5)
        assert_close(raster.values, wanted, 1e-9)
        assert_close(raster.gradients, [g])
        assert_close(each.predict(*AT), wanted, 1e-9)
    assert_close(surface.with_values(2 * Z).gradients, [2 * g])
    assert idwgrid.Interpolator(X, Y, Z, covariate=DEM * 0 + 7.1).gradients == (0,)


def test_a_stored_surface_still_refuses_to_carry_a_fitted_gradient_up_a_mountain():
    # A metre up is two degrees colder, and all around the valley is a thousand metres higher.
    x, y, z = [5, 15, 25], [5, 5, 5], [9, 7, 5]
    dem = DEM * 0 + 1502
    dem.loc[{"y": 5, "x": x}] = [500, 501, 502]
    fitted = idwgrid.Interpolator(x, y, z, covariate=dem, **EXACT)
    for each in (fitted, pickle.loads(pickle.dumps(fitted))):
        assert_close(each.predict(x, y), z, 1e-9)
        with pytest.raises(idwgrid.InputError, match="ten times their range"):
            each.predict([55], [55])
        with pytest.raises(idwgrid.InputError, match="ten times their range"):
            each.grid(extent=(0, 0, 100, 100), cell=20)
    given = idwgrid.Interpolator(x, y, z, covariate=dem, gradient=-2, **EXACT)
    assert_close(pickle.loads(pickle.dumps(given)).predict([55], [55]), [-1995], 1e-9)


def test_a_clamp_limits_grids_places_and_kept_weights():
    plain = idw(distances(X, Y, *AT), Z, neighbors=6)
    low, high = np.quantile(plain, [0.3, 0.7])
    for clamp in ((low, high), (low, None), (-np.inf, high)):
        wanted = np.clip(plain, *clamp)
        surface = idwgrid.Interpolator(X, Y, Z, neighbors=6, clamp=clamp, **EXACT)
        assert_close(surface.grid(extent=(0, 0, 100, 100), cell=20).values, wanted)
        assert_close(surface.predict(*AT), wanted)
        assert_close(surface.weights(at=tuple(AT)).apply(Z), wanted)


def test_rain_is_0_where_the_dry_gauges_outweigh_the_wet():
    rain = np.maximum(Z - np.median(Z), 0)
    away, wet = distances(X, Y, *AT), rain > 0
    amounts = idw(distances(X[wet], Y[wet], *AT), rain[wet])
    wanted = np.where(idw(away, wet.astype(float)) < 0.5, 0, amounts)
    assert_close(idwgrid.grid(X, Y, rain, transform="rain", **CELLS).values, wanted)


def test_a_floor_at_0_is_announced_and_can_be_lifted():
    snow = np.maximum(Z - np.median(Z), 0)
    wanted = idw(distances(X, Y, *AT), snow + 0.01 * H) - 0.01 * height(*AT)
    assert wanted.min() < 0
    options = {"covariate": (H, DEM), "gradient": -0.01, **CELLS}
    points = dask.dataframe.from_pandas(pd.DataFrame({"x": X, "y": Y, "z": snow, "h": H}), 2)
    with pytest.warns(UserWarning, match="floor at 0; clamp='none' lifts it"):
        assert_close(idwgrid.grid(X, Y, snow, **options).values, np.maximum(wanted, 0), 1e-9)
    assert_close(idwgrid.grid(X, Y, snow, clamp="none", **options).values, wanted, 1e-9)
    with pytest.warns(UserWarning, match="floor at 0"):
        lazy = idwgrid.dask.grid(points, **options | {"covariate": ("h", DEM), "tolerance": 1e-10})
    assert_close(lazy.to_numpy(), np.maximum(wanted, 0), 1e-8)


def test_a_float32_cell_keeps_its_digits_beside_a_large_covariate():
    options = {"covariate": DEM + 1e7, "gradient": 1, **CELLS}
    wanted = idwgrid.grid(X, Y, Z, **options).values.astype("float32")
    assert np.array_equal(idwgrid.grid(X, Y, Z, dtype="float32", **options).values, wanted)


def test_every_kind_of_raster_gives_the_same(tmp_path):
    grid = idwgrid.Grid(-10, 110, (10, 10), (12, 12))
    stored = 2 * DEM.to_numpy()[::-1]
    stored[-2, 1] = -1
    profile = {"transform": rasterio.Affine(*grid.transform), "count": 1, "nodata": -1}
    with rasterio.open(
        tmp_path / "dem.tif", "w", "GTiff", 12, 12, dtype="float64", **profile
    ) as file:
        file.write(stored, 1)
        file.scales = (0.5,)
    holed = np.where(stored < 0, np.nan, stored / 2)
    raster = idwgrid.Raster(holed, grid, ("h",), (2,), None)
    packed = raster.to_xarray().copy(data=stored).assign_attrs(_FillValue=-1, scale_factor=0.5)
    at = np.array([(4, 4), (33, 71), (200, 0)])
    with rasterio.open(tmp_path / "dem.tif") as file:
        for dem in (file, raster, raster.to_xarray().T, packed.expand_dims("band")):
            found = idwgrid.predict([50], [50], [0], at=at, covariate=dem, gradient=1)
            assert_close(found, [np.nan, height(33, 71) - height(50, 50), np.nan], 1e-9)


def test_a_raster_in_another_crs_is_sampled_where_the_places_are():
    dem = idwgrid.Raster(
        np.array([[0.0, 8000]]),
        idwgrid.Grid(-4, 48, (8, 8), (2, 1), pyproj.CRS(4326)),
        (),
        (),
        None,
    )
    options = {"crs": 32631, "covariate": ([0], dem), "gradient": 1}
    assert_close(idwgrid.predict([4e5], [5e6], [7], at=([5e5], [5e6]), **options), [3007], 1e-6)


def test_a_raster_on_a_datum_without_a_known_shift_stops():
    grid = idwgrid.Grid(-4, 48, (8, 8), (2, 1), pyproj.CRS("+proj=longlat +ellps=bessel"))
    dem = idwgrid.Raster(np.array([[0.0, 8000]]), grid, (), (), None)
    with pytest.raises(idwgrid.InputError, match="covariate: no datum shift is known"):
        idwgrid.predict([4e5], [5e6], [7], at=([5e5], [5e6]), crs=32631, covariate=dem, gradient=1)


@pytest.mark.parametrize("marker", [-9999, -32768, -3.4e38])
def test_a_marker_that_a_raster_does_not_declare_is_no_height(marker):
    dem = DEM.where((DEM.x != 5) | (DEM.y != 5), marker)
    with pytest.warns(UserWarning, match="covariate declares no nodata value"):
        found = idwgrid.predict([50], [50], [0], at=[(4, 4), (33, 71)], covariate=dem, gradient=1)
    assert_close(found, [np.nan, height(33, 71) - height(50, 50)], 1e-9)


def test_validation_fits_the_gradient_without_the_point():
    wanted = []
    for i in range(1, len(X)):
        x, y, z, h = (np.delete(each, [0, i]) for each in (X, Y, Z, H))
        g = gradient(x, y, z, h)
        wanted.append(idw(distances(x, y, X[i], Y[i]), z - g * h) + g * H[i])
    frame = geopandas.GeoDataFrame(
        {"z": Z, "elev": np.r_[np.nan, H[1:]]}, geometry=geopandas.points_from_xy(X, Y)
    )
    with pytest.warns(UserWarning, match="skipped 1 of 50 points"):
        trial = idwgrid.validate(frame, "z", covariate="elev", **EXACT)
    assert_close(trial.predicted, [np.nan, *wanted], 1e-9)


def test_transforms_are_undone_before_errors_are_scored():
    logs = idwgrid.validate(X, Y, Z, transform="log", **EXACT)
    assert_close(logs.predicted, np.exp(left_out(X, Y, np.log(Z))), 1e-9)
    assert_close(logs.results[0].mae, np.abs(logs.predicted - Z).mean())

    turned = np.exp(1j * np.radians(X - 50))
    mean = left_out(X, Y, turned)
    winds = idwgrid.validate(X, Y, (X - 50) % 360, transform="bearing", **EXACT)
    assert_close(winds.predicted, np.angle(mean, deg=True) % 360, 1e-8)
    assert_close(winds.residual, np.angle(turned / mean, deg=True), 1e-8)
    assert_close(winds.results[0].mae, np.abs(winds.residual).mean())


@pytest.mark.parametrize(
    "step", [{"transform": "log"}, {"transform": "bearing"}, {"covariate": H, "gradient": -0.005}]
)
def test_the_fitted_power_beats_its_neighbours(step):
    z = Z + 20 * np.sin(X / 15) ** 2
    (best,) = idwgrid.validate(X, Y, z, power="auto", **step, **EXACT).results
    near = [best.power - 0.02, best.power + 0.02]
    assert idwgrid.validate(X, Y, z, power=near, **step, **EXACT).results[0].rmse > best.rmse


def test_points_with_the_same_entry_are_left_out_together():
    names = np.array(["north", "south"])[(Y < 50).astype(int)]
    apart = np.where(names == names[:, None], np.inf, distances(X, Y, X, Y))
    for given in (names, pd.Series(names, dtype="category")):
        assert_close(idwgrid.validate(X, Y, Z, folds_by=given, **EXACT).predicted, idw(apart, Z))
