// The host's half of kernels/tree.cl. It lists a batch's tiles, and the device then sums onto the
// nodes of one generation of boxes after another, and lastly onto the leaves. A large batch goes in
// strips, so that the host lists the next while the device sums one.
#include "base/parallel.hpp"
#include "model/cell_source.hpp"
#include "sums/tree/tile_lists.hpp"
#include "task/device_task.hpp"

namespace idwgrid::tree {
namespace {

/// The struct of the same name in kernels/tree.cl.
struct KernelTask {
  std::uint32_t first_run;
  std::uint32_t run_count;
  std::uint32_t parent;
  /// A leaf's corner in the window. A box has its index in `left`.
  std::uint32_t left;
  std::uint32_t top;
};

PatchShape cut_to(PatchShape shape, std::size_t columns, std::size_t rows) {
  shape.lanes = std::min(shape.lanes, static_cast<unsigned>(columns));
  shape.columns = std::min(shape.columns, static_cast<unsigned>(columns / shape.lanes));
  shape.rows = std::min(shape.rows, static_cast<unsigned>(rows));
  return shape;
}

/// The shapes of the tree's kernels, and their programs: the leaves', then any for the nodes.
struct TreeKernels {
  TreeKernels(const KernelPlan& plan, const Design& design) {
    const auto add = [&](opencl::Defines defines, std::size_t columns, std::size_t rows) {
      defines["ORDER"] = static_cast<long>(design.order);
      defines["TASK_COLUMNS"] = static_cast<long>(columns);
      defines["TASK_ROWS"] = static_cast<long>(rows);
      recipes.push_back(plan.for_patches("tree", defines));
    };
    const bool is_cpu = plan.device().traits().is_cpu();
    const PatchShape of_cells = plan.shapes().of_cells;
    const auto side = static_cast<unsigned>(design.leaf_side);
    leaf = plan.task().targets.grid() ? PatchShape{side, 1, side}
                                      : PatchShape{is_cpu ? of_cells.lanes : 32, 1, 1};
    leaf_patch = cut_to(plan.shapes().of_targets, leaf.width(), leaf.rows);
    add(plan.defines(leaf_patch), leaf.width(), leaf.rows);
    if (design.order == 0) return;

    // A GPU's 32 work-items that run in step all take the same box.
    node_patch = is_cpu ? cut_to(of_cells, design.order, design.order)
                        : cut_to(of_cells, design.order / 8, design.order / 4);
    opencl::Defines defines = plan.defines(node_patch);
    defines["NODES"] = 1;
    defines["PLACES"] = defines["LEAVE_OUT"] = defines["UNIT_WEIGHTS"] = 0;
    add(defines, design.order, design.order);
  }

  /// The targets of one leaf, and of one of its work-items.
  PatchShape leaf;
  PatchShape leaf_patch;
  PatchShape node_patch;
  std::vector<opencl::Recipe> recipes;
};

class DeviceTree : public Evaluator {
 public:
  DeviceTree(const Task& task, const Design& design, const opencl::Device& device)
      : task_(task),
        design_(design),
        points_(task, design),
        on_device_(device, Method::tree, points_, design.arithmetic),
        kernels_(on_device_, design),
        leaf_program_(device.build(kernels_.recipes[0])) {
    if (design.order == 0) return;
    node_program_ = device.build(kernels_.recipes[1]);
    with_real(design.arithmetic, [&]<typename Real>(Real) {
      std::vector<Real> rule;
      for (const auto& values : {points_.rule().nodes(), points_.rule().scales()}) {
        for (std::size_t i = 0; i < design.order; ++i) rule.push_back(static_cast<Real>(values[i]));
      }
      device.upload(rule_, rule);
    });
  }

