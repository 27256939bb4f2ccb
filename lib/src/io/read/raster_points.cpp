#include "io/read/raster_points.hpp"

#include <cpl_string.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/find_columns.hpp"
#include "io/gdal/messages.hpp"
#include "io/gdal/paths.hpp"
#include "io/gdal/raster_grid.hpp"
#include "io/gdal/raster_values.hpp"
#include "io/read/signatures.hpp"
#include "io/read/spill.hpp"
#include "io/table/where.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// Cells of all bands are read about this many at a time.
constexpr std::size_t cells_in_strip = std::size_t{1} << 16U;
constexpr std::size_t strip_cache_bytes = std::size_t{32} << 20U;

bool has_position(GDALDatasetH raster) {
  std::array<double, 6> transform{};
  return raster != nullptr && GDALGetRasterCount(raster) > 0 &&
         GDALGetGeoTransform(raster, transform.data()) == CE_None;
}

/// The grids in a file that has several, by their own names, with the names that open them.
std::map<std::string, std::string> grids_within(GDALDatasetH dataset) {
  std::map<std::string, std::string> grids;
  for (const std::string& name : rasters_within(dataset)) {
    if (has_position(open_as_raster(name).get())) grids[name.substr(name.rfind(':') + 1)] = name;
  }
  return grids;
}

OwnedDataset chosen_grid(const std::string& file, const std::string& layer) {
  OwnedDataset dataset = open_as_raster(input_path(file).path);
  if (!dataset) refuse_damaged(file, "it starts as a raster, and GDAL can't read it");
  if (GDALGetRasterCount(dataset.get()) > 0) return dataset;
  const auto grids = grids_within(dataset.get());
  const auto chosen = grids.size() == 1 && layer.empty() ? grids.begin() : grids.find(layer);
  if (chosen != grids.end()) return open_as_raster(chosen->second);
  std::string names;
  for (const auto& grid : grids) names += (names.empty() ? "" : ", ") + grid.first;
  throw InputError(prose(FileName{file}, " holds ", counted(grids.size(), "raster"),
                         "\nChoose one with ", "layer"_option, ": ", names, "."));
}

/// What the options make of a raster's columns, which are its bands and then x and y. So a band's
/// number is also that of its column.
class CellRows {
 public:
  CellRows(const RasterValues& raster, const std::string& file, const ReadOptions& options,
           const WantedExtras& wanted, Input& input)
      : raster_(raster), file_(file), options_(options), input_(input), names_(raster.names()) {
    const std::size_t bands = names_.size();
    names_.insert(names_.end(), {"x", "y"});
    std::vector<std::size_t> taken{bands, bands + 1};
    if (!options.weight.empty()) {
      taken.push_back(weight_.emplace(find_column(names_, options.weight, file)));
      input.report.weight = names_[*weight_];
    }
    for (const std::string& name : wanted.columns) {
      taken.push_back(extras_.emplace_back(find_column(names_, name, file)));
      input.extras.columns.push_back({names_[taken.back()]});
    }
    values_ = find_columns(names_,
                           options.values.empty() ? std::vector<std::string>{"*"} : options.values,
                           file, taken);
    for (const std::size_t column : values_) input.points.bands.push_back({names_[column]});
    if (options.where.empty()) return;
    std::vector<WhereColumn> columns;
    for (const std::string& name : names_) columns.push_back({name});
    where_ = filter_for(options.where, columns, file);
  }

  /// Adds the cells that have a value to the input.
  void add(const Window& strip) {
    strip_ = strip;
    bands_.assign(raster_.bands().size(), {});
    PointSet& points = input_.points;
    for (std::size_t cell = 0; cell < strip.cells(); ++cell) {
      if (!is_kept(cell)) continue;
      const Position centre = centre_at(cell);
      points.x.push_back(centre.x);
      points.y.push_back(centre.y);
      if (weight_) points.weights.push_back(at(*weight_, cell));
      for (std::size_t i = 0; i < values_.size(); ++i)
        points.bands[i].values.push_back(at(values_[i], cell));
      for (std::size_t i = 0; i < extras_.size(); ++i) {
        ExtraColumn& column = input_.extras.columns[i];
        column.texts.push_back(spelled(column.numbers.emplace_back(at(extras_[i], cell))));
      }
    }
  }

 private:
  [[nodiscard]] Position centre_at(std::size_t cell) const {
    const std::size_t row = strip_.row + cell / strip_.columns;
    return raster_.on_map({static_cast<double>(cell % strip_.columns), static_cast<double>(row)});
  }

