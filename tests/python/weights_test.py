import pickle

import numpy as np
import pytest

import idwgrid

GRID = {"extent": (0, 0, 10, 8), "cell": 1}


def survey(shape=(60,)):
    return np.random.default_rng(4).uniform(0, 10, (3, *shape))


def afresh(x, y, z, **model):
    return idwgrid.grid(x, y, z, method="reference", **GRID, **model).values


@pytest.mark.parametrize(
    "model", [{"neighbors": 4}, {"neighbors": 8, "fit": "plane"}, {"radius": 1}]
)
@pytest.mark.parametrize("bands", [1, 40])
def test_kept_weights_equal_gridding_afresh_where_values_are_missing(model, bands):
    x, y, z = survey()
    weights = idwgrid.Interpolator(x, y, z, **model).weights(**GRID)
    new = np.random.default_rng(5).uniform(0, 1, (60, bands))
    new[new < 0.3] = np.nan
    np.testing.assert_allclose(weights.apply(new).values, afresh(x, y, new, **model), atol=1e-9)
    np.testing.assert_allclose(
        pickle.loads(pickle.dumps(weights)).apply(z).values, afresh(x, y, z, **model), atol=1e-9
    )


def test_the_matrix_has_a_row_for_each_place_and_a_column_for_each_point_given():
    with pytest.warns(match="skipped 1"):
        surface = idwgrid.Interpolator([1, np.nan, 0, -4], [0, 0, 2, 0], [0] * 4, neighbors=2)
    weights = surface.weights(at=([0, np.nan, -4], [0, 0, 0]))
    np.testing.assert_allclose(
        weights.matrix().toarray(), [[0.8, 0, 0.2, 0], [0, 0, 0, 0], [0, 0, 0, 1]]
    )
    np.testing.assert_allclose(weights.apply([np.nan, 5, 10, 60]), [20, np.nan, 60])


def test_a_swath_may_be_2d_arrays():
    x, y, z = survey((6, 10))
    expected = afresh(x.ravel(), y.ravel(), z.ravel(), neighbors=4)
    surface = idwgrid.Interpolator(x, y, np.zeros((6, 10)), neighbors=4, weight=np.ones((6, 10)))
    weights = surface.weights(**GRID)
    for values in (
        afresh(x, y, z, neighbors=4),
        surface.with_values(z).grid(**GRID).values,
        weights.apply(z).values,
        weights.apply(np.dstack([z * 0, z])).values[1],
        (weights.matrix() @ z.ravel()).reshape(8, 10),
    ):
        np.testing.assert_allclose(values, expected, atol=1e-4)
    with pytest.raises(idwgrid.InputError, match=r"shape \(10, 6\), and the swath \(6, 10\)"):
        weights.apply(z.T)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"neighbors": None}, "Pass neighbors or radius"),
        ({"stats": "count"}, "with stats"),
        ({"transform": "log"}, "with transform"),
        ({"duplicates": "median"}, "with duplicates"),
    ],
)
def test_weights_that_would_not_give_the_surface_are_refused(options, cause):
    with pytest.raises(idwgrid.UsageError, match=cause):
        idwgrid.Interpolator(*survey(), **{"neighbors": 4} | options).weights(**GRID)
