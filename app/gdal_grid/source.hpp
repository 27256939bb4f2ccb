// A vector data source, opened, queried and clipped as GDAL's own programs do.
#pragma once

#include <ogr_api.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "gdal_grid/steps.hpp"
#include "io/vector/layer.hpp"

namespace idwgrid::app::gdal_grid {

/// Everything here throws InputError. Layers last as long as their source.
class Source {
 public:
  explicit Source(const std::string& name, const std::vector<std::string>& open_options = {},
                  const std::vector<std::string>& formats = {});
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() { release_result(); }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] GDALDatasetH dataset() const { return dataset_.get(); }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return messages_.warnings; }

  /// With no name, the only layer. `option` is the one that names it.
  [[nodiscard]] OGRLayerH layer(const std::string& name, const std::string& option);

  /// `area` may be null. The result filters the layers that it reads until it is released.
  [[nodiscard]] OGRLayerH query(const std::string& sql, OGRGeometryH area);
  void release_result();

  void filter(OGRLayerH layer, const std::string& where);
  void for_each_feature(OGRLayerH layer, const std::function<void(OGRFeatureH)>& visit);

 private:
  /// Throws unless `is_fine` and GDAL has reported no failure.
  void require(bool is_fine, const std::string& fault) const;

  std::string name_;
  GdalMessages messages_;
  OwnedDataset dataset_;
  OGRLayerH result_ = nullptr;
};

using Geometry = std::unique_ptr<void, void (*)(OGRGeometryH)>;

/// The area that -spat and -clipsrc keep points in.
class Region {
 public:
  /// A point on the edge takes no part, but counts towards the default extent.
  enum class Place { outside, edge, inside };

  /// Reads the polygons of -clipsrc, and throws where there are none.
  explicit Region(const Request& request);

  /// Null where the region is everywhere.
  [[nodiscard]] OGRGeometryH geometry() const { return geometry_.get(); }

  /// Of the file that the polygons came from.
  [[nodiscard]] const Crs& crs() const { return crs_; }

  [[nodiscard]] Place place_of(double x, double y);

 private:
  void read_polygons(const Clip& clip);
  void keep_within(Geometry area);

  Geometry geometry_{nullptr, OGR_G_DestroyGeometry};
  Crs crs_;
  OGREnvelope box_;
  /// Null where the region is its box.
  std::unique_ptr<std::remove_pointer_t<OGRPreparedGeometryH>, void (*)(OGRPreparedGeometryH)>
      prepared_{nullptr, OGRDestroyPreparedGeometry};
  Geometry point_{OGR_G_CreateGeometry(wkbPoint), OGR_G_DestroyGeometry};
};

/// What a VRT says of a layer whose points are the columns of a text table. GDAL reads such a table
/// slowly, and takes an empty cell or a word for 0.
struct VrtTable {
  std::string file;
  /// The columns as GDAL names them: field_1 and so on where there is no header. `z` may be empty.
  std::string x;
  std::string y;
  std::string z;
  /// The column behind each field that the layer declares, by the field's name in lower case. With
  /// none declared, the layer's fields are the table's columns.
  std::map<std::string, std::string> fields;
};

/// Nothing unless `source` is a VRT, and that layer of it has every row of one table, unchanged.
[[nodiscard]] std::optional<VrtTable> table_behind(const Source& source, OGRLayerH layer);

}  // namespace idwgrid::app::gdal_grid
