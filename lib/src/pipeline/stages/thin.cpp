// A median is steadier than the readings that it stands for, so the engine's error is too small for
// a new reading. Where errors are wanted, thinning therefore adds a set of parts with the variance
// that each block hides. That is interpolated like any other, and joins the error on the way back.
#include "pipeline/stages/thin.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/parallel.hpp"
#include "model/checks.hpp"
#include "model/lines.hpp"
#include "model/longitudes.hpp"
#include "model/stages.hpp"
#include "pipeline/stages/stage.hpp"

namespace idwgrid {
namespace {

double block_side(const Stages& stages, bool on_sphere) {
  if (!on_sphere) return stages.thin;
  if (stages.thin_in_metres) return stages.thin / LocalMap::metres_per_degree;
  if (stages.thin <= 90) return stages.thin;
  throw UsageError(prose("thin"_option, " ", stages.thin, " is in degrees here\nWrite ",
                         stages.thin, "m for metres."));
}

/// A coordinate that misses an edge by its rounding alone is on it: 0.3 starts a block of 0.1.
double block_number(double coordinate, double side) {
  const double blocks = coordinate / side;
  return std::floor(blocks + 4e-16 * std::abs(blocks));
}

/// From -180 to 180, so that a block is the same in any turn.
double in_first_turn(double longitude) {
  return longitude - 360 * std::floor((longitude + 180) / 360);
}

/// Passes over the number at the index `skipped`.
double sorted_median(const std::vector<double>& sorted, std::size_t skipped = no_point) {
  const std::size_t count = sorted.size() - (skipped == no_point ? 0 : 1);
  if (count == 0) return std::nan("");
  const auto at = [&](std::size_t i) { return sorted[i < skipped ? i : i + 1]; };
  return std::midpoint(at((count - 1) / 2), at(count / 2));
}

/// The median of a column in one block, with or without any one of its numbers. Bearings are first
/// written within half a turn of their mean direction.
class Median {
 public:
  Median(std::span<const std::size_t> members, const std::vector<double>& column, bool is_bearing)
      : is_bearing_(is_bearing) {
    sorted_.reserve(members.size());
    for (const std::size_t i : members) {
      if (!std::isnan(column[i])) sorted_.push_back(key_of(column[i]));
    }
    std::ranges::sort(sorted_);
    for (const double bearing : std::span(sorted_).first(is_bearing ? sorted_.size() : 0))
      sum_ = {sum_.x + direction_at(bearing).x, sum_.y + direction_at(bearing).y};
  }

  /// `own` is one of the numbers, or NaN to keep them all.
  [[nodiscard]] double without(double own = std::nan("")) const {
    const std::size_t size = sorted_.size();
    const std::size_t count = size - (std::isnan(own) ? 0 : 1);
    if (count == 0) return std::nan("");
    const auto rank =
        static_cast<std::size_t>(std::ranges::lower_bound(sorted_, key_of(own)) - sorted_.begin());
    if (!is_bearing_) return sorted_median(sorted_, count == size ? no_point : rank);

    const Position rest = count == size ? sum_ : offset_between(direction_at(key_of(own)), sum_);
    const double mean =
        bearing_of({rest.x / static_cast<double>(count), rest.y / static_cast<double>(count)});
    if (std::isnan(mean)) return mean;
    // The circle is cut opposite the mean, so the order starts at the first bearing after that.
    const auto is_before_cut = [&](double each) {
      return turned_towards(each, mean) - each > (mean < 180 ? -180 : 180);
    };
    const auto cut = static_cast<std::size_t>(std::ranges::partition_point(sorted_, is_before_cut) -
                                              sorted_.begin());
    const std::size_t skipped = count == size ? size : (rank + size - cut) % size;
    const auto at = [&](std::size_t i) {
      return turned_towards(sorted_[(cut + i + (i < skipped ? 0 : 1)) % size], mean);
    };
    return std::midpoint(at((count - 1) / 2), at(count / 2));
  }

 private:
  [[nodiscard]] double key_of(double number) const {
    return is_bearing_ ? number - 360 * std::floor(number / 360) : number;
  }

