#include "io/gdal/operations.hpp"

#include <cpl_string.h>
#include <ogr_spatialref.h>
#include <proj.h>

#include <array>
#include <memory>

namespace idwgrid {
namespace {

struct ProjDeleter {
  void operator()(PJ* object) const { proj_destroy(object); }
  void operator()(PJ_CONTEXT* context) const { proj_context_destroy(context); }
  void operator()(PJ_OBJ_LIST* list) const { proj_list_destroy(list); }
  void operator()(PJ_OPERATION_FACTORY_CONTEXT* factory) const {
    proj_operation_factory_context_destroy(factory);
  }
};

template <typename Object>
using ProjHandle = std::unique_ptr<Object, ProjDeleter>;
using ProjObject = ProjHandle<PJ>;

/// It finds the database and the grids where GDAL does, and prints nothing.
auto context_like_gdal() {
  ProjHandle<PJ_CONTEXT> context(proj_context_create());
  proj_log_func(context.get(), nullptr, [](void*, int, const char*) {});
  const CPLStringList paths(OSRGetPROJSearchPaths());
  if (!paths.empty()) proj_context_set_search_paths(context.get(), paths.size(), paths.List());
  proj_context_set_enable_network(context.get(), OSRGetPROJEnableNetwork());
  return context;
}

ProjObject proj_system(PJ_CONTEXT* context, const Crs& crs) {
  const std::array<const char*, 2> format{"FORMAT=WKT2_2018", nullptr};
  char* wkt = nullptr;
  horizontal_reference(crs).exportToWkt(&wkt, format.data());
  const std::unique_ptr<char, decltype(&VSIFree)> owner(wkt, VSIFree);
  return ProjObject(wkt == nullptr ? nullptr : proj_create(context, wkt));
}

/// Projections and changes of axes are exact, and are left out.
std::string names_of_shifts(PJ_CONTEXT* context, const PJ* operation) {
  const PJ_TYPE type = proj_get_type(operation);
  if (type != PJ_TYPE_CONCATENATED_OPERATION)
    return type == PJ_TYPE_CONVERSION ? "" : proj_get_name(operation);
  std::string names;
  for (int i = 0; i < proj_concatoperation_get_step_count(context, operation); ++i) {
    const ProjObject step(proj_concatoperation_get_step(context, operation, i));
    const std::string name = names_of_shifts(context, step.get());
    names += (names.empty() || name.empty() ? "" : " + ") + name;
  }
  return names;
}

CrsOperation described_operation(PJ_CONTEXT* context, const PJ* operation) {
  const char* pipeline = proj_as_proj_string(context, operation, PJ_PROJ_5, nullptr);
  CrsOperation found{.pipeline = pipeline == nullptr ? "" : pipeline};
  found.name = names_of_shifts(context, operation);
  found.accuracy = proj_coordoperation_get_accuracy(context, operation);
  found.is_ballpark = proj_coordoperation_has_ballpark_transformation(context, operation) != 0;
  for (int i = 0; i < proj_coordoperation_get_grid_used_count(context, operation); ++i) {
    const char* file = nullptr;
    int is_available = 0;
    if (proj_coordoperation_get_grid_used(context, operation, i, &file, nullptr, nullptr, nullptr,
                                          nullptr, nullptr, &is_available) == 0)
      continue;
    found.grids.emplace_back(file);
    if (is_available == 0) found.missing_grids.emplace_back(file);
  }
  return found;
}

}  // namespace

std::vector<CrsOperation> operations_between(const Crs& from, const Crs& to,
                                             const std::optional<Bounds>& degrees,
                                             MissingGrids missing) {
  const auto owner = context_like_gdal();
  PJ_CONTEXT* context = owner.get();
  const ProjObject source = proj_system(context, from);
  const ProjObject target = proj_system(context, to);
  const ProjHandle<PJ_OPERATION_FACTORY_CONTEXT> factory(
      proj_create_operation_factory_context(context, nullptr));
  if (!source || !target || !factory) return {};
  if (degrees) {
    proj_operation_factory_context_set_area_of_interest(
        context, factory.get(), degrees->west, degrees->south, degrees->east, degrees->north);
  }
  proj_operation_factory_context_set_spatial_criterion(context, factory.get(),
                                                       PROJ_SPATIAL_CRITERION_PARTIAL_INTERSECTION);
  proj_operation_factory_context_set_grid_availability_use(
      context, factory.get(),
      missing == MissingGrids::include ? PROJ_GRID_AVAILABILITY_IGNORED
      : proj_context_is_network_enabled(context) != 0
          ? PROJ_GRID_AVAILABILITY_KNOWN_AVAILABLE
          : PROJ_GRID_AVAILABILITY_DISCARD_OPERATION_IF_MISSING_GRID);
  const ProjHandle<PJ_OBJ_LIST> list(
      proj_create_operations(context, source.get(), target.get(), factory.get()));

  std::vector<CrsOperation> found;
  for (int i = 0; list && i < proj_list_get_count(list.get()); ++i) {
    const ProjObject operation(proj_list_get(context, list.get(), i));
    found.push_back(described_operation(context, operation.get()));
  }
  std::erase_if(found, [](const CrsOperation& each) { return each.pipeline.empty(); });
  return found;
}

}  // namespace idwgrid
