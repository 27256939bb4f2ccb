#include "task/coincident_points.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/parallel.hpp"
#include "geometry/quadtree.hpp"
#include "task/location_sums.hpp"

namespace idwgrid {
namespace {

constexpr std::size_t grain = 1U << 16U;

using Match = CoincidentPoints::Match;

/// All the matches, sorted. `find(first, last, matches)` appends those of a run of sources.
template <typename Find>
std::vector<Match> collect_touches(std::size_t count, unsigned threads, const Find& find) {
  std::vector<std::vector<Match>> runs(count / grain + 1);
  parallel_for(count, grain, threads, [&](std::size_t first, std::size_t last) {
    std::vector<Match> matches;
    find(first, last, matches);
    std::sort(matches.begin(), matches.end());
    runs[first / grain] = std::move(matches);
  });
  std::vector<std::ptrdiff_t> starts = {0};
  for (const auto& run : runs) starts.push_back(starts.back() + std::ssize(run));
  std::vector<Match> all;
  all.reserve(starts.back());
  for (const auto& run : runs) all.insert(all.end(), run.begin(), run.end());
  const auto start_of = [&](std::size_t run) {
    return all.begin() + starts[std::min(run, runs.size())];
  };
  for (std::size_t width = 1; width < runs.size(); width *= 2) {
    parallel_for(runs.size(), 2 * width, all.size() > grain ? threads : 1,
                 [&](std::size_t first, std::size_t last) {
                   std::inplace_merge(start_of(first), start_of(first + width), start_of(last));
                 });
  }
  return all;
}

LocationSums::Term term_of(const Sources& sources, std::size_t source, std::size_t band) {
  return {source, sources.weight(source), sources.value(source, band)};
}

/// Calls `visit(location, band, sums)` for each location that has sources on it.
template <typename Visit>
void sum_by_location(const std::vector<Match>& matches, const Sources& sources,
                     const Visit& visit) {
  for (std::size_t first = 0, last = 0; first < matches.size(); first = last) {
    while (last < matches.size() && matches[last].location == matches[first].location) ++last;
    for (std::size_t band = 0; band < sources.bands().size(); ++band) {
      const auto term_at = [&](std::size_t i) {
        return term_of(sources, matches[first + i].source, band);
      };
      visit(matches[first].location, band, LocationSums::of(last - first, term_at));
    }
  }
}

std::size_t nearest_index(double cells, std::size_t first, std::size_t count) {
  // Signed numbers convert in one step.
  return static_cast<std::size_t>(static_cast<std::int64_t>(
      std::clamp(cells, static_cast<double>(first), static_cast<double>(first + count - 1))));
}

/// The sources that are level with some place, and a few others. Only they can lie on one.
std::vector<std::uint32_t> level_with_places(const Sources& sources, const Targets& places) {
  // On the sphere, a billionth of a degree is a hundred times the radius.
  const double reach =
      places.metric().is_sphere() ? 1e-9 : std::max(2 * places.coincidence_radius(), 1e-150);
  const int bits = std::bit_width(places.size()) + 4;
  std::vector<bool> has_place(std::size_t{1} << bits);
  const auto slot_of = [&](double y) {
    const double strip = std::floor(y / (4 * reach)) + 0.0;
    return std::bit_cast<std::uint64_t>(strip) * 0x9e3779b97f4a7c15U >> (64 - bits);
  };
  for (std::size_t place = 0; place < places.size(); ++place) {
    const double y = places.position(place, 0).y;
    has_place[slot_of(y - reach)] = has_place[slot_of(y + reach)] = true;
  }
  std::vector<std::uint32_t> level;
  for (std::uint32_t source = 0; source < sources.size(); ++source) {
    if (has_place[slot_of(sources.position(source).y)]) level.push_back(source);
  }
  return level;
}

}  // namespace

CoincidentPoints::CoincidentPoints(const Sources& sources, const Targets& targets,
                                   const Model& model, unsigned threads)
    : columns_(targets.whole().column + targets.whole().columns), bands_(sources.bands().size()) {
  if (estimator_of(model).smooths) return;
  const bool apply = count_in(model);
  if (targets.grid() && !targets.metric().is_sphere()) {
    find_on_grid(sources, targets, apply, threads);
  } else if (apply) {
    targets.grid() ? find_on_sphere(sources, targets, threads)
                   : find_at_places(sources, targets, threads);
    closest_ = targets.coincidence_radius();
  }
  closest_ *= targets.metric().least_stretch();
}

void CoincidentPoints::find_on_grid(const Sources& sources, const Targets& targets, bool apply,
                                    unsigned threads) {
  const Grid& grid = *targets.grid();
  const Window& part = targets.whole();
  const double squared_radius = apply ? std::pow(targets.coincidence_radius(), 2) : -1;
  const double half_cell = std::min(grid.cell().width, grid.cell().height) / 2;
  std::vector<double> closest(sources.size() / grain + 1, half_cell * half_cell);
  const auto matches = collect_touches(
      sources.size(), threads, [&](std::size_t first, std::size_t last, std::vector<Match>& found) {
        double least = closest[first / grain];
        const Position per_cell = {1 / grid.cell().width, -1 / grid.cell().height};
        for (std::size_t source = first; source < last; ++source) {
          const Position point = sources.position(source);
          const std::size_t column = nearest_index(point.x * per_cell.x, part.column, part.columns);
          const std::size_t row = nearest_index(point.y * per_cell.y, part.row, part.rows);
          const double squared = squared_distance(targets.position(column, row), point);
          if (squared <= squared_radius) {
            found.push_back({row * columns_ + column, source});
          } else {
            least = std::min(least, squared);
          }
        }
        closest[first / grain] = least;
      });
  closest_ = std::sqrt(std::ranges::min(closest));
  add_cells(matches, sources);
}

// One point can lie on several cells: all of a row at a pole, or both ends of one that goes round.
void CoincidentPoints::find_on_sphere(const Sources& sources, const Targets& targets,
                                      unsigned threads) {
  const Grid& grid = *targets.grid();
  const Window& part = targets.whole();
  const double squared_radius = std::pow(targets.coincidence_radius(), 2);
  const auto matches = collect_touches(
      sources.size(), threads, [&](std::size_t first, std::size_t last, std::vector<Match>& found) {
        for (std::size_t source = first; source < last; ++source) {
          const Position point = sources.position(source);
          const std::size_t row = nearest_index(-point.y / grid.cell().height, part.row, part.rows);
          // A point that is a tenth of a millimetre off the row lies on none of its cells.
          if (std::abs(targets.position(0, row).y - point.y) > 1e-9) continue;
          const auto touches_at = [&](std::size_t column) {
            return targets.metric().squared(targets.position(column, row), point) <= squared_radius;
          };
          std::size_t next = 0;
          for (const double turn : {-360, 0, 360}) {
            std::size_t column =
                nearest_index((point.x + turn) / grid.cell().width, part.column, part.columns);
            while (column > next && touches_at(column - 1)) --column;
            for (column = std::max(column, next); column < columns_ && touches_at(column);
                 next = ++column) {
              found.push_back({row * columns_ + column, source});
            }
          }
        }
      });
  add_cells(matches, sources);
}

void CoincidentPoints::add_cells(const std::vector<Match>& matches, const Sources& sources) {
  targets_.reserve(matches.size());
  means_.reserve(matches.size() * bands_);
  sum_by_location(matches, sources,
                  [&](std::size_t cell, std::size_t band, const LocationSums& sums) {
                    if (band == 0) targets_.push_back(cell);
                    means_.push_back(sums.total().mean);
                  });
}

void CoincidentPoints::find_at_places(const Sources& sources, const Targets& targets,
                                      unsigned threads) {
  const std::vector<std::uint32_t> near = level_with_places(sources, targets);
  if (near.empty()) return;
  Quadtree places = Quadtree::of(
      columns_, [&](std::size_t place) { return targets.position(place, 0); }, 16, threads);
  places.sort_leaves(threads);
  // A location is named by the first of its places.
  std::vector<std::uint32_t> locations(columns_);
  const auto entries = places.entries();
  for (std::size_t i = 0, first = 0; i < columns_; ++i) {
    if (entries[i].position != entries[first].position) first = i;
    locations[entries[i].index] = entries[first].index;
  }

  // In their own order, the sources would miss the cache at every step down a large tree.
  const Quadtree sorted = Quadtree::of(
      near.size(), [&](std::size_t i) { return sources.position(near[i]); }, 64, threads);
  const double squared_radius = std::pow(targets.coincidence_radius(), 2);
  const Metric ground = targets.metric().is_sphere() ? targets.metric() : Metric();
  const auto matches = collect_touches(
      near.size(), threads, [&](std::size_t first, std::size_t last, std::vector<Match>& found) {
        // A source that lies well inside a node's box can touch no place outside that node. So
        // each descent starts from such a node of the last one, where it can.
        std::uint32_t start = 0;
        for (const Quadtree::Entry& entry : sorted.entries().subspan(first, last - first)) {
          const Position point = entry.position;
          const auto holds_point = [&](const Bounds& box) {
            return !ground.is_sphere() &&
                   std::min({point.x - box.west, box.east - point.x, point.y - box.south,
                             box.north - point.y}) > 2 * targets.coincidence_radius();
          };
          if (!holds_point(places.nodes()[start].box)) start = 0;
          const auto enter = [&](const Quadtree::Node& node) {
            if (ground.squared_gap(box_at(point), node.box) > squared_radius) return false;
            if (node.size() > 64 && holds_point(node.box))
              start = static_cast<std::uint32_t>(&node - places.nodes().data());
            if (!node.is_leaf()) return true;
            const std::uint32_t end = longer_side(node.box) > 0 ? node.last : node.first + 1;
            for (std::uint32_t i = node.first; i < end; ++i) {
              if (i > node.first && entries[i].position == entries[i - 1].position) continue;
              if (ground.squared(entries[i].position, point) <= squared_radius)
                found.push_back({entries[i].index, near[entry.index]});
            }
            return false;
          };
          places.descend(enter, start);
        }
      });
  if (matches.empty()) return;

  std::vector<LocationSums> all_sums(columns_ * bands_);
  sum_by_location(matches, sources,
                  [&](std::size_t location, std::size_t band, const LocationSums& sums) {
                    all_sums[location * bands_ + band] = sums;
                  });
  for (std::size_t place = 0; place < columns_; ++place) {
    const std::size_t left_out = sources.left_out(place);
    const bool is_here =
        left_out != no_point &&
        ground.squared(targets.position(place, 0), sources.position(left_out)) <= squared_radius;
    for (std::size_t band = 0; band < bands_; ++band) {
      const LocationSums& sums = all_sums[locations[place] * bands_ + band];
      const LocationSums::Total total =
          is_here ? sums.without(term_of(sources, left_out, band)) : sums.total();
      if (total.weight == 0) break;
      if (band == 0) targets_.push_back(place);
      means_.push_back(total.mean);
    }
  }
}

void CoincidentPoints::apply(const Window& window, const Output& output, bool keep_empty,
                             BandRange bands) const {
  for (std::size_t row = window.row; row < window.row + window.rows; ++row) {
    const std::size_t first = row * columns_ + window.column;
    for (auto target = std::ranges::lower_bound(targets_, first);
         target != targets_.end() && *target < first + window.columns; ++target) {
      if (keep_empty && !output.has_value(bands.first, *target - row * columns_, row)) continue;
      output.store_weight(*target - row * columns_, row, HUGE_VAL);
      const auto index = static_cast<std::size_t>(target - targets_.begin());
      for (std::size_t band = bands.first; band < bands.last; ++band) {
        output.store(band, *target - row * columns_, row, means_[index * bands_ + band]);
      }
    }
  }
}

}  // namespace idwgrid
