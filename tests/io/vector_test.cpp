#include <algorithm>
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

TEST_CASE("a level spline has its height, and a sloping one stops") {
  const auto drawing = [](const std::string& last_height) {
    std::string codes =
        "0 SECTION 2 ENTITIES 0 POINT 8 SPOT 10 100 20 200 30 5 0 SPLINE 8 CONT 100 AcDbEntity "
        "100 AcDbSpline 70 8 71 3 72 8 73 4 74 0 40 0 40 0 40 0 40 0 40 1 40 1 40 1 40 1 10 100 "
        "20 230 30 20 10 115 20 230 30 20 10 135 20 230 30 20 10 150 20 230 30 " +
        last_height + " 0 ENDSEC 0 EOF ";
    std::ranges::replace(codes, ' ', '\n');
    return codes;
  };
  const Scratch folder;
  const Numbers level = read_points(folder.write("a.dxf", drawing("20"))).bands[0].values;
  REQUIRE(level.size() > 4);
  for (std::size_t i = 1; i < level.size(); ++i) CHECK(std::abs(level[i] - 20) < 1e-9);

  const std::string path = folder.write("b.dxf", drawing("30"));
  const std::string condition = "SubClasses IS NULL OR SubClasses NOT LIKE '%Spline'";
  try {
    // A newer GDAL reads the heights itself.
    const PointSet points = read_points(path);
    CHECK(std::abs(points.bands[0].values.back() - 30) < 1e-9);
  } catch (const InputError& error) {
    CHECK_THAT(error.what(), mentions(condition));
  }
  CHECK(read_points(path, {.where = condition}).bands[0].values == Numbers{5});
}

TEST_CASE("a flat polyline has its elevation") {
  std::string codes =
      "0 SECTION 2 ENTITIES 0 POLYLINE 8 CONT 66 1 10 0 20 0 30 20 0 VERTEX 10 1 20 2 30 0 "
      "0 VERTEX 10 3 20 4 30 0 0 SEQEND 0 ENDSEC 0 EOF ";
  std::ranges::replace(codes, ' ', '\n');
  const Scratch folder;
  CHECK(read_points(folder.write("a.dxf", codes)).bands[0].values == Numbers{20, 20});
}

TEST_CASE("a drawing whose heights are only text says how to read them") {
  std::string codes =
      "0 SECTION 2 ENTITIES 0 POINT 8 MARKS 10 1 20 2 0 TEXT 8 NOTES 10 0 20 0 1 Plan "
      "0 TEXT 8 LEVELS 10 1 20 2 1 5.25 0 TEXT 8 LEVELS 10 3 20 4 1 6.5 0 ENDSEC 0 EOF ";
  std::ranges::replace(codes, ' ', '\n');
  const Scratch folder;
  const std::string path = folder.write("plan.dxf", codes);
  CHECK_THAT(file_refusal(path), mentions("--value Text --where \"Layer = 'LEVELS'\""));
  CHECK(read_points(path, {.values = {"Text"}, .where = "Layer = 'LEVELS'"}).bands[0].values ==
        Numbers{5.25, 6.5});
}

TEST_CASE("a VRT stops at a cell that GDAL would make a wrong number of") {
  const Scratch folder;
  const auto vrt = [&](const std::string& name, const std::string& source,
                       const std::string& rest) {
    return folder.write(
        name, R"(<OGRVRTDataSource><OGRVRTLayer name="t"><SrcDataSource relativeToVRT="1">)" +
                  source + "</SrcDataSource>" + rest + "</OGRVRTLayer></OGRVRTDataSource>");
  };
  const std::string flat = R"(<GeometryField encoding="PointFromColumns" x="e" y="n")";
  const std::string by_z = vrt("z.vrt", "t.csv", flat + R"( z="h"/>)");
  const std::string by_field =
      vrt("field.vrt", "t.csv",
          flat + R"(/><Field name="v" src="h" type="Real"/><Field name="other" type="Real"/>)");
  const std::string nested = vrt("nested.vrt", "field.vrt", "");

  folder.write("t.csv", "e,n,h,other\n1,2,5,\n3,4,6e0,\n");
  CHECK(read_points(by_z).bands[0].values == Numbers{5, 6});
  CHECK(read_points(nested, {.values = {"v"}}).bands[0].values == Numbers{5, 6});

  const std::string table = folder.write(
      "t.csv", "e,n,h,other\n1,2,5,\n3,4," + GENERATE(as<std::string>(), "", "NA") + ",\n");
  CHECK_THAT(file_refusal(by_z), mentions("row 2") && mentions(R"(--x "e" --y "n" --value "h")"));
  CHECK_THAT(file_refusal(by_field, {.values = {"v"}}), mentions("row 2"));
  CHECK_THAT(file_refusal(nested, {.values = {"v"}}), mentions("row 2"));
  CHECK(read_points(table, {.x = "e", .y = "n", .values = {"h"}}).bands[0].values == Numbers{5});
}

