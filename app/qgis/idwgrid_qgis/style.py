"""Gives a new raster a colour ramp as QGIS loads it."""

from typing import ClassVar

from qgis import core
from qgis.PyQt.QtGui import QColor


class RampOnLoading(core.QgsProcessingLayerPostProcessorInterface):
    _kept: ClassVar[list["RampOnLoading"]] = []

    @classmethod
    def kept(cls) -> "RampOnLoading":
        """QGIS holds only the C++ half of one, so Python must hold the other until it is used."""
        cls._kept.append(cls())
        return cls._kept[-1]

    def postProcessLayer(
        self,
        layer: core.QgsRasterLayer,
        _context: core.QgsProcessingContext,
        _feedback: core.QgsProcessingFeedback,
    ) -> None:
        ends = core.QgsRasterBandStats.Min | core.QgsRasterBandStats.Max
        statistics = layer.dataProvider().bandStatistics(1, ends)
        renderer = core.QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1)
        renderer.setClassificationMin(statistics.minimumValue)
        renderer.setClassificationMax(statistics.maximumValue)
        ramp = core.QgsStyle.defaultStyle().colorRamp("Viridis")
        renderer.createShader(ramp or core.QgsGradientColorRamp(QColor("navy"), QColor("yellow")))
        layer.setRenderer(renderer)
        layer.triggerRepaint()
        self._kept.remove(self)
