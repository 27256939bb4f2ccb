#include <ogrsf_frmts.h>

#include "catch.hpp"
#include "harness/vector_file.hpp"
#include "idwgrid/gdal.hpp"
#include "io/reading.hpp"

namespace idwgrid::test {
namespace {

struct OwnLayer {
  OGRLayer& open(const std::vector<GeoFeature>& features, int epsg = 32631) {
    path = translated(geojson(features, epsg), folder / "wells.gpkg", "-overwrite -nln wells");
    dataset.reset(GDALDataset::Open(path.c_str(), GDAL_OF_VECTOR));
    return *dataset->GetLayer(0);
  }

  /// Says that the coordinates as they are stored follow the CRS's axes in this order.
  static void map_axes(OGRLayer& layer, const std::vector<int>& axes) {
    const_cast<OGRSpatialReference*>(layer.GetSpatialRef())->SetDataAxisToSRSAxisMapping(axes);
  }

  Scratch folder;
  std::string path;
  GDALDatasetUniquePtr dataset;
  std::vector<GeoFeature> wells{{"POINT (1 10)", R"("level": 5, "note": "1")"},
                                {"POINT (2 20)", R"("level": 6, "note": "dry")"},
                                {"POINT (3 30)", R"("level": 7, "note": "3")"},
                                {"POINT (4 40)", R"("level": 8, "note": "4")"}};
};

double next_level(OGRLayer& layer) {
  return OGRFeatureUniquePtr(layer.GetNextFeature())->GetFieldAsDouble("level");
}

}  // namespace

TEST_CASE_METHOD(OwnLayer, "a layer's own filters count, and stay") {
  OGRLayer& layer = open(wells);
  layer.SetAttributeFilter("level > 5");
  layer.SetSpatialFilterRect(0, 0, 9, 35);
  CHECK(next_level(layer) == 6);
  const PointSet points = read_points(layer, {.values = {"level"}});
  CHECK(points.x == Numbers{2, 3});
  CHECK(points.y == Numbers{20, 30});
  CHECK(points.bands[0].values == Numbers{6, 7});
  CHECK_THAT(points.crs, mentions("UTM zone 31N"));
  CHECK(next_level(layer) == 6);
  CHECK(read_points(layer, {.where = "level <> 6"}).x == Numbers{3});
  CHECK(layer.GetFeatureCount() == 2);
}

TEST_CASE_METHOD(OwnLayer, "a layer takes a file's options and checks") {
  OGRLayer& layer = open(wells);
  CHECK_THAT(failure<InputError>([&] { return read_points(layer, {.values = {"note"}}); }),
             mentions("layer \"wells\": feature 2") && mentions("\"dry\""));
  CHECK(next_level(layer) == 5);

  ReadReport report;
  const PointSet points = read_points(
      layer, {.values = {"note"}, .skip_bad_rows = true, .missing = {4}, .value_scale = 2},
      &report);
  CHECK(points.bands[0].values == Numbers{2, 6});
  CHECK(report.skipped == 2);
  CHECK_THROWS_AS(read_points(layer, {.layer = "wells"}), UsageError);
  CHECK_THROWS_AS(read_points(layer, {.classes = {2}}), UsageError);
  layer.SetAttributeFilter("level > 99");
  CHECK_THAT(failure<InputError>([&] { return read_points(layer); }), mentions("no usable points"));
}

TEST_CASE_METHOD(OwnLayer, "x is the longitude, whichever way the layer maps its axes") {
  OGRLayer& layer = open({{"POINT (0 3)", R"("z": 1, "east": 7, "north": 8)"}}, 4326);
  CHECK(read_points(layer).x == Numbers{0});

  map_axes(layer, {1, 2});
  const PointSet points = read_points(layer);
  CHECK(points.geographic);
  CHECK(points.x == Numbers{3});
  CHECK(points.y == Numbers{0});
  // Longitude 3 is the middle of this zone.
  CHECK(std::abs(read_points(layer, {.to_crs = "EPSG:32631"}).x[0] - 500'000) < 1e-6);
  CHECK(read_points(layer, {.x = "east", .y = "north"}).x == Numbers{7});
  CHECK(read_points(layer, {.crs = "EPSG:4326"}).x == Numbers{3});
  CHECK_THAT(failure<InputError>([&] { return read_points(layer, {.crs = "EPSG:32631"}); }),
             mentions("order of its coordinates"));
  map_axes(layer, {2, -1});
  CHECK_THAT(failure<InputError>([&] { return read_points(layer); }), mentions("flips"));
}

TEST_CASE_METHOD(OwnLayer, "the result of a query is a layer too") {
  open(wells);
  OGRLayer* result =
      dataset->ExecuteSQL("SELECT geom, -level AS depth FROM wells LIMIT 2", nullptr, nullptr);
  REQUIRE(result != nullptr);
  CHECK(read_points(*result).bands[0].values == Numbers{-5, -6});
  dataset->ReleaseResultSet(result);
}

}  // namespace idwgrid::test
