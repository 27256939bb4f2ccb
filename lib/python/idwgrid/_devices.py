"""OpenCL's devices, and who may use them: a driver hangs in a process forked after its start."""

import copy
import os
from dataclasses import dataclass

from . import _core
from ._errors import DeviceError

_driver_owner: int | None = None
"""The first process that may have started a driver."""

_FORKED = (
    "OpenCL can't be used in a process forked from one that may have started it\n"
    "Start processes with multiprocessing's 'spawn', or use device='host'."
)


@dataclass(frozen=True)
class Device:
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
    if not _claim_driver():
        raise DeviceError(_FORKED)
    return [Device(*row) for row in _core.devices()]


def _claim_driver() -> bool:
    global _driver_owner
    _driver_owner = _driver_owner or os.getpid()
    return _driver_owner == os.getpid()


def usable_engine(engine: _core.Engine) -> _core.Engine:
    """`engine` itself, or the host where OpenCL would hang. Call it before every computation."""
    if engine.device == "host" or engine.method == "reference" or _claim_driver():
        return engine
    if engine.device != "auto":
        raise DeviceError(_FORKED)
    on_host = copy.copy(engine)
    on_host.device = "host"
    return on_host


def usable(surface: _core.Interpolator) -> _core.Interpolator:
    """`surface` under its usable engine."""
    engine = surface.engine
    safe = usable_engine(engine)
    return surface if safe is engine else surface.with_options(surface.model, safe)
