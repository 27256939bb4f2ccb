// Thinning, covariates and transforms, from files to files.
#include <algorithm>
#include <cmath>

#include "cli/places_job.hpp"

namespace idwgrid::test {
namespace {

/// Heights of 10 * x at the centres of four cells of 1 from the origin, but none at the last.
const std::string small_dem =
    "ncols 4\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9999\n5 15 25 -9999\n";
/// t is 30 - h / 2, and u is h. The last point lacks h, and the raster has none there.
const std::string stations =
    "x,y,h,t,u\n0.5,0.5,2,29,2\n1.5,0.5,18,21,\n2.5,0.5,20,20,20\n1,0.5,8,26,8\n3.5,0.5,,0,0\n";
const std::string on_the_host = " --device host --tolerance 0 ";

std::string metadata_item(const RasterFile& file, const char* key) {
  const char* item = file.dataset().GetMetadataItem(key);
  return item == nullptr ? "" : item;
}

}  // namespace

TEST_CASE("a covariate gives each band its own gradient, and cells without it no value") {
  const GridJob job(stations);
  const std::string dem = job.folder().write("dem.asc", small_dem);
  const CPLJSONObject json =
      summary(job.run("--value t --value u --stats max --verify 4 --json --like " + dem +
                      " --covariate h=" + dem + on_the_host));
  CHECK(json.GetInteger("points") == 4);
  CHECK(json.GetInteger("skipped") == 1);
  CHECK(json.GetString("model/covariate") == "h=dem.asc");
  check_columns_agree(
      {json.GetArray("gradients")[0].ToDouble(), json.GetArray("gradients")[1].ToDouble()},
      {-0.5, 1});
  const RasterFile file(job.output());
  const std::vector<double> t = file.cells(1);
  check_columns_agree({t[0], t[1], t[2], file.cells(2)[1]}, {27.5, 22.5, 17.5, 15});
  CHECK(std::isnan(t[3]));
  CHECK(file.cells(3) == std::vector<double>(4, 29));
  CHECK(metadata_item(file, "IDW_COVARIATE") == "h=dem.asc");
  CHECK(std::abs(std::stod(metadata_item(file, "IDW_GRADIENT")) + 0.5) < 1e-9);

  CHECK_THAT(job.run("--value t --overwrite --extent 9,9,11,11 --covariate " + dem).err,
             mentions("The raster of --covariate"));
  CHECK(
      Process(
          joined({idwgrid_program()},
                 words_in(
                     job.folder(),
                     "grid ./points.csv --value t -o ./dem.asc --overwrite --covariate ./dem.asc")))
          .wait()
          .status == 2);
  CHECK(contents(dem) == small_dem);
}

TEST_CASE("a gradient from stations at nearly one height isn't carried up a mountain") {
  const PlacesJob job;
  // A metre up is two degrees colder, and the last cell is a thousand metres higher.
  job.write("valley.csv", "x,y,h,t\n0.5,0.5,500,9\n1.5,0.5,501,7\n2.5,0.5,502,5\n");
  const std::string header = "ncols 4\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n";
  job.write("dem.asc", header + "500 501 502 1502\n");
  job.write("summit.csv", "x,y\n3.5,0.5\n");
  const std::string points = " ./valley.csv --value t --covariate h=" + (job / "dem.asc");
  const std::string grid = "grid" + points + " --like ./dem.asc --overwrite -o ./t.tif";
  job.check_refused(grid, 1, "the gradient of -2");
  job.check_refused(grid + " --transform log", 1, "--gradient");
  job.check_refused("predict" + points + " --at ./summit.csv -o ./t.csv", 1, "--gradient");

  const auto cells = [&](const std::string& more) {
    REQUIRE(job.run(grid + more).status == 0);
    return RasterFile(job / "t.tif").cells(1);
  };
  CHECK(cells(" --gradient=-2") == std::vector<double>{9, 7, 5, -1995});
  job.write("floor.asc", header + "NODATA_value 0\n1 1 1 0\n");
  CHECK(std::isnan(cells(" --mask ./floor.asc")[3]));
  // Nine times the readings' range beyond them is still allowed.
  job.write("dem.asc", header + "500 501 502 520\n");
  CHECK(std::abs(cells("")[3] + 31) < 1e-3);

  // The two wet gauges give a gradient of 2, but the mountain's side of the map is dry.
  job.write("dem.asc", header + "500 501 502 1502\n");
  job.write("rain.csv", "x,y,h,t\n0.5,0.5,500,1\n1.5,0.5,501,3\n2.5,0.5,502,0\n");
  REQUIRE(job.run("grid ./rain.csv --value t --transform rain --like ./dem.asc -o ./rain.tif "
                  "--covariate ./dem.asc")
              .status == 0);
  CHECK(RasterFile(job / "rain.tif").cells(1) == std::vector<double>{1, 3, 0, 0});

  // Validation reports the wild error, since that is what it is for.
  job.write("all.csv", contents(job / "valley.csv") + "3.5,0.5,1502,4\n");
  CHECK_THAT(job.run("validate ./all.csv --value t --covariate h").out, mentions("999"));
}

TEST_CASE("a covariate's raster may be in another CRS") {
  // The value is the longitude in thousandths, and the cell lies on the meridian of 3 degrees east.
  const GridJob job("x,y,h,z\n400000,5000000,0,7\n");
  job.folder().write("dem.asc",
                     "ncols 2\nnrows 1\nxllcorner -4\nyllcorner 40\ncellsize 8\n0 8000\n");
  const std::string raster = job.folder().write(
      "dem.vrt",
      "<VRTDataset rasterXSize='2' "
      "rasterYSize='1'><SRS>EPSG:4326</SRS><GeoTransform>-4,8,0,48,0,-8</GeoTransform>"
      "<VRTRasterBand dataType='Int32' band='1'><Scale>0.5</Scale><SimpleSource><SourceFilename "
      "relativeToVRT='1'>dem.asc"
      "</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>");
  check_columns_agree(
      job.raster("--value z --crs EPSG:32631 --extent 499999,4999999,500001,5000001 --cell 2 "
                 "--gradient 2 --covariate h=" +
                 raster)
          .cells(),
      {3007});
}

TEST_CASE("predict and validate take the covariate from the raster or the column") {
  const PlacesJob job;
  job.write("stations.csv", stations);
  job.write("dem.asc", small_dem);
  job.write("wells.csv", "x,y,t\n2,0.5,21\n9,9,0\n");
  job.write("checks.csv", "x,y,h,t\n2,0.5,4,27\n9,9,,0\n");
  const std::string column_and_raster = " --covariate h=" + job / "dem.asc";
  CHECK(
      job.table("predict ./stations.csv --value t --at ./wells.csv --neighbors 1 --gradient -0.5" +
                column_and_raster + on_the_host) == "x,y,t,t_predicted\n2,0.5,21,20\n9,9,0,\n");
  const std::string line = "validate ./stations.csv --value t" + on_the_host;
  const CPLJSONObject own = job.results(line + "--covariate h")[0];
  CHECK(own.GetInteger("n") == 4);
  CHECK(own.GetDouble("rmse") < 1e-9);
  check_columns_agree(
      {own.GetDouble("gradient"),
       job.results(line + "--against ./checks.csv" + column_and_raster)[0].GetDouble("bias"),
       job.results(line + "--against ./wells.csv" + column_and_raster)[0].GetDouble("bias")},
      {-0.5, -1, 1});
  CHECK(job.run(line + "--against ./wells.csv --covariate h").status == 1);
}

TEST_CASE("transforms give the geometric mean, and the mean direction") {
  check_cell("-1,0,1\n1,0,100\n", "--transform log" + one_cell, 10, 1);
  check_cell("-1,0,350\n1,0,10\n", "--transform bearing" + one_cell, 0, 0);
  check_cell("-1,0,-100\n1,0,640\n", "--transform bearing" + one_cell, 270, 1);
  // Neither a float nor a whole number may round up to 360.
  check_cell("-1,0,359.99999\n", "--transform bearing --tolerance 0" + one_cell, 0, 0);
  check_cell("-1,0,359.7\n", "--transform bearing --type Int16" + one_cell, 0, 0);
  const std::vector<double> cells =
      GridJob("-1,0,90\n1,0,270\n")
          .raster("--transform bearing --extent=-1.5,-1,1.5,1 --size 3,1")
          .cells();
  CHECK((cells[0] == 90 && std::isnan(cells[1]) && cells[2] == 270));
}

TEST_CASE("thinning keeps the points' extent, and says what it left") {
  const GridJob job("0,0,1\n1,1,90\n8,2,2\n19,9,5\n");
  const CPLJSONObject json = summary(job.run("--thin 10 --cell 1 --neighbors 1 --json"));
  CHECK(json.GetInteger("points") == 4);
  CHECK(json.GetInteger("thinned") == 2);
  const RasterFile file(job.output());
  CHECK(file.grid().columns() == 19);
  CHECK(file.cells().front() == 2);
  CHECK(metadata_item(file, "IDW_THIN") == "10");
}

TEST_CASE(
    "validate leaves out whole tracks, compares thinning, and scores bearings the short way") {
  const PlacesJob job;
  job.write("tracks.csv", "x,y,z,ship\n0,0,350,Ada\n1,0,352,Ada\n5,0,10,Bea\n6,0,14,Bea\n");
  const std::string line = "validate ./tracks.csv --value z --neighbors 1 ";
  check_columns_agree(
      {job.results(line + "--folds-by ship --transform bearing")[0].GetDouble("mae")},
      {(20 + 18 + 18 + 22) / 4.0});
  const CPLJSONArray results = job.results(line + "--folds-by ship --thin none,4");
  CHECK(results[0].GetDouble("thin") == 4);
  check_columns_agree({results[0].GetDouble("mae"), results[1].GetDouble("mae")}, {339, 340.5});
  CHECK_THAT(job.run(line + "--thin none,4 --fit mean,plane").out,
             mentions(" fit ") && mentions(" thin ") && mentions(" none ") && mentions(" plane "));

  job.write(
      "contours.geojson",
      R"({"type": "FeatureCollection", "crs": {"type": "name", "properties": {"name": "EPSG:28992"}}, "features": [
    {"type": "Feature", "properties": {"z": 10}, "geometry": {"type": "LineString", "coordinates": [[0, 0], [1, 0], [2, 0]]}},
    {"type": "Feature", "properties": {"z": 30}, "geometry": {"type": "LineString", "coordinates": [[0, 9], [1, 9]]}}]})");
  check_columns_agree(
      {job.results("validate ./contours.geojson --value z --folds-by feature")[0].GetDouble(
          "rmse")},
      {20});
}

