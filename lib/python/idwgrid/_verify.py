"""Checks a sample of a raster's cells against the reference method."""

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import DeviceError

_FINEST_TOLERANCE = 1e-12


def worst_error(
    surface: _core.Interpolator,
    grid: _core.Grid,
    window: tuple[int, int, int, int],
    cells: NDArray[np.floating],
    how_many: int,
) -> float:
    """As a share of the values' range. Raises DeviceError where a cell breaks the promise."""
    model, engine = surface.model, _core.Engine()
    model.stats, engine.method = [], "reference"
    reference = surface.with_options(model, engine).on(grid)
    ranges = np.array([np.fmax.reduce(z) - np.fmin.reduce(z) for z in surface.values])
    tolerance = max(surface.engine.tolerance, _FINEST_TOLERANCE)
    total = window[2] * window[3]
    wanted, worst = np.empty(len(ranges)), 0.0
    for pick in np.random.default_rng(1).choice(total, min(how_many, total), replace=False):
        row, column = divmod(int(pick), window[2])
        reference.read((window[0] + column, window[1] + row, 1, 1), wanted)
        found = cells[: len(ranges), row, column]
        errors = np.abs(found - wanted)
        allowed = tolerance * ranges + 2 * np.spacing(np.abs(wanted).astype(cells.dtype))
        if not np.all((errors <= allowed) | (np.isnan(found) & np.isnan(wanted))):
            raise DeviceError(
                f"verification failed: column {column}, row {row} is {found} and should be within "
                f"{allowed} of {wanted}\nTry device='host', and please report this."
            )
        worst = np.fmax.reduce(errors[ranges > 0] / ranges[ranges > 0], initial=worst)
    return float(worst)
