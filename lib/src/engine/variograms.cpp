// Fits the variograms that a model leaves open.
#include <algorithm>

#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "engine/computation.hpp"
#include "estimators/kriging/likelihood.hpp"
#include "model/checks.hpp"
#include "model/lines.hpp"
#include "model/point_summary.hpp"
#include "model/variogram.hpp"

namespace idwgrid {
namespace {

PointSet sample_for_variograms(const PointSet& points, unsigned threads) {
  return fitting_sample(points, summaries_of(points, threads), threads);
}

std::vector<Variogram> likeliest_variograms(const PointSet& sample, const Model& model,
                                            unsigned threads, const Progress& progress) {
  const bool on_sphere = Metric(model, sample).is_sphere();
  std::vector<Variogram> found(sample.bands.size());
  const std::size_t step = thread_count(threads);
  for (std::size_t start = 0; start < found.size(); start += step) {
    report_progress(progress, static_cast<double>(start) / static_cast<double>(found.size()));
    const std::size_t count = std::min(step, found.size() - start);
    const unsigned own_threads = count > 1 ? 1 : threads;
    parallel_for(count, 1, threads, [&](std::size_t i, std::size_t) {
      const std::size_t band = start + i;
      const kriging::Sites sites(sample, {&band, 1}, on_sphere, own_threads);
      if (sites.size() > 0) found[band] = likeliest_variogram(sites, 0, model, own_threads);
    });
  }
  return found;
}

}  // namespace

std::vector<Variogram> variograms_of_sample(const PointSet& given, const Model& model,
                                            unsigned threads, const Progress& progress) {
  // Contours count, since they are readings.
  auto plain = lines_as_points(given, model);
  if (plain) plain->points = sample_for_variograms(plain->points, threads);
  const PointSet& sample = plain ? plain->points : given;
  std::vector<Variogram> found = likeliest_variograms(sample, model, threads, progress);

  // So does the fall from the readings to a shore, which they alone may not show. The first fit has
  // given the lag that spaces the shore's points. Breaklines mark where no variogram holds.
  const Model shores = {.distance = model.distance, .fit = Fit::kriging, .fixed = model.fixed};
  const auto with_shores = lines_as_points(sample, shores, found[0].lag);
  return with_shores ? likeliest_variograms(with_shores->points, model, threads, progress) : found;
}

std::vector<Variogram> fit_variograms(const Interpolator& surface, const Progress& progress) {
  const Model& model = surface.model();
  if (model.variograms.empty())
    return variograms_of_sample(sample_for_variograms(surface.points(), surface.engine().threads),
                                model, surface.engine().threads, progress);
  std::vector<Variogram> given;
  for (std::size_t band = 0; band < surface.points().bands.size(); ++band)
    given.push_back(variogram_of(model, band));
  return given;
}

}  // namespace idwgrid
