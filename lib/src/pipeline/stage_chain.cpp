#include "pipeline/stage_chain.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>
#include <variant>

#include "base/parallel.hpp"
#include "base/strings.hpp"

namespace idwgrid {
namespace {

/// What a stage acts on.
enum class Reach { groups_of_points, each_point, errors, values_alone };

struct StageRow {
  MakeStage* make;
  Reach reach;
};

/// Points go down this table, and results come back up it.
constexpr std::array stage_table = {
    StageRow{thin_stage, Reach::groups_of_points},
    StageRow{keep_stage, Reach::groups_of_points},
    StageRow{flatten_stage, Reach::each_point},
    StageRow{clamp_stage, Reach::values_alone},
    StageRow{gradient_check_stage, Reach::values_alone},
    StageRow{log_stage, Reach::each_point},
    StageRow{bearing_stage, Reach::each_point},
    StageRow{rain_stage, Reach::each_point},
    StageRow{exceed_stage, Reach::errors},
    StageRow{covariate_stage, Reach::each_point},
    StageRow{scatter_stage, Reach::errors},
};

/// A list that has an entry for each band gives the further sets of parts those of the first.
template <typename Entry>
void repeat_for_parts(std::vector<Entry>& entries, std::size_t bands, std::size_t parts) {
  for (std::size_t part = entries.size(); part >= bands && part < parts; ++part)
    entries.push_back(Entry{entries[part % bands]});
  entries.resize(std::min(entries.size(), parts));
}

/// A run of targets in each of several bands of `count` targets.
struct BandRuns {
  CellSpan cells;
  std::size_t count;
  std::size_t first;
  std::size_t size;

  void get(std::size_t band, std::vector<double>& values) const {
    values.resize(size);
    std::visit([&](auto all) { std::copy_n(&all[band * count + first], size, values.begin()); },
               cells);
  }

  void set(std::size_t band, const std::vector<double>& values) const {
    const auto store = [&]<typename Cell>(std::span<Cell> all) {
      std::ranges::transform(values, &all[band * count + first],
                             [](double value) { return static_cast<Cell>(value); });
    };
    std::visit(store, cells);
  }
};

}  // namespace

void check_stages(const Settings& settings) {
  // Before their files are read, it is enough to know that there are lines.
  Model model = settings.model;
  if (!settings.fixed.empty() || !settings.flatten.empty()) model.fixed.push_back({{}, 1});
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
    keeps_bands_ = keeps_bands_ && row.reach != Reach::each_point && row.reach != Reach::errors;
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

bool StageChain::keeps_readings() const {
  return changes_points_ && std::ranges::any_of(inputs_->model.statistics, is_about_values);
}

PointSet StageChain::parts_of(PointSet merged) const {
  const std::span own = std::span(merged.bands).first(keeps_readings() ? inputs_->bands() : 0);
  std::vector<Band> readings(own.begin(), own.end());
  for (const auto& stage : stages_) stage->forward(merged);
  insert_parts(merged, merged.bands.size(), std::move(readings));
  return merged;
}

Model StageChain::model_of_parts(Model model, std::size_t parts) const {
  const std::size_t bands = std::max<std::size_t>(inputs_->bands(), 1);
  if (const std::size_t given = model.variograms.size(); given > 1 && given % bands != 0) {
    throw UsageError(prose("variogram"_option, " has ", given, " variograms for ",
                           counted(bands, "band"), "\nGive one for all of them, or one for each."));
  }
  repeat_for_parts(model.band_powers, bands, parts);
  repeat_for_parts(model.variograms, bands, parts);
  for (const auto& stage : stages_) stage->adapt(model);
  return model;
}

void StageChain::back(CellSpan parts, std::size_t count, std::span<const double> covariate,
                      CellSpan results, ValuesFor use) const {
  if (count == 0) return;
  const auto bands_in = [&](CellSpan cells) {
    return std::visit([&](auto typed) { return typed.size() / count; }, cells);
  };
  const std::size_t bands = inputs_->bands();
  // The statistics that the engine gave are those that were asked for, and then any others.
  Model asked;
  if (bands_in(results) > bands) asked.statistics = inputs_->model.statistics;
  const std::vector<Statistic> given = bands_in(results) > bands
                                           ? model_of_parts(asked, bands).statistics
                                           : std::vector<Statistic>();
  const auto error =
      static_cast<std::size_t>(std::ranges::find(given, Statistic::error) - given.begin());
  const std::size_t sets = bands_in(parts) / (1 + given.size()) / bands;
  std::size_t counted_set = 0;
  for (const auto& stage : stages_)
    counted_set = std::max(counted_set, stage->set_with_all_points());
  if (keeps_readings()) counted_set = sets - 1;

  const auto restore = [&](std::size_t first, std::size_t last) {
    const BandRuns from{parts, count, first, last - first};
    const BandRuns to{results, count, first, last - first};
    Estimates run{.become_floats = std::holds_alternative<std::span<float>>(results), .use = use};
    run.values.resize(sets - (keeps_readings() ? 1 : 0));
    run.errors.resize(error < given.size() ? run.values.size() : 0);
    std::vector<double> other;
    for (; run.band < bands; ++run.band) {
      const auto statistic_of = [&](std::size_t set, std::size_t which) {
        return sets * bands + (set * bands + run.band) * given.size() + which;
      };
      for (std::size_t set = 0; set < run.values.size(); ++set) {
        from.get(set * bands + run.band, run.values[set]);
        if (!run.errors.empty()) from.get(statistic_of(set, error), run.errors[set]);
      }
      if (!covariate.empty())
        run.covariate = covariate.subspan((run.band * count + first) % covariate.size(), to.size);
      for (std::size_t i = stages_.size(); i-- > 0;) stages_[i]->back(run);
      for (std::size_t i = 0; !run.errors.empty() && i < run.size(); ++i) {
        if (!std::isnan(run.values[0][i])) continue;
        run.errors[0][i] = std::nan("");
        if (!run.chances.empty()) run.chances[i] = std::nan("");
      }
      to.set(run.band, run.values[0]);
      const std::size_t each = asked.statistics.size();
      for (std::size_t which = 0; which < each; ++which) {
        if (which != error) from.get(statistic_of(counted_set, which), other);
        to.set(bands + run.band * each + which, which == error ? run.errors[0] : other);
      }
      if (!run.chances.empty()) to.set(bands * (1 + each) + run.band, run.chances);
    }
  };
  parallel_for(count, 1U << 12U, inputs_->engine.threads, restore);
}

StageChain StageChain::fitted(const PointSet& parts, std::span<double> predicted) const {
  StageInputs inputs = *inputs_;
  inputs.has_fitted_gradients = inputs.stages.fits_gradients();
  for (const auto& stage : stages_) {
    if (stage->is_open()) stage->fit(parts, predicted, inputs.stages);
  }
  return StageChain(std::move(inputs));
}

StageChain StageChain::with_gradients_checked() const {
  StageInputs inputs = *inputs_;
  inputs.has_fitted_gradients = true;
  return StageChain(std::move(inputs));
}

StageChain StageChain::with(const Model& model) const {
  StageInputs inputs = *inputs_;
  inputs.model = model;
  return StageChain(std::move(inputs));
}

}  // namespace idwgrid
