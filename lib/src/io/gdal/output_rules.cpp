#include "io/gdal/output_rules.hpp"

#include <cpl_string.h>

#include <algorithm>
#include <random>

#include "base/system.hpp"
#include "idwgrid/errors.hpp"
#include "io/gdal/dataset.hpp"
#include "io/gdal/messages.hpp"
#include "io/gdal/paths.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// Other vector formats are one file, and some are read whole when they are opened.
bool may_be_several_files(const std::string& name) {
  std::error_code absent;
  const bool is_gdal_syntax = name.find(':') != std::string::npos;
  return std::filesystem::is_directory(name, absent) ||
         (is_gdal_syntax && !std::filesystem::exists(name, absent)) ||
         has_extension(name, {".shp", ".shx", ".dbf", ".tab", ".mif", ".vrt"});
}

void protect(const std::string& name, unsigned kinds, OutputRules& rules) {
  rules.inputs.push_back(name == "-" ? standard_input_name() : name);
  if (may_be_several_files(name)) kinds |= GDAL_OF_VECTOR;
  std::error_code absent;
  // Opening a pipe would use it up.
  if (!rules.overwrite || kinds == 0 || std::filesystem::is_other(name, absent)) return;
  const GdalMessages unheard;
  register_drivers();
  const OwnedDataset dataset(GDALOpenEx(name.c_str(), kinds, nullptr, nullptr, nullptr));
  const CPLStringList files(dataset ? GDALGetFileList(dataset.get()) : nullptr);
  for (int i = 0; i < files.size(); ++i) rules.inputs.emplace_back(files[i]);
}

}  // namespace

void OutputRules::protect_points(const std::string& name) {
  protect(name, 0, *this);
}

void OutputRules::protect_layer_or_raster(const std::string& name) {
  protect(name, GDAL_OF_RASTER, *this);
}

void OutputRules::refuse_input(const std::filesystem::path& file) const {
  std::error_code absent;
  const auto is_same = [&](const std::string& input) {
    std::filesystem::path part = std::filesystem::weakly_canonical(file_on_disk(input), absent);
    // A Zarr store is a folder, and is replaced with all that it holds.
    for (; writes_zarr && part.has_relative_path(); part = part.parent_path()) {
      if (std::filesystem::equivalent(part, file, absent)) return true;
    }
    return std::filesystem::equivalent(file_on_disk(input), file, absent);
  };
  if (!std::filesystem::exists(file, absent) || std::ranges::none_of(inputs, is_same)) return;
  throw UsageError(file.string() + " is the input, or a part of one, and would be lost\n" +
                   "Choose another name for the output.");
}

void OutputRules::check(const std::filesystem::path& target) const {
  refuse_input(target);
  if (const auto cause =
          why_unwritable(std::filesystem::absolute(behind_links(target)).parent_path()))
    refuse_unwritable(target, cause);
  std::error_code absent;
  if (!std::filesystem::exists(std::filesystem::symlink_status(target, absent))) return;
  const std::filesystem::file_status status = std::filesystem::status(target, absent);
  const bool is_store = writes_zarr && std::filesystem::exists(target / ".zgroup", absent);
  if (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status) && !is_store) {
    throw OutputError(message(target.string(), " exists and is not a file\nChoose another name."));
  }
  if (!overwrite) {
    throw OutputError(prose(target.string(), " already exists\nChoose another name, or pass ",
                            "overwrite"_option, "."));
  }
}

std::filesystem::path behind_links(const std::filesystem::path& path) {
  std::error_code failure;
  if (!std::filesystem::is_symlink(path, failure)) return path;
  // The system refuses a loop, and may refuse a stranger's link in a shared folder.
  if (!std::filesystem::status_known(std::filesystem::status(path, failure))) {
    refuse_unwritable(path, failure);
  }
  return behind_links(path.parent_path() / std::filesystem::read_symlink(path));
}

std::filesystem::path hidden_name_beside(const std::filesystem::path& file) {
  std::random_device random;
  return std::filesystem::absolute(file).replace_filename(
      message(".idwgrid-", std::hex, random(), random()));
}

void refuse_unwritable(const std::filesystem::path& target, std::error_code cause) {
  throw OutputError(prose(Location{target.string()}, "can't be written: ", cause.message(),
                          is_lack_of_room(cause)
                              ? "\nMake room, or choose another disk."
                              : "\nChoose a folder that exists and that you may write to."));
}

}  // namespace idwgrid
