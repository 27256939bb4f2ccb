#include "io/gdal/raster_grid.hpp"

#include <cpl_string.h>
#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include "geometry/plane.hpp"
#include "idwgrid/errors.hpp"
#include "io/gdal/messages.hpp"
#include "io/gdal/paths.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// The WKT of the variable that a grid_mapping names, or else degrees where an axis is in those.
Crs declared_by_cf(const std::string& file) {
  const GDALDatasetUniquePtr dataset(GDALDataset::Open(file.c_str(), GDAL_OF_MULTIDIM_RASTER));
  const auto group = dataset ? dataset->GetRootGroup() : nullptr;
  if (!group) return {};
  bool has_longitudes = false;
  for (const std::string& name : group->GetMDArrayNames()) {
    const auto array = group->OpenMDArray(name);
    if (!array) continue;
    has_longitudes |= array->GetDimensionCount() == 1 &&
                      array->GetDimensions()[0]->GetName() == name &&
                      array->GetUnit() == "degrees_east";
    const std::string mapping = attribute_text(array.get(), "grid_mapping");
    for (const char* key : {"crs_wkt", "spatial_ref"}) {
      const std::string wkt =
          mapping.empty() ? "" : attribute_text(group->OpenMDArray(mapping).get(), key);
      OGRSpatialReference system;
      if (!wkt.empty() && system.importFromWkt(wkt.c_str()) == OGRERR_NONE)
        return crs_of(OGRSpatialReference::ToHandle(&system));
    }
  }
  return has_longitudes ? crs_from("EPSG:4326") : Crs{};
}

/// A cube's only variable with a band for each step, as GDAL doesn't open Zarr by itself; or null.
GDALDataset* only_cube_in(const std::string& file) {
  const GDALDatasetUniquePtr store(GDALDataset::Open(file.c_str(), GDAL_OF_MULTIDIM_RASTER));
  const auto group = store ? store->GetRootGroup() : nullptr;
  std::vector<std::shared_ptr<GDALMDArray>> cubes;
  for (const std::string& name : group ? group->GetMDArrayNames() : std::vector<std::string>()) {
    auto array = group->OpenMDArray(name);
    if (array && array->GetDimensionCount() == 3) cubes.push_back(std::move(array));
  }
  return cubes.size() == 1 ? cubes[0]->AsClassicDataset(2, 1) : nullptr;
}

}  // namespace

Crs crs_of_raster(GDALDatasetH raster) {
  const GdalMessages unheard;
  Crs crs = crs_of(GDALGetSpatialRef(raster));
  GDALDriverH driver = GDALGetDatasetDriver(raster);
  // The view of a cube has no driver.
  if (crs.known() || (driver != nullptr &&
                      GDALGetMetadataItem(driver, GDAL_DCAP_MULTIDIM_RASTER, nullptr) == nullptr))
    return crs;
  // One variable of several is named as in ZARR:"store.zarr":/depth.
  const std::string name = GDALGetDescription(raster);
  const std::size_t start = name.find(":\"");
  return declared_by_cf(
      start == std::string::npos ? name : name.substr(start + 2, name.rfind('"') - start - 2));
}

std::optional<Grid> north_up_grid(GDALDatasetH raster, const std::array<double, 6>& transform) {
  const auto [west, width, row_shift, north, column_shift, step_down] = transform;
  if (row_shift != 0 || column_shift != 0 || width <= 0 || step_down >= 0) return std::nullopt;
  const GridSize size{static_cast<std::size_t>(GDALGetRasterXSize(raster)),
                      static_cast<std::size_t>(GDALGetRasterYSize(raster))};
  return Grid(west, north, {width, -step_down}, size);
}

std::vector<std::string> rasters_within(GDALDatasetH dataset) {
  CSLConstList listed = dataset == nullptr ? nullptr : GDALGetMetadata(dataset, "SUBDATASETS");
  std::vector<std::string> names;
  while (const char* name =
             CSLFetchNameValue(listed, message("SUBDATASET_", names.size() + 1, "_NAME").c_str()))
    names.emplace_back(name);
  return names;
}

Bounds raster_bounds(GDALDatasetH dataset, std::array<double, 6> transform) {
  Bounds box = no_box;
  for (const int column : {0, GDALGetRasterXSize(dataset)}) {
    for (const int row : {0, GDALGetRasterYSize(dataset)}) {
      Position corner;
      GDALApplyGeoTransform(transform.data(), column, row, &corner.x, &corner.y);
      box = joined(box, box_at(corner));
    }
  }
  return box;
}

std::string raster_driver_of(const std::string& file) {
  register_drivers();
  const NoIndexFiles tidy;
  const GdalMessages unheard;
  GDALDriverH driver = GDALIdentifyDriverEx(file.c_str(), GDAL_OF_RASTER, nullptr, nullptr);
  const std::string name = driver == nullptr ? "" : GDALGetDriverShortName(driver);
  return name == "XYZ" ? "" : name;
}

OwnedDataset open_raster(const std::string& file, const OptionName& taker) {
  register_drivers();
  const NoIndexFiles tidy;
  const GdalMessages messages;
  OwnedDataset raster(
      GDALOpenEx(file.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, nullptr, nullptr, nullptr));
  if (raster && GDALGetRasterCount(raster.get()) > 0) return raster;
  if (GDALDataset* cube = raster ? only_cube_in(file) : nullptr) {
    cube->SetDescription(file.c_str());
    return OwnedDataset(cube);
  }
  if (const auto parts = rasters_within(raster.get()); !parts.empty()) {
    Prose text = prose(FileName{file}, " holds several rasters or variables\nGive ", taker,
                       " one of these:");
    for (const std::string& name : parts) text.add("\n  " + name);
    throw InputError(text);
  }
  throw InputError(prose(FileName{file}, " can't be read as a raster",
                         messages.failures.empty() ? "" : ": " + messages.failures[0], "\nGive ",
                         taker, " a raster. To make one from points, use ", CommandName{"grid"},
                         "."));
}

OwnedDataset open_raster_or_shapes(const std::string& file, const OptionName& taker) {
  register_drivers();
  OwnedDataset dataset(GDALOpenEx(file.c_str(),
                                  GDAL_OF_RASTER | GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, nullptr,
                                  nullptr, nullptr));
  if (!dataset) return dataset;
  GDALDataset& all = *GDALDataset::FromHandle(dataset.get());
  // GDAL also offers a cube's dates as a layer.
  for (OGRLayer* layer : all.GetLayers()) {
    if (layer->GetGeomType() != wkbNone) return dataset;
  }
  const bool has_cells = all.GetRasterCount() > 0 || all.GetMetadata("SUBDATASETS") != nullptr;
  return has_cells ? open_raster(file, taker) : std::move(dataset);
}

RasterGrid grid_of_raster(const std::string& file) {
  const GdalMessages unheard;
  const OwnedDataset raster = open_raster(file, "like"_option);
  const Prose by_hand = prose("extent"_option, " and ", "cell"_option, " instead.");
  std::array<double, 6> transform{};
  if (GDALGetGeoTransform(raster.get(), transform.data()) != CE_None) {
    throw InputError(prose(file, " has no position on the map\nGive ", by_hand));
  }
  if (const auto grid = north_up_grid(raster.get(), transform)) {
    return {*grid, crs_of_raster(raster.get())};
  }
  throw InputError(prose(file, " is rotated or flipped, and idwgrid's rasters are north-up\n",
                         "Make a north-up copy with gdalwarp, or give ", by_hand));
}

}  // namespace idwgrid
