// Which files an output may replace.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace idwgrid {

struct OutputRules {
  bool overwrite = false;
  /// Files that are never replaced or removed, under whatever name they are reached.
  std::vector<std::string> inputs;
  /// The output is a folder, and may replace an earlier Zarr store.
  bool writes_zarr = false;

  /// Each adds an input, and the other files that GDAL reads with it: a shapefile's .dbf, a
  /// raster's header, the sources of a VRT. "-" is standard input.
  void protect_points(const std::string& name);
  void protect_layer_or_raster(const std::string& name);

  /// Throws UsageError where `file` is among the inputs.
  void refuse_input(const std::filesystem::path& file) const;

  /// That, and OutputError where `target` can't be written, or exists and may not be replaced.
  void check(const std::filesystem::path& target) const;
};

/// The file that `path` leads to, whether or not it exists; `path` itself unless it is a link.
[[nodiscard]] std::filesystem::path behind_links(const std::filesystem::path& path);

/// For a temporary file or folder.
[[nodiscard]] std::filesystem::path hidden_name_beside(const std::filesystem::path& file);

/// Throws OutputError, with the way out that suits the cause.
[[noreturn]] void refuse_unwritable(const std::filesystem::path& target, std::error_code cause);

}  // namespace idwgrid
