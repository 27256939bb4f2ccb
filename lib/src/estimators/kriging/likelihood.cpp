#include "estimators/kriging/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <set>
#include <utility>

#include "base/parallel.hpp"
#include "estimators/kriging/system.hpp"
#include "model/variogram.hpp"

namespace idwgrid::kriging {
namespace {

/// The exponent, the smoothing and the nugget on scales without ends, and then two for the
/// anisotropy: the logarithm of its ratio, as a vector at twice its angle.
using Parameters = std::array<double, 5>;

/// Nelder and Mead's simplex, which moves the first `count` parameters.
Parameters least_of(const std::function<double(const Parameters&)>& cost, const Parameters& start,
                    std::size_t count, double step) {
  using Corner = std::pair<double, Parameters>;
  std::size_t tries = 0;
  const auto tried = [&](const Parameters& at) {
    ++tries;
    return Corner(cost(at), at);
  };
  const auto between = [&](Parameters from, const Parameters& to, double share) {
    for (std::size_t i = 0; i < count; ++i) from[i] += share * (to[i] - from[i]);
    return from;
  };
  std::vector<Corner> corners = {tried(start)};
  for (std::size_t i = 0; i < count; ++i) {
    Parameters moved = start;
    moved[i] += step;
    corners.push_back(tried(moved));
  }
  while (true) {
    std::ranges::sort(corners);
    Corner& worst = corners.back();
    if (tries >= 100 || worst.first - corners[0].first < 0.1) return corners[0].second;
    Parameters middle = corners[0].second;
    for (std::size_t i = 1; i < count; ++i)
      middle = between(middle, corners[i].second, 1 / static_cast<double>(i + 1));
    const Corner mirrored = tried(between(middle, worst.second, -1));
    if (mirrored < corners[0]) {
      worst = std::min(mirrored, tried(between(middle, worst.second, -2)));
    } else if (mirrored < corners[count - 1]) {
      worst = mirrored;
    } else if (const Corner nearer = tried(between(middle, std::min(mirrored, worst).second, 0.5));
               nearer < std::min(mirrored, worst)) {
      worst = nearer;
    } else {
      for (Corner& corner : std::span(corners).subspan(1))
        corner = tried(between(corners[0].second, corner.second, 0.5));
    }
  }
}

double median_of(std::vector<double> numbers) {
  const auto middle = numbers.begin() + static_cast<std::ptrdiff_t>(numbers.size() / 2);
  std::ranges::nth_element(numbers, middle);
  return *middle;
}

double in_three_digits(double number) {
  if (number == 0) return 0;
  const double digits = 2 - std::floor(std::log10(std::abs(number)));
  const double power = std::pow(10, std::abs(digits));
  return digits > 0 ? std::round(number * power) / power : std::round(number / power) * power;
}

bool is_exact(const Sites& sites, std::uint32_t site) {
  return !sites.weights().empty() && sites.weights()[site] >= exact_weight;
}

/// The `count` readings with the least lots, in that order.
std::vector<Entry> drawn_from(const Sites& sites, std::size_t count) {
  std::vector<Entry> all;
  for (std::uint32_t site = 0; site < sites.size(); ++site) {
    if (!is_exact(sites, site)) all.push_back({sites.spots()[site], lot_of(sites.spots()[site])});
  }
  count = std::min(count, all.size());
  std::ranges::partial_sort(all, all.begin() + static_cast<std::ptrdiff_t>(count), {},
                            &Entry::index);
  all.resize(count);
  return all;
}

/// The patches whose blocks hold some sites that are drawn by lot. Those whose readings are all
/// alike say nothing, and gross blunders take no part.
std::vector<System> sample_of(const Sites& sites, std::size_t band) {
  std::vector<System> sample;
  std::set<Spot> centres;
  Descent descent(sites);
  // More patches than this would share most of their members.
  const std::size_t wanted = std::clamp<std::size_t>(sites.size() / 24, 16, 128);
  const std::vector<Entry> drawn = drawn_from(sites, 8 * wanted);
  for (std::span<const Entry> rest = drawn; !rest.empty() && sample.size() < wanted;) {
    const std::span some = rest.first(std::min(rest.size(), wanted - sample.size()));
    rest = rest.subspan(some.size());
    descent.walk(TargetList(some), [&](Patch patch, const TargetList& covered) {
      const Block inner = {patch.block.centre, patch.block.side / 2};
      if (covered.within(inner).empty() || !centres.insert(inner.centre).second) return;
      patch.inside = 0;
      if (const System system = system_of(sites, patch, band); system.range > 0)
        sample.push_back(system);
    });
  }
  return sample;
}

/// The median distance from a member to its nearest other one.
double spacing_of(const Sites& sites, std::span<const System> sample) {
  std::vector<double> distances;
  for (const System& system : sample) {
    const std::span members = std::span(system.members).first(system.count);
    for (const std::uint32_t from : members) {
      double nearest = HUGE_VAL;
      for (const std::uint32_t to : members) {
        if (to != from)
          nearest = std::min(nearest, squared_distance(sites.spots()[from], sites.spots()[to]));
      }
      distances.push_back(nearest);
    }
  }
  return std::clamp(std::sqrt(median_of(std::move(distances))), 1e-29, 1e29);
}

class Likelihood {
 public:
  Likelihood(const Sites& sites, std::size_t band, std::vector<System> sample,
             const Variogram& plain, Smoothest smoothest, unsigned threads)
      : sites_(sites),
        band_(band),
        sample_(std::move(sample)),
        plain_(plain),
        smoothest_(smoothest),
        threads_(threads) {
    std::set<std::uint32_t> distinct;
    double members = 0;
    for (System& system : sample_) {
      // A shore is no sample of the surface, so the readings are judged with it as given. One of
      // its points is the last member already, and the others go first.
      const auto is_given = [&](std::uint32_t site) { return is_exact(sites, site); };
      const std::span others = std::span(system.members).first(system.count - 1);
      given_.push_back(static_cast<std::size_t>(
          std::stable_partition(others.begin(), others.end(), is_given) - others.begin()));
      distinct.insert(system.members.begin(),
                      system.members.begin() + static_cast<std::ptrdiff_t>(system.count));
      members += static_cast<double>(system.count);
    }
    overlap_ = members / static_cast<double>(distinct.size());
  }

