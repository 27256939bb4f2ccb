#include "io/mask/read_mask.hpp"

#include <ogrsf_frmts.h>

#include <algorithm>
#include <map>
#include <utility>

#include "io/gdal/raster_grid.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// A file's mask in the making.
struct MaskRequest {
  const WriteOptions& options;
  const PointSet& points;
  const Grid& grid;
  WriteReport& report;

  /// Between the mask's CRS and the grid's, either way.
  [[nodiscard]] Transformation transformation(const Crs& from, const Crs& to) const {
    return {from, to, options.mask,
            prose("Or save the mask in the CRS of the points, cut down to the area."),
            area_of(points)};
  }

  /// From the grid's CRS, with a note on the operation.
  [[nodiscard]] Transformation from_grid(const Crs& crs) const {
    Transformation back = transformation(crs_of_points(points), crs);
    report.notes.push_back(options.mask + ": matched in " + crs.name + back.method());
    return back;
  }

  /// The mask's `crs`, where its coordinates need converting to the grid's. It reports where only
  /// one of the two has a CRS.
  [[nodiscard]] std::optional<Crs> other_crs(const Crs& crs) const {
    if (crs.known() && !points.crs.empty()) {
      return same_on_the_map(crs, crs_of_points(points)) ? std::nullopt : std::optional(crs);
    }
    if (crs.known()) {
      report.notes.push_back(message("the points have no CRS, and are taken to be in that of ",
                                     options.mask, ", ", crs.name, "; --crs sets theirs"));
    } else if (!points.crs.empty()) {
      report.notes.push_back(options.mask + " has no CRS, and is taken to be in the output's");
    }
    return std::nullopt;
  }

  /// Throws InputError for a mask, whose edges are `bounds`, that keeps no cell.
  void check_overlap(const Mask& mask, const Bounds& bounds, OGRSpatialReferenceH system) const {
    if (mask.cells() > 0) return;
    throw InputError(
        prose(options.mask, " keeps no cell: it covers ", edges_of(bounds),
              system == nullptr ? "" : message(" in ", OSRGetName(system)), " and the grid ",
              edges_of(grid.extent()),
              "\nCheck the CRS of both. A cell is kept where its centre is in a polygon, "
              "or in a pixel that is neither 0 nor nodata. If the mask does lie beside the points, "
              "give it to ",
              "extent"_option, " too."));
  }
};

/// Says which of a band's pixels are set, and holds only the tiles that are in use.
class SetPixels {
 public:
  SetPixels(GDALRasterBandH band, std::string name)
      : band_(band),
        name_(std::move(name)),
        columns_(GDALGetRasterBandXSize(band)),
        rows_(GDALGetRasterBandYSize(band)) {}

  bool at(double x, double y) {
    if (!(x >= 0 && x < columns_ && y >= 0 && y < rows_)) return false;
    const auto column = static_cast<int>(x);
    const auto row = static_cast<int>(y);
    const Corner corner{column / side * side, row / side * side};
    if (last_ == nullptr || last_->first != corner) {
      auto tile = recent_.find(corner);
      if (tile == recent_.end()) {
        auto old = older_.extract(corner);
        tile = recent_.emplace(corner, old ? std::move(old.mapped()) : read(corner)).first;
      }
      last_ = &*tile;
    }
    return last_->second[row % side * side + column % side] != 0;
  }

  /// Drops the tiles that weren't used since the last call.
  void forget_unused() {
    older_ = std::exchange(recent_, {});
    last_ = nullptr;
  }

 private:
  static constexpr int side = 256;
  using Corner = std::pair<int, int>;
  using Tiles = std::map<Corner, std::vector<std::uint8_t>>;

  [[nodiscard]] std::vector<std::uint8_t> read(Corner corner) const {
    const int columns = std::min(side, columns_ - corner.first);
    const int rows = std::min(side, rows_ - corner.second);
    std::vector<std::uint8_t> set(std::size_t{side} * side);
    std::vector<double> values(set.size());
    const auto fetch = [&](GDALRasterBandH band, void* into, GDALDataType type) {
      return GDALRasterIO(band, GF_Read, corner.first, corner.second, columns, rows, into, columns,
                          rows, type, 0, side * GDALGetDataTypeSizeBytes(type)) == CE_None;
    };
    if (!fetch(band_, values.data(), GDT_Float64) ||
        !fetch(GDALGetMaskBand(band_), set.data(), GDT_Byte)) {
      throw InputError(message(name_, ": can't be read: ", CPLGetLastErrorMsg()));
    }
    for (std::size_t i = 0; i < set.size(); ++i) {
      if (values[i] == 0 || std::isnan(values[i])) set[i] = 0;
    }
    return set;
  }

  GDALRasterBandH band_;
  std::string name_;
  int columns_;
  int rows_;
  Tiles recent_;
  Tiles older_;
  const Tiles::value_type* last_ = nullptr;
};