TEST_CASE("steps that make no sense are refused by name") {
  check_refusal("1,2,3\n4,5,0\n", "--transform log", 1, "is 0 at (4, 5)");
  for (const auto& [options, cause] : std::vector<std::pair<std::string, std::string>>{
           {"--gradient 1", "--gradient needs --covariate"},
           {"--thin 0", "--thin takes a length above 0"},
           {"--thin 4000 --crs EPSG:4326", "4000m"},
           {"--thin 5 --line-spacing 5", "--thin doesn't go with --line-spacing"},
           {"--covariate a.tif --fixed b.shp=1", "--covariate doesn't go with --fixed"},
           {"--transform log --breaklines b.shp", "--transform log doesn't go with --breaklines"},
           {"--transform bearing --covariate a.tif", "bearing doesn't go with --covariate"},
           {"--transform bearing --stats max", "bearing doesn't go with --stats max"},
           {"--transform bearing --duplicates mean", "bearing doesn't go with --duplicates"}}) {
    check_refusal("1,2,3\n", options, 2, cause);
  }
}

TEST_CASE("thinning mends ship tracks, and heights mend mountain temperatures", "[.data]") {
  const PlacesJob job;
  const auto rmse = [&](const std::string& file, const std::string& options) {
    return job.results("validate " + data_file(file).string() + " " + options)[0].GetDouble("rmse");
  };
  CHECK(rmse("surfaces/baja_fit.csv", "--thin 4000 --neighbors 16 --against " +
                                          data_file("surfaces/baja_test.csv").string()) <= 255);
  CHECK(rmse("tables/colorado_spring.csv", "--value tmax --neighbors 12 --covariate elev") <= 0.76);
}

