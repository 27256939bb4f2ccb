// A vector data source, opened and queried as GDAL's own programs do.
#pragma once

#include <ogr_api.h>

#include <functional>
#include <string>
#include <vector>

#include "io/gdal/dataset.hpp"
#include "io/gdal/messages.hpp"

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

}  // namespace idwgrid::app::gdal_grid
