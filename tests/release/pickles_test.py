"""Pickles that any release wrote must load, and give what they gave then.

`pickles/` has a folder for each format, which never changes once it is released. Run as a program,
this file writes the folder of the installed package's format.
"""

import copyreg
import dataclasses
import io
import json
import pickle
from pathlib import Path

import geopandas
import numpy as np
import pandas
import pytest
import shapely
import xarray

import idwgrid
from idwgrid import _pickles

FOLDER = Path(__file__).parent / "pickles"
# Format 2 integrated along these lines, by a method that is gone.
REMADE = {"2/breaklines", "2/contours", "2/merged_contours"}
STORED = [p for p in sorted(FOLDER.glob("*/*.pickle")) if f"{p.parent.name}/{p.stem}" not in REMADE]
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


def breaklines():
    edge, shore = [(5, 15, 6), (35, 18, 8)], [(0, 29), (40, 29)]
    return idwgrid.Interpolator(X, Y, Z, breaklines=[edge], fixed=([shore], 2))


def contours(**options):
    """Seven lines and a ring, with a value each."""
    lines = [shapely.LineString([(1, 4 * i), (18, 4 * i + 2), (39, 4 * i)]) for i in range(7)]
    ring = shapely.LineString([(15, 27), (25, 27), (20, 30), (15, 27)])
    frame = geopandas.GeoDataFrame({"elev": np.arange(1.0, 9)}, geometry=[*lines, ring])
    return idwgrid.Interpolator(frame, value="elev", line_spacing=3, **options)


def covariate(heights=None, **options):
    dem = idwgrid.grid(X, Y, X + 2 * Y, extent=(-10, -10, 50, 40), cell=5, fit="plane")
    return idwgrid.Interpolator(X, Y, Z, covariate=(heights, dem) if heights else dem, **options)


def with_gaps():
    """A labelled table, of which one row has no location."""
    table = pandas.DataFrame({"e": X, "n": np.where(Z == 4, np.nan, Y), "z": Z}, list("abcdefgh"))
    return idwgrid.Interpolator(table.e, table.n, table.z, neighbors=3)


def swath():
    x, y, z = (xarray.DataArray(each.reshape(2, 4), dims=("scan", "pixel")) for each in (X, Y, Z))
    return idwgrid.Interpolator(x, y, z, neighbors=3)


def series():
    days = pandas.date_range("2024-01-01", periods=2)
    coords = {"x": ("station", X), "y": ("station", Y), "time": days}
    rain = xarray.DataArray(np.column_stack([Z, Z[::-1]]), coords, ("station", "time"), "rain")
    return idwgrid.grid(rain, extent=EXTENT, cell=10)


def error_with_option():
    with pytest.raises(idwgrid.UsageError) as raised:
        idwgrid.Interpolator(X, Y, Z, power=-1)
    return raised.value


MAKERS = {
    "plain": plain,
    "many_options": many_options,
    "sectors": sectors,
    "fitted": lambda: idwgrid.Interpolator(X, Y, BANDS, power="auto", tolerance=0),
    "pooled": lambda: idwgrid.Interpolator(X, Y, BANDS, power="pooled", tolerance=0),
    "sphere": lambda: idwgrid.Interpolator(X, Y, Z, crs="EPSG:4326", radius="2000km"),
    "plane": lambda: idwgrid.Interpolator(X, Y, Z, fit="plane"),
    "kriging": lambda: idwgrid.Interpolator(X, Y, BANDS, fit="kriging", stats="error", exceed=5),
    "breaklines": breaklines,
    "contours": contours,
    "merged_contours": lambda: contours(duplicates="mean"),
    "thinned": lambda: idwgrid.Interpolator(X, Y, Z, thin=20),
    "log": lambda: idwgrid.Interpolator(X, Y, Z, transform="log"),
    "bearing": lambda: idwgrid.Interpolator(X, Y, Z * 39, transform="bearing"),
    "covariate": lambda: covariate(power="auto", duplicates="max"),
    "gradient": lambda: covariate(list(X + 2 * Y), gradient=-0.05),
    "with_gaps": with_gaps,
    "swath": swath,
    # Format 2 has these three without the last option, since its points were not checked.
    "with_a_code": lambda: idwgrid.Interpolator(X, Y, np.where(Z == 4, -9999, Z), missing="none"),
    "flat_degrees": lambda: idwgrid.Interpolator(
        pandas.Series(X, name="lon"), pandas.Series(Y, name="lat"), Z, distance="planar"
    ),
    "mercator": lambda: idwgrid.Interpolator(
        X, Y + 8.4e6, Z, crs="EPSG:3857", radius="25m", distance="planar"
    ),
    "weights_on_cells": lambda: with_gaps().weights(extent=EXTENT, cell=10),
    "weights_at_places": lambda: sectors().weights(at=([11, np.nan, 29], [9, 1, 19])),
    "grid": lambda: many_options().layout(extent=(-3, 1, 41, 29), cell=(10, 5), snap=True),
    "raster": lambda: many_options().grid(extent=EXTENT, cell=10, dtype="float32", verify=3),
    "window": lambda: covariate().grid(extent=EXTENT, cell=5, window=(1, 2, 3, 2)),
    "series": series,
    "validation": lambda: idwgrid.validate(X, Y, BANDS, power=[1, 2], neighbors=3, radius=30),
    "validated_steps": lambda: idwgrid.validate(X, Y, Z, covariate=Y, thin=[None, 9], folds=3),
    "validated_bearing": lambda: idwgrid.validate(X, Y, Z * 39, transform="bearing"),
    "device": lambda: idwgrid.Device("Card 9", "gpu", "Maker 1.2", 8, 2**30, True),
    "error": lambda: idwgrid.InputError("there are no points"),
    "usage_error": error_with_option,
    "device_error": lambda: idwgrid.DeviceError("there is no GPU"),
}


