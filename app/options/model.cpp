#include <algorithm>
#include <charconv>

#include "model/checks.hpp"
#include "model/names.hpp"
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

Ellipse ellipse_in(const Arguments& arguments, const Ruler& ruler) {
  constexpr std::string_view form = "R1,R2,ANGLE";
  const std::vector<std::string_view> parts = arguments.parts("ellipse");
  if (parts.size() != 3) arguments.refuse("ellipse", form);
  Ellipse ellipse{ruler.length(arguments, "ellipse", parts[0], form),
                  ruler.length(arguments, "ellipse", parts[1], form)};
  const char* end = parts[2].data() + parts[2].size();
  const auto [stop, error] = std::from_chars(parts[2].data(), end, ellipse.angle);
  if (error != std::errc{} || stop != end) arguments.refuse("ellipse", form);
  return ellipse;
}

}  // namespace

OptionGroup model_group() {
  return {
      "Model: a point weighs (distance^2 + smoothing^2)^(-power/2)",
      {
          {"power", "P|auto", "from 0 up (default: 2); auto takes the least leave-one-out RMSE"},
          {"smoothing", "S", "a length (default: 0)"},
          {"neighbors", "K|all", "use only the K nearest points (default: all)"},
          {"radius", "R", "use only the points within this distance, such as 400, 500m or 5km"},
          {"ellipse", "R1,R2,ANGLE",
           "or within this ellipse; R1 lies ANGLE degrees counter-clockwise from east"},
          {"min-points", "N", "a cell with fewer points has no value (default: 1)"},
          {"sectors", "N", "take the nearest points from each of 2 to 64 sectors"},
          {"per-sector", "K", "how many from each (default: an equal share of --neighbors)"},
          {"max-gap", "D", "a cell farther than this from every point has no value"},
          {"anisotropy", "RATIO,ANGLE",
           "distances at ANGLE degrees counter-clockwise from east count RATIO times less"},
          {"barriers", "LINES",
           "use no point that lies behind a line or a polygon's edge in this vector file"},
          {"distance", "planar|sphere",
           "how to measure (default: on the sphere for longitude and latitude)"},
          {"stats", "NAME,...",
           "add bands about the points used: count, nearest, mean-distance, min, max, stddev"},
      }};
}

Model model_options(const Arguments& arguments, const Ruler& ruler) {
  const auto length = [&](const std::string& name) -> std::optional<double> {
    if (!arguments.has(name)) return std::nullopt;
    return ruler.length(arguments, name, *arguments.text(name), "a number or a length");
  };
  constexpr std::string_view whole = "a whole number from 1 up";
  Model model;
  if (arguments.has("power") && arguments.text("power") != "auto") {
    model.power = arguments.list<double>("power", 1, 1, "a number, or auto")[0];
  }
  model.smoothing = length("smoothing").value_or(model.smoothing);
  if (arguments.text("neighbors") != "all") {
    model.neighbors =
        count_above_zero(arguments, "neighbors", message(whole, ", or all")).value_or(0);
  }
  model.radius = length("radius");
  if (arguments.has("ellipse")) model.ellipse = ellipse_in(arguments, ruler);
  model.min_points = count_above_zero(arguments, "min-points", whole).value_or(model.min_points);
  model.sectors = count_above_zero(arguments, "sectors", "a whole number from 2 up").value_or(0);
  model.per_sector = count_above_zero(arguments, "per-sector", whole).value_or(0);
  model.max_gap = length("max-gap");
  if (const auto given = arguments.list<double>("anisotropy", 2, 2, "RATIO,ANGLE");
      !given.empty()) {
    model.anisotropy = {given[0], given[1]};
  }
  model.statistics = statistics_in(arguments);
  if (const auto name = arguments.text("distance")) {
    if (name != "planar" && name != "sphere") arguments.refuse("distance", "planar or sphere");
    model.distance = name == "planar" ? Distance::planar : Distance::sphere;
  }
  check(model);
  return model;
}

}  // namespace idwgrid::app
