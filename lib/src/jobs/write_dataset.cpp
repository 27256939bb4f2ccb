#include <gdal_priv.h>

#include <algorithm>

#include "geometry/plane.hpp"
#include "idwgrid/gdal.hpp"
#include "io/gdal/dataset.hpp"
#include "io/gdal/raster_grid.hpp"
#include "io/mask/read_mask.hpp"
#include "io/raster/cell_type.hpp"
#include "io/raster/format.hpp"
#include "jobs/write_raster.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// The caller's dataset. Whatever it can refuse, it refuses before prepare().
class Destination {
 public:
  explicit Destination(GDALDatasetH dataset) : dataset_(dataset), name_("the dataset") {
    if (const std::string own = GDALGetDescription(dataset); !own.empty()) name_ += ' ' + own;
    if (GDALGetAccess(dataset) != GA_Update) refuse(" is read-only\nOpen it with GA_Update.");
    for (int number = 1; number <= GDALGetRasterCount(dataset); ++number) {
      bands_.push_back(GDALGetRasterBand(dataset, number));
    }
  }

  [[nodiscard]] Grid grid() const {
    std::array<double, 6> transform{};
    if (GDALGetGeoTransform(dataset_, transform.data()) != CE_None) {
      refuse(" has no position on the map\nGive it one with SetGeoTransform.");
    }
    if (const auto grid = north_up_grid(dataset_, transform)) return *grid;
    refuse(
        " is rotated or flipped\nGive it a geotransform of {west, width, 0, north, 0, -height}.");
  }

  void check_crs(const Interpolator& surface, std::vector<std::string>& warnings) const {
    const PointSet& points = surface.points();
    OGRSpatialReferenceH system = GDALGetSpatialRef(dataset_);
    const Crs own = crs_of(system);
    const Crs of_points = crs_of_points(points);
    if (!own.known()) {
      if (of_points.known())
        warnings.push_back(message(name_, " has no CRS, and is taken to be in ", of_points.name));
    } else if (axis_order(system) != AxisOrder::east_first) {
      refuse(" has a CRS that doesn't map x to the easting or longitude\nCall ",
             "SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER) on the CRS before setting it.");
    } else if (of_points.known() ? !same_on_the_map(own, of_points)
                                 : points.geographic && !own.geographic) {
      refuse(" is in ", own.name, ", and the points are in ",
             of_points.known() ? of_points.name : "degrees",
             "\nReproject the points first, as ReadOptions::to_crs does.");
    } else if (!of_points.known()) {
      warnings.push_back("the points have no CRS, and are taken to be in " + own.name);
    }
    refuse_flat_degrees(surface, own.geographic || of_points.geographic);
    if (own.known() == of_points.known()) return;
    // Only one side names the CRS, so the coordinates must bear out that they share it.
    const Bounds cells = grid().extent();
    const Bounds data = points.bounds();
    const double gap = std::max({cells.west - data.east, data.west - cells.east,
                                 cells.south - data.north, data.south - cells.north});
    if (gap > 10 * std::max(longer_side(cells), longer_side(data))) {
      refuse(" lies far from the points, and only one of the two has a CRS\n",
             "Give both their CRS, and reproject the points if those differ.");
    }
  }

  /// `warnings` must outlive the result.
  [[nodiscard]] BlockSink sink(const Interpolator& surface,
                               std::vector<std::string>& warnings) const {
    const std::size_t needed = band_count(surface.points(), surface.model());
    if (bands_.size() != needed) {
      refuse(" has the wrong number of bands: ", bands_.size(), " instead of ", needed,
             "\nGive it one for each value, and one for each statistic of each value.");
    }
    BlockSink sink{.type = GDALGetRasterDataType(bands_[0]),
                   .other_nodata = prose("Give the band another nodata value."),
                   .wider_type = prose("Create the dataset with a wider type.")};
    for (GDALRasterBandH band : bands_) {
      check_storage(band, sink.type);
      sink.nodata.push_back(nodata_for(band, sink.type));
    }
    check_cell_type(GDALGetDataTypeName(sink.type), surface.model(), {});
    int columns = 0;
    int rows = 0;
    GDALGetBlockSize(bands_[0], &columns, &rows);
    sink.block_size = {static_cast<std::size_t>(columns), static_cast<std::size_t>(rows)};
    // Through the block cache, which may hold cells that the caller has read or written.
    sink.write = [this, &warnings, type = sink.type, columns](std::size_t band, const Window& block,
                                                              void* cells) {
      const auto width = static_cast<int>(block.columns);
      const auto height = static_cast<int>(block.rows);
      const GSpacing line = GSpacing{columns} * GDALGetDataTypeSizeBytes(type);
      checked_write(name_, warnings, [&] {
        return GDALRasterIOEx(bands_[band], GF_Write, static_cast<int>(block.column),
                              static_cast<int>(block.row), width, height, cells, width, height,
                              type, 0, line, nullptr) == CE_None;
      });
    };
    sink.flush = [this, &warnings] {
      checked_write(name_, warnings, [&] {
        return std::ranges::all_of(
            bands_, [](GDALRasterBandH band) { return GDALFlushRasterCache(band) == CE_None; });
      });
    };
    return sink;
  }

