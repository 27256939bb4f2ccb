// Each zone is read once for each band, in strips. A cell is a flat-topped column over the part of
// it that lies in the zone. Its height above the base goes into the layer between two levels, and
// the areas and volumes at all the levels are then running sums over the layers.
#include "idwgrid/measure.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>
#include <numeric>
#include <utility>

#include "base/progress.hpp"
#include "jobs/measure/measure_report.hpp"
#include "jobs/measure/zones.hpp"

namespace idwgrid {
namespace measuring {
namespace {

/// The sums over one zone in one band.
class Tally {
 public:
  /// A `step` of 0 asks for the base alone.
  explicit Tally(double step) : step_(step) {}

  void add(double value, double height, double share, double area) {
    cells_ += share;
    area_ += area;
    sum_ += value * area;
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
    double index = 0;
    if (step_ > 0) {
      // A height that only rounding keeps from a level is on it.
      index = std::floor(height / step_ + 1e-9);
      height = height - index * step_ < 1e-9 * step_ ? 0 : height - index * step_;
    } else if (height < 0) {
      below_.area += area;
      below_.volume -= height * area;
      return;
    }
    if (last_ == nullptr || index != last_index_) {
      last_ = &layers_[last_index_ = index];
      if (step_ > 0) check_level_count(step_ * (highest() - lowest()), step_, "levels"_option);
    }
    (height > 0 ? last_->area : last_->area_on_level) += area;
    last_->volume += height * area;
  }

  /// Volumes are in area times value, and levels start from `origin`.
  [[nodiscard]] std::vector<Measurement> rows(double origin, double zone_size) {
    Measurement all{.level = origin, .mean = NAN, .min = NAN, .max = NAN};
    if (area_ == 0) return {all};
    all = {"", "", origin, area_, std::min(cells_ / zone_size, 1.0), sum_ / area_, min_, max_};
    const double first = step_ > 0 ? lowest() : 0;
    const double last = step_ == 0 ? 0 : highest() + (layers_[highest()].area > 0 ? 1 : 0);
    std::vector rows(static_cast<std::size_t>(last - first) + 1, all);
    Layer sums = below_;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Layer& layer = layers_[first + static_cast<double>(i)];
      rows[i].level = level_at(origin, first + static_cast<double>(i), step_);
      rows[i].area_below = sums.area;
      rows[i].volume_below = sums.volume;
      sums.area += layer.area + layer.area_on_level;
      sums.volume += sums.area * step_ - layer.volume;
    }
    sums = {};
    for (std::size_t i = rows.size(); i-- > 0;) {
      const Layer& layer = layers_[first + static_cast<double>(i)];
      rows[i].volume_above = sums.volume += sums.area * step_ + layer.volume;
      rows[i].area_above = sums.area += layer.area;
      sums.area += layer.area_on_level;
    }
    return rows;
  }

 private:
  /// The cells from one level up to the next, and their volume above the lower one.
  struct Layer {
    double area = 0;
    double volume = 0;
    double area_on_level = 0;
  };

  [[nodiscard]] double lowest() const { return layers_.begin()->first; }
  [[nodiscard]] double highest() const { return layers_.rbegin()->first; }

  double step_;
  double cells_ = 0;
  double area_ = 0;
  double sum_ = 0;
  double min_ = HUGE_VAL;
  double max_ = -HUGE_VAL;
  /// By the number of steps from the base. Neighbouring cells are mostly in the same one.
  std::map<double, Layer> layers_;
  Layer* last_ = nullptr;
  double last_index_ = 0;
  /// What lies under the base, where there are no other levels.
  Layer below_;
};

class Measuring {
 public:
  Measuring(const Request& request, MeasureReport& report)
      : job_(Job::measure, request, report), report_(report), bands_(job_.bands()) {
    const std::string base = job_.words("base");
    char* end = nullptr;
    level_ = CPLStrtod(base.c_str(), &end);
    is_edge_ = base == "edge";
    if (*end != '\0' || !std::isfinite(level_)) {
      level_ = 0;
      if (!is_edge_) open_base(base);
    }
    if (!job_.words("zones").empty()) job_.rules.protect_layer_or_raster(job_.words("zones"));
    check_table_output(job_);
    zones_ = zones_of(job_);
  }

