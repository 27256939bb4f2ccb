#include "methods/series/series.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <unordered_map>
#include <utility>

#include "base/parallel.hpp"
#include "methods/series/row.hpp"
#include "methods/shared/method.hpp"

namespace idwgrid::series {
namespace {

/// The targets that share a block of readings while it is in the cache.
constexpr std::size_t longest_run = 32 * product_targets;

/// Half the memory is for whoever holds the cells, and a quarter for the threads.
std::size_t memory_for_readings(const Engine& engine) {
  return engine.memory / 4;
}

/// Brings a band's values into [-1, 1], as Output expects them.
auto scaling_of(const SourceBand& range) {
  return [centre = range.centre(), half_range = range.half_range()](double value) {
    return half_range > 0 ? (value - centre) / half_range : 0;
  };
}

}  // namespace

bool is_quicker(const Interpolator& surface, const Targets& targets) {
  const PointSet& points = surface.points();
  const Model& model = surface.model();
  const Engine& engine = surface.engine();
  if (points.bands.size() < block_bands / 2 || engine.method != Method::automatic ||
      (engine.device != "auto" && engine.device != "host") ||
      !Series::takes(model, points.size(), engine)) {
    return false;
  }

  const auto count = static_cast<double>(points.size());
  const auto bands = static_cast<double>(round_up(points.bands.size(), block_bands));
  std::unordered_map<std::vector<bool>, std::size_t> patterns;
  std::vector<bool> pattern(points.size());
  double tasks = 0;
  double fewest = count;
  double task_points = 0;
  for (const Band& band : points.bands) {
    double present = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      pattern[i] = takes_part(points, band, i);
      present += pattern[i] ? 1 : 0;
    }
    if (present == 0 || patterns[pattern]++ % Sources::max_bands != 0) continue;
    ++tasks;
    task_points += present;
    fewest = std::min(fewest, present);
  }

  // Nanoseconds of one core, roughly: the two ways are far apart but for a few tasks.
  const auto cells = static_cast<double>(targets.size());
  double in_tasks = tasks * 100'000 + task_points * 100;
  double in_series = count * (100 + 10 * bands);
  if (Selection(model).is_local() || model.fit == Fit::plane) {
    // An area alone holds the same share of every band's points.
    const double used =
        std::min(count, model.neighbors > 0 ? static_cast<double>(model.neighbors) : 16);
    const double depth =
        model.barriers.empty() ? std::min(count, 2 * used * count / fewest) : count;
    in_tasks += cells * (tasks * (20 + 5 * used) + bands * used / 2);
    in_series += cells * (300 + depth * (60 + bands / 4));
  } else {
    in_tasks += cells * (std::min(task_points / 2, 50 * tasks) + 2 * bands);
    in_series += cells * count * ((power_of(model, 0) == 2 ? 5 : 25) + bands / 8);
  }
  return tasks > 1 && in_series < in_tasks;
}

bool Series::takes(const Model& model, std::size_t points, const Engine& engine) {
  const Selection selection(model);
  const bool is_plane = model.fit == Fit::plane;
  return !unknown_to_rows(model) && model.sectors == 0 &&
         !(is_plane && (model.ellipse || selection.ellipse())) &&
         (!model.max_gap || selection.is_local() || is_plane) &&
         std::ranges::adjacent_find(model.band_powers, std::not_equal_to()) ==
             model.band_powers.end() &&
         points * 3 * block_bands * sizeof(double) <= memory_for_readings(engine);
}

Series::Series(const Stations& stations, std::vector<std::span<const double>> bands,
               const Engine& engine)
    : stations_(stations),
      bands_(std::move(bands)),
      engine_(engine),
      ranges_(bands_.size()),
      counts_(round_up(bands_.size(), block_bands)),
      bands_at_once_(block_bands * (memory_for_readings(engine) / sizeof(double) / block_size())) {
  const std::size_t grain = divide_up(1U << 17U, stations.size());
  parallel_for(bands_.size(), grain, engine.threads, [&](std::size_t first, std::size_t last) {
    for (std::size_t band = first; band < last; ++band) {
      SourceBand range = {band, HUGE_VAL, -HUGE_VAL};
      std::size_t count = 0;
      for (std::size_t point = 0; point < bands_[band].size(); ++point) {
        if (stations.weight_of(point) == 0) continue;
        const double value = bands_[band][point];
        range.lowest = std::min(range.lowest, value);
        range.highest = std::max(range.highest, value);
        count += std::isnan(value) ? 0 : 1;
      }
      ranges_[band] = count > 0 ? range : SourceBand{band};
      counts_[band] = static_cast<double>(count);
    }
  });
  has_marginal_band_ =
      stations.model().min_points > 1 &&
      std::ranges::count(counts_, static_cast<double>(stations.model().min_points)) > 0;
  if (bands_.size() <= bands_at_once_) readings_ = readings_of({0, bands_.size()});
}

