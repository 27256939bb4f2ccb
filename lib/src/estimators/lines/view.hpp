// What a target sees past the breaklines and the barriers around it.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "estimators/lines/pieces.hpp"

namespace idwgrid::lines {

/// Directions fall into bins, so that a piece is compared only with the walls in its own.
class View {
 public:
  /// Lengths that differ by no more than `rounding` are equal.
  explicit View(double rounding) : rounding_(rounding) {}

  /// The walls come in the order of their lines, and must stay until the next call.
  void look_at(std::span<const Piece> walls);

  /// Replaces `parts` with what no wall hides of the pieces within `reach`.
  void find_visible(std::span<const Piece> pieces, double reach, std::vector<Part>& parts) const;

  /// How clear the line of sight to a point is of these parts: from 0, where one crosses it, to 1.
  [[nodiscard]] double clearance(Position point, std::span<const Part> parts) const;

 private:
  static constexpr std::size_t bins = 64;

  /// Counter-clockwise, and round the circle.
  struct Bins {
    std::size_t first;
    std::size_t count;
  };

  [[nodiscard]] static std::size_t bin_of(Position offset);
  [[nodiscard]] static Bins bins_between(std::size_t start, std::size_t end, const Piece& piece);
  [[nodiscard]] bool is_past_horizon(const Piece& piece, Bins own) const;
  void add_visible(const Part& whole, Bins own, std::vector<Part>& parts) const;
  void hide_behind(const Piece& wall, std::size_t first, std::vector<Part>& parts) const;

  double rounding_;
  std::span<const Piece> all_walls_;
  /// In each bin, everything beyond this squared distance is hidden.
  std::array<double, bins> horizon_ = {};
  /// The walls that come within it.
  std::array<std::vector<const Piece*>, bins> walls_;
  /// None for a wall that is seen edge on.
  std::vector<Bins> bins_of_walls_;
};

}  // namespace idwgrid::lines
