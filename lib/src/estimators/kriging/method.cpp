// Kriging as a method of the planner's, and its solver for the host.
#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/parallel.hpp"
#include "estimators/kriging/blend.hpp"
#include "model/variogram.hpp"
#include "task/costs.hpp"

namespace idwgrid::kriging {
namespace {

class HostSolver : public Solver {
 public:
  explicit HostSolver(const Job& job) : job_(job) {
    for (const Kernel& kernel : job.kernels) powers_.emplace_back(kernel.half_exponent);
  }

  void add(const Block& block, const System& system, std::size_t band, const Covered& covered,
           Blend& blend) override {
    solution_.solve(job_.sites, system, band, job_.kernels[band]);
    const auto rougher =
        job_.kernels[band].for_rougher(solution_.squares / system.degrees_of_freedom, system.sides);
    const Kernel& kernel = rougher ? *rougher : job_.kernels[band];
    if (rougher) solution_.solve(job_.sites, system, band, kernel);
    solution_.damp(system, kernel);
    // The patch's own range counts too, so that a blunder elsewhere costs it no digits.
    const SourceBand& all = job_.task.sources.bands()[band];
    const double range =
        std::min((all.highest - all.lowest) / job_.sites.unit(band), 64 * system.range);
    solution_.choose_precision(block, system, kernel, job_.error_part > 0,
                               job_.task.tolerance() * range / 2);
    covered.for_each_run(TargetBatch::room, [&](const Covered& run) {
      fill_batch(run, kernel, system.origin);
      solution_.evaluate(kernel, powers_[band], batch_);
      blend.add(block, run, band, 0, batch_.values.data(),
                job_.error_part > 0 ? batch_.errors.data() : nullptr);
    });
  }

 private:
  void fill_batch(const Covered& run, const Kernel& kernel, const Spot& origin) {
    auto& [x, y, z] = batch_.offsets;
    batch_.count = run.size();
    for (std::size_t i = 0; i < run.entries.size(); ++i) {
      const Spot offset = kernel.scaled(origin, run.entries[i].spot);
      x[i] = offset[0];
      y[i] = offset[1];
      z[i] = offset[2];
    }
    const Targets& targets = job_.task.targets;
    const auto [column, row, columns, rows] = run.cells;
    std::array<double, Blend::widest> east;
    for (std::size_t i = 0; i < columns; ++i)
      east[i] = kernel.stretch.x * (targets.location(column + i, row).x - origin[0]);
    for (std::size_t j = 0; j < rows; ++j) {
      const Spot north = kernel.scaled(origin, {origin[0], targets.location(column, row + j).y, 0});
      for (std::size_t i = 0; i < columns; ++i) {
        x[j * columns + i] = east[i] + north[0];
        y[j * columns + i] = north[1];
      }
    }
  }

  const Job& job_;
  std::vector<FloatPower> powers_;
  Solution solution_;
  TargetBatch batch_;
};

class PatchEvaluator : public Evaluator {
 public:
  PatchEvaluator(const Task& task, const Processor& processor)
      : job_(task),
        threads_(thread_count(task.engine.threads)),
        widest_(processor ? Blend::widest : TargetBatch::room),
        make_solver_(processor ? solvers_on(*processor, job_) : solvers_on_host(job_)) {}

  [[nodiscard]] std::size_t batch_size() const override {
    return job_.task.targets.grid() ? std::size_t{1} << 24U
                                    : job_.task.memory / (2 * sizeof(Entry));
  }

  void evaluate(const Window& window, const Output& output) override {
    const Targets& targets = job_.task.targets;
    // A patch is solved once for each part that it meets, so parts are as large as memory allows,
    // while each thread has several.
    const std::size_t cell_bytes = sizeof(double) * (1 + 2 * job_.task.bands());
    const std::size_t room = std::min(job_.task.memory / 2 / cell_bytes,
                                      window.cells() / (widest_ == Blend::widest ? 2 : 4)) /
                             threads_;
    std::size_t side = targets.grid() && job_.sites.dimensions() == 2 ? widest_ : 64;
    while (side > 16 && side * side > room) side /= 2;

    if (targets.grid()) {
      const std::size_t across = divide_up(window.columns, side);
      for_each_part(across * divide_up(window.rows, side), [&](Worker& worker, std::size_t part) {
        const std::size_t left = part % across * side;
        const std::size_t top = part / across * side;
        krige_cells(worker,
                    {window.column + left, window.row + top, std::min(side, window.columns - left),
                     std::min(side, window.rows - top)},
                    output);
      });
      return;
    }
    BigVector<Entry> places(window.columns);
    for (std::size_t i = 0; i < places.size(); ++i)
      places[i] = {site_at(spot_of_target(targets, window.column + i, 0)), window.column + i};
    sort_in_z_order(places, job_.sites.dimensions(), threads_);
    const std::size_t step = side * side;
    for_each_part(divide_up(places.size(), step), [&](Worker& worker, std::size_t part) {
      Cells cells;
      for (std::size_t i = part * step; i < std::min(places.size(), (part + 1) * step); ++i)
        cells.push_back({places[i].index, 0});
      krige_list(worker, cells, output);
    });
  }

