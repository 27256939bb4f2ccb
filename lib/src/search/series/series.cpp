// A local model ranks the stations around each target once, with some to spare. The bands then lie
// across the lanes of a vector, and each takes the first stations that have a value in it. Over all
// points, the values are one matrix product over another: weights by values, and weights by
// presence. What the lanes can't settle, such as a station on its target, goes to an Estimate.
#include "search/series/series.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/parallel.hpp"
#include "estimators/estimate.hpp"
#include "search/series/lanes.hpp"
#include "search/sweep.hpp"
#include "task/costs.hpp"
#include "task/formulas.hpp"

namespace idwgrid::series {
namespace {

using neighbors::Neighbor;
using neighbors::NeighborTable;

/// The targets that share a block of readings while it is in the cache.
constexpr std::size_t longest_run = 32 * product_targets;

/// How many points to list for each target, so that nearly every band finds enough with a value.
std::size_t depth_for(const Task& task) {
  const std::size_t points = task.sources.size();
  const std::size_t fewest = std::ranges::min(task.sources.bands(), {}, &SourceBand::count).count;
  return std::min((std::min(task.selection.limit(), points) + 1) * points / fewest * 2, points + 1);
}

/// Half of the task's memory is for blocks of readings, and half for the neighbours.
class SeriesEvaluator : public Evaluator {
 public:
  explicit SeriesEvaluator(const Task& task)
      : task_(task), sites_(task), counts_(round_up(task.bands(), block_bands)) {
    for (std::size_t band = 0; band < task.bands(); ++band) {
      const std::size_t count = task.sources.bands()[band].count;
      counts_[band] = static_cast<double>(count);
      has_marginal_band_ |= count > 1 && count == task.model.min_points;
    }
    sites_.for_each_in(sites_.tree().nodes()[0], [&](std::uint32_t site) {
      if (!is_product_ && (task.sources.has_weights() || sites_.count(site) > 1)) rows_ = 3;
    });
    bands_at_once_ = block_bands * (task.memory / 2 / sizeof(double) / block_size());
    if (task.bands() <= bands_at_once_) readings_ = readings_of({0, task.bands()});
  }

  [[nodiscard]] std::size_t batch_size() const override {
    // A target's stations take about twice the memory of its row in the table.
    const std::size_t bytes = 3 * NeighborTable::bytes_for(is_product_ ? 0 : depth_);
    const std::size_t each = std::clamp<std::size_t>((1U << 26U) / task_.bands(), 1024, 1U << 15U);
    return std::min(task_.memory / 2 / bytes, each * thread_count(task_.engine.threads));
  }

  void evaluate(const Window& window, const Output& output) override;

 private:
  class Pass;

  [[nodiscard]] std::size_t block_size() const { return sites_.size() * rows_ * block_bands; }
  /// The Blocks of these bands, one after another.
  [[nodiscard]] BigVector<double> readings_of(BandRange bands) const;

  const Task& task_;
  neighbors::Sites sites_;
  /// Every target uses every point, and needs no search.
  bool is_product_ = task_.sums_all_points();
  std::size_t depth_ = depth_for(task_);
  /// As a Block has them.
  std::size_t rows_ = 2;
  std::vector<double> counts_;
  /// Leaving a point out may leave a band with too few.
  bool has_marginal_band_ = false;
  /// The most bands whose readings fit the memory.
  std::size_t bands_at_once_ = 0;
  /// Empty unless that is all of them.
  BigVector<double> readings_;
};

BigVector<double> SeriesEvaluator::readings_of(BandRange bands) const {
  const std::size_t blocks = divide_up(bands.last - bands.first, block_bands);
  BigVector<double> readings(blocks * block_size());
  const auto fill = [&](std::size_t start, double* block) {
    std::fill_n(block, block_size(), 0.0);
    for (std::uint32_t first = 0, last = 0; first < sites_.size(); first = last) {
      last = first + (is_product_ ? 1 : sites_.count(first));
      for (std::size_t band = start; band < std::min(start + block_bands, bands.last); ++band) {
        double count = 0;
        double weight = 0;
        double sum = 0;
        for (std::size_t point = first; point < last; ++point) {
          if (std::isnan(sites_.value(point, band))) continue;
          ++count;
          weight += sites_.weight(point);
          sum += sites_.weight(point) * sites_.value(point, band);
        }
        double* own = block + first * rows_ * block_bands + (band - start);
        own[0] = count < 2 ? sum : sum / count;
        own[block_bands] = is_product_ ? weight : count;
        if (rows_ == 3) own[2 * block_bands] = count < 2 ? weight : weight / count;
      }
    }
  };
  const std::size_t grain = divide_up(1U << 18U, block_size());
  parallel_for(blocks, grain, task_.engine.threads, [&](std::size_t first, std::size_t last) {
    for (std::size_t block = first; block < last; ++block)
      fill(bands.first + block * block_bands, &readings[block * block_size()]);
  });
  return readings;
}

/// One thread's work on runs of a window's targets.
class SeriesEvaluator::Pass {
 public:
  Pass(const SeriesEvaluator& series, std::size_t length) : series_(series), run_(length) {
    if (series.is_product_) weights_.resize(length * sites_.size());
  }

