// A device lists each patch's candidates, then ranks and weighs them. What that leaves open, such
// as ties, points on the area's boundary and patches beside a dense cluster, a GPU searches for
// target by target. The host settles the rest.
#include "search/on_device.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/parallel.hpp"
#include "search/sweep.hpp"
#include "task/costs.hpp"

namespace idwgrid::neighbors {
namespace {

std::size_t slots_in_patch(const Task& task) {
  return task.targets.grid() ? Patches::side * Patches::side : Patches::place_slots;
}

unsigned lanes_in_patch(const KernelPlan& plan) {
  if (searched_on(plan.task(), plan.device().traits()) != Searched::none) return 1;
  return std::min<unsigned>(plan.shapes().of_cells.lanes, Patches::side);
}

/// Kernels are compiled for a few numbers of neighbours: the next of those has this many more.
std::size_t spare_ranks(const Task& task) {
  constexpr std::array<std::size_t, 9> sizes = {0, 1, 4, 8, 12, 16, 24, 40, max_on_device};
  const std::size_t wanted = std::min(task.model.neighbors, max_on_device);
  return *std::ranges::lower_bound(sizes, wanted) - wanted;
}

opencl::Recipe neighbors_recipe(const KernelPlan& plan) {
  const Task& task = plan.task();
  const Searched searched = searched_on(task, plan.device().traits());
  opencl::Recipe recipe = {{"power", "metric", "accumulator", "selection", "bins"},
                           plan.defines({lanes_in_patch(plan)})};
  opencl::Defines& defines = recipe.defines;
  defines["SHARING"] = 1;
  defines["SECTORS"] = task.selection.sectors() > 1;
  defines["ELLIPSE"] = task.selection.ellipse().has_value();
  defines["SLOTS"] = static_cast<long>(slots_in_patch(task));
  defines["CIRCLE"] = 0;
  if (searched != Searched::all) {
    recipe.files.insert(recipe.files.end(), {"candidates", "plane", "neighbors"});
    defines["NEIGHBORS"] = task.model.neighbors > 0
                               ? static_cast<long>(task.selection.limit() + spare_ranks(task))
                               : 0;
    defines["PLANE"] = task.model.fit == Fit::plane;
    defines["CIRCLE"] = std::isfinite(task.selection.squared_reach()) && !task.selection.ellipse();
  }
  if (searched != Searched::none) {
    recipe.files.emplace_back("search");
    defines["ROOM"] = places_in_sectors(task.selection) <= 16 ? 48 : 128;
  }
  return recipe;
}

class DeviceNeighbors : public Evaluator {
 public:
  DeviceNeighbors(const Task& task, const opencl::Device& device)
      : task_(task),
        searched_(searched_on(task, device.traits())),
        unsorted_(task),
        // Sorting pays where the host needs it anyway, and in a CPU's caches.
        points_(searched_ == Searched::none || device.traits().is_cpu() ? sites()
                                                                        : std::as_const(unsorted_)),
        on_device_(device, Method::neighbors, points_, choose_arithmetic(task, device)),
        slots_(slots_in_patch(task)),
        expected_(costs::candidates(task)),
        scanner_(device),
        program_(device.build(neighbors_recipe(on_device_))) {
    // Past this many, the host's index is quicker than reading them all for each target.
    const double limit = (device.traits().is_cpu() ? 768 : 8192) + 32 * costs::selected(task);
    max_candidates_ =
        static_cast<std::uint32_t>(std::min(limit, device.traits().cuts_long_loops ? 256 : 0x1p20));
    with_real(on_device_.arithmetic(), [&]<typename Real>(Real) { send_rules<Real>(); });
    bins_ = bin_points(points_, on_device_, scanner_);
    if (searched_ != Searched::none) search_.emplace(points_, on_device_, 2 * max_candidates_);
  }

  [[nodiscard]] std::size_t batch_size() const override {
    const std::size_t real = on_device_.arithmetic().real_bytes();
    const std::size_t own =
        (on_device_.channel_count() + 1) * real + (task_.targets.grid() ? 0 : 128);
    const std::size_t patch = slots_ * own + 64 + 8 * static_cast<std::size_t>(expected_);
    // The lists' lengths are summed in 32 bits.
    const std::size_t patches =
        std::min<std::size_t>(on_device_.buffer_budget(1) / patch, UINT32_MAX / max_candidates_);
    const double each = searched_ == Searched::all ? costs::search(task_, on_device_.device())
                                                   : costs::neighborhood(task_, on_device_.device(),
                                                                         real == sizeof(double));
    return std::min(patches * (task_.targets.grid() ? slots_ : slots_ / 2),
                    static_cast<std::size_t>(std::clamp(0.25 / each, 4096.0, 0x1p24)));
  }

