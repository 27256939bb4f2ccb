"""idwgrid in QGIS's Processing toolbox."""

from typing import Any

from .provider import Plugin


def classFactory(_interface: Any) -> Plugin:
    return Plugin()
