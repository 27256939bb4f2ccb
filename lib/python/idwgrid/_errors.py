"""The exceptions. A message names the cause on its first line and the way out on the next."""

import contextlib
import re
import sys
import warnings
from collections.abc import Iterator, Sequence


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


def argument_named(option: str) -> str | None:
    """The keyword argument for one of the command's options, if there is one."""
    return option.replace("-", "_") or None


def worded(parts: Sequence[str]) -> str:
    """A message of the core, whose parts are words and options by turns, as Python has them."""
    text = parts[0]
    for option, after in zip(parts[1::2], parts[2::2], strict=True):
        value = ""
        if given := re.match(r"=(\S*?)(?=[.,;]?(\s|$))| (none|planar|all|hull)\b", after):
            value, after = given[1] or given[3], after[given.end() :]
        text += _as_argument(option, value) + after
    return text


def _as_argument(option: str, value: str) -> str:
    if option.startswith("idwgrid "):
        return f"{option.replace(' ', '.')}()"
    name = option.replace("-", "_")
    if re.fullmatch(r"[-+.\de,]+", value):
        return f"{name}=({value.replace(',', ', ')})" if "," in value else f"{name}={value}"
    return f"{name}={value!r}" if value else name


@contextlib.contextmanager
def needing(package: str, path: object) -> Iterator[None]:
    """For the import of what reads `path`."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"{path} is read through {package}: {error}\nInstall it, as idwgrid[all] does."
        ) from error


def warn(message: str) -> None:
    """Warns at the line that called into the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(
        (f"{__package__}.", "contextlib")
    ):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
