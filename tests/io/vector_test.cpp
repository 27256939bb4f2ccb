#include <cmath>

#include "catch.hpp"
#include "harness/vector_file.hpp"
#include "io/gdal/crs.hpp"
#include "io/reading.hpp"
#include "io/vector/shapes.hpp"

namespace idwgrid::test {
namespace {

PointSet read_features(const std::vector<GeoFeature>& features, const ReadOptions& options = {},
                       ReadReport* report = nullptr) {
  const Scratch folder;
  return read_points(folder.write("survey.geojson", geojson(features)), options, report);
}

Numbers feature_values(const std::vector<GeoFeature>& features, const ReadOptions& options = {}) {
  return read_features(features, options).bands[0].values;
}

std::string file_refusal(const std::string& path, const ReadOptions& options = {}) {
  return failure<InputError>([&] { std::ignore = read_points(path, options); });
}

const std::vector<GeoFeature> wells{{"POINT (1 2)", R"("id": 1, "code": "GS", "depth": 3.5)"},
                                    {"POINT (4 5)", R"("id": 2, "code": "GS", "depth": null)"},
                                    {"POINT (7 8)", R"("id": 3, "code": "TP", "depth": 0)"}};

}  // namespace

TEST_CASE("each vector format gives its points and its CRS, and a null is no zero") {
  const std::string name = GENERATE("a.gpkg", "a.shp", "a.shp.zip", "a.geojson", "a.fgb");
  CAPTURE(name);
  const Scratch folder;
  const std::string path =
      translated(geojson(wells), folder / name, name == "a.fgb" ? "-lco SPATIAL_INDEX=NO" : "");
  ReadReport report;
  const PointSet points = read_points(path, {}, &report);
  CHECK(points.x == Numbers{1, 7});
  CHECK(points.y == Numbers{2, 8});
  CHECK(points.bands.at(0).values == Numbers{3.5, 0});
  CHECK(report.skipped == 1);
  CHECK(same_on_the_map(crs_from(points.crs), crs_from("EPSG:32631")));
  CHECK(read_points(path, {.where = "CODE = 'TP'"}).x == Numbers{7});
}

TEST_CASE("a contour's vertices are points, and a ring's first counts once") {
  const std::vector<GeoFeature> contours{
      {"MULTILINESTRING ((0 0, 1 0), (2 0, 3 0))", R"("elev": 10)"},
      {"LINESTRING (0 5, 1 5, 1 6, 0 5)", R"("elev": 20)"},
      {"", R"("elev": 30)"}};
  ReadReport report;
  const PointSet points = read_features(contours, {}, &report);
  CHECK(points.x == Numbers{0, 1, 2, 3, 0, 1, 1});
  CHECK(points.bands[0].values == Numbers{10, 10, 10, 10, 20, 20, 20});
  CHECK(report.skipped == 1);
}

TEST_CASE("z is the value where it is measured, and a flat geometry has none") {
  const std::vector<GeoFeature> some{{"POINT (9 9)", R"("ph": 6)"},
                                     {"LINESTRING Z (0 0 1, 1 0 2)", R"("ph": 7)"}};
  CHECK(feature_values(some) == Numbers{1, 2});
  CHECK(feature_values(some, {.values = {"ph"}}) == Numbers{6, 7, 7});
  CHECK(feature_values(some, {.values = {"ph"}, .where = "z > 1"}) == Numbers{7});
  CHECK(feature_values({{"POINT Z (0 0 0)", R"("ph": 6)"}}) == Numbers{6});
  CHECK(feature_values({{"POINT Z (0 0 4)", R"("Z": 6)"}}, {.values = {"geometry_z"}}) ==
        Numbers{4});
}

TEST_CASE("a drawing gives its heights, and a warning for objects at 0") {
  const Scratch folder;
  const std::string path =
      translated(geojson({{"POINT Z (0 0 4)"}, {"POINT Z (1 1 0)"}}), folder / "site.dxf");
  ReadReport report;
  CHECK(read_points(path, {}, &report).bands[0].values == Numbers{4, 0});
  CHECK_THAT(report.warnings.at(0), mentions("z is 0 at 1 of 2 points"));
}

TEST_CASE("geometry wins over coordinate fields, unless they are named") {
  const std::vector<GeoFeature> both{{"POINT (1 2)", R"("lon": 30, "lat": 40, "value": 5)"}};
  CHECK(read_features(both).x == Numbers{1});
  const PointSet points = read_features(both, {.x = "lon", .y = "lat"});
  CHECK(points.x == Numbers{30});
  CHECK(points.geographic);
}

TEST_CASE("numbers in a text field are read as a table's are") {
  const std::vector<GeoFeature> texts{{"POINT (0 0)", R"("v": " 1.5")"},
                                      {"POINT (1 0)", R"("v": "NA")"},
                                      {"POINT (2 0)", R"("v": "12abc")"}};
  CHECK_THAT(failure<InputError>([&] { feature_values(texts, {.values = {"v"}}); }),
             mentions("feature 2") && mentions("12abc"));
  CHECK(feature_values(texts, {.values = {"v"}, .skip_bad_rows = true}) == Numbers{1.5});
}

TEST_CASE("a date field makes bands") {
  const std::vector<GeoFeature> days{{"POINT (0 0)", R"("day": "2024-03-02", "rain": 2)"},
                                     {"POINT (0 0)", R"("day": "2024-03-01", "rain": 1)"}};
  const PointSet points = read_features(days, {.band_by = "day"});
  REQUIRE(points.bands.size() == 2);
  CHECK(points.bands[0].name == "2024-03-01");
  CHECK(points.bands[0].values == Numbers{1});
  CHECK(feature_values(days, {.where = "day > '2024-03-01'"}) == Numbers{2});
}

TEST_CASE("one of several layers must be chosen") {
  const Scratch folder;
  const std::string path = translated(geojson(wells), folder / "site.gpkg", "-nln wells");
  translated(geojson(wells), path, "-update -nln styles -nlt NONE");
  CHECK(read_points(path).size() == 2);
  translated(geojson({{"POINT Z (6 6 6)"}}), path, "-update -nln marks");
  CHECK_THAT(file_refusal(path), mentions("--layer") && mentions("wells") && mentions("marks"));
  CHECK_THAT(file_refusal(path, {.layer = "pits"}), mentions("no layer \"pits\""));
  CHECK(read_points(path, {.layer = "marks"}).x == Numbers{6});
}

TEST_CASE("a shapefile that was cut short is refused") {
  const std::string part = GENERATE("a.shp", "a.dbf");
  const Scratch folder;
  const std::string path = translated(geojson(wells), folder / "a.shp");
  std::filesystem::resize_file(folder / part, std::filesystem::file_size(folder / part) - 9);
  CHECK_THAT(file_refusal(path), mentions("is damaged"));
}

TEST_CASE("shapes keep their heights and their features along a reprojected curve") {
  const Scratch folder;
  const std::string path = folder.write(
      "lines.json",
      geojson({{"MULTILINESTRING Z ((-100 40 0, -92 40 8), (-96 30 1, -96 30.00001 1))"},
               {"POINT (-96 23)"}},
              0));
  const ogr::Shapes shapes = ogr::read_shapes(path, crs_from("EPSG:5070"));
  CHECK(shapes.features == std::vector<std::int64_t>{0, 0, 1});
  REQUIRE(shapes.z.size() == shapes.vertices.size());
  CHECK(std::isnan(shapes.z.back()));
  // The line lies evenly about the central meridian, which it meets at a height of 4.
  REQUIRE(shapes.ends[0] > 100);
  for (std::size_t i = 0; i < shapes.ends[0]; ++i) {
    CHECK(std::abs(shapes.z[i] - 4 + 4 * shapes.vertices.x[i] / shapes.vertices.x[0]) < 1e-3);
  }
}

TEST_CASE("a geographic CRS alone keeps planar distances, with a warning") {
  const Scratch folder;
  PointSet points{
      .x = {0, 1}, .y = {60, 61}, .bands = {{"z", {1, 2}}}, .crs = crs_from("EPSG:4326").wkt};
  const auto warnings = [&](const Model& model) {
    return write_raster(folder / "a.tif", Interpolator(points, model),
                        Grid::covering(points.bounds(), 1), {.overwrite = true})
        .warnings;
  };
  CHECK_THAT(warnings({}).at(0), mentions("PointSet::geographic"));
  CHECK(warnings({.distance = Distance::planar}).empty());
  points.geographic = true;
  CHECK(warnings({}).empty());
}

TEST_CASE("a spreadsheet is read as a table") {
  const std::string name = GENERATE("book.xlsx", "book.ods");
  const Scratch folder;
  // The fields' names make a title row, above the real header.
  const auto book = [&](const std::string& last) {
    return translated(geojson({{"", R"("Site": "East", "survey": "North", "May": "Level, m")"},
                               {"", R"("Site": "1", "survey": "2", "May": "3.125")"},
                               {"", R"("Site": "4", "survey": "5", "May": ")" + last + '"'}}),
                      folder / name);
  };
  const PointSet points = read_points(book("#N/A"));
  CHECK(points.y == Numbers{2});
  CHECK(points.bands[0].name == "Level, m");
  CHECK(points.bands[0].values == Numbers{3.125});
  std::filesystem::remove(folder / name);
  CHECK_THAT(file_refusal(book("12..5")), mentions(name + ":4:"));
}

}  // namespace idwgrid::test
