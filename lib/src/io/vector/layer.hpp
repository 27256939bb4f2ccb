// One layer of a file that GDAL reads as vectors, or the caller's own.
#pragma once

#include <cpl_conv.h>
#include <gdal.h>
#include <ogr_api.h>

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/dataset.hpp"
#include "io/vector/features.hpp"

namespace idwgrid::ogr {

/// Whether a file that starts with `head` is for GDAL rather than a text table. Registers GDAL's
/// drivers only where its name or those bytes leave that open.
[[nodiscard]] bool is_vector_file(const std::string& path, std::string_view head);

/// The metadata in which a layer of ours states the unit of its heights.
inline constexpr const char* own_domain = "idwgrid";
inline constexpr const char* height_unit_item = "HEIGHT_UNIT";
inline constexpr const char* height_metres_item = "HEIGHT_UNIT_METRES";
/// That in which a surface's layer of points has its breaklines, as WKT.
inline constexpr const char* breaklines_item = "BREAKLINES";

/// Everything here throws InputError.
class Layer {
 public:
  /// With no `name`, the one layer that has features; layers with geometry go first, and sheets of
  /// notes last. `remedy` is the way out where there are several.
  Layer(const std::string& file, const std::string& name,
        const Prose& remedy = prose("Choose one with ", "layer"_option));

  /// The caller's. It has no driver and no dataset here, and its name stands for the file's.
  explicit Layer(OGRLayerH borrowed);

  /// Rewinds a borrowed layer.
  ~Layer();

  [[nodiscard]] OGRLayerH handle() const { return layer_; }
  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] const std::string& driver() const { return driver_; }
  [[nodiscard]] bool is_sheet() const;
  [[nodiscard]] bool is_one_of_several() const;
  [[nodiscard]] Crs crs() const;
  [[nodiscard]] const std::vector<std::string>& warnings() const { return messages_.warnings; }

  /// From the first feature on, while `visit` returns true.
  void for_each_feature(const std::function<bool(OGRFeatureH)>& visit) const;

 private:
  void choose(const std::string& name, const Prose& remedy);

  std::string file_;
  /// The codes that GDAL has no use for in a drawing include the heights of some lines.
  std::optional<CPLConfigOptionSetter> raw_codes_;
  /// GDAL adds to it from its handler.
  mutable GdalMessages messages_;
  std::shared_ptr<void> dataset_;
  std::string driver_;
  OGRLayerH layer_ = nullptr;
};

/// The least and the greatest height that a drawing gives a line which GDAL has left flat, as it
/// does with splines. Layer gives the line its height where the two are the same.
[[nodiscard]] std::optional<std::array<double, 2>> lost_heights(OGRFeatureH feature);

/// Visits each point, line and ring in `geometry`, which may be null.
void for_each_part(OGRGeometryH geometry, const PartVisitor& visit);

}  // namespace idwgrid::ogr