  [[nodiscard]] Variogram variogram_at(const Parameters& at) const {
    Variogram variogram = plain_;
    variogram.exponent =
        least_exponent + (smoothest_.exponent - least_exponent) / (1 + std::exp(-at[0]));
    variogram.smoothing =
        plain_.lag * std::min(std::exp(std::clamp(at[1], -7.0, 6.0)), smoothest_.smoothing_in_lags);
    variogram.nugget = std::exp(std::clamp(at[2], -16.0, 12.0));
    if (at[3] != 0 || at[4] != 0) {
      variogram.anisotropy = {std::exp(std::min(std::hypot(at[3], at[4]), 2.0)),
                              std::atan2(at[4], at[3]) * 90 / std::numbers::pi};
    }
    return variogram;
  }

  /// Minus the logarithm of each patch's likelihood, where a site that is in several counts once.
  [[nodiscard]] std::vector<double> costs(const Parameters& at) const {
    const Kernel kernel(variogram_at(at), sites_.dimensions() == 3, 1);
    std::vector<double> found(sample_.size());
    std::vector<double> squares(sample_.size());
    parallel_for(sample_.size(), 16, threads_, [&](std::size_t first, std::size_t last) {
      Solution solution;
      for (std::size_t i = first; i < last; ++i) {
        solution.solve(sites_, sample_[i], band_, kernel);
        const Solution::Conditional readings = solution.conditional_from(given_[i]);
        found[i] = readings.log_determinant;
        squares[i] = readings.squares;
      }
    });
    // A map's errors come from its rough parts, so this floor gives smooth patches less of a say.
    const double floor = 0.3 * std::accumulate(squares.begin(), squares.end(), 1e-300) /
                         static_cast<double>(squares.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      found[i] +=
          static_cast<double>(sample_[i].count - 1 - given_[i]) * std::log(squares[i] + floor);
      found[i] /= 2 * overlap_;
    }
    return found;
  }

  /// Variogram::limit, at twice the variance of the sample's roughest patch.
  [[nodiscard]] double limit_for(const Variogram& variogram) const {
    const Kernel kernel(variogram, sites_.dimensions() == 3, 1);
    Solution solution;
    double greatest = 0;
    for (const System& system : sample_) {
      solution.solve(sites_, system, band_, kernel);
      greatest = std::max(greatest, solution.squares / system.degrees_of_freedom);
    }
    const double at_lag = kernel.at({1, 0, 0}) - kernel.on_site + kernel.nugget;
    return std::min(std::sqrt(2 * greatest * at_lag) * sites_.unit(band_), 1e308);
  }

  /// A weak pull towards a plain variogram decides where there are only a few readings.
  [[nodiscard]] double operator()(const Parameters& at) const {
    const std::vector<double> each = costs(at);
    const double pull = at[0] * at[0] / 8 + std::pow(at[1] + 1, 2) / 8 +
                        std::pow(at[2] + 2, 2) / 32 + 3 * (at[3] * at[3] + at[4] * at[4]);
    return std::accumulate(each.begin(), each.end(), pull);
  }

 private:
  const Sites& sites_;
  std::size_t band_;
  std::vector<System> sample_;
  /// How many of each system's first members are exact.
  std::vector<std::size_t> given_;
  Variogram plain_;
  Smoothest smoothest_;
  double overlap_ = 1;
  unsigned threads_;
};

}  // namespace

Variogram likeliest_variogram(const Sites& sites, std::size_t band, const Model& model,
                              unsigned threads) {
  const std::optional<Anisotropy>& anisotropy = model.anisotropy;
  const Smoothest smoothest = smoothest_for(model);
  Variogram plain = {.anisotropy = anisotropy.value_or(Anisotropy{})};
  plain.exponent = std::min(plain.exponent, smoothest.exponent);
  std::vector<System> sample = sample_of(sites, band);
  if (sample.empty()) return plain;
  plain.lag = in_three_digits(spacing_of(sites, sample));
  if (sites.size() < 6) return plain;

  const Likelihood likelihood(sites, band, std::move(sample), plain, smoothest, threads);
  Parameters best = least_of(likelihood, {0, -1, -2}, 3, 1);
  if (!anisotropy && sites.dimensions() == 2) {
    const Parameters stretched = least_of(likelihood, best, 5, 0.3);
    std::vector<double> gains = likelihood.costs(best);
    std::ranges::transform(gains, likelihood.costs(stretched), gains.begin(), std::minus());
    const auto better = std::ranges::count_if(gains, [](double gain) { return gain > 0; });
    // A grain that only some patches have is worse than none.
    if (std::accumulate(gains.begin(), gains.end(), 0.0) > 5 && 3 * better >= 2 * std::ssize(gains))
      best = stretched;
  }
  Variogram found = likelihood.variogram_at(best);
  for (double* number : {&found.exponent, &found.smoothing, &found.nugget})
    *number = in_three_digits(*number);
  if (!anisotropy)
    found.anisotropy = {in_three_digits(found.anisotropy.ratio),
                        std::round(found.anisotropy.angle) + 0.0};
  found.limit = in_three_digits(likelihood.limit_for(found));
  return found;
}

}  // namespace idwgrid::kriging
