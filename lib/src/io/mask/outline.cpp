#include "io/mask/outline.hpp"

#include <algorithm>
#include <utility>

namespace idwgrid {
namespace {

/// In cells. Well above the rounding of survey coordinates, and far below anything drawn.
constexpr double on_edge = 1e-6;

bool is_clockwise(const Ring& ring) {
  double area = 0;
  for (std::size_t i = 2; i < ring.size(); ++i) {
    area += (ring[i - 1].x - ring[0].x) * (ring[i].y - ring[0].y) -
            (ring[i].x - ring[0].x) * (ring[i - 1].y - ring[0].y);
  }
  return area < 0;
}

/// The whole numbers below `count` that lie from `low` to `high`.
Mask::Run whole_between(double low, double high, std::size_t count) {
  const auto limited = [&](double index) {
    return static_cast<std::uint32_t>(std::clamp(index, 0.0, static_cast<double>(count)));
  };
  return {limited(std::ceil(low - on_edge)), limited(std::floor(high + on_edge) + 1)};
}

}  // namespace

Bounds bounds_of(const Ring& ring) {
  const auto [west, east] = std::ranges::minmax(ring, {}, &Vertex::x);
  const auto [south, north] = std::ranges::minmax(ring, {}, &Vertex::y);
  return {west.x, south.y, east.x, north.y};
}

std::vector<Ring> turns_within(const Ring& ring, const Bounds& area) {
  const Bounds bounds = bounds_of(ring);
  std::vector<Ring> copies;
  for (int turn = -2; turn <= 2; ++turn) {
    const double shift = 360.0 * turn;
    if (bounds.east + shift < area.west || bounds.west + shift > area.east) continue;
    for (Vertex& vertex : copies.emplace_back(ring)) vertex.x += shift;
  }
  return copies;
}

Outline::Outline(const Grid& grid, bool geographic)
    : grid_(grid), geographic_(geographic), crossings_(grid.rows()), rows_(grid.rows()) {}

void Outline::add(const Ring& ring, bool is_hole) {
  if (ring.empty()) return;
  const Bounds extent = grid_.extent();
  const int winding = is_clockwise(ring) == is_hole ? 1 : -1;
  // Centres get whole coordinates.
  const auto in_cells = [&](Vertex vertex) {
    return Vertex{(vertex.x - extent.west) / grid_.cell().width - 0.5,
                  (extent.north - vertex.y) / grid_.cell().height - 0.5};
  };
  for (const Ring& copy : geographic_ ? turns_within(ring, extent) : std::vector<Ring>{ring}) {
    Vertex from = in_cells(copy.back());
    for (const Vertex vertex : copy) {
      const Vertex to = in_cells(vertex);
      add_edge(std::exchange(from, to), to, winding);
    }
  }
}

void Outline::add_edge(Vertex from, Vertex to, int winding) {
  if (from.y > to.y) {
    std::swap(from, to);
    winding = -winding;
  }
  const auto column_at = [&](double y) {
    return std::lerp(from.x, to.x, std::clamp((y - from.y) / (to.y - from.y), 0.0, 1.0));
  };
  const Mask::Run rows = whole_between(from.y, to.y, grid_.rows());
  for (std::size_t row = rows.first; row < rows.last; ++row) {
    const auto y = static_cast<double>(row);
    if (from.y <= y && y < to.y) crossings_[row].push_back({column_at(y), winding});
    const double enters = from.y == to.y ? from.x : column_at(y - on_edge);
    const double leaves = from.y == to.y ? to.x : column_at(y + on_edge);
    keep(row, std::min(enters, leaves), std::max(enters, leaves));
  }
}

void Outline::keep(std::size_t row, double from, double to) {
  const Mask::Run run = whole_between(from, to, grid_.columns());
  if (run.first < run.last) rows_[row].push_back(run);
}

Mask Outline::mask() && {
  for (std::size_t row = 0; row < grid_.rows(); ++row) {
    std::vector<Crossing>& crossings = crossings_[row];
    std::ranges::sort(crossings, {}, &Crossing::column);
    int winding = 0;
    for (std::size_t i = 0; i < crossings.size(); ++i) {
      if (winding != 0) keep(row, crossings[i - 1].column, crossings[i].column);
      winding += crossings[i].winding;
    }
  }
  return {grid_.columns(), std::move(rows_)};
}

}  // namespace idwgrid
