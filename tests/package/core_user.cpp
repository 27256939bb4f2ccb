#include <cmath>
#include <idwgrid/interpolator.hpp>
#include <vector>

int main() {
  const idwgrid::Interpolator surface({.x = {1, 0}, .y = {0, 2}, .bands = {{"z", {10, 20}}}});
  const std::vector<double> origin{0};
  // The weights are 1 and 1/4.
  return std::abs(surface.at({.x = origin, .y = origin})[0] - 12) <= 1e-4 ? 0 : 1;
}
