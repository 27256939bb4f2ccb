#include "estimators/kriging/sites.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"
#include "model/checks.hpp"

namespace idwgrid::kriging {
namespace {

constexpr std::size_t grain = 1U << 15U;

struct Unsorted {
  std::span<Entry> entries;
  /// It holds them, and it is halved along `axis` and each lower one.
  Block block;
  unsigned axis;
};

/// Moves the entries below `middle` to the front, and counts them. It has no branch, since which
/// side a point falls on can't be foreseen.
std::size_t partition_entries(std::span<Entry> entries, unsigned axis, double middle) {
  std::size_t below = 0;
  for (Entry& entry : entries) {
    const bool is_below = entry.spot[axis] < middle;
    std::swap(entry, entries[below]);
    below += is_below ? 1 : 0;
  }
  return below;
}

/// The same for many. Each run is partitioned alone, and then those on the wrong side change
/// places.
std::size_t partition_runs(std::span<Entry> entries, unsigned axis, double middle,
                           unsigned threads) {
  std::vector<std::size_t> belows((entries.size() + grain - 1) / grain);
  parallel_for(entries.size(), grain, threads, [&](std::size_t first, std::size_t last) {
    belows[first / grain] = partition_entries(entries.subspan(first, last - first), axis, middle);
  });
  std::vector<std::pair<std::span<Entry>, Entry*>> swaps;
  // The first run's entries that aren't below go to the place of the last run's that are.
  for (std::size_t left = 0, right = belows.size() - 1; left < right;) {
    const std::size_t count = std::min(grain - belows[left], belows[right]);
    belows[right] -= count;
    swaps.emplace_back(entries.subspan(left * grain + belows[left], count),
                       entries.data() + right * grain + belows[right]);
    belows[left] += count;
    belows[left] == grain ? ++left : --right;
  }
  parallel_for(swaps.size(), 1, threads, [&](std::size_t i, std::size_t) {
    std::swap_ranges(swaps[i].first.begin(), swaps[i].first.end(), swaps[i].second);
  });
  return std::accumulate(belows.begin(), belows.end(), std::size_t{0});
}

std::array<Unsorted, 2> halves_of(const Unsorted& whole, unsigned dimensions, unsigned threads) {
  const auto& [entries, block, axis] = whole;
  const std::size_t below = entries.size() > 32 * grain
                                ? partition_runs(entries, axis, block.centre[axis], threads)
                                : partition_entries(entries, axis, block.centre[axis]);
  std::array<Unsorted, 2> halves = {whole, whole};
  halves[0].entries = entries.first(below);
  halves[1].entries = entries.subspan(below);
  halves[0].block.centre[axis] -= block.side / 4;
  halves[1].block.centre[axis] += block.side / 4;
  for (Unsorted& half : halves) {
    half.axis = (axis == 0 ? dimensions : axis) - 1;
    if (axis == 0) half.block.side /= 2;
  }
  return halves;
}

bool is_one_site(std::span<const Entry> entries) {
  return std::ranges::all_of(entries,
                             [&](const Entry& one) { return one.spot == entries[0].spot; });
}

void sort_part(const Unsorted& part, unsigned dimensions) {
  if (is_one_site(part.entries)) return;
  for (const Unsorted& half : halves_of(part, dimensions, 1)) {
    if (half.entries.size() > 1) sort_part(half, dimensions);
  }
}

/// The children of a cell with more sites are kept.
constexpr std::uint32_t few_sites = 8;

Box box_of(std::span<const Entry> entries, unsigned threads) {
  const auto of_run = [&](std::size_t first, std::size_t last) {
    Box box;
    for (std::size_t i = first; i < last; ++i) box.add(entries[i].spot);
    return box;
  };
  return parallel_reduce(entries.size(), threads, of_run, [](Box& all, const Box& next) {
    all.add(next.low);
    all.add(next.high);
  });
}

/// Some of a site's readings in one band.
struct Pooled {
  long double weight = 0;
  long double weighted = 0;