  /// Makes what the bands say of their cells true of the new ones.
  void prepare(const BlockSink& sink, std::vector<std::string>& warnings) const {
    for (std::size_t i = 0; i < bands_.size(); ++i) {
      checked_write(name_, warnings, [&] {
        return (tagged_nodata(bands_[i]) || tag_nodata(bands_[i], sink.nodata[i]) == CE_None) &&
               remove_statistics(bands_[i]);
      });
    }
  }

  /// Computes any overviews again, which would show the old cells.
  void finish(std::vector<std::string>& warnings) const {
    checked_write(name_, warnings, [&] {
      bool fine = true;
      for (GDALRasterBandH band : bands_) {
        std::vector<GDALRasterBandH> overviews;
        for (int i = 0; i < GDALGetOverviewCount(band); ++i)
          overviews.push_back(GDALGetOverview(band, i));
        if (overviews.empty()) continue;
        fine &= GDALRegenerateOverviews(band, static_cast<int>(overviews.size()), overviews.data(),
                                        "AVERAGE", nullptr, nullptr) == CE_None;
      }
      GDALFlushCache(dataset_);
      return fine;
    });
  }

 private:
  template <typename... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    throw OutputError(message(name_, parts...));
  }

  /// Readers must get back the numbers that are written.
  void check_storage(GDALRasterBandH band, GDALDataType type) const {
    if (GDALGetRasterDataType(band) != type) {
      refuse(" has bands of different types\nGive them all the same.");
    }
    if (!with_stored_type(type, [](auto) {})) {
      refuse(" has cells of ", GDALGetDataTypeName(type), "\nUse a type such as Float32.");
    }
    if (GDALGetRasterScale(band, nullptr) != 1 || GDALGetRasterOffset(band, nullptr) != 0) {
      refuse(" has a band with a scale or an offset\n",
             "Give the points the values to be stored, and set those afterwards.");
    }
    for (const char* key : {"NBITS", "PIXELTYPE"}) {
      if (const char* value = GDALGetMetadataItem(band, key, "IMAGE_STRUCTURE")) {
        refuse(" stores its cells with ", key, "=", value, "\nCreate it without that option.");
      }
    }
  }

  [[nodiscard]] Nodata nodata_for(GDALRasterBandH band, GDALDataType type) const {
    std::optional<double> wanted;
    if (const std::optional<Nodata> tagged = tagged_nodata(band)) {
      if (!std::holds_alternative<double>(*tagged)) return *tagged;
      wanted = std::get<double>(*tagged);
    }
    if (const auto nodata = nodata_in(type, wanted)) return *nodata;
    refuse(" has the nodata value ", wanted.value_or(0), ", which can't be used in ",
           GDALGetDataTypeName(type), " cells\nGive the band another.");
  }

  static bool remove_statistics(GDALRasterBandH band) {
    CPLStringList kept;
    bool has_any = false;
    for (CSLConstList item = GDALGetMetadata(band, nullptr); item != nullptr && *item != nullptr;
         ++item) {
      if (STARTS_WITH_CI(*item, "STATISTICS_")) {
        has_any = true;
      } else {
        kept.AddString(*item);
      }
    }
    return !has_any || GDALSetMetadata(band, kept.List(), nullptr) == CE_None;
  }

  GDALDatasetH dataset_;
  std::string name_;
  std::vector<GDALRasterBandH> bands_;
};

}  // namespace

WriteReport write_raster(GDALDataset& dataset, const Interpolator& surface,
                         const DatasetOptions& options) {
  const WriteOptions writing{.mask = options.mask,
                             .mask_layer = options.mask_layer,
                             .verify = options.verify,
                             .progress = options.progress};
  const GdalMessages unheard;
  TimedReport report;
  const Destination destination(GDALDataset::ToHandle(&dataset));
  const BlockSink sink = destination.sink(surface, report.warnings);
  const Grid grid = destination.grid();
  destination.check_crs(surface, report.warnings);
  check_mask(writing);
  Pipeline pipeline({surface});
  store_cells(pipeline, grid, writing, {}, report, [&](const auto& source, const Plan& /*plan*/) {
    destination.prepare(sink, report.warnings);
    return write_blocks(source, sink, {surface.engine(), options.progress});
  });
  destination.finish(report.warnings);
  return report;
}

}  // namespace idwgrid
