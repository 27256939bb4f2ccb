#include "gdal_grid/source.hpp"

#include <cpl_string.h>

#include <algorithm>

#include "io/gdal/messages.hpp"
#include "io/vector/layer.hpp"
#include "model/checks.hpp"

namespace idwgrid::app::gdal_grid {

Source::Source(const std::string& name, const std::vector<std::string>& open_options,
               const std::vector<std::string>& formats)
    : name_(name) {
  register_drivers();
  CPLStringList options;
  for (const std::string& option : open_options) options.AddString(option.c_str());
  CPLStringList drivers;
  for (const std::string& format : formats) {
    if (GDALGetDriverByName(format.c_str()) == nullptr) {
      throw UsageError(
          message("-if: there is no format \"", format, "\"\n\"ogrinfo --formats\" lists them."));
    }
    drivers.AddString(format.c_str());
  }
  dataset_.reset(GDALOpenEx(name.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, drivers.List(),
                            options.List(), nullptr));
  require(dataset_ != nullptr, "can't be read as vectors");
  // GDAL warns of an unknown option only where the format has some.
  GDALDriverH driver = GDALGetDatasetDriver(dataset());
  if (!open_options.empty() &&
      GDALGetMetadataItem(driver, GDAL_DMD_OPENOPTIONLIST, nullptr) == nullptr) {
    throw UsageError(message("-oo ", open_options[0], ": ", GDALGetDriverShortName(driver),
                             " takes no open options"));
  }
}

void Source::release_result() {
  if (result_ != nullptr) GDALDatasetReleaseResultSet(dataset(), result_);
  result_ = nullptr;
}

void Source::require(bool is_fine, const std::string& fault) const {
  if (is_fine && messages_.failures.empty()) return;
  throw InputError(message(name_, ": ", fault,
                           messages_.failures.empty() ? "" : ": " + messages_.failures.front()));
}

OGRLayerH Source::layer(const std::string& name, const std::string& option) {
  const int count = GDALDatasetGetLayerCount(dataset());
  OGRLayerH found = !name.empty() ? GDALDatasetGetLayerByName(dataset(), name.c_str())
                    : count == 1  ? GDALDatasetGetLayer(dataset(), 0)
                                  : nullptr;
  if (found != nullptr) {
    // A VRT opens its own source only now.
    require(OGR_L_GetLayerDefn(found) != nullptr, "the layer can't be read");
    return found;
  }
  require(count > 0, "there are no layers");
  std::string names;
  for (int i = 0; i < count; ++i) {
    names += message(i == 0 ? "" : ", ", OGR_L_GetName(GDALDatasetGetLayer(dataset(), i)));
  }
  throw InputError(message(name_,
                           name.empty() ? " has several layers" : " has no layer \"" + name + '"',
                           "\nChoose with ", option, ": ", names, "."));
}

OGRLayerH Source::query(const std::string& sql, OGRGeometryH area) {
  result_ = GDALDatasetExecuteSQL(dataset(), sql.c_str(), area, nullptr);
  require(result_ != nullptr, "the statement \"" + sql + "\" gives no layer");
  return result_;
}

void Source::filter(OGRLayerH layer, const std::string& where) {
  if (where.empty()) return;
  require(OGR_L_SetAttributeFilter(layer, where.c_str()) == OGRERR_NONE,
          "the condition \"" + where + "\" can't be used");
}

void Source::for_each_feature(OGRLayerH layer, const std::function<void(OGRFeatureH)>& visit) {
  const ogr::Layer features(layer);
  features.for_each_feature([&](OGRFeatureH feature) {
    visit(feature);
    return true;
  });
  std::ranges::copy(features.warnings(), std::back_inserter(messages_.warnings));
}

}  // namespace idwgrid::app::gdal_grid
