// Zinc along the Meuse, against R's gstat.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>

#include "catch.hpp"
#include "cli/command.hpp"
#include "harness/meuse.hpp"

namespace idwgrid::test {
namespace {

constexpr double zinc_range = 1839 - 113;

/// As a share of the range, over the 3,103 cells of gstat's `result`. Where gstat has no value the
/// cell must have none, and where its last neighbour is tied, either is right.
double worst_error(const std::string& options, const std::string& power,
                   const std::string& result = "global") {
  const GridJob job(meuse_table());
  const std::vector<double> cells =
      job.raster(options + " --value zinc --extent 178440,329600,181560,333760 --cell 40 --power " +
                 power)
          .cells();

  std::ifstream results(data_file("gstat/meuse_zinc_idp" + power + "_" + result + ".csv"));
  std::string line;
  std::getline(results, line);
  std::size_t rows = 0;
  double worst = 0;
  for (; std::getline(results, line); ++rows) {
    std::ranges::replace(line, ',', ' ');
    const Words fields = words(line);  // x, y, pred, n_used, tie
    if (fields.at(4) == "1") continue;
    const auto column = static_cast<std::size_t>((std::stod(fields[0]) - 178440) / 40);
    const auto row = static_cast<std::size_t>((333760 - std::stod(fields[1])) / 40);
    const double cell = cells.at(row * 78 + column);
    if (std::isnan(cell) != (fields[2] == "NA")) return std::numeric_limits<double>::infinity();
    if (std::isnan(cell)) continue;
    worst = std::max(worst, std::abs(cell - std::stod(fields[2])) / zinc_range);
  }
  REQUIRE(rows == 3103);
  return worst;
}

}  // namespace

TEST_CASE("the meuse sample agrees with the reference on every method") {
  const std::string engine = GENERATE(from_range(every_engine()));
  CAPTURE(engine);
  const GridJob job(meuse_table());
  const CPLJSONObject json =
      summary(job.run(engine + " --value zinc --crs EPSG:28992 --cell 40 --verify 500 --json"));
  CHECK(json.GetInteger("points") == 155);
  CHECK(json.GetInteger("verify/cells") == 500);
  CHECK(json.GetDouble("verify/worst_error", 1) <= 1e-5);
}

TEST_CASE("meuse agrees with gstat on every method", "[.data]") {
  const std::string engine = GENERATE(from_range(every_engine()));
  const std::string power = GENERATE("2", "2.5");
  CAPTURE(engine, power);
  CHECK(worst_error(engine, power) <= 1e-5);
  if (engine.starts_with("--method tree")) {
    CHECK(worst_error(engine + " --tolerance 1e-10 --type Float64", power) <= 1e-10);
  } else {
    CHECK(worst_error(engine + " --tolerance 0 --type Float64", power) <= 1e-12);
  }
}

TEST_CASE("meuse agrees with gstat's 12 nearest, and its radius with 3 points at least",
          "[.data]") {
  const std::string engine = GENERATE(from_range(selecting_engines()));
  CAPTURE(engine);
  CHECK(worst_error(engine + " --neighbors 12", "2.5", "nmax12") <= 1e-5);
  CHECK(worst_error(engine + " --radius 400 --min-points 3", "2", "maxdist400_nmin3") <= 1e-5);
}

}  // namespace idwgrid::test
