#include "io/gdal/output_rules.hpp"

#include <cpl_minixml.h>
#include <cpl_string.h>

#include <algorithm>
#include <random>
#include <set>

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

/// Follows inputs to the files that GDAL reads with them.
class InputSearch {
 public:
  explicit InputSearch(OutputRules& rules) : rules_(rules) {}

  /// `kinds` are GDAL's flags for what the input may be opened as.
  void add(const std::string& name, unsigned kinds) {
    rules_.inputs.push_back(name == "-" ? standard_input_name() : name);
    std::error_code absent;
    // Opening a pipe would use it up.
    if (!rules_.overwrite || std::filesystem::is_other(name, absent)) return;
    const std::filesystem::path real = std::filesystem::canonical(name, absent);
    if (!seen_.insert(absent ? name : real.string()).second) return;
    const GdalMessages unheard;
    if (name.starts_with('<')) return add_vrt(CPLParseXMLString(name.c_str()), {});
    if (absent && !add_named_files(name) && file_on_disk(name) == name) return;
    const std::string head = first_bytes(name);
    if (has_extension(name, {".vrt"}) || head.find("VRTData") != std::string::npos) {
      // GDAL may look for the sources beside a link or beside the file that it leads to.
      for (const std::filesystem::path& file : {std::filesystem::path(name), real})
        add_vrt(CPLParseXMLFile(name.c_str()), file.parent_path());
    }
    if (may_be_several_files(name)) kinds |= GDAL_OF_VECTOR;
    if (kinds == 0) return;
    register_drivers();
    const OwnedDataset dataset(GDALOpenEx(name.c_str(), kinds, nullptr, nullptr, nullptr));
    const CPLStringList files(dataset ? GDALGetFileList(dataset.get()) : nullptr);
    for (int i = 0; i < files.size(); ++i) rules_.inputs.emplace_back(files[i]);
  }

 private:
  /// Adds the file in a name such as ZARR:"a.zarr":/rain or vrt://a.tif?bands=1, if it has one.
  bool add_named_files(const std::string& name, const std::filesystem::path& folder = {}) {
    const bool is_view = name.starts_with("vrt://");
    const CPLStringList parts(CSLTokenizeString2(name.c_str() + (is_view ? 6 : 0),
                                                 is_view ? "?" : ":", CSLT_HONOURSTRINGS));
    bool found = false;
    for (int i = 0; i < parts.size(); ++i) {
      const std::string file = (folder / parts[i]).string();
      if (std::error_code absent; !std::filesystem::exists(file, absent)) continue;
      add(file, 0);
      found = true;
    }
    return found;
  }

  /// Takes over `tree`. GDAL's own list of files stops at the first source, and has no variables.
  void add_vrt(CPLXMLNode* tree, const std::filesystem::path& folder) {
    const CPLXMLTreeCloser owner(tree);
    for (std::vector<const CPLXMLNode*> rest{tree}; !rest.empty();) {
      const CPLXMLNode* node = rest.back();
      rest.pop_back();
      if (node == nullptr) continue;
      rest.insert(rest.end(), {node->psNext, node->psChild});
      const std::string tag = lower_case(node->pszValue);
      if (tag != "sourcefilename" && tag != "sourcedataset" && tag != "srcdatasource") continue;
      const std::string source = CPLGetXMLValue(node, "", "");
      const bool is_relative = CPLTestBool(CPLGetXMLValue(node, "relativeToVRT", "0"));
      const std::filesystem::path base = is_relative ? folder : "";
      // A mosaic may have thousands of GeoTIFFs, and each is complete in itself.
      const bool is_one_file = tag == "srcdatasource" || has_extension(source, {".tif", ".tiff"});
      add((base / source).string(), is_one_file ? 0 : GDAL_OF_RASTER);
      add_named_files(source, base);
    }
  }

  OutputRules& rules_;
  std::set<std::string> seen_;
};

}  // namespace

void OutputRules::protect_points(const std::string& name) {
  InputSearch(*this).add(name, 0);
}

void OutputRules::protect_layer_or_raster(const std::string& name) {
  InputSearch(*this).add(name, GDAL_OF_RASTER);
}

