#include "jobs/value_raster.hpp"

#include <cpl_string.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "io/gdal/raster_grid.hpp"
#include "io/vector/readers.hpp"
#include "pipeline/bilinear.hpp"

namespace idwgrid {
namespace {

std::string item_of(GDALMajorObject& owner, const std::string& key) {
  const char* text = owner.GetMetadataItem(key.c_str());
  return text == nullptr ? "" : text;
}

double metres_in_unit(const std::string& name) {
  static const std::map<std::string, double> lengths = {
      {"mm", 0.001},  {"cm", 0.01},     {"dm", 0.1},      {"m", 1},        {"metre", 1},
      {"meter", 1},   {"metres", 1},    {"meters", 1},    {"km", 1000},    {"in", 0.0254},
      {"ft", 0.3048}, {"foot", 0.3048}, {"feet", 0.3048}, {"inch", 0.0254}};
  const std::string lower = lower_case(name);
  for (const char* survey_foot : {"us survey foot", "ftus", "us-ft", "foot_us"}) {
    if (lower == survey_foot) return 1200.0 / 3937;
  }
  return lengths.contains(lower) ? lengths.at(lower) : 0;
}

}  // namespace

ValueRaster::ValueRaster(std::string file, const OptionName& taker, const std::string& crs,
                         std::size_t cache_bytes)
    : file_(std::move(file)),
      dataset_(open_raster(file_, taker)),
      values_(dataset_.get(), file_, cache_bytes),
      crs_(crs.empty() ? crs_of_raster(dataset_.get()) : crs_from(crs)) {
  GDALGetGeoTransform(dataset_.get(), transform_.data());
  if (band_at(0).GetColorInterpretation() == GCI_RedBand &&
      band_at(0).GetRasterDataType() == GDT_Byte) {
    throw InputError(prose(FileName{file_}, " is a picture, whose cells are colours\n",
                           "Give the raster of values that it shows."));
  }
}

std::vector<std::string> ValueRaster::band_names() const {
  std::vector<std::string> names;
  GDALDataset& dataset = *GDALDataset::FromHandle(dataset_.get());
  for (GDALRasterBandH handle : values_.bands()) {
    GDALRasterBand* band = GDALRasterBand::FromHandle(handle);
    std::string name = band->GetDescription();
    // GDAL lists a band's place along the other axes of a cube in one of two ways.
    for (CSLConstList each = band->GetMetadata(); each && *each; ++each) {
      const std::string line = *each;
      const std::string key = line.substr(0, line.find('='));
      const bool is_netcdf = key.starts_with("NETCDF_DIM_");
      if (!is_netcdf && !(key.starts_with("DIM_") && key.ends_with("_VALUE"))) continue;
      const std::string axis = is_netcdf ? key.substr(11) : key.substr(4, key.size() - 10);
      const std::string units =
          is_netcdf ? item_of(dataset, axis + "#units") : item_of(*band, "DIM_" + axis + "_UNIT");
      std::string step = item_of(*band, key);
      if (units.find(" since ") != std::string::npos) {
        const std::array count{CPLAtof(step.c_str())};
        step = ogr::cf_dates(count, units, item_of(dataset, axis + "#calendar"), file_)[0];
      }
      name += (name.empty() ? "" : " ") + step;
    }
    names.push_back(name.empty() ? std::to_string(band->GetBand()) : name);
  }
  return names;
}

Prose ValueRaster::warning() const {
  if (marker_ == 0) return {};
  return prose(file_, " declares no nodata value, and its cells of ", marker_,
               " were taken to have no value\n",
               "If they are real, declare another one, as with gdal_edit.py -a_nodata.");
}

GDALRasterBand& ValueRaster::band_at(std::size_t band) const {
  return *GDALRasterBand::FromHandle(values_.bands()[band]);
}

Window ValueRaster::whole() const {
  return {0, 0, values_.size().columns, values_.size().rows};
}

std::size_t ValueRaster::bytes_of_block_row() const {
  int columns = 0;
  int rows = 0;
  band_at(0).GetBlockSize(&columns, &rows);
  return (whole().columns + columns) * rows *
         GDALGetDataTypeSizeBytes(band_at(0).GetRasterDataType());
}

SurveyArea ValueRaster::site() const {
  return {crs_, raster_bounds(dataset_.get(), transform_)};
}

Position ValueRaster::on_map(Position cell) const {
  return values_.on_map({cell.x - 0.5, cell.y - 0.5});
}

Position ValueRaster::in_cells(Position place) const {
  const Position cell = values_.in_cells(place);
  return {cell.x + 0.5, cell.y + 0.5};
}

ValueUnit ValueRaster::unit(std::size_t band, const std::string& stated) const {
  const std::string name = stated.empty() ? band_at(band).GetUnitType() : stated;
  const LengthUnit map = crs_.geographic ? LengthUnit{"metre", 1} : crs_.unit;
  if (!name.empty()) {
    // A plain foot is the map's own kind of foot.
    const double metres = metres_in_unit(name);
    return {name, map.is_about(metres) ? map.metres : metres};
  }
  if (crs_.height_unit.metres > 0) return {crs_.height_unit.name, crs_.height_unit.metres};
  return {map.name, map.metres, true};
}

void ValueRaster::read(std::size_t band, const Window& window, std::vector<double>& cells) {
  cells = values_.read(band, window);
  if ((band_at(band).GetMaskFlags() & GMF_ALL_VALID) == 0) return;
  const double scale = band_at(band).GetScale();
  const double offset = band_at(band).GetOffset();
  for (double& cell : cells) {
    // Most cells are stored nearer to 0 than any marker.
    if (std::abs(cell - offset) < 9998 * std::abs(scale)) continue;
    if (std::abs(cell) > 1e38) marker_ = std::exchange(cell, NAN);
    for (const double marker : {-9999, -99999, -32767, -32768}) {
      if (cell == marker * scale + offset) marker_ = std::exchange(cell, NAN);
    }
  }
}

std::vector<double> ValueRaster::at(std::size_t band, std::span<const double> x,
                                    std::span<const double> y, bool in_degrees) {
  std::vector<double> cells;
  const auto read_pixels = [&](const Window& window, std::span<double> values) {
    read(band, window, cells);
    std::ranges::copy(cells, values.begin());
  };
  std::vector<double> found(x.size());
  sample_bilinear({values_.size(), transform_, in_degrees, read_pixels}, x, y, found);
  return found;
}

void ValueRaster::read_on(const ValueRaster& other, std::optional<Transformation>& way,
                          std::size_t band, const Window& window, std::vector<double>& cells) {
  if (!way && transform_ == other.transform_ && whole().columns == other.whole().columns &&
      whole().rows == other.whole().rows)
    return read(band, window, cells);
  std::vector<double> x;
  std::vector<double> y;
  for (std::size_t row = window.row; row < window.row + window.rows; ++row) {
    for (std::size_t column = window.column; column < window.column + window.columns; ++column) {
      const Position centre =
          other.values_.on_map({static_cast<double>(column), static_cast<double>(row)});
      x.push_back(centre.x);
      y.push_back(centre.y);
    }
    const double error = 1e-3 * std::hypot(transform_[1], transform_[4]);
    if (way)
      way->move_row(std::span(x).last(window.columns), std::span(y).last(window.columns), error);
  }
  cells = at(band, x, y, (crs_.known() ? crs_ : other.crs_).in_degrees);
}

}  // namespace idwgrid
