"""Fixed shapes, breaklines and lines among the inputs."""

import pickle

import dask.dataframe
import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

import idwgrid
import idwgrid.dask

SHORE = shapely.LineString([(-9, 0), (9, 0)])
CONTOURS = geopandas.GeoDataFrame(
    {"elev": [10.0, 20.0, 25.0]},
    geometry=[shapely.box(0, 0, 100, 100), shapely.box(30, 30, 70, 70), shapely.Point(50, 50)],
    index=[7, 3, 5],
)
ON_THEM = ([40, 70, 50], [0, 44, 50])


def test_each_fixed_pair_weighs_as_one_point_and_widens_the_extent():
    surface = idwgrid.Interpolator([0], [2], [6], fixed=[(SHORE, 0), ([(-1, 0), (-1, 5)], 3)])
    assert surface.predict([0], [1]) == pytest.approx([3])
    assert surface.layout(cell=1).shape == (5, 18)
    alone = idwgrid.predict([0], [2], [6], at=([0], [1]), fixed=(shapely.Point(0, 0), 0))
    assert alone == pytest.approx([3])


def test_lines_keep_their_values_through_merging_new_values_and_pickles():
    surface = idwgrid.Interpolator(CONTOURS, CONTOURS.elev, line_spacing="auto", duplicates="mean")
    assert surface.predict(*ON_THEM).tolist() == [10, 20, 25]
    other = pickle.loads(pickle.dumps(surface)).with_values([1, 2, 3])
    assert other.predict(*ON_THEM).tolist() == [1, 2, 3]


def test_validation_scores_each_vertex_once():
    assert idwgrid.validate(CONTOURS, "elev", line_spacing=20).results[0].n == 9


def test_breaklines_survive_a_pickle():
    surface = idwgrid.Interpolator([0], [5], [0], breaklines=[(-4, 0, 1), (4, 0, 3)])
    assert pickle.loads(pickle.dumps(surface)).predict([2], [0]) == pytest.approx([2.5])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fixed": SHORE}, r"\(shapes, value\)"),
        ({"fixed": (SHORE, np.nan)}, "must be finite"),
        ({"breaklines": SHORE}, "without heights"),
        ({"line_spacing": "auto"}, "there are none"),
    ],
)
def test_unusable_lines_are_refused(options, cause):
    with pytest.raises(idwgrid.Error, match=cause):
        idwgrid.grid([0], [2], [6], **options)


def test_dask_takes_fixed_lines_and_with_a_radius_breaklines():
    x, y, z = np.random.default_rng(1).uniform(0, 100, (3, 3000))
    points = dask.dataframe.from_pandas(pd.DataFrame({"x": x, "y": y, "z": z}), 2)
    edge = [(10, 20, 30), (90, 70, 60)]
    cells = {"extent": (0, 0, 100, 100), "size": (7, 6), "device": "host"}
    for lines in ({"fixed": ([edge], 5)}, {"breaklines": [edge], "radius": 12}):
        found = idwgrid.dask.grid(points, **lines, **cells, chunks=3, task_points=2500)
        wanted = idwgrid.grid(x, y, z, **lines, **cells, method="reference").values
        np.testing.assert_allclose(found, wanted, rtol=0, atol=1e-5 * 100)
    with pytest.raises(idwgrid.UsageError, match="breaklines and no radius"):
        idwgrid.dask.grid(points, breaklines=[edge])