 private:
  using Cells = std::vector<std::array<std::size_t, 2>>;

  struct Worker {
    Descent descent;
    std::unique_ptr<Solver> solver;
    Blend blend = {};
  };

  /// Workers are kept between calls, since their buffers are slow to make, above all on a device.
  void for_each_part(std::size_t parts, const std::function<void(Worker&, std::size_t)>& work) {
    parallel_for(parts, 1, threads_, [&](std::size_t part, std::size_t) {
      std::unique_ptr<Worker> worker;
      if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
        worker = std::move(idle_.back());
        idle_.pop_back();
      }
      if (!worker) worker = std::make_unique<Worker>(Worker{Descent(job_.sites), make_solver_()});
      work(*worker, part);
      const std::scoped_lock lock(mutex_);
      idle_.push_back(std::move(worker));
    });
  }

  void add(Worker& worker, const Patch& patch, const Covered& covered,
           Sites::LeftOut left_out = {}) const {
    for (std::size_t band = 0; band < job_.kernels.size(); ++band) {
      const System system = system_of(job_.sites, patch, band, left_out);
      if (system.count > 0) worker.solver->add(patch.block, system, band, covered, worker.blend);
    }
  }

  void krige_cells(Worker& worker, const Window& part, const Output& output) const {
    if (job_.sites.dimensions() == 3) {
      Cells cells;
      for (std::size_t i = 0; i < part.cells(); ++i)
        cells.push_back({part.column + i % part.columns, part.row + i / part.columns});
      return krige_list(worker, cells, output);
    }
    worker.blend.start(job_, part);
    worker.descent.walk(TargetWindow{&job_.task.targets, part},
                        [&](const Patch& patch, const TargetWindow& covered) {
                          output.throw_if_cancelled();
                          add(worker, patch, {covered.window});
                        });
    worker.solver->finish(worker.blend);
    worker.blend.store({}, output);
  }

  void krige_list(Worker& worker, const Cells& cells, const Output& output) const {
    const Targets& targets = job_.task.targets;
    std::vector<Entry> entries;
    for (const auto& [column, row] : cells)
      entries.push_back({spot_of_target(targets, column, row), entries.size()});
    worker.blend.start(job_, {0, 0, cells.size(), 1});
    worker.descent.walk(TargetList(entries), [&](const Patch& patch, const TargetList& covered) {
      output.throw_if_cancelled();
      if (!targets.leave_out()) return add(worker, patch, {{}, covered.entries()});
      // A point that is left out keeps its place in the patches, and takes no part in their
      // systems.
      for (const Entry& entry : covered.entries())
        add(worker, patch, {{}, {&entry, 1}},
            job_.sites.left_out(targets.left_out(cells[entry.index][0])));
    });
    worker.solver->finish(worker.blend);
    worker.blend.store(cells, output);
  }

  Job job_;
  unsigned threads_;
  /// A device is filled only by the patches of a larger part.
  std::size_t widest_;
  MakeSolver make_solver_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
};

Offer offer_patches(const Task& task, const Processor& processor) {
  const double seconds = costs::kriging(task, processor, error_part_of(task.model) > 0);
  if (!processor) return {.seconds = seconds};
  const opencl::Traits& traits = processor->traits();
  if (!traits.info.double_precision)
    return {.refusal = prose("it has no double precision, which kriging needs")};
  if (traits.cuts_long_loops) return {.refusal = prose("its driver cuts long loops short")};
  if (2 * task.sources.size() * sizeof(Spot) > traits.largest_buffer)
    return {.refusal = prose("the points don't fit its memory")};
  return {.seconds = seconds, .programs = {kriging_recipe(task, *processor)}};
}

std::unique_ptr<Evaluator> prepare_patches(const Task& task, const Processor& processor) {
  return std::make_unique<PatchEvaluator>(task, processor);
}

}  // namespace

MakeSolver solvers_on_host(const Job& job) {
  return [&job] { return std::make_unique<HostSolver>(job); };
}

const MethodEntry patches_method = {Method::patches,
                                    true,
                                    {"fit", "variogram", "distance", "anisotropy"},
                                    offer_patches,
                                    prepare_patches};

}  // namespace idwgrid::kriging
