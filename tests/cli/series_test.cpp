#include <gdal_priv.h>

#include <cmath>
#include <filesystem>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "cli/places_job.hpp"

namespace idwgrid::test {
namespace {

using CubeNumbers = std::vector<double>;

std::shared_ptr<GDALMDArray> cube_array(const std::string& file, const std::string& name) {
  GDALAllRegister();
  const GDALDatasetUniquePtr dataset(GDALDataset::Open(file.c_str(), GDAL_OF_MULTIDIM_RASTER));
  REQUIRE(dataset);
  auto array = dataset->GetRootGroup()->OpenMDArray(name);
  REQUIRE(array);
  return array;
}

CubeNumbers cube_numbers(const std::string& file, const std::string& name) {
  const auto array = cube_array(file, name);
  std::vector<std::size_t> counts;
  for (const auto& dimension : array->GetDimensions()) counts.push_back(dimension->GetSize());
  const std::vector<GUInt64> start(counts.size());
  CubeNumbers numbers(array->GetTotalElementsCount());
  REQUIRE(array->Read(start.data(), counts.data(), nullptr, nullptr,
                      GDALExtendedDataType::Create(GDT_Float64), numbers.data()));
  return numbers;
}

/// One station, whose readings count up from 1.
std::string readings_on(const Words& dates) {
  std::string table = "x,y,day,rain\n";
  int reading = 0;
  for (const std::string& date : dates)
    table += "0,0,\"" + date + "\"," + std::to_string(++reading) + "\n";
  return table;
}

const std::string two_stations =
    "x,y,day,rain,snow\n0,0,2024-01-04,5,50\n0,0,2024-01-01,1,10\n2,0,2024-01-01,2,20\n"
    "2,0,2024-01-02,4,40\n";

}  // namespace

TEST_CASE("a cube has a named variable over real dates, with its units and CRS") {
  const PlacesJob job;
  job.write("in.csv", two_stations);
  for (const std::string name : {"out.nc", "out.zarr"}) {
    CAPTURE(name);
    const std::string line =
        "grid ./in.csv --band-by day --cube --units mm --crs EPSG:28992 --json "
        "--extent=-1,-1,3,1 --cell 2 --device host --value rain -o ./" +
        name;
    const CPLJSONObject json = summary(job.run(line));
    CHECK(json.GetInteger("cube/steps") == 3);
    CHECK(json.GetInteger("cube/gaps") == 1);
    const std::string file = job / name;
    CHECK(cube_numbers(file, "rain") == CubeNumbers{1, 2, 4, 4, 5, 5});
    CHECK(cube_numbers(file, "time") == CubeNumbers{19723, 19724, 19726});
    CHECK(cube_numbers(file, "x") == CubeNumbers{0, 2});
    CHECK(cube_array(file, "time")->GetUnit() == "days since 1970-01-01 00:00:00");
    CHECK(cube_array(file, "rain")->GetDimensions()[0]->GetName() == "time");
    CHECK(cube_array(file, "rain")->GetUnit() == "mm");
    const auto system = cube_array(file, "rain")->GetSpatialRef();
    REQUIRE(system);
    CHECK_THAT(system->GetName(), mentions("RD New"));

    CHECK_THAT(job.run(line).err, mentions("already exists"));
    std::ignore = summary(job.run(line + " --value snow --stats count,max --overwrite"));
    CHECK(cube_numbers(file, "snow") == CubeNumbers{10, 20, 40, 40, 50, 50});
    CHECK(cube_numbers(file, "snow_count") == CubeNumbers{2, 2, 1, 1, 1, 1});
    CHECK(cube_numbers(file, "rain_max") == CubeNumbers{2, 2, 4, 4, 5, 5});
  }
}

TEST_CASE("a Zarr cube's CRS is a coordinate without dimensions, as rioxarray needs") {
  const PlacesJob job;
  std::ignore = summary(job.run(
      "grid ./in.csv --cube --crs EPSG:28992 --device host --json -o ./out.zarr" + one_cell));
  CHECK(cube_array(job / "out.zarr", "crs")->GetDimensionCount() == 0);
  for (const std::string file : {".zmetadata", "crs/.zattrs"}) {
    std::string text = contents(job / ("out.zarr/" + file));
    std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
    CHECK_THAT(text, mentions(R"("_ARRAY_DIMENSIONS":[])"));
  }
  CHECK_THAT(contents(job / "out.zarr/z/.zattrs"), mentions(R"("coordinates":"crs")"));
  CHECK_THAT(contents(job / "out.zarr/.zattrs"), mentions(job.run("--version").out.substr(0, 13)));
}

TEST_CASE("a cube's labels have a fixed size, as CDO needs, and rotated axes are no latitudes") {
  const PlacesJob job;
  job.write("in.csv", readings_on({"spring", "été"}));
  const std::string name = GENERATE("out.nc", "out.zarr");
  std::ignore = summary(job.run(
      "grid ./in.csv --band-by day --cube --device host --json" + one_cell + " -o ./" + name,
      {"--crs", "+proj=ob_tran +o_proj=longlat +o_lat_p=40 +o_lon_p=0 +lon_0=10 +R=6371229"}));
  if (name == "out.nc") CHECK_THAT(contents(job / name), mentions("day_length"));
  const auto latitude = cube_array(job / name, "rlat");
  CHECK(std::string(latitude->GetAttribute("standard_name")->ReadAsString()) == "grid_latitude");
  CHECK(latitude->GetUnit() == "degrees");
}

TEST_CASE("a cube of several blocks has the cells of the plain raster, in the order of time") {
  const PlacesJob job;
  job.write("in.csv", "x,y,t_2024-03,t_2024-01\n0,0,10,70\n9,1,20,\n3,8,40,30\n");
  const std::string line =
      "grid ./in.csv --value t_* --size 300,270 --device host --type Int16 --json -o ./";
  std::ignore = summary(job.run(line + "out.tif"));
  const RasterFile plain(job / "out.tif");
  CubeNumbers expected = plain.cells(2);
  for (const double cell : plain.cells(1)) expected.push_back(cell);
  for (const std::string name : {"out.nc", "out.zarr"}) {
    CHECK(summary(job.run(line + name + " --cube")).GetString("cube/step") == "2 months");
    CHECK((cube_numbers(job / name, "t") == expected));
  }
}

TEST_CASE("a cube's steps are the dates as they are written, or else the entries") {
  const PlacesJob job;
  const std::vector<std::tuple<Words, std::string, CubeNumbers, int>> cases{
      {{"12/1/1970", "13/1/1970"}, "time", {11, 12}, 0},
      {{"1/13/1970", "2/1/1970"}, "time", {12, 31}, 0},
      {{"2 Jan 1970", "Feb 1, 1970", "19700202"}, "time", {1, 31, 32}, 29},
      {{"1970-01-31", "1970-02-28", "1970-04-30"}, "time", {30, 58, 119}, 1},
      {{"1970-01-01T03:00+02:00", "1970-01-01 02:00:00.0Z"}, "time", {3600, 7200}, 0},
      {{"1970-01-01 12:30 AM", "1970-01-01 12:30 PM"}, "time", {1800, 45000}, 0},
      {{"1999", "2005.5"}, "day", {1999, 2005.5}, -1}};
  for (const auto& [dates, axis, steps, gaps] : cases) {
    CAPTURE(dates);
    job.write("in.csv", readings_on(dates));
    const CPLJSONObject json = summary(
        job.run("grid ./in.csv --band-by day --cube -o ./out.nc --overwrite --device host --json" +
                one_cell));
    CHECK(cube_numbers(job / "out.nc", axis) == steps);
    CHECK(json.GetInteger("cube/gaps", -1) == gaps);
  }
}

TEST_CASE("a cube guesses no date, and replaces no folder but a Zarr store") {
  const PlacesJob job;
  const std::string line =
      "grid ./in.csv --band-by day --cube --overwrite" + one_cell + " -o ./out.";
  const std::vector<std::pair<Words, std::string>> cases{
      {{"1/2/2024", "1/3/2024"}, "its day or its month first"},
      {{"2023-02-28", "2023-02-29"}, "\"2023-02-29\" is no date"},
      {{"2024-01-02", "2024/1/2"}, "are the same time"},
      {{"2024-01-02T01:00Z", "2024-01-02T02:00"}, "no time zone"}};
  for (const auto& [dates, cause] : cases) {
    job.write("in.csv", readings_on(dates));
    job.check_refused(line + "nc", 1, cause);
  }
  job.check_refused(line + "tif", 2, "netCDF or Zarr");
  job.check_refused(line + "nc --co FORMAT=NC2", 2, "FORMAT=NC2");
  job.check_refused("grid ./in.csv --units mm -o ./out.nc", 2, "--units needs --cube");
  std::filesystem::create_directory(job / "out.zarr");
  CHECK_THAT(job.run(line + "zarr").err, mentions("is not a file"));
  job.write("out.zarr/.zgroup", "{}");
  job.write("out.zarr/in.csv", two_stations);
  CHECK_THAT(job.run("grid ./out.zarr/in.csv --cube --overwrite -o ./out.zarr").err,
             mentions("would be lost"));
}

TEST_CASE("validate pools a series into one table, and keeps those of different quantities") {
  const PlacesJob job;
  const std::string rows = "\n0,0,10,1\n1,0,20,\n3,0,40,4\n";
  const std::string line = "validate ./in.csv --value 3..4 --neighbors 1";
  job.write("in.csv", "x,y,2024-01-01,2024-01-02" + rows);
  // The residuals are -10, 10 and 20, and then -3 and 3.
  const CPLJSONObject pooled = summary(job.run(line + " --json")).GetArray("pooled")[0];
  CHECK(pooled.GetInteger("n") == 5);
  check_columns_agree({pooled.GetDouble("rmse"), pooled.GetDouble("mae"), pooled.GetDouble("bias")},
                      {std::sqrt(618.0 / 5), 46.0 / 5, 4});
  CHECK_THAT(job.run(line).out, mentions("pooled over 2 bands") && !mentions("2024-01-02, "));
  job.write("in.csv", "x,y,zinc,lead" + rows);
  CHECK_THAT(job.run(line).out, mentions("zinc, ") && mentions("lead, ") && !mentions("pooled"));
}

TEST_CASE("the pooled power has the least RMSE over all the bands") {
  const PlacesJob job;
  job.write("in.csv", "x,y,a,b\n0,0,1,5\n1,0,2,1\n3,0,4,6\n4,1,6,\n7,0,8,2\n8,2,9,4\n");
  const std::string line = "validate ./in.csv --value 3..4 --device host --json --power ";
  const auto best = [&](const std::string& powers) {
    return summary(job.run(line + powers)).GetArray("pooled")[0].GetDouble("power");
  };
  const double power = best("pooled");
  CHECK(best("0,1,2,4,16," + std::to_string(power - 0.05) + ',' + std::to_string(power + 0.05) +
             ",pooled") == power);
  const CPLJSONObject gridded = summary(job.run(
      "grid ./in.csv --value 3..4 --device host --json --power pooled -o ./out.tif" + one_cell));
  CHECK(gridded.GetDouble("model/power") == power);
}

}  // namespace idwgrid::test