TEST_CASE("rain is 0 where the wet gauges have under half of the weight") {
  const PlacesJob job;
  job.write("rain.csv", "x,y,z\n0,0,0\n4,0,10\n6,0,30\n");
  job.write("at.csv", "x,y\n1,0\n3,0\n");
  const std::string line = "predict ./rain.csv --at ./at.csv --transform rain" + on_the_host;
  // At 3 the weights are 1/9, 1 and 1/9, and the wet ones give (10 + 30 / 9) / (1 + 1 / 9).
  check_columns_agree(csv_column(job.table(line), 2), {0, 12});
  // The dry gauge counts towards a limit that the wet ones alone would miss.
  check_columns_agree(csv_column(job.table(line + "--min-points 3"), 2), {0, 12});

  job.write("rain.csv", "x,y,z\n0,0,0\n4,0,10\n6,0,30\n9,0,-1\n");
  job.check_refused(line + "-o ./new.csv", 1, "--missing=-1");
  check_columns_agree(csv_column(job.table(line + "--missing=-1"), 2), {0, 12});
}

TEST_CASE("a covariate takes no value below 0 where several readings are 0, unless asked to") {
  const PlacesJob job;
  job.write("dem.asc", small_dem);
  job.write("at.csv", "x,y\n0.5,0.5\n");
  const std::string line =
      "predict ./wet.csv --at ./at.csv --value z --covariate ./dem.asc --gradient 1 --power 0" +
      on_the_host;
  const auto value_with = [&](const std::string& more) {
    return csv_column(job.table(line + more), 2);
  };
  // The readings' mean is 1 at a mean height of 20, and the place's height is 5.
  job.write("wet.csv", "x,y,z\n1.5,0.5,0\n2,0.5,0\n2.5,0.5,3\n");
  check_columns_agree(value_with(""), {0});
  check_columns_agree(value_with("--clamp none"), {-14});
  check_columns_agree(value_with("--clamp=-5,inf"), {-5});
  check_columns_agree(value_with("--clamp=-50,-20"), {-20});
  job.check_refused(line + "--clamp 3,1 -o ./new.csv", 2, "the lower one first");

  job.write("wet.csv", "x,y,z\n1.5,0.5,0\n2,0.5,1\n2.5,0.5,2\n");
  check_columns_agree(value_with(""), {-14});
}

TEST_CASE("a code in the covariate's column is left out like one among the values") {
  const GridJob job(stations + "2,0.5,-9999,20,20\n");
  const std::string dem = job.folder().write("dem.asc", small_dem);
  const CPLJSONObject json =
      summary(job.run("--value t --json --like " + dem + " --covariate h=" + dem + on_the_host));
  CHECK(json.GetInteger("points") == 4);
  check_columns_agree({json.GetArray("gradients")[0].ToDouble()}, {-0.5});
}

TEST_CASE("Colorado's precipitation has a floor at 0, with the terrain as covariate", "[.data]") {
  const PlacesJob job;
  const auto least = [&](const std::string& more) {
    const std::string dem = data_file("surfaces/colorado_dem.tif").string();
    REQUIRE(job.run("grid --value ppt --device host --overwrite -o ./out.tif" + more,
                    {data_file("tables/colorado_1994_02.csv").string(), "--like", dem,
                     "--covariate", "elev=" + dem})
                .status == 0);
    return std::ranges::min(RasterFile(job / "out.tif").cells(1));
  };
  CHECK(least("") == 0);
  CHECK(least(" --clamp none") < -10);
}

}  // namespace idwgrid::test
