import geopandas
import numpy as np
import pytest

import idwgrid
from formula import EXACT, assert_close, distances, idw, left_out, scatter

X, Y, NOISE = scatter()
Z = np.sin(X / 20) + NOISE


def rmse(errors):
    return np.sqrt(np.mean(errors**2))


def test_every_combination_is_ranked():
    found = idwgrid.validate(X, Y, Z, power=np.array([1, 3]), neighbors=[4, "all"], **EXACT)
    errors = {
        (p, k): left_out(X, Y, Z, power=p, neighbors=k) - Z for p in (1, 3) for k in (4, None)
    }
    ranking = sorted(errors, key=lambda model: rmse(errors[model]))
    assert [(score.power, score.neighbors) for score in found.results] == ranking
    for score, model in zip(found.results, ranking, strict=True):
        e = -errors[model]
        assert_close(
            [score.n, score.rmse, score.mae, score.bias], [40, rmse(e), abs(e).mean(), e.mean()]
        )
    assert_close(found.residual, -errors[ranking[0]])


def test_none_in_a_list_is_the_default():
    found = idwgrid.validate(X, Y, Z, power=[None], neighbors=[None], radius=[None, 500])
    models = {(score.power, score.neighbors, score.radius) for score in found.results}
    assert models == {(2, None, None), (2, None, 500)}


def test_points_without_a_prediction_get_a_warning():
    with pytest.warns(UserWarning, match="1 of 3 points got no prediction"):
        idwgrid.validate([0, 1, 9], [0, 0, 0], [1, 2, 3], radius=2)


@pytest.mark.parametrize("job", [idwgrid.Interpolator, idwgrid.validate])
def test_a_power_at_the_limit_of_the_search_gets_a_warning(job):
    # Each point's nearest has its value, and the next nearest, not much farther, has another.
    with pytest.warns(UserWarning, match="is 16, the limit") as caught:
        job([0, 1, 2.2, 3.2], [0] * 4, [1, 1, 5, 5], power="auto")
    assert caught[0].filename == __file__


def test_an_automatic_power_beats_the_others():
    best = idwgrid.validate(X, Y, Z, power=[1, "auto", 2, 6], **EXACT).results[0]
    assert best.power not in (1, 2, 6)
    assert_close(best.rmse, rmse(left_out(X, Y, Z, power=best.power) - Z))


def test_rows_stay_in_their_places():
    x, z, weight = X.copy(), Z.copy(), np.ones(40)
    x[0], z[1], weight[2] = np.nan, np.nan, 0
    with pytest.warns(UserWarning, match="skipped"):
        found = idwgrid.validate(x, Y, {"a": z, "b": 2 * z}, weight=weight, **EXACT)
    wanted = np.r_[[np.nan] * 3, left_out(X[3:], Y[3:], Z[3:])]
    assert_close(found.predicted, np.column_stack([wanted, 2 * wanted]))
    assert_close(found.x, x)
    assert [(score.value, score.n) for score in found.results] == [("a", 37), ("b", 37)]


def test_folds_are_dealt_by_the_seed():
    assert_close(idwgrid.validate(X, Y, Z, folds=40, **EXACT).predicted, left_out(X, Y, Z))
    first, again, other = (idwgrid.validate(X, Y, Z, folds=4, seed=s).results for s in (1, 1, 2))
    assert first == again != other


def test_check_points_are_predicted_from_the_inputs():
    points = geopandas.GeoDataFrame({"v": Z}, geometry=geopandas.points_from_xy(X, Y))
    wanted = idw(distances(X[:30], Y[:30], X[30:], Y[30:]), Z[:30])
    for against in (points[30:], (X[30:], Y[30:], Z[30:])):
        found = idwgrid.validate(points[:30], "v", against=against, **EXACT)
        assert_close(found.predicted, wanted)
        assert_close(found.results[0].rmse, rmse(wanted - Z[30:]))


def test_whole_locations_are_left_out():
    points = [0, 0, 1], [0, 0, 0], [1, 3, 8]
    assert_close(idwgrid.validate(*points, **EXACT).predicted, [8, 8, 2])
    assert_close(idwgrid.validate(*points, leave_out="points", **EXACT).predicted, [3, 1, 2])
    merged = idwgrid.validate(*points, duplicates="mean", **EXACT)
    assert_close([merged.x, merged.observed, merged.predicted], [[0, 1], [2, 8], [8, 2]])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"radius": 0.001}, "no point could be predicted"),
        ({"power": []}, "at least one"),
        ({"folds": 1}, "from 2 up"),
        ({"seed": 3}, "needs folds"),
        ({"folds": 2, "against": (X, Y, Z)}, "Keep one"),
        ({"against": (X, Y, {"a": Z, "b": Z})}, "2 values"),
    ],
)
def test_a_validation_that_can_say_nothing_is_refused(options, words):
    with pytest.raises(idwgrid.Error, match=words):
        idwgrid.validate(X, Y, Z, **options)
