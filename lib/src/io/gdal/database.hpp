// Puts a layer into a GeoPackage or an SQLite file, among what that already holds.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

class GDALDataset;

namespace idwgrid {

/// `text` as a string in a statement.
[[nodiscard]] std::string sql_text(const std::string& text);

/// Runs a statement, and returns the first column of its rows. GDAL's handler hears of a failure.
std::vector<std::string> selected(GDALDataset& database, const std::string& statement);

/// Copies the one raster or vector layer of `from` into `to`, which is in the same format. With
/// `replaces`, the layer of that name is dropped first. The file is changed in place and in one
/// transaction, so a GIS may have it open, and it stays as it was after an OutputError.
void copy_into_database(const std::filesystem::path& from, const std::filesystem::path& to,
                        const std::string& layer, bool replaces);

}  // namespace idwgrid
