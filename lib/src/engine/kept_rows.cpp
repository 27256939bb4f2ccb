#include "engine/kept_rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "base/message.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "engine/computation.hpp"
#include "estimators/estimate.hpp"
#include "idwgrid/kept_weights.hpp"
#include "model/cell_source.hpp"
#include "search/series/series.hpp"
#include "search/sweep.hpp"

namespace idwgrid {
namespace {

constexpr std::size_t targets_in_part = 4096;

const Interpolator& with_keepable_weights(const Interpolator& surface) {
  const Model& model = surface.model();
  if (const auto unknown = neighbors::Estimate::unknown_to_terms(model)) {
    throw UsageError(prose("weights can't be kept for this model with ", *unknown,
                           "\nLeave it out, or give the Interpolator new values instead."));
  }
  if (!Selection(model).is_local()) {
    throw UsageError(prose("every point weighs on every location, which is too much to keep\nPass ",
                           "neighbors"_option, " or ", "radius"_option, "."));
  }
  if (std::ranges::adjacent_find(model.band_powers, std::not_equal_to()) !=
      model.band_powers.end()) {
    throw UsageError(prose("the bands have different powers, and so different weights\nPass one ",
                           "power"_option, "."));
  }
  return surface;
}

}  // namespace

KeptRows::KeptRows(const Interpolator& surface, const Grid& grid, const Progress& progress)
    : surface_(with_keepable_weights(surface)),
      targets_(grid, Metric(surface.model(), surface.points())),
      task_(series::task_for(surface_, targets_)) {
  find_rows(progress);
}

KeptRows::KeptRows(const Interpolator& surface, const Places& places, const Progress& progress)
    : x_(places.x.begin(), places.x.end()),
      y_(places.y.begin(), places.y.end()),
      leave_out_(places.leave_out.begin(), places.leave_out.end()),
      surface_(with_keepable_weights(surface)),
      targets_(Places{x_, y_, leave_out_}, Metric(surface.model(), surface.points())),
      task_(series::task_for(surface_, targets_)) {
  find_rows(progress);
}

void KeptRows::find_rows(const Progress& progress) {
  using neighbors::NeighborTable;
  if (targets() == 0) return;
  const unsigned threads = thread_count(task_.engine.threads);
  std::size_t done = 0;
  // Strips of whole rows, or of a part of one, keep the targets in their order.
  const std::size_t most = 16 * targets_in_part * threads;
  const std::size_t columns = std::min(most, targets_.whole().columns);
  const std::size_t rows = std::bit_floor(most / columns);
  for_each_piece(targets_.whole(), {columns, rows}, [&](const Window& strip) {
    const NeighborTable table(sites_, task_.selection, strip,
                              neighbors::allowed_distance_error(task_));
    const std::size_t before = parts_.size();
    parts_.resize(before + divide_up(table.size(), targets_in_part));
    parallel_for(table.size(), targets_in_part, threads, [&](std::size_t first, std::size_t last) {
      neighbors::Estimate estimate(sites_, task_.model);
      Part& part = parts_[before + first / targets_in_part] = {done + first, last - first};
      for (std::uint32_t i = 0; i < part.count; ++i) {
        if (table[first + i].empty()) continue;
        const auto terms = estimate.terms(table.target(first + i), table[first + i]);
        if (!terms.empty()) part.rows.push_back({i, static_cast<std::uint32_t>(terms.size())});
        for (const auto& [point, weight] : terms) {
          part.points.push_back(point);
          part.weights.push_back(weight);
        }
      }
      part.points.shrink_to_fit();
      part.weights.shrink_to_fit();
    });
    done += table.size();
    report_progress(progress, static_cast<double>(done) / static_cast<double>(targets()));
  });
}

KeptRows::Range KeptRows::range_of(std::span<const double> values) const {
  const PointSet& points = surface_.points();
  Range all;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!has_weight(points, i)) continue;
    all = {std::min(all.lowest, values[i]), std::max(all.highest, values[i]),
           all.has_gap || std::isnan(values[i])};
  }
  if (all.lowest == -HUGE_VAL || all.highest == HUGE_VAL) {
    const auto bad = std::ranges::find_if(values, [](double value) { return std::isinf(value); });
    throw InputError(message("point ", bad - values.begin() + 1, " has the value ", *bad,
                             "\nUse NaN for a missing value."));
  }
  return all;
}

