#include "support/ways.hpp"

#include <cmath>
#include <limits>

#include "base/parallel.hpp"
#include "catch.hpp"
#include "methods/reference.hpp"
#include "model/names.hpp"

namespace idwgrid::test {

opencl::Device first_device() {
  const std::vector<opencl::Device> devices = opencl::Device::all();
  if (devices.empty()) FAIL("the tests need an OpenCL device; install pocl-opencl-icd");
  return devices.front();
}

std::ostream& operator<<(std::ostream& out, const Way& way) {
  out << name_of(way.method) << " on ";
  if (!way.processor) return out << "the host";
  return out << way.processor->traits().info.name << " with " << way.processor->traits().lanes
             << " lanes";
}

std::vector<Way> ways_of(const std::vector<Method>& methods) {
  std::vector<Way> ways;
  for (const Method method : methods) {
    ways.push_back({method, {}});
    ways.push_back({method, first_device()});
    opencl::Traits other = first_device().traits();
    const bool can_imitate = other.is_cpu() || other.info.driver.starts_with("Oclgrind");
    other.lanes = other.is_cpu() ? 1 : 4;
    // The weights kernels have one shape.
    if (can_imitate && method != Method::weights)
      ways.push_back({method, first_device().imitating(other)});
  }
  return ways;
}

std::vector<Way> all_points_ways() {
  std::vector<Way> ways = ways_of({Method::weights, Method::direct});
  // Compiling kernels is most of the tests' time, so the tree's other shape has tests of its own.
  ways.insert(ways.end(), {{Method::tree, {}}, {Method::tree, first_device()}});
  return ways;
}

Targets targets_for(const Scene& scene, const Grid& grid) {
  return Targets(grid, Metric(scene.model, scene.points));
}

Targets targets_for(const Scene& scene, const Places& places) {
  return Targets(places, Metric(scene.model, scene.points));
}

Result compute(const Scene& scene, const Targets& targets, const Way& way) {
  const Engine engine = {.tolerance = scene.tolerance,
                         .method = way.method,
                         .device = way.processor ? "0" : "host",
                         .memory = scene.memory};
  const Computation computation(Interpolator(scene.points, scene.model, engine), targets,
                                [&](unsigned) { return std::vector{way.processor.value()}; });
  const Window whole = targets.whole();
  const std::size_t bands = computation.band_names().size();
  std::vector<double> values(whole.cells() * bands);
  for (std::size_t top = 0; top < whole.rows; top += scene.tile.rows) {
    for (std::size_t left = 0; left < whole.columns; left += scene.tile.columns) {
      const Window tile = {whole.column + left, whole.row + top,
                           std::min(scene.tile.columns, whole.columns - left),
                           std::min(scene.tile.rows, whole.rows - top)};
      std::vector<double> cells(tile.cells() * bands);
      computation.read(tile, std::span(cells), {});
      for (std::size_t line = 0; line < bands * tile.rows; ++line) {
        const std::size_t row = line / tile.rows * whole.rows + top + line % tile.rows;
        std::copy_n(&cells[line * tile.columns], tile.columns, &values[row * whole.columns + left]);
      }
    }
  }
  return {computation.plan(), values};
}

std::vector<double> exact_values(const Scene& scene, const Targets& targets) {
  std::vector<double> values(targets.size() * scene.points.bands.size());
  const Window whole = targets.whole();
  parallel_for(values.size(), 8, 0, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      const std::size_t target = i % targets.size();
      values[i] = reference_values(scene.points, i / targets.size(), scene.model, targets,
                                   whole.column + target % whole.columns,
                                   whole.row + target / whole.columns)
                      .front();
    }
  });
  return values;
}

double share_of_promise(const Scene& scene, const std::vector<double>& values,
                        const std::vector<double>& exact) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (values.size() != exact.size()) return infinity;
  const std::size_t targets = exact.size() / scene.points.bands.size();
  double worst = 0;
  for (std::size_t band = 0; band < scene.points.bands.size(); ++band) {
    double lowest = infinity;
    double highest = -infinity;
    for (std::size_t point = 0; point < scene.points.size(); ++point) {
      if (!takes_part(scene.points, scene.points.bands[band], point)) continue;
      const double z = scene.points.bands[band].values[point];
      lowest = std::fmin(lowest, z);
      highest = std::fmax(highest, z);
    }
    for (std::size_t i = band * targets; i < (band + 1) * targets; ++i) {
      if (std::isnan(values[i]) && std::isnan(exact[i])) continue;
      if (std::isnan(exact[i]) || !(values[i] >= lowest && values[i] <= highest)) return infinity;
      const double ulp = std::nextafter(std::abs(exact[i]), infinity) - std::abs(exact[i]);
      const double allowed = std::max(scene.tolerance, 1e-12) * (highest - lowest) + 2 * ulp;
      worst = std::max(worst, std::abs(values[i] - exact[i]) / allowed);
    }
  }
  return worst;
}

void check_promise(const Scene& scene, const Targets& targets, const std::vector<Way>& ways) {
  check_promise(scene, targets, ways, exact_values(scene, targets));
}

void check_promise(const Scene& scene, const Targets& targets, const std::vector<Way>& ways,
                   const std::vector<double>& exact) {
  for (const Way& way : ways) {
    CAPTURE(way, scene.model.power, scene.model.smoothing, scene.tolerance);
    CHECK(share_of_promise(scene, compute(scene, targets, way).values, exact) <= 1);
  }
}

}  // namespace idwgrid::test