bool Series::is_product() const {
  return !stations_.selection().is_local() && stations_.model().fit == Fit::mean;
}

Plan Series::plan() const {
  return {.method = is_product() ? Method::direct : Method::neighbors, .device = "host"};
}

BigVector<double> Series::readings_of(BandRange bands) const {
  const std::size_t blocks = divide_up(bands.last - bands.first, block_bands);
  const bool as_sums = is_product();
  const std::size_t count_of_rows = rows();
  BigVector<double> readings(blocks * block_size());
  const auto fill = [&](std::size_t band, double* into) {
    const auto scaled = scaling_of(ranges_[band]);
    for (std::size_t station = 0; station < stations_.size(); ++station) {
      double count = 0;
      double weight = 0;
      double sum = 0;
      for (const Quadtree::Entry& entry : stations_.points_at(station)) {
        const double value = bands_[band][entry.index];
        if (std::isnan(value)) continue;
        ++count;
        weight += stations_.weight_of(entry.index);
        sum += stations_.weight_of(entry.index) * scaled(value);
      }
      double* own = into + station * count_of_rows * block_bands;
      own[0] = as_sums || count < 2 ? sum : sum / count;
      own[block_bands] = as_sums ? weight : count;
      if (count_of_rows == 3) own[2 * block_bands] = count < 2 ? weight : weight / count;
    }
  };
  const std::size_t grain = divide_up(1U << 18U, block_size());
  parallel_for(blocks, grain, engine_.threads, [&](std::size_t first, std::size_t last) {
    for (std::size_t block = first; block < last; ++block) {
      double* own = &readings[block * block_size()];
      const std::size_t start = bands.first + block * block_bands;
      if (start + block_bands > bands.last) std::fill_n(own, block_size(), 0.0);
      for (std::size_t band = start; band < std::min(start + block_bands, bands.last); ++band)
        fill(band, own + (band - start));
    }
  });
  return readings;
}

/// One thread's work on runs of targets. What the lanes can't settle goes to a Row.
class Series::Pass {
 public:
  Pass(const Series& series, std::size_t length)
      : series_(series), stations_(series.stations_), search_(stations_), targets_(length) {
    if (series.is_product()) weights_.resize(length * stations_.size());
  }

  void start(const Window& window, std::size_t first, std::size_t count) {
    count_ = count;
    const std::size_t limit = std::min(stations_.selection().limit(), stations_.size());
    for (std::size_t i = 0; i < count; ++i) {
      stations_.aim(targets_[i], window, first + i);
      if (series_.is_product()) {
        weigh_all(i);
      } else {
        search_.find(targets_[i], 2 * limit + 2);
        weigh_candidates(i);
      }
    }
  }

  /// Returns the values of each of the block's bands, `longest_run` apart.
  const double* sum(const Block& block, std::size_t first_band) {
    const bool is_product = series_.is_product();
    Outcome outcome = Outcome::settled;
    for (std::size_t i = 0; i < count_; ++i) {
      if (!is_product) {
        outcome = select(block, i);
      } else if (i % product_targets == 0) {
        outcome = lanes_.multiply(stations_, block, &weights_[i * stations_.size()], &values_[i],
                                  longest_run);
      }
      if (outcome == Outcome::unsettled || by_rows_[i]) settle(i, first_band);
    }
    return values_.data();
  }

 private:
  /// Whether the station's readings hold for this target; sets `by_rows` where no others' do.
  bool serves(std::size_t i, std::size_t station, double squared) {
    if (targets_[i].left_out != no_point) {
      const auto points = stations_.points_at(station);
      if (std::ranges::count(points, targets_[i].left_out, &Quadtree::Entry::index) > 0) {
        by_rows_[i] |= points.size() > 1;
        return false;
      }
    }
    by_rows_[i] |= squared <= may_coincide_;
    return true;
  }

