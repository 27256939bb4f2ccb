// GDAL would choose among PROJ's operations for each point, fall back on a guess in silence, and
// not say what it chose. So PROJ is asked for the operations between the two systems at the site,
// and GDAL is given the best one that covers it.
#include "io/gdal/transformation.hpp"

#include <cpl_string.h>
#include <gdal_alg.h>
#include <ogr_spatialref.h>
#include <proj.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/parallel.hpp"
#include "geometry/plane.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/messages.hpp"
#include "model/longitudes.hpp"

namespace idwgrid {
namespace {

enum class MissingGrids { discard, include };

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

/// Best first: those meant for most of `degrees`, and among them the most accurate. The west of
/// that area exceeds its east across 180 degrees. Heights play no part.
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

/// Longitudes from Greenwich and latitudes on no datum, so that nothing is shifted on the way
/// there.
std::unique_ptr<OGRCoordinateTransformation> plain_degrees(const Crs& crs, bool from_degrees) {
  const OGRSpatialReference own = horizontal_reference(crs);
  OGRSpatialReference degrees;
  degrees.importFromProj4(message("+proj=longlat +R=", own.GetSemiMajor()).c_str());
  degrees.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  return std::unique_ptr<OGRCoordinateTransformation>(
      from_degrees ? OGRCreateCoordinateTransformation(&degrees, &own)
                   : OGRCreateCoordinateTransformation(&own, &degrees));
}

std::optional<Bounds> site_in_degrees(const SurveyArea& site) {
  Bounds area = site.bounds;
  if (!site.crs.in_degrees) {
    const auto way = plain_degrees(site.crs, false);
    const Bounds& box = site.bounds;
    if (!way || way->TransformBounds(box.west, box.south, box.east, box.north, &area.west,
                                     &area.south, &area.east, &area.north, 8) == 0)
      return std::nullopt;
  }
  if (!std::isfinite(area.west + area.south + area.east + area.north)) return std::nullopt;
  // A lone point must have an area, for PROJ to compare how much of it each operation covers.
  constexpr double margin = 1e-5;
  const bool is_all_round = area.east - area.west > 359;
  return Bounds{is_all_round ? -180 : std::remainder(area.west - margin, 360),
                std::clamp(area.south - margin, -90.0, 90.0),
                is_all_round ? 180 : std::remainder(area.east + margin, 360),
                std::clamp(area.north + margin, -90.0, 90.0)};
}

/// Datums on the ellipsoid of satellite positioning agree to a metre or two unless a shift is
/// known, and many files name only that ellipsoid. Weather models and satellite products put the
/// same latitudes on a sphere.
bool needs_no_shift(const Crs& from, const Crs& to) {
  const auto is_global = [](const OGRSpatialReference& system) {
    const double flattening = system.GetInvFlattening();
    return flattening == 0 ||
           (system.GetSemiMajor() == 6'378'137 && std::abs(flattening - 298.2572) < 1e-3);
  };
  const OGRSpatialReference source = horizontal_reference(from);
  const OGRSpatialReference target = horizontal_reference(to);
  return source.IsSameGeogCS(&target) != 0 || (is_global(source) && is_global(target));
}

std::string grid_files(const std::vector<std::string>& files) {
  std::string text = files.size() == 1 ? "the grid " : "the grids ";
  for (std::size_t i = 0; i < files.size(); ++i) text += (i == 0 ? "" : ", ") + files[i];
  return text;
}

/// The best operation that lacks a grid, where it is more accurate than `used`.
std::optional<CrsOperation> better_than(const CrsOperation& used, const Crs& from, const Crs& to,
                                        const std::optional<Bounds>& degrees) {
  if (used.accuracy == 0 || used.name.empty()) return std::nullopt;
  for (const CrsOperation& each : operations_between(from, to, degrees, MissingGrids::include)) {
    if (!each.missing_grids.empty() && each.accuracy >= 0 &&
        (used.accuracy < 0 || each.accuracy < used.accuracy))
      return each;
  }
  return std::nullopt;
}

}  // namespace

SurveyArea area_of(const PointSet& points) {
  return {crs_of_points(points), bounds_of_all({&points}, points.geographic)};
}

Transformation::Transformation(Crs from, Crs to, std::string file, Prose remedy,
                               const SurveyArea& site)
    : from_(std::move(from)),
      to_(std::move(to)),
      file_(std::move(file)),
      remedy_(std::move(remedy)) {
  const GdalMessages unheard;
  const std::optional<Bounds> degrees = site_in_degrees(site);
  choose(degrees);
  const std::optional<CrsOperation> better = better_than(chosen_, from_, to_, degrees);
  if (chosen_.is_ballpark && !needs_no_shift(from_, to_)) {
    throw InputError(prose(
        Location{file_}, "no datum shift is known there from ", from_.name, " to ", to_.name,
        ", and without one the result may be hundreds of metres off\n",
        better ? "Install " + grid_files(better->missing_grids) + " for PROJ. Or name" : "Name",
        " each system by the code that is meant for this area, such as EPSG:27700 in Britain, or "
        "give the shift in a PROJ string as "
        "+towgs84=DX,DY,DZ. ",
        remedy_));
  }
  if (chosen_.name.empty()) {
    method_ = ", exactly, on the same datum";
  } else if (chosen_.is_ballpark) {
    method_ = ", with the two datums taken to be the same";
  } else {
    method_ = " by " + chosen_.name +
              (chosen_.accuracy < 0    ? ", of unknown accuracy"
               : chosen_.accuracy == 0 ? ", which is exact"
                                       : message(", accurate to ", chosen_.accuracy, " m"));
  }
  if (better) {
    method_ += message("; PROJ lacks ", grid_files(better->missing_grids), ", which would give ",
                       better->accuracy, " m");
  }
}

std::string Transformation::description() const {
  return "reprojected from " + from_.name + method_;
}

/// A grid covers less than the box of its area of use, so one that misses a corner of the site
/// gives way to the next operation. It still serves where the only other choice is to guess.
void Transformation::choose(const std::optional<Bounds>& degrees) {
  const auto covers_site = [&] {
    if (chosen_.grids.empty()) return true;
    const auto way = plain_degrees(from_, true);
    if (!degrees || !way) return true;
    std::array x = {degrees->west, degrees->west, degrees->east, degrees->east};
    std::array y = {degrees->south, degrees->north, degrees->south, degrees->north};
    std::array<int, 4> placed{};
    way->Transform(4, x.data(), y.data());
    try_to_move(x, y, placed);
    return std::ranges::count(placed, 0) == 0;
  };
  std::optional<CrsOperation> first;
  for (const CrsOperation& each : operations_between(from_, to_, degrees, MissingGrids::discard)) {
    if (first && each.is_ballpark) break;
    chosen_ = each;
    operation_ = instance();
    if (operation_ && covers_site()) return;
    if (operation_ && !first) first = each;
    if (!operation_ && !each.grids.empty() && each.missing_grids.empty()) refuse_grids();
  }
  if (!first) {
    throw InputError(prose(Location{file_}, "there is no way from ", from_.name, " to ", to_.name,
                           '\n', remedy_));
  }
  chosen_ = *first;
  operation_ = instance();
}

Transformation::Operation Transformation::instance() const {
  const GdalMessages unheard;
  const OGRSpatialReference source = horizontal_reference(from_);
  const OGRSpatialReference target = horizontal_reference(to_);
  OGRCoordinateTransformationOptions options;
  options.SetCoordinateOperation(chosen_.pipeline.c_str(), false);
  return Operation(OGRCreateCoordinateTransformation(&source, &target, options));
}

void Transformation::apply(const Operation& way, std::span<double> x, std::span<double> y,
                           std::span<int> placed) const {
  // GDAL heeds a system's own epoch only where it knows the datum to be dynamic, and WKT1 doesn't
  // say.
  const double epoch = from_.epoch > 0 ? from_.epoch : to_.epoch;
  std::vector<double> times(epoch > 0 ? x.size() : 0, epoch);
  const GdalMessages unheard;
  std::vector errors(x.size(), 0);
  way->TransformWithErrorCodes(static_cast<int>(x.size()), x.data(), y.data(), nullptr,
                               times.empty() ? nullptr : times.data(), errors.data());
  for (std::size_t i = 0; i < x.size(); ++i) {
    // PROJ fails only the first point for a grid that it can't get, and leaves the rest unshifted.
    if (errors[i] != 0 && (errors[i] & PROJ_ERR_COORD_TRANSFM) == 0 && !chosen_.grids.empty())
      refuse_grids();
    placed[i] = errors[i] == 0 && std::isfinite(x[i] + y[i]) ? 1 : 0;
  }
}

void Transformation::refuse_grids() const {
  throw InputError(
      prose(Location{file_}, "PROJ can't fetch or read ", grid_files(chosen_.grids),
            ", which it needs from ", from_.name, " to ", to_.name,
            "\nCheck the connection, or install that with projsync. With PROJ_NETWORK=OFF in the "
            "environment, the best operation that is installed is used instead."));
}

void Transformation::try_to_move(std::span<double> x, std::span<double> y,
                                 std::span<int> placed) const {
  apply(operation_, x, y, placed);
}

void Transformation::move_row(std::span<double> x, std::span<double> y, double error) {
  const auto exactly = [](void* self, int /*backwards*/, int count, double* east, double* north,
                          double* /*z*/, int* placed) {
    const auto size = static_cast<std::size_t>(count);
    static_cast<Transformation*>(self)->try_to_move({east, size}, {north, size}, {placed, size});
    return 1;
  };
  const std::unique_ptr<void, decltype(&GDALDestroyTransformer)> way(
      GDALCreateApproxTransformer(exactly, this, error), GDALDestroyTransformer);
  std::vector<double> z(x.size());
  std::vector<int> placed(x.size(), 1);
  GDALApproxTransform(way.get(), 0, static_cast<int>(x.size()), x.data(), y.data(), z.data(),
                      placed.data());
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = placed[i] != 0 ? x[i] : std::nan("");
}

void Transformation::refuse(Position vertex) const {
  throw InputError(prose(Location{file_}, "the point (", vertex.x, ", ", vertex.y, ") in ",
                         from_.name, " has no place in ", to_.name,
                         "\nCheck both systems, and that x is the easting or longitude. ",
                         remedy_));
}

void Transformation::move(std::span<double> x, std::span<double> y, unsigned threads) const {
  constexpr std::size_t batch = 4096;
  // Each further thread needs an instance of its own, which costs as much as moving 100,000 points.
  const std::size_t share = std::max<std::size_t>(100'000, x.size() / thread_count(threads) + 1);
  parallel_for(x.size(), share, threads, [&](std::size_t first, std::size_t last) {
    const Operation own = share < x.size() ? instance() : nullptr;
    if (share < x.size() && !own) refuse_grids();
    for (std::size_t start = first; start < last; start += batch) {
      const std::size_t count = std::min(batch, last - start);
      const std::vector<double> old_x(&x[start], &x[start] + count);
      const std::vector<double> old_y(&y[start], &y[start] + count);
      std::vector<int> placed(count);
      apply(own ? own : operation_, x.subspan(start, count), y.subspan(start, count), placed);
      for (std::size_t i = 0; i < count; ++i) {
        if (placed[i] == 0) refuse({old_x[i], old_y[i]});
      }
    }
  });
}

Position Transformation::moved(Position vertex) const {
  Position result = vertex;
  int placed = 0;
  try_to_move({&result.x, 1}, {&result.y, 1}, {&placed, 1});
  if (placed == 0) refuse(vertex);
  return result;
}

std::optional<Bounds> Transformation::moved_bounds(const Bounds& bounds) const {
  const GdalMessages unheard;
  Bounds area;
  if (operation_->TransformBounds(bounds.west, bounds.south, bounds.east, bounds.north, &area.west,
                                  &area.south, &area.east, &area.north, 64) == 0) {
    return std::nullopt;
  }
  return area;
}

PointMover point_mover(const Crs& from, const Crs& to, const Bounds& area, const std::string& file,
                       const Prose& remedy) {
  const auto way = std::make_shared<Transformation>(from, to, file, remedy, SurveyArea{from, area});
  return {way->description(), std::bind_front(&Transformation::move, way)};
}

bool shift_heights(std::span<const double> x, std::span<const double> y, std::span<double> z,
                   const std::string& from, const std::string& to) {
  const GdalMessages unheard;
  const OGRSpatialReference source = spatial_reference(crs_from(from));
  const OGRSpatialReference target = spatial_reference(crs_from(to));
  OGRCoordinateTransformationOptions options;
  options.SetBallparkAllowed(false);
  const std::unique_ptr<OGRCoordinateTransformation> way(
      OGRCreateCoordinateTransformation(&source, &target, options));
  if (!way) return false;
  for (std::size_t i = 0; i < z.size(); ++i) {
    Position at{x[i], y[i]};
    if (std::isnan(z[i])) continue;
    if (way->Transform(1, &at.x, &at.y, &z[i]) == 0 || !std::isfinite(z[i])) return false;
  }
  return true;
}

}  // namespace idwgrid
