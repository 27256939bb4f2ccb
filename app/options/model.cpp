#include <algorithm>

#include "model/checks.hpp"
#include "options/groups.hpp"

namespace idwgrid::app {
namespace {

/// The library takes 0 for "not set", which a user who types 0 doesn't mean.
std::optional<std::size_t> count_above_zero(const Arguments& arguments, const std::string& name,
                                            std::string_view form) {
  if (!arguments.has(name)) return std::nullopt;
  const std::size_t count = arguments.list<std::size_t>(name, 1, 1, form)[0];
  if (count == 0) arguments.refuse(name, form);
  return count;
}

std::vector<Statistic> statistics_in(const Arguments& arguments) {
  std::vector<Statistic> statistics;
  for (const std::string_view name : arguments.parts("stats")) {
    const Statistic statistic = statistic_named(name);
    if (std::ranges::count(statistics, statistic) > 0) arguments.refuse("stats", "each name once");
    statistics.push_back(statistic);
  }
  return statistics;
}

}  // namespace

OptionGroup model_group() {
  return {"Model: a point weighs (distance^2 + smoothing^2)^(-power/2)",
          {
              {"power", "P", "from 0 up (default: 2)"},
              {"smoothing", "S", "a length (default: 0)"},
              {"neighbors", "K|all", "use only the K nearest points (default: all)"},
              {"radius", "R", "use only the points within this distance"},
              {"ellipse", "R1,R2,ANGLE",
               "or within this ellipse; R1 lies ANGLE degrees counter-clockwise from east"},
              {"min-points", "N", "a cell with fewer points has no value (default: 1)"},
              {"sectors", "N", "take the nearest points from each of 2 to 64 sectors"},
              {"per-sector", "K", "how many from each (default: an equal share of --neighbors)"},
              {"max-gap", "D", "a cell farther than this from every point has no value"},
              {"stats", "NAME,...",
               "add bands about the points used: count, nearest, mean-distance, min, max, stddev"},
          }};
}

Model model_options(const Arguments& arguments) {
  constexpr std::string_view whole = "a whole number from 1 up";
  Model model;
  model.power = arguments.number("power").value_or(model.power);
  model.smoothing = arguments.number("smoothing").value_or(model.smoothing);
  if (arguments.text("neighbors") != "all") {
    model.neighbors =
        count_above_zero(arguments, "neighbors", message(whole, ", or all")).value_or(0);
  }
  model.radius = arguments.number("radius");
  const auto axes = arguments.list<double>("ellipse", 3, 3, "R1,R2,ANGLE");
  if (!axes.empty()) model.ellipse = {axes[0], axes[1], axes[2]};
  model.min_points = count_above_zero(arguments, "min-points", whole).value_or(model.min_points);
  model.sectors = count_above_zero(arguments, "sectors", "a whole number from 2 up").value_or(0);
  model.per_sector = count_above_zero(arguments, "per-sector", whole).value_or(0);
  model.max_gap = arguments.number("max-gap");
  model.statistics = statistics_in(arguments);
  check(model);
  return model;
}

}  // namespace idwgrid::app
