// An output that appears whole or not at all.
#pragma once

#include <filesystem>
#include <vector>

#include "io/gdal/output_rules.hpp"

namespace idwgrid {

/// A hidden folder beside the target, where the file and any sidecars are written under their final
/// names. The destructor removes it with whatever wasn't committed.
class StagedFile {
 public:
  StagedFile(const std::filesystem::path& target, OutputRules rules);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  [[nodiscard]] std::filesystem::path path() const { return folder_ / target_.filename(); }

  /// Throws what commit() would, for files that may not be replaced.
  void check() const;

  /// Moves the files into place, and removes those of `stale` that they don't replace. Where that
  /// fails, the earlier files are put back.
  void commit(const std::vector<std::filesystem::path>& stale = {}) const;

 private:
  /// The target's comes last, so that whoever sees it finds its sidecars too.
  [[nodiscard]] std::vector<std::filesystem::path> names() const;

  /// A raster's .prj has the same name as that of a shapefile beside it.
  [[nodiscard]] bool is_of_other_shapefile(const std::filesystem::path& file) const;

  std::filesystem::path target_;
  std::filesystem::path folder_;
  OutputRules rules_;
};

}  // namespace idwgrid