  void evaluate(const Window& window, const Output& output) override {
    const Patches patches(task_, window);
    const bool is_grid = task_.targets.grid().has_value();
    const KernelWindow padded =
        is_grid ? on_device_.send_window(window, {Patches::side, 1, Patches::side})
                : on_device_.send_places(patches.places());
    if (searched_ != Searched::all &&
        !list_candidates(padded, static_cast<std::uint32_t>(patches.size()))) {
      for (const Window& half : halves_of(window)) evaluate(half, output);
      return;
    }
    const opencl::Buffer& values = on_device_.values(padded);
    if (search_) search_->start(patches.size());
    if (search_ ? searched_ == Searched::in_doubt : task_.selection.has_barriers()) {
      on_device_.device().reserve(extents_,
                                  patches.size() * slots_ * on_device_.arithmetic().real_bytes());
    }
    if (is_grid) {
      std::size_t done = 0;
      on_device_.fetch_values(padded, window, output, [&](std::size_t rows) {
        // Whole patches, and whole groups.
        const std::size_t slots = round_up(rows, Patches::side) * padded[2];
        const std::size_t last = round_up(slots, group() * Patches::side);
        weigh(padded, std::exchange(done, last), last, values);
      });
    } else {
      weigh(padded, 0, patches.size() * slots_, values);
      on_device_.fetch_values(patches.places(), output);
    }
    const std::vector<std::uint64_t> open =
        search_ ? search_->left(patches.size()) : left_by_lists(patches);
    if (!open.empty())
      sweep(sites(), {.selection = task_.selection, .values = true}, patches, open, output);
  }

  [[nodiscard]] opencl::GroupLimits group_limits() const override {
    return on_device_.device().group_limits(
        program_, searched_ == Searched::all ? "search_targets" : "weigh_neighbors");
  }

 private:
  [[nodiscard]] std::size_t group() const { return on_device_.shapes().group; }

  /// Most jobs on a GPU leave the host nothing, and so never sort the points.
  const Sites& sites() {
    if (!sites_) sites_.emplace(task_);
    return *sites_;
  }

  /// Queues the kernels for these slots, counted through the patches.
  void weigh(const KernelWindow& padded, std::size_t first, std::size_t last,
             const opencl::Buffer& values) const {
    const unsigned lanes = lanes_in_patch(on_device_);
    const opencl::Range range = {(last - first) / lanes, group(), 1, first / lanes};
    if (searched_ != Searched::all) {
      on_device_.device().launch(
          program_, "weigh_neighbors", range,
          {on_device_.frame(), rules_, on_device_.positions(), on_device_.channels(), padded,
           on_device_.places(), starts_, lists_, values, open_, extents_});
    }
    if (search_) search_->launch(program_, range, rules_, bins_, padded, open_, extents_, values);
  }

  /// Each patch's bits for the targets that their lists didn't settle.
  [[nodiscard]] std::vector<std::uint64_t> left_by_lists(const Patches& patches) const {
    const opencl::Device& device = on_device_.device();
    std::vector<std::uint64_t> open = device.download<std::uint64_t>(open_, patches.size());
    if (!task_.selection.has_barriers()) return open;
    with_real(on_device_.arithmetic(), [&]<typename Real>(Real) {
      const std::size_t bytes = patches.size() * slots_ * sizeof(Real);
      device.view(extents_, bytes, [&](const void* extents, const auto& wait_for) {
        wait_for(bytes);
        open_beside_barriers(patches, static_cast<const Real*>(extents), open);
      });
    });
    return open;
  }

  static std::array<Window, 2> halves_of(const Window& window) {
    const bool by_columns = window.columns > window.rows;
    const auto length = by_columns ? &Window::columns : &Window::rows;
    std::array halves = {window, window};
    halves[0].*length /= 2;
    halves[1].*length -= halves[0].*length;
    (by_columns ? halves[1].column : halves[1].row) += halves[0].*length;
    return halves;
  }

  /// The struct `Rules` of kernels/selection.cl.
  template <typename Real>
  void send_rules() {
    const double unit = on_device_.arithmetic().unit;
    const Ellipse ellipse = task_.selection.ellipse().value_or(Ellipse{1, 1, 0});
    const Position axis = direction_at(ellipse.angle);
    const double minor = std::min(ellipse.along, ellipse.across);
    const double major = std::max(ellipse.along, ellipse.across);
    const double middle = task_.targets.middle_longitude();
    const std::array wide = {
        (task_.selection.ellipse() ? major * major : task_.selection.squared_reach()) / unit / unit,
        std::pow(minor * task_.metric().least_stretch() / unit, 2),
        major / minor,
        task_.metric().elongation(),
        axis.x,
        axis.y,
        unit / ellipse.along,
        unit / ellipse.across,
        (middle - 180) / unit,
        (middle + 180) / unit,
        static_cast<double>(task_.model.min_points),
        std::max(2 * task_.selection.tie_at(0) / unit, 1e-30),
        task_.tolerance(),
        static_cast<double>(spare_ranks(task_))};
    std::array<Real, wide.size()> rules{};
    std::ranges::transform(wide, rules.begin(),
                           [](double rule) { return static_cast<Real>(rule); });
    on_device_.device().upload(rules_, rules);
  }

