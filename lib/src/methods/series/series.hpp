// Many bands, each with gaps of its own, in one search and one pass on the host.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "methods/series/lanes.hpp"
#include "methods/shared/output.hpp"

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

  [[nodiscard]] bool is_product() const;
  [[nodiscard]] std::size_t rows() const { return is_product() || stations_.is_plain() ? 2 : 3; }
  [[nodiscard]] std::size_t block_size() const { return stations_.size() * rows() * block_bands; }
  [[nodiscard]] BigVector<double> readings_of(BandRange bands) const;

  const Stations& stations_;
  std::vector<std::span<const double>> bands_;
  Engine engine_;
  std::vector<SourceBand> ranges_;
  /// For whole blocks of bands.
  std::vector<double> counts_;
  /// The most bands whose readings fit the memory.
  std::size_t bands_at_once_;
  /// Empty unless that is all of them.
  BigVector<double> readings_;
  /// Leaving a point out may leave a band with too few.
  bool has_marginal_band_;
};

}  // namespace idwgrid::series
