#include <algorithm>

#include "base/progress.hpp"
#include "io/gdal/messages.hpp"
#include "io/gdal/staged_file.hpp"
#include "io/places/writers.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// Null for CSV, which is written without GDAL.
GDALDriverH vector_driver_for(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".csv") return nullptr;
  register_drivers();
  for (int i = 0; i < GDALGetDriverCount() && extension.size() > 1; ++i) {
    GDALDriverH driver = GDALGetDriver(i);
    const auto item = [&](const char* key) { return GDALGetMetadataItem(driver, key, nullptr); };
    if (item(GDAL_DCAP_VECTOR) != nullptr && item(GDAL_DCAP_CREATE) != nullptr &&
        item(GDAL_DMD_EXTENSIONS) != nullptr && !EQUAL(GDALGetDriverShortName(driver), "CSV") &&
        message(' ', item(GDAL_DMD_EXTENSIONS), ' ').find(' ' + extension.substr(1) + ' ') !=
            std::string::npos) {
      return driver;
    }
  }
  throw UsageError(path.string() + " has no extension of a format for points\n" +
                   "End it in .csv, .gpkg, .geojson, .shp or another that GDAL writes.");
}

std::vector<std::string> own_column_names(const PlaceTable& table) {
  if (table.features.empty()) return table.names;
  std::vector<std::string> names;
  if (!table.id_column.empty()) names.push_back(table.id_column);
  OGRFeatureH first = table.features[0].get();
  for (int i = 0; i < OGR_F_GetFieldCount(first); ++i) {
    names.emplace_back(OGR_Fld_GetNameRef(OGR_F_GetFieldDefnRef(first, i)));
  }
  return names;
}

/// What would describe a shapefile at `path`.
std::vector<std::filesystem::path> shapefile_side_files(std::filesystem::path path) {
  std::vector<std::filesystem::path> files;
  if (path.extension() != ".shp") return files;
  for (const char* extension : {".prj", ".qpj", ".qix", ".sbn", ".sbx"}) {
    files.push_back(path.replace_extension(extension));
  }
  return files;
}

OutputContent layer_content(const std::filesystem::path& path) {
  GDALDriverH driver = vector_driver_for(path);
  OutputContent content{driver == nullptr ? "" : GDALGetDriverShortName(driver),
                        path.stem().string(), std::vector<std::string>()};
  if (content.format != "SQLite") return content;
  // GDAL gives a table this name.
  content.layer = lower_case(content.layer);
  std::ranges::replace_if(
      content.layer, [](char c) { return c == '\'' || c == '-' || c == '#'; }, '_');
  return content;
}

}  // namespace

void PlacesToWrite::for_each_row(const std::function<void(std::size_t)>& write) const {
  const std::size_t rows = table.x.size();
  for (std::size_t row = 0; row < rows; ++row) {
    if (row % 256 == 0)
      report_progress(progress, static_cast<double>(row) / static_cast<double>(rows));
    write(row);
  }
}

std::string unused_name(std::string name, const std::vector<std::string>& taken) {
  const auto is_same = [&](const std::string& other) { return EQUAL(other.c_str(), name.c_str()); };
  while (std::ranges::any_of(taken, is_same)) name += '_';
  return name;
}

std::vector<std::string> formulas_guarded(const std::string& file, std::size_t count) {
  if (count == 0) return {};
  return {
      message(file, ": texts that would pass for formulas now start with an apostrophe: ", count,
              "\nA workbook (.xlsx) or a vector format, such as .gpkg, keeps them as they are.")};
}

void check_places_output(const std::string& path, const OutputRules& rules) {
  rules.refuse_input(path);
  rules.check(path, layer_content(path));
}

std::vector<std::string> write_places(const std::string& path, const PlaceTable& table,
                                      const std::vector<AddedColumn>& added,
                                      const OutputRules& rules, const Progress& progress) {
  report_progress(progress, 0);
  const StagedFile staged(path, rules, layer_content(path));
  PlacesToWrite places{table, added, {}, own_column_names(table), staged.path(), path, progress};
  for (const AddedColumn& column : added) {
    if (unused_name(column.name, places.own_names) == column.name) continue;
    throw OutputError(message(path, " would have two columns named ", shown(column.name),
                              "\nRename the one that the places have."));
  }
  if (!table.features.empty() && table.report.x == "geometry") {
    places.coordinates = {{unused_name("x", places.own_names), table.x},
                          {unused_name("y", places.own_names), table.y}};
  }
  GDALDriverH driver = vector_driver_for(path);
  std::vector<std::string> warnings =
      driver == nullptr ? write_places_csv(places) : write_places_layer(places, driver);
  report_progress(progress, 1);
  staged.commit(shapefile_side_files);
  return warnings;
}

}  // namespace idwgrid