  [[nodiscard]] std::size_t batch_size() const override {
    // Beside its values, a target has a share in the sums at nodes and in the lists.
    const std::size_t leaf = design_.leaf_side * design_.leaf_side / (task_.targets.grid() ? 1 : 4);
    const std::size_t values = on_device_.channel_count() * design_.arithmetic.real_bytes();
    const std::size_t lists = 4096 + 2 * design_.box_nodes() * values;
    const std::size_t fitting = on_device_.buffer_budget(1) / (values + divide_up(lists, leaf));
    const double each = design_.seconds / static_cast<double>(task_.targets.size());
    return std::min(fitting, static_cast<std::size_t>(std::clamp(0.5 / each, 0x1p12, 0x1p26)));
  }

  void evaluate(const Window& window, const Output& output) override {
    const std::size_t cells = std::max<std::size_t>(window.cells() / 8, 1U << 22U);
    std::vector<Window> strips;
    for_each_piece(window, {window.columns, round_up(divide_up(cells, window.columns), tile_cells)},
                   [&](const Window& strip) { strips.push_back(strip); });
    list(strips[0]);
    for (std::size_t i = 0; i < strips.size(); ++i) {
      const KernelWindow padded = start_summing(strips[i]);
      if (i + 1 < strips.size()) list(strips[i + 1]);
      task_.targets.grid() ? on_device_.fetch_values(padded, strips[i], output)
                           : on_device_.fetch_values(places_, output);
    }
  }

  [[nodiscard]] opencl::GroupLimits group_limits() const override {
    return on_device_.device().group_limits(leaf_program_, "sum_onto_leaves");
  }

 private:
  void list(const Window& window) {
    const Regions& regions = regions_.emplace(task_, window, design_.leaf_side, tile_cells);
    tiles_.resize(regions.tiles().size());
    parallel_for(tiles_.size(), 1, task_.engine.threads, [&](std::size_t tile, std::size_t) {
      list_tile(points_, design_, regions, regions.tiles()[tile], tiles_[tile]);
    });
  }

  /// Also numbers the tiles' runs and boxes through the strip.
  void send_runs() {
    first_runs_ = first_boxes_ = {0};
    for (const TileLists& tile : tiles_) {
      first_runs_.push_back(first_runs_.back() + tile.runs.size());
      first_boxes_.push_back(first_boxes_.back() + tile.boxes.size());
    }
    on_device_.device().refill<Run>(
        runs_, first_runs_.back(), 1, [&](std::size_t first, std::span<Run> part) {
          parallel_for(
              tiles_.size(), 32, task_.engine.threads, [&](std::size_t from, std::size_t to) {
                for (std::size_t tile = from; tile < to; ++tile) {
                  const std::size_t start = std::max(first, first_runs_[tile]);
                  const std::size_t end = std::min(first + part.size(), first_runs_[tile + 1]);
                  if (start >= end) continue;
                  std::copy_n(&tiles_[tile].runs[start - first_runs_[tile]], end - start,
                              &part[start - first]);
                }
              });
        });
  }

  [[nodiscard]] KernelTask numbered(std::size_t tile, const Interactions& interactions,
                                    std::size_t left, std::size_t top) const {
    const auto narrow = [](std::size_t index) { return static_cast<std::uint32_t>(index); };
    return {narrow(first_runs_[tile] + interactions.first_run), interactions.run_count,
            interactions.parent == no_parent ? no_parent
                                             : narrow(first_boxes_[tile] + interactions.parent),
            narrow(left), narrow(top)};
  }

  /// A launch for each generation, since a box starts from its parent's sums.
  template <typename Real>
  void sum_onto_nodes() {
    const Packer<Real> packer(task_, design_.arithmetic);
    std::vector<std::array<Real, 4>> boxes;
    std::vector<std::vector<KernelTask>> generations;
    for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
      for (const TileLists::Box& box : tiles_[tile].boxes) {
        if (box.generation == generations.size()) generations.emplace_back();
        generations[box.generation].push_back(numbered(tile, box.interactions, boxes.size(), 0));
        const Position centre = packer.scaled(box.nodes.centre);
        const Position half = packer.scaled(box.nodes.half);
        boxes.push_back({static_cast<Real>(centre.x), static_cast<Real>(centre.y),
                         static_cast<Real>(half.x), static_cast<Real>(half.y)});
      }
    }
    std::vector<KernelTask> tasks;
    for (const auto& some : generations) tasks.insert(tasks.end(), some.begin(), some.end());

