// The value that marks a cell without one.
#pragma once

#include <gdal.h>

#include <cstdint>
#include <optional>
#include <type_traits>
#include <variant>

namespace idwgrid {

/// GDAL tags 64-bit integers through calls of their own, since a double can't hold them.
using Nodata = std::variant<double, std::int64_t, std::uint64_t>;

template <typename Stored>
using Tagged = std::conditional_t<sizeof(Stored) == 8, Stored, double>;

/// `wanted` as cells of `type` store it, or the type's default. Nothing where they can't hold it.
[[nodiscard]] std::optional<Nodata> nodata_in(GDALDataType type, std::optional<double> wanted);

/// As the band is tagged, which may not fit its type.
[[nodiscard]] std::optional<Nodata> tagged_nodata(GDALRasterBandH band);

[[nodiscard]] CPLErr tag_nodata(GDALRasterBandH band, const Nodata& nodata);

}  // namespace idwgrid
