#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "base/parallel.hpp"
#include "geometry/quadtree.hpp"
#include "idwgrid/points.hpp"
#include "model/checks.hpp"
#include "model/point_summary.hpp"

namespace idwgrid {
namespace {

/// Adds in fixed point, down to 2^-96 of the largest magnitude. Integer sums are the same in any
/// order, and can't overflow as doubles would.
double mean_in_any_order(std::span<const double> values) {
  constexpr double base = 0x1p32;
  static_assert(max_points * base < 0x1p63);
  const auto [lowest, highest] = std::ranges::minmax(values);
  if (lowest == highest) return lowest;
  // The floor keeps the scale finite, and still resolves the smallest double.
  const int exponent = std::max(std::ilogb(std::max(-lowest, highest)) + 1 - 32, -1020);
  const double scale = std::ldexp(1.0, -exponent);
  std::array<std::int64_t, 3> digits{};
  for (const double value : values) {
    double rest = value * scale;
    for (std::int64_t& digit : digits) {
      const auto whole = static_cast<std::int64_t>(rest);
      digit += whole;
      rest = (rest - static_cast<double>(whole)) * base;
    }
  }
  const double sum = static_cast<double>(digits[0]) + static_cast<double>(digits[1]) / base +
                     static_cast<double>(digits[2]) / (base * base);
  return std::clamp(sum / static_cast<double>(values.size()) / scale, lowest, highest);
}

double median_by_selection(std::span<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  if (values.size() % 2 == 1) return *middle;
  return std::midpoint(*std::max_element(values.begin(), middle), *middle);
}

double merged_value(std::span<double> values, Duplicates rule) {
  if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
  if (rule == Duplicates::min) return std::ranges::min(values);
  if (rule == Duplicates::max) return std::ranges::max(values);
  if (values.size() == 2) return std::midpoint(std::ranges::min(values), std::ranges::max(values));
  return rule == Duplicates::median ? median_by_selection(values) : mean_in_any_order(values);
}

/// One thread's work: writes each location's values over its first point, and marks the others.
class LeafMerger {
 public:
  using Entries = std::span<const Quadtree::Entry>;
  static constexpr std::size_t leaf_capacity = 16;

  LeafMerger(std::span<Band> bands, Duplicates rule, std::span<std::uint8_t> is_repeat)
      : bands_(bands), rule_(rule), is_repeat_(is_repeat) {}

  void merge(Entries leaf) {
    if (!std::ranges::is_sorted(leaf, precedes)) {
      sorted_.assign(leaf.begin(), leaf.end());
      std::ranges::sort(sorted_, precedes);
      leaf = sorted_;
    }
    for (std::size_t first = 0, last = 1; first < leaf.size(); first = last++) {
      while (last < leaf.size() && !precedes(leaf[first], leaf[last])) ++last;
      if (last - first > 1) merge_location(leaf.subspan(first, last - first));
    }
  }

 private:
  static constexpr auto precedes = [](const Quadtree::Entry& a, const Quadtree::Entry& b) {
    return a.position.x != b.position.x ? a.position.x < b.position.x : a.position.y < b.position.y;
  };

  void merge_location(Entries entries) {
    const std::uint32_t first = std::ranges::min(entries, {}, &Quadtree::Entry::index).index;
    for (const Quadtree::Entry& entry : entries) {
      if (entry.index != first) is_repeat_[entry.index] = 1;
    }
    values_.reserve(entries.size());
    for (Band& band : bands_) {
      values_.clear();
      for (const Quadtree::Entry& entry : entries) {
        // Adding 0 turns -0 into 0, or the order would choose between them.
        const double value = band.values[entry.index] + 0.0;
        if (!std::isnan(value)) values_.push_back(value);
      }
      band.values[first] = merged_value(values_, rule_);
    }
  }

  std::span<Band> bands_;
  Duplicates rule_;
  std::span<std::uint8_t> is_repeat_;
  std::vector<Quadtree::Entry> sorted_;
  std::vector<double> values_;
};

/// Returns 1 for each point that was merged into an earlier one.
std::vector<std::uint8_t> merge_into_firsts(PointSet& points, Duplicates rule, unsigned threads) {
  constexpr std::size_t thread_nodes = 2048;
  // Equal positions always share a leaf.
  const Quadtree tree = Quadtree::of(
      points.size(),
      [&](std::size_t i) {
        return Position{points.x[i], points.y[i]};
      },
      LeafMerger::leaf_capacity, threads);
  std::vector<std::uint8_t> is_repeat(points.size());
  // A few crowded locations make few nodes, which the threads must still share.
  const std::size_t grain = std::clamp<std::size_t>(
      thread_nodes * LeafMerger::leaf_capacity * tree.nodes().size() / points.size(), 1,
      thread_nodes);
  parallel_for(tree.nodes().size(), grain, threads, [&](std::size_t first, std::size_t last) {
    LeafMerger merger(points.bands, rule, is_repeat);
    for (const Quadtree::Node& node : tree.nodes().subspan(first, last - first)) {
      if (node.is_leaf()) merger.merge(tree.entries().subspan(node.first, node.size()));
    }
  });
  return is_repeat;
}

void drop_repeats(PointSet& points, std::span<const std::uint8_t> is_repeat, unsigned threads) {
  std::vector<std::vector<double>*> columns = {&points.x, &points.y};
  for (Band& band : points.bands) columns.push_back(&band.values);
  parallel_for(columns.size(), 1, threads, [&](std::size_t index, std::size_t) {
    std::vector<double>& column = *columns[index];
    std::size_t kept = 0;
    for (std::size_t i = 0; i < column.size(); ++i) {
      column[kept] = column[i];
      kept += 1U - is_repeat[i];
    }
    column.resize(kept);
    if (2 * kept < column.capacity()) column.shrink_to_fit();
  });
}

/// The vertices of lines stay as they are. Where any other points merge, the lines come last.
PointSet merge_beside_lines(const PointSet& points, Duplicates rule, unsigned threads) {
  std::vector<std::uint32_t> vertices;
  std::vector<std::uint32_t> others;
  for (std::uint32_t i = 0; i < points.size(); ++i)
    (points.lines[i].feature > 0 ? vertices : others).push_back(i);
  PointSet merged = rows_of(points, others);
  if (has_any_value(merged)) merged = merge_duplicates(std::move(merged), rule, threads);
  if (merged.size() == others.size()) return points;
  merged.lines.resize(merged.size());
  append_points(merged, rows_of(points, vertices));
  for (const std::uint32_t i : vertices) merged.lines.push_back(points.lines[i]);
  return merged;
}

}  // namespace

PointSet merge_duplicates(PointSet points, Duplicates rule, unsigned threads) {
  check(points);
  if (rule == Duplicates::keep) return points;
  if (!points.lines.empty()) return merge_beside_lines(points, rule, threads);
  if (!points.weights.empty()) {
    // The weights merge by their mean, as one more band, and a dropped point takes no part.
    PointSet weights = {points.x, points.y, {{"", points.weights}}};
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (points.weights[i] > 0) continue;
      weights.bands[0].values[i] = std::nan("");
      for (Band& band : points.bands) band.values[i] = std::nan("");
    }
    points.weights =
        std::move(merge_duplicates(std::move(weights), Duplicates::mean, threads).bands[0].values);
    for (double& weight : points.weights) weight = std::isnan(weight) ? 0 : weight;
  }
  const std::vector<std::uint8_t> is_repeat = merge_into_firsts(points, rule, threads);
  drop_repeats(points, is_repeat, threads);
  return points;
}

}  // namespace idwgrid
