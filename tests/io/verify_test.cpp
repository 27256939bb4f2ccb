#include <cmath>
#include <limits>

#include "catch.hpp"
#include "harness/failure.hpp"
#include "harness/scratch.hpp"
#include "jobs/write_raster.hpp"
#include "pipeline/verifier.hpp"

namespace idwgrid::test {
namespace {

/// At power 0 every cell is 1050, and the range is 100.
Interpolator flat(double tolerance) {
  return Interpolator({{0, 9}, {0, 9}, {{"z", {1000, 1100}}}}, {.power = 0},
                      {.tolerance = tolerance, .device = "host"});
}

template <typename Cell>
double verify_window(const Interpolator& surface, const Grid& grid, const Window& window,
                     std::span<const Cell> cells, std::size_t count) {
  Verifier verifier(surface, grid, spread_cells(grid, window, count));
  verifier.capture(window, cells);
  return verifier.worst_error({});
}

template <typename Cell>
double worst_error(double tolerance, Cell last_cell) {
  const Grid grid(0, 2, {1, 1}, {2, 2});
  const std::vector<Cell> cells{1050, 1050, 1050, last_cell};
  return verify_window<Cell>(flat(tolerance), grid, grid.whole(), cells, 100);
}

double verify_one_cell(const Interpolator& surface, double cell) {
  const Grid grid(0, 1, {1, 1}, {1, 1});
  return verify_window<double>(surface, grid, grid.whole(), std::span(&cell, 1), 1);
}

}  // namespace

TEST_CASE("verification reports an error within the tolerance, and fails one beyond it") {
  CHECK(std::abs(worst_error(1e-5, 1050.0009) - 9e-6) < 1e-12);
  CHECK_THAT(failure<DeviceError>([] { worst_error(1e-5, 1050.0011); }),
             mentions("column 1, row 1 of band 1 is 1050.0011"));
  CHECK_THROWS_AS(worst_error(1e-5, std::numeric_limits<double>::quiet_NaN()), DeviceError);
}

TEST_CASE("verification allows two units in the last place, and no more") {
  constexpr float unit = 0x1p-13F;
  CHECK(worst_error(0, 1050 + 2 * unit) == 2.0 * unit / 100);
  CHECK_THROWS_AS(worst_error(0, 1050 + 3 * unit), DeviceError);
  CHECK_THROWS_AS(worst_error(0, 1050 + 1e-9), DeviceError);
}

TEST_CASE("one large value excuses no error among small ones") {
  // The 2 nearest at power 0 give 1, and their magnitudes 2 or 1, whatever the far point holds.
  const auto [first, second, allowed] =
      GENERATE(table<double, double, double>({{-1, 3, 2e-4}, {0.5, 1.5, 1e-4}}));
  const Interpolator surface({{0, 1, 900}, {0, 1, 900}, {{"z", {first, second, 1e6}}}},
                             {.power = 0, .neighbors = 2}, {.tolerance = 1e-5, .device = "host"});
  CHECK_NOTHROW(verify_one_cell(surface, 1 + 0.99 * allowed));
  CHECK_THROWS_AS(verify_one_cell(surface, 1 + 1.01 * allowed), DeviceError);
}

TEST_CASE("a point of weight 0 widens no range that is verified against") {
  PointSet points{{0, 9, 900}, {0, 9, 900}, {{"z", {1000, 1100, 1e9}}}};
  points.weights = {1, 1, 0};
  const Interpolator surface(points, {.power = 0}, {.tolerance = 1e-5, .device = "host"});
  CHECK(std::abs(verify_one_cell(surface, 1050.0009) - 9e-6) < 1e-12);
  CHECK_THROWS_AS(verify_one_cell(surface, 1050.0011), DeviceError);
}

TEST_CASE("the verified cells reach every quarter of the grid") {
  const Grid grid(0, 0, {1, 1}, {512, 512});
  const std::size_t wrong = GENERATE(0U, 1U, 2U, 3U);
  Verifier verifier(flat(1e-5), grid, spread_sample(grid.whole().cells(), 64));
  for (std::size_t quarter = 0; quarter < 4; ++quarter) {
    const Window window{quarter % 2 * 256, quarter / 2 * 256, 256, 256};
    const std::vector<double> cells(window.cells(), quarter == wrong ? 1051 : 1050);
    verifier.capture<double>(window, cells);
  }
  CHECK_THAT(failure<DeviceError>([&] { return verifier.worst_error({}); }), mentions("is 1051"));
}

TEST_CASE("a raster that fails verification leaves no file") {
  const Scratch folder;
  const Grid grid(0, 9, {1, 1}, {9, 9});
  const Interpolator surface = flat(1e-5);
  Pipeline pipeline({surface});
  const auto other_cells = [&](const CellSource&) {
    return Pipeline({surface.with({.power = 2}, surface.engine())}).on(grid).source;
  };
  CHECK_THROWS_AS(
      write_cells(folder / "out.tif", pipeline, grid, {.verify = 20}, {}, {.watch = other_cells}),
      DeviceError);
  CHECK(folder.names().empty());
}

TEST_CASE("integers are verified before they are rounded") {
  const Scratch folder;
  const Interpolator surface({{0, 9}, {0, 9}, {{"z", {0, 1}}}}, {}, {.device = "host"});
  const WriteReport report = write_raster(folder / "out.tif", surface, Grid(0, 9, {1, 1}, {9, 9}),
                                          {.type = "Byte", .verify = 1000});
  CHECK(report.verified == 81);
  CHECK(report.worst_error <= 1e-5);
}

}  // namespace idwgrid::test
