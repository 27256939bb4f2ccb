#include "io/raster/nodata.hpp"

#include "io/raster/cell_type.hpp"

namespace idwgrid {

std::optional<Nodata> nodata_in(GDALDataType type, std::optional<double> wanted) {
  std::optional<Nodata> nodata;
  with_stored_type(type, [&]<typename Stored>(Stored) {
    if (const auto stored = stored_nodata<Stored>(wanted))
      nodata = static_cast<Tagged<Stored>>(*stored);
  });
  return nodata;
}

std::optional<Nodata> tagged_nodata(GDALRasterBandH band) {
  int is_tagged = 0;
  const auto if_tagged = [&](Nodata value) {
    return is_tagged != 0 ? std::optional(value) : std::nullopt;
  };
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 5, 0)
  if (GDALGetRasterDataType(band) == GDT_Int64) {
    return if_tagged(GDALGetRasterNoDataValueAsInt64(band, &is_tagged));
  }
  if (GDALGetRasterDataType(band) == GDT_UInt64) {
    return if_tagged(GDALGetRasterNoDataValueAsUInt64(band, &is_tagged));
  }
#endif
  return if_tagged(GDALGetRasterNoDataValue(band, &is_tagged));
}

CPLErr tag_nodata(GDALRasterBandH band, const Nodata& nodata) {
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 5, 0)
  if (const auto* value = std::get_if<std::int64_t>(&nodata)) {
    return GDALSetRasterNoDataValueAsInt64(band, *value);
  }
  if (const auto* value = std::get_if<std::uint64_t>(&nodata)) {
    return GDALSetRasterNoDataValueAsUInt64(band, *value);
  }
#endif
  return GDALSetRasterNoDataValue(band, std::get<double>(nodata));
}

}  // namespace idwgrid
