#include "task/costs.hpp"

#include <atomic>
#include <cmath>
#include <numbers>

#include "base/parallel.hpp"
#include "geometry/plane.hpp"

// The constants come from whole commands and kernel rates of tests/bench, on two cores of an AMD
// EPYC (Zen 3, AVX2) under PoCL 3.1 and on an NVIDIA H100.
namespace idwgrid::costs {
namespace {

/// Nanoseconds for one pair on one core or compute unit.
struct PairCosts {
  double power_two;
  double whole_power;
  double real_power;
  double extra_band;
};

/// With vectors of eight floats.
constexpr PairCosts host_single = {0.1, 0.4, 0.75, 0.035};
constexpr PairCosts host_double = {0.23, 1.1, 2.5, 0.06};
constexpr PairCosts cpu_single = {0.08, 0.4, 1.25, 0.027};
constexpr PairCosts cpu_double = {0.37, 1.4, 4, 0.06};
constexpr PairCosts gpu_single = {0.038, 0.05, 0.19, 0.016};
constexpr PairCosts gpu_double = {0.072, 0.12, 0.7, 0.03};

/// Seconds to list the devices, and to open a GPU.
constexpr double driver_start = 0.35;
constexpr double gpu_start = 0.3;
std::atomic<bool> are_drivers_started = false;

/// How many compute units of the calibrated kind the device is worth.
double units_of(const opencl::Device& device, bool double_precision) {
  const opencl::Traits& traits = device.traits();
  return traits.info.compute_units * traits.unit_speed[double_precision ? 1 : 0];
}

}  // namespace

double density(const Task& task) {
  const std::size_t step = divide_up(task.sources.size(), 256);
  std::size_t among = 0;
  for (std::size_t i = 0; i < task.sources.size(); i += step) {
    if (squared_gap(task.targets.bounds(), box_at(task.sources.position(i))) == 0) among += step;
  }
  return static_cast<double>(std::max(among, step)) / static_cast<double>(task.targets.size());
}

Position cell_sides(const Task& task) {
  if (!task.targets.grid()) return {1, 1};
  const Position centre = centre_of(task.targets.bounds());
  const CellSize cell = task.targets.grid()->cell();
  return task.metric().sides(
      {0, centre.y - cell.height / 2, cell.width, centre.y + cell.height / 2});
}

void note_drivers_started() {
  are_drivers_started = true;
}

double least_on_gpu() {
  return are_drivers_started ? 0 : driver_start + gpu_start;
}

double device_start(const Processor& processor) {
  if (!processor) return 0;
  return processor->traits().is_cpu() || are_drivers_started ? 0.02 : gpu_start;
}

double compilation(const opencl::Device& device) {
  return device.traits().is_cpu() ? 2 : 1.1;
}

double pair(const Task& task, const Processor& processor, const Arithmetic& arithmetic) {
  const bool is_cpu = processor && processor->traits().is_cpu();
  const PairCosts& costs = !processor ? (arithmetic.double_precision ? host_double : host_single)
                           : is_cpu   ? (arithmetic.double_precision ? cpu_double : cpu_single)
                                      : (arithmetic.double_precision ? gpu_double : gpu_single);
  const double power = task.model.power;
  double nanoseconds = whole_halves(power / 2) < 0 ? costs.real_power
                       : power == 2                ? costs.power_two
                       : std::fmod(power, 2) == 0  ? (costs.power_two + costs.whole_power) / 2
                                                   : costs.whole_power;
  nanoseconds += costs.extra_band * static_cast<double>(task.bands() - 1);
  if (!task.metric().is_planar())
    nanoseconds += costs.power_two * (task.metric().is_sphere() ? (processor ? 3 : 1.5) : 1);
  if (arithmetic.scaled) nanoseconds += 2 * costs.power_two;
  // Places share no rows or columns.
  if (!task.targets.grid()) nanoseconds += 2 * costs.power_two;
  if (!processor) return on_host_threads(task, nanoseconds);
  if (is_cpu) nanoseconds *= 8.0 / processor->traits().lanes;
  return nanoseconds * 1e-9 / units_of(*processor, arithmetic.double_precision);
}

double stored_pair(const Task& task, const Processor& processor, const Arithmetic& arithmetic) {
  const double times_slower = !processor ? 50 : processor->traits().is_cpu() ? 120 : 30;
  return times_slower * pair(task, processor, arithmetic);
}

double leaf_pair(const Task& task, const Processor& processor, const Arithmetic& arithmetic,
                 std::size_t side) {
  return pair(task, processor, arithmetic) *
         (1 + (processor ? 8.0 : 4.0) / static_cast<double>(side));
}

double tree_upkeep(const Task& task, std::size_t box_nodes, std::size_t side, double density) {
  const auto points = static_cast<double>(task.sources.size());
  const auto proxies = static_cast<double>(box_nodes * task.channels());
  const auto leaf = static_cast<double>(side * side);
  const double leaves = static_cast<double>(task.targets.size()) / leaf;
  return sorting(task) +
         on_host_threads(task,
                         points * 0.6 * proxies + leaves * (300 + 400 * std::sqrt(leaf * density)));
}

double lattice(const Task& task, const Arithmetic& arithmetic, GridSize leaf, std::size_t order,
               std::size_t sets) {
  const Window& whole = task.targets.whole();
  const auto channels = static_cast<double>(task.channels());
  const auto targets = static_cast<double>(whole.cells());
  // A transfer takes a row of 32 numbers at a time, from every second box.
  const auto leaves = static_cast<double>(
      round_up(divide_up(whole.columns, leaf.columns), divide_up(64, task.channels())) *
      round_up(divide_up(whole.rows, leaf.rows), 2));
  // A row fills vectors of 8 floats or of 16, depending on the processor.
  const std::size_t columns = arithmetic.double_precision
                                  ? round_up(leaf.columns, 4)
                                  : (round_up(leaf.columns, 8) + round_up(leaf.columns, 16)) / 2;
  const double near =
      9 * density(task) * targets * static_cast<double>(columns * round_up(leaf.rows, 4));
  const double size = static_cast<double>(order) / 10;
  return transfers(task, {}) + near * leaf_pair(task, {}, arithmetic, leaf.columns) +
         on_host_threads(
             task, static_cast<double>(sets) * 2e7 * std::pow(size, 6) +
                       channels * (leaves * 3600 * std::pow(size, 4) +
                                   static_cast<double>(task.sources.size()) * 40 * size * size));
}

double selected(const Task& task) {
  const Position size = task.metric().sides(task.targets.bounds());
  const Position cell = task.targets.grid() ? cell_sides(task) : Position{};
  const double each = task.targets.grid() ? cell.x * cell.y
                                          : std::pow(std::max(size.x, size.y), 2) /
                                                static_cast<double>(task.targets.size());
  const double in_area = std::numbers::pi * task.selection.squared_reach() / each * density(task);
  return std::fmin(in_area,
                   static_cast<double>(std::min(task.selection.limit(), task.sources.size())));
}

double candidates(const Task& task) {
  const double across = (task.targets.grid() ? 7 : 3) * std::sqrt(density(task));
  return std::min(std::pow(across + 1.2 * std::sqrt(selected(task)), 2),
                  static_cast<double>(task.sources.size()));
}

double neighborhood(const Task& task, const Processor& processor, bool double_precision) {
  const bool is_ranked = task.selection.limit() != Selection::unlimited;
  const double used = selected(task);
  const double weighing = pair(task, processor, {.double_precision = double_precision});
  if (!processor) {
    const double listed = std::min(candidates(task), 4 * used + 32);
    const double measuring = task.metric().is_sphere() ? 40 : 5;
    const double searching = 100 + listed * (measuring + (is_ranked ? 1 + used / 5 : 0)) + 6 * used;
    if (task.metric().is_sphere() && task.selection.needs_offsets())
      return on_host_threads(task, searching + 20 * used);
    const double each = (task.metric().is_sphere() ? 0.7 : 0.45) * (double_precision ? 1.7 : 1);
    const double sifting =
        10 + 60 * density(task) + each * candidates(task) * (is_ranked ? 1 : 0.5);
    const double summing = each * used * static_cast<double>(task.bands()) / 2;
    return on_host_threads(task, std::min(sifting, 4 * searching) + summing);
  }
  const double plain = processor->traits().is_cpu() ? 0.06 : 0.008;
  const double steps = (4 + (is_ranked ? 2 * used : 0)) * plain * (double_precision ? 2 : 1);
  const double listing = task.targets.grid() ? 1 : 5;
  const double scale = 1e-9 / units_of(*processor, double_precision);
  return candidates(task) * (weighing + (steps + 12 * plain * listing) * scale);
}

double search(const Task& task, const opencl::Device& device) {
  const double each = device.traits().is_cpu() ? 100 : 11;
  return each * (selected(task) + 3 * static_cast<double>(task.selection.sectors())) * 1e-9 /
         std::min(units_of(device, false), units_of(device, true));
}

double kriging(const Task& task, const Processor& processor, bool with_errors) {
  const auto bands = static_cast<double>(task.bands());
  const double pairs =
      static_cast<double>(task.targets.size()) * (task.metric().is_sphere() ? 8 : 4);
  const double patches = pairs * std::min(1.0, density(task) / 16);
  const double systems = task.targets.leave_out() ? pairs : patches;
  const double finding =
      2 * sorting(task) + on_host_threads(task, 3000 * patches + 3 * pairs * bands);
  if (!processor)
    return finding +
           on_host_threads(task, bands * (6000 * systems + (with_errors ? 170 : 35) * pairs));
  const double nanoseconds = processor->traits().is_cpu()
                                 ? 40000 * systems + (with_errors ? 1500 : 600) * pairs
                                 : 6000 * systems + (with_errors ? 120 : 30) * pairs;
  return finding + bands * 1e-9 * (nanoseconds / units_of(*processor, true) + 0.4 * pairs);
}

double sorting(const Task& task) {
  return on_host_threads(task, 70 * static_cast<double>(task.sources.size()));
}

double transfers(const Task& task, const Processor& processor) {
  const auto points = static_cast<double>(task.sources.size() * (task.channels() + 2));
  const auto values = static_cast<double>(task.targets.size() * task.bands());
  return on_host_threads(task, 6 * points + (processor ? 2 : 4.5) * values);
}

double on_host_threads(const Task& task, double nanoseconds) {
  return nanoseconds * 1e-9 / thread_count(task.engine.threads);
}

}  // namespace idwgrid::costs
