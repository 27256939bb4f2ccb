"""idwgrid as a regressor of scikit-learn."""

from __future__ import annotations

import functools
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from ._arrays import Floats
from ._columns import axis_of
from ._errors import UsageError
from ._findings import checked_values
from ._interpolator import Interpolator
from ._places import Places

__all__ = ["Regressor"]

_PASSED_ON = (
    "power",
    "smoothing",
    "neighbors",
    "radius",
    "anisotropy",
    "variogram",
    "clamp",
    "crs",
)


class _Surface(Interpolator):
    """The rows to predict bring their own covariate."""

    _needs_raster = False


class Regressor(RegressorMixin, BaseEstimator):
    """Interpolates y over the locations in X.

        model = Regressor(interpolation="kriging").fit(wells[["x", "y"]], wells["level"])
        level, error = model.predict(places[["x", "y"]], return_std=True)

    The locations are the columns named x and y, easting and northing, or as longitude and latitude,
    and otherwise the first two. A single column is a distance along a line. One further column,
    such as height, is the `covariate` of `idwgrid.grid`. Several are first made into one, by least
    squares.

    Args:
        interpolation: The option `fit`: "mean" (default), "plane", "kriging" or "tin".
        value_transform: The option `transform`. scikit-learn has other uses for both names.
        power, smoothing, neighbors, radius, anisotropy, variogram, clamp, crs: As in `grid`.
        options: A dict of any others that an `Interpolator` takes.

    Attributes:
        interpolator_: The fitted `Interpolator`, which has the `powers` and the `variogram`.
    """

    def __init__(
        self,
        interpolation: str | None = None,
        *,
        power: Any = None,
        smoothing: Any = None,
        neighbors: Any = None,
        radius: Any = None,
        anisotropy: Any = None,
        variogram: str | None = None,
        value_transform: str | None = None,
        clamp: Any = None,
        crs: Any = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.interpolation, self.value_transform = interpolation, value_transform
        self.power, self.smoothing = power, smoothing
        self.neighbors, self.radius = neighbors, radius
        self.anisotropy, self.variogram = anisotropy, variogram
        self.clamp, self.crs, self.options = clamp, crs, options

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`sample_weight` is the option `weight`."""
        name = getattr(y, "name", None)
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, copy=True)
        own = {"fit": self.interpolation, "transform": self.value_transform}
        own |= {option: getattr(self, option) for option in _PASSED_ON}
        options: dict[str, Any] = {
            option: given for option, given in own.items() if given is not None
        }
        if clash := {*options, "stats", "exceed", "weight", "covariate"} & set(self.options or ()):
            raise UsageError(f"options can't hold {min(clash)}, which the Regressor sets itself")
        options |= self.options or {}
        weights = None
        if sample_weight is not None:
            weights = options["weight"] = _check_sample_weight(sample_weight, X, copy=True)

        self._axes = _axes_among([*getattr(self, "feature_names_in_", [""] * X.shape[1])])
        places, others = self._split(X)
        value = np.array(y, np.float64)
        self._trend = np.ones(others.shape[1])
        if others.shape[1] > 1:
            self._trend = _least_squares(places, others, value, weights, options)
        if others.shape[1] > 0:
            options["covariate"] = others @ self._trend
        self._arguments = (*places, {"value" if name is None else str(name): value}), options
        self.interpolator_ = _Surface(*self._arguments[0], **options)
        self.__dict__.pop("_with_errors", None)
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """NaN where a row has no points in reach.

        With `return_std`, it also returns each value's standard error against a new reading there.
        """
        check_is_fitted(self)
        places, others = self._split(validate_data(self, X, dtype=np.float64, reset=False))
        surface = self._with_errors if return_std else self.interpolator_
        at = Places(places, self._arguments[1].get("crs"))
        surface._bring(at, surface._has_to_crs)
        found = surface._at(at, others @ self._trend if others.size else np.empty(0))
        return (found[:, 0], found[:, 1]) if return_std else found[:, 0]

    @functools.cached_property
    def _with_errors(self) -> Interpolator:
        """Errors need a variogram, which most uses never pay for."""
        points, options = self._arguments
        return _Surface(*points, **options, stats="error")

    def _split(self, X: Floats) -> tuple[tuple[Any, Any], Floats]:
        """The x and y under their names, which the checks read, and the other columns."""
        names = getattr(self, "feature_names_in_", [None] * X.shape[1])
        x, y, *_ = *(_Named(X[:, i], names[i]) for i in self._axes), np.zeros(len(X))
        return (x, y), np.delete(X, self._axes, axis=1)


class _Named:
    def __init__(self, column: Floats, name: str | None) -> None:
        self.column, self.name = column, name

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return self.column


def _axes_among(names: list[str]) -> list[int]:
    for found, pair in (
        ([name.lower() for name in names], ("x", "y")),
        ([name.lower() for name in names], ("easting", "northing")),
        ([axis_of(name) for name in names], ("longitude", "latitude")),
    ):
        if all(axis in found for axis in pair):
            return [found.index(axis) for axis in pair]
    return [0, 1][: len(names)]


def _least_squares(
    places: tuple[Any, Any], others: Floats, value: Floats, weights: Any, options: dict[str, Any]
) -> Floats:
    """The coefficient of each of the `others`. Codes such as -9999 become NaN, in both arrays."""
    x, y = (np.ascontiguousarray(axis) for axis in places)
    columns = [np.ascontiguousarray(column) for column in (value, *others.T)]
    names = ["y", *(f"covariate {i + 1}" for i in range(others.shape[1]))]
    value[:], *mended = checked_values(x, y, columns, options, values=names, interpolates=False)
    others[:] = np.transpose(mended)
    rows = ~np.isnan(value + others.sum(axis=1))
    weights = None if weights is None else weights[rows]
    return np.asarray(LinearRegression().fit(others[rows], value[rows], weights).coef_)
