#include "analysis/verifier.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <type_traits>
#include <utility>

#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "model/checks.hpp"
#include "model/lines.hpp"

namespace idwgrid {
namespace {

bool has_both_signs(const Band& band) {
  return std::ranges::any_of(band.values, [](double z) { return z < 0; }) &&
         std::ranges::any_of(band.values, [](double z) { return z > 0; });
}

std::vector<Band> absolute(std::vector<Band> bands) {
  for (Band& band : bands) {
    for (double& z : band.values) z = std::abs(z);
  }
  return bands;
}

template <typename Cell>
double last_place(double value) {
  const auto size = static_cast<Cell>(std::abs(value));
  return std::nextafter(size, std::numeric_limits<Cell>::infinity()) - size;
}

}  // namespace

std::vector<std::size_t> spread_sample(std::size_t total, std::size_t count) {
  count = std::min(count, total);
  std::vector<std::size_t> picks;
  std::mt19937_64 random(1);
  for (std::size_t i = 0, first = 0; i < count; ++i) {
    const std::size_t share = (total - first) / (count - i);
    picks.push_back(first + random() % share);
    first += share;
  }
  return picks;
}

Verifier::Verifier(Interpolator surface, const Grid& grid, std::vector<std::size_t> picks)
    : surface_(std::move(surface)),
      grid_(grid),
      bands_(surface_.points().bands.size()),
      picks_(std::move(picks)),
      captured_(picks_.size() * bands_, HUGE_VAL) {}

Window Verifier::window_of(std::size_t pick) const {
  return {picks_[pick] % grid_.columns(), picks_[pick] / grid_.columns(), 1, 1};
}

template <typename Cell>
void Verifier::capture(const Window& window, std::span<const Cell> cells) {
  single_precision_ = std::is_same_v<Cell, float>;
  const auto first_from = [&](std::size_t row) {
    return static_cast<std::size_t>(std::ranges::lower_bound(picks_, row * grid_.columns()) -
                                    picks_.begin());
  };
  const std::size_t last = first_from(window.row + window.rows);
  for (std::size_t pick = first_from(window.row); pick < last; ++pick) {
    const Window cell = window_of(pick);
    if (cell.column < window.column || cell.column >= window.column + window.columns) continue;
    const std::size_t place =
        (cell.row - window.row) * window.columns + cell.column - window.column;
    for (std::size_t band = 0; band < bands_; ++band) {
      captured_[pick * bands_ + band] = cells[band * window.cells() + place];
    }
  }
}

template void Verifier::capture(const Window&, std::span<const float>);
template void Verifier::capture(const Window&, std::span<const double>);

std::vector<double> Verifier::exact_values(const Interpolator& surface,
                                           const Progress& progress) const {
  Model values_only = surface_.model();
  values_only.statistics.clear();
  const Raster reference = surface.with(values_only, {.method = Method::reference}).on(grid_);
  const unsigned threads = thread_count(surface_.engine().threads);
  // About a million distances a thread between chances to cancel.
  const std::size_t batch = threads * (1 + (std::size_t{1} << 20U) / surface_.points().size());
  std::vector<double> exact(captured_.size());
  for (std::size_t start = 0; start < size(); start += batch) {
    report_progress(progress, 1);
    parallel_for(std::min(batch, size() - start), 1, threads, [&](std::size_t i, std::size_t) {
      reference.read(window_of(start + i), std::span(exact).subspan((start + i) * bands_, bands_));
    });
  }
  return exact;
}

double Verifier::worst_error(const Progress& progress) const {
  if (picks_.empty()) return 0;
  const std::vector<double> exact = exact_values(surface_, progress);
  const std::vector<Band>& bands = surface_.points().bands;
  const bool is_mean = surface_.model().fit == Fit::mean && !has_lines(surface_.model());
  const std::vector<double> magnitudes =
      is_mean && std::ranges::any_of(bands, has_both_signs)
          ? exact_values(surface_.with_values(absolute(bands)), progress)
          : exact;
  const double tolerance = std::max(surface_.engine().tolerance, finest_tolerance);
  double worst = 0;
  for (std::size_t band = 0; band < bands_; ++band) {
    const auto [lowest, highest] = value_range(surface_.points(), band, surface_.model());
    const double range = std::max(highest - lowest, 0.0);
    for (std::size_t pick = 0; pick < size(); ++pick) {
      const double wanted = exact[pick * bands_ + band];
      const double found = captured_[pick * bands_ + band];
      if (std::isnan(wanted) && std::isnan(found)) continue;
      const double error = std::abs(found - wanted);
      // Points that share a location rank by value, so the two means may differ in their points.
      const double magnitude =
          std::max(std::abs(wanted), std::abs(magnitudes[pick * bands_ + band]));
      const double allowed =
          tolerance * (is_mean ? std::min(range, 10 * magnitude) : range) +
          2 * (single_precision_ ? last_place<float>(wanted) : last_place<double>(wanted));
      if (!(error <= allowed)) {
        throw DeviceError(prose("verification failed: column ", window_of(pick).column, ", row ",
                                window_of(pick).row, " of band ", band + 1, " is ", found,
                                " and should be within ", allowed, " of ", wanted, "\nTry ",
                                "device"_option, " host, and please report this."));
      }
      if (range > 0) worst = std::max(worst, error / range);
    }
  }
  return worst;
}

}  // namespace idwgrid
