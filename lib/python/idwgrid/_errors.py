"""The exceptions. A message names the cause on its first line and the way out on the next."""

import sys
import warnings


class Error(Exception):
    """The base of idwgrid's exceptions."""

    option: str | None = None
    """The first keyword argument that the message names."""


class UsageError(Error, ValueError):
    """An option that can never be right, such as a cell size of 0 or a misspelt name."""


class InputError(Error, ValueError):
    """Points, places or barriers that can't be used."""


class DeviceError(Error, RuntimeError):
    """An OpenCL device that is absent, fails, or can't keep the tolerance."""


def warn(message: str) -> None:
    """Warns at the line that called into the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