  Pooled operator+(const Pooled& more) const {
    return {weight + more.weight, weighted + more.weighted};
  }
  [[nodiscard]] double mean() const { return static_cast<double>(weighted / weight); }
};

Pooled reading_of(const PointSet& points, std::size_t band, std::size_t point) {
  const long double weight = points.weights.empty() ? 1 : points.weights[point];
  return {weight, weight * points.bands[band].values[point]};
}

}  // namespace

Box sort_in_z_order(std::span<Entry> entries, unsigned dimensions, unsigned threads) {
  // The large blocks that hold all the entries need no pass over them.
  const Box box = box_of(entries, threads);
  Block block = Block::root(box.magnitude());
  for (bool is_whole = box.low != box.high; is_whole;) {
    unsigned number = 0;
    for (unsigned axis = 0; axis < dimensions; ++axis) {
      number |= box.low[axis] >= block.centre[axis] ? 1U << axis : 0;
      is_whole &= box.low[axis] >= block.centre[axis] || box.high[axis] < block.centre[axis];
    }
    if (is_whole) block = block.child(number, dimensions);
  }
  for (std::vector<Unsorted> parts = {{entries, block, dimensions - 1}}; !parts.empty();) {
    std::vector<Unsorted> halves(2 * parts.size());
    parallel_for(parts.size(), 1, threads, [&](std::size_t i, std::size_t) {
      if (parts[i].entries.size() < grain || is_one_site(parts[i].entries))
        return sort_part(parts[i], dimensions);
      std::ranges::copy(halves_of(parts[i], dimensions, threads), &halves[2 * i]);
    });
    std::erase_if(halves, [](const Unsorted& half) { return half.entries.empty(); });
    parts = std::move(halves);
  }
  return box;
}

Box box_around(const Bounds& bounds, bool on_sphere) {
  // On the sphere a coordinate is greatest at a corner, or at a multiple of a right angle.
  std::vector<double> x = {bounds.west, bounds.east};
  for (int turn = 0; on_sphere && turn < 4; ++turn)
    x.push_back(std::min(90 * (std::ceil(bounds.west / 90) + turn), bounds.east));
  Box box;
  for (const double y : {bounds.south, bounds.north, std::clamp(0.0, bounds.south, bounds.north)}) {
    for (const double each : x) box.add(spot_at(each, y, on_sphere));
  }
  const double rounding = 1e-13 * box.magnitude();
  for (unsigned axis = 0; axis < 3; ++axis) {
    box.low[axis] -= rounding;
    box.high[axis] += rounding;
  }
  return box;
}

Sites::Sites(const PointSet& points, std::span<const std::size_t> bands, bool on_sphere,
             unsigned threads, bool may_leave_out)
    : dimensions_(on_sphere ? 3 : 2), values_(bands.size()), units_(bands.size()) {
  BigVector<Entry> entries(points.size());
  std::atomic<bool> has_gaps = false;
  parallel_for(points.size(), grain, threads, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      entries[i] = {site_at(spot_at(points.x[i], points.y[i], on_sphere)),
                    takes_part(points, points.bands[bands[0]], i) ? i : no_point};
      if (entries[i].index == no_point && !has_gaps) has_gaps = true;
    }
  });
  if (has_gaps) std::erase_if(entries, [](const Entry& entry) { return entry.index == no_point; });
  if (entries.empty()) return;
  box_ = sort_in_z_order(entries, dimensions_, threads);

  // Each site's first entry, and then the end.
  BigVector<std::uint32_t> starts(entries.size() + 1);
  parallel_for(entries.size(), grain, threads, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      const bool is_repeat = i > 0 && entries[i].spot == entries[i - 1].spot;
      starts[i] = is_repeat ? none : static_cast<std::uint32_t>(i);
    }
  });
  size_ = static_cast<std::uint32_t>(std::remove(starts.begin(), starts.end() - 1, none) -
                                     starts.begin());
  starts[size_] = static_cast<std::uint32_t>(entries.size());
  const auto readings_at = [&](std::size_t site) {
    return std::span(entries).subspan(starts[site], starts[site + 1] - starts[site]);
  };

  spots_.resize(size_);
  if (!points.weights.empty() || size_ < entries.size()) weights_.resize(size_);
  for (std::size_t band = 0; band < bands.size(); ++band) {
    double greatest = 0x1p-1000;
    const Band& own = points.bands[bands[band]];
    for (std::size_t i = 0; i < points.size(); ++i)
      greatest = std::max(greatest, has_weight(points, i) ? std::abs(own.values[i]) : 0);
    units_[band] = std::ldexp(1, std::ilogb(greatest));
    values_[band].resize(size_);
  }
  std::vector<std::pair<std::uint64_t, std::uint32_t>> lots;
  std::mutex mutex;
  const auto keep_least = [](auto& all) {
    const auto kept = static_cast<std::ptrdiff_t>(std::min(most_members, all.size()));
    std::ranges::partial_sort(all, all.begin() + kept);
    all.erase(all.begin() + kept, all.end());
  };
  parallel_for(size_, grain, threads, [&](std::size_t first, std::size_t last) {
    decltype(lots) own;
    for (std::size_t site = first; site < last; ++site) {
      spots_[site] = entries[starts[site]].spot;
      own.emplace_back(lot_of(spots_[site]), static_cast<std::uint32_t>(site));
    }
    for (std::size_t band = 0; band < bands.size(); ++band) {
      for (std::size_t site = first; site < last; ++site) {
        Pooled all;
        for (const Entry& entry : readings_at(site))
          all = all + reading_of(points, bands[band], entry.index);
        values_[band][site] = all.mean() / units_[band];
        if (!weights_.empty()) weights_[site] = static_cast<double>(all.weight);
      }
    }
    keep_least(own);
    const std::scoped_lock lock(mutex);
    lots.insert(lots.end(), own.begin(), own.end());
  });
  keep_least(lots);
  for (const auto& [lot, site] : lots) reserve_.push_back(site);

  entries.resize(may_leave_out ? entries.size() : 0);
  entries.shrink_to_fit();
  keep_large_cells(threads);

  if (may_leave_out) left_out_.resize(points.size());
  for (std::uint32_t site = 0; may_leave_out && site < size_; ++site) {
    for (const Entry& entry : readings_at(site)) left_out_[entry.index].site = site;
    if (readings_at(site).size() > 1) add_remainders(points, bands, readings_at(site));
  }
}

