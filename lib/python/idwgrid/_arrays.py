"""Numbers as users hold them, made into arrays of doubles."""

import os
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

Floats = NDArray[np.float64]


def is_a(given: object, module: str, *classes: str) -> bool:
    """isinstance for an optional package, without importing it."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(given, tuple(getattr(loaded, c) for c in classes))


def is_frame(given: object) -> bool:
    return is_a(given, "geopandas", "GeoDataFrame", "GeoSeries")


def is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def floats(name: str, given: Any) -> Floats:
    """Of the same shape, with NaN for what is missing. It may share `given`'s memory.

    What is masked, None or NA is missing, and so is a number that CF's attributes declare to be.
    """
    values, attrs = _floats(name, given), getattr(given, "attrs", {})
    declared = [attrs[key] for key in ("_FillValue", "missing_value") if attrs.get(key) is not None]
    codes = [float(code) for each in declared for code in np.ravel(each) if code == code]
    if not codes:
        return values
    # A file may declare in double precision what it stores in single.
    with np.errstate(over="ignore"):
        return np.where(np.isin(values, [*codes, *np.array(codes, np.float32)]), np.nan, values)


def _floats(name: str, given: Any) -> Floats:
    if is_a(given, "pandas", "Series", "Index") and given.dtype.kind in "biuf":
        given = given.to_numpy(np.float64, na_value=np.nan)
    is_masked = np.ma.isMaskedArray(given) or (
        isinstance(given, list | tuple) and any(map(np.ma.isMaskedArray, given))
    )
    try:
        array = np.ma.asarray(given) if is_masked else np.asarray(given)
    except ValueError as error:
        raise InputError(f"{name} is not an array of numbers: {error}") from error
    if array.dtype.kind == "O":
        items = np.ma.filled(array, np.nan)
        return np.array([_float(name, item) for item in items.flat]).reshape(array.shape)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} holds {array.dtype}, not real numbers\nConvert it first.")
    return np.asarray(np.ma.filled(array.astype(np.float64, copy=False), np.nan))


def _float(name: str, item: Any) -> float:
    if item is None or item is getattr(sys.modules.get("pandas"), "NA", None):
        return np.nan
    if isinstance(item, str | bytes | complex) or not hasattr(item, "__float__"):
        raise InputError(
            f"{name} holds {item!r}, which is not a number\n"
            "Convert it first, for example with pandas.to_numeric."
        )
    return float(item)