    const opencl::Device& device = on_device_.device();
    device.upload(boxes_, boxes);
    device.upload(node_tasks_, tasks);
    device.reserve(node_sums_,
                   boxes.size() * design_.box_nodes() * on_device_.channel_count() * sizeof(Real));
    std::uint32_t first = 0;
    for (const auto& some : generations) {
      const auto count = static_cast<std::uint32_t>(some.size());
      device.launch(
          node_program_, "sum_onto_nodes",
          {count * (design_.box_nodes() / kernels_.node_patch.size()), on_device_.shapes().group},
          {on_device_.frame(), on_device_.positions(), on_device_.channels(), runs_, node_tasks_,
           first, count, rule_, boxes_, node_sums_});
      first += count;
    }
  }

  /// Sends the lists and starts the kernels, after which the host no longer needs the lists.
  KernelWindow start_summing(const Window& window) {
    send_runs();
    const bool is_grid = task_.targets.grid().has_value();
    std::vector<KernelTask> tasks;
    places_.clear();
    for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
      for (const auto& [interactions, own] : tiles_[tile].leaves) {
        if (is_grid) {
          tasks.push_back(
              numbered(tile, interactions, own.column - window.column, own.row - window.row));
          continue;
        }
        for (std::size_t i = 0; i < round_up(own.columns, kernels_.leaf.width()); ++i) {
          if (i % kernels_.leaf.width() == 0)
            tasks.push_back(numbered(tile, interactions, places_.size(), 0));
          places_.push_back(i < own.columns ? regions_->place(own.column + i) : no_point);
        }
      }
    }
    const KernelWindow padded =
        is_grid ? on_device_.send_window(window, kernels_.leaf) : on_device_.send_places(places_);
    const opencl::Device& device = on_device_.device();
    // An upload waits for the kernels before it, so this one goes first.
    device.upload(leaf_tasks_, tasks);
    with_real(design_.arithmetic, [&]<typename Real>(Real) { sum_onto_nodes<Real>(); });
    device.launch(leaf_program_, "sum_onto_leaves",
                  {tasks.size() * (kernels_.leaf.size() / kernels_.leaf_patch.size()),
                   on_device_.shapes().group},
                  {on_device_.frame(), on_device_.positions(), on_device_.channels(), runs_,
                   leaf_tasks_, static_cast<std::uint32_t>(tasks.size()), rule_, boxes_, node_sums_,
                   padded, on_device_.places(), on_device_.values(padded)});
    device.flush();
    return padded;
  }

  const Task& task_;
  Design design_;
  TreePoints points_;
  DeviceTask on_device_;
  TreeKernels kernels_;
  opencl::Program leaf_program_;
  opencl::Program node_program_;
  opencl::Buffer rule_;

  // Of the strip.
  std::optional<Regions> regions_;
  /// The place of each of the kernels' targets, where those aren't cells.
  std::vector<std::size_t> places_;
  std::vector<TileLists> tiles_;
  std::vector<std::size_t> first_runs_;
  std::vector<std::size_t> first_boxes_;
  opencl::Buffer runs_;
  opencl::Buffer boxes_;
  opencl::Buffer node_tasks_;
  opencl::Buffer leaf_tasks_;
  opencl::Buffer node_sums_;
};

}  // namespace

std::vector<opencl::Recipe> recipes(const Task& task, const Design& design,
                                    const opencl::Device& device) {
  return TreeKernels({task, device, Method::tree, design.arithmetic}, design).recipes;
}

std::unique_ptr<Evaluator> on_device(const Task& task, const Design& design,
                                     const opencl::Device& device) {
  return std::make_unique<DeviceTree>(task, design, device);
}

}  // namespace idwgrid::tree
