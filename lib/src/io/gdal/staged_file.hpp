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
  StagedFile(const std::filesystem::path& target, OutputRules rules, OutputContent content = {});
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  /// With the extension that the caller gave, which some formats go by.
  [[nodiscard]] std::filesystem::path path() const {
    return folder_ / target_.filename().replace_extension(given_.extension());
  }

  /// Names the output's variables, and throws where the target has others.
  void set_variables(std::vector<std::string> names);

  /// The files that would describe an output at a path, whether or not they exist.
  using SideFiles = std::function<std::vector<std::filesystem::path>(const std::filesystem::path&)>;

  /// Throws where a file that would describe the output belongs to something else.
  void check_side_files(const SideFiles& side_files) const;

  /// Throws what commit() would, for files that may not be replaced.
  Placement check(const SideFiles& side_files = {}) const;

  /// Moves the files into place, with the permissions of those that they replace, and removes the
  /// other side files. Where that fails, the earlier files are put back. An existing database
  /// stays, and is given the layer.
  Placement commit(const SideFiles& side_files = {}) const;

 private:
  /// The target's comes last, so that whoever sees it finds its sidecars too. A sidecar that is
  /// already there with the same bytes is left out.
  [[nodiscard]] std::vector<std::filesystem::path> names() const;

  void move_into_place(const SideFiles& side_files) const;

  std::filesystem::path given_;
  std::filesystem::path target_;
  std::filesystem::path folder_;
  OutputRules rules_;
  OutputContent content_;
};

}  // namespace idwgrid
