// gdal_grid's -a argument, such as "invdistnn:power=3:radius=250", as a model.
#include <algorithm>
#include <map>
#include <utility>

#include "gdal_grid/steps.hpp"
#include "io/table/records.hpp"

namespace idwgrid::app::gdal_grid {
namespace {

/// With what its name alone settles.
Algorithm algorithm_named(const std::string& name) {
  using enum Statistic;
  const auto of = [](std::vector<Statistic> statistics) {
    return Model{.statistics = std::move(statistics)};
  };
  const std::vector<Algorithm> all = {
      {"invdist"},
      {"invdistnn"},
      // The minimum of one point is its value to the last bit, which a mean need not be.
      {"nearest", Measure::statistic, of({min})},
      {"average", Measure::mean},
      {"minimum", Measure::statistic, of({min})},
      {"maximum", Measure::statistic, of({max})},
      {"range", Measure::range, of({min, max})},
      {"count", Measure::statistic, of({count})},
      {"average_distance", Measure::statistic, of({mean_distance})},
      {"average_distance_pts", Measure::spacing},
      {"linear", Measure::linear}};
  std::string choices;
  for (const Algorithm& known : all) {
    if (known.name == name) return known;
    choices += message(choices.empty() ? "" : ", ", known.name);
  }
  throw UsageError(message("there is no algorithm \"", name, "\"\nChoose from ", choices, "."));
}

/// The NAME=VALUE parts. Each is taken once, so those that are left are unknown to the algorithm.
class Parameters {
 public:
  explicit Parameters(std::string_view rest) {
    while (!rest.empty()) {
      const std::string_view part = rest.substr(0, rest.find(':'));
      rest.remove_prefix(std::min(part.size() + 1, rest.size()));
      if (part.empty()) continue;
      const std::size_t equals = part.find('=');
      if (equals == std::string_view::npos) {
        throw UsageError(message("\"", part, "\" in -a is not NAME=VALUE"));
      }
      if (!left_.emplace(part.substr(0, equals), part.substr(equals + 1)).second) {
        throw UsageError(message("-a gives ", part.substr(0, equals), " twice\nKeep one."));
      }
    }
  }

  std::optional<std::string_view> word(std::string_view name) {
    known_ += message(known_.empty() ? "" : ", ", name);
    const auto found = left_.extract(name);
    return found ? std::optional(found.mapped()) : std::nullopt;
  }

  std::optional<double> number(std::string_view name) {
    const auto given = word(name);
    return given ? std::optional(number_for(name, *given)) : std::nullopt;
  }

  std::size_t count(std::string_view name, std::size_t otherwise = 0) {
    const auto given = word(name);
    return given ? count_for(name, *given) : otherwise;
  }

  void refuse_the_rest(std::string_view algorithm) const {
    if (left_.empty()) return;
    throw UsageError(message(algorithm, " has no parameter \"", left_.begin()->first,
                             "\"\nChoose from ", known_, "."));
  }

