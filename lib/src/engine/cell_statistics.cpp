#include "engine/cell_statistics.hpp"

#include <algorithm>
#include <cmath>

#include "methods/reference.hpp"

namespace idwgrid {

using neighbors::Neighbor;

CellStatistics::CellStatistics(const Task& task, std::size_t bands) : task_(task), bands_(bands) {
  const std::vector<Statistic>& wanted = task.model.statistics;
  if (!wanted.empty() && task.targets.leave_out()) {
    throw UsageError("places that leave points out have no statistics");
  }
  if (wanted.empty() && !task.model.max_gap) return;
  sites_.emplace(task);
  wants_values_ = std::ranges::any_of(wanted, [](Statistic one) { return one >= Statistic::min; });
  if (wanted.empty() || task.selection.is_local() ||
      std::ranges::count(wanted, Statistic::mean_distance) > 0) {
    return;
  }
  std::vector<Neighbor> all;
  sites_->for_each_in(sites_->tree().nodes()[0], [&](std::uint32_t site) {
    all.push_back({0, site, sites_->count(site)});
  });
  for (std::size_t band = 0; band < task.bands(); ++band)
    of_all_points_.push_back(figures_of(all, band));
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

void CellStatistics::store_statistics(const neighbors::Patches& patches,
                                      const Output& output) const {
  const Selection selection = of_all_points_.empty()
                                  ? Selection::counted(task_.model, task_.targets.rounding())
                                  : Selection({.neighbors = 1});
  const auto store = [&](const neighbors::Target& target, std::span<const Neighbor> selected) {
    for (std::size_t band = 0; band < task_.bands(); ++band) {
      Figures figures = of_all_points_.empty() ? figures_of(selected, band) : of_all_points_[band];
      if (!of_all_points_.empty()) {
        figures[static_cast<std::size_t>(Statistic::nearest)] = std::sqrt(selected[0].squared);
      }
      std::size_t part = 0;
      for (const Statistic statistic : task_.model.statistics) {
        output.store_as_is(
            output_band(task_.sources.bands()[band].index, ++part, bands_, task_.model),
            target.column, target.row, figures.at(static_cast<std::size_t>(statistic)));
      }
    }
  };
  for_each_neighborhood(*sites_, selection, patches, {}, [&] { return store; });
}

void CellStatistics::blank(std::size_t column, std::size_t row, std::size_t parts,
                           const Output& output) const {
  for (const SourceBand& band : task_.sources.bands()) {
    for (std::size_t part = 0; part < parts; ++part) {
      output.store_as_is(output_band(band.index, part, bands_, task_.model), column, row,
                         std::nan(""));
    }
  }
}

void CellStatistics::apply(const Window& window, const Output& output) const {
  // Methods that sum over all points don't count them.
  const std::size_t points = task_.sources.size();
  const bool may_lack_points =
      points - (task_.targets.leave_out() ? 1 : 0) < task_.model.min_points;
  for (std::size_t i = 0; may_lack_points && i < window.cells(); ++i) {
    const std::size_t column = window.column + i % window.columns;
    const std::size_t usable = points - (task_.sources.left_out(column) == no_point ? 0 : 1);
    if (usable < task_.model.min_points) blank(column, window.row + i / window.columns, 1, output);
  }
  if (!sites_) return;

  const neighbors::Patches patches(task_, window);
  if (!task_.model.statistics.empty()) store_statistics(patches, output);
  if (!task_.model.max_gap) return;
  const Selection nearest(
      {.neighbors = 1, .radius = task_.model.max_gap, .anisotropy = task_.model.anisotropy},
      task_.targets.rounding());
  for_each_neighborhood(*sites_, nearest, patches, {}, [&] {
    return [&](const neighbors::Target& target, std::span<const Neighbor> selected) {
      if (selected.empty())
        blank(target.column, target.row, 1 + task_.model.statistics.size(), output);
    };
  });
}

}  // namespace idwgrid