/// Of the first band's pixels that are neither 0 nor nodata.
Mask raster_mask(GDALDatasetH dataset, const MaskRequest& request) {
  std::array<double, 6> transform{};
  std::array<double, 6> inverse{};
  if (GDALGetGeoTransform(dataset, transform.data()) != CE_None ||
      GDALInvGeoTransform(transform.data(), inverse.data()) == 0) {
    throw InputError(message(request.options.mask, " doesn't say where its pixels lie",
                             "\nGeoreference it, or give it a world file."));
  }
  OGRSpatialReferenceH system = GDALGetSpatialRef(dataset);
  const std::optional<Crs> crs = request.other_crs(crs_of_raster(dataset));
  std::optional<Transformation> way;
  if (crs) way.emplace(request.from_grid(*crs));
  const bool in_degrees = crs ? crs->geographic : request.points.geographic;
  const Bounds bounds = raster_bounds(dataset, transform);

  const Grid& grid = request.grid;
  const Bounds extent = grid.extent();
  SetPixels pixels(GDALGetRasterBand(dataset, 1), request.options.mask);
  std::vector<Mask::Row> rows(grid.rows());
  std::vector<double> x(grid.columns());
  std::vector<double> y;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::uint32_t i = 0; i < x.size(); ++i) x[i] = extent.west + (i + 0.5) * grid.cell().width;
    y.assign(x.size(), extent.north - (static_cast<double>(row) + 0.5) * grid.cell().height);
    if (way) way->move_row(x, y, 1e-3 * std::hypot(transform[1], transform[4]));
    Mask::Row& runs = rows[row];
    for (std::uint32_t i = 0; i < x.size(); ++i) {
      if (in_degrees) x[i] = turned_towards(x[i], (bounds.west + bounds.east) / 2);
      if (!pixels.at(inverse[0] + inverse[1] * x[i] + inverse[2] * y[i],
                     inverse[3] + inverse[4] * x[i] + inverse[5] * y[i])) {
        continue;
      }
      if (runs.empty() || runs.back().last != i) runs.push_back({i, i});
      ++runs.back().last;
    }
    pixels.forget_unused();
  }
  Mask mask(grid.columns(), std::move(rows));
  request.check_overlap(mask, bounds, system);
  return mask;
}

Ring ring_of(const OGRLineString& line) {
  Ring ring;
  for (const OGRPoint& point : line) ring.push_back({point.getX(), point.getY()});
  return ring;
}

/// GDAL takes it through the parts of each collection.
struct RingCollector : OGRDefaultConstGeometryVisitor {
  explicit RingCollector(Rings& found) : rings(found) {}
  using OGRDefaultConstGeometryVisitor::visit;
  void visit(const OGRLineString* line) override {
    Ring ring = ring_of(*line);
    if (ring.size() > 3 && ring.front() == ring.back())
      rings.closed_lines.push_back(std::move(ring));
  }
  void visit(const OGRPolygon* polygon) override {
    for (const OGRLinearRing* ring : *polygon) {
      if (ring->IsEmpty() != 0) continue;
      (ring == polygon->getExteriorRing() ? rings.shells : rings.holes).push_back(ring_of(*ring));
    }
  }

  Rings& rings;
};

struct MaskLayer : Polygons {
  OGRLayerH handle = nullptr;
};

/// Closed lines serve where the layer has no polygons.
MaskLayer read_mask_layer(OGRLayerH handle) {
  if (wkbFlatten(OGR_L_GetGeomType(handle)) == wkbPoint) return {};
  Rings rings;
  for (const auto& feature : *OGRLayer::FromHandle(handle)) rings.add(*feature);
  return {
      {std::move(rings.shells.empty() ? rings.closed_lines : rings.shells), std::move(rings.holes)},
      handle};
}

MaskLayer chosen_mask_layer(GDALDatasetH dataset, const WriteOptions& options) {
  std::vector<MaskLayer> found;
  std::string names;
  for (int i = 0; i < GDALDatasetGetLayerCount(dataset); ++i) {
    OGRLayerH handle = GDALDatasetGetLayer(dataset, i);
    const char* name = OGR_L_GetName(handle);
    names += message(i == 0 ? "" : ", ", name);
    if (!options.mask_layer.empty() && !EQUAL(name, options.mask_layer.c_str())) continue;
    MaskLayer layer = read_mask_layer(handle);
    if (!layer.shells.empty()) found.push_back(std::move(layer));
  }
  if (found.size() == 1) return std::move(found.front());
  if (!found.empty()) {
    throw InputError(prose(Location{options.mask}, "several layers have polygons",
                           "\nChoose one with ", "mask-layer"_option, ": ", names, "."));
  }
  if (!options.mask_layer.empty()) {
    throw InputError(prose(Location{options.mask}, "no layer \"", options.mask_layer,
                           "\" has polygons\nThe layers are: ", names, "."));
  }
  throw InputError(prose(options.mask, " has no polygons or closed lines",
                         "\nTo keep the area among the points, pass ", "mask"_option, " hull."));
}

