"""The packed plugin in a real QGIS: through qgis_process, and with a project's own layers."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
import zipfile
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "samples"
COMMAND = os.environ["IDWGRID_COMMAND"]
HOME = tempfile.TemporaryDirectory()
WORK = Path(HOME.name)
PLUGINS = WORK / "profile/profiles/default/python/plugins"
os.environ["QGIS_CUSTOM_CONFIG_PATH"] = str(WORK / "profile")
os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = os.environ["XDG_RUNTIME_DIR"] = (
    HOME.name
)

from osgeo import gdal  # noqa: E402
from qgis import core  # noqa: E402

# Debian's wrapper around it is broken.
QGIS_PROCESS = shutil.which("qgis_process.bin", path=Path(sys.executable).parent) or "qgis_process"
MEUSE = f"{(SAMPLES / 'meuse.csv').as_uri()}?type=csv&xField=x&yField=y&crs=EPSG:28992"


def setUpModule():
    global application, processing, plugin
    gdal.UseExceptions()
    subprocess.run([ROOT / "app/qgis/pack", WORK / "plugin.zip"], check=True)
    zipfile.ZipFile(WORK / "plugin.zip").extractall(PLUGINS)
    subprocess.run(
        [QGIS_PROCESS, "plugins", "enable", "idwgrid_qgis"], check=True, capture_output=True
    )

    application = core.QgsApplication([], False)
    application.initQgis()
    sys.path += [str(PLUGINS), application.pkgDataPath() + "/python/plugins"]
    import idwgrid_qgis
    import processing
    from processing.core.ProcessingConfig import ProcessingConfig

    ProcessingConfig.initialize()
    plugin = idwgrid_qgis.classFactory(None)
    plugin.initProcessing()


def through_qgis_process(algorithm, **parameters):
    words = [QGIS_PROCESS, "--json", "run", f"idwgrid:{algorithm}", "--"]
    words += [f"{name}={value}" for name, value in parameters.items()]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout[done.stdout.index("{") :])["results"]


def cells(path):
    raster = gdal.Open(str(path))
    return raster.GetGeoTransform(), raster.ReadRaster()


def by_command(*words):
    output = WORK / "expected.tif"
    subprocess.run([COMMAND, "grid", *words, "-o", output, "--overwrite", "--quiet"], check=True)
    return cells(output)


def memory_layer(field, rows):
    layer = core.QgsVectorLayer(
        "Point?crs=EPSG:32631&field=a:double", "$(touch x); 'wells'", "memory"
    )
    layer.dataProvider().renameAttributes({0: field})
    layer.updateFields()
    for x, y, value in rows:
        feature = core.QgsFeature(layer.fields())
        feature.setGeometry(core.QgsGeometry.fromPointXY(core.QgsPointXY(x, y)))
        feature.setAttributes([value])
        layer.dataProvider().addFeature(feature)
    return layer


def grid(feedback=None, **parameters):
    parameters.setdefault("OUTPUT", "TEMPORARY_OUTPUT")
    return processing.run("idwgrid:grid", parameters, feedback=feedback).get("OUTPUT")


def value_range(path):
    raster = gdal.Open(path)
    return tuple(raster.GetRasterBand(1).ComputeRasterMinMax(False))


class Log(core.QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.warnings = []

    def pushWarning(self, text):
        self.warnings.append(text)


class ThroughQgisProcess(unittest.TestCase):
    def test_delimited_text_gives_the_raster_of_the_command(self):
        made = through_qgis_process(
            "grid", INPUT=f"delimitedtext://{MEUSE}", VALUE="zinc", CELL=40, OUTPUT=WORK / "a.tif"
        )
        assert cells(made["OUTPUT"]) == by_command(
            SAMPLES / "meuse.csv", "--value=zinc", "--cell=40"
        )

    def test_a_folder_of_clouds_takes_the_lidar_preset(self):
        tiles = SAMPLES / "surveys/lidar"
        made = through_qgis_process(
            "grid", INPUT=tiles, PRESET="lidar", CELL=2, OUTPUT=WORK / "b.tif"
        )
        assert cells(made["OUTPUT"]) == by_command(tiles, "--classes=2", "--fit=plane", "--cell=2")

    def test_validate_ranks_models(self):
        found = through_qgis_process(
            "validate",
            INPUT=SAMPLES / "meuse.csv",
            VALUE="zinc",
            POWER="1,2",
            OUTPUT=WORK / "r.gpkg",
        )
        # R's gstat gives this for power 2.
        assert abs(found["RMSE"] - 278.273) < 1e-3
        assert core.QgsVectorLayer(found["OUTPUT"]).featureCount() == 155


class InAProject(unittest.TestCase):
    def tearDown(self):
        core.QgsProject.instance().clear()

    def test_selections_filters_and_unsaved_edits_count(self):
        layer = memory_layer("z", [(0, 0, 1), (10, 0, 1), (0, 10, 5), (10, 10, 9)])
        core.QgsProject.instance().addMapLayer(layer)
        layer.selectByExpression("z = 1")
        selected = core.QgsProcessingFeatureSourceDefinition(layer.id(), True)
        assert value_range(grid(INPUT=selected, CELL=1)) == (1, 1)

        path = str(WORK / "saved.gpkg")
        options = core.QgsVectorFileWriter.SaveVectorOptions()
        core.QgsVectorFileWriter.writeAsVectorFormatV3(
            layer, path, layer.transformContext(), options
        )
        saved = core.QgsVectorLayer(path)
        assert cells(grid(INPUT=saved, CELL=1)) == cells(grid(INPUT=layer, CELL=1))
        saved.setSubsetString("z = 5")
        assert value_range(grid(INPUT=saved, CELL=1)) == (5, 5)
        saved.setSubsetString("")
        saved.startEditing()
        saved.deleteFeatures([1, 2, 3])
        assert value_range(grid(INPUT=saved, CELL=1)) == (9, 9)

    def test_names_stay_text(self):
        for field in (f"$(touch {WORK}/ran); `id` 'Höhe' *", "--help", "fid", "1"):
            layer = memory_layer(field, [(0, 0, 4), (10, 10, 4)])
            assert value_range(grid(INPUT=layer, VALUE=field, CELL=5)) == (4, 4)
        assert not (WORK / "ran").exists()

    def test_an_extent_in_another_crs_is_converted(self):
        layer = memory_layer("z", [(500000, 0, 1), (501000, 1000, 2)])
        made = gdal.Open(grid(INPUT=layer, CELL=100, EXTENT="3,3.01,0,0.01 [EPSG:4326]"))
        assert abs(made.GetGeoTransform()[0] - 500000) < 1
        assert (made.RasterXSize, made.RasterYSize) == (12, 12)

    def test_the_lake_preset_fixes_and_masks_by_the_shore(self):
        soundings, shore = (
            str(SAMPLES / f"surveys/lake_{n}.geojson") for n in ("soundings", "shore")
        )
        made = grid(INPUT=soundings, PRESET="lake", FIXED=shore, CELL=10)
        options = [f"--fixed={shore}=0", f"--mask={shore}", "--fit=plane", "--cell=10"]
        assert cells(made) == by_command(soundings, *options)
        with self.assertRaisesRegex(core.QgsProcessingException, "Shore"):
            grid(INPUT=soundings, PRESET="lake")

    def test_predict_adds_a_field(self):
        known = memory_layer("z", [(0, 0, 10), (2, 0, 20)])
        parameters = {
            "INPUT": known,
            "AT": memory_layer("id", [(1, 0, 7)]),
            "OUTPUT": "TEMPORARY_OUTPUT",
        }
        made = core.QgsVectorLayer(processing.run("idwgrid:predict", parameters)["OUTPUT"])
        assert [(each["id"], each["z_predicted"]) for each in made.getFeatures()] == [(7, 15)]

    def test_warnings_and_errors_reach_the_user(self):
        layer = memory_layer("z", [(0, 0, 1), (9, 0, 2), (0, 9, 3), (9, 9, -9999)])
        log = Log()
        grid(log, INPUT=layer, CELL=1)
        assert "-9999" in log.warnings[0]
        assert "--missing" in log.warnings[0]
        with self.assertRaisesRegex(core.QgsProcessingException, "--power"):
            grid(INPUT=layer, POWER="high")

    def test_progress_shows_and_cancelling_leaves_nothing(self):
        folder = WORK / "cancelled"
        folder.mkdir()
        log = Log()
        log.progressChanged.connect(lambda done: done > 0 and log.cancel())
        start = time.monotonic()
        grid(
            log,
            INPUT=str(SAMPLES / "meuse.csv"),
            VALUE="zinc",
            CELL=0.7,
            METHOD="reference",
            OUTPUT=str(folder / "out.tif"),
        )
        assert log.isCanceled()
        assert time.monotonic() - start < 60
        assert list(folder.iterdir()) == []

    def test_the_raster_loads_with_a_ramp(self):
        parameters = {
            "INPUT": memory_layer("z", [(0, 0, 1), (9, 9, 2)]),
            "OUTPUT": "TEMPORARY_OUTPUT",
        }
        context = core.QgsProcessingContext()
        parameters["OUTPUT"] = core.QgsProcessingOutputLayerDefinition(
            "TEMPORARY_OUTPUT", core.QgsProject.instance()
        )
        algorithm = application.processingRegistry().createAlgorithmById("idwgrid:grid")
        results, is_done = algorithm.run(parameters, context, Log())
        assert is_done
        layer = core.QgsRasterLayer(results["OUTPUT"])
        details = context.layerToLoadOnCompletionDetails(results["OUTPUT"])
        details.postProcessor().postProcessLayer(layer, context, Log())
        assert layer.renderer().type() == "singlebandpseudocolor"
        assert len(layer.renderer().shader().rasterShaderFunction().colorRampItemList()) > 1

    def test_every_option_is_a_parameter_with_its_help(self):
        from idwgrid_qgis.parameters import HIDDEN, name_of

        for job in ("grid", "predict", "validate"):
            algorithm = application.processingRegistry().algorithmById(f"idwgrid:{job}")
            for row in json.loads(subprocess.check_output([COMMAND, job, "--help", "--json"])):
                if row["name"] not in HIDDEN:
                    assert (
                        row["help"][1:]
                        in algorithm.parameterDefinition(name_of(row["name"])).help()
                    )

    def test_a_missing_command_is_explained(self):
        self.addCleanup(plugin.provider.refreshAlgorithms)
        with mock.patch.dict(os.environ, IDWGRID_COMMAND="/nowhere/idwgrid", HOME=HOME.name):
            plugin.provider.refreshAlgorithms()
            with self.assertRaisesRegex(core.QgsProcessingException, "Providers > idwgrid"):
                grid(INPUT=memory_layer("z", [(0, 0, 1)]), CELL=1)


if __name__ == "__main__":
    passed = unittest.main(exit=False).result.wasSuccessful()
    HOME.cleanup()
    # QGIS may crash while Python takes its objects down.
    sys.stdout.flush()
    os._exit(0 if passed else 1)
