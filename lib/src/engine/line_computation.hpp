// A surface that has lines with values. Its points go through a Computation of their own, on any
// device; the host then brings in the lines, at the targets that they reach.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "engine/computation.hpp"
#include "estimators/lines/along.hpp"
#include "estimators/lines/fixed.hpp"

namespace idwgrid {

class LineComputation {
 public:
  /// The surface and the targets outlive it. The line spacing is no longer 0.
  LineComputation(const Interpolator& surface, const Targets& targets,
                  const DeviceFinder& find_devices, const OtherPoints& others = {});

  [[nodiscard]] Plan plan() const;
  void read(const Window& window, Cells cells, const Progress& progress) const;

 private:
  /// Bands that have the same points. Without sites, they have none.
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

  /// Visits the window's targets with their neighbours, but not those of the patches for which
  /// `is_beyond(centre, spread)` holds.
  void for_targets(const Group& group, const Window& window, const Selection& selection,
                   const std::function<bool(Position, double)>& is_beyond,
                   const std::function<neighbors::Visit()>& make_visit) const;
  void add_along(const Group& group, std::size_t member, const Window& window, Block& block) const;
  void add_fixed(std::size_t index, const Window& window, Block& block, Block& log_weights) const;
  void blank_gaps(const Group& group, const Window& window, Block& block) const;

  const Interpolator& surface_;
  const Model& model_;
  const Targets& targets_;
  /// The surface of the fixed points and those on no line; nothing where none has a value.
  std::optional<Computation> points_;
  std::deque<Group> groups_;
  /// Empty, or one for each band.
  std::vector<lines::AlongLines> along_;
  std::optional<lines::FixedLines> fixed_;
  std::vector<SourceBand> ranges_;
};

}  // namespace idwgrid
