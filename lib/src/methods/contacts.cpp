#include "methods/contacts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <tuple>

#include "threads/parallel.hpp"

namespace idwgrid {
namespace {

constexpr std::size_t grain = 1U << 16U;

/// A source that lies on a cell, or on one of the places' distinct locations.
struct Touch {
  std::size_t location;
  std::size_t source;

  bool operator<(const Touch& other) const {
    return std::tie(location, source) < std::tie(other.location, other.source);
  }
};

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
  if (targets.grid()) {
    find_on_grid(sources, targets, apply, threads);
  } else if (apply) {
    find_at_places(sources, targets, threads);
    closest_ = targets.contact_radius();
  }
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
  sum_by_location(touches, sources, [&](std::size_t cell, double count, const auto& sums) {
    targets_.push_back(cell);
    for (const long double sum : sums) means_.push_back(static_cast<double>(sum / count));
  });
}

void Contacts::find_at_places(const Sources& sources, const Targets& targets, unsigned threads) {
  std::vector<Position> locations(columns_);
  for (std::size_t place = 0; place < columns_; ++place)
    locations[place] = targets.position(place, 0);
  std::sort(locations.begin(), locations.end());
  locations.erase(std::unique(locations.begin(), locations.end()), locations.end());
  const auto first_from = [&](auto from, Position position) {
    return std::lower_bound(from, locations.end(), position);
  };

  constexpr double infinity = std::numeric_limits<double>::infinity();
  const double contact = std::pow(targets.contact_radius(), 2);
  const double reach = std::max(2 * targets.contact_radius(), 1e-160);
  const auto touches = collect_touches(
      sources, threads, [&](std::size_t first, std::size_t last, std::vector<Touch>& found) {
        for (std::size_t source = first; source < last; ++source) {
          const Position point = sources.position(source);
          auto at = first_from(locations.begin(), {point.x - reach, -infinity});
          // Places on a lattice share their x by the thousand, so y is searched too.
          while (at != locations.end() && at->x <= point.x + reach) {
            if (at->y < point.y - reach) {
              at = first_from(at, {at->x, point.y - reach});
            } else if (at->y > point.y + reach) {
              at = first_from(at, {at->x, infinity});
            } else {
              const auto location = static_cast<std::size_t>(at - locations.begin());
              if (squared_distance(*at++, point) <= contact) found.push_back({location, source});
            }
          }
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
    const auto location =
        static_cast<std::size_t>(first_from(locations.begin(), position) - locations.begin());
    const std::size_t left_out = sources.left_out(place);
    const bool is_here =
        left_out != no_point && squared_distance(position, sources.position(left_out)) <= contact;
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
