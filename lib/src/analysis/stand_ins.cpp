// One more point can push others out of a selection, and never brings one in. So the engine finds
// each place's neighbours without the stand-in, and the reference weighs those few together with
// it.
#include "analysis/stand_ins.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "methods/neighbors/finder.hpp"
#include "methods/reference.hpp"
#include "methods/shared/host_sums.hpp"

namespace idwgrid {
namespace {

/// Of sources.
using SourceList = std::vector<std::size_t>;

/// For the bands of one task.
class StandIns {
 public:
  StandIns(const Task& task, const PointSet& points)
      : task_(task),
        points_(points),
        sites_(task),
        model_(task.model),
        pools_(!task.selection.is_local() && task.model.fit == Fit::mean),
        selection_(pools_ ? Selection({.neighbors = std::max<std::size_t>(model_.min_points, 2)})
                          : task.selection) {
    model_.band_powers = {};
    for (std::size_t i = 0; pools_ && i < task.sources.size(); ++i)
      positions_.push_back(task.sources.position(i));
    for (std::size_t band = 0; model_.fit == Fit::plane && band < task.bands(); ++band)
      add_extremes(band);
  }

  /// A few milliseconds' work, whose lists take a few megabytes.
  [[nodiscard]] std::size_t batch_size() const {
    const std::size_t terms = std::min(task_.selection.limit(), task_.sources.size());
    return std::clamp<std::size_t>((std::size_t{1} << 22U) / terms, 16, 4096);
  }

  /// For each place of the window, all the sources that may bear on its value.
  [[nodiscard]] std::vector<SourceList> shortlists(const Window& window) const {
    std::vector<SourceList> lists(window.columns, extremes_);
    const neighbors::Patches patches(task_, window);
    const auto add = [&](const neighbors::Target& target,
                         std::span<const neighbors::Neighbor> found) {
      for (const neighbors::Neighbor& neighbor : found) {
        for (std::uint32_t i = 0; i < sites_.count(neighbor.site); ++i) {
          lists[target.column - window.column].push_back(
              sites_.tree().entries()[neighbor.site + i].index);
        }
      }
    };
    for_each_neighborhood(sites_, selection_, patches, {}, [&] { return add; });
    if (model_.max_gap) {
      const Selection nearest(
          {.neighbors = 1, .radius = model_.max_gap, .anisotropy = model_.anisotropy},
          task_.targets.rounding());
      for_each_neighborhood(sites_, nearest, patches, {}, [&] { return add; });
    }
    for (std::size_t i = 0; i < lists.size(); ++i) {
      std::ranges::sort(lists[i]);
      lists[i].erase(std::unique(lists[i].begin(), lists[i].end()), lists[i].end());
      std::erase(lists[i], task_.sources.left_out(window.column + i));
    }
    return lists;
  }

  /// The listed sources in the task's bands. Under a mean of all points, the farthest of them
  /// stands for the unlisted ones too.
  [[nodiscard]] PointSet points_of(const SourceList& list, std::size_t column) const {
    const Sources& sources = task_.sources;
    PointSet few;
    few.bands.resize(task_.bands());
    for (const std::size_t source : list) {
      few.x.push_back(points_.x[point(source)]);
      few.y.push_back(points_.y[point(source)]);
      few.weights.push_back(weight(source));
      for (std::size_t band = 0; band < task_.bands(); ++band)
        few.bands[band].values.push_back(sources.given_value(source, band));
    }
    if (pools_ && list.size() > 1) pool(list, column, few);
    return few;
  }

  [[nodiscard]] const Model& model() const { return model_; }

 private:
  [[nodiscard]] std::size_t point(std::size_t source) const {
    return task_.sources.kept().empty() ? source : task_.sources.kept()[source];
  }
  [[nodiscard]] double weight(std::size_t source) const {
    return points_.weights.empty() ? 1 : points_.weights[point(source)];
  }

