#include "pipeline/pipeline.hpp"

#include <algorithm>
#include <utility>

#include "engine/computation.hpp"
#include "model/estimator.hpp"
#include "model/lengths.hpp"
#include "model/lines.hpp"
#include "model/variogram.hpp"
#include "pipeline/validation/stand_ins.hpp"

namespace idwgrid {
namespace {

/// `summaries` may go on with the covariate's.
StageChain chain_for(const Interpolator& readings, const Stages& stages,
                     std::vector<PointSummary> summaries) {
  const PointSet& points = readings.points();
  check_variograms_hold_lines(readings.model());
  StageInputs inputs{stages, readings.model(), readings.engine(),
                     is_on_sphere(readings.model().distance, points.geographic)};
  // Batches on disk don't say whether they are geographic.
  inputs.model.distance = inputs.on_sphere ? Distance::sphere : Distance::planar;
  for (const Band& band : points.bands) inputs.names.push_back(band.name);
  summaries.resize(inputs.bands());
  inputs.readings = std::move(summaries);
  return StageChain(std::move(inputs));
}

/// A job that can have no stage is spared the pass over its points.
std::vector<PointSummary> summaries_for(const Interpolator& readings, const Stages& stages) {
  const bool may_need_floor = estimator_of(readings.model()).range == Estimator::Range::unbounded;
  if (stages == Stages{} && !may_need_floor) return {};
  return summaries_of(readings.points(), readings.engine().threads);
}

PointSet laid_out(const Readings& readings, const Stages& stages) {
  const PointSet& points = readings.surface.points();
  return stages.has_covariate() ? with_covariate(points, readings.covariate) : points;
}

Pipeline pipeline_for(const Interpolator& readings, const Stages& stages,
                      const CovariateAt& covariate, const Progress& progress) {
  if (!stages.has_covariate()) return Pipeline({readings}, stages, progress);
  if (!covariate) throw UsageError("the stages name a covariate, and nothing gives its values");
  const PointSet& points = readings.points();
  return Pipeline({readings, covariate(points.x, points.y)}, stages, progress);
}

}  // namespace

std::vector<std::string> band_names_of(const Interpolator& readings, const Stages& stages) {
  std::vector<std::string> names = band_names_of(readings);
  const std::vector<Band>& bands = readings.points().bands;
  for (std::size_t band = 0; stages.exceed && band < bands.size(); ++band)
    names.push_back(bands.size() > 1 ? bands[band].name + "_exceed" : "exceed");
  return names;
}

Pipeline::Pipeline(const Readings& readings, const Stages& stages, const Progress& progress,
                   const std::optional<PowerFit>& power)
    : readings_(readings.surface),
      chain_(chain_for(readings_, stages, summaries_for(readings_, stages))),
      count_(readings_.points().size()),
      merged_count_(count_) {
  const bool keeps_points = chain_.merging() == nullptr && !chain_.changes_points();
  PointSet merged;
  const bool has_fit = power || chain_.is_open() || has_variograms_to_fit(chain_);
  if (!keeps_points) merged = chain_.merged(laid_out(readings, stages));
  if (has_fit) {
    const unsigned threads = readings_.engine().threads;
    const PointSet& all = keeps_points ? readings_.points() : merged;
    const std::vector<PointSummary> summaries = summaries_of(all, threads);
    fit(fitting_sample(all, std::span(summaries).first(chain_.inputs().bands()), threads), power,
        progress);
  }
  if (keeps_points) {
    held_ = readings_.with(model_of_parts(chain_.inputs().bands()), readings_.engine());
    return;
  }
  merged_count_ = merged.size();
  PointSet parts = chain_.parts_of(std::move(merged));
  const Model model = model_of_parts(parts.bands.size());
  held_.emplace(std::move(parts), model, readings_.engine());
}

Pipeline::Pipeline(Interpolator sample, PointSource readings, const Stages& stages,
                   const Progress& progress, const std::optional<PowerFit>& power)
    : readings_(std::move(sample)),
      chain_(chain_for(readings_, stages, readings.summaries)),
      count_(readings.rows) {
  const Engine engine = readings_.engine();
  // Any contours have become points before they went to disk.
  Model of_points = chain_.inputs().model;
  of_points.line_spacing.reset();
  chain_ = chain_.with(of_points);
  if (const Stage* stage = chain_.merging()) {
    readings =
        readings.grouped(std::bind_front(&Stage::group_of, stage),
                         std::bind_front(&StageChain::merged, chain_), engine.threads, progress);
  }
  merged_count_ = readings.rows;
  if (power || chain_.is_open() || has_variograms_to_fit(chain_)) {
    const std::span bands = std::span(readings.summaries).first(chain_.inputs().bands());
    PointSet taken;
    readings.for_each(progress, [&](const PointSet& batch) {
      append_points(taken, fitting_sample(batch, bands));
      taken = fitting_sample(taken, bands);
    });
    fit(taken, power, progress);
  }
  if (chain_.changes_points()) {
    readings = readings.mapped(std::bind_front(&StageChain::parts_of, chain_));
    readings.survey(progress);
  }
  summaries_ = readings.summaries;
  const std::size_t bytes = bytes_for_points(readings.rows, summaries_.size());
  const bool fits = bytes <= bytes_for_points(readings.room, 1);
  stored_ = std::move(readings);
  if (fits) {
    hold(progress);
    return;
  }
  memory_note_ = excess_of(bytes);
  if (const Prose reason = why_all_points(model_of_parts(summaries_.size()), engine);
      !reason.empty()) {
    memory_note_.add(prose(", and are all held at once: ", reason));
    hold(progress);
  }
}

void Pipeline::fit(const PointSet& sample, const std::optional<PowerFit>& power,
                   const Progress& progress) {
  chain_ = fitted(chain_, sample, power, progress);
  Model model = chain_.inputs().model;
  model.distance = readings_.model().distance;
  model.line_spacing = readings_.model().line_spacing;
  readings_ = readings_.with(model, readings_.engine());
}

Model Pipeline::model_of_parts(std::size_t parts) const {
  return chain_.model_of_parts(chain_.inputs().model, parts);
}

void Pipeline::hold(const Progress& progress) {
  held_.emplace(stored_->all(progress), model_of_parts(summaries_.size()), readings_.engine());
  stored_.reset();
}

void Pipeline::divide(const Grid& grid, TileJob::Wanted wanted, const Progress& progress) {
  auto tiles = std::make_shared<Tiles>(*stored_, model_of_parts(summaries_.size()),
                                       readings_.engine(), grid, wanted);
  if (tiles->save_nothing()) {
    memory_note_.add(", and are all held at once, since a single cell may need most of them");
    return hold(progress);
  }
  tiles->fill(*std::exchange(stored_, {}), progress);
  memory_note_.add(", so the area was done in " + counted(tiles->count(), "tile"));
  tiles_ = std::move(tiles);
}

void Pipeline::divide(const Grid& grid, const Progress& progress) {
  if (stored_) divide(grid, TileJob::Wanted::at_centres, progress);
}

void Pipeline::divide(const Bounds& places, const Progress& progress) {
  if (stored_)
    divide(grid_around(places, chain_.inputs().on_sphere), TileJob::Wanted::anywhere, progress);
}

std::vector<Prose> Pipeline::notes() const {
  std::vector<Prose> lines = chain_.notes();
  if (!memory_note_.empty()) lines.push_back(memory_note_);
  return lines;
}

Verifier Pipeline::verifier(const Grid& grid, std::vector<std::size_t> picks) const {
  if (held_) return {*held_, grid, std::move(picks)};
  PointSource points = picks.empty() ? PointSource{} : stored_.value();
  return {std::move(points), model_of_parts(summaries_.size()), readings_.engine(), grid,
          std::move(picks)};
}

ComputedCells Pipeline::on(const Grid& grid) const {
  std::vector<std::string> names = band_names();
  const std::size_t parts = held_ ? held_->points().bands.size() : summaries_.size();
  names.resize(parts * (1 + model_of_parts(parts).statistics.size()));
  if (tiles_) {
    return {{grid, names, std::bind_front(&Tiles::read, tiles_), names.size() + 2},
            [tiles = tiles_] { return tiles->plan(); }};
  }
  const Raster raster = held_.value().on(grid);
  const auto read = [raster](const Window& window, CellSpan cells, const Progress& progress) {
    std::visit([&](auto typed) { raster.read(window, typed, progress); }, cells);
  };
  return {{grid, names, read}, [raster] { return raster.plan(); }};
}

CellSource Pipeline::restored(const CellSource& parts, const CovariateAt& covariate) const {
  if (!chain_.changes_results()) return parts;
  if (chain_.keeps_bands()) {
    return followed_by(parts, [chain = chain_](const Window& window, CellSpan cells) {
      chain.back(cells, window.cells(), {}, cells);
    });
  }
  const auto read = [chain = chain_, parts, covariate](const Window& window, CellSpan cells,
                                                       const Progress& progress) {
    // In double, since the way back may magnify a float's rounding.
    std::vector<double> values(window.cells() * parts.band_names.size());
    parts.read(window, std::span(values), progress);
    chain.back(std::span(values), window.cells(),
               chain.inputs().stages.has_covariate() ? covariate_on(parts.grid, window, covariate)
                                                     : std::vector<double>(),
               cells);
  };
  // The parts and the covariate, each as two bands of floats.
  return {parts.grid, band_names(), read, 2 * (parts.scratch_bands + parts.band_names.size() + 1)};
}

std::vector<double> Pipeline::at(const Places& places, std::span<const double> covariate,
                                 Plan& plan, const Progress& progress) const {
  const Targets targets(places, Metric(readings_.model(), readings_.points()));
  if (targets.size() == 0) return {};
  std::vector<double> parts;
  if (tiles_) {
    parts = tiles_->at(places, progress);
    plan = tiles_->plan();
  } else {
    const Computation computation(held_.value(), targets);
    parts = computation.read_all(progress);
    plan = computation.plan();
  }
  if (!chain_.changes_results()) return parts;
  std::vector<double> values(targets.size() * band_names().size());
  chain_.back(std::span(parts), targets.size(), covariate, std::span(values));
  return values;
}

std::vector<std::vector<double>> Pipeline::predict(const Readings& readings,
                                                   std::span<const Model> models,
                                                   const Places& places,
                                                   std::span<const double> covariate,
                                                   const Progress& progress) const {
  const Interpolator& parts = held_.value();
  std::vector<Model> own;
  for (const Model& model : models) own.push_back(parts_under(model).model());
  std::vector<std::vector<double>> results =
      stages().thin == 0 || places.leave_out.empty()
          ? idwgrid::predict(parts, own, places, progress)
          : predict_before_thinning(chain_, laid_out(readings, stages()), parts, own, places,
                                    progress);
  for (std::vector<double>& each : results)
    each = values_of(std::move(each), places.x.size(), covariate);
  return results;
}

Interpolator Pipeline::parts_under(const Model& model) const {
  const Interpolator& parts = held_.value();
  Model own = chain_.model_of_parts(model, parts.points().bands.size());
  own.statistics.clear();
  if (uses_variograms(own) && model.variograms.empty()) own.variograms = parts.model().variograms;
  return parts.with(own, parts.engine());
}

std::vector<double> Pipeline::values_of(std::vector<double> parts, std::size_t count,
                                        std::span<const double> covariate) const {
  if (!chain_.changes_results()) return parts;
  std::vector<double> values(chain_.inputs().bands() * count);
  chain_.back(std::span(parts), count, covariate, std::span(values), ValuesFor::scores);
  return values;
}

std::vector<double> covariate_on(const Grid& grid, const Window& window,
                                 const CovariateAt& covariate) {
  const Bounds extent = grid.extent();
  std::vector<double> values(window.cells());
  for_each_piece(window, {quick_side, quick_side}, [&](const Window& piece) {
    std::vector<double> x;
    std::vector<double> y;
    for (std::size_t row = piece.row; row < piece.row + piece.rows; ++row) {
      for (std::size_t column = piece.column; column < piece.column + piece.columns; ++column) {
        x.push_back(extent.west + (static_cast<double>(column) + 0.5) * grid.cell().width);
        y.push_back(extent.north - (static_cast<double>(row) + 0.5) * grid.cell().height);
      }
    }
    paste<double>(piece, covariate(x, y), window, values);
  });
  return values;
}

std::vector<double> interpolate(const Interpolator& readings, const Stages& stages,
                                const Grid& grid, const CovariateAt& covariate,
                                const Progress& progress) {
  Stages own = stages;
  if (own.keep != Keep::all && !own.cells) own.cells = grid;
  const Pipeline pipeline = pipeline_for(readings, own, covariate, part_of(progress, 0, 0, 1));
  const CellSource source = pipeline.restored(pipeline.on(grid).source, covariate);
  std::vector<double> cells(grid.whole().cells() * source.band_names.size());
  source.read(grid.whole(), std::span(cells), progress);
  return cells;
}

std::vector<double> interpolate(const Interpolator& readings, const Stages& stages,
                                const Places& places, const CovariateAt& covariate,
                                const Progress& progress) {
  if (!places.leave_out.empty()) throw UsageError("places can't leave out a point through stages");
  const Pipeline pipeline = pipeline_for(readings, stages, covariate, part_of(progress, 0, 0, 1));
  Plan plan;
  return pipeline.at(places,
                     stages.has_covariate() ? covariate(places.x, places.y) : std::vector<double>(),
                     plan, progress);
}

}  // namespace idwgrid