  /// A band is read when it is first needed.
  double at(std::size_t column, std::size_t cell) {
    if (column >= bands_.size())
      return column == bands_.size() ? centre_at(cell).x : centre_at(cell).y;
    if (bands_[column].empty()) bands_[column] = raster_.read(column, strip_);
    return bands_[column][cell];
  }

  bool is_kept(std::size_t cell) {
    const auto lacks = [&](std::size_t column) { return std::isnan(at(column, cell)); };
    if (std::ranges::all_of(values_, lacks)) return false;
    if (where_) {
      for (const std::size_t column : where_->used()) where_->set(column, at(column, cell));
      if (!where_->holds()) {
        ++input_.filtered;
        return false;
      }
    }
    if (!weight_ || is_weight(at(*weight_, cell))) return true;
    if (!lacks(*weight_) && !options_.skip_bad_rows)
      throw InputError(prose(Location{file_}, weight_fault(names_[*weight_], at(*weight_, cell))));
    ++input_.report.skipped;
    return false;
  }

  const RasterValues& raster_;
  const std::string& file_;
  const ReadOptions& options_;
  Input& input_;
  std::vector<std::string> names_;
  std::vector<std::size_t> values_;
  std::vector<std::size_t> extras_;
  std::optional<std::size_t> weight_;
  std::unique_ptr<RowFilter> where_;
  Window strip_;
  std::vector<std::vector<double>> bands_;
};

}  // namespace

std::string raster_kind(const std::string& file, std::string_view head) {
  if (const std::string_view kind = text_grid_kind(head); !kind.empty()) return std::string(kind);
  // Only these are worth GDAL's look, which takes longer than reading a small table.
  const bool may_be_raster = head.find('\0') != std::string_view::npos ||
                             head.starts_with("<VRT") || head.starts_with('!') ||
                             head.starts_with('@');
  const std::string path = input_path(file).path;
  // Opening a pipe would use it up.
  if (!may_be_raster || first_bytes(path).empty()) return "";
  const OwnedDataset raster = open_as_raster(path);
  if (!raster) return "";
  const GdalMessages unheard;
  GDALDriverH driver = GDALGetDatasetDriver(raster.get());
  const std::string_view name = GDALGetDriverShortName(driver);
  // GDAL takes a table of points on a lattice for a raster, and a PDF for a picture.
  if (name == "XYZ" || name == "PDF") return "";
  if (name == "netCDF" || name.starts_with("HDF5")) {
    // It also takes the readings of stations for one, but finds no position for it.
    if (!has_position(raster.get()) && grids_within(raster.get()).empty()) return "";
  } else if (const OwnedDataset layers(
                 GDALOpenEx(path.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
             layers && GDALDatasetGetLayerCount(layers.get()) > 0) {
    return "";
  }
  return GDALGetDriverLongName(driver);
}

Input read_raster_points(const std::string& file, const ReadOptions& options,
                         const WantedExtras& wanted, const ReadLimits& limits) {
  if (!options.band_by.empty()) {
    throw UsageError(prose(FileName{file},
                           " is a raster, whose bands are its own, so it doesn't go with ",
                           "band-by"_option));
  }
  // GDAL would round the numbers of a text grid to single precision.
  const CPLConfigOptionSetter esri("AAIGRID_DATATYPE", "Float64", true);
  const CPLConfigOptionSetter grass("GRASSASCIIGRID_DATATYPE", "Float64", true);
  const OwnedDataset dataset = chosen_grid(file, options.layer);
  const RasterValues raster(dataset.get(), file, strip_cache_bytes);
  Input input{.crs = crs_of_raster(dataset.get()), .report = {"x", "y"}};
  input.report.notes.push_back(file +
                               " is a raster, and each cell with a value is a point at its centre");
  CellRows rows(raster, file, options, wanted, input);

  const GridSize size = raster.size();
  const std::size_t bands = input.points.bands.size();
  const std::size_t step = std::max<std::size_t>(cells_in_strip / bands / size.columns, 1);
  Spill* spill = limits.spill;
  if (spill != nullptr) spill->expect(size.columns * size.rows, bands);
  for (std::size_t row = 0; row < size.rows; row += step) {
    if (spill != nullptr && spill->wants(input.points.size(), bands)) {
      PointSet full = std::exchange(input.points, rows_of(input.points, {}));
      spill->take(with_extras(std::move(full), input.extras));
      input.extras.keep({});
    }
    rows.add({0, row, size.columns, std::min(step, size.rows - row)});
  }
  return input;
}

}  // namespace idwgrid
