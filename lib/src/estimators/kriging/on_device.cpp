// Each thread gathers its systems into launches of kernels/kriging.cl. While one waits for the
// device, the others find their next patches. A grid's cells are blended there too, so that each
// comes back once and not once for each of its patches.
#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "base/parallel.hpp"
#include "estimators/kriging/blend.hpp"
#include "model/variogram.hpp"

namespace idwgrid::kriging {
namespace {

/// A system and some of its targets: the work of one group. It matches the kernel's Piece.
struct Piece {
  System system;
  Block block;
  std::array<std::uint32_t, 4> cells;
  std::uint32_t count;
  /// Its first target among those of the launch.
  std::uint32_t first;
};

/// Cells on a side of the squares that each have a list of the pieces over them.
constexpr std::size_t square_side = 16;

static_assert(sizeof(Entry) == 4 * sizeof(double));

/// What the solvers of a job share.
struct OnDevice {
  opencl::Device device;
  opencl::Program program = {};
  std::size_t group = 1;
  opencl::Buffer spots = {};
  opencl::Buffer weights = {};
  std::vector<opencl::Buffer> values = {};
};

/// Results go back as floats where their rounding is far below the tolerance, which halves the
/// copy.
bool returns_floats(const Task& task) {
  return task.tolerance() >= 5e-6;
}

template <typename Result>
class DeviceSolver : public Solver {
 public:
  DeviceSolver(const Job& job, std::shared_ptr<const OnDevice> shared)
      : job_(job),
        shared_(std::move(shared)),
        device_(shared_->device.with_own_queue()),
        launches_(job.kernels.size()),
        room_(std::clamp<std::size_t>(
            job.task.memory / thread_count(job.task.engine.threads) / 24 / job.kernels.size(), 4096,
            1U << 21U)) {}

  void add(const Block& block, const System& system, std::size_t band, const Covered& covered,
           Blend& blend) override {
    covered.for_each_run(1024, [&](const Covered& run) {
      Launch& launch = launches_[band];
      if (launch.targets + 32 * launch.pieces.size() >= room_) run_launch(band, blend, false);
      launch.pieces.push_back(
          {system, block, narrow(run.cells), narrow(run.size()), narrow(launch.targets)});
      launch.entries.insert(launch.entries.end(), run.entries.begin(), run.entries.end());
      launch.targets += run.size();
    });
  }

  void finish(Blend& blend) override {
    for (std::size_t band = 0; band < launches_.size(); ++band) run_launch(band, blend, true);
  }

 private:
  struct Launch {
    std::vector<Piece> pieces;
    /// Empty for cells.
    std::vector<Entry> entries;
    std::size_t targets = 0;
    /// What the part's earlier launches have added up for each cell, where there were any.
    opencl::Buffer sums;
    bool has_sums = false;
  };

  static std::uint32_t narrow(std::size_t number) { return static_cast<std::uint32_t>(number); }
  static std::array<std::uint32_t, 4> narrow(const Window& cells) {
    return {narrow(cells.column), narrow(cells.row), narrow(cells.columns), narrow(cells.rows)};
  }

  void run_launch(std::size_t band, Blend& blend, bool is_last) {
    Launch& launch = launches_[band];
    const std::vector<Piece>& pieces = launch.pieces;
    if (pieces.empty()) return;
    const Kernel& kernel = job_.kernels[band];
    const std::array formula = {
        kernel.stretch.x,         kernel.stretch.shear, kernel.stretch.y, kernel.half_exponent,
        kernel.squared_smoothing, kernel.nugget,        kernel.on_site,   jitter_share};
    device_.upload(pieces_, pieces);
    if (!launch.entries.empty()) device_.upload(entries_, launch.entries);
    device_.reserve(found_, parts() * launch.targets * sizeof(Result));
    device_.launch(shared_->program, "krige", {pieces.size() * shared_->group, shared_->group},
                   {pieces_, shared_->spots, shared_->weights, shared_->values[band], formula,
                    kernel.greatest_factor, frame(), entries_, narrow(launch.targets), found_});
    launch.entries.empty() ? blend_cells(band, blend, is_last) : blend_entries(band, blend);
    launch.pieces.clear();
    launch.entries.clear();
    launch.targets = 0;
  }

  void blend_entries(std::size_t band, Blend& blend) {
    const Launch& launch = launches_[band];
    const Result* errors = download(found_, launch.targets);
    for (const auto& [system, block, cells, count, first] : launch.pieces) {
      blend.add(block, {{}, std::span(launch.entries).subspan(first, count)}, band,
                job_.sites.values(band)[system.members[0]], &results_[first],
                errors != nullptr ? errors + first : nullptr);
    }
  }