 private:
  std::map<std::string_view, std::string_view> left_;
  std::string known_;
};

void take_ellipse(Parameters& parameters, Model& model) {
  const auto radius = parameters.number("radius");
  const auto first = parameters.number("radius1");
  const auto second = parameters.number("radius2");
  if (radius && (first || second)) {
    throw UsageError("radius goes with neither radius1 nor radius2\nKeep one way to give them.");
  }
  const Ellipse ellipse{first.value_or(radius.value_or(0)), second.value_or(radius.value_or(0)),
                        parameters.number("angle").value_or(0)};
  if ((ellipse.along == 0) != (ellipse.across == 0)) {
    throw UsageError("only one of radius1 and radius2 is set\nGive both, or radius for a circle.");
  }
  if (ellipse.along != ellipse.across) {
    model.ellipse = ellipse;
  } else if (ellipse.along != 0) {
    model.radius = ellipse.along;
  }
}

void take_quadrants(Parameters& parameters, Model& model) {
  if (parameters.count("min_points_per_quadrant") > 0) {
    throw UsageError("min_points_per_quadrant is not supported\nmin_points sets a least total.");
  }
  if (model.per_sector == 0) return;
  model.sectors = 4;
  if (!model.radius) {
    throw UsageError("max_points_per_quadrant needs a circle to search\nGive a radius.");
  }
  // gdal_grid draws from the quadrants in turns, where a model keeps the nearest of them all.
  if (model.neighbors > 0 && model.neighbors < 4 * model.per_sector) {
    throw UsageError(
        message("max_points=", model.neighbors, " with max_points_per_quadrant=", model.per_sector,
                " is not supported\nGive max_points=0, or at least ", 4 * model.per_sector, "."));
  }
  model.neighbors = 0;
}

void take_limits(Parameters& parameters, const std::string& kind, Algorithm& algorithm) {
  Model& model = algorithm.model;
  if (kind != "average_distance_pts")
    model.per_sector = parameters.count("max_points_per_quadrant");
  if (kind == "invdist" || kind == "invdistnn" || kind == "average") {
    // With quadrants, invdist becomes invdistnn.
    const bool is_limited = kind == "invdistnn" || (kind == "invdist" && model.per_sector > 0);
    model.neighbors = parameters.count("max_points", is_limited ? 12 : 0);
  }
  std::size_t fewest = parameters.count("min_points");
  take_quadrants(parameters, model);

  const auto drop = [&](std::size_t& limit, std::string_view name, std::string_view needs) {
    if (std::exchange(limit, 0) == 0) return;
    algorithm.warnings.push_back(
        message(name, " has no effect on ", algorithm.name, " without ", needs));
  };
  if (kind == "average") drop(model.neighbors, "max_points", "max_points_per_quadrant");
  if (kind == "invdist" && !model.radius && !model.ellipse) {
    drop(model.neighbors, "max_points", "a radius");
    drop(fewest, "min_points", "a radius");
  }
  const std::size_t most = model.sectors > 0 ? 4 * model.per_sector : model.neighbors;
  if (most > 0 && fewest > most) {
    throw UsageError(message("no cell could have a value: min_points is ", fewest, " and at most ",
                             most, " points are selected\nRaise max_points, or set it to 0."));
  }
  model.min_points = std::max<std::size_t>(fewest, 1);
  algorithm.counts_none = kind == "count" && fewest == 0;
}

void take_neighborhood(Parameters& parameters, const std::string& kind, Algorithm& algorithm) {
  Model& model = algorithm.model;
  model.power = 0;
  if (algorithm.measure == Measure::weighted_mean) {
    model.power = parameters.number("power").value_or(2);
    model.smoothing = parameters.number("smoothing").value_or(0);
  }
  if (kind == "invdistnn") {
    model.radius = parameters.number("radius").value_or(1);
  } else {
    take_ellipse(parameters, model);
  }
  if (kind == "nearest") {
    model.neighbors = 1;
  } else {
    take_limits(parameters, kind, algorithm);
  }
}

/// Outside the hull, a cell takes the nearest point within the radius. One below 0 has no limit.
void take_triangles(Parameters& parameters, Algorithm& algorithm) {
  algorithm.model.fit = Fit::tin;
  const double radius = parameters.number("radius").value_or(-1);
  if (radius == 0) return;
  algorithm.outside = {
      .neighbors = 1, .statistics = {Statistic::min}, .distance = Distance::planar};
  if (radius > 0) algorithm.outside->radius = radius;
  check(*algorithm.outside);
}

}  // namespace

Algorithm parse_algorithm(std::string_view text) {
  const std::string lower = lower_case(text);
  Algorithm algorithm = algorithm_named(lower.substr(0, lower.find(':')));
  const std::string& kind = algorithm.name;
  Parameters parameters(std::string_view(lower).substr(algorithm.name.size()));

  Model& model = algorithm.model;
  model.distance = Distance::planar;
  algorithm.uses_values = kind != "count" && !kind.starts_with("average_distance");
  if (kind == "linear") {
    take_triangles(parameters, algorithm);
  } else {
    take_neighborhood(parameters, kind, algorithm);
  }
  if (const auto nodata = parameters.word("nodata")) {
    algorithm.nodata = *nodata == "nan" ? std::nan("") : number_for("nodata", *nodata);
  }
  parameters.refuse_the_rest(algorithm.name);
  check(model);
  return algorithm;
}

}  // namespace idwgrid::app::gdal_grid
