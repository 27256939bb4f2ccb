// Selections, statistics and gaps. Each limit and shape of area is another kernel to compile, so
// the cases on a device keep to two: the 2 nearest, and a radius.
#include <cmath>
#include <map>

#include "catch.hpp"
#include "cli/command.hpp"

namespace idwgrid::test {
namespace {

std::string each_selecting_engine() {
  return GENERATE(from_range(selecting_engines()));
}

std::string each_host_engine() {
  return GENERATE("--method reference", "--device host");
}

/// A name and the one cell's value for each band.
void check_bands(const RasterFile& file, const std::vector<std::pair<std::string, double>>& bands) {
  REQUIRE(file.dataset().GetRasterCount() == static_cast<int>(bands.size()));
  int number = 0;
  for (const auto& [name, value] : bands) {
    CAPTURE(name);
    CHECK(file.band(++number).GetDescription() == name);
    CHECK(std::abs(file.cells(number).at(0) - value) <= 1e-5 * value);
  }
}

}  // namespace

TEST_CASE("a limit keeps the nearest points, not the first") {
  const std::string table = "10,0,100\n0,10,100\n-10,0,100\n1,0,1\n-1,0,3\n";
  check_cell(table, each_selecting_engine() + one_cell + " --neighbors 2", 2, 99);
}

TEST_CASE("--neighbors all uses every point") {
  check_cell("1,0,10\n-2,0,40\n",
             std::string("--method direct --device host --neighbors all") + one_cell, 16, 30);
}

TEST_CASE("a radius is a distance, not its square, and includes its boundary") {
  const std::string options = each_selecting_engine() + one_cell + " --radius 2";
  check_cell("1.5,0,10\n-2.5,0,90\n", options, 10, 80);
  check_cell("1,0,10\n-2,0,40\n", options, 16, 30);
}

TEST_CASE("copies use up the limit unless they are merged") {
  const std::string options = each_selecting_engine() + one_cell + " --neighbors 2";
  const std::string table = "1,0,10\n1,0,10\n-2,0,40\n";
  check_cell(table, options, 10, 30);
  check_cell(table, options + " --duplicates mean", 16, 30);
}

TEST_CASE("each rule for duplicates gives its value, and the summary counts them") {
  const std::string table = "1,0,1\n1,0,9\n1,0,2\n";
  const std::string options = std::string(one_cell) + " --device host --overwrite --duplicates ";
  const std::map<std::string, double> values{{"mean", 4}, {"median", 2}, {"min", 1}, {"max", 9}};
  for (const auto& [rule, value] : values) check_cell(table, options + rule, value, 0);

  const GridJob job(table);
  const Outcome outcome = job.run(options + "max --json");
  CHECK_THAT(outcome.err, mentions("1 point, after merging 2 more"));
  CHECK(summary(outcome).GetInteger("merged") == 2);
  CHECK(summary(job.run(options + "keep --json")).GetInteger("points") == 3);
}

TEST_CASE("a cell with no point in reach is tagged nodata, not 0") {
  const std::string engine = each_selecting_engine();
  CAPTURE(engine);
  const GridJob job("5,0,7\n");
  const RasterFile file = job.raster(engine + " --radius 2 --extent=-2.5,-2.5,7.5,2.5 --cell 5");
  CHECK(std::isnan(file.band().GetNoDataValue()));
  CHECK(std::isnan(file.cells().at(0)));
  CHECK(file.cells().at(1) == 7);
}

TEST_CASE("an extent that misses the data is an error that gives both extents") {
  check_refusal("500000,5000000,1\n",
                each_selecting_engine() + " --radius 10 --extent 0,0,1,1 --cell 1", 1,
                "the grid covers 0,0,1,1 and the points 500000,5000000,500000,5000000");
}

TEST_CASE("an empty raster names its likely cause, and statistics don't fill it") {
  const auto check = [](const std::string& options, const std::string& cause) {
    check_refusal("3,0,1\n-4,0,2\n", options + one_cell + " --device host --stats count", 1, cause);
  };
  check("--radius 2", "Try a larger --radius.");
  check("--ellipse 5,1,90", "Try a larger --ellipse.");
  check("--radius 3 --min-points 2", "Try a larger --radius or a smaller --min-points.");
  check("--min-points 3", "it is 3, and the number of points is 2");
  check("--max-gap 2", "Try a larger --max-gap.");
  check_refusal("9,9,1\n", std::string("--device host --radius 2") + one_cell, 1,
                "They don't overlap");
}

TEST_CASE("an ellipse turns counter-clockwise from east") {
  const std::string options = each_host_engine() + one_cell;
  check_cell("2,2,10\n2,-2,20\n", options + " --ellipse 3,1,45", 10, 10);
  check_cell("2,2,10\n2,-2,20\n", options + " --ellipse 3,1,-45", 20, 10);
}

TEST_CASE("sectors keep a dense side from drowning the other") {
  const std::string options = each_host_engine() + one_cell + " --sectors 2";
  const std::string table = "0,1,10\n0,1.5,10\n0,-2,40\n";
  check_cell(table, options + " --per-sector 1", 16, 30);
  check_cell(table, options + " --neighbors 2", 16, 30);
}

TEST_CASE("statistics are named bands about the selected points") {
  const std::string engine = each_selecting_engine();
  CAPTURE(engine);
  const GridJob job("x,y,z\n1,0,10\n-2,0,40\n9,9,25\n");
  check_bands(
      job.raster(engine + one_cell +
                 " --neighbors 2 --verify 1 --stats stddev,count,nearest,mean-distance,min,max"),
      {{"z", 16},
       {"stddev", 15},
       {"count", 2},
       {"nearest", 1},
       {"mean-distance", 1.5},
       {"min", 10},
       {"max", 40}});
}

TEST_CASE("each value band has statistics of its own, after all the values") {
  const GridJob job("x,y,a,b\n1,0,10,NA\n-2,0,40,5\n");
  check_bands(
      job.raster(each_host_engine() + one_cell +
                 " --value a --value b --stats count,nearest --verify 1"),
      {{"a", 16}, {"b", 5}, {"a_count", 2}, {"a_nearest", 1}, {"b_count", 1}, {"b_nearest", 2}});
}

TEST_CASE("--max-gap blanks the far cells and changes no other") {
  const std::string engine = GENERATE(from_range(every_engine()), "--neighbors 2 --device cpu");
  CAPTURE(engine);
  const GridJob job("0.5,0.5,10\n7.5,0.5,20\n");
  const std::string options = engine + " --extent 0,0,8,1 --cell 1 --overwrite --nodata=-1";
  std::vector<double> expected = job.raster(options).cells();
  expected.at(3) = expected.at(4) = -1;
  CHECK(job.raster(options + " --max-gap 2 --verify 8").cells() == expected);
}

TEST_CASE("a named device or method refuses by name what it can't do") {
  const std::string table = scattered_table(100);
  check_refusal(table, "--size 4,4 --device cpu --sectors 4 --per-sector 20", 1, "--sectors");
  check_refusal(table, "--size 4,4 --device cpu --neighbors 65", 1, "--neighbors above 64");
  check_refusal(table, "--size 4,4 --device host --method tree --radius 9", 2, "takes no --radius");
}

TEST_CASE("auto takes the host for what devices can't do") {
  const std::string options = GENERATE("--sectors 4 --per-sector 2", "--neighbors 65");
  const CPLJSONObject json =
      summary(GridJob(scattered_table(100)).run(options + " --size 20,20 --verify 400 --json"));
  CHECK(json.GetString("method") == "neighbors");
  CHECK(json.GetString("device") == "host");
}

TEST_CASE("the metadata and the summary carry the whole model") {
  const GridJob job(scattered_table(100));
  const Outcome outcome = job.run(
      "--size 4,4 --json --power 3 --smoothing 0.1 --neighbors 6 --ellipse 400,300.5,30 "
      "--min-points 2 --sectors 4 --per-sector 3 --max-gap 250 --stats count,min");
  CHECK_THAT(outcome.err,
             mentions("model: power 3; neighbors 6; smoothing 0.1; ellipse 400,300.5,30; "
                      "min-points 2; sectors 4; per-sector 3; max-gap 250; stats count,min\n"));

  const CPLJSONObject model = summary(outcome).GetObj("model");
  const std::map<std::string, double> numbers{
      {"power", 3},   {"smoothing", 0.1}, {"neighbors", 6}, {"min_points", 2},
      {"sectors", 4}, {"per_sector", 3},  {"max_gap", 250}};
  for (const auto& [key, number] : numbers) CHECK(model.GetDouble(key) == number);
  CHECK(model.GetArray("ellipse")[1].ToDouble() == 300.5);
  CHECK(model.GetArray("stats")[1].ToString() == "min");

  const RasterFile file(job.output());
  const std::map<std::string, std::string> items{
      {"IDW_NEIGHBORS", "6"},     {"IDW_ELLIPSE", "400,300.5,30"}, {"IDW_MIN_POINTS", "2"},
      {"IDW_SECTORS", "4"},       {"IDW_PER_SECTOR", "3"},         {"IDW_MAX_GAP", "250"},
      {"IDW_STATS", "count,min"}, {"IDW_RADIUS", "absent"}};
  for (const auto& [key, value] : items) {
    CHECK(CSLFetchNameValueDef(file.dataset().GetMetadata(), key.c_str(), "absent") == value);
  }
}

}  // namespace idwgrid::test
