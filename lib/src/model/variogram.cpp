#include "model/variogram.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "base/compiler.hpp"
#include "base/message.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// The first four are always written, and the others where they say something.
std::array<std::pair<std::string_view, double*>, 7> named_numbers(Variogram& variogram) {
  return {{{"exponent=", &variogram.exponent},
           {"smoothing=", &variogram.smoothing},
           {"nugget=", &variogram.nugget},
           {"lag=", &variogram.lag},
           {"ratio=", &variogram.anisotropy.ratio},
           {"angle=", &variogram.anisotropy.angle},
           {"limit=", &variogram.limit}}};
}

}  // namespace

Variogram variogram_of(const Model& model, std::size_t band) {
  Variogram variogram = model.variograms.at(model.variograms.size() == 1 ? 0 : band);
  variogram.anisotropy = model.anisotropy.value_or(variogram.anisotropy);
  return variogram;
}

Variogram at_lag(Variogram variogram, double lag) {
  variogram.smoothing = std::max(variogram.smoothing, variogram.lag / 1000);
  const auto rise = [&](double distance) {
    return std::expm1(variogram.exponent / 2 *
                      std::log1p(std::pow(distance / variogram.smoothing, 2)));
  };
  const double ratio = rise(lag) / rise(variogram.lag);
  variogram.limit *= std::sqrt((variogram.nugget + ratio) / (variogram.nugget + 1));
  variogram.nugget /= ratio;
  variogram.lag = lag;
  return variogram;
}

Model kriging_for_errors(const Model& model) {
  return {.statistics = {Statistic::error},
          .distance = model.distance,
          .anisotropy = model.anisotropy,
          .fit = Fit::kriging,
          .fixed = model.fixed,
          .breaklines = model.breaklines,
          .line_spacing = model.line_spacing,
          .variograms = model.variograms};
}

void check(const Variogram& variogram) {
  const auto require = [](bool holds, const auto&... range) {
    if (!holds) throw UsageError(prose("variogram"_option, " needs ", range...));
  };
  const auto [exponent, smoothing, nugget, lag, anisotropy, limit] = variogram;
  require(exponent >= least_exponent && exponent <= greatest_exponent, "an exponent from ",
          least_exponent, " to ", greatest_exponent);
  require(lag >= 1 / largest_coordinate && lag <= largest_coordinate, "a lag above 0");
  require(smoothing >= 0 && smoothing <= 1e4 * lag, "a smoothing from 0 to 10,000 lags");
  require(nugget >= 0 && nugget <= 1e12, "a nugget from 0 to 1e12");
  require(limit >= 0 && std::isfinite(limit), "a limit from 0 up");
  require(anisotropy.ratio >= 0.01 && anisotropy.ratio <= 100 && std::isfinite(anisotropy.angle),
          "a ratio from 0.01 to 100, and a finite angle");
}

void check_variograms_hold_lines(const Model& model) {
  const auto is_too_smooth = [](const Variogram& one) { return one.smoothing > one.lag; };
  if (smoothest_for(model).smoothing_in_lags <= 1 &&
      std::ranges::any_of(model.variograms, is_too_smooth)) {
    throw UsageError(prose("this ", "variogram"_option,
                           " is too smooth to bend at the lines, and the surface would miss them\n"
                           "Leave it out, or give a smoothing no longer than the lag."));
  }
}

std::string text_of(std::span<const Variogram> variograms) {
  std::string text;
  for (Variogram variogram : variograms) {
    const auto numbers = named_numbers(variogram);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (i == 6 ? variogram.limit == 0 : i > 3 && variogram.anisotropy == Anisotropy{}) continue;
      if (!text.empty()) text += i == 0 ? '/' : ',';
      text.append(numbers.at(i).first).append(spelled(*numbers.at(i).second));
    }
  }
  return text;
}

std::optional<std::vector<Variogram>> variograms_from(std::string_view text) {
  const auto take = [&](std::string_view start) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    const bool is_there = text.starts_with(start);
    if (is_there) text.remove_prefix(start.size());
    return is_there;
  };
  std::vector<Variogram> found;
  do {
    std::size_t count = 0;
    for (const auto& [name, number] : named_numbers(found.emplace_back())) {
      const std::string_view before = text;
      if ((count > 0 && !take(",")) || !take(name)) {
        // The fifth is a ratio, which needs its angle.
        if (count < 4 || (count == 5 && name == "angle=")) return std::nullopt;
        text = before;
        continue;
      }
      ++count;
      const auto [stop, error] = number_from_chars(text.data(), text.data() + text.size(), *number);
      if (error != std::errc{}) return std::nullopt;
      text.remove_prefix(static_cast<std::size_t>(stop - text.data()));
    }
  } while (take("/"));
  return text.empty() ? std::optional(found) : std::nullopt;
}

}  // namespace idwgrid
