#include "model/patches.hpp"

#include "model/point_summary.hpp"

namespace idwgrid::kriging {

Spot spot_at(double x, double y, bool on_sphere) {
  if (!on_sphere) return {x, y, 0};
  const Position meridian = direction_at(x);
  const Position parallel = direction_at(y);
  const double radius = Metric::earth_radius * parallel.x;
  return {radius * meridian.x, radius * meridian.y, Metric::earth_radius * parallel.y};
}

Spot spot_of_target(const Targets& targets, std::size_t column, std::size_t row) {
  const Position at = targets.location(column, row);
  return spot_at(at.x, at.y, targets.metric().is_sphere());
}

std::uint64_t lot_of(const Spot& site) {
  return hash_of_group({site[0], site[1]}) + 3 * hash_of_group({site[2], site[0]});
}

std::array<double, 2> credible_range(std::span<const double> values) {
  if (values.size() < 12) return {-HUGE_VAL, HUGE_VAL};
  std::array<double, 3> lowest = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
  std::array<double, 3> highest = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  for (const double value : values) {
    lowest = {std::min(lowest[0], value), std::min(lowest[1], std::max(lowest[0], value)),
              std::min(lowest[2], std::max(lowest[1], value))};
    highest = {std::max(highest[0], value), std::max(highest[1], std::min(highest[0], value)),
               std::max(highest[2], std::min(highest[1], value))};
  }
  const double margin = 128 * (highest[2] - lowest[2]);
  return {lowest[2] - margin, highest[2] + margin};
}

double usual_weight(std::span<const double> weights) {
  std::array<double, most_members> own{};
  const auto count = std::ranges::copy_if(weights, own.begin(),
                                          [](double weight) { return weight < exact_weight; })
                         .out -
                     own.begin();
  if (count == 0) return 1;
  std::nth_element(own.begin(), own.begin() + count / 2, own.begin() + count);
  return own.at(static_cast<std::size_t>(count / 2));
}

Kernel::Kernel(const Variogram& variogram, bool on_sphere, double unit)
    : half_exponent(variogram.exponent / 2),
      squared_smoothing(std::pow(std::max(variogram.smoothing / variogram.lag, 1e-3), 2)),
      on_site(at({})),
      nugget(variogram.nugget * (at({1, 0, 0}) - on_site)),
      greatest_factor(variogram.limit > 0
                          ? std::pow(variogram.limit / unit, 2) / (at({1, 0, 0}) - on_site + nugget)
                          : HUGE_VAL) {
  if (!on_sphere) stretch = Metric({.anisotropy = variogram.anisotropy}, {}).stretch();
  stretch = {stretch.x / variogram.lag, stretch.shear / variogram.lag, stretch.y / variogram.lag};
}

std::optional<Kernel> Kernel::for_rougher(double factor, const Spot& sides) const {
  const double ratio = std::min(factor / greatest_factor, 1e12);
  if (!(factor > greatest_factor)) return std::nullopt;
  const double excess = (ratio - 1) * (ratio - 1) / ratio;
  const Spot spacing = {std::sqrt(squared_diagonal(sides) / 200), 0, 0};
  Kernel rougher = *this;
  rougher.squared_smoothing /=
      1 + std::min(excess, 100.0) * squared_smoothing / (spacing[0] * spacing[0]);
  rougher.on_site = rougher.at({});
  // The nugget is measured against the rise over one spacing.
  const double rise = at(spacing) - on_site;
  if (nugget > 0)
    rougher.nugget *= (rougher.at(spacing) - rougher.on_site) / (rise + excess * nugget);
  const double even = std::sqrt(stretch.x * stretch.y);
  const double kept = 1 / (1 + excess / 4);
  rougher.stretch = {even + kept * (stretch.x - even), kept * stretch.shear,
                     even + kept * (stretch.y - even)};
  return rougher;
}

}  // namespace idwgrid::kriging
