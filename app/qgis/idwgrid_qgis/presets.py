"""The options of the manual's recipes. A parameter that the user sets wins over them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    title: str
    options: dict[str, str]
    needs: str = ""
    """The parameter that it makes no sense without."""


PRESETS = {
    "soil": Preset("Soil samples", {"transform": "log", "neighbors": "12", "mask": "hull"}),
    "site": Preset("Site survey with breaklines", {"fit": "plane", "mask": "hull"}),
    "lidar": Preset("Lidar ground", {"classes": "2", "fit": "plane"}),
    "lake": Preset("Lake with a shore", {"fit": "plane"}, needs="FIXED"),
    "tracks": Preset("Ship tracks", {"fit": "plane", "mask": "hull"}, needs="THIN"),
    "contours": Preset("Contours", {"line-spacing": "auto", "mask": "hull"}),
    "stations": Preset("Stations with elevation", {"neighbors": "12"}, needs="COVARIATE"),
}
