#include "io/raster/cell_type.hpp"

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid {

GDALDataType cell_type_named(const std::string& name) {
  const auto is_real = [](GDALDataType type) { return with_stored_type(type, [](auto) {}); };
  const GDALDataType named = GDALGetDataTypeByName(name.c_str());
  if (is_real(named)) return named;

  std::string choices;
  for (int number = 0; number < GDT_TypeCount; ++number) {
    const auto type = static_cast<GDALDataType>(number);
    if (is_real(type)) choices += message(choices.empty() ? "" : ", ", GDALGetDataTypeName(type));
  }
  throw UsageError(message("there is no cell type \"", name, "\"\nChoose from ", choices, "."));
}

}  // namespace idwgrid
