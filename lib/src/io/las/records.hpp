// Point records as an uncompressed file holds them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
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

/// Whether the header's bounds hold the points that can be seen without decompressing any: the
/// first one of a LAZ file, and a few from all through a LAS file.
[[nodiscard]] bool are_bounds_plausible(const Header& header);

/// The least and the greatest of the integers that are stored for x, y and z.
struct StoredRange {
  std::array<std::int32_t, 3> least{INT32_MAX, INT32_MAX, INT32_MAX};
  std::array<std::int32_t, 3> greatest{INT32_MIN, INT32_MIN, INT32_MIN};

  void add(const std::array<std::int32_t, 3>& point) {
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      least[axis] = std::min(least[axis], point[axis]);
      greatest[axis] = std::max(greatest[axis], point[axis]);
    }
  }
};

/// LAZ has no checksums, and damaged bytes decompress to points anywhere. Throws InputError where
/// the first `axes` of `found` leave the header's bounds for that reason.
void check_decompressed(const Header& header, const StoredRange& found, std::size_t axes);

}  // namespace idwgrid::las