  /// Takes up `count` targets, which are counted row after row. A product has no table.
  void start(const Window& window, const NeighborTable* table, std::size_t first,
             std::size_t count) {
    count_ = count;
    for (std::size_t i = 0; i < count; ++i) {
      Member& member = run_[i];
      member.target = sites_.target(window.column + (first + i) % window.columns,
                                    window.row + (first + i) / window.columns);
      member.known = {};
      if (table != nullptr) {
        list(member, (*table)[first + i], series_.depth_);
      } else {
        weigh_all(member, std::span(weights_).subspan(i * sites_.size(), sites_.size()));
      }
    }
  }

  /// Stores the values of the block's bands at those targets.
  void sum(const Block& block, BandRange bands, const Window& window, const Output& output) {
    Outcome outcome = Outcome::settled;
    for (std::size_t i = 0; i < count_; ++i) {
      if (!series_.is_product_) {
        outcome = select(block, run_[i], &values_[i]);
      } else if (i % product_targets == 0) {
        outcome =
            lanes_.multiply(task_, block, &weights_[i * sites_.size()], &values_[i], longest_run);
      }
      if (outcome == Outcome::unsettled || !run_[i].suits_lanes) settle(i, bands);
    }
    for (std::size_t band = bands.first; band < bands.last; ++band) {
      const double* values = &values_[(band - bands.first) * longest_run];
      for (std::size_t i = 0, length = 0; i < count_; i += length) {
        const neighbors::Target& target = run_[i].target;
        length = std::min(count_ - i, window.column + window.columns - target.column);
        output.store(band, target.column, target.row, std::span(values + i, length));
      }
    }
  }

 private:
  /// One target of the run.
  struct Member {
    neighbors::Target target;
    /// The sites that were found in a search for `depth` points, and the same for the lanes.
    neighbors::NearestSites known;
    std::size_t depth = 0;
    Nearby nearby;
    /// It holds the known sites where the table's were too few.
    std::vector<Neighbor> deeper;
    /// The lanes can't weigh a station that may lie on the target, nor leave out a part of one.
    bool suits_lanes = true;
  };

  /// The weight at one squared distance over that at another, which is not greater.
  [[nodiscard]] double relative_weight(double squared, double nearest) const {
    const double smoothing = model_.smoothing * model_.smoothing;
    const double ratio = (nearest + smoothing) / (squared + smoothing);
    return model_.power == 2 ? ratio : std::pow(ratio, model_.power / 2);
  }

  /// On the sphere, a short arc follows from its chord much sooner than from the metric.
  [[nodiscard]] double squared_to(std::uint32_t site, Position at,
                                  const neighbors::Spot& from) const {
    constexpr double diameter = 2 * Metric::earth_radius;
    constexpr std::size_t terms = arc_terms<double>(0.01);
    const neighbors::Spot to = sites_.spot(site);
    const neighbors::Spot way = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    const double chord = way[0] * way[0] + way[1] * way[1] + way[2] * way[2];
    if (!metric_.is_sphere() || chord < least_chord_ || chord > 0.5)
      return metric_.squared(at, sites_.at(site));
    if (chord > 0.01) return std::pow(diameter * std::asin(std::sqrt(chord)), 2);
    double sum = 0;
    for (std::size_t k = terms; k-- > 0;) sum = sum * chord + arc_series[k];
    return diameter * diameter * chord * sum;
  }

  void weigh_all(Member& member, std::span<double> weights) const {
    const neighbors::Target& target = member.target;
    const neighbors::Spot from = neighbors::spot_of(target.at, metric_);
    for (std::uint32_t point = 0, next_site = 0; point < weights.size(); ++point) {
      weights[point] = point < next_site ? weights[point - 1] : squared_to(point, target.at, from);
      if (point == next_site) next_site += sites_.count(point);
    }
    const bool leaves_out = target.left_out != no_point;
    if (leaves_out) weights[target.left_out] = HUGE_VAL;
    const double nearest = std::ranges::min(weights);
    member.suits_lanes = nearest > squared_tie_ && !(leaves_out && series_.has_marginal_band_);
    for (double& weight : weights)
      weight = weight < HUGE_VAL ? relative_weight(weight, nearest) : 0;
  }