OutputRules OutputRules::for_files(const std::vector<std::string>& files) const {
  // A file has one time, whatever name it is reached by.
  std::set<std::filesystem::file_time_type> times;
  std::error_code absent;
  for (const std::string& file : files)
    times.insert(std::filesystem::last_write_time(file, absent));
  OutputRules rules = *this;
  std::erase_if(rules.inputs, [&](const std::string& input) {
    return !times.contains(std::filesystem::last_write_time(file_on_disk(input), absent));
  });
  return rules;
}

void OutputRules::refuse_input(const std::filesystem::path& file) const {
  std::error_code absent;
  const bool is_store = std::filesystem::exists(file / ".zgroup", absent);
  const std::filesystem::path real = real_name(file);
  const auto is_same = [&](const std::string& input) {
    std::filesystem::path part = real_name(file_on_disk(input));
    if (!real.empty() && part == real) return true;
    // A Zarr store is a folder, and is replaced with all that it holds.
    for (; is_store && part.has_relative_path(); part = part.parent_path()) {
      if (part == real || std::filesystem::equivalent(part, file, absent)) return true;
    }
    return std::filesystem::equivalent(file_on_disk(input), file, absent);
  };
  if (!std::filesystem::exists(file, absent) || std::ranges::none_of(inputs, is_same)) return;
  throw UsageError(file.string() + " is the input, or a part of one, and would be lost\n" +
                   "Choose another name for the output.");
}

Placement OutputRules::check(const std::filesystem::path& given,
                             const OutputContent& content) const {
  const std::filesystem::path target = without_slash(given);
  refuse_input(target);
  if (const auto cause = why_unwritable(full_path(behind_links(target)).parent_path()))
    refuse_unwritable(target, cause);
  std::error_code absent;
  if (!std::filesystem::exists(std::filesystem::symlink_status(target, absent)))
    return Placement::whole_file;
  const std::filesystem::file_status status = std::filesystem::status(target, absent);
  const bool is_store =
      content.format == "Zarr" && std::filesystem::exists(target / ".zgroup", absent);
  if (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status) && !is_store) {
    throw OutputError(message(target.string(), " exists and is not a file\nChoose another name."));
  }
  if (!overwrite) {
    throw OutputError(prose(target.string(), " already exists\nChoose another name, or pass ",
                            "overwrite"_option, "."));
  }
  // A database takes a layer even while a GIS has it open.
  if (!first_bytes(target.string()).starts_with("SQLite format 3")) refuse_irreplaceable(target);
  const Placement placement = placement_in(target, content);
  if (const auto cause = why_unwritable(target); cause && placement != Placement::whole_file)
    refuse_unwritable(target, cause);
  return placement;
}

void refuse_overlap(const std::filesystem::path& one, const std::filesystem::path& other) {
  const std::filesystem::path first = real_name(behind_links(one));
  const std::filesystem::path second = real_name(behind_links(other));
  const auto [end, other_end] =
      std::mismatch(first.begin(), first.end(), second.begin(), second.end());
  if (first.empty() || second.empty() || (end != first.end() && other_end != second.end())) return;
  throw UsageError(message(one.string(), first == second ? " is also" : " overlaps", " the output ",
                           other.string(), "\nChoose a name outside it."));
}

std::filesystem::path without_slash(const std::filesystem::path& path) {
  return path.has_filename() ? path : path.parent_path();
}

std::filesystem::path behind_links(const std::filesystem::path& given) {
  std::filesystem::path path = without_slash(given);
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
  return full_path(without_slash(file))
      .replace_filename(message(".idwgrid-", std::hex, random(), random()));
}

void refuse_irreplaceable(const std::filesystem::path& file) {
  const std::error_code cause = why_irreplaceable(file);
  if (!cause) return;
  throw OutputError(message(file.string(),
                            cause == std::errc::device_or_resource_busy
                                ? " is open in another program\nClose it there,"
                                : " is read-only\nAllow writing to it,",
                            " or choose another name."));
}

void refuse_unwritable(const std::filesystem::path& target, std::error_code cause) {
  throw OutputError(prose(Location{target.string()}, "can't be written: ", cause.message(),
                          is_lack_of_room(cause)
                              ? "\nMake room, or choose another disk."
                              : "\nChoose a folder that exists and that you may write to."));
}

}  // namespace idwgrid
