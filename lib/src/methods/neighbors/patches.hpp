// A window's targets in small groups that lie together, and so have most of their neighbours in
// common.
#pragma once

#include <vector>

#include "methods/shared/method.hpp"

namespace idwgrid::neighbors {

struct Target {
  std::size_t column;
  std::size_t row;
  Position at;
  std::size_t slot;
  /// Among the sorted points; set by whoever knows them.
  std::size_t left_out = no_point;
};

class Patches {
 public:
  /// A patch of cells is a square, and its slots go row after row.
  static constexpr std::size_t side = 8;
  static constexpr std::size_t place_slots = 16;
  static constexpr std::uint64_t every_slot = ~std::uint64_t{0};

  Patches(const Task& task, const Window& window);

  [[nodiscard]] std::size_t size() const;

  /// For places: the column in each slot of each patch, or no_point.
  [[nodiscard]] const std::vector<std::size_t>& places() const { return places_; }

  /// Replaces `targets` with those in the slots whose bits are set, each beside the one before.
  void list(std::size_t patch, std::uint64_t slots, std::vector<Target>& targets) const;

 private:
  const Targets& targets_;
  Window window_;
  std::vector<std::size_t> places_;
};

}  // namespace idwgrid::neighbors