  /// Makes stations of the sites that a search for `depth` points has found.
  void list(Member& member, std::span<const Neighbor> found, std::size_t depth) const {
    const Position at = member.target.at;
    std::vector<Station>& all = member.nearby.stations;
    all.clear();
    member.depth = depth;
    member.suits_lanes = true;
    std::size_t points = 0;
    for (const auto& [squared, site, taken] : found) {
      points += taken;
      member.suits_lanes &= squared > squared_tie_ && !sites_.holds(site, member.target.left_out);
      all.push_back(
          {std::sqrt(squared), relative_weight(squared, found[0].squared),
           model_.fit == Fit::plane ? metric_.offset(at, sites_.at(site), squared) : Position{},
           site});
    }
    member.nearby.is_whole = points < depth;
    rank_ties(member);
    member.known = {found.first(all.size()), member.nearby.is_whole};
  }

  /// Orders stations that tie from west to east, then from south to north, and drops those at the
  /// end, which may tie with sites that the search left out.
  void rank_ties(Member& member) const {
    const auto ties = [&](double nearer, double farther, double times = 1) {
      return farther - nearer <= times * task_.selection.tie_at(nearer);
    };
    const auto position = [&](const Station& own) {
      return metric_.short_way(member.target.at, sites_.at(own.site));
    };
    std::vector<Station>& all = member.nearby.stations;
    for (std::size_t first = 0, last = 1; first < all.size(); first = last++) {
      while (last < all.size() && ties(all[last - 1].distance, all[last].distance)) ++last;
      if (!member.nearby.is_whole && ties(all[last - 1].distance, all.back().distance, 3))
        return all.resize(first);
      if (last == first + 1) continue;
      // Where two tie with a third but not with each other, their rank depends on the band's gaps.
      member.suits_lanes &= ties(all[first].distance, all[last - 1].distance);
      std::sort(all.data() + first, all.data() + last,
                [&](const Station& a, const Station& b) { return position(a) < position(b); });
    }
  }

  void deepen(Member& member, std::size_t depth) const {
    neighbors::NeighborQuery query(sites_, task_.selection.with_limit(depth));
    const std::span<const Neighbor> found = query.find(member.target);
    member.deeper.assign(found.begin(), found.end());
    list(member, member.deeper, depth);
  }

  Outcome select(const Block& block, Member& member, double* values) const {
    while (member.suits_lanes) {
      const Outcome outcome = lanes_.select(task_, block, member.nearby, values, longest_run);
      if (outcome != Outcome::too_few_stations) return outcome;
      deepen(member, 2 * member.depth);
    }
    return Outcome::unsettled;
  }

  /// Gives one target the values that the lanes left open.
  void settle(std::size_t i, BandRange bands) {
    Member& member = run_[i];
    if (series_.is_product_ && !member.known.is_whole) {
      const bool suited = member.suits_lanes;
      deepen(member, series_.depth_);
      member.suits_lanes = suited;
    }
    for (std::size_t band = bands.first; band < bands.last; ++band) {
      double& value = values_[(band - bands.first) * longest_run + i];
      if (member.suits_lanes && !std::isinf(value)) continue;
      const SourceBand& own = task_.sources.bands()[band];
      value = estimate_.value_from(member.target, task_.sources.points().bands[own.index].values,
                                   own.centre(), member.known);
      if (own.half_range() > 0) value /= own.half_range();
    }
  }

