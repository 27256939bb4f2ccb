// From your own arrays into your own buffer, and then new values at the same locations.
#include <array>
#include <cstdio>
#include <idwgrid/interpolator.hpp>

int main() {
  // Three rain gauges.
  const idwgrid::PointSet gauges{
      .x = {0, 30, 30}, .y = {5, 5, 45}, .bands = {{"monday", {2, 8, 20}}}};
  const idwgrid::Interpolator monday(gauges, {.power = 1, .neighbors = 2});

  // One row of three cells of 10 x 10, whose north-west corner is (0, 10).
  const idwgrid::Grid grid(0, 10, {.width = 10, .height = 10}, {.columns = 3, .rows = 1});
  std::array<float, 3> cells{};
  monday.on(grid).read(grid.whole(), cells);
  std::printf("monday: %.2f %.2f %.2f\n", cells[0], cells[1], cells[2]);

  // This reuses what was worked out from the locations.
  const idwgrid::Interpolator tuesday = monday.with_values({{"tuesday", {12, 0, 3}}});
  tuesday.on(grid).read(grid.whole(), cells);
  std::printf("tuesday: %.2f %.2f %.2f\n", cells[0], cells[1], cells[2]);
}