// Each remainder adds the readings before one to those after it. Taking that one off the whole
// would lose the others' digits beside a blunder.
void Sites::add_remainders(const PointSet& points, std::span<const std::size_t> bands,
                           std::span<const Entry> readings) {
  for (const Entry& entry : readings) {
    left_out_[entry.index].remainder = static_cast<std::uint32_t>(spots_.size());
    spots_.push_back(entry.spot);
  }
  std::vector<Pooled> after(readings.size());
  for (std::size_t band = 0; band < bands.size(); ++band) {
    for (std::size_t i = readings.size() - 1; i > 0; --i)
      after[i - 1] = after[i] + reading_of(points, bands[band], readings[i].index);
    Pooled before;
    for (std::size_t i = 0; i < readings.size(); ++i) {
      const Pooled others = before + after[i];
      values_[band].push_back(others.mean() / units_[band]);
      if (band == 0) weights_.push_back(static_cast<double>(others.weight));
      before = before + reading_of(points, bands[band], readings[i].index);
    }
  }
}

// Each cell lies in the squares of four blocks, and near the root in the descent of every part of
// the targets. So it is split just once, here.
void Sites::keep_large_cells(unsigned threads) {
  const double root = Block::root(box_.magnitude()).side;
  top_side_ = root / cells_per_side;
  bisect({{}, 0, size_}, 2 * top_side_, kept_.emplace_back());
  for (Cell& cell : kept_[0]) cell.offered = cell.first;

  constexpr std::size_t run_size = 512;
  std::vector<std::span<Cell>> runs = {kept_[0]};
  for (double side = top_side_; !runs.empty(); side /= 2) {
    const std::size_t before = kept_.size();
    kept_.resize(before + runs.size());
    parallel_for(runs.size(), 1, threads, [&](std::size_t run, std::size_t) {
      std::vector<Cell> children;
      std::vector<std::pair<Cell*, std::size_t>> links;
      for (Cell& cell : runs[run]) {
        if (cell.last - cell.first <= few_sites) continue;
        const std::size_t first = children.size();
        bisect(cell, side, children);
        // A tight knot would otherwise leave a long chain of cells that no patch needs.
        if (children.size() == first + 1 && cell.last - cell.first <= most_members) {
          children.pop_back();
        } else {
          links.emplace_back(&cell, first);
        }
      }
      for (Cell& child : children) child.offered = most_central(child, side / 2);
      kept_[before + run] = children;
      for (const auto& [cell, first] : links) cell->children = &kept_[before + run][first];
    });
    runs.clear();
    for (std::vector<Cell>& cells : std::span(kept_).subspan(before)) {
      for (std::size_t i = 0; i < cells.size(); i += run_size)
        runs.push_back(std::span(cells).subspan(i, std::min(run_size, cells.size() - i)));
    }
  }
}

