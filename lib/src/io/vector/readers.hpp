// The readers that formats.cpp lists. Each is_ function judges by a file's path and its first
// bytes. The others throw InputError.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/read/formats.hpp"
#include "io/read/input.hpp"
#include "io/read/text_table.hpp"
#include "io/vector/instruments.hpp"
#include "io/vector/layer.hpp"

namespace idwgrid::ogr {

/// From the features of a layer, or the rows of a sheet. Each vertex is a point, but for the one
/// that closes a ring.
[[nodiscard]] Input read_features(const std::string& file, const ReadOptions& options,
                                  const WantedExtras& wanted = {});

/// The same from the caller's layer, whose geometries may have their northing first.
[[nodiscard]] Input read_features(const Layer& layer, const ReadOptions& options);

[[nodiscard]] PlaceTable places_in_layer(const std::string& file, const ReadOptions& options);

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

/// A VRT over a text table has GDAL turn text into numbers, which makes 0 of an empty cell. This
/// throws InputError for a cell that isn't plainly a number, where it gives the layer's
/// coordinates, one of these `fields` or, with `reads_z`, the z of its geometry.
void check_vrt_numbers(const Layer& layer, const std::vector<std::string>& fields, bool reads_z);

/// The dates of CF times, which count units since an origin in one of six calendars. They are
/// written as 2024-01-31, or 2024-01-31 06:00:00 unless all are at midnight. They are in UTC, to
/// the second, and empty for NaN. `units` is such as "hours since 1970-01-01". Throws InputError.
[[nodiscard]] std::vector<std::string> cf_dates(std::span<const double> counts,
                                                const std::string& units,
                                                const std::string& calendar,
                                                const std::string& file);

}  // namespace idwgrid::ogr
