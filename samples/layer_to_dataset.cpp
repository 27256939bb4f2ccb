// From your own OGRLayer into your own GDALDataset.
#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include <array>
#include <cstdio>
#include <idwgrid/gdal.hpp>

// GDAL opens this text as it would a file or a database.
constexpr const char* wells = R"({"type": "FeatureCollection",
  "crs": {"type": "name", "properties": {"name": "EPSG:32631"}}, "features": [
  {"type": "Feature", "properties": {"year": 2024, "level": 2},
   "geometry": {"type": "Point", "coordinates": [500000, 5]}},
  {"type": "Feature", "properties": {"year": 1999, "level": 90},
   "geometry": {"type": "Point", "coordinates": [500015, 5]}},
  {"type": "Feature", "properties": {"year": 2024, "level": 8},
   "geometry": {"type": "Point", "coordinates": [500030, 5]}}]})";

int main() {
  GDALAllRegister();
  const GDALDatasetUniquePtr source(GDALDataset::Open(wells, GDAL_OF_VECTOR));
  if (!source) return 1;
  OGRLayer& layer = *source->GetLayer(0);
  layer.SetAttributeFilter("year = 2024");
  const idwgrid::Interpolator surface(idwgrid::read_points(layer, {.values = {"level"}}),
                                      {.power = 1});

  // The dataset's size and geotransform are the grid.
  GDALDriver& driver = *GetGDALDriverManager()->GetDriverByName("MEM");
  const GDALDatasetUniquePtr raster(driver.Create("", 3, 1, 1, GDT_Float32, nullptr));
  std::array<double, 6> transform{500000, 10, 0, 10, 0, -10};
  raster->SetGeoTransform(transform.data());
  raster->SetSpatialRef(layer.GetSpatialRef());
  idwgrid::write_raster(*raster, surface);

  std::array<float, 3> cells{};
  if (raster->GetRasterBand(1)->ReadBlock(0, 0, cells.data()) != CE_None) return 1;
  std::printf("level: %.2f %.2f %.2f\n", cells[0], cells[1], cells[2]);
}