  /// The device knows no barriers, so its value stands only where none comes among the neighbours.
  template <typename Real>
  void open_beside_barriers(const Patches& patches, const Real* extents,
                            std::span<std::uint64_t> open) const {
    const double unit = on_device_.arithmetic().unit;
    parallel_for(
        patches.size(), 256, task_.engine.threads, [&](std::size_t first, std::size_t last) {
          std::vector<Target> group;
          std::vector<Segment> nearby;
          for (std::size_t patch = first; patch < last; ++patch) {
            const std::span own(extents + patch * slots_, slots_);
            const auto in_frame = [&](double extent, const Bounds& box) {
              const double squared =
                  std::min(extent * unit * unit, task_.selection.squared_reach());
              const double distance = 1.001 * std::sqrt(squared) + task_.selection.tie_at(0);
              return task_.metric().frame_radius(box, distance);
            };
            patches.list(patch, ~open[patch], group);
            Bounds box = no_box;
            for (const Target& target : group) box = joined(box, box_at(target.at));
            if (group.empty()) continue;
            const double widest = in_frame(std::ranges::max(own), box);
            if (!sites_->barriers()->find_in(
                    {box.west - widest, box.south - widest, box.east + widest, box.north + widest},
                    48, nearby)) {
              open[patch] = Patches::every_slot;
              continue;
            }
            for (std::size_t i = 0; !nearby.empty() && i < group.size(); ++i) {
              const double radius = in_frame(own[group[i].slot], box);
              const auto is_near = [&](const Segment& segment) {
                return segment.squared_gap(group[i].at) <=
                       std::pow(radius + 2 * segment.rounding, 2);
              };
              if (std::ranges::any_of(nearby, is_near))
                open[patch] |= std::uint64_t{1} << group[i].slot;
            }
          }
        });
  }

  /// False where the lists of so many patches don't fit the memory.
  bool list_candidates(const KernelWindow& padded, std::uint32_t patches) {
    if (patches > UINT32_MAX / max_candidates_) return false;
    const opencl::Device& device = on_device_.device();
    device.reserve(starts_, (patches + std::size_t{1}) * sizeof(std::uint32_t));
    device.reserve(discs_, patches * 4 * on_device_.arithmetic().real_bytes());
    device.reserve(open_, patches * sizeof(std::uint64_t));
    device.launch(program_, "count_candidates", {patches + std::size_t{1}, group()},
                  {on_device_.frame(), rules_, on_device_.positions(), bins_.layout, bins_.size,
                   bins_.starts, bins_.table, bins_.points, padded, on_device_.places(),
                   max_candidates_, discs_, starts_, open_});
    scanner_.exclusive(starts_, patches + std::size_t{1});
    std::uint32_t total = 0;
    device.read(starts_, patches * sizeof total, std::as_writable_bytes(std::span(&total, 1)));
    if (patches > 1 && total * sizeof total > on_device_.buffer_budget(2)) return false;
    device.reserve(lists_, total * sizeof total);
    device.launch(
        program_, "list_candidates", {patches, group()},
        {on_device_.frame(), rules_, on_device_.positions(), bins_.layout, bins_.size, bins_.starts,
         bins_.table, bins_.points, padded, on_device_.places(), discs_, starts_, lists_});
    return true;
  }

  const Task& task_;
  Searched searched_;
  std::optional<Sites> sites_;
  PointList unsorted_;
  /// In their order on the device.
  const PointList& points_;
  DeviceTask on_device_;
  std::size_t slots_;
  double expected_;
  std::uint32_t max_candidates_ = 0;
  opencl::Scanner scanner_;
  opencl::Program program_;
  opencl::Buffer rules_;
  Bins bins_;
  std::optional<DeviceSearch> search_;

  // For each patch of the batch.
  opencl::Buffer discs_;
  opencl::Buffer starts_;
  opencl::Buffer lists_;
  opencl::Buffer open_;
  opencl::Buffer extents_;
};

}  // namespace

std::vector<opencl::Recipe> recipes(const Task& task, const opencl::Device& device) {
  return {opencl::Scanner::recipe(),
          neighbors_recipe({task, device, Method::neighbors, choose_arithmetic(task, device)})};
}

std::unique_ptr<Evaluator> on_device(const Task& task, const opencl::Device& device) {
  return std::make_unique<DeviceNeighbors>(task, device);
}

}  // namespace idwgrid::neighbors