  void run() {
    // From the top down, zones find the rows that they share still in GDAL's cache.
    std::vector<std::size_t> order(zones_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return zones_[i].window.row; });
    for (const Zone& zone : zones_)
      work_ += static_cast<double>(zone.window.cells() * bands_.size());

    std::vector<std::vector<Measurement>> of_zones(zones_.size());
    for (const std::size_t band : bands_) {
      const VolumeUnit unit = volume_unit(job_, band);
      for (const std::size_t i : order) {
        for (Measurement& row : measured(zones_[i], band)) {
          row.zone = zones_[i].name;
          row.band = job_.band_names[band];
          row.volume_above *= unit.factor;
          row.volume_below *= unit.factor;
          of_zones[i].push_back(std::move(row));
        }
      }
    }
    for (auto& rows : of_zones) std::ranges::move(rows, std::back_inserter(report_.results));
    check_gaps();
    report_measurements(job_, report_,
                        is_edge_ ? "a TIN over the edge"
                        : base_  ? base_->file()
                                 : spelled(level_));
  }

 private:
  void open_base(const std::string& file) {
    const ValueRaster& raster = job_.raster;
    const ValueRaster& base = base_.emplace(file, "base"_option);
    job_.rules.protect_layer_or_raster(file);
    const Crs& own = raster.crs();
    const Crs& other = base.crs();
    if (own.heights.known() && other.heights.known() && own.heights.datum != other.heights.datum) {
      throw InputError(prose(FileName{file}, " has heights in ", other.heights.name, ", and ",
                             raster.file(), " in ", own.heights.name,
                             "\nConvert one to the other's datum, as with gdalwarp -t_srs."));
    }
    if (own.known() && other.known() && !same_on_the_map(own, other)) {
      to_base_.emplace(own, other, file, prose("Or warp it to the raster's CRS."), raster.site());
      job_.note(prose(file, ": reprojected from ", other.name, ", and sampled bilinearly"));
    } else if (base.transform() != raster.transform()) {
      job_.note(prose(file, ": on other cells, and sampled bilinearly"));
    }
    if (own.known() != other.known())
      job_.note(
          prose(own.known() ? file : raster.file(), " has no CRS, and is taken to share one"));
    if (base.band_count() > 1 && !has_paired_bands())
      job_.note(prose(file, ": its first band is the base"));
    if (const double factor = base_factor(bands_[0]); factor != 1)
      job_.note(prose(file, ": multiplied by ", factor, ", to match the raster's values"));
  }

  [[nodiscard]] bool has_paired_bands() const {
    return base_->band_count() == job_.band_names.size();
  }

  /// From the base's values to those of the raster's band.
  [[nodiscard]] double base_factor(std::size_t band) const {
    const ValueUnit own = job_.raster.unit(band, job_.settings.units);
    const ValueUnit other = base_->unit(has_paired_bands() ? band : 0);
    const double sign = job_.raster.crs().heights.metres * base_->crs().heights.metres < 0 ? -1 : 1;
    const bool are_lengths = own.metres > 0 && other.metres > 0;
    if (own.name.empty() || other.name.empty() || lower_case(own.name) == lower_case(other.name) ||
        (other.is_assumed && !job_.settings.units.empty()))
      return sign;
    if (are_lengths && !own.is_assumed && !other.is_assumed)
      return sign * other.metres / own.metres;
    if (are_lengths ? std::abs(other.metres / own.metres - 1) < 1e-5
                    : own.is_assumed || other.is_assumed)
      return sign;
    const auto in = [](const ValueUnit& unit) {
      return (unit.is_assumed ? " may be in " : " is in ") + shown(unit.name);
    };
    throw InputError(prose(FileName{base_->file()}, in(other), ", and ", job_.raster.file(),
                           in(own), "\nState the unit with ", "units"_option,
                           ". It holds for the raster, ",
                           "and for a base that has none, which gdal_edit.py -units can give it."));
  }

