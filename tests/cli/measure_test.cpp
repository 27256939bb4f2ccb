#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <numbers>
#include <set>

#include "cli/places_job.hpp"
#include "harness/vector_file.hpp"

namespace idwgrid::test {
namespace {

using std::numbers::pi;

struct Terrain {
  /// Of x and y from the raster's south-west corner.
  std::function<double(double, double)> height;
  int cells = 100;
  double cell = 1;
  int epsg = 32631;
  double west = 500'000;
  double south = 0;
  const char* unit = "";
  double scale = 1;

  void write(const std::string& path) const {
    GDALAllRegister();
    const GDALDatasetUniquePtr raster(GetGDALDriverManager()->GetDriverByName("GTiff")->Create(
        path.c_str(), cells, cells, 1, GDT_Float64, nullptr));
    std::array transform{west, cell, 0.0, south + cells * cell, 0.0, -cell};
    raster->SetGeoTransform(transform.data());
    OGRSpatialReference system;
    system.importFromEPSG(epsg);
    raster->SetSpatialRef(&system);
    std::vector<double> values;
    for (int row = cells - 1; row >= 0; --row) {
      for (int column = 0; column < cells; ++column)
        values.push_back(height((column + 0.5) * cell, (row + 0.5) * cell));
    }
    GDALRasterBand& band = *raster->GetRasterBand(1);
    band.SetNoDataValue(-1);
    band.SetUnitType(unit);
    band.SetScale(scale);
    REQUIRE(band.RasterIO(GF_Write, 0, 0, cells, cells, values.data(), cells, cells, GDT_Float64, 0,
                          0, nullptr) == CE_None);
  }
};

double ramp_height(double x, double /*y*/) {
  return x / 10;
}

/// 10 high, with a radius of 40.
double cone_height(double x, double y) {
  return std::max(10 - std::hypot(x - 50, y - 50) / 4, 0.0);
}

void check_figures(const CPLJSONObject& row, const std::map<std::string, double>& expected,
                   double share = 1e-9) {
  for (const auto& [name, figure] : expected) {
    CAPTURE(name, figure, row.GetDouble(name, NAN));
    CHECK(std::abs(row.GetDouble(name, NAN) - figure) <= share * std::max(std::abs(figure), 1.0));
  }
}

std::vector<OGRFeatureUniquePtr> contours_in(const std::string& path) {
  const GDALDatasetUniquePtr file(GDALDataset::Open(path.c_str(), GDAL_OF_VECTOR));
  REQUIRE(file);
  std::vector<OGRFeatureUniquePtr> features;
  for (auto& feature : *file->GetLayer(0)) features.push_back(std::move(feature));
  return features;
}

}  // namespace

TEST_CASE("measure gives a ramp's cut and fill apart, from a level or another raster") {
  const PlacesJob job;
  Terrain{ramp_height}.write(job / "ramp.tif");
  // Wedges of 60 by 100 by 6, and of 40 by 100 by 4.
  check_figures(job.results("measure ./ramp.tif --base 4")[0], {{"area", 1e4},
                                                                {"mean", 5},
                                                                {"min", 0.05},
                                                                {"max", 9.95},
                                                                {"area_above", 6000},
                                                                {"volume_above", 18'000},
                                                                {"area_below", 4000},
                                                                {"volume_below", 8000}});

  // The design falls as the ground rises, so they cross in the middle and end 10 m apart.
  Terrain{.height = [](double x, double) { return (10 - (x - 9) / 10) / 0.3048; },
          .cells = 40,
          .cell = 3,
          .west = 499'991,
          .south = -7,
          .unit = "ft"}
      .write(job / "design.tif");
  job.check_refused("measure ./ramp.tif --base ./design.tif", 1, "--units");
  check_figures(job.results("measure ./ramp.tif --base ./design.tif --units m")[0],
                {{"area", 1e4}, {"volume_above", 25'000}, {"volume_below", 25'000}});
}

TEST_CASE("an undeclared marker in a base on other cells is left out, and never blended in") {
  const PlacesJob job;
  Terrain{.height = [](double, double) { return 6; }, .cells = 6, .cell = 5}.write(job / "top.tif");
  std::ofstream(job / "base.asc")
      << "ncols 3\nnrows 3\nxllcorner 500000\nyllcorner 0\ncellsize 10\n"
         "5 5 5\n5 -32768 5\n5 5 5\n";
  check_figures(job.results("measure ./top.tif --base ./base.asc --units m")[0],
                {{"area", 800}, {"volume_above", 800}});
}

TEST_CASE("a base in another CRS is sampled where the cells really lie") {
  const PlacesJob job;
  Terrain{ramp_height}.write(job / "ramp.tif");
  // The southern zone has the same eastings, and northings that are 10,000 km greater.
  Terrain{.height = [](double x, double) { return (x - 9) / 10 - 2; },
          .cells = 40,
          .cell = 3,
          .epsg = 32731,
          .west = 499'991,
          .south = 1e7 - 7}
      .write(job / "south.tif");
  check_figures(job.results("measure ./ramp.tif --base ./south.tif")[0],
                {{"area", 1e4}, {"volume_above", 20'000}}, 1e-6);
}

TEST_CASE("measure gives a bowl's area and capacity at each level") {
  const PlacesJob job;
  Terrain{[](double x, double y) {
    const double height = (std::pow(x - 50, 2) + std::pow(y - 50, 2)) / 500;
    return height < 4 ? height : -1;
  }}.write(job / "bowl.tif");
  const CPLJSONArray rows = job.results("measure ./bowl.tif --levels 50cm");
  REQUIRE(rows.Size() == 9);
  for (int i = 0; i < rows.Size(); ++i) {
    const double level = i / 2.0;
    check_figures(rows[i], {{"area_below", 500 * pi * level}, {"level", level}}, 0.02);
    check_figures(rows[i], {{"volume_below", 250 * pi * level * level}}, 0.003);
    // What is above depends on the jagged rim, but the net volume follows from the mean.
    const double net = rows[i].GetDouble("area") * (rows[i].GetDouble("mean") - level);
    check_figures(rows[i], {{"volume_above", rows[i].GetDouble("volume_below") + net}});
  }
}

TEST_CASE("a zone counts parts of cells, and its edge is the base of a cone on a slope") {
  const PlacesJob job;
  Terrain{[](double x, double y) { return cone_height(x, y) + x / 10 + y / 5; }, 400, 0.25}.write(
      job / "a.tif");
  const std::string zones = geojson(
      {{"POLYGON((500002.5 3.25,500097.5 3.25,500097.5 96.5,500002.5 96.5,500002.5 3.25))",
        R"("name": "pile")"},
       {"POLYGON((499998 0,500002.5 9,500007 0,499998 0),(500002 1,500003 1,500002 2.5,500002 1))",
        R"x("name": "=off(1)")x"}});
  job.write("zones.geojson", zones);
  const CPLJSONArray rows = job.results("measure ./a.tif --zones ./zones.geojson");
  check_figures(rows[0], {{"area", 95 * 93.25}, {"coverage", 1}});
  // The triangle, less its hole and its corner off the raster.
  check_figures(rows[1], {{"area", 40.5 - 0.75 - 4}, {"coverage", 35.75 / 39.75}});
  CHECK_THAT(job.table("measure ./a.tif --zones ./zones.geojson"), mentions("\n'=off(1),1,m²,m³,"));

  translated(zones, job / "degrees.gpkg", "-t_srs EPSG:4326");
  for (const std::string more : {" --zones ./degrees.gpkg", ""}) {
    check_figures(job.results("measure ./a.tif --memory 16M --base edge" + more)[0],
                  {{"volume_above", pi * 1600 * 10 / 3}, {"volume_below", 0}}, 1e-4);
  }
}

TEST_CASE("measure has true areas and real units on any CRS") {
  const PlacesJob job;
  const auto three = [](double, double) { return 3; };
  // An eighth of WGS 84's ellipsoid.
  Terrain{three, 90, 1, 4326, 0}.write(job / "degrees.tif");
  check_figures(job.results("measure ./degrees.tif")[0], {{"area", 510'065'621.724e6 / 8}});
  // At 60 degrees north, a metre of Web Mercator is 0.501257 m by 0.500419 m.
  Terrain{three, 10, 1, 3857, 0, 8'399'733}.write(job / "web.tif");
  check_figures(job.results("measure ./web.tif")[0], {{"area", 100 * 0.501257 * 0.500419}}, 1e-4);
  Terrain{three, 9, 1, 2263, 1e6, 2e5, "", 2}.write(job / "feet.tif");
  const CPLJSONObject feet = job.results("measure ./feet.tif")[0];
  check_figures(feet, {{"area", 81}, {"mean", 6}, {"volume_above", 18}});
  CHECK(feet.GetString("volume_unit") == "yd³");
}

TEST_CASE("measure gives a row to each date of a cube, which also serves as a mask or a grid") {
  const PlacesJob job;
  const std::string cube = GENERATE("./rain.nc", "./rain.zarr");
  job.write("rain.csv", "x,y,date,rain\n500000,0,2024-01-31,2\n500000,0,2024-02-01,5\n");
  REQUIRE(job.run("grid ./rain.csv --crs EPSG:32631 --value rain --band-by date --cube --units mm "
                  "--extent 500000,0,500100,100 --cell 10 --device host -o " +
                  cube)
              .status == 0);
  const CPLJSONArray rows = job.results("measure " + cube);
  REQUIRE(rows.Size() == 2);
  CHECK(rows[1].GetString("band") == "2024-02-01");
  check_figures(rows[1], {{"mean", 5}, {"volume_above", 50}});
  const std::string line =
      "grid ./rain.csv --value rain --duplicates mean --overwrite --json -o ./a.tif";
  for (const char* option : {" --like ", " --crs EPSG:32631 --extent "})
    check_figures(summary(job.run(line + option + cube + " --mask " + cube)), {{"area", 1e4}});
}

TEST_CASE("a cone's contours are circles, with every fifth an index, and 3D in a drawing") {
  const PlacesJob job;
  Terrain{cone_height}.write(job / "cone.tif");
  REQUIRE(job.run("contour ./cone.tif --interval 1 --min-area 100 -o ./lines.gpkg").status == 0);
  const auto lines = contours_in(job / "lines.gpkg");
  // The ring at 9 holds only 50 square metres.
  REQUIRE(lines.size() == 8);
  for (const auto& line : lines) {
    const double level = line->GetFieldAsDouble("level");
    CHECK(line->GetFieldAsInteger("index") == (level == 5 ? 1 : 0));
    for (const OGRPoint& at : *line->GetGeometryRef()->toLineString())
      REQUIRE(std::abs(cone_height(at.getX() - 500'000, at.getY()) - level) < 0.01);
  }
  // The line at 1.5 only cuts off a corner of this slope.
  Terrain{[](double x, double y) { return x + y; }}.write(job / "slope.tif");
  REQUIRE(job.run("contour ./slope.tif --levels 1.5,20 --min-area 100 -o ./long.gpkg").status == 0);
  CHECK(contours_in(job / "long.gpkg").size() == 1);
  REQUIRE(job.run("contour ./cone.tif --levels 2.5 -o ./lines.dxf").status == 0);
  CHECK(contours_in(job / "lines.dxf").at(0)->GetGeometryRef()->toLineString()->getZ(0) == 2.5);
}

TEST_CASE("polygons between levels cover the raster, and small patches join their neighbours") {
  const PlacesJob job;
  Terrain{[](double x, double y) { return std::hypot(x - 20, y - 20) < 2 ? 9 : x / 10; }}.write(
      job / "ramp.tif");
  REQUIRE(job.run("contour ./ramp.tif --interval 4 --polygons --min-area 0.01ha -o ./zones.shp")
              .status == 0);
  std::map<double, double> areas;
  for (const auto& zone : contours_in(job / "zones.shp")) {
    CHECK(zone->GetFieldAsDouble("level_max") == zone->GetFieldAsDouble("level") + 4);
    CHECK(areas.emplace(zone->GetFieldAsDouble("level"), zone->GetFieldAsDouble("area")).second);
  }
  // GDAL moves a value that is on a level by 1e-6, which shifts these edges by under 1e-7 m.
  for (const auto& [level, area] : {std::pair(0, 4000), {4, 4000}, {8, 2000}})
    CHECK(std::abs(areas[level] - area) < 1e-5);
}

TEST_CASE("contours are the same where they take several passes to fit in memory") {
  const PlacesJob job;
  // Its 399 lines have 400 vertices each, and 16M has room for about 87,000, or 33,000 in
  // polygons.
  Terrain{ramp_height, 400}.write(job / "ramp.tif");
  const bool has_polygons = GENERATE(false, true);
  REQUIRE(job.run("contour ./ramp.tif --interval 0.1 --memory 16M -o ./a.gpkg" +
                  std::string(has_polygons ? " --polygons" : ""))
              .status == 0);
  std::set<long> columns;
  for (const auto& shape : contours_in(job / "a.gpkg")) {
    OGREnvelope box;
    shape->GetGeometryRef()->getEnvelope(&box);
    const double x = 10 * shape->GetFieldAsDouble("level");
    REQUIRE(columns.insert(std::lround(x)).second);
    REQUIRE(std::abs(box.MinX - 500'000 - x) + std::abs(box.MaxX - box.MinX - has_polygons) < 1e-6);
  }
  CHECK(columns.size() == (has_polygons ? 400 : 399));
}

TEST_CASE("measure and contour replace their own earlier output, and keep other layers") {
  const PlacesJob job;
  Terrain{ramp_height, 20}.write(job / "ramp.tif");
  translated(geojson({{"POINT(1 2)"}}), job / "a.gpkg", "-nln mine");
  for (const std::string step : {"0.5", "1"}) {
    CHECK(job.run("contour ./ramp.tif -o ./a.gpkg --overwrite --interval " + step).status == 0);
    CHECK(job.run("measure ./ramp.tif -o ./a.xlsx --overwrite --levels " + step).status == 0);
  }
  const GDALDatasetUniquePtr file(GDALDataset::Open((job / "a.gpkg").c_str(), GDAL_OF_VECTOR));
  REQUIRE(file->GetLayerCount() == 2);
  CHECK(file->GetLayerByName("a")->GetFeatureCount() == 1);
}

TEST_CASE("every command that wants a raster's values refuses a picture, and one off the map") {
  const PlacesJob job;
  const std::string cells = " 2 2 255\nabcdefghijkl";
  job.write("photo.ppm", "P6" + cells);
  job.write("photo.wld", "1\n0\n0\n-1\n0\n1\n");
  job.write("loose.pgm", "P5" + cells);
  const std::string line = GENERATE("measure ", "contour --interval 1 -o ./a.gpkg ",
                                    "grid ./in.csv -o ./a.tif --covariate ");
  job.check_refused(line + "./photo.ppm", 1, "is a picture");
  job.check_refused(line + "./loose.pgm", 1, "no position on the map");
}

TEST_CASE("measure and contour refuse a wrong input, and replace no input") {
  const PlacesJob job;
  Terrain{ramp_height}.write(job / "ramp.tif");
  Terrain{.height = ramp_height, .south = 900}.write(job / "far.tif");
  job.write("far.geojson", geojson({{"POLYGON((0 0,1 0,1 1,0 0))"}}));
  job.check_refused("measure ./far.geojson", 1, "can't be read as a raster");
  job.check_refused("measure ./ramp.tif --zones ./far.geojson", 1, "no zone");
  job.check_refused("measure ./ramp.tif --base ./far.tif", 1, "has no value where");
  job.check_refused("measure ./ramp.tif -o ./in.csv", 1, "--overwrite");
  job.check_refused("measure ./ramp.tif --levels 1e-6", 2, "larger step");
  job.check_refused("contour ./ramp.tif --levels 50 -o ./a.gpkg", 1, "no level crosses");
  job.check_refused("contour ./ramp.tif --interval 1 -o ./ramp.tif --overwrite", 2, "input");
  std::filesystem::resize_file(job / "ramp.tif", 40'000);
  job.check_refused("contour ./ramp.tif --interval 1 -o ./a.gpkg", 1, "ramp.tif");
}

}  // namespace idwgrid::test