  /// A plane is clamped to their range. Two at each end, since a place may leave one out.
  void add_extremes(std::size_t band) {
    SourceList order(task_.sources.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return task_.sources.given_value(i, band); });
    for (std::size_t i = 0; i < std::min<std::size_t>(2, order.size()); ++i)
      extremes_.insert(extremes_.end(), {order[i], order[order.size() - 1 - i]});
  }

  void pool(const SourceList& list, std::size_t column, PointSet& few) const {
    const Position target = task_.targets.position(column, 0);
    const Metric metric = task_.metric();
    const double smoothing = model_.smoothing * model_.smoothing;
    const auto squared = [&](std::size_t source) {
      return metric.squared(target, positions_[source]) + smoothing;
    };
    const auto farthest = std::ranges::max_element(list, {}, squared);
    const double scale = 1 / squared(*farthest);
    std::vector<double> shares(positions_.size());
    for (std::size_t i = 0; i < shares.size(); ++i) shares[i] = squared(i) * scale;
    inverse_powers(shares, model_.power / 2);
    for (const std::size_t source : list) shares[source] = source == *farthest ? 1 : 0;
    if (const std::size_t own = task_.sources.left_out(column); own != no_point) shares[own] = 0;
    for (std::size_t i = 0; !points_.weights.empty() && i < shares.size(); ++i)
      shares[i] *= weight(i);

    const auto slot = static_cast<std::size_t>(farthest - list.begin());
    const double total = std::reduce(shares.begin(), shares.end());
    few.weights[slot] = total;
    for (std::size_t band = 0; band < task_.bands(); ++band) {
      double sum = 0;
      for (std::size_t i = 0; i < shares.size(); ++i)
        sum += shares[i] * task_.sources.given_value(i, band);
      few.bands[band].values[slot] = sum / total;
    }
  }

  const Task& task_;
  const PointSet& points_;
  neighbors::Sites sites_;
  Model model_;
  bool pools_;
  Selection selection_;
  std::vector<Position> positions_;
  SourceList extremes_;
};

void add_stand_in(const PointSet& stand_ins, std::size_t point, const Task& task, PointSet& few) {
  few.x.push_back(stand_ins.x[point]);
  few.y.push_back(stand_ins.y[point]);
  few.weights.push_back(stand_ins.weights.empty() ? 1 : stand_ins.weights[point]);
  for (std::size_t band = 0; band < task.bands(); ++band) {
    few.bands[band].values.push_back(
        stand_ins.bands[task.sources.bands()[band].index].values[point]);
  }
}

}  // namespace

std::vector<double> values_with_stand_ins(const Interpolator& surface, const Places& places,
                                          const PointSet& stand_ins,
                                          std::span<const std::size_t> which,
                                          const Progress& progress) {
  const Metric metric(surface.model(), surface.points());
  const Targets searched(places, metric);
  const Targets weighed({places.x, places.y}, metric);
  const std::size_t count = searched.size();
  std::vector values(count * surface.points().bands.size(), std::nan(""));
  const std::vector<Task> tasks = tasks_for(surface, searched);
  std::size_t done = 0;
  for (const Task& task : tasks) {
    const StandIns search(task, surface.points());
    for (std::size_t start = 0; start < count; start += search.batch_size()) {
      report_progress(progress,
                      static_cast<double>(done) / static_cast<double>(count * tasks.size()));
      const Window window{start, 0, std::min(search.batch_size(), count - start), 1};
      const std::vector<SourceList> lists = search.shortlists(window);
      parallel_for(lists.size(), 8, task.engine.threads, [&](std::size_t first, std::size_t last) {
        for (std::size_t place = start + first; place < start + last; ++place) {
          PointSet few = search.points_of(lists[place - start], place);
          add_stand_in(stand_ins, which[place], task, few);
          for (std::size_t band = 0; band < task.bands(); ++band) {
            values[task.sources.bands()[band].index * count + place] =
                reference_values(few, band, search.model(), weighed, place, 0)[0];
          }
        }
      });
      done += window.columns;
    }
  }
  return values;
}

}  // namespace idwgrid