  void weigh_all(std::size_t i) {
    const std::span own = std::span(weights_).subspan(i * stations_.size(), stations_.size());
    by_rows_[i] = targets_[i].left_out != no_point && series_.has_marginal_band_;
    double nearest = HUGE_VAL;
    for (std::size_t station = 0; station < own.size(); ++station) {
      const double squared = stations_.squared(targets_[i], station);
      own[station] = serves(i, station, squared) ? squared : HUGE_VAL;
      nearest = std::min(nearest, own[station]);
    }
    for (double& weight : own)
      weight = weight < HUGE_VAL ? stations_.relative_weight(weight, nearest) : 0;
  }

  void weigh_candidates(std::size_t i) {
    std::vector<Candidate>& candidates = targets_[i].candidates;
    by_rows_[i] = targets_[i].has_chain;
    std::erase_if(candidates, [&](const Candidate& own) {
      return !serves(i, own.station, own.squared) && stations_.points_at(own.station).size() == 1;
    });
    double nearest = HUGE_VAL;
    for (const Candidate& own : candidates) nearest = std::min(nearest, own.squared);
    for (Candidate& own : candidates) own.weight = stations_.relative_weight(own.squared, nearest);
  }

  Outcome select(const Block& block, std::size_t i) {
    while (!by_rows_[i]) {
      const Outcome outcome =
          lanes_.select(stations_, block, targets_[i], &values_[i], longest_run);
      if (outcome != Outcome::too_few_candidates) return outcome;
      search_.deepen(targets_[i]);
      weigh_candidates(i);
    }
    return Outcome::unsettled;
  }

  void settle(std::size_t i, std::size_t first_band) {
    // A Row may search again, which would lose the candidates' weights.
    apart_ = targets_[i];
    const std::size_t bands = std::min(block_bands, series_.bands_.size() - first_band);
    for (std::size_t band = first_band; band < first_band + bands; ++band) {
      double& value = values_[(band - first_band) * longest_run + i];
      if (!by_rows_[i] && !std::isinf(value)) continue;
      value = series_.counts_[band] == 0
                  ? std::nan("")
                  : row_.value(apart_, series_.bands_[band], scaling_of(series_.ranges_[band]));
    }
  }

  const Series& series_;
  const Stations& stations_;
  Search search_;
  Row row_{search_};
  Lanes lanes_ = best_lanes();
  /// No station beyond this squared distance lies on its target.
  double may_coincide_ = std::pow(stations_.selection().tie_at(0), 2);
  std::vector<Nearby> targets_;
  std::size_t count_ = 0;
  /// For a product, a row for each target.
  std::vector<double> weights_;
  std::array<bool, longest_run> by_rows_{};
  std::array<double, block_bands * longest_run> values_{};
  Nearby apart_;
};

void Series::evaluate(const Window& window, const Output& output,
                      std::atomic<std::size_t>& done) const {
  const std::size_t threads = thread_count(engine_.threads);
  const std::size_t listed = std::min(stations_.selection().limit(), stations_.size() / 4 + 1) * 4;
  const std::size_t fitting = engine_.memory / 4 / threads / listed / sizeof(Candidate);
  const std::size_t length =
      round_up(std::clamp<std::size_t>(std::min(fitting, divide_up(window.cells(), threads)), 1,
                                       longest_run),
               product_targets);
  const std::size_t runs_at_once =
      std::clamp<std::size_t>(window.cells() / length / threads / 8, 1, 16);

  for (std::size_t start = 0; start < bands_.size(); start += bands_at_once_) {
    const std::size_t end = std::min(start + bands_at_once_, bands_.size());
    const BigVector<double> own =
        readings_.empty() ? readings_of({start, end}) : BigVector<double>();
    const double* readings = own.empty() ? readings_.data() : own.data();
    const auto take = [&](std::size_t first, std::size_t last) {
      Pass pass(*this, length);
      for (; first < last; first += length) {
        const std::size_t count = std::min(length, last - first);
        pass.start(window, first, count);
        for (std::size_t band = start; band < end; band += block_bands) {
          output.throw_if_cancelled();
          const double* values = pass.sum(
              {readings + (band - start) / block_bands * block_size(), rows(), &counts_[band]},
              band);
          for (std::size_t i = 0; i < std::min(block_bands, end - band); ++i)
            output.store(band + i, first, 0, std::span(values + i * longest_run, count));
        }
        done += count * (end - start);
      }
    };
    parallel_for(window.cells(), length * runs_at_once, engine_.threads, take);
  }
}

}  // namespace idwgrid::series
