// Chooses the format that places are written in, and writes CSV itself.
#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <fstream>

#include "base/progress.hpp"
#include "io/gdal/dataset.hpp"
#include "io/gdal/messages.hpp"
#include "io/gdal/staged_file.hpp"
#include "io/places/writers.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// Spreadsheets may trim a cell before they look at it.
bool looks_like_formula(std::string_view words) {
  words.remove_prefix(std::min(words.find_first_not_of(" \n"), words.size()));
  return words.size() > 1 && words.find_first_of("=+-@\t\r") == 0 && !text::is_number(words);
}

class CsvRows {
 public:
  explicit CsvRows(const PlacesToWrite& places)
      : stream_(places.path, std::ios::binary), table_(places.table) {}

  void cell(std::string_view words) {
    if (cells_++ > 0) line_ += table_.separator;
    const std::array special{table_.separator, '"', '\r', '\n'};
    const bool is_comment = cells_ == 1 && (words.starts_with('#') || words.starts_with("//"));
    if (!is_comment && std::ranges::find_first_of(words, special) == words.end()) {
      line_ += words;
      return;
    }
    line_ += '"';
    for (const char c : words) line_.append(c == '"' ? 2 : 1, c);
    line_ += '"';
  }

  /// Text that is new to a table, which a spreadsheet must not take for a formula.
  void label(const std::string& words) {
    const bool is_formula = looks_like_formula(words);
    guarded_ += is_formula ? 1 : 0;
    cell(is_formula ? '\'' + words : words);
  }

  /// A table's own cell stays as it was spelled. Most that start with a sign are angles or codes,
  /// so one is guarded only where it could call or refer to something.
  void copy(const std::string& words) {
    words.find_first_of("=(|!") != std::string::npos ? label(words) : cell(words);
  }

  void number(double value) {
    std::array<char, 64> digits{};
    const bool is_moderate = std::abs(value) >= 1e-5 && std::abs(value) < 1e16;
    char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value,
                              is_moderate ? std::chars_format::fixed : std::chars_format::general)
                    .ptr;
    if (table_.notation.decimal_comma) std::replace(digits.data(), end, '.', ',');
    cell(std::isnan(value) ? std::string_view() : std::string_view(digits.data(), end));
  }

  void fields_of(OGRFeatureH feature) {
    if (!table_.id_column.empty()) cell(std::to_string(OGR_F_GetFID(feature)));
    for (int i = 0; i < OGR_F_GetFieldCount(feature); ++i) {
      const OGRFieldType type = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, i));
      if (type == OFTReal && OGR_F_IsFieldSetAndNotNull(feature, i) != 0) {
        number(OGR_F_GetFieldAsDouble(feature, i));
      } else {
        label(type == OFTString ? OGR_F_GetFieldAsString(feature, i) : ogr::text_of(feature, i));
      }
    }
  }

  void end_row() {
    stream_ << line_ << '\n';
    line_.clear();
    cells_ = 0;
  }

  std::vector<std::string> finish(const std::string& name) {
    stream_.close();
    if (!stream_) refuse_unwritable(name, {errno, std::generic_category()});
    return formulas_guarded(name, guarded_);
  }

 private:
  std::ofstream stream_;
  const PlaceTable& table_;
  std::string line_;
  std::size_t cells_ = 0;
  std::size_t guarded_ = 0;
};

std::vector<std::string> write_places_csv(const PlacesToWrite& places) {
  const PlaceTable& table = places.table;
  std::vector<AddedColumn> added = places.coordinates;
  added.insert(added.end(), places.added.begin(), places.added.end());
  CsvRows rows(places);
  const auto write_row = [&](const auto& own_cell, const auto& added_cell) {
    if (!table.cells_come_last) own_cell();
    for (const AddedColumn& column : added) added_cell(column);
    if (table.cells_come_last) own_cell();
    rows.end_row();
  };
  const auto own_names = [&] {
    for (const std::string& name : places.own_names)
      table.features.empty() ? rows.copy(name) : rows.label(name);
  };
  write_row(own_names, [&](const AddedColumn& column) { rows.label(column.name); });
  const std::size_t width = table.names.size();
  places.for_each_row([&](std::size_t row) {
    const auto own_cells = [&] {
      if (!table.features.empty()) rows.fields_of(table.features[row].get());
      for (std::size_t i = 0; i < width; ++i) {
        const std::string& words = table.cells[row * width + i];
        table.cells_come_last ? rows.label(words) : rows.copy(words);
      }
    };
    write_row(own_cells, [&](const AddedColumn& column) { rows.number(column.values[row]); });
  });
  return rows.finish(places.name);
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

}  // namespace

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
  throw UsageError(path.string() + " has no extension of a format for points that this build " +
                   "of idwgrid writes\nEnd it in .csv, .gpkg, .geojson or .shp, for example.");
}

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
