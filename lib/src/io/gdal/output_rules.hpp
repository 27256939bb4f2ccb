// Which files an output may replace.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/gdal/container.hpp"

namespace idwgrid {

struct OutputRules {
  bool overwrite = false;
  /// Files that are never replaced or removed, under whatever name they are reached.
  std::vector<std::string> inputs;

  /// Each adds an input, and the other files that GDAL reads with it: a shapefile's .dbf, a
  /// raster's header, the sources of a VRT at any depth. "-" is standard input.
  void protect_points(const std::string& name);
  void protect_layer_or_raster(const std::string& name);

  /// Rules that say the same of these files, without the inputs that can't be one of them. Each
  /// check goes through all the inputs, which is too slow for an output for each.
  [[nodiscard]] OutputRules for_files(const std::vector<std::string>& files) const;

  /// Throws UsageError where `file` is among the inputs, or is a folder that holds one.
  void refuse_input(const std::filesystem::path& file) const;

  /// That, and OutputError where `target` can't be written, or exists and may not be replaced, or
  /// holds more than `content` replaces.
  Placement check(const std::filesystem::path& given, const OutputContent& content = {}) const;
};

/// Throws UsageError where two outputs of a run are the same file, or one lies inside the other.
void refuse_overlap(const std::filesystem::path& one, const std::filesystem::path& other);

/// A folder's name without the slash that may end it.
[[nodiscard]] std::filesystem::path without_slash(const std::filesystem::path& path);

/// The file that `path` leads to, whether or not it exists; `path` itself unless it is a link.
[[nodiscard]] std::filesystem::path behind_links(const std::filesystem::path& given);

/// For a temporary file or folder.
[[nodiscard]] std::filesystem::path hidden_name_beside(const std::filesystem::path& file);

/// Throws OutputError where the system would not let an existing file be moved or replaced.
void refuse_irreplaceable(const std::filesystem::path& file);

/// Throws OutputError, with the way out that suits the cause.
[[noreturn]] void refuse_unwritable(const std::filesystem::path& target, std::error_code cause);

}  // namespace idwgrid
