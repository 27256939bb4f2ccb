"""Pickles that the release wrote must load, and give what they gave then.

Run as a program with the release's wheel installed, this writes them again.
"""

import dataclasses
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import idwgrid

FOLDER = Path(__file__).parent / "pickles"
X = np.array([3.1, 31.9, 17.3, 38.2, 8.6, 22.7, 27.4, 27.4])
Y = np.array([4.7, 26.3, 12.9, 2.4, 27.8, 21.2, 8.3, 8.3])
Z = np.array([5, 6, 9, 4, 1, 7.5, 2, 3])
BANDS = {"depth": Z, "salt": [1.5, 2.25, np.nan, 8, 3, 6.5, 4, 5]}
EXTENT = (0, 0, 40, 30)


def plain():
    return idwgrid.Interpolator(X, Y, Z)


def many_options():
    points = {"weight": [1, 2, 0.5, 1, 3, 1, 1, 2], "duplicates": "mean", "crs": "EPSG:32631"}
    model = {"power": 3, "smoothing": "150cm", "neighbors": 3, "radius": 19, "min_points": 2}
    model |= {"max_gap": 9, "anisotropy": (2, 30), "barriers": [[(19.2, -10), (20.9, 17)]]}
    engine = {"tolerance": 1e-7, "method": "neighbors", "device": "host", "threads": 1}
    stats = ["count", "nearest", "mean-distance", "min", "max", "stddev"]
    return idwgrid.Interpolator(X, Y, BANDS, **points, **model, **engine, memory="64M", stats=stats)


def sectors():
    return idwgrid.Interpolator(X, Y, Z, ellipse=(25, 14, -40), sectors=4, per_sector=1)


MAKERS = {
    "plain": plain,
    "many_options": many_options,
    "sectors": sectors,
    "fitted": lambda: idwgrid.Interpolator(X, Y, BANDS, power="auto", tolerance=0),
    "sphere": lambda: idwgrid.Interpolator(X, Y, Z, crs="EPSG:4326", radius="2000km"),
    "grid": lambda: many_options().layout(extent=(-3, 1, 41, 29), cell=(10, 5), snap=True),
    "raster": lambda: many_options().grid(extent=EXTENT, cell=10, dtype="float32", verify=3),
    "validation": lambda: idwgrid.validate(X, Y, BANDS, power=[1, 2], neighbors=3, radius=30),
    "device": lambda: idwgrid.Device("Card 9", "gpu", "Maker 1.2", 8, 2**30, True),
    "error": lambda: idwgrid.InputError("there are no points"),
}


def facts(item):
    """What the public members of `item` give, as a flat dict."""

    def members(owner, names):
        return {name: getattr(owner, name) for name in names.split()}

    match item:
        case idwgrid.Interpolator():
            others = Z[::-1] if item.bands[0] != "depth" else {"depth": Z[::-1], "salt": Z}
            return facts(item.grid(extent=EXTENT, cell=10)) | {
                "own members": repr((item.bands, item.powers, item.crs and item.crs.to_epsg())),
                "default extent": item.layout(cell=4).extent,
                "predict": item.predict([11, 29], [9, 19]),
                "with_values": item.with_values(others).predict([11, 29], [9, 19]),
            }
        case idwgrid.Raster():
            named = {"dtype": item.values.dtype.name, "dimensions": item.to_xarray().dims}
            return facts(item.grid) | members(item, "values bands powers") | named
        case idwgrid.Grid():
            place = {"epsg": item.crs and item.crs.to_epsg(), "transform": item.transform[:6]}
            return members(item, "extent cell size shape x y") | place
        case idwgrid.Validation():
            names = [field.name for field in dataclasses.fields(idwgrid.Score)]
            scores = {name: [getattr(score, name) for score in item.results] for name in names}
            return members(item, "x y observed predicted residual") | scores
        case idwgrid.Device():
            return dataclasses.asdict(item)
    return {"type": type(item).__name__, "message": str(item)}


def as_json(item):
    return {name: np.asarray(fact).tolist() for name, fact in facts(item).items()}


@pytest.mark.parametrize("name", MAKERS)
def test_a_pickle_gives_what_it_gave_in_the_release(name):
    loaded = pickle.loads((FOLDER / f"{name}.pickle").read_bytes())
    recorded = json.loads((FOLDER / f"{name}.json").read_text())
    for item in (loaded, pickle.loads(pickle.dumps(loaded))):
        found = as_json(item)
        for key, fact in recorded.items():
            if np.asarray(fact).dtype.kind == "f":
                # Either version may err by 1e-5 of the values' range, which is 8.
                np.testing.assert_allclose(found[key], fact, rtol=0, atol=16e-5, err_msg=key)
            else:
                assert found[key] == fact, key


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, make in MAKERS.items():
        (FOLDER / f"{name}.pickle").write_bytes(pickle.dumps(make()))
        (FOLDER / f"{name}.json").write_text(json.dumps(as_json(make())) + "\n")
