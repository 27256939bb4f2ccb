#include "io/gdal/transformation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "io/gdal/messages.hpp"
#include "model/longitudes.hpp"

namespace idwgrid {

Transformation::Transformation(Crs from, Crs to, std::string file, Prose remedy)
    : from_(std::move(from)),
      to_(std::move(to)),
      file_(std::move(file)),
      remedy_(std::move(remedy)),
      operation_(operation(true)) {
  if (operation_) return;
  throw InputError(
      prose(Location{file_}, "there is no way from ", from_.name, " to ", to_.name, '\n', remedy_));
}

Transformation::Operation Transformation::operation(bool may_guess) const {
  const GdalMessages unheard;
  const OGRSpatialReference source = horizontal_reference(from_);
  const OGRSpatialReference target = horizontal_reference(to_);
  OGRCoordinateTransformationOptions options;
  options.SetBallparkAllowed(may_guess);
  return Operation(OGRCreateCoordinateTransformation(&source, &target, options));
}

void Transformation::apply(const Operation& way, std::span<double> x, std::span<double> y,
                           std::span<int> placed) const {
  // GDAL heeds a system's own epoch only where it knows the datum to be dynamic, and WKT1 doesn't
  // say.
  const double epoch = from_.epoch > 0 ? from_.epoch : to_.epoch;
  std::vector<double> times(epoch > 0 ? x.size() : 0, epoch);
  const GdalMessages unheard;
  std::ranges::fill(placed, 0);
  way->Transform(static_cast<int>(x.size()), x.data(), y.data(), nullptr,
                 times.empty() ? nullptr : times.data(), placed.data());
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!std::isfinite(x[i] + y[i])) placed[i] = 0;
  }
}

void Transformation::try_to_move(std::span<double> x, std::span<double> y,
                                 std::span<int> placed) const {
  apply(operation_, x, y, placed);
}

void Transformation::refuse(Vertex vertex) const {
  throw InputError(prose(Location{file_}, "the point (", vertex.x, ", ", vertex.y, ") in ",
                         from_.name, " has no place in ", to_.name,
                         "\nCheck both systems, and that x is the easting or longitude. ",
                         remedy_));
}

void Transformation::move(std::span<double> x, std::span<double> y) const {
  constexpr std::size_t batch = 4096;
  for (std::size_t start = 0; start < x.size(); start += batch) {
    const std::size_t count = std::min(batch, x.size() - start);
    const std::vector<double> old_x(&x[start], &x[start] + count);
    const std::vector<double> old_y(&y[start], &y[start] + count);
    std::vector<int> placed(count);
    try_to_move(x.subspan(start, count), y.subspan(start, count), placed);
    for (std::size_t i = 0; i < count; ++i) {
      if (placed[i] == 0) refuse({old_x[i], old_y[i]});
    }
  }
}

Vertex Transformation::moved(Vertex vertex) const {
  Vertex result = vertex;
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

void Transformation::follow(Vertex from, Vertex to, Vertex start, Vertex tolerance,
                            const std::function<void(const CurveVertex&)>& visit) const {
  // Off the middle, where an S-shaped curve would meet its chord.
  constexpr double split = 0.45;
  constexpr double shortest_share = 1e-8;
  // So short a step, under a metre, is still this many tolerances off only across a cut in the map.
  constexpr double gap = 1e5;

  CurveVertex last{start};
  const auto at = [&](double share) {
    return CurveVertex{moved({std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)}),
                       share};
  };
  std::vector<CurveVertex> ahead{at(1)};
  while (!ahead.empty()) {
    CurveVertex end = ahead.back();
    CurveVertex between = at(std::lerp(last.share, end.share, split));
    if (to_.geographic) {
      end.place.x = turned_towards(end.place.x, last.place.x);
      between.place.x = turned_towards(between.place.x, last.place.x);
    }
    const double error =
        std::hypot((between.place.x - std::lerp(last.place.x, end.place.x, split)) / tolerance.x,
                   (between.place.y - std::lerp(last.place.y, end.place.y, split)) / tolerance.y);
    if (error >= 1 && end.share - last.share > shortest_share) {
      ahead.push_back(between);
      continue;
    }
    end.follows_gap = error > gap;
    visit(end);
    last = end;
    ahead.pop_back();
  }
}

std::optional<Prose> Transformation::doubt(std::span<const double> x,
                                           std::span<const double> y) const {
  const GdalMessages unheard;
  const OGRSpatialReference target = horizontal_reference(to_);
  const OGRSpatialReference source = horizontal_reference(from_);
  if (x.empty() || source.IsSameGeogCS(&target) != 0) return std::nullopt;
  // Datums on the ellipsoid of satellite positioning nearly all agree to a metre or two, and many
  // files name only that ellipsoid.
  const auto is_modern = [](const OGRSpatialReference& system) {
    return system.GetSemiMajor() == 6'378'137 &&
           std::abs(system.GetInvFlattening() - 298.2572) < 1e-3;
  };
  const auto lacks_datum = [](const OGRSpatialReference& system) {
    return system.GetAuthorityCode("DATUM") == nullptr;
  };
  if (is_modern(source) && is_modern(target) && (lacks_datum(source) || lacks_datum(target)))
    return std::nullopt;

  // A known shift may cover only a part of the world, so each point goes both with and without
  // guesses.
  const Operation certain = operation(false);
  const double tolerance = to_.geographic ? 1e-8 : 1e-3;
  bool is_guess = !certain;
  for (std::size_t i = 0; i < x.size() && !is_guess; i += x.size() / 64 + 1) {
    Vertex used{x[i], y[i]};
    Vertex known = used;
    int is_used = 0;
    int is_known = 0;
    apply(operation_, {&used.x, 1}, {&used.y, 1}, {&is_used, 1});
    apply(certain, {&known.x, 1}, {&known.y, 1}, {&is_known, 1});
    is_guess = is_used != 0 &&
               (is_known == 0 || std::hypot(used.x - known.x, used.y - known.y) > tolerance);
  }
  if (!is_guess) return std::nullopt;
  return prose(Location{file_}, "no datum shift is known there from ", from_.name, " to ", to_.name,
               ", so the result is a ballpark one, and may be hundreds of metres off\n"
               "Name both systems by their codes, or give the shift as +towgs84. ",
               remedy_);
}

void reproject(std::span<double> x, std::span<double> y, const Crs& from, const Crs& to,
               const std::string& file, unsigned threads, std::vector<Prose>* warnings) {
  const Prose remedy = prose("Say what the input is in with ", "crs"_option, ".");
  // Making a transformation costs as much as moving 100,000 points.
  const std::size_t share = std::max<std::size_t>(100'000, x.size() / thread_count(threads) + 1);
  std::vector<std::optional<Prose>> doubts(x.size() / share + 1);
  parallel_for(x.size(), share, threads, [&](std::size_t first, std::size_t last) {
    const Transformation transformation(from, to, file, remedy);
    const std::span own_x = x.subspan(first, last - first);
    const std::span own_y = y.subspan(first, last - first);
    if (warnings != nullptr) doubts[first / share] = transformation.doubt(own_x, own_y);
    transformation.move(own_x, own_y);
  });
  for (const std::optional<Prose>& doubt : doubts) {
    if (doubt) return warnings->push_back(*doubt);
  }
}

}  // namespace idwgrid