  void blend_cells(std::size_t band, Blend& blend, bool is_last) {
    Launch& launch = launches_[band];
    const Window& part = blend.part();
    device_.upload(lists_, pieces_by_square(launch.pieces, part));
    device_.reserve(launch.sums, (1 + parts()) * part.cells() * sizeof(double));
    device_.reserve(blended_, parts() * part.cells() * sizeof(Result));
    device_.launch(
        shared_->program, "blend_patches", {part.cells(), shared_->group},
        {pieces_, lists_, shared_->values[band], job_.centre(band), frame(), narrow(part),
         narrow(launch.targets), found_, narrow(launch.has_sums ? 1 : 0), launch.sums, blended_});
    launch.has_sums = !is_last;
    if (!is_last) return;
    const Result* errors = download(blended_, part.cells());
    blend.set(band, results_.data(), errors);
  }

  /// Where each square's list starts, and where the last one ends. Then the lists, each in the
  /// order of the pieces, so that a cell's sum is the same in any part.
  static std::vector<std::uint32_t> pieces_by_square(std::span<const Piece> pieces,
                                                     const Window& part) {
    const std::size_t across = divide_up(part.columns, square_side);
    const std::size_t squares = across * divide_up(part.rows, square_side);
    const auto for_each_meeting = [&](const auto& visit) {
      for (std::size_t i = pieces.size(); i-- > 0;) {
        const auto [column, row, columns, rows] = pieces[i].cells;
        const std::size_t left = column - part.column;
        const std::size_t top = row - part.row;
        for (std::size_t y = top / square_side; y * square_side < top + rows; ++y) {
          for (std::size_t x = left / square_side; x * square_side < left + columns; ++x)
            visit(y * across + x, narrow(i));
        }
      }
    };
    // A counting sort, which fills each list from its end.
    std::vector<std::uint32_t> lists(squares + 1);
    lists[0] = narrow(lists.size());
    for_each_meeting([&](std::size_t square, std::uint32_t) { ++lists[square]; });
    std::partial_sum(lists.begin(), lists.end(), lists.begin());
    lists.resize(lists.back());
    for_each_meeting(
        [&](std::size_t square, std::uint32_t piece) { lists[--lists[square]] = piece; });
    return lists;
  }

  /// Puts the results for so many targets into `results_`, and returns their errors or null.
  const Result* download(const opencl::Buffer& from, std::size_t count) {
    results_.resize(parts() * count);
    device_.read(from, 0, std::as_writable_bytes(std::span(results_)));
    return parts() > 1 ? &results_[count] : nullptr;
  }

  /// The results for each target: a value, and perhaps an error.
  [[nodiscard]] std::size_t parts() const { return job_.error_part > 0 ? 2 : 1; }

  /// The grid's north-west corner and its cell size.
  [[nodiscard]] std::array<double, 4> frame() const {
    const auto& grid = job_.task.targets.grid();
    if (!grid) return {};
    return {grid->extent().west, grid->extent().north, grid->cell().width, grid->cell().height};
  }

  const Job& job_;
  std::shared_ptr<const OnDevice> shared_;
  opencl::Device device_;
  /// One for each band.
  std::vector<Launch> launches_;
  /// The most targets in a launch, where a system counts as 32.
  std::size_t room_;
  opencl::Buffer pieces_;
  opencl::Buffer entries_;
  opencl::Buffer found_;
  opencl::Buffer lists_;
  opencl::Buffer blended_;
  BigVector<Result> results_;
};

}  // namespace

opencl::Recipe kriging_recipe(const Task& task, const opencl::Device& device) {
  return {{"power", "kriging"},
          {{"DOUBLE", 1},
           {"HALVES", -1},
           {"SCALED", 0},
           {"GROUP_SIZE", std::min(device.traits().group_size, 64U)},
           {"MEMBERS", static_cast<long>(most_members)},
           {"SQUARE_SIDE", static_cast<long>(square_side)},
           {"IS_CPU", device.traits().is_cpu() ? 1 : 0},
           {"ERRORS", error_part_of(task.model) > 0 ? 1 : 0},
           {"FLOAT_RESULTS", returns_floats(task) ? 1 : 0}}};
}

MakeSolver solvers_on(const opencl::Device& device, const Job& job) {
  const opencl::Recipe recipe = kriging_recipe(job.task, device);
  auto shared = std::make_shared<OnDevice>(OnDevice{
      device, device.build(recipe), static_cast<std::size_t>(recipe.defines.at("GROUP_SIZE"))});
  device.upload(shared->spots, job.sites.spots());
  if (!job.sites.weights().empty()) device.upload(shared->weights, job.sites.weights());
  for (std::size_t band = 0; band < job.kernels.size(); ++band)
    device.upload(shared->values.emplace_back(), job.sites.values(band));
  // The solvers have queues of their own.
  device.finish();
  return [&job, shared]() -> std::unique_ptr<Solver> {
    if (returns_floats(job.task)) return std::make_unique<DeviceSolver<float>>(job, shared);
    return std::make_unique<DeviceSolver<double>>(job, shared);
  };
}

}  // namespace idwgrid::kriging
