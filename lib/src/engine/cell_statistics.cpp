#include "engine/cell_statistics.hpp"

#include <algorithm>
#include <cmath>

#include "model/cell_source.hpp"
#include "model/estimator.hpp"
#include "model/variogram.hpp"
#include "search/gatherer.hpp"

namespace idwgrid {

using neighbors::Neighbor;
using neighbors::Sweep;

CellStatistics::CellStatistics(const Task& task, std::size_t bands, Evaluator& evaluator)
    : task_(task),
      bands_(bands),
      evaluator_(evaluator),
      sites_(neighbors::sites_on_host(evaluator)),
      counted_(Selection::counted(task.model, task.targets.rounding())),
      within_gap_(
          {.neighbors = 1, .radius = task.model.max_gap, .anisotropy = task.model.anisotropy},
          task.targets.rounding()) {
  const Model& model = task.model;
  // The error is the evaluator's to store.
  const bool has_statistics = model.statistics.size() > (error_part_of(model) > 0 ? 1 : 0);
  if (has_statistics && task.targets.leave_out())
    throw UsageError("places that leave points out have no statistics but the error");
  // A series has no statistics, and its method blanks each band's own gaps.
  if ((!has_statistics && !model.max_gap) || task.sources.has_gaps()) return;
  if (sites_ != nullptr) {
    passes_.push_back({.selection = task.selection, .values = true});
  } else {
    sites_ = &own_sites_.emplace(task);
  }
  if (has_statistics) {
    // The pass for the values serves statistics too, if it selects only the points that they count.
    if (passes_.empty() || estimator_of(model).points_beyond > 0 || !counted_.is_local())
      passes_.push_back({.selection = counted_});
    plan_statistics(passes_.back());
    if (!constants_.empty() && passes_.back().distances.empty()) passes_.pop_back();
  }
  if (!model.max_gap) return;

  for (std::size_t band = 0; band < task.bands(); ++band) {
    for (std::size_t part = 0; part <= model.statistics.size(); ++part)
      indices_.push_back(index_of(band, part));
  }
  // The last pass decides the gaps too, if it is sure to select any point that closes one.
  const double squared_gap = within_gap_.squared_reach();
  if (passes_.empty() || !task.selection.is_local() || task.selection.ellipse() ||
      task.selection.has_barriers() || within_gap_.ellipse() ||
      task.selection.squared_reach() < squared_gap) {
    passes_.push_back({.selection = within_gap_});
  }
  passes_.back().squared_gap = squared_gap;
  passes_.back().blanked = indices_;
}

void CellStatistics::plan_statistics(Sweep& pass) {
  const std::vector<Statistic>& wanted = task_.model.statistics;
  wants_values_ = std::ranges::any_of(wanted, [](Statistic one) { return one >= Statistic::min; });
  const bool is_constant =
      !counted_.is_local() && std::ranges::count(wanted, Statistic::mean_distance) == 0;
  std::vector<Neighbor> all;
  if (is_constant) {
    // Every target uses every point, so only the nearest need be found.
    counted_ = Selection({.neighbors = 1}, task_.targets.rounding());
    sites_->for_each_in(sites_->tree().nodes()[0], [&](std::uint32_t site) {
      all.push_back({0, site, sites_->count(site)});
    });
  }
  for (std::size_t band = 0; band < task_.bands(); ++band) {
    const Figures of_all = figures_of(all, band);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::size_t index = index_of(band, i + 1);
      if (wanted[i] == Statistic::error) continue;
      if (wanted[i] == Statistic::nearest) {
        pass.distances.push_back(index);
      } else if (is_constant) {
        constants_.emplace_back(index, of_all.at(static_cast<std::size_t>(wanted[i])));
      } else if (wanted[i] == Statistic::count) {
        pass.counts.push_back(index);
      } else {
        visiting_ = &pass.selection;
      }
    }
  }
}

std::size_t CellStatistics::index_of(std::size_t band, std::size_t part) const {
  return output_band(task_.sources.bands()[band].index, part, bands_, task_.model);
}

CellStatistics::Figures CellStatistics::figures_of(std::span<const Neighbor> selected,
                                                   std::size_t band) const {
  const double none = std::nan("");
  if (selected.empty()) return {0, none, none, none, none, none};
  double count = 0;
  double nearest = HUGE_VAL;
  double distances = 0;
  for (const Neighbor& neighbor : selected) {
    count += neighbor.taken;
    nearest = std::min(nearest, neighbor.squared);
    distances += neighbor.taken * std::sqrt(neighbor.squared);
  }
  if (!wants_values_) return {count, std::sqrt(nearest), distances / count, none, none, none};

  const ValueSummary values = ValueSummary::pooled(selected.size(), [&](std::size_t i) {
    ValueSummary site = sites_->summary(selected[i].site, band);
    site.count = selected[i].taken;
    return site;
  });
  return {count,         std::sqrt(nearest), distances / count,
          values.lowest, values.highest,     values.deviation};
}

void CellStatistics::run(Sweep pass, const Window& window, const Output& output) const {
  const auto visit = [&](const neighbors::Target& target, std::span<const Neighbor> selected) {
    for (std::size_t band = 0; band < task_.bands(); ++band) {
      const Figures figures = figures_of(selected, band);
      std::size_t part = 0;
      for (const Statistic statistic : task_.model.statistics) {
        output.store_as_is(index_of(band, ++part), target.column, target.row,
                           figures.at(static_cast<std::size_t>(statistic)));
      }
    }
  };
  if (&pass.selection == visiting_) pass.make_visit = [&] { return visit; };
  sweep(*sites_, pass, neighbors::Patches(task_, window), {}, output);
}

std::vector<Window> CellStatistics::blank_gaps(const Window& window, const Output& output) const {
  if (indices_.empty() || !task_.targets.grid()) return {window};
  return wanted_parts(window, [&](const Window& tile) {
    const Targets& targets = task_.targets;
    const Bounds box =
        joined(box_at(targets.position(tile.column, tile.row)),
               box_at(targets.position(tile.column + tile.columns - 1, tile.row + tile.rows - 1)));
    if (may_have_point_near(*sites_, box, within_gap_.squared_reach())) return true;
    for (const std::size_t index : indices_) output.fill(index, tile, std::nan(""));
    return false;
  });
}

void CellStatistics::evaluate(const Window& window, const Output& output) const {
  if (passes_.empty() || !passes_[0].values) return evaluator_.evaluate(window, output);
  run(passes_[0], window, output);
}

void CellStatistics::apply(const Window& window, const Output& output) const {
  // Methods that sum over all points don't count them.
  const std::size_t points = task_.sources.size();
  const bool may_lack_points =
      points - (task_.targets.leave_out() ? 1 : 0) < task_.model.min_points;
  for (std::size_t i = 0; may_lack_points && i < window.cells(); ++i) {
    const std::size_t column = window.column + i % window.columns;
    const std::size_t usable = points - (task_.sources.left_out(column) == no_point ? 0 : 1);
    for (std::size_t band = 0; usable < task_.model.min_points && band < task_.bands(); ++band)
      output.store_as_is(index_of(band, 0), column, window.row + i / window.columns, std::nan(""));
  }
  for (const auto& [index, value] : constants_) output.fill(index, window, value);
  for (const Sweep& pass : passes_) {
    if (!pass.values) run(pass, window, output);
  }
}

}  // namespace idwgrid
