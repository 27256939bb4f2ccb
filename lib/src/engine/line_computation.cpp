#include "engine/line_computation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "reference/reference.hpp"

namespace idwgrid {
namespace {

using lines::FixedLines;
using neighbors::Neighbor;
using neighbors::Sites;
using neighbors::Target;

/// The surface of the points alone, without the fixed lines, the flat polygons and the largest gap.
/// A fixed shape that is a single point joins the points.
Interpolator surface_of_points(const Interpolator& surface) {
  const Model& given = surface.model();
  Model model = given;
  // A TIN needs its lines as edges.
  if (model.fit != Fit::tin) model.fixed = {};
  for (Fixed& shape : model.fixed) shape.is_flat = false;
  model.max_gap.reset();
  const std::vector<FixedPoint> fixed = fixed_points(given);
  if (fixed.empty()) return surface.with(model, surface.engine());

  PointSet points = surface.points();
  points.lines = {};
  for (const FixedPoint& point : fixed) {
    points.x.push_back(point.at.x);
    points.y.push_back(point.at.y);
    if (!points.weights.empty()) points.weights.push_back(1);
  }
  for (Band& band : points.bands) {
    const bool has_readings = has_any_value(surface.points(), band);
    for (const FixedPoint& point : fixed)
      band.values.push_back(has_readings ? point.value : std::nan(""));
  }
  return Interpolator(std::move(points), model, surface.engine());
}

/// The neighbour's weight as it was given. Sites holds it as a share of the greatest.
double given_weight(const Sites& sites, const Neighbor& neighbor, const Target& target) {
  return neighbor.taken * sites.means(neighbor.site, 0, target.left_out).weight *
         sites.task().sources.greatest_weight();
}

}  // namespace

bool LineComputation::is_needed(const Model& model) {
  return has_lines(model) &&
         (estimator_of(model).has_neighborhood() || model.max_gap || has_flats(model));
}

LineComputation::LineComputation(const Interpolator& surface, const Targets& targets,
                                 const DeviceFinder& find_devices, const OtherPoints& others)
    : surface_(surface),
      model_(surface.model()),
      targets_(targets),
      points_(surface_of_points(surface), targets, find_devices, others,
              Computation::WeightSums::wanted),
      fixed_(model_, targets),
      breaklines_(model_.breaklines, targets),
      flats_(model_, targets.metric().is_sphere()) {
  const PointSet& points = surface.points();
  std::vector<bool> is_grouped(points.bands.size());
  for (const Task& task : points_.tasks()) {
    Group& group = groups_.emplace_back();
    if (searches_ || model_.max_gap) group.sites.emplace(task);
    for (const SourceBand& band : task.sources.bands()) {
      group.bands.push_back(band.index);
      is_grouped[band.index] = true;
    }
  }

  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    if (!is_grouped[band]) groups_.push_back({{band}});
    const auto [lowest, highest] = value_range(points, band, model_);
    const SourceBand all =
        others.ranges.empty() ? SourceBand{band, lowest, highest} : others.ranges[band];
    ranges_.push_back({band, std::min(lowest, all.lowest), std::max(highest, all.highest)});
  }
}

Target LineComputation::target_in(const Window& window, std::size_t index) const {
  const std::size_t column = window.column + index % window.columns;
  const std::size_t row = window.row + index / window.columns;
  return {column, row, targets_.position(column, row), 0};
}

void LineComputation::for_targets(const Group& group, const Window& window,
                                  const Selection& selection,
                                  const std::function<bool(Position, double)>& is_beyond,
                                  const std::function<neighbors::Visit()>& make_visit) const {
  if (!group.sites) {
    return parallel_for(window.cells(), 512, surface_.engine().threads,
                        [&](std::size_t first, std::size_t last) {
                          const neighbors::Visit visit = make_visit();
                          for (std::size_t cell = first; cell < last; ++cell)
                            visit(target_in(window, cell), {});
                        });
  }
  const Metric& metric = targets_.metric();
  const double rounding = 4 * targets_.rounding() * metric.least_stretch() * metric.elongation();
  const neighbors::Patches patches(group.sites->task(), window);
  std::vector<std::uint64_t> slots(is_beyond ? patches.size() : 0, neighbors::Patches::every_slot);
  parallel_for(
      slots.size(), 64, surface_.engine().threads, [&](std::size_t first, std::size_t last) {
        std::vector<Target> own;
        for (std::size_t patch = first; patch < last; ++patch) {
          patches.list(patch, slots[patch], own);
          Bounds box = no_box;
          for (const Target& target : own) box = joined(box, box_at(target.at));
          const double spread = std::sqrt(metric.squared_span(box_at(centre_of(box)), box));
          if (is_beyond(centre_of(box), spread + rounding)) slots[patch] = 0;
        }
      });
  for_each_neighborhood(*group.sites, selection, patches, slots, make_visit);
}

void LineComputation::add_fixed_to_sums(const Window& window, Block& block,
                                        Block& log_weights) const {
  const auto add_to_run = [&](std::size_t first, std::size_t last) {
    struct Cell {
      Target target;
      std::vector<FixedLines::Term> terms;
      double value = 0;
      double log_weight = 0;
    };
    std::vector<Cell> cells(last - first);
    for (Cell& cell : cells) {
      cell.target = target_in(window, first++);
      fixed_.find_terms(cell.target.at, cell.terms);
    }
    double power = -1;
    for (std::size_t index = 0; index < points_.tasks().size(); ++index) {
      const bool is_new_power = std::exchange(power, points_.tasks()[index].model.power) != power;
      for (Cell& cell : cells) {
        if (is_new_power) {
          const FixedLines::Term all = FixedLines::joined_terms(cell.terms, power);
          cell.value = all.value;
          cell.log_weight = all.weight.log(power);
        }
        const double ratio = std::exp(cell.log_weight - log_weights.at(index, cell.target));
        blend(groups_[index], cell.target, cell.value, ratio, block);
      }
    }
  };
  parallel_for(window.cells(), 256, surface_.engine().threads, add_to_run);
}

