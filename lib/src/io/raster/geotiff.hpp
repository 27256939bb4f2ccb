// A GeoTIFF that is written a block at a time, past GDAL's block cache.
#pragma once

#include <gdal.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "idwgrid/grid.hpp"

namespace idwgrid {

/// GDAL tags 64-bit integers through calls of their own, since a double can't hold them.
using Nodata = std::variant<double, std::int64_t, std::uint64_t>;

struct RasterHeader {
  Grid grid;
  std::string crs;
  GDALDataType type = GDT_Float32;
  Nodata nodata;
  std::vector<std::string> band_names;
  std::vector<std::pair<std::string, std::string>> metadata;
};

/// Throws UsageError for an option that the GeoTIFF driver doesn't take.
void check_creation_options(const std::vector<std::string>& options);

/// Use it from one thread at a time. Failures are OutputErrors that start with `name`.
class GeoTiff {
 public:
  /// `options` win over the defaults: square tiles of `tile_side`, one band after another.
  GeoTiff(const std::filesystem::path& path, std::string name, const RasterHeader& header,
          const std::vector<std::string>& options, std::size_t tile_side);

  [[nodiscard]] GridSize block_size() const { return block_size_; }

  /// `cells` is a whole block, even where `block` is cut short by the grid's edge.
  void write(std::size_t band, const Window& block, void* cells);

  /// Some failures show only here. Returns GDAL's warnings.
  std::vector<std::string> close();

 private:
  struct Discard {
    void operator()(GDALDatasetH dataset) const;
  };

  template <typename Call>
  void checked(Call call);
  [[nodiscard]] bool describe(const RasterHeader& header);

  std::string name_;
  std::unique_ptr<void, Discard> dataset_;
  GridSize block_size_;
  std::vector<std::string> warnings_;
};

}  // namespace idwgrid
