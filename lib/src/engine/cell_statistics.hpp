// How well the points support each value: the bands of statistics, and the targets that are blanked
// for lying in a gap. The host finds both: in the same pass as the values where it weighs
// neighbours itself, and otherwise after whichever method computed them.
#pragma once

#include <optional>
#include <vector>

#include "search/sweep.hpp"

namespace idwgrid {

class CellStatistics {
 public:
  /// The model options that it acts on, for every method.
  static inline const OptionNames options = {"max-gap", "stats"};

  /// `bands` counts the value bands of all tasks. The evaluator is the task's.
  CellStatistics(const Task& task, std::size_t bands, Evaluator& evaluator);
  // Its passes refer to its members.
  CellStatistics(const CellStatistics&) = delete;
  CellStatistics& operator=(const CellStatistics&) = delete;

  /// Blanks the tiles of the window that lie wholly in a gap, and returns the rest.
  [[nodiscard]] std::vector<Window> blank_gaps(const Window& window, const Output& output) const;

  /// Stores the window's values. Call it in place of Evaluator::evaluate.
  void evaluate(const Window& window, const Output& output) const;

  /// Does what is left once the values are stored.
  void apply(const Window& window, const Output& output) const;

 private:
  /// Each statistic, by its number.
  using Figures = std::array<double, 6>;

  [[nodiscard]] Figures figures_of(std::span<const neighbors::Neighbor> selected,
                                   std::size_t band) const;
  /// An index among all the caller's bands. Part 0 is the value, and the statistics follow.
  [[nodiscard]] std::size_t index_of(std::size_t band, std::size_t part) const;
  void plan_statistics(neighbors::Sweep& pass);
  void run(neighbors::Sweep pass, const Window& window, const Output& output) const;

  const Task& task_;
  std::size_t bands_;
  Evaluator& evaluator_;
  /// These are the evaluator's sites where it has any, and otherwise `own_sites_`.
  const neighbors::Sites* sites_;
  std::optional<neighbors::Sites> own_sites_;
  Selection counted_;
  Selection within_gap_;
  /// The output bands that hold the task's values and statistics.
  std::vector<std::size_t> indices_;
  /// The sweeps that it makes over each window. The first may store the values too.
  std::vector<neighbors::Sweep> passes_;
  /// The index and the value of each statistic that is the same for every target.
  std::vector<std::pair<std::size_t, double>> constants_;
  bool wants_values_ = false;
  /// Where some statistics take a look at each selected point, the selection of their pass.
  const Selection* visiting_ = nullptr;
};

}  // namespace idwgrid
