// A window's targets in small groups that lie together, and so have most of their neighbours in
// common.
#pragma once

#include <array>
#include <bit>
#include <vector>

#include "task/method.hpp"

namespace idwgrid::neighbors {

struct Target {
  std::size_t column;
  std::size_t row;
  Position at;
  std::size_t slot;
  /// The point that it must not use, in the order of the Sites. Patches leaves it unset.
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

  /// Replaces `targets` with those in the slots whose bits are set.
  void list(std::size_t patch, std::uint64_t slots, std::vector<Target>& targets) const;

  /// Lists the same targets' slots and positions in Morton order, so that the lanes of a vector lie
  /// together. Returns how many there are.
  std::size_t list_together(std::size_t patch, std::uint64_t slots,
                            std::array<std::uint8_t, side * side>& listed,
                            std::array<Position, side * side>& positions) const;

  [[nodiscard]] Target target(std::size_t patch, std::size_t slot) const;
  /// The slots that hold a target, and the box around those.
  [[nodiscard]] std::uint64_t filled(std::size_t patch) const;
  [[nodiscard]] Bounds box(std::size_t patch) const;

  /// Calls `visit(slot, column, row, length)` for each run of these slots along a row.
  template <typename Visit>
  void for_each_run(std::size_t patch, std::uint64_t slots, const Visit& visit) const {
    const Window own = targets_.grid() ? cells_of(patch) : Window{};
    while (slots != 0) {
      const auto slot = static_cast<std::size_t>(std::countr_zero(slots));
      std::size_t length = 1;
      if (targets_.grid()) {
        length =
            std::min(static_cast<std::size_t>(std::countr_one(slots >> slot)), side - slot % side);
        visit(slot, own.column + slot % side, own.row + slot / side, length);
      } else {
        visit(slot, places_[patch * place_slots + slot], std::size_t{0}, length);
      }
      slots &= ~(((std::uint64_t{1} << length) - 1) << slot);
    }
  }

  /// A block is up to 64 patches that lie together.
  [[nodiscard]] std::size_t blocks() const;
  [[nodiscard]] std::vector<std::size_t> in_block(std::size_t block) const;

 private:
  [[nodiscard]] Window cells_of(std::size_t patch) const;

  const Targets& targets_;
  Window window_;
  std::vector<std::size_t> places_;
};

}  // namespace idwgrid::neighbors
