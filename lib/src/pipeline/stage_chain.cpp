#include "pipeline/stage_chain.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <type_traits>
#include <utility>

#include "base/parallel.hpp"

namespace idwgrid {
namespace {

/// What a stage acts on.
enum class Reach { groups_of_points, each_point, results_alone };

struct StageRow {
  MakeStage* make;
  Reach reach;
};

/// Points go down this table, and results come back up it.
constexpr std::array stage_table = {
    StageRow{thin_stage, Reach::groups_of_points}, StageRow{clamp_stage, Reach::results_alone},
    StageRow{log_stage, Reach::each_point},        StageRow{bearing_stage, Reach::each_point},
    StageRow{rain_stage, Reach::each_point},       StageRow{covariate_stage, Reach::each_point},
};

}  // namespace

void check_stages(const Settings& settings) {
  // Before their files are read, it is enough to know that there are lines.
  Model model = settings.model;
  if (!settings.fixed.empty()) model.fixed.push_back({{}, 1});
  if (!settings.breaklines.empty()) model.breaklines.emplace_back();
  std::ignore = StageChain({settings.stages, model});
  if (settings.stages.transform == Transform::bearing &&
      settings.read.duplicates != Duplicates::keep) {
    throw UsageError(prose("transform"_option, " bearing doesn't go with ", "duplicates"_option,
                           ", which merges plain numbers\nLeave that out, or merge with ",
                           "thin"_option, "."));
  }
}

PointSet with_covariate(PointSet points, std::span<const double> covariate) {
  const std::size_t bands = points.bands.size();
  for (std::size_t band = 0; band < bands; ++band) {
    std::vector<double>& values = points.bands[band].values;
    std::vector<double> own(values.size(), std::nan(""));
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (!std::isfinite(covariate[i])) values[i] = std::nan("");
      if (!std::isnan(values[i])) own[i] = covariate[i];
    }
    points.bands.push_back({points.bands[band].name, std::move(own)});
  }
  return points;
}

StageChain::StageChain(StageInputs inputs) {
  std::vector<double>& gradients = inputs.stages.gradients;
  if (gradients.size() == 1 && inputs.bands() > 1)
    gradients.resize(inputs.bands(), double{gradients[0]});
  inputs_ = std::make_shared<const StageInputs>(std::move(inputs));
  for (const StageRow& row : stage_table) {
    std::shared_ptr<const Stage> stage = row.make(*inputs_);
    if (!stage) continue;
    changes_points_ = changes_points_ || row.reach == Reach::each_point;
    (row.reach == Reach::groups_of_points ? merging_ : stages_.emplace_back()) = std::move(stage);
  }
}

bool StageChain::is_open() const {
  return std::ranges::any_of(stages_, [](const auto& stage) { return stage->is_open(); });
}

std::vector<Prose> StageChain::notes() const {
  std::vector<Prose> lines;
  for (const auto& stage : stages_) {
    if (Prose line = stage->note(); !line.empty()) lines.push_back(std::move(line));
  }
  return lines;
}

PointSet StageChain::merged(PointSet readings) const {
  if (merging_) merging_->forward(readings);
  return readings;
}

PointSet StageChain::parts_of(PointSet merged) const {
  const bool counts_readings = changes_points_ && !inputs_->model.statistics.empty();
  const std::span own = std::span(merged.bands).first(counts_readings ? inputs_->bands() : 0);
  std::vector<Band> readings(own.begin(), own.end());
  for (const auto& stage : stages_) stage->forward(merged);
  insert_parts(merged, merged.bands.size(), std::move(readings));
  return merged;
}

Model StageChain::model_of_parts(Model model, std::size_t parts) const {
  std::vector<double>& powers = model.band_powers;
  for (std::size_t part = powers.size(); part > 0 && part < parts; ++part)
    powers.push_back(double{powers[part % inputs_->bands()]});
  for (const auto& stage : stages_) stage->adapt(model);
  return model;
}

void StageChain::back(std::span<double> parts, std::size_t count, std::span<const double> covariate,
                      CellSpan results) const {
  const std::size_t bands = inputs_->bands();
  const auto fill = [&]<typename Cell>(std::span<Cell> all) {
    const auto round = [](double value) { return static_cast<Cell>(value); };
    const auto restore = [&](std::size_t first, std::size_t last) {
      for (std::size_t band = 0; band < bands; ++band) {
        Estimates run{band,
                      parts.subspan(band * count + first, last - first),
                      bands * count,
                      {},
                      std::is_same_v<Cell, float>};
        if (!covariate.empty())
          run.covariate =
              covariate.subspan((band * count + first) % covariate.size(), last - first);
        for (std::size_t i = stages_.size(); i-- > 0;) stages_[i]->back(run);
        std::ranges::transform(run.values, &all[band * count + first], round);
      }
    };
    parallel_for(count, 1U << 14U, inputs_->engine.threads, restore);
    const std::span statistics = all.subspan(bands * count);
    std::ranges::transform(parts.last(statistics.size()), statistics.begin(), round);
  };
  std::visit(fill, results);
}

StageChain StageChain::fitted(const PointSet& parts, std::span<double> predicted) const {
  StageInputs inputs = *inputs_;
  for (const auto& stage : stages_) {
    if (stage->is_open()) stage->fit(parts, predicted, inputs.stages);
  }
  return StageChain(std::move(inputs));
}

StageChain StageChain::with(const Model& model) const {
  StageInputs inputs = *inputs_;
  inputs.model = model;
  return StageChain(std::move(inputs));
}

}  // namespace idwgrid
