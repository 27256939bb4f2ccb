import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import rasterio.windows

import idwgrid
from formula import EXACT, assert_close, centres, distances, idw, scatter

X, Y, Z = scatter()
GRID = {"extent": (0, 0, 100, 60), "cell": 10}
D = distances(X, Y, *centres(0, 60, 10, 10, 6))


def test_a_window_is_that_part_of_the_grid():
    surface = idwgrid.Interpolator(X, Y, Z, **EXACT)
    whole = surface.layout(**GRID)
    assert whole.shape == (6, 10)
    for window in ((3, 1, 4, 2), rasterio.windows.Window(3, 1, 4, 2)):
        part = surface.grid(like=whole, window=window)
        assert_close(part, idw(D, Z)[1:3, 3:7])
        assert part.grid.transform == (10, 0, 30, 0, -10, 50)


def test_threads_share_one_interpolator_across_grids():
    surface = idwgrid.Interpolator(X, Y, Z, neighbors=5, **EXACT)

    def read_row(turn):
        west, row = turn % 2, turn % 6
        found = surface.grid(extent=(west, 0, west + 100, 60), cell=10, window=(0, row, 10, 1))
        d = distances(X, Y, *centres(west, 60, 10, 10, 6))
        assert_close(found.values[0], idw(d, Z, neighbors=5)[row])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(read_row, range(60)))


def test_new_values_leave_the_old_surface_as_it_was():
    surface = idwgrid.Interpolator(X, Y, Z, neighbors=4, **EXACT)
    surface.grid(**GRID)
    other = surface.with_values({"a": Z**2, "b": np.where(X < 50, Z, np.nan)})
    assert other.bands == ("a", "b")
    wanted = [idw(D, Z**2, neighbors=4), idw(D[..., X < 50], Z[X < 50], neighbors=4)]
    assert_close(other.grid(**GRID), wanted)
    assert_close(surface.grid(**GRID), idw(D, Z, neighbors=4))


def test_new_values_go_by_the_rows_given():
    x = np.array([0, np.nan, 0, 2])
    with pytest.warns(UserWarning, match="skipped"):
        surface = idwgrid.Interpolator(x, [0] * 4, [1] * 4, duplicates="max", **EXACT)
    assert_close(surface.with_values([3, 99, 5, 7]).predict(1, 0), 6)
    with pytest.raises(idwgrid.InputError, match="4 points"):
        surface.with_values([5, 7])


def test_new_values_get_powers_of_their_own():
    smooth = np.sin(X / 20)
    surface = idwgrid.Interpolator(X, Y, Z, power="auto")
    wanted = (*idwgrid.Interpolator(X, Y, smooth, power="auto").powers, *surface.powers)
    assert wanted[0] != wanted[1]
    assert surface.with_values(np.column_stack([smooth, Z])).powers == wanted


def test_the_points_are_copied():
    x, y, z = X.copy(), Y.copy(), Z.copy()
    surface = idwgrid.Interpolator(x, y, z, duplicates="mean", **EXACT)
    x[:] = y[:] = z[:] = 0
    assert_close(surface.grid(**GRID), idw(D, Z))
    assert_close(surface.with_values(-Z).grid(**GRID), idw(D, -Z))


@pytest.mark.parametrize(
    "options",
    [
        {"power": "auto", "smoothing": 3, "weight": 1 + Z, "anisotropy": (2, 30), "max_gap": 9},
        {"ellipse": (50, 20, 10), "sectors": 4, "per_sector": 2, "min_points": 4, "stats": "max"},
        {"crs": 4326, "radius": "2000km", "neighbors": 3, "barriers": [(50, 0), (50, 40)]},
        {"method": "tree", "device": "host", "tolerance": 0.01},
    ],
)
def test_an_interpolator_and_its_raster_pickle(options):
    surface = idwgrid.Interpolator(X, Y * 0.8, Z, **options)
    before = surface.grid(cell=10)
    again = pickle.loads(pickle.dumps(surface)).grid(cell=10)
    for after in (again, pickle.loads(pickle.dumps(before))):
        np.testing.assert_array_equal(after.values, before.values)
        assert (after.grid, after.bands, after.plan) == (before.grid, before.bands, before.plan)


def test_each_call_refuses_the_options_of_the_others():
    surface = idwgrid.Interpolator(X, Y, Z)
    for call in (
        lambda: idwgrid.Interpolator(X, Y, Z, cell=1),
        lambda: idwgrid.predict(X, Y, Z, at=(0, 0), verify=1),
        lambda: idwgrid.validate(X, Y, Z, stats="count"),
        lambda: surface.grid(power=3),
        lambda: surface.layout(dtype=float),
    ):
        with pytest.raises(idwgrid.UsageError, match="no option"):
            call()
