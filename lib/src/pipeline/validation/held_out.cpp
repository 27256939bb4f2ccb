#include "pipeline/validation/held_out.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <random>
#include <utility>

#include "base/progress.hpp"
#include "pipeline/validation/all_points.hpp"
#include "pipeline/validation/predictor.hpp"

namespace idwgrid {
namespace {

using PointGroup = std::vector<std::size_t>;

/// A gradient takes a pass over all points to fit. Up to this many, each point gets one of its own.
constexpr std::size_t max_own_gradients = 1000;
/// Beyond that, and for kriging, this many random groups share theirs. Half of a large survey gives
/// nearly the gradient of all of it.
std::size_t shared_gradients(std::size_t points) {
  return std::min(points, std::clamp<std::size_t>(200'000 / points, 2, 20));
}

/// Deals the points into `count` groups: the same from every standard library, and for the same
/// points in any order.
std::vector<PointGroup> dealt(const PointSet& points, PointGroup order, std::size_t count,
                              std::uint64_t seed) {
  std::ranges::stable_sort(order, {},
                           [&](std::size_t i) { return std::pair(points.x[i], points.y[i]); });
  // Points of weight 0 come last, so that they move no other to another fold.
  const auto idle = std::stable_partition(order.begin(), order.end(),
                                          [&](std::size_t i) { return has_weight(points, i); });
  std::mt19937_64 random(seed);
  for (auto i = static_cast<std::size_t>(idle - order.begin()); i > 1; --i)
    std::swap(order[i - 1], order[random() % i]);
  std::vector<PointGroup> hands(count);
  for (std::size_t i = 0; i < order.size(); ++i) hands[i % count].push_back(order[i]);
  return hands;
}

std::optional<Readings> readings_without(const Readings& readings, const PointGroup& group) {
  const Interpolator& surface = readings.surface;
  PointSet others = surface.points();
  for (Band& band : others.bands) {
    for (const std::size_t point : group) band.values[point] = std::nan("");
  }
  if (!has_any_value(others)) return std::nullopt;
  return Readings{Interpolator(std::move(others), surface.model(), surface.engine()),
                  readings.covariate};
}

std::vector<double> picked(const std::vector<double>& column, const PointGroup& group) {
  std::vector<double> some(column.empty() ? 0 : group.size());
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = column[group[i]];
  return some;
}

/// Fills the `results` of the groups' points without a pass for each group, where that can be done.
/// Returns which points are still to be predicted.
std::vector<bool> subtract_groups(const Readings& readings, const Stages& stages,
                                  std::span<const Model> models, const Partition& partition,
                                  std::span<std::vector<double>> results,
                                  const Progress& progress) {
  const Interpolator& surface = readings.surface;
  const auto can_subtract = [&](const Model& model) {
    return can_subtract_groups(surface.with(model, surface.engine()), partition.together.size());
  };
  // Under any other stage, a point's parts depend on which others are left out.
  const bool subtracts = stages == Stages{.transform = stages.transform, .clamp = stages.clamp} &&
                         partition.stride == 1 && std::ranges::all_of(models, can_subtract);
  std::vector<bool> is_open(surface.points().size(), !subtracts);
  for (std::size_t i = 0; subtracts && i < models.size(); ++i) {
    const Pipeline whole(readings, stages);
    std::vector<bool> unsure(is_open.size());
    results[i] = whole.values_of(
        means_without_groups(whole.parts_under(models[i]), partition.together, unsure, progress),
        is_open.size(), {});
    for (std::size_t k = 0; k < unsure.size(); ++k) is_open[k] = is_open[k] || unsure[k];
  }
  return is_open;
}

}  // namespace

Partition::Partition(const PointSet& points, const Folds& folds, std::span<const double> groups) {
  // A group goes by one of its points: the same one in whatever order they come.
  std::map<double, PointGroup> members;
  if (groups.empty()) alone = each_point(points);
  for (std::size_t i = 0; i < groups.size(); ++i)
    (std::isnan(groups[i]) ? alone : members[groups[i]]).push_back(i);
  std::map<std::size_t, PointGroup> led;
  for (auto& [number, group] : members) {
    alone.push_back(std::ranges::min(
        group, {}, [&](std::size_t i) { return std::pair(points.x[i], points.y[i]); }));
    if (group.size() > 1) led[alone.back()] = std::move(group);
  }
  if (folds.count == 0) {
    std::erase_if(alone, [&](std::size_t i) { return led.contains(i); });
    for (auto& [leader, group] : led) together.push_back(std::move(group));
    return;
  }
  if (folds.count < 2 || folds.count > alone.size()) {
    throw UsageError(prose("there can be from 2 folds to one for each of the ", alone.size(),
                           groups.empty() ? " points" : " groups that are left out whole", ", not ",
                           folds.count, "\nLower ", "folds"_option, ", or leave it out."));
  }
  for (const PointGroup& hand : dealt(points, std::exchange(alone, {}), folds.count, folds.seed)) {
    PointGroup& fold = together.emplace_back();
    for (const std::size_t leader : hand) {
      const auto group = led.find(leader);
      if (group == led.end()) {
        fold.push_back(leader);
      } else {
        fold.insert(fold.end(), group->second.begin(), group->second.end());
      }
    }
  }
}

void Partition::thin_out(const PointSet& points, std::size_t most) {
  // Each group costs an index of all the points.
  const std::size_t rounds = together.size();
  together.resize(std::min(rounds, std::max<std::size_t>(3, 20'000 / points.size())));
  std::erase_if(alone, [&](std::size_t i) {
    return rounds > 0 &&
           (hash_of_group({points.x[i], points.y[i]}) >> 32U) % rounds >= together.size();
  });
  std::size_t count = alone.size();
  for (const PointGroup& group : together) count += group.size();
  stride = 1 + count / most;
}

std::vector<std::vector<double>> predict_with_errors(
    const Pipeline& pipeline, const Readings& readings, std::span<const Model> models,
    const Places& places, std::span<const double> covariate, const Progress& progress) {
  const bool has_errors =
      models.size() == 1 && models[0].fit == Fit::kriging && !models[0].statistics.empty();
  if (!has_errors || (pipeline.stages().thin > 0 && !places.leave_out.empty()))
    return pipeline.predict(readings, models, places, covariate, progress);
  Plan plan;
  return {pipeline.at(places, covariate, plan, progress)};
}

std::vector<std::vector<double>> predict_held_out(const Readings& readings, const Stages& stages,
                                                  std::span<const Model> models,
                                                  const Partition& partition,
                                                  const Progress& progress) {
  const PointSet& points = readings.surface.points();
  std::vector<PointGroup> singles;
  if (const std::size_t count = partition.alone.size(); count > 0 && stages.fits_gradients()) {
    const bool is_slow = count > max_own_gradients || models[0].fit == Fit::kriging;
    singles = dealt(points, partition.alone, is_slow ? shared_gradients(count) : count, 1);
  } else if (count > 0) {
    singles = {partition.alone};
  }

  std::vector results(models.size(),
                      std::vector(points.bands.size() * points.size(), std::nan("")));
  const std::vector<bool> is_open =
      subtract_groups(readings, stages, models, partition, results, part_of(progress, 0, 0, 1));
  const std::size_t rounds = singles.size() + partition.together.size();
  std::size_t round = 0;
  const auto predict_group = [&](const Readings& known, const Stages& own, PointGroup group,
                                 bool leaves_each_out) {
    std::erase_if(group, [&](std::size_t i) {
      return hash_of_group({points.x[i], points.y[i]}) % partition.stride != 0;
    });
    const std::vector<double> x = picked(points.x, group);
    const std::vector<double> y = picked(points.y, group);
    if (group.empty()) return;
    const auto values = predict_with_errors(
        Pipeline(known, own, part_of(progress, round, 0, rounds)), known, models,
        {x, y, std::span(group).first(leaves_each_out ? group.size() : 0)},
        picked(readings.covariate, group), part_of(progress, round, 1, rounds));
    for (std::size_t model = 0; model < models.size(); ++model) {
      const std::size_t size = values[model].size() / x.size() * points.size();
      if (size > results[model].size()) results[model].resize(size, std::nan(""));
      for (std::size_t i = 0; i < values[model].size(); ++i)
        results[model][i / x.size() * points.size() + group[i % x.size()]] = values[model][i];
    }
    ++round;
  };
  for (const PointGroup& group : partition.together) {
    PointGroup open = group;
    std::erase_if(open, [&](std::size_t i) { return !is_open[i]; });
    if (open.empty()) {
      ++round;
    } else if (const auto others = readings_without(readings, group)) {
      predict_group(*others, stages, open, false);
    }
  }
  for (const PointGroup& group : singles) {
    if (!stages.fits_gradients()) {
      predict_group(readings, stages, group, true);
    } else if (const auto others = readings_without(readings, group)) {
      const Pipeline fitted(*others, stages, part_of(progress, round, 0, rounds));
      predict_group(readings, fitted.stages(), group, true);
    }
  }
  return results;
}

}  // namespace idwgrid
