"""Times idwgrid.dask on two one-thread workers, and prints a row of Markdown for each model.

python tests/bench/dask_bench.py 5e6 50e6
"""

import sys
import tempfile
import time
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
import xarray
from distributed import Client, LocalCluster

import idwgrid.dask

WEST, SOUTH = 500_000.0, 5_400_000.0
PARTITION = 1_000_000
MODELS = {"12 nearest": {"neighbors": 12}, "all points": {}}


def partition(number, side):
    """A point to a square metre. Each partition covers the whole square, so every row moves."""
    random = np.random.default_rng(number)
    x, y = random.uniform(0, side, (2, PARTITION))
    z = 100 + 30 * np.sin(x / 300) * np.cos(y / 400) + random.normal(size=PARTITION)
    return pd.DataFrame({"x": WEST + x, "y": SOUTH + y, "z": z})


def peak_mib():
    """Linux's ru_maxrss would count the parent's peak from before the worker was started."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def worst_error(folder, raster, model):
    """Over cells at a corner of four chunks and elsewhere, by NumPy, as a share of the range."""
    places = [(2047, 2047), (2047, 2048), (2048, 2047), (2048, 2048), (0, 0), (1023, 1024)]
    centres = [(float(raster.x[column]), float(raster.y[row])) for row, column in places]
    kept = [np.empty((2, 0)) for _ in places]
    sums, ends = np.zeros((len(places), 2)), []
    for path in sorted(folder.iterdir()):
        x, y, z = pd.read_parquet(path).to_numpy().T
        ends += [z.min(), z.max()]
        for i, (east, north) in enumerate(centres):
            weights = 1 / ((x - east) ** 2 + (y - north) ** 2)
            sums[i] += weights @ z, weights.sum()
            if model:
                both = np.concatenate([kept[i], [weights, z]], axis=1)
                kept[i] = both[:, np.argpartition(-both[0], 12)[:12]]
                sums[i] = kept[i][0] @ kept[i][1], kept[i][0].sum()
    cells = [float(raster[row, column]) for row, column in places]
    return np.abs(cells - sums[:, 0] / sums[:, 1]).max() / np.ptp(ends)


def measure(folder, output, side, model):
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit="1.5GiB",
        host="127.0.0.1",
        dashboard_address=None,
    )
    with cluster, Client(cluster) as client:
        Path("/proc/self/clear_refs").write_text("5")
        sent = psutil.net_io_counters(pernic=True)["lo"].bytes_sent
        start = time.perf_counter()
        extent = (WEST, SOUTH, WEST + side, SOUTH + side)
        options = {"extent": extent, "cell": 1, "dtype": "float32", "threads": 1, **model}
        raster = idwgrid.dask.grid(dd.read_parquet(folder), **options)
        planned = time.perf_counter() - start
        raster.to_dataset().to_zarr(output, mode="w", consolidated=False)
        seconds = time.perf_counter() - start
        sent = psutil.net_io_counters(pernic=True)["lo"].bytes_sent - sent
        peaks = max(client.run(peak_mib).values()), peak_mib()
    error = worst_error(folder, xarray.open_zarr(output, consolidated=False).z, model)
    sizes = " | ".join(f"{size:,.0f} MiB" for size in (*peaks, sent / 2**20))
    return f"{seconds:.1f} s | {planned:.1f} s | {sizes} | {error:.0e}"


def main():
    print("| Points | Cells | Model | Time | Of it, planning | Worker | Client | Moved | Error |")
    for count in (int(float(word)) for word in sys.argv[1:]):
        side = round(count**0.5)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "points")
            folder.mkdir()
            for number in range(count // PARTITION):
                partition(number, side).to_parquet(
                    folder / f"{number}.parquet", use_dictionary=False
                )
            for name, model in MODELS.items():
                figures = measure(folder, Path(scratch, "z.zarr"), side, model)
                print(f"| {count:,} | {side}² | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
