"""OpenCL's devices."""

from dataclasses import dataclass

from . import _core
from ._pickles import Stored


@dataclass(frozen=True)
class Device(Stored):
    """An OpenCL device. Its index in `devices()` selects it as `device`."""

    name: str
    kind: str
    """One of "gpu", "cpu" and "other"."""
    driver: str
    compute_units: int
    memory: int
    """In bytes."""
    double_precision: bool


def devices() -> list[Device]:
    """The OpenCL devices; none where no driver is installed."""
    return [Device(*row) for row in _core.devices()]
