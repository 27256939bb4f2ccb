// An output that appears whole or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "io/gdal/output_rules.hpp"

namespace idwgrid {

/// A hidden folder beside the target, where the file and any sidecars are written under their final
/// names. The destructor removes it with whatever wasn't committed. Where the target is a link, all
/// this happens beside the file that it leads to.
class StagedFile {
 public:
  StagedFile(const std::filesystem::path& target, OutputRules rules);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  /// With the extension that the caller gave, which some formats go by.
  [[nodiscard]] std::filesystem::path path() const {
    return folder_ / target_.filename().replace_extension(given_.extension());
  }

  /// Throws what commit() would, for files that may not be replaced.
  void check() const;

  /// The files that would describe an earlier output at a path.
  using SideFiles = std::function<std::vector<std::filesystem::path>(const std::filesystem::path&)>;

  /// Moves the files into place, with the permissions of those that they replace, and removes the
  /// other side files. Where that fails, the earlier files are put back.
  void commit(const SideFiles& side_files = {}) const;

 private:
  /// The target's comes last, so that whoever sees it finds its sidecars too.
  [[nodiscard]] std::vector<std::filesystem::path> names() const;

  /// A raster's .prj has the same name as that of a shapefile beside it.
  [[nodiscard]] bool is_of_other_shapefile(const std::filesystem::path& file) const;

  std::filesystem::path given_;
  std::filesystem::path target_;
  std::filesystem::path folder_;
  OutputRules rules_;
};

}  // namespace idwgrid
