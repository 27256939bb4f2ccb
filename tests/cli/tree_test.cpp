#include <algorithm>
#include <cmath>
#include <fstream>

#include "base/parallel.hpp"
#include "catch.hpp"
#include "cli/command.hpp"
#include "model/checks.hpp"

namespace idwgrid::test {
namespace {

struct Sounding {
  double x = 0;
  double y = 0;
  double depth = 0;
};

std::vector<Sounding> soundings_in(const std::string& path) {
  std::ifstream file(path);
  std::vector<Sounding> soundings;
  for (Sounding next; file >> next.x >> next.y >> next.depth;) soundings.push_back(next);
  return soundings;
}

/// At power 2, for a grid with no sounding on a centre.
std::vector<double> summed_cells(const std::vector<Sounding>& soundings, const Grid& grid) {
  const Bounds extent = grid.extent();
  const CellSize cell = grid.cell();
  const std::size_t columns = grid.columns();
  std::vector<double> cells(grid.whole().cells());
  parallel_for(cells.size(), 1, 0, [&](std::size_t i, std::size_t) {
    const std::size_t row = i / columns;
    const double east = (static_cast<double>(i % columns) + 0.5) * cell.width;
    const double south = (static_cast<double>(row) + 0.5) * cell.height;
    double weight_sum = 0;
    double depth_sum = 0;
    for (const Sounding& sounding : soundings) {
      const double dx = sounding.x - extent.west - east;
      const double dy = extent.north - sounding.y - south;
      const double weight = 1 / (dx * dx + dy * dy);
      weight_sum += weight;
      depth_sum += weight * sounding.depth;
    }
    cells[i] = depth_sum / weight_sum;
  });
  return cells;
}

}  // namespace

TEST_CASE("the tree refuses a tolerance that allows no approximation, and auto takes it") {
  const GridJob job(scattered_table(100));
  const Outcome refused = job.run("--cell 50 --tolerance 1e-13 --method tree --device host");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, mentions("tree") && mentions("--tolerance"));
  CHECK(job.left_nothing());
  CHECK(summary(job.run("--cell 50 --tolerance 1e-13 --json")).GetString("method") == "direct");
}

TEST_CASE("the tree keeps the tolerance in every cell over ship tracks", "[.data]") {
  const std::string path = data_file("tables/baja_ship_bathymetry.xyz");
  const std::vector<Sounding> soundings = soundings_in(path);
  REQUIRE(soundings.size() == 82'970);
  const auto [lowest, highest] = std::ranges::minmax(soundings, {}, &Sounding::depth);
  const double range = highest.depth - lowest.depth;
  // Soundings have five decimals, so the sixth keeps them off the centres.
  const Grid grid(245.000003, 30, {0.0625, 0.0625}, {160, 160});
  const std::vector<double> expected = summed_cells(soundings, grid);

  const GridJob job(contents(path));
  for (const std::string device : {"cpu", "host"}) {
    for (const std::string tolerance : {"1e-5", "1e-10"}) {
      CAPTURE(device, tolerance);
      const std::vector<double> cells =
          job
              .raster(message(
                  "--extent 245.000003,20,255.000003,30 --cell 0.0625 --type Float64 --overwrite "
                  "--distance planar --method tree --device ",
                  device, " --tolerance ", tolerance))
              .cells();
      REQUIRE(cells.size() == expected.size());
      const double allowed = std::stod(tolerance) * range;
      std::size_t misses = 0;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        misses += std::abs(cells[i] - expected[i]) <= allowed ? 0 : 1;
      }
      CHECK(misses == 0);
    }
  }
}

}  // namespace idwgrid::test
