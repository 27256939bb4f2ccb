// Times the engine alone, from points in memory to cells in memory, with the driver started and the
// kernels compiled.
//
//   idwgrid_kernel_bench DEVICE CASE...
//
// A case is METHOD,POINTS,SIDE[,NAME=VALUE...], where the names are power, tolerance, bands,
// clustered, neighbors, radius, sectors, barriers, plane, trouble (see add_trouble) and degrees
// (the side, on the sphere); `weigh`, the weights kernel's memory traffic; or `scans`, row and
// column prefix sums.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <map>
#include <random>
#include <sstream>

#include "base/parallel.hpp"
#include "engine/planner.hpp"
#include "model/names.hpp"
#include "opencl/scan.hpp"
#include "reference/reference.hpp"
#include "sums/weigher.hpp"

namespace idwgrid {
namespace {

template <typename Work>
double median_seconds(const Work& work) {
  work();
  std::vector<double> times;
  for (double total = 0; times.size() < 3 || (total < 0.15 && times.size() < 21);
       total += times.back()) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

PointSet make_points(std::size_t count, double side, bool clustered, std::size_t bands) {
  std::mt19937_64 bits(1);
  std::uniform_real_distribution<double> unit;
  std::normal_distribution<double> noise;
  PointSet points;
  points.bands.resize(bands);
  for (std::size_t i = 0; i < count; ++i) {
    const double x = side * unit(bits);
    double y = side * unit(bits);
    if (clustered && i % 10 != 0) {
      y = side * (static_cast<double>(i % 10) / 11 + unit(bits) / 900) + x / 12;
    }
    points.x.push_back(500000 + x);
    points.y.push_back(5400000 + y);
    for (Band& band : points.bands) {
      band.values.push_back(100 + 30 * std::sin(x / 300) * std::cos(y / 400) + noise(bits));
    }
  }
  return points;
}

/// 1: a void over the eastern half. 2: one point 1,000 km away. 3: a tenth of the points at one
/// location. 4: all of them on a lattice through cell centres, where ties are everywhere.
void add_trouble(PointSet& points, double side, int kind) {
  const auto across = static_cast<std::size_t>(std::sqrt(points.size()));
  const double step = std::floor(side / static_cast<double>(across));
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (kind == 1) points.x[i] -= (points.x[i] - 500000) / 2;
    if (kind == 2 && i == 0) points.x[i] += 1e6;
    if (kind == 3 && i % 10 == 0)
      std::tie(points.x[i], points.y[i]) = std::pair(points.x[0], points.y[0]);
    if (kind != 4) continue;
    const std::size_t row = i / across;
    points.x[i] = 500000.5 + step * static_cast<double>(i % across);
    points.y[i] = 5400000.5 + step * static_cast<double>(row);
  }
}

/// Lines of 100 segments, each 20 m long.
std::vector<Line> wandering_lines(std::size_t segments, double side) {
  std::mt19937_64 bits(2);
  std::uniform_real_distribution<double> unit;
  std::vector<Line> lines(segments / 100);
  for (Line& line : lines) {
    line = {{500000 + side * unit(bits)}, {5400000 + side * unit(bits)}};
    for (double heading = 7 * unit(bits); line.x.size() <= 100; heading += unit(bits) - 0.5) {
      line.x.push_back(line.x.back() + 20 * std::cos(heading));
      line.y.push_back(line.y.back() + 20 * std::sin(heading));
    }
  }
  return lines;
}

/// On sampled cells of the first band, as a share of its range.
double worst_error(const Interpolator& surface, const Grid& grid, const std::vector<float>& cells) {
  const Band& band = surface.points().bands.front();
  const Targets targets(grid, Metric(surface.model(), surface.points()));
  std::vector<double> errors(std::clamp<std::size_t>(10'000'000 / band.values.size(), 32, 2000));
  parallel_for(errors.size(), 1, 0, [&](std::size_t i, std::size_t) {
    const std::size_t cell = std::mt19937_64(i)() % targets.size();
    const double exact = reference_values(surface.points(), 0, surface.model(), targets,
                                          cell % grid.columns(), cell / grid.columns())
                             .front();
    const bool both_empty = std::isnan(exact) && std::isnan(cells[cell]);
    errors[i] = both_empty ? 0 : std::fmin(std::abs(cells[cell] - exact), HUGE_VAL);
  });
  const auto [lowest, highest] = std::ranges::minmax(band.values);
  return std::ranges::max(errors) / (highest - lowest);
}

void time_job(const std::string& device, const std::string& text) {
  std::vector<std::string> fields;
  std::istringstream list(text);
  for (std::string field; std::getline(list, field, ',');) fields.push_back(field);
  std::map<std::string, double> options = {{"power", 2},     {"tolerance", 1e-5}, {"bands", 1},
                                           {"clustered", 0}, {"neighbors", 0},    {"radius", 0},
                                           {"sectors", 0},   {"trouble", 0},      {"degrees", 0},
                                           {"barriers", 0},  {"plane", 0}};
  for (std::size_t i = 3; i < fields.size(); ++i) {
    const std::size_t equals = fields[i].find('=');
    options.at(fields[i].substr(0, equals)) = std::stod(fields[i].substr(equals + 1));
  }
  const double count = std::stod(fields.at(1));
  const double side = std::stod(fields.at(2));
  const auto bands = static_cast<std::size_t>(options["bands"]);
  PointSet points =
      make_points(static_cast<std::size_t>(count), side, options["clustered"] != 0, bands);
  add_trouble(points, side, static_cast<int>(options["trouble"]));
  Model model = {.power = options["power"],
                 .neighbors = static_cast<std::size_t>(options["neighbors"]),
                 .sectors = static_cast<std::size_t>(options["sectors"])};
  if (options["plane"] != 0) model.fit = Fit::plane;
  if (options["radius"] > 0) model.radius = options["radius"];
  model.barriers = wandering_lines(static_cast<std::size_t>(options["barriers"]), side);
  Grid grid = Grid::covering({500000, 5400000, 500000 + side, 5400000 + side}, 1);
  if (const double cell = options["degrees"] / side; cell > 0) {
    for (double& x : points.x) x = (x - 500000) * cell;
    for (double& y : points.y) y = 60 - (5400000 + side - y) * cell;
    points.geographic = true;
    grid = Grid(0, 60, {cell, cell}, {grid.columns(), grid.rows()});
  }
  const Interpolator surface(
      std::move(points), model,
      {.tolerance = options["tolerance"], .method = named<Method>(fields[0]), .device = device});
  std::vector<float> cells(grid.whole().cells() * bands);
  Plan plan;
  const double seconds = median_seconds([&] {
    const Raster raster = surface.on(grid);
    raster.read(grid.whole(), cells);
    plan = raster.plan();
  });
  std::printf("%-44s %8.4f s  %8.2e cells x points/s  error %.1e  %s, %s, %s\n", text.c_str(),
              seconds, count * side * side / seconds, worst_error(surface, grid, cells),
              std::string(name_of(plan.method)).c_str(),
              plan.double_precision ? "double" : "single", plan.device.c_str());
}

template <typename Real>
void time_weighing(const opencl::Device& device) {
  const std::size_t rows = device.traits().is_cpu() ? 256 : 4096;
  const std::size_t length = 100'000;
  // Power 1 turns the weights back into the distances, so every run sees ordinary numbers.
  Weigher weigher(device, sizeof(Real) == sizeof(double), 1);
  opencl::Buffer matrix;
  device.refill<Real>(matrix, rows * length, 1, [](std::size_t first, auto part) {
    for (Real& distance : part) distance = static_cast<Real>(1 + first++ % 1009);
  });
  weigher.find_nearest(matrix, rows, length);
  const double seconds = median_seconds([&] {
    weigher.write_weights(matrix, rows, length);
    device.finish();
  });
  std::printf("weigh, %zu x %zu of %zu bytes %19.4f s  %8.2e bytes/s read and written\n", rows,
              length, sizeof(Real), seconds, 2 * static_cast<double>(matrix.bytes) / seconds);
}

void time_scans(const opencl::Device& device) {
  constexpr std::size_t side = 3000;
  const int repeats = device.traits().is_cpu() ? 4 : 200;
  opencl::Scanner scanner(device);
  opencl::Buffer matrix;
  device.upload(matrix, std::vector<std::uint32_t>(side * side, 1));
  const auto time = [&](const char* name, auto scan) {
    const auto work = [&] {
      for (int i = 0; i < repeats; ++i) (scanner.*scan)(matrix, side, side);
      device.finish();
    };
    const double seconds = median_seconds(work) / repeats;
    std::printf("scans, %zu x %zu, %-7s %23.4f ms  %8.2e bytes/s read and written\n", side, side,
                name, 1e3 * seconds, 2 * static_cast<double>(matrix.bytes) / seconds);
    return seconds;
  };
  const double rows = time("rows", &opencl::Scanner::rows);
  const double columns = time("columns", &opencl::Scanner::columns);
  std::printf("scans, rows / columns %27.2f\n", rows / columns);
}

void run(const std::string& device, const std::string& text) {
  if (text != "weigh" && text != "scans") return time_job(device, text);
  const opencl::Device chosen = allowed_devices({.device = device}, opencl::Device::all).at(0);
  if (text == "scans") return time_scans(chosen);
  time_weighing<float>(chosen);
  time_weighing<double>(chosen);
}

}  // namespace
}  // namespace idwgrid

int main(int count, char** arguments) try {
  if (count < 3) throw std::invalid_argument("usage: idwgrid_kernel_bench DEVICE CASE...");
  for (int i = 2; i < count; ++i) {
    idwgrid::run(arguments[1], arguments[i]);
    std::fflush(stdout);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
