// Refuses a raster that can't be stored, before any time is spent on it.
#pragma once

#include <cstddef>
#include <filesystem>

#include "idwgrid/io.hpp"

namespace idwgrid {

/// One for each value, and one for each statistic of each value.
[[nodiscard]] inline std::size_t band_count(const PointSet& points, const Model& model) {
  return points.bands.size() * (1 + model.statistics.size());
}

/// Throws OutputError for too many bands, and where the disk is sure to lack the room.
void check_raster_size(const std::filesystem::path& path, const Grid& grid, std::size_t bands,
                       const WriteOptions& options);

}  // namespace idwgrid