Mask polygon_mask(GDALDatasetH dataset, const MaskRequest& request) {
  const MaskLayer layer = chosen_mask_layer(dataset, request.options);
  OGRSpatialReferenceH system = OGR_L_GetSpatialRef(layer.handle);
  Ring corners;
  for (const std::vector<Ring>* rings : {&layer.shells, &layer.holes}) {
    for (const Ring& ring : *rings) {
      if (!std::ranges::all_of(
              ring, [](Position v) { return std::hypot(v.x, v.y) < largest_coordinate; })) {
        throw InputError(message(request.options.mask, " has a vertex that is not a usable number",
                                 "\nRepair the polygon."));
      }
      const Bounds bounds = bounds_of(ring);
      corners.insert(corners.end(), {{bounds.west, bounds.south}, {bounds.east, bounds.north}});
    }
  }
  std::optional<Polygons> moved;
  if (const auto crs = request.other_crs(crs_of(system))) {
    moved = moved_polygons(
        layer,
        {request.transformation(*crs, crs_of_points(request.points)), request.from_grid(*crs)},
        request.grid);
  }
  Mask mask = mask_of(moved ? *moved : static_cast<const Polygons&>(layer), request.grid,
                      request.points.geographic);
  request.check_overlap(mask, bounds_of(corners), system);
  return mask;
}

constexpr std::string_view hull_word = "hull";

bool is_file_mask(const WriteOptions& options) {
  return !options.mask.empty() && options.mask != hull_word;
}

OwnedDataset open_mask(const std::string& name) {
  const GdalMessages messages;
  if (OwnedDataset dataset = open_raster_or_shapes(name, "mask"_option)) return dataset;
  throw InputError(prose("the mask ", name, " can't be opened",
                         messages.failures.empty() ? "" : ": " + messages.failures[0], "\nGive ",
                         "mask"_option, " a file of polygons, a raster, or the word hull."));
}

Mask file_mask(const MaskRequest& request) {
  const WriteOptions& options = request.options;
  const OwnedDataset dataset = open_mask(options.mask);
  const GdalMessages messages;
  const bool has_pixels = GDALGetRasterCount(dataset.get()) > 0;
  if (has_pixels && options.mask_layer.empty()) {
    if (GDALDatasetGetLayerCount(dataset.get()) > 0) {
      throw InputError(prose(FileName{options.mask},
                             " holds both a raster and layers\nName a layer with ",
                             "mask-layer"_option, ", or save the raster as a file of its own."));
    }
    return raster_mask(dataset.get(), request);
  }
  Mask mask = polygon_mask(dataset.get(), request);
  if (!messages.failures.empty()) {
    throw InputError(prose(Location{options.mask}, "can't be read: ", messages.failures[0]));
  }
  return mask;
}

}  // namespace

void Rings::add(const OGRFeature& feature) {
  RingCollector collector(*this);
  if (const OGRGeometry* geometry = feature.GetGeometryRef())
    OGRGeometryUniquePtr(geometry->getLinearGeometry(0.25))->accept(&collector);
}

void protect_mask(const WriteOptions& options, OutputRules& rules) {
  if (is_file_mask(options)) rules.protect_layer_or_raster(options.mask);
}

void check_mask(const WriteOptions& options) {
  if (is_file_mask(options)) {
    open_mask(options.mask);
  } else if (!options.mask_layer.empty()) {
    throw UsageError(
        prose("mask-layer"_option, " needs a file\nName one with ", "mask"_option, "."));
  }
}

std::optional<MaskShells> read_mask_shells(const WriteOptions& options) {
  if (!is_file_mask(options)) return std::nullopt;
  const OwnedDataset dataset = open_mask(options.mask);
  const GdalMessages unheard;
  if (GDALGetRasterCount(dataset.get()) > 0 && options.mask_layer.empty()) return std::nullopt;
  MaskLayer layer = chosen_mask_layer(dataset.get(), options);
  return MaskShells{std::move(layer.shells), crs_of(OGR_L_GetSpatialRef(layer.handle))};
}

std::optional<Mask> read_mask(const WriteOptions& options, const PointSet& points, const Grid& grid,
                              WriteReport& report) {
  if (options.mask.empty()) return std::nullopt;
  Mask mask = options.mask == hull_word ? hull_mask(points, grid)
                                        : file_mask({options, points, grid, report});
  if (mask.cells() == 0) {
    throw InputError(prose("the points' hull holds no cell's centre: the grid covers ",
                           edges_of(grid.extent()), " and the points ", edges_of(points.bounds()),
                           "\nFor points along a line, use ", "max-gap"_option, " instead of ",
                           "mask"_option, " hull."));
  }
  report.notes.push_back(message("mask: ", options.mask, " keeps ", mask.cells(), " of ",
                                 grid.whole().cells(), " cells"));
  return mask;
}

}  // namespace idwgrid
