"""Vector files, sheets and rasters, through GeoPandas, pandas and rasterio."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import is_frame
from ._cells import quantities_in
from ._columns import Features, fields_of
from ._errors import InputError, UsageError, needing
from ._grid import opened
from ._options import read_options

RASTERS = (".tif", ".tiff", ".nc", ".img", ".grd", ".bag", ".bil", ".flt", ".hgt", ".jp2", ".sdat")
SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
VECTORS = (
    *(".gpkg", ".shp", ".geojson", ".geojsonl", ".geojsons", ".json", ".fgb", ".gdb", ".sqlite"),
    *(".gml", ".kml", ".kmz", ".dxf", ".tab", ".mif", ".gmt", ".parquet", ".geoparquet"),
)


def read_other(path: str, options: Mapping[str, Any], extras: Sequence[str]) -> object:
    """Features and the options for them. A sheet comes as CSV instead, so that the rules for a
    table's titles, names and numbers apply."""
    if path.lower().endswith(SHEETS):
        return sheet_in(path, options.get("layer"))
    if path.lower().endswith(VECTORS) or os.path.isdir(path):
        return layer_in(path, options), read_options(options)
    return _cells_in(path, options, extras)


def _only(path: str, layer: Any, names: Sequence[str], fitting: Sequence[str]) -> str:
    """The layer that is named, or else the only fitting one."""
    found = fitting if layer is None else [n for n in names if n.lower() == str(layer).lower()]
    if len(found) == 1:
        return found[0]
    if layer is None and not fitting:
        raise InputError(f"{path} holds no features")
    cause = "has several layers" if layer is None else f'has no layer "{layer}"'
    raise InputError(f"{path} {cause}\nChoose one with layer: {', '.join(names)}.")


def sheet_in(path: str, layer: Any) -> str:
    with needing("pandas and openpyxl", path):
        import pandas as pd

        try:
            sheets = pd.read_excel(path, None, header=None, dtype=object, na_filter=False)
        except ImportError:
            raise
        except Exception as error:
            raise InputError(f"{path} can't be read as a workbook: {error}") from error

    def is_table(sheet: Any) -> bool:
        """A sheet of notes has a number here and there, and a table has them side by side."""
        numbers = sheet.head(1000).map(lambda cell: isinstance(cell, int | float)).sum(axis=1)
        return bool(numbers[numbers > 1].sum() > 2)

    filled = [name for name, sheet in sheets.items() if not sheet.empty]
    name = _only(path, layer, list(sheets), [n for n in filled if is_table(sheets[n])] or filled)
    cells = sheets[name].map(lambda cell: " ".join(str(cell).removesuffix(" 00:00:00").split("\n")))
    return str(cells.to_csv(header=False, index=False, lineterminator="\n"))


def features_in(path: str, layer: Any = None, encoding: str | None = None) -> Any:
    """A GeoDataFrame, or a DataFrame for a layer without geometry."""
    with needing("GeoPandas", path):
        import geopandas
        import pandas as pd
        import pyogrio

    if not os.path.exists(path):
        raise InputError(f"{path}: can't be read: No such file or directory")
    if path.lower().endswith("parquet"):
        try:
            return geopandas.read_parquet(path)
        except ValueError:
            return pd.read_parquet(path)
    try:
        kinds = dict(pyogrio.list_layers(path))
        fitting = [n for n in kinds if len(pyogrio.read_dataframe(path, n, max_features=1)) > 0]
        name = _only(path, layer, list(kinds), [n for n in fitting if kinds[n]] or fitting)
        # These drivers read NA as 0 and 3,5 as 3.
        if pyogrio.read_info(path, name)["driver"] in ("CSV", "OGR_VRT"):
            raise InputError(f"{path} holds text tables, where a vector file is needed")
        if path.lower().endswith(".dxf"):
            return _drawing_in(path, encoding)
        return pyogrio.read_dataframe(path, name, encoding)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        _core.refuse_non_table(path)
        raise InputError(
            f"{path} can't be read as a vector file: {error}\n"
            "Check that it is whole, with the files that belong to it."
        ) from error


def _drawing_in(path: str, encoding: str | None) -> Any:
    """With its level lines exactly level. GDAL loses the heights of some, and rounds others."""
    import pyogrio
    import shapely

    pyogrio.set_gdal_config_options({"DXF_INCLUDE_RAW_CODE_VALUES": True})
    try:
        frame = pyogrio.read_dataframe(path, encoding=encoding)
    finally:
        pyogrio.set_gdal_config_options({"DXF_INCLUDE_RAW_CODE_VALUES": None})
    shapes, codes = np.array(frame.geometry.array), frame.pop("RawCodeValues")
    for row in np.flatnonzero(frame.geom_type == "LineString"):
        z = np.nan_to_num(shapely.get_coordinates(shapes[row], include_z=True)[:, 2])
        # Code 30 is the z of a spline's control point or of a flat polyline, and code 31 that of a
        # point that a spline passes through.
        own = () if codes[row] is None else codes[row]
        written = [float(code[3:]) for code in own if code.startswith(("30 ", "31 "))]
        heights = written if any(written) and (not z.any() or np.ptp(z) < 1e-6) else z
        if np.ptp(heights) < 1e-6:
            shapes[row] = shapely.force_3d(shapely.force_2d(shapes[row]), round(max(heights), 9))
        elif not z.any():
            raise InputError(
                f"{path} has a spline that isn't level, and this GDAL reads splines without their "
                "heights\nConvert it to a 3D polyline, or upgrade pyogrio."
            )
    return frame.set_geometry(shapes)


def layer_in(path: str, options: Mapping[str, Any]) -> Features:
    frame = features_in(path, options.get("layer"), options.get("encoding"))
    if is_frame(frame):
        return Features(path, fields_of(frame), frame.geometry, frame.crs)
    return Features(path, fields_of(frame))


def _cells_in(path: str, options: Mapping[str, Any], extras: Sequence[str]) -> object:
    """Its columns are the bands, and then the x and y of the cells' centres."""
    if options.get("band_by") is not None:
        raise UsageError(f"{path} is a raster, whose bands are its own, so it has no band_by")
    with needing("rasterio", path):
        import rasterio
    # GDAL would round the numbers of a text grid to single precision.
    exact = rasterio.Env(AAIGRID_DATATYPE="Float64", GRASSASCIIGRID_DATATYPE="Float64")
    with exact, opened(path, path, options.get("layer")) as raster:
        cells = quantities_in(raster)
    names, values = cells.names, cells.values()
    rows, columns = np.nonzero(~np.isnan(values).all(axis=0))
    x, y = np.reshape(cells.transform, (2, 3)) @ [columns + 0.5, rows + 0.5, np.ones(len(rows))]
    fields = [*zip(names, values[:, rows, columns], strict=True), ("x", x), ("y", y)]
    own: dict[str, Any] = {"x": f"column:{len(names) + 1}", "y": f"column:{len(names) + 2}"}
    if options.get("value") is None:
        others = [str(name) for name in (*extras, options.get("weight")) if name is not None]
        taken = {_core.find_column([*names, "x", "y"], name, path) for name in others}
        own["value"] = [f"column:{i + 1}" for i in range(len(names)) if i not in taken]
    reading = read_options({**options, **own, "columns": None})
    return Features(path, fields, crs=cells.crs), reading
