// Point records as an uncompressed file holds them.
#pragma once

#include <functional>
#include <iosfwd>
#include <span>
#include <vector>

#include "idwgrid/points.hpp"
#include "io/las/fields.hpp"

namespace idwgrid::las {

/// What a thread takes at a time: a multiple of LASzip's usual chunk, which it can seek to.
inline constexpr std::size_t stretch_points = 200'000;

/// Fills `records` with `count` of them from number `first` on, or throws InputError. It serves
/// one thread.
using RecordReader = std::function<void(std::uint64_t first, std::size_t count, char* records)>;

/// Where `only` names any fields, the others may be left wrong. `header` must outlive it.
[[nodiscard]] RecordReader record_reader(const Header& header, std::span<const Field> only = {});

/// Records that follow each other, and the box that the file says they lie in.
struct CloudPart {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  Bounds box;
  double lowest = 0;
  double highest = 0;
};

/// The nodes of a COPC file, in the file's order; none for any other.
[[nodiscard]] std::vector<CloudPart> copc_nodes(const Header& header);

/// Whether the header's bounds hold its first point, which is never compressed.
[[nodiscard]] bool are_bounds_plausible(const Header& header);

}  // namespace idwgrid::las