  bool is_bearing_;
  std::vector<double> sorted_;
  /// Of the bearings' unit vectors.
  Position sum_;
};

/// Takes the part along `axis` out of `column`. Returns false for an axis of no length.
bool remove_part_along(const std::vector<double>& axis, std::vector<double>& column) {
  const double squares = std::inner_product(axis.begin(), axis.end(), axis.begin(), 0.0);
  if (!(squares > 0)) return false;
  const double slope = std::inner_product(axis.begin(), axis.end(), column.begin(), 0.0) / squares;
  for (std::size_t i = 0; i < axis.size(); ++i) column[i] -= slope * axis[i];
  return true;
}

/// By how much a reading's variance exceeds that of their median, for readings that differ from
/// that median by `z`. It is measured about their plane, since the map follows the slope. NaN where
/// there are too few for that.
double hidden_variance(std::vector<double> x, std::vector<double> y, std::vector<double> z) {
  const auto count = static_cast<double>(z.size());
  if (count == 1) return 0;
  const std::vector<double> ones(z.size(), 1);
  for (std::vector<double>* column : {&x, &y, &z}) remove_part_along(ones, *column);
  remove_part_along(x, y);
  double freedom = count - 1;
  for (const std::vector<double>* axis : {&x, &y}) freedom -= remove_part_along(*axis, z) ? 1 : 0;
  if (freedom < 1) return std::nan("");
  return std::inner_product(z.begin(), z.end(), z.begin(), 0.0) / freedom * (1 - 1 / count);
}

class ThinStage : public Stage {
 public:
  explicit ThinStage(const StageInputs& job)
      : job_(job), side_(block_side(job.stages, job.on_sphere)) {}

  [[nodiscard]] Position group_of(Position point) const override {
    return {block_number(job_.on_sphere ? in_first_turn(point.x) : point.x, side_),
            block_number(point.y, side_)};
  }

  void forward(PointSet& points) const override {
    const Thinning thinning(points, job_.stages, job_.on_sphere, job_.engine.threads);
    PointSet thinned = thinning.medians();
    std::vector<Band> hidden;
    for (std::size_t band = 0; job_.needs_errors() && band < job_.bands(); ++band) {
      hidden.push_back(
          {points.bands[band].name, thinning.hidden_variances(band, thinned.bands[band].values)});
    }
    insert_parts(thinned, job_.bands(), std::move(hidden));
    points = std::move(thinned);
  }