BigVector<Cell> Sites::quadrants(double side) const {
  BigVector<Cell> cells(kept_[0].begin(), kept_[0].end());
  for (Cell& cell : cells) {
    for (double& coordinate : cell.centre) coordinate *= side / top_side_;
  }
  return cells;
}

std::uint32_t Sites::most_central(const Cell& cell, double side) const {
  std::uint32_t best = cell.first;
  if (Block{cell.centre, side}.is_at_origin()) return best;
  double least = HUGE_VAL;
  find_nearest(cell.centre, cell, side, best, least);
  return best;
}

void Sites::find_nearest(const Spot& to, const Cell& cell, double side, std::uint32_t& best,
                         double& least) const {
  if (cell.last - cell.first > 1024) {
    const auto squared_gap = [&](const Cell& child) {
      Spot nearest = to;
      for (unsigned axis = 0; axis < dimensions_; ++axis)
        nearest[axis] =
            std::clamp(to[axis], child.centre[axis] - side / 4, child.centre[axis] + side / 4);
      return squared_distance(to, nearest);
    };
    std::vector<Cell> children;
    bisect(cell, side, children);
    std::ranges::sort(children, {}, squared_gap);
    for (const Cell& child : children) {
      if (squared_gap(child) <= least) find_nearest(to, child, side / 2, best, least);
    }
    return;
  }
  std::uint32_t own = cell.first;
  double own_least = HUGE_VAL;
  for (std::uint32_t site = cell.first; site < cell.last; ++site) {
    const double distance = squared_distance(to, spots_[site]);
    own = distance < own_least ? site : own;
    own_least = std::min(own_least, distance);
  }
  if (std::pair(own_least, own) < std::pair(least, best))
    std::tie(least, best) = std::pair(own_least, own);
}

void Sites::bisect(const Cell& cell, double side, std::vector<Cell>& children) const {
  const Block block = {cell.centre, side};
  const auto number_of = [&](const Spot& spot) {
    // In the plane, z and its centre are both 0, and the mask drops that bit.
    return ((spot[0] >= cell.centre[0] ? 1U : 0U) | (spot[1] >= cell.centre[1] ? 2U : 0U) |
            (spot[2] >= cell.centre[2] ? 4U : 0U)) &
           ((1U << dimensions_) - 1);
  };
  for (std::uint32_t first = cell.first; first < cell.last;) {
    const unsigned number = number_of(spots_[first]);
    const auto is_same = [&](const Spot& spot) { return number_of(spot) == number; };
    std::uint32_t last = first + 1;
    if (last < cell.last && is_same(spots_[last])) {
      const std::span rest = spots().subspan(last, cell.last - last);
      last +=
          static_cast<std::uint32_t>(std::ranges::partition_point(rest, is_same) - rest.begin());
    }
    // Filled in place, since copying it in one piece would wait for its parts to be stored.
    Cell& child = children.emplace_back();
    for (unsigned axis = 0; axis < 3; ++axis)
      child.centre[axis] = axis < dimensions_ ? block.halved(axis, number) : 0;
    child.first = first;
    child.last = last;
    first = last;
  }
}

void Sites::split(std::span<const Cell> cells, double side, BigVector<Cell>& children) const {
  children.clear();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Cell& cell = cells[i];
    if (side > top_side_) {
      children.push_back(cell);
      for (double& coordinate : children.back().centre) coordinate /= 2;
    } else if (const Cell* child = cell.children) {
      while (child->last != cell.last) children.push_back(*child++);
      children.push_back(*child);
    } else {
      while (i + 1 < cells.size() && cells[i + 1].first == cells[i].last &&
             cells[i + 1].children == nullptr)
        ++i;
      add_cells(cell.first, cells[i].last, side / 2, children);
    }
  }
}