  std::vector<Measurement> measured(const Zone& zone, std::size_t band) {
    Tally tally(job_.step("levels", band));
    EdgeSurface edge;
    if (is_edge_ && zone.window.cells() > 0) edge = edge_surface(job_, zone, band);
    if (edge.missing_share > 0.01) open_edges_.emplace(zone.name, edge.missing_share);
    const double factor = base_ ? base_factor(band) : 1;

    for (const Window& strip : job_.strips_of(zone.window)) {
      report_progress(job_.request.progress, done_ / work_);
      done_ += static_cast<double>(strip.cells());
      if (is_edge_ && !edge.tin) continue;
      job_.raster.read(band, strip, values_);
      zone.cover(strip, shares_);
      if (base_) {
        base_->read_on(job_.raster, to_base_, has_paired_bands() ? band : 0, strip, floor_);
      } else {
        floor_.assign(strip.cells(), level_);
      }
      if (edge.tin) {
        edge.tin->read({0, strip.row - zone.window.row, strip.columns, strip.rows}, floor_);
        // A cell whose centre is just outside the TIN lies on the edge, where the two surfaces
        // meet. So does one that differs from the TIN only by a float's rounding.
        for (std::size_t i = 0; i < floor_.size(); ++i) {
          if (!(std::abs(values_[i] - floor_[i]) > 2e-7 * std::abs(values_[i])))
            floor_[i] = values_[i];
        }
      }
      add_strip(strip, factor, tally);
    }
    return tally.rows(level_, zone.size);
  }

  void add_strip(const Window& strip, double factor, Tally& tally) {
    std::vector<double> areas(strip.columns);
    for (std::size_t row = 0, i = 0; row < strip.rows; ++row) {
      job_.areas.along(strip.column, strip.row + row, areas);
      for (std::size_t column = 0; column < strip.columns; ++column, ++i) {
        if (shares_[i] == 0 || std::isnan(values_[i])) continue;
        valued_ += shares_[i];
        if (std::isnan(floor_[i])) {
          baseless_ += shares_[i];
          continue;
        }
        tally.add(values_[i], values_[i] - factor * floor_[i], shares_[i],
                  shares_[i] * areas[column]);
      }
    }
  }

  /// A volume over less ground than the user thinks must not pass unnoticed.
  void check_gaps() const {
    const auto percent = [](double share) {
      return message(std::setprecision(3), 100 * share, '%');
    };
    if (valued_ == 0) {
      throw InputError(prose(FileName{job_.raster.file()}, " has no values ",
                             is_edge_ ? "along the edge" : "to measure",
                             "\nCheck its nodata value, and where any zones lie."));
    }
    if (baseless_ == valued_) {
      throw InputError(prose(FileName{base_->file()}, " has no value where ", job_.raster.file(),
                             " has one\nCheck the CRS and the extent of both."));
    }
    if (base_ && !base_->warning().empty()) job_.warn(base_->warning());
    if (baseless_ > 0) {
      job_.warn(prose(base_->file(), " has no value under ", percent(baseless_ / valued_),
                      " of the cells, which are left out"));
    }
    if (!open_edges_.empty()) {
      const auto& [name, share] = *open_edges_.begin();
      job_.warn(prose("the boundary of ", counted(open_edges_.size(), "zone"), " lacks values, as ",
                      percent(share), " of ", shown(name), " does, so the base spans only the ",
                      "rest\nDraw the boundary where the raster has values."));
    }
    const auto& rows = report_.results;
    const auto least = std::ranges::min_element(rows, {}, &Measurement::coverage);
    // A mask that goes by the centres of cells leaves slivers along the zone's edge.
    if (!least->zone.empty() && least->coverage < 0.98) {
      job_.warn(prose("only ", percent(least->coverage), " of zone ", shown(least->zone),
                      " has values, and the figures are for that part\n",
                      "The column \"coverage\" has the share for each zone."));
    }
  }

  RasterJob job_;
  MeasureReport& report_;
  std::vector<std::size_t> bands_;
  std::vector<Zone> zones_;
  double level_ = 0;
  bool is_edge_ = false;
  std::optional<ValueRaster> base_;
  std::optional<Transformation> to_base_;
  /// For the cells of one strip.
  std::vector<double> values_;
  std::vector<double> shares_;
  std::vector<double> floor_;
  /// In cells: all to be read, those read so far, those with a value, and those of them without a
  /// base.
  double work_ = 0;
  double done_ = 0;
  double valued_ = 0;
  double baseless_ = 0;
  /// By zone, the share of the boundary that has no values.
  std::map<std::string, double> open_edges_;
};

}  // namespace
}  // namespace measuring

MeasureReport measure(const Request& request) {
  MeasureReport report;
  measuring::Measuring(request, report).run();
  return report;
}

}  // namespace idwgrid