 private:
  const StageInputs& job_;
  double side_;
};

/// Later stages put their sets before that of the hidden variances, so it is the last.
class ScatterStage : public Stage {
 public:
  void back(Estimates& estimates) const override {
    for (std::size_t i = 0; !estimates.errors.empty() && i < estimates.size(); ++i) {
      double& error = estimates.errors[0][i];
      error = std::sqrt(error * error + std::fmax(estimates.values.back()[i], 0));
    }
  }
};

}  // namespace

std::unique_ptr<Stage> scatter_stage(const StageInputs& job) {
  return job.stages.thin > 0 && job.needs_errors() ? std::make_unique<ScatterStage>() : nullptr;
}

std::unique_ptr<Stage> thin_stage(const StageInputs& job) {
  if (job.stages.thin == 0) return nullptr;
  if (!(job.stages.thin > 0 && std::isfinite(job.stages.thin)))
    throw UsageError(prose("thin"_option, " takes a length above 0"));
  if (job.model.line_spacing)
    refuse_together(prose("thin"_option), prose("line-spacing"_option),
                    "it would break up the lines");
  return std::make_unique<ThinStage>(job);
}

Thinning::Thinning(const PointSet& points, const Stages& stages, bool on_sphere, unsigned threads)
    : points_(&points), transform_(stages.transform), threads_(threads) {
  const double side = block_side(stages, on_sphere);
  if (on_sphere) longitudes_ = points.x;
  for (double& x : longitudes_) x = in_first_turn(x);

  std::vector<std::tuple<double, double, std::size_t>> placed;
  placed.reserve(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto uses_it = [&](const Band& band) { return takes_part(points, band, i); };
    if (std::ranges::none_of(points.bands, uses_it)) continue;
    const double row = block_number(points.y[i], side);
    const double column = block_number(on_sphere ? longitudes_[i] : points.x[i], side);
    if (!(std::abs(row) < 1e14 && std::abs(column) < 1e14)) {
      throw UsageError(
          prose("thin"_option, " ", stages.thin, " is finer than the rounding of the coordinates"));
    }
    placed.emplace_back(row, column, i);
  }
  std::ranges::sort(placed);
  for (std::size_t i = 0; i < placed.size(); ++i) {
    const auto [row, column, point] = placed[i];
    if (i == 0 || row != std::get<0>(placed[i - 1]) || column != std::get<1>(placed[i - 1]))
      starts_.push_back(i);
    members_.push_back(point);
  }
  starts_.push_back(placed.size());
}

template <typename Visit>
PointSet Thinning::summarised(std::size_t count, const Visit& visit) const {
  const PointSet& points = *points_;
  PointSet result;
  result.crs = points.crs;
  result.geographic = points.geographic;
  result.coordinate_epoch = points.coordinate_epoch;
  const auto column_from = [&](const std::vector<double>& from, bool is_bearing = false) {
    std::vector to(count, std::nan(""));
    parallel_for(starts_.size() - 1, 1024, threads_, [&](std::size_t first, std::size_t last) {
      for (std::size_t block = first; block < last; ++block) {
        visit(block,
              std::span(members_).subspan(starts_[block], starts_[block + 1] - starts_[block]),
              from, to, is_bearing);
      }
    });
    return to;
  };
  result.x = column_from(longitudes_.empty() ? points.x : longitudes_);
  result.y = column_from(points.y);
  if (!points.weights.empty()) result.weights = column_from(points.weights);
  for (const Band& band : points.bands)
    result.bands.push_back({band.name, column_from(band.values, transform_ == Transform::bearing)});
  return result;
}

PointSet Thinning::medians() const {
  return summarised(starts_.size() - 1,
                    [](std::size_t block, std::span<const std::size_t> members,
                       const std::vector<double>& from, std::vector<double>& to, bool is_bearing) {
                      to[block] = Median(members, from, is_bearing).without();
                    });
}

std::vector<double> Thinning::hidden_variances(std::size_t band,
                                               std::span<const double> medians) const {
  const std::vector<double>& values = points_->bands[band].values;
  const std::vector<double>& xs = longitudes_.empty() ? points_->x : longitudes_;
  const auto of_block = [&](std::size_t block) {
    const auto offset = [&](std::size_t i) {
      if (transform_ == Transform::log) return std::log(values[i] / medians[block]);
      return difference(values[i], medians[block], transform_) *
             (transform_ == Transform::bearing ? std::numbers::pi / 180 : 1);
    };
    const auto members =
        std::span(members_).subspan(starts_[block], starts_[block + 1] - starts_[block]);
    std::vector<double> sizes;
    for (const std::size_t i : members) {
      if (!std::isnan(offset(i))) sizes.push_back(std::abs(offset(i)));
    }
    std::ranges::sort(sizes);
    // Spikes, which thinning is there to remove, don't count. This is six standard deviations.
    const double usual = 9 * sorted_median(sizes);
    std::vector<double> x;
    std::vector<double> y;
    std::vector<double> z;
    for (const std::size_t i : members) {
      if (!(std::abs(offset(i)) <= (usual > 0 ? usual : HUGE_VAL))) continue;
      x.push_back(xs[i] - xs[members[0]]);
      y.push_back(points_->y[i] - points_->y[members[0]]);
      z.push_back(offset(i));
    }
    return hidden_variance(std::move(x), std::move(y), std::move(z));
  };
  std::vector<double> variances(medians.size());
  parallel_for(variances.size(), 1024, threads_, [&](std::size_t first, std::size_t last) {
    for (std::size_t block = first; block < last; ++block) variances[block] = of_block(block);
  });
  return variances;
}

std::vector<std::size_t> Thinning::blocks() const {
  std::vector found(points_->size(), no_point);
  for (std::size_t block = 0; block + 1 < starts_.size(); ++block) {
    for (std::size_t i = starts_[block]; i < starts_[block + 1]; ++i) found[members_[i]] = block;
  }
  return found;
}

PointSet Thinning::medians_of_others() const {
  const auto visit = [](std::size_t /*block*/, std::span<const std::size_t> members,
                        const std::vector<double>& from, std::vector<double>& to, bool is_bearing) {
    const Median median(members, from, is_bearing);
    for (const std::size_t i : members) to[i] = median.without(from[i]);
  };
  return summarised(points_->size(), visit);
}

}  // namespace idwgrid