  const SeriesEvaluator& series_;
  const Task& task_ = series_.task_;
  const neighbors::Sites& sites_ = series_.sites_;
  const Model& model_ = task_.model;
  Metric metric_ = task_.metric();
  neighbors::Estimate estimate_{sites_, model_};
  Lanes lanes_ = best_lanes();
  double squared_tie_ = std::pow(task_.selection.tie_at(0), 2);
  /// A shorter squared chord has too few digits to give its arc. Chords are in diameters, and
  /// rounding changes one by less than 1.6e-15.
  double least_chord_ = std::pow(1e-7 + 1.6e-15 / neighbors::allowed_distance_error(task_), 2);
  std::vector<Member> run_;
  std::size_t count_ = 0;
  /// For a product, a row for each target.
  std::vector<double> weights_;
  std::array<double, block_bands * longest_run> values_{};
};

void SeriesEvaluator::evaluate(const Window& window, const Output& output) {
  const std::size_t threads = thread_count(task_.engine.threads);
  const std::size_t length =
      round_up(std::min(divide_up(window.cells(), threads), longest_run), product_targets);
  const std::size_t runs = std::clamp<std::size_t>(window.cells() / length / threads / 8, 1, 16);
  std::optional<NeighborTable> table;
  if (!is_product_) {
    table.emplace(sites_, task_.selection.with_limit(depth_), window,
                  neighbors::allowed_distance_error(task_), output);
  }
  for (std::size_t start = 0; start < task_.bands(); start += bands_at_once_) {
    const std::size_t end = std::min(start + bands_at_once_, task_.bands());
    const BigVector<double> own =
        readings_.empty() ? readings_of({start, end}) : BigVector<double>();
    const double* readings = own.empty() ? readings_.data() : own.data();
    const auto take = [&](std::size_t first, std::size_t last) {
      Pass pass(*this, length);
      for (; first < last; first += length) {
        pass.start(window, table ? &*table : nullptr, first, std::min(length, last - first));
        for (std::size_t band = start; band < end; band += block_bands) {
          output.throw_if_cancelled();
          pass.sum({readings + (band - start) / block_bands * block_size(), rows_, &counts_[band]},
                   {band, std::min(band + block_bands, end)}, window, output);
        }
      }
    };
    parallel_for(window.cells(), length * runs, task_.engine.threads, take);
  }
}

// The costs here are nanoseconds of one core, and rough: a series and its tasks apart take very
// different times, unless those tasks are few.

double weight_cost(const Task& task) {
  return task.model.power == 2 ? 1 : 5;
}

/// An area alone holds the same share of every band's points.
double points_used(const Task& task) {
  const std::size_t limit = task.model.neighbors > 0 ? task.model.neighbors : 16;
  return static_cast<double>(std::min(task.sources.size(), limit));
}

Offer offer_series(const Task& task, const Processor& processor) {
  const Model& model = task.model;
  const std::vector<double>& powers = model.band_powers;
  const bool has_ellipse = model.ellipse || task.selection.ellipse();
  if (processor || neighbors::Estimate::unknown_to_terms(model) ||
      (model.fit == Fit::plane && has_ellipse) || (model.max_gap && task.sums_all_points()) ||
      std::ranges::adjacent_find(powers, std::not_equal_to()) != powers.end() ||
      task.sources.size() * 3 * block_bands * sizeof(double) > task.memory / 2) {
    return {.refusal = prose("it can't take these bands together")};
  }
  const auto points = static_cast<double>(task.sources.size());
  const auto bands = static_cast<double>(round_up(task.bands(), block_bands));
  const auto fewest =
      static_cast<double>(std::ranges::min(task.sources.bands(), {}, &SourceBand::count).count);
  const double depth =
      model.barriers.empty() ? std::min(points, 2 * points_used(task) * points / fewest) : points;
  const double each = task.sums_all_points() ? points * (5 * weight_cost(task) + bands / 8)
                                             : 300 + depth * (60 + bands / 4);
  const auto targets = static_cast<double>(task.targets.size());
  return {.seconds = costs::on_host_threads(task, points * (100 + 10 * bands) + targets * each)};
}

std::unique_ptr<Evaluator> prepare_series(const Task& task, const Processor& /*host*/) {
  return std::make_unique<SeriesEvaluator>(task);
}

}  // namespace

const MethodEntry product_method = {Method::direct, false, summing_options(), offer_series,
                                    prepare_series};
const MethodEntry selecting_method = {Method::neighbors,
                                      true,
                                      {"power", "smoothing", "distance", "anisotropy", "min-points",
                                       "neighbors", "radius", "ellipse", "barriers", "fit"},
                                      offer_series,
                                      prepare_series};

Task task_for(const Interpolator& surface, const Targets& targets) {
  const Engine& engine = surface.engine();
  Sources sources = Sources::with_gaps(surface.points(), targets, engine.threads);
  Model model = surface.model();
  model.power = power_of(model, 0);
  // Whether a point lies on a target depends on the band's gaps. At power 0, none is looked for.
  CoincidentPoints none(sources, targets, {.power = 0}, engine.threads);
  return {std::move(model),   engine,          targets,          Indexes::of(surface),
          std::move(sources), std::move(none), engine.memory / 2};
}

bool is_slower_apart(const Task& task, double seconds) {
  const PointSet& points = task.sources.points();
  const auto bands = static_cast<double>(round_up(task.bands(), block_bands));
  const double used = points_used(task);
  std::unordered_map<std::vector<bool>, std::size_t> patterns;
  std::vector<bool> pattern(points.size());
  double tasks = 0;
  double sources = 0;
  for (const SourceBand& band : task.sources.bands()) {
    for (std::size_t i = 0; i < points.size(); ++i)
      pattern[i] = takes_part(points, points.bands[band.index], i);
    if (patterns[pattern]++ % Sources::max_bands != 0) continue;
    ++tasks;
    sources += static_cast<double>(band.count);
    const double each = task.sums_all_points()
                            ? weight_cost(task) * std::min(sources / 2, 50 * tasks) + 2 * bands
                            : tasks * (20 + 5 * used) + bands * used / 2;
    const double apart =
        tasks * 100'000 + sources * 100 + static_cast<double>(task.targets.size()) * each;
    if (tasks > 1 && costs::on_host_threads(task, apart) > seconds) return true;
  }
  return false;
}

}  // namespace idwgrid::series
