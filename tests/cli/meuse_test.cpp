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

/// As a share of the range, over the 3,103 cells that gstat gives.
double worst_error(const std::string& options, const std::string& power) {
  const GridJob job(meuse_table());
  const std::vector<double> cells =
      job.raster(options + " --value zinc --extent 178440,329600,181560,333760 --cell 40 --power " +
                 power)
          .cells();

  std::ifstream results(data_file("gstat/meuse_zinc_idp" + power + "_global.csv"));
  std::string rest;
  std::getline(results, rest);
  std::size_t compared = 0;
  double worst = 0;
  std::size_t x = 0;
  std::size_t y = 0;
  double expected = 0;
  for (char comma = 0; results >> x >> comma >> y >> comma >> expected >> rest; ++compared) {
    const double cell = cells.at((333760 - y) / 40 * 78 + (x - 178440) / 40);
    if (std::isnan(cell)) return std::numeric_limits<double>::infinity();
    worst = std::max(worst, std::abs(cell - expected) / zinc_range);
  }
  REQUIRE(compared == 3103);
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

}  // namespace idwgrid::test
