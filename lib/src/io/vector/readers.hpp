// The readers that formats.cpp lists. Each is_ function judges by a file's path and its first
// bytes. The others throw InputError.
#pragma once

#include <string>
#include <string_view>

#include "io/read/formats.hpp"
#include "io/read/text_table.hpp"

namespace idwgrid::ogr {

/// For a reader that turns its file into a table: a line of names and then the rows, parted by
/// commas. Options that say how a user's table is written don't apply to it.
[[nodiscard]] inline Input read_own_rows(std::string_view rows, const std::string& file,
                                         ReadOptions options, const WantedExtras& wanted) {
  options.columns.clear();
  options.decimal = DecimalMark::point;
  options.encoding.clear();
  options.skip_lines = 0;
  options.delimiter = ',';
  options.widths.clear();
  options.header = 1;
  options.comment = "";
  return text::read_rows(rows, file, options, wanted);
}

/// Stations or scattered points by the CF conventions, with a band for each time.
[[nodiscard]] bool is_netcdf(const std::string& path, std::string_view head);
[[nodiscard]] Input read_stations(const std::string& file, const ReadOptions& options,
                                  const WantedExtras& wanted);

/// A layer for each surface, and one of all the survey points.
[[nodiscard]] bool is_landxml(const std::string& path, std::string_view head);
[[nodiscard]] SharedDataset open_landxml(const std::string& file);

/// GDAL reads these from a copy in memory, which is rid of what it would misread.
[[nodiscard]] bool is_workbook(const std::string& path, std::string_view head);
[[nodiscard]] SharedDataset open_workbook(const std::string& file);
[[nodiscard]] bool is_gpx(const std::string& path, std::string_view head);
[[nodiscard]] SharedDataset open_gpx(const std::string& file);

/// What scanners and total stations write.
[[nodiscard]] bool is_ply(const std::string& path, std::string_view head);
[[nodiscard]] Input read_ply(const std::string& file, const ReadOptions& options,
                             const WantedExtras& wanted);
[[nodiscard]] bool is_pcd(const std::string& path, std::string_view head);
[[nodiscard]] Input read_pcd(const std::string& file, const ReadOptions& options,
                             const WantedExtras& wanted);
[[nodiscard]] bool is_ptx(const std::string& path, std::string_view head);
[[nodiscard]] Input read_ptx(const std::string& file, const ReadOptions& options,
                             const WantedExtras& wanted);
[[nodiscard]] bool is_gsi(const std::string& path, std::string_view head);
[[nodiscard]] Input read_gsi(const std::string& file, const ReadOptions& options,
                             const WantedExtras& wanted);

}  // namespace idwgrid::ogr
