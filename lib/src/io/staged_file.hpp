// An output that appears whole or not at all.
#pragma once

#include <filesystem>
#include <vector>

namespace idwgrid {

/// Throws OutputError where `target` can't be written, or exists and may not be replaced.
void check_target(const std::filesystem::path& target, bool overwrite);

/// A hidden folder beside the target, where the file and any sidecars are written under their final
/// names. The destructor removes it with whatever wasn't committed.
class StagedFile {
 public:
  StagedFile(const std::filesystem::path& target, bool overwrite);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  [[nodiscard]] std::filesystem::path path() const { return folder_ / target_.filename(); }

  /// Throws the OutputError that commit() would, for files that may not be replaced.
  void check() const;

  /// Moves the files into place, and removes those of `stale` that they don't replace.
  void commit(const std::vector<std::filesystem::path>& stale = {}) const;

 private:
  /// The target's comes last, so that whoever sees it finds its sidecars too.
  [[nodiscard]] std::vector<std::filesystem::path> names() const;

  std::filesystem::path target_;
  std::filesystem::path folder_;
  bool overwrite_;
};

}  // namespace idwgrid
