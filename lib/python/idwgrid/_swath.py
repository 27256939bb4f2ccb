"""Points that come as 2D arrays, such as a satellite's scan lines."""

from collections.abc import Mapping
from typing import Any

from ._arrays import floats, is_a
from ._errors import InputError


def swath_shape(x: Any, y: Any, value: Any) -> tuple[int, ...] | None:
    """None unless x and y are both 2D arrays."""
    if value is None or getattr(x, "ndim", 0) != 2 or getattr(y, "ndim", 0) != 2:
        return None
    return tuple(x.shape)


def swath_axes(x: Any) -> tuple[Any, ...]:
    """The names of a DataArray's dimensions."""
    return tuple(x.dims) if is_a(x, "xarray", "DataArray") else ()


def unrolled(name: str, given: Any, shape: tuple[int, ...] | None, axes: tuple[Any, ...]) -> Any:
    """With a row for each point of the swath, if there is one, and any axis of bands last."""
    if shape is None or given is None or isinstance(given, str):
        return given
    if isinstance(given, Mapping):
        return {key: unrolled(str(key), band, shape, axes) for key, band in given.items()}
    if axes and set(axes) <= set(swath_axes(given)):
        given = given.transpose(*axes, ...)
    array = floats(name, given)
    if array.shape[:2] != shape or array.ndim > 3:
        raise InputError(
            f"{name} has the shape {array.shape}, and the swath {shape}\n"
            "Give it the shape of x, with any axis of bands last."
        )
    return array.reshape(shape[0] * shape[1], *array.shape[2:])