// Where a cell ends can't be foreseen, so this has no branch on it, and writes the cell anew for
// each of its sites.
void Sites::add_cells(std::uint32_t first, std::uint32_t last, double side,
                      BigVector<Cell>& cells) const {
  std::size_t count = cells.size();
  cells.resize(count + last - first);
  const double inverse = 1 / side;
  const auto index_of = [&](double coordinate) {
    const auto whole = static_cast<std::int64_t>(coordinate * inverse);
    return whole - (static_cast<double>(whole) > coordinate * inverse ? 1 : 0);
  };
  std::array<std::int64_t, 3> before = {INT64_MAX, 0, 0};
  std::uint32_t start = 0;
  std::uint32_t best = 0;
  // Numbers above 0 have the order of their bits.
  std::uint64_t least = 0;
  for (std::uint32_t site = first; site < last; ++site) {
    const Spot& spot = spots_[site];
    const std::array<std::int64_t, 3> at = {index_of(spot[0]), index_of(spot[1]),
                                            dimensions_ == 3 ? index_of(spot[2]) : 0};
    const auto middle = [&](unsigned axis) { return (static_cast<double>(at[axis]) + 0.5) * side; };
    const Block block = {{middle(0), middle(1), dimensions_ == 3 ? middle(2) : 0}, side};
    const std::uint64_t is_new =
        ((at[0] ^ before[0]) | (at[1] ^ before[1]) | (at[2] ^ before[2])) != 0 ? 1 : 0;
    before = at;
    least |= 0 - is_new;
    const auto distance = std::bit_cast<std::uint64_t>(block.distance_of(spot));
    start = std::max(start, site * static_cast<std::uint32_t>(is_new));
    best = std::max(best, site * (distance < least ? 1U : 0U));
    least = std::min(least, distance);
    count += is_new;
    Cell& cell = cells[count - 1];
    for (unsigned axis = 0; axis < 3; ++axis) cell.centre[axis] = block.centre[axis];
    cell.first = start;
    cell.last = site + 1;
    cell.offered = best;
    cell.children = nullptr;
  }
  cells.resize(count);
}

// A cell of side L matters to a target in two ways. It offers a site through a block of side 8L,
// whose square holds them both, so they are at most 15L apart. And it is one of the 4 by 4 parts of
// the square of a block of side 2L, at most 3L from the target. That block needs all of the cell's
// sites, or else enough of them to know that it must be split.
std::vector<std::uint32_t> Sites::points_needed(
    const std::function<double(const Box&)>& gap_to) const {
  if (size_ == 0) return {};
  std::vector<bool> is_needed(size_);
  for (const std::uint32_t site : reserve_) is_needed[site] = true;
  double side = Block::root(box_.magnitude()).side / 2;
  BigVector<Cell> cells = quadrants(side);
  for (bool are_first = true; !cells.empty(); are_first = false, side /= 2) {
    std::vector<Cell> open;
    for (const Cell& cell : cells) {
      Box box = {cell.centre, cell.centre};
      for (unsigned axis = 0; axis < dimensions_; ++axis) {
        box.low[axis] -= side / 2;
        box.high[axis] += side / 2;
      }
      const double gap = are_first ? 0 : gap_to(box) / side;
      if (gap > 2 * cells_per_side - 1) continue;
      const std::size_t count = cell.last - cell.first;
      const std::size_t taken = gap > 3 ? 0 : std::min(count, most_inside + 1);
      std::fill_n(is_needed.begin() + cell.first, taken, true);
      is_needed[cell.offered] = true;
      if (std::max<std::size_t>(taken, 1) < count) open.push_back(cell);
    }
    split(open, side, cells);
  }
  std::vector<std::uint32_t> points;
  for (std::uint32_t point = 0; point < left_out_.size(); ++point) {
    if (left_out_[point].site != none && is_needed[left_out_[point].site]) points.push_back(point);
  }
  return points;
}

}  // namespace idwgrid::kriging
