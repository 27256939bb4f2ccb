"""Times series and kept weights beside NumPy and SciPy, and checks that the values are equal.

Usage: series.py, with IDWGRID_TEST_DATA set. It needs the idwgrid wheel, pyproj and SciPy, and
exits with 1 where values differ or a target is missed. Each time is the median of several calls.
"""

import csv
import os
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import cKDTree

import idwgrid

RADIUS = 6_371_008.8
NEAREST = 8
failures = []


def timed(work, repeats=5):
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def compare(job, ours, peer, target, repeats=5):
    own_seconds, own = timed(ours, repeats)
    peer_seconds, expected = timed(peer, repeats)
    own, expected = np.ravel(own), np.ravel(expected)
    error = np.nanmax(np.abs(own - expected)) / (np.nanmax(expected) - np.nanmin(expected))
    is_equal = error <= 1e-5 and np.array_equal(np.isnan(own), np.isnan(expected))
    ratio = peer_seconds / own_seconds
    verdict = "values differ" if not is_equal else "missed" if ratio < target else "met"
    print(
        f"| {job} | {own_seconds:.3g} s | {peer_seconds:.3g} s | {ratio:.2f} | {target} "
        f"| {error:.0e} | {verdict} |",
        flush=True,
    )
    if verdict != "met":
        failures.append(job)


def unit_vectors(lon, lat):
    lon, lat = np.radians(np.ravel(lon)), np.radians(np.ravel(lat))
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def cell_vectors(extent, cell):
    west, south, east, north = extent
    lon = west + cell * (np.arange(round((east - west) / cell)) + 0.5)
    lat = north - cell * (np.arange(round((north - south) / cell)) + 0.5)
    return unit_vectors(*np.meshgrid(lon, lat))


def arcs(chords):
    return 2 * RADIUS * np.arcsin(chords / 2)


def one_search(lon, lat, values, extent, cell):
    """Ranks the stations once, and gives each day the nearest that have a value."""
    tree = cKDTree(unit_vectors(lon, lat))
    chords, ranked = tree.query(cell_vectors(extent, cell), len(lon), workers=-1)
    weights = arcs(chords) ** -2
    present, filled = ~np.isnan(values), np.nan_to_num(values)
    results = np.empty((values.shape[1], len(ranked)))
    step = max(1, 50_000 // values.shape[1])
    for first in range(0, len(ranked), step):
        part = slice(first, first + step)
        shape = (len(ranked[part]), values.shape[1])
        counts, sums, totals = np.zeros(shape, np.int8), np.zeros(shape), np.zeros(shape)
        for stations, weight in zip(ranked[part].T, weights[part].T, strict=True):
            taken = present[stations] & (counts < NEAREST)
            counts += taken
            own = taken * weight[:, None]
            totals += own
            sums += own * filled[stations]
            if counts.min() == NEAREST:
                break
        results[:, part] = (sums / totals).T
    return results


def two_products(lon, lat, values, extent, cell):
    cosines = unit_vectors(lon, lat) @ cell_vectors(extent, cell).T
    weights = np.arccos(cosines) ** -2
    return (np.nan_to_num(values).T @ weights) / ((~np.isnan(values)).T.astype(float) @ weights)


def stations(job, lon, lat, values, extent, cell, peer, target, **model):
    def ours():
        options = {"extent": extent, "cell": cell, "crs": "EPSG:4326", **model}
        return idwgrid.grid(lon, lat, values, **options).values

    compare(job, ours, lambda: peer(lon, lat, values, extent, cell), target)


def pm10():
    with (Path(os.environ["IDWGRID_TEST_DATA"]) / "tables" / "pm10_2005.csv").open() as file:
        rows = list(csv.DictReader(file))
    places = np.array([(float(row["lon"]), float(row["lat"])) for row in rows])
    places, station = np.unique(places, axis=0, return_inverse=True)
    dates, day = np.unique([row["date"] for row in rows], return_inverse=True)
    values = np.full((len(places), len(dates)), np.nan)
    values[station.ravel(), day] = [float(row["pm10"]) for row in rows]
    return places[:, 0].copy(), places[:, 1].copy(), values


def orbit(lines=3334, across=90):
    """One turn of a polar orbiter with a swath 1,700 km wide, over a turning Earth."""
    along, side = np.meshgrid(
        np.linspace(0, 2 * np.pi, lines, endpoint=False),
        np.linspace(-850e3, 850e3, across) / RADIUS,
        indexing="ij",
    )
    tilt = np.radians(98.8)
    x, y, z = np.cos(side) * np.cos(along), np.cos(side) * np.sin(along), np.sin(side)
    y, z = y * np.cos(tilt) - z * np.sin(tilt), y * np.sin(tilt) + z * np.cos(tilt)
    lon = np.degrees(np.arctan2(y, x) - along * 102 / 1440) + 11.3
    return (lon + 180) % 360 - 180, np.degrees(np.arcsin(z))


def swath(random):
    lon, lat = orbit()
    first, later = 250 + 30 * np.cos(np.radians(lat)) + random.normal(size=(2, *lat.shape))
    extent, kept = (-180, -90, 180, 90), {}

    def our_first():
        surface = idwgrid.Interpolator(
            lon, lat, first, crs="EPSG:4326", neighbors=NEAREST, radius="50km"
        )
        kept["ours"] = surface.weights(extent=extent, cell=0.25)
        return kept["ours"].apply(first).values

    def peer_first():
        reach = 2 * np.sin(50e3 / RADIUS / 2)
        chords, points = cKDTree(unit_vectors(lon, lat)).query(
            cell_vectors(extent, 0.25), NEAREST, distance_upper_bound=reach, workers=-1
        )
        found = np.isfinite(chords)
        counts = found.sum(axis=1)
        starts = np.concatenate([[0], np.cumsum(counts)])
        weights = arcs(chords[found]) ** -2
        weights /= np.repeat(np.add.reduceat(weights, starts[:-1][counts > 0]), counts[counts > 0])
        kept["peer"] = csr_array((weights, points[found], starts), (len(counts), lon.size))
        kept["empty"] = counts == 0
        return peer_step(first)

    def peer_step(values):
        results = kept["peer"] @ values.ravel()
        results[kept["empty"]] = np.nan
        return results

    compare("A swath, first step; cKDTree", our_first, peer_first, 2)
    compare(
        "A swath, each later step; a sparse product",
        lambda: kept["ours"].apply(later).values,
        lambda: peer_step(later),
        1,
        repeats=21,
    )


def main():
    random = np.random.default_rng(1)
    lon, lat, values = pm10()
    years = random.gamma(4, 5, (len(lon), 10_958))
    years[random.random(years.shape) < 0.08] = np.nan
    coarse, fine = ((5.75, 47.25, 15.25, 55.25), 0.25), ((5.85, 47.25, 15.15, 55.15), 0.05)
    print(
        "| Job; peer | idwgrid | Peer | Times as fast | Target | Error | |\n" + "| --- " * 7 + "|"
    )
    stations(
        "30 years, 8 nearest; one search", lon, lat, years, *coarse, one_search, 5, neighbors=8
    )
    stations("PM10, 8 nearest; one search", lon, lat, values, *fine, one_search, 4, neighbors=8)
    stations("PM10, all points; two products", lon, lat, values, *fine, two_products, 1.5)
    swath(random)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
