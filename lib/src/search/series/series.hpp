// Many bands, each with gaps of its own, in one search and one pass on the host.
//
// A local model ranks the stations around each target once, with some to spare. The bands then lie
// across the lanes of a vector, and each takes the first stations that have a value in it. Over all
// points, the values are one matrix product over another: weights by values, and weights by
// presence. What the lanes can't settle, such as a station on its target, goes to an Estimate.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "search/series/lanes.hpp"
#include "task/output.hpp"

namespace idwgrid::series {

/// Whether a Series can compute the surface, and sooner than a task for each pattern of gaps.
[[nodiscard]] bool is_quicker(const Interpolator& surface, const Targets& targets);

/// The stations and the values outlive it. It may be used from several threads at once.
class Series {
 public:
  /// `bands` have a value, or NaN, for each point.
  Series(const Stations& stations, std::vector<std::span<const double>> bands,
         const Engine& engine);

  /// Whether it takes the model, and has the memory for that many points.
  [[nodiscard]] static bool takes(const Model& model, std::size_t points, const Engine& engine);

  [[nodiscard]] Plan plan() const;

  /// What `evaluate` stores a window's cells through.
  [[nodiscard]] Output output_to(Cells cells, const Window& window) const {
    return {cells, {0, 0, window.cells(), 1}, ranges_};
  }
  /// Adds to `done` as it stores values.
  void evaluate(const Window& window, const Output& output, std::atomic<std::size_t>& done) const;

 private:
  class Pass;

  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::size_t block_size() const { return stations_.size() * rows() * block_bands; }
  [[nodiscard]] BigVector<double> readings_of(BandRange bands) const;

  const Stations& stations_;
  std::vector<std::span<const double>> bands_;
  Engine engine_;
  /// Every target uses every point, and needs no search.
  bool is_product_;
  std::vector<SourceBand> ranges_;
  /// For whole blocks of bands.
  std::vector<double> counts_;
  /// The most bands whose readings fit the memory.
  std::size_t bands_at_once_;
  /// Empty unless that is all of them.
  BigVector<double> readings_;
  /// Leaving a point out may leave a band with too few.
  bool has_marginal_band_;
  /// How many points to list for each target, so that nearly every band finds enough with a value.
  std::size_t depth_;
};

}  // namespace idwgrid::series