void LineComputation::blend(const Group& group, const Target& target, double of_lines, double ratio,
                            Block& block) const {
  for (const std::size_t band : group.bands) {
    double& value = block.at(band, target);
    if (!std::isnan(value) || model_.min_points <= 1)
      value = FixedLines::blend(value, of_lines, ratio);
  }
}

void LineComputation::add_fixed(
    const Group& group, const Window& window, Block& block,
    std::span<std::optional<std::vector<FixedLines::Term>>> found) const {
  // Lines alone make no map of a band without readings.
  if (!group.sites) return;
  const Metric& metric = targets_.metric();
  const Selection selection = Selection::counted(model_, targets_.rounding());
  const double power = power_of(model_, group.bands[0]);
  const auto is_beyond = [&](Position centre, double spread) {
    const double reach = std::sqrt(selection.squared_reach()) + spread;
    return std::isfinite(reach) && std::isinf(fixed_.squared_gap(metric, centre, reach * reach));
  };
  for_targets(group, window, selection, is_beyond, [&] {
    return [&](const Target& target, std::span<const Neighbor> neighbors) {
      auto& terms =
          found[(target.row - window.row) * window.columns + target.column - window.column];
      if (!terms) fixed_.find_terms(target.at, terms.emplace());
      if (terms->empty()) return;
      lines::Weight points;
      for (const Neighbor& neighbor : neighbors) {
        const Position heading = selection.needs_offsets()
                                     ? metric.heading(target.at, group.sites->at(neighbor.site))
                                     : Position{};
        points.add(fixed_.weight_at(neighbor.squared, heading,
                                    given_weight(*group.sites, neighbor, target)),
                   power);
      }
      const FixedLines::Term all = FixedLines::joined_terms(*terms, power);
      // Points that lie on the target decide its value.
      const bool is_decided = points.squared == 0 && power > 0;
      blend(group, target, all.value, is_decided ? 0 : all.weight.over(points, power), block);
    };
  });
}

void LineComputation::blank_gaps(const Group& group, const Window& window, Block& block) const {
  const Metric on_ground = targets_.metric().is_sphere() ? targets_.metric() : Metric();
  const Selection nearest(
      {.neighbors = 1, .radius = model_.max_gap, .anisotropy = model_.anisotropy},
      targets_.rounding());
  const double reach = std::pow(*model_.max_gap + nearest.rounding_at(*model_.max_gap), 2);
  const auto visit = [&](const Target& target, std::span<const Neighbor> neighbors) {
    if (!neighbors.empty()) return;
    if (group.sites && (fixed_.squared_gap(on_ground, target.at, reach) <= reach ||
                        breaklines_.nearest(on_ground, target.at, reach).squared <= reach))
      return;
    for (const std::size_t band : group.bands) {
      for (std::size_t part = 0; part <= model_.statistics.size(); ++part) {
        block.at(output_band(band, part, ranges_.size(), model_), target) = std::nan("");
      }
    }
  };
  for_targets(group, window, nearest, {}, [&] { return visit; });
}

void LineComputation::fill_flats(const Window& window, Block& block) const {
  for_targets({}, window, Selection(Model{}), {}, [&] {
    return [&](const Target& target, std::span<const Neighbor> /*none*/) {
      const auto level = flats_.level_at(targets_.location(target.column, target.row));
      for (std::size_t band = 0; level && band < ranges_.size(); ++band)
        block.at(band, target) = *level;
    };
  });
}

void LineComputation::read(const Window& window, Cells cells, const Progress& progress) const {
  const Engine& engine = surface_.engine();
  const bool is_grid = targets_.grid().has_value();
  const std::size_t bands = ranges_.size() * (1 + model_.statistics.size());
  const std::size_t weight_sums = is_summed_ ? points_.tasks().size() : 0;
  const std::size_t fitting = engine.memory / 8 / sizeof(double) / (bands + weight_sums);
  const bool is_bounded = estimator_of(model_).range != Estimator::Range::unbounded;
  const std::vector<SourceBand> no_ranges;
  const Output output(cells, window, is_bounded ? ranges_ : no_ranges);
  double done = 0;
  const auto total = static_cast<double>(window.cells() * groups_.size());
  const Progress standing = [&](double /*own*/) { return !progress || progress(done / total); };

  Block block;
  Block log_weights;
  for (const Window& part :
       batches_of(window, std::min<std::size_t>(fitting, 1U << 20U), is_grid)) {
    block.window = log_weights.window = part;
    block.values.assign(part.cells() * bands, std::nan(""));
    log_weights.values.resize(part.cells() * weight_sums);
    points_.read(part, std::span(block.values), standing, log_weights.values);

    for (const Window& batch : batches_of(part, 8192 * thread_count(engine.threads), is_grid)) {
      if (is_summed_) add_fixed_to_sums(batch, block, log_weights);
      std::vector<std::optional<std::vector<FixedLines::Term>>> found(batch.cells());
      for (const Group& group : groups_) {
        if (searches_) add_fixed(group, batch, block, found);
        if (model_.max_gap) blank_gaps(group, batch, block);
        report_progress(progress, (done += static_cast<double>(batch.cells())) / total);
      }
      if (has_flats(model_)) fill_flats(batch, block);
    }
    output.store_all_as_is(part, block.values);
  }
}

}  // namespace idwgrid
