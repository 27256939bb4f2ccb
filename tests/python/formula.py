"""Inverse distance weighting in NumPy, and points to try it on."""

import numpy as np

EXACT = {"tolerance": 0, "device": "host"}

FOUR = np.array([[100.0, 110, 130, 150], [200, 260, 220, 250], [5, 6, 9, 4]])
"""Rows of x, y and z."""
FOUR_VALUE = (5 / 1300 + 6 / 1000 + 9 / 200 + 4 / 1300) / (2 / 1300 + 1 / 1000 + 1 / 200)
"""At (120, 230)."""


def scatter(count=40, seed=1):
    """x and y from 0 to 100, and values from 0 to 1."""
    random = np.random.default_rng(seed)
    return random.uniform(0, 100, count), random.uniform(0, 100, count), random.random(count)


def centres(west, north, cell, columns, rows):
    return np.meshgrid(
        west + (np.arange(columns) + 0.5) * cell, north - (np.arange(rows) + 0.5) * cell
    )


def distances(x, y, at_x, at_y):
    return np.hypot(np.asarray(at_x)[..., None] - x, np.asarray(at_y)[..., None] - y)


def arcs(x, y, at_x, at_y):
    x, y, at_x, at_y = (np.radians(each) for each in (x, y, at_x, at_y))
    at_x, at_y = at_x[..., None], at_y[..., None]
    half = np.sin((y - at_y) / 2) ** 2 + np.cos(y) * np.cos(at_y) * np.sin((x - at_x) / 2) ** 2
    return 2 * 6371008.8 * np.arcsin(np.sqrt(half))


def idw(d, z, power=2, smoothing=0, neighbors=None, radius=np.inf, weight=1):
    """`d` has the points on its last axis."""
    w = weight * (d**2 + smoothing**2) ** (-power / 2) * (d <= radius)
    if neighbors:
        w = w * (d <= np.sort(d)[..., neighbors - 1 : neighbors])
    with np.errstate(invalid="ignore"):
        return (w * z).sum(-1) / w.sum(-1)


def left_out(x, y, z, **model):
    return idw(distances(x, y, x, y) + np.diag(np.full(len(x), np.inf)), z, **model)


def assert_close(found, wanted, within=1e-11):
    assert np.shape(found) == np.shape(wanted)
    np.testing.assert_allclose(found, wanted, rtol=0, atol=within)