def facts(item, name):
    """What the public members of `item` give, as a flat dict."""

    def members(owner, names):
        return {name: getattr(owner, name) for name in names.split()}

    def columns(scores, prefix=""):
        names = [field.name for field in dataclasses.fields(idwgrid.Score)]
        return {prefix + name: [getattr(score, name) for score in scores] for name in names}

    match item:
        case idwgrid.Interpolator():
            others = Z[::-1] if item.bands[0] != "depth" else {"depth": Z[::-1], "salt": Z}
            others = others.reshape(2, 4) if name == "swath" else others
            north = 8.4e6 if name == "mercator" else 0
            at = [11, 29], [north + 9, north + 19]
            return facts(item.grid(extent=(0, north, 40, north + 30), cell=10), name) | {
                "own members": repr((item.bands, item.powers, item.crs and item.crs.to_epsg())),
                "default extent": item.layout(cell=4).extent,
                "predict": item.predict(*at),
                "with_values": item.with_values(others).predict(*at),
            }
        case idwgrid.Weights():
            return {"apply": item.apply(Z[::-1]), "matrix": item.matrix().toarray()}
        case idwgrid.Raster():
            named = {"dtype": item.values.dtype.name, "dimensions": item.to_xarray().dims}
            own = members(item, "values bands powers gradients")
            return facts(item.grid, name) | own | named
        case idwgrid.Grid():
            place = {"epsg": item.crs and item.crs.to_epsg(), "transform": item.transform[:6]}
            return members(item, "extent cell size shape x y") | place
        case idwgrid.Validation():
            scores = columns(item.results) | columns(item.pooled, "pooled ")
            return members(item, "x y observed predicted residual") | scores
        case idwgrid.Device():
            return dataclasses.asdict(item)
        case xarray.DataArray():
            return members(item, "values dims name x y") | {
                "time": item.time.to_numpy().astype(str)
            }
    return {"type": type(item).__name__, "message": str(item), "option": item.option}


def as_json(item, name):
    return {key: np.asarray(fact).tolist() for key, fact in facts(item, name).items()}


@pytest.mark.filterwarnings("error", "ignore:the best power")
@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_pickle_gives_what_it_gave_when_it_was_stored(path):
    loaded = pickle.loads(path.read_bytes())
    recorded = json.loads(path.with_suffix(".json").read_text())
    for item in (loaded, pickle.loads(pickle.dumps(loaded))):
        found = as_json(item, path.stem)
        for key, fact in recorded.items():
            if np.asarray(fact).dtype.kind == "f":
                # Either version may err by 1e-5 of the values' range, which is 8 unless listed.
                bound = 2e-5 * {"bearing": 360, "with_a_code": 10008}.get(path.stem, 8)
                np.testing.assert_allclose(found[key], fact, rtol=0, atol=bound, err_msg=key)
            else:
                assert found[key] == fact, key


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("breaklines", breaklines),
        ("contours", lambda: contours(fit="plane")),
        ("merged_contours", lambda: contours(fit="plane", duplicates="mean")),
    ],
)
def test_earlier_lines_open_with_a_warning_and_give_the_present_surface(name, make):
    with pytest.warns(UserWarning, match="this surface changes"):
        loaded = pickle.loads((FOLDER / "2" / f"{name}.pickle").read_bytes())
    np.testing.assert_equal(as_json(loaded, name), as_json(make(), name))


@pytest.mark.parametrize("name", ["plain", "grid", "raster", "validation", "weights_on_cells"])
def test_a_pickle_of_a_later_format_asks_for_an_upgrade(monkeypatch, name):
    item = pickle.loads((FOLDER / "2" / f"{name}.pickle").read_bytes())
    with monkeypatch.context() as later:
        later.setattr(_pickles, "FORMAT", _pickles.FORMAT + 1)
        stored = pickle.dumps(item)
    with pytest.raises(idwgrid.InputError, match=r"later idwgrid.*\nUpgrade"):
        pickle.loads(stored)


def test_an_earlier_interpolator_gets_no_floor():
    surface = pickle.loads((FOLDER / "2" / "gradient.pickle").read_bytes())
    dry = surface.with_values(np.zeros(len(Z)))
    assert dry.grid(extent=EXTENT, cell=10).values.min() < 0


def pickled(item):
    """Dask has tblib pickle each exception with its traceback, and so with this machine's paths."""
    pickler = pickle.Pickler(file := io.BytesIO())
    pickler.dispatch_table = {
        k: f for k, f in copyreg.dispatch_table.items() if k is not type(item)
    }
    pickler.dump(item)
    return file.getvalue()


def test_a_stored_error_holds_no_traceback():
    import tblib.pickling_support

    tblib.pickling_support.install()
    for data in pickled(error_with_option()), (FOLDER / "3" / "usage_error.pickle").read_bytes():
        assert b".py" not in data


if __name__ == "__main__":
    folder = FOLDER / str(_pickles.FORMAT)
    folder.mkdir()
    for name, make in MAKERS.items():
        (folder / f"{name}.pickle").write_bytes(pickled(make()))
        (folder / f"{name}.json").write_text(json.dumps(as_json(make(), name)) + "\n")
