#include "idwgrid/grid.hpp"

#include <limits>

#include "catch.hpp"
#include "idwgrid/errors.hpp"

namespace idwgrid {
namespace {

Grid over(const Bounds& extent, double cell, bool snap = false) {
  return Grid::fitted({}, {.extent = extent, .cell = CellSize{cell, cell}, .snap = snap});
}

std::vector<double> edges(const Grid& grid) {
  const Bounds extent = grid.extent();
  return {extent.west, extent.south, extent.east, extent.north};
}

TEST_CASE("an extent that the cell doesn't divide keeps its west and north edges") {
  const Grid grid = over({0, 0, 10, 10}, 3);
  CHECK(grid.cell().width == 3);
  CHECK(edges(grid) == std::vector<double>{0, -2, 12, 10});
}

TEST_CASE("rounding adds no column") {
  CHECK(over({0, 0, 2.1, 2.1}, 0.3).columns() == 7);
  CHECK(over({500000.1, 5400000.1, 500002.2, 5400002.2}, 0.3).rows() == 7);
  CHECK(over({0.3, 0.3, 2.1, 2.1}, 0.1, true).columns() == 18);
  CHECK(over({0, 0, 2.100001, 2.1}, 0.3).columns() == 8);
}

TEST_CASE("snapping moves every edge out to a multiple of the cell") {
  CHECK(edges(over({-1, 1, 10, 10}, 3, true)) == std::vector<double>{-3, 0, 12, 12});
  CHECK(edges(Grid::covering({178605, 329714, 181390, 333611}, 40)) ==
        std::vector<double>{178600, 329680, 181400, 333640});
}

TEST_CASE("the default cell is round and gives about a thousand cells") {
  CHECK(Grid::fitted({0, 0, 3897, 100}).cell().width == 5);
  CHECK(Grid::fitted({0, 0, 1, 190}).cell().width == 0.2);
  const Grid lone = Grid::fitted({3, 4, 3, 4});
  CHECK(lone.cell().width == 1);
  CHECK(lone.whole().cells() == 1);
}

TEST_CASE("a size divides the extent exactly") {
  const Grid grid = Grid::fitted({0, 0, 10, 6}, {.size = GridSize{4, 2}});
  CHECK(grid.cell().width == 2.5);
  CHECK(grid.cell().height == 3);
}

TEST_CASE("impossible grids are refused") {
  CHECK_THROWS_AS(over({0, 0, 1, 1}, 0), UsageError);
  CHECK_THROWS_AS(over({0, 0, 1, 1}, std::numeric_limits<double>::quiet_NaN()), UsageError);
  CHECK_THROWS_AS(over({0, 0, 4000, 4000}, 0.00001), UsageError);
  CHECK_THROWS_AS(over({1, 0, 0, 1}, 1), UsageError);
  CHECK_THROWS_AS(Grid::fitted({3, 4, 3, 4}, {.size = GridSize{2, 2}}), UsageError);
  CHECK_THROWS_AS(Grid::fitted({0, 0, 1, 1}, {.cell = CellSize{1, 1}, .size = GridSize{2, 2}}),
                  UsageError);
}

}  // namespace
}  // namespace idwgrid