TEST_CASE("the nested extensions of a GPX file are fields") {
  std::string gpx =
      R"(<?xml version="1.0"?><gpx version="1.1" creator="a" xmlns="http://www.topografix.com/GPX/1/1" xmlns:gpxx="g">)";
  for (const std::string depth : {"5.5", "6"}) {
    gpx +=
        R"(<wpt lat="58" lon=")" + depth +
        R"("><extensions><gpxx:WaypointExtension><gpxx:Temperature>12</gpxx:Temperature><gpxx:Depth>)" +
        depth + "</gpxx:Depth></gpxx:WaypointExtension></extensions></wpt>";
  }
  const Scratch folder;
  const std::string path = folder.write("lake.gpx", gpx + "</gpx>");
  CHECK(read_points(path, {.values = {"gpxx_Depth"}}).bands[0].values == Numbers{5.5, 6});
  CHECK_THAT(file_refusal(path, {.values = {"gpxx_WaypointExtension"}}), mentions("gpxx_Depth"));
}

TEST_CASE("a workbook's dates keep their year and their time") {
  const auto bands_of = [](const char* name) {
    std::vector<std::string> names;
    const PointSet points = read_points(test_input(name), {.values = {"rain"}, .band_by = "date"});
    for (const Band& band : points.bands) names.push_back(band.name);
    return names;
  };
  CHECK(bands_of("dates1904.xlsx") == std::vector<std::string>{"2024-01-02", "2024-01-03"});
  CHECK(bands_of("hourly.xlsx") == std::vector<std::string>{"2024-01-01 06:00:00",
                                                            "2024-01-01 12:00:00",
                                                            "2024-01-01 18:00:00"});
}

TEST_CASE("a workbook of many sheets is read") {
  CHECK(read_points(test_input("book_many_sheets.xlsx"), {.layer = "Bed"}).bands[0].values ==
        Numbers{5, 6, 9, 4});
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

TEST_CASE("features aren't skipped where most of them are bad") {
  const std::vector<GeoFeature> texts{{"POINT (0 0)", R"("v": "1.5")"},
                                      {"POINT (1 0)", R"("v": "oak")"},
                                      {"POINT (2 0)", R"("v": "elm")"}};
  const bool skips = GENERATE(false, true);
  CHECK_THAT(failure<InputError>(
                 [&] { feature_values(texts, {.values = {"v"}, .skip_bad_rows = skips}); }),
             mentions("oak") && mentions("2 of 3") && !mentions("skip-bad-rows"));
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
  const ogr::Shapes shapes =
      ogr::read_shapes(path, {crs_from("EPSG:5070"), {-340e3, 0, 340e3, 1900e3}});
  CHECK(shapes.features == std::vector<std::int64_t>{0, 0, 1});
  REQUIRE(shapes.z.size() == shapes.vertices.size());
  CHECK(std::isnan(shapes.z.back()));
  // The line lies evenly about the central meridian, which it meets at a height of 4.
  REQUIRE(shapes.ends[0] > 100);
  for (std::size_t i = 0; i < shapes.ends[0]; ++i) {
    CHECK(std::abs(shapes.z[i] - 4 + 4 * shapes.vertices.x[i] / shapes.vertices.x[0]) < 1e-3);
  }
}

TEST_CASE("a geographic CRS alone doesn't say how distances are measured") {
  const Scratch folder;
  PointSet points{
      .x = {0, 1}, .y = {60, 61}, .bands = {{"z", {1, 2}}}, .crs = crs_from("EPSG:4326").wkt};
  const auto warnings = [&](const Model& model) {
    return write_raster(folder / "a.tif", Interpolator(points, model),
                        Grid::covering(points.bounds(), 1), {.overwrite = true})
        .warnings;
  };
  CHECK_THAT(failure<UsageError>([&] { warnings({}); }), mentions("PointSet::geographic"));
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
