"""What the labels of a column say that it holds. The core knows the words."""

from typing import Any

from . import _core


def label_of(column: Any) -> str:
    """A name, or a column's name; or its CF attribute, where only that speaks of degrees."""
    attrs = getattr(column, "attrs", {})
    name = getattr(column, "name", column)
    labels = [each for each in map(attrs.get, ("standard_name", "units")) if isinstance(each, str)]
    own = name if isinstance(name, str) else ""
    return next((label for label in [own, *labels] if _core.degree_axis(label)), own)


def axis_of(column: Any) -> str:
    """Either "longitude", "latitude" or nothing."""
    return _core.degree_axis(label_of(column))
