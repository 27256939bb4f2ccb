#include "methods/contacts.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "model/quadtree.hpp"
#include "threads/parallel.hpp"

namespace idwgrid {
namespace {

constexpr std::size_t grain = 1U << 16U;

using Touch = Contacts::Touch;

/// Sorted. `find(first, last, touches)` appends those of a run of the sources.
template <typename Find>
std::vector<Touch> collect_touches(const Sources& sources, unsigned threads, const Find& find) {
  std::vector<Touch> all;
  std::mutex mutex;
  parallel_for(sources.size(), grain, threads, [&](std::size_t first, std::size_t last) {
    std::vector<Touch> touches;
    find(first, last, touches);
    const std::scoped_lock lock(mutex);
    all.insert(all.end(), touches.begin(), touches.end());
  });
  std::sort(all.begin(), all.end());
  return all;
}

/// Calls `visit(location, count, sums)` for each location that is touched.
template <typename Visit>
void sum_by_location(const std::vector<Touch>& touches, const Sources& sources,
                     const Visit& visit) {
  std::vector<long double> sums;
  for (auto first = touches.begin(); first != touches.end();) {
    sums.assign(sources.bands().size(), 0);
    auto last = first;
    for (; last != touches.end() && last->location == first->location; ++last) {
      for (std::size_t band = 0; band < sums.size(); ++band) {
        sums[band] += sources.value(last->source, band);
      }
    }
    visit(first->location, static_cast<double>(last - first), sums);
    first = last;
  }
}

std::size_t nearest_index(double cells, std::size_t count) {
  return static_cast<std::size_t>(std::clamp(cells, 0.0, static_cast<double>(count - 1)));
}

}  // namespace

Contacts::Contacts(const Sources& sources, const Targets& targets, const Model& model,
                   unsigned threads)
    : columns_(targets.whole().columns), bands_(sources.bands().size()) {
  const bool apply = model.smoothing * model.smoothing == 0 && model.power > 0;
  if (targets.grid() && !targets.metric().is_sphere()) {
    find_on_grid(sources, targets, apply, threads);
  } else if (apply) {
    targets.grid() ? find_on_sphere(sources, targets, threads)
                   : find_at_places(sources, targets, threads);
    closest_ = targets.contact_radius();
  }
  closest_ *= targets.metric().least_stretch();
}

void Contacts::find_on_grid(const Sources& sources, const Targets& targets, bool apply,
                            unsigned threads) {
  const Grid& grid = *targets.grid();
  const double contact = apply ? std::pow(targets.contact_radius(), 2) : -1;
  const double half_cell = std::min(grid.cell().width, grid.cell().height) / 2;
  std::vector<double> closest(sources.size() / grain + 1, half_cell * half_cell);
  const auto touches = collect_touches(
      sources, threads, [&](std::size_t first, std::size_t last, std::vector<Touch>& found) {
        double least = closest[first / grain];
        for (std::size_t source = first; source < last; ++source) {
          const Position point = sources.position(source);
          const std::size_t column = nearest_index(point.x / grid.cell().width, grid.columns());
          const std::size_t row = nearest_index(-point.y / grid.cell().height, grid.rows());
          const double squared = squared_distance(targets.position(column, row), point);
          if (squared <= contact) {
            found.push_back({row * columns_ + column, source});
          } else {
            least = std::min(least, squared);
          }
        }
        closest[first / grain] = least;
      });
  closest_ = std::sqrt(std::ranges::min(closest));
  add_cells(touches, sources);
}

// One point can lie on several cells: all of a row at a pole, or both ends of one that goes round.
void Contacts::find_on_sphere(const Sources& sources, const Targets& targets, unsigned threads) {
  const Grid& grid = *targets.grid();
  const double contact = std::pow(targets.contact_radius(), 2);
  const auto touches = collect_touches(
      sources, threads, [&](std::size_t first, std::size_t last, std::vector<Touch>& found) {
        for (std::size_t source = first; source < last; ++source) {
          const Position point = sources.position(source);
          const std::size_t row = nearest_index(-point.y / grid.cell().height, grid.rows());
          // That is a tenth of a millimetre.
          if (std::abs(targets.position(0, row).y - point.y) > 1e-9) continue;
          const auto touches_at = [&](std::size_t column) {
            return targets.metric().squared(targets.position(column, row), point) <= contact;
          };
          std::size_t next = 0;
          for (const double turn : {-360, 0, 360}) {
            std::size_t column =
                nearest_index((point.x + turn) / grid.cell().width, grid.columns());
            while (column > next && touches_at(column - 1)) --column;
            for (column = std::max(column, next); column < columns_ && touches_at(column);
                 next = ++column) {
              found.push_back({row * columns_ + column, source});
            }
          }
        }
      });
  add_cells(touches, sources);
}

void Contacts::add_cells(const std::vector<Touch>& touches, const Sources& sources) {
  sum_by_location(touches, sources, [&](std::size_t cell, double count, const auto& sums) {
    targets_.push_back(cell);
    for (const long double sum : sums) means_.push_back(static_cast<double>(sum / count));
  });
}

void Contacts::find_at_places(const Sources& sources, const Targets& targets, unsigned threads) {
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

  const double contact = std::pow(targets.contact_radius(), 2);
  const Metric ground = targets.metric().is_sphere() ? targets.metric() : Metric();
  const auto touches = collect_touches(
      sources, threads, [&](std::size_t first, std::size_t last, std::vector<Touch>& found) {
        for (std::size_t source = first; source < last; ++source) {
          const Position point = sources.position(source);
          places.descend([&](const Quadtree::Node& node) {
            if (ground.squared_gap(box_at(point), node.box) > contact) return false;
            if (!node.is_leaf()) return true;
            const std::uint32_t end = longer_side(node.box) > 0 ? node.last : node.first + 1;
            for (std::uint32_t i = node.first; i < end; ++i) {
              if (i > node.first && entries[i].position == entries[i - 1].position) continue;
              if (ground.squared(entries[i].position, point) <= contact)
                found.push_back({entries[i].index, source});
            }
            return false;
          });
        }
      });
  if (touches.empty()) return;

  std::vector<double> counts(locations.size());
  std::vector<long double> totals(locations.size() * bands_);
  sum_by_location(touches, sources, [&](std::size_t location, double count, const auto& sums) {
    counts[location] = count;
    std::ranges::copy(sums, &totals[location * bands_]);
  });
  for (std::size_t place = 0; place < columns_; ++place) {
    const Position position = targets.position(place, 0);
    const std::size_t location = locations[place];
    const std::size_t left_out = sources.left_out(place);
    const bool is_here =
        left_out != no_point && ground.squared(position, sources.position(left_out)) <= contact;
    const double count = counts[location] - (is_here ? 1 : 0);
    if (count == 0) continue;
    targets_.push_back(place);
    for (std::size_t band = 0; band < bands_; ++band) {
      const double own = is_here ? sources.value(left_out, band) : 0;
      means_.push_back(static_cast<double>((totals[location * bands_ + band] - own) / count));
    }
  }
}

void Contacts::apply(const Window& window, const Output& output, bool keep_empty) const {
  for (std::size_t row = window.row; row < window.row + window.rows; ++row) {
    const std::size_t first = row * columns_ + window.column;
    for (auto target = std::ranges::lower_bound(targets_, first);
         target != targets_.end() && *target < first + window.columns; ++target) {
      if (keep_empty && !output.has_value(0, *target - row * columns_, row)) continue;
      const auto index = static_cast<std::size_t>(target - targets_.begin());
      for (std::size_t band = 0; band < bands_; ++band) {
        output.store(band, *target - row * columns_, row, means_[index * bands_ + band]);
      }
    }
  }
}

}  // namespace idwgrid
