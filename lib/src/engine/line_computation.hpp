// A surface that has lines with values. Its points go through a Computation of their own, on any
// device; the host then brings in the lines, at the targets that they reach. It blends fixed lines
// with a mean or a plane, counts lines towards the largest gap, and fills the flat polygons.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "engine/computation.hpp"
#include "estimators/fixed_lines.hpp"
#include "model/flats.hpp"

namespace idwgrid {

class LineComputation {
 public:
  /// Whether the model's lines leave it anything to do.
  [[nodiscard]] static bool is_needed(const Model& model);

  /// The surface is as lines_as_points gives it. It and the targets outlive this object.
  LineComputation(const Interpolator& surface, const Targets& targets,
                  const DeviceFinder& find_devices, const OtherPoints& others = {});

  [[nodiscard]] Plan plan() const { return points_.plan(); }
  void read(const Window& window, Cells cells, const Progress& progress) const;

 private:
  /// Bands that have the same points. Without sites, they have none or need no search.
  struct Group {
    std::vector<std::size_t> bands;
    std::optional<neighbors::Sites> sites;
  };

  /// The values of a window, band after band.
  struct Block {
    Window window;
    std::vector<double> values;

    [[nodiscard]] double& at(std::size_t band, const neighbors::Target& target) {
      return values[(band * window.rows + target.row - window.row) * window.columns +
                    target.column - window.column];
    }
  };

  /// They are counted row after row.
  [[nodiscard]] neighbors::Target target_in(const Window& window, std::size_t index) const;
  /// Visits the window's targets with their neighbours, but not those of the patches for which
  /// `is_beyond(centre, spread)` holds.
  void for_targets(const Group& group, const Window& window, const Selection& selection,
                   const std::function<bool(Position, double)>& is_beyond,
                   const std::function<neighbors::Visit()>& make_visit) const;
  /// `log_weights` has a band for each of the points' tasks.
  void add_fixed_to_sums(const Window& window, Block& block, Block& log_weights) const;
  /// `found` is for the window's targets, and keeps their terms from one group to the next.
  void add_fixed(const Group& group, const Window& window, Block& block,
                 std::span<std::optional<std::vector<lines::FixedLines::Term>>> found) const;
  /// FixedLines::blend, for each of the group's bands.
  void blend(const Group& group, const neighbors::Target& target, double of_lines, double ratio,
             Block& block) const;
  void blank_gaps(const Group& group, const Window& window, Block& block) const;
  void fill_flats(const Window& window, Block& block) const;

  const Interpolator& surface_;
  const Model& model_;
  const Targets& targets_;
  Computation points_;
  /// Lines are weighed against the sum of weights that the method gives, where every target uses
  /// every point. Any other neighbourhood is searched again.
  bool is_summed_ = !points_.tasks().empty() && points_.tasks()[0].gives_weight_sums();
  bool searches_ = estimator_of(model_).has_neighborhood() && !is_summed_;
  std::deque<Group> groups_;
  lines::FixedLines fixed_;
  lines::EdgeIndex breaklines_;
  Flats flats_;
  std::vector<SourceBand> ranges_;
};

}  // namespace idwgrid
