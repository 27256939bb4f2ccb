// How well the points support each value: the bands of statistics, and the targets that are blanked
// for lying in a gap. It follows whichever method computed the values, on the host.
#pragma once

#include <optional>

#include "methods/neighbors/finder.hpp"

namespace idwgrid {

class CellStatistics {
 public:
  /// The model options that it acts on, for every method.
  static inline const OptionNames options = {"max-gap", "stats"};

  /// `bands` counts the value bands of all tasks.
  CellStatistics(const Task& task, std::size_t bands);

  void apply(const Window& window, const Output& output) const;

 private:
  /// Each statistic, by its number.
  using Figures = std::array<double, 6>;

  [[nodiscard]] Figures figures_of(std::span<const neighbors::Neighbor> selected,
                                   std::size_t band) const;
  void store_statistics(const neighbors::Patches& patches, const Output& output) const;
  void blank(std::size_t column, std::size_t row, std::size_t parts, const Output& output) const;

  const Task& task_;
  std::size_t bands_;
  std::optional<neighbors::Sites> sites_;
  bool wants_values_ = false;
  /// For each band, where every target uses every point and only the nearest need be found.
  std::vector<Figures> of_all_points_;
};

}  // namespace idwgrid
