#include "methods/shared/costs.hpp"

#include <cmath>
#include <numbers>

#include "base/parallel.hpp"
#include "model/plane.hpp"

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

constexpr PairCosts host_thread = {1.8, 3.8, 18, 0.25};
/// With vectors of eight floats.
constexpr PairCosts cpu_single = {0.115, 0.4, 1.25, 0.027};
constexpr PairCosts cpu_double = {0.37, 1.4, 4, 0.06};
constexpr PairCosts gpu_single = {0.038, 0.05, 0.19, 0.016};
constexpr PairCosts gpu_double = {0.072, 0.12, 0.7, 0.03};

}  // namespace

double density(const Job& job) {
  const std::size_t step = divide_up(job.sources.size(), 256);
  std::size_t among = 0;
  for (std::size_t i = 0; i < job.sources.size(); i += step) {
    if (squared_gap(job.targets.bounds(), box_at(job.sources.position(i))) == 0) among += step;
  }
  return static_cast<double>(std::max(among, step)) / static_cast<double>(job.targets.size());
}

Position cell_sides(const Job& job) {
  if (!job.targets.grid()) return {1, 1};
  const Position centre = centre_of(job.targets.bounds());
  const CellSize cell = job.targets.grid()->cell();
  return job.metric().sides(
      {0, centre.y - cell.height / 2, cell.width, centre.y + cell.height / 2});
}

double driver_start() {
  return 0.05;
}

double device_start(const Processor& processor) {
  if (!processor) return 0;
  return processor->traits().is_cpu() ? 0.02 : 0.3;
}

double pair(const Job& job, const Processor& processor, const Arithmetic& arithmetic) {
  const bool is_cpu = processor && processor->traits().is_cpu();
  const PairCosts& costs = !processor ? host_thread
                           : is_cpu   ? (arithmetic.double_precision ? cpu_double : cpu_single)
                                      : (arithmetic.double_precision ? gpu_double : gpu_single);
  const double power = job.model.power;
  double nanoseconds = whole_halves(power / 2) < 0 ? costs.real_power
                       : power == 2                ? costs.power_two
                       : std::fmod(power, 2) == 0  ? (costs.power_two + costs.whole_power) / 2
                                                   : costs.whole_power;
  nanoseconds += costs.extra_band * static_cast<double>(job.bands() - 1);
  if (!job.metric().is_planar())
    nanoseconds += costs.power_two * (job.metric().is_sphere() ? (processor ? 3 : 12) : 1);
  if (arithmetic.scaled) nanoseconds += 2 * costs.power_two;
  if (!processor) return on_host_threads(job, nanoseconds);
  // Places share no rows or columns.
  if (!job.targets.grid()) nanoseconds += 2 * costs.power_two;
  if (is_cpu) nanoseconds *= 8.0 / processor->traits().lanes;
  return nanoseconds * 1e-9 / processor->traits().info.compute_units;
}

double stored_pair(const Job& job, const Processor& processor, const Arithmetic& arithmetic) {
  const double times_slower = !processor ? 6 : processor->traits().is_cpu() ? 120 : 30;
  return times_slower * pair(job, processor, arithmetic);
}

double leaf_pair(const Job& job, const Processor& processor, const Arithmetic& arithmetic,
                 std::size_t side) {
  return pair(job, processor, arithmetic) *
         (1 + (processor ? 8.0 : 2.0) / static_cast<double>(side));
}

double tree_upkeep(const Job& job, std::size_t box_nodes, std::size_t side, double density) {
  const auto points = static_cast<double>(job.sources.size());
  const auto proxies = static_cast<double>(box_nodes * job.channels());
  const auto leaf = static_cast<double>(side * side);
  const double leaves = static_cast<double>(job.targets.size()) / leaf;
  return sorting(job) + on_host_threads(job, points * 0.6 * proxies +
                                                 leaves * (300 + 400 * std::sqrt(leaf * density)));
}

double selected(const Job& job) {
  const Position size = job.metric().sides(job.targets.bounds());
  const Position cell = job.targets.grid() ? cell_sides(job) : Position{};
  const double each = job.targets.grid() ? cell.x * cell.y
                                         : std::pow(std::max(size.x, size.y), 2) /
                                               static_cast<double>(job.targets.size());
  const double in_area = std::numbers::pi * job.selection.squared_reach() / each * density(job);
  return std::fmin(in_area,
                   static_cast<double>(std::min(job.selection.most(), job.sources.size())));
}

double candidates(const Job& job) {
  const double across = (job.targets.grid() ? 7 : 3) * std::sqrt(density(job));
  return std::min(std::pow(across + 1.2 * std::sqrt(selected(job)), 2),
                  static_cast<double>(job.sources.size()));
}

double neighborhood(const Job& job, const Processor& processor, bool double_precision) {
  const bool is_ranked = job.selection.most() != Selection::unlimited;
  const double used = selected(job);
  const double weighing = pair(job, processor, {.double_precision = double_precision});
  if (!processor) {
    const double listed = std::min(candidates(job), 4 * used + 32);
    const double measuring = job.metric().is_sphere() ? 40 : 5;
    return on_host_threads(job,
                           100 + listed * (measuring + (is_ranked ? 1 + used / 5 : 0)) + 6 * used) +
           used * weighing;
  }
  const double plain = processor->traits().is_cpu() ? 0.06 : 0.008;
  const double steps = (4 + (is_ranked ? 2 * used : 0)) * plain * (double_precision ? 2 : 1);
  const double listing = job.targets.grid() ? 1 : 5;
  const double scale = 1e-9 / processor->traits().info.compute_units;
  return candidates(job) * (weighing + (steps + 12 * plain * listing) * scale);
}

double sorting(const Job& job) {
  return on_host_threads(job, 70 * static_cast<double>(job.sources.size()));
}

double transfers(const Job& job, const Processor& processor) {
  const auto points = static_cast<double>(job.sources.size() * (job.channels() + 2));
  const auto values = static_cast<double>(job.targets.size() * job.bands());
  return on_host_threads(job, 6 * points + (processor ? 2 : 18) * values);
}

double on_host_threads(const Job& job, double nanoseconds) {
  return nanoseconds * 1e-9 / thread_count(job.engine.threads);
}

}  // namespace idwgrid::costs