void KeptRows::apply_part(const Part& part, std::span<const double> values, Range range,
                          std::span<double> results) const {
  results = results.subspan(part.first, part.count);
  std::ranges::fill(results, std::nan(""));
  if (range.lowest > range.highest) return;
  neighbors::Estimate afresh(sites_, task_.model);
  const std::size_t columns = targets_.whole().columns;
  // An offset from here is within both the range and the value's own size, and so is its rounding.
  const double centre = std::clamp(0.0, range.lowest, range.highest);
  const std::uint32_t* points = part.points.data();
  const double* weights = part.weights.data();
  for (const auto [target, terms] : part.rows) {
    double sum = 0;
    for (std::uint32_t i = 0; i < terms; ++i) sum += weights[i] * (values[points[i]] - centre);
    points += terms;
    weights += terms;
    if (std::isnan(sum)) {
      const std::size_t index = part.first + target;
      sum = afresh.value_from(sites_.target(index % columns, index / columns), values, centre);
    }
    results[target] = std::min(std::max(centre + sum, range.lowest), range.highest);
  }
}

void KeptRows::apply(const std::vector<std::span<const double>>& bands,
                     std::span<double> results) const {
  if (results.size() != bands.size() * targets()) {
    throw UsageError(message("there will be ", bands.size() * targets(),
                             " results, and the buffer holds ", results.size()));
  }
  std::vector<Range> ranges;
  for (const std::span<const double> values : bands) {
    if (values.size() != points())
      throw InputError(message("there are ", values.size(), " values for ", points(), " points"));
    ranges.push_back(range_of(values));
  }
  if (results.empty()) return;

  // Where many bands have gaps, one search for all of them costs less than one for each row that
  // meets a gap.
  const auto has_some_gaps = [](Range own) { return own.has_gap && own.lowest <= own.highest; };
  if (std::ranges::count_if(ranges, has_some_gaps) >= 16) {
    std::vector<Band> given;
    for (const std::span<const double> values : bands)
      given.push_back({"", {values.begin(), values.end()}});
    Model model = task_.model;
    model.band_powers = {};
    Engine on_host = task_.engine;
    on_host.method = Method::automatic;
    on_host.device = "host";
    return Computation(surface_.with(model, on_host).with_values(std::move(given)), targets_)
        .read(targets_.whole(), results, {});
  }
  parallel_for(bands.size() * parts_.size(), 4, task_.engine.threads,
               [&](std::size_t first, std::size_t last) {
                 for (std::size_t i = first; i < last; ++i) {
                   const std::size_t band = i / parts_.size();
                   apply_part(parts_[i % parts_.size()], bands[band], ranges[band],
                              results.subspan(band * targets(), targets()));
                 }
               });
}

std::size_t KeptRows::entries() const {
  std::size_t count = 0;
  for (const Part& part : parts_)
    count += part.weights.size() - static_cast<std::size_t>(std::ranges::count(part.weights, 0.0));
  if (std::max(count, targets()) >= std::numeric_limits<int>::max()) {
    throw UsageError(message(count, " weights in ", targets(),
                             " rows are too many for one matrix\nTake a part of the locations."));
  }
  return count;
}

void KeptRows::copy_rows(int* starts, int* columns, double* weights) const {
  std::vector<std::pair<std::uint32_t, double>> sorted;
  std::size_t next = 0;
  int count = 0;
  for (const Part& part : parts_) {
    std::size_t term = 0;
    for (const auto [target, terms] : part.rows) {
      while (next <= part.first + target) starts[next++] = count;
      sorted.clear();
      for (const std::size_t end = term + terms; term < end; ++term) {
        if (part.weights[term] != 0) sorted.emplace_back(part.points[term], part.weights[term]);
      }
      std::ranges::sort(sorted);
      for (const auto& [point, weight] : sorted) {
        columns[count] = static_cast<int>(point);
        weights[count++] = weight;
      }
    }
  }
  while (next <= targets()) starts[next++] = count;
}

KeptWeights::KeptWeights(const Interpolator& surface, const Grid& grid, const Progress& progress)
    : rows_(std::make_shared<const KeptRows>(surface, grid, progress)) {}

KeptWeights::KeptWeights(const Interpolator& surface, const Places& places,
                         const Progress& progress)
    : rows_(std::make_shared<const KeptRows>(surface, places, progress)) {}

std::size_t KeptWeights::targets() const {
  return rows_->targets();
}

std::size_t KeptWeights::points() const {
  return rows_->points();
}

void KeptWeights::apply(std::span<const double> values, std::span<double> results) const {
  if (values.size() % points() != 0) {
    throw InputError(message("there are ", values.size(), " values for ", points(),
                             " points\nGive a value for each point, band after band."));
  }
  std::vector<std::span<const double>> bands;
  for (std::size_t first = 0; first < values.size(); first += points())
    bands.push_back(values.subspan(first, points()));
  rows_->apply(bands, results);
}

std::size_t KeptWeights::entries() const {
  return rows_->entries();
}

void KeptWeights::copy_rows(int* starts, int* columns, double* weights) const {
  rows_->copy_rows(starts, columns, weights);
}

}  // namespace idwgrid
