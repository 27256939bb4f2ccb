#include "pipeline/validation/advice.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "geometry/plane.hpp"
#include "idwgrid/validation.hpp"
#include "model/checks.hpp"
#include "pipeline/validation/tracks.hpp"
#include "pipeline/verifier.hpp"

namespace idwgrid {
namespace {

constexpr std::size_t patch_points = 3000;
constexpr std::size_t trial_places = 150;

double middle_of(std::vector<double> numbers) {
  std::ranges::nth_element(numbers, numbers.begin() + std::ssize(numbers) / 2);
  return numbers[numbers.size() / 2];
}

/// About `patch_points` locations, those nearest to the middle, with the first band.
PointSet central_patch(const PointSet& all) {
  PointSet sample;
  for (const std::size_t i : spread_sample(all.size(), 4096)) {
    sample.x.push_back(all.x[i]);
    sample.y.push_back(all.y[i]);
  }
  const Position centre = {middle_of(sample.x), middle_of(sample.y)};
  std::vector<double> squares(sample.size());
  for (std::size_t i = 0; i < squares.size(); ++i) {
    squares[i] = squared_distance(centre, {sample.x[i], sample.y[i]});
  }
  std::ranges::sort(squares);
  const double reach =
      squares[std::min(squares.size() - 1, squares.size() * patch_points / all.size())];

  PointSet patch{.bands = {{}}, .geographic = all.geographic};
  for (std::size_t i = 0; i < all.size() && patch.size() < 4 * patch_points; ++i) {
    if (squared_distance(centre, {all.x[i], all.y[i]}) > reach || !takes_part(all, all.bands[0], i))
      continue;
    patch.x.push_back(all.x[i]);
    patch.y.push_back(all.y[i]);
    patch.bands[0].values.push_back(all.bands[0].values[i]);
  }
  return patch.size() == 0 ? patch : merge_duplicates(std::move(patch), Duplicates::mean, 1);
}

/// The usual distance on the map from a location to its nearest point, where that isn't 0.
double usual_gap(const PointSet& patch, const PointSet& locations) {
  std::vector<double> gaps(locations.size(), HUGE_VAL);
  for (std::size_t k = 0; k < gaps.size(); ++k) {
    for (std::size_t i = 0; i < patch.size(); ++i) {
      const double squared =
          squared_distance({locations.x[k], locations.y[k]}, {patch.x[i], patch.y[i]});
      if (squared > 0) gaps[k] = std::min(gaps[k], squared);
    }
  }
  return std::sqrt(middle_of(gaps));
}

/// Tracks may cross so often in the middle that a patch there looks scattered. Judging all the
/// points takes an index of them, which only a small job can afford.
bool lie_in_rows(const Interpolator& surface) {
  const PointSet& all = surface.points();
  if (all.size() > 100'000) return false;
  PointSet locations =
      merge_duplicates({all.x, all.y, {{"x", all.x}}, {}, all.geographic}, Duplicates::min, 1);
  return lie_along_tracks(
      Interpolator(std::move(locations), {.distance = Distance::planar}, {.device = "host"}));
}

}  // namespace

std::optional<Prose> advice_for(const Interpolator& surface, bool is_cloud) {
  const PointSet patch = central_patch(surface.points());
  // Fewer points can't tell one model from another.
  if (patch.size() < 200) return std::nullopt;
  const std::vector<std::size_t> picks = spread_sample(patch.size(), trial_places);
  PointSet picked{.bands = {{}}};
  PointSet between;
  for (std::size_t k = 0; k < picks.size(); ++k) {
    const std::size_t i = picks[k];
    const std::size_t other = picks[(7 * k + picks.size() / 3) % picks.size()];
    picked.x.push_back(patch.x[i]);
    picked.y.push_back(patch.y[i]);
    picked.bands[0].values.push_back(patch.bands[0].values[i]);
    between.x.push_back(std::lerp(patch.x[i], patch.x[other], 0.382));
    between.y.push_back(std::lerp(patch.y[i], patch.y[other], 0.382));
  }

  // For scattered points the two gaps are about equal.
  const double across = usual_gap(patch, between);
  if (across > 2.5 * usual_gap(patch, picked) || (!is_cloud && lie_in_rows(surface))) {
    const double step = std::pow(10, std::floor(std::log10(4 * across)));
    return prose("the points crowd along tracks or lines, which will show in the map; try ",
                 "thin"_option, ' ', step * std::round(4 * across / step), ' ', "neighbors"_option,
                 " 16");
  }

  const std::vector<Model> models = {surface.model(), {.neighbors = 16, .fit = Fit::plane}};
  const auto predicted = predict(Interpolator(patch, {}, {.device = "host", .threads = 1}), models,
                                 {picked.x, picked.y, picks});
  const double own = score(picked.bands[0].values, predicted[0]).rmse;
  const double plane = score(picked.bands[0].values, predicted[1]).rmse;
  if (!(plane < 0.75 * own)) return std::nullopt;
  return prose("fit"_option, " plane suits these values better: on a sample its RMSE is ",
               message(std::setprecision(3), plane, ", against ", own));
}

}  // namespace idwgrid
