#include <limits>

#include "methods/neighbors/evaluators.hpp"
#include "methods/neighbors/sweep.hpp"
#include "methods/shared/costs.hpp"
#include "methods/shared/host_sums.hpp"
#include "model/plane_fit.hpp"

namespace idwgrid::neighbors {
namespace {

class HostNeighbors : public Evaluator {
 public:
  explicit HostNeighbors(const Task& task) : sites_(task) {}

  [[nodiscard]] std::size_t batch_size() const override {
    const double each = costs::neighborhood(sites_.task(), {}, true);
    const double bytes = sites_.task().targets.grid() ? 1 : 128;
    const double fitting = static_cast<double>(sites_.task().memory) / bytes;
    return static_cast<std::size_t>(std::clamp(0.25 / each, 4096.0, std::max(fitting, 4096.0)));
  }

  void evaluate(const Window& window, const Output& output) override {
    weigh_on_host(sites_, Patches(sites_.task(), window), {}, output);
  }

  [[nodiscard]] const Sites& sites() const { return sites_; }

 private:
  Sites sites_;
};

/// Turns the neighbours' weights into those that give the plane's value. False, with nothing
/// changed, where all of them lie on the taper's edge.
bool fit_plane(const Sites& sites, const Model& model, const Target& target,
               std::span<const Neighbor> neighbors, bool has_beyond, std::vector<double>& weights) {
  const Task& task = sites.task();
  const double beyond = has_beyond
                            ? std::sqrt(std::ranges::max(neighbors, {}, &Neighbor::squared).squared)
                            : HUGE_VAL;
  const Taper taper(model, task.selection, beyond);
  const std::size_t count = neighbors.size();
  weights.resize(4 * count);
  const auto own = [&](std::size_t i) { return std::span(weights).subspan(count + 3 * i, 3); };
  PlaneFit plane;
  for (std::size_t i = 0; i < count; ++i) {
    const Position at = sites.at(neighbors[i].site);
    const Position heading =
        task.selection.needs_offsets() ? task.metric().heading(target.at, at) : Position{};
    const Position offset = task.metric().offset(target.at, at, neighbors[i].squared);
    const double weight = weights[i] * taper.at(std::sqrt(neighbors[i].squared), heading);
    std::ranges::copy(std::array{offset.x, offset.y, weight}, own(i).begin());
    plane.add(offset, weight);
  }
  plane.solve(taper.radius());
  for (std::size_t i = 0; i < count && plane.weight() > 0; ++i) {
    weights[i] = own(i)[2] * plane.factor({own(i)[0], own(i)[1]});
  }
  weights.resize(count);
  return plane.weight() > 0;
}

}  // namespace

void store_value(const Sites& sites, const Model& model, const Target& target,
                 std::span<const Neighbor> neighbors, BandRange bands, std::vector<double>& weights,
                 const Output& output, std::optional<Fit> fit) {
  const double smoothing = model.smoothing * model.smoothing;
  std::size_t count = 0;
  double nearest = HUGE_VAL;
  weights.resize(neighbors.size());
  for (std::size_t i = 0; i < neighbors.size(); ++i) {
    count += neighbors[i].taken;
    // A target with a point on it needs only to have a value, which CoincidentPoints replaces.
    weights[i] =
        std::max(neighbors[i].squared + smoothing, std::numeric_limits<double>::denorm_min());
    nearest = std::min(nearest, weights[i]);
  }
  for (double& weight : weights)
    weight = std::min(weight / nearest, std::numeric_limits<double>::max());
  inverse_powers(weights, model.power / 2);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    weights[i] *= neighbors[i].taken * sites.means(neighbors[i].site, 0, target.left_out).weight;
  }
  const bool has_beyond = model.neighbors > 0 && count > model.neighbors;
  if (fit.value_or(model.fit) == Fit::plane &&
      !fit_plane(sites, model, target, neighbors, has_beyond, weights) && has_beyond) {
    const std::vector<Neighbor> within =
        neighborhood_of(sites, Selection::counted(model, sites.task().targets.rounding()), target);
    return store_value(sites, model, target, within, bands, weights, output, Fit::mean);
  }
  const double total = sum_in_pairs(0, weights.size(), [&](std::size_t i) { return weights[i]; });

  for (std::size_t band = bands.first; band < bands.last; ++band) {
    const double weighted = sum_in_pairs(0, weights.size(), [&](std::size_t i) {
      return weights[i] * sites.means(neighbors[i].site, band, target.left_out).mean;
    });
    output.store(band, target.column, target.row,
                 count < model.min_points ? std::nan("") : weighted / total);
  }
}

void weigh_on_host(const Sites& sites, const Patches& patches, std::span<const std::uint64_t> slots,
                   const Output& output) {
  sweep(sites, {.selection = sites.task().selection, .values = true}, patches, slots, output);
}

const Sites* sites_on_host(const Evaluator& evaluator) {
  const auto* own = dynamic_cast<const HostNeighbors*>(&evaluator);
  return own != nullptr ? &own->sites() : nullptr;
}

std::unique_ptr<Evaluator> on_host(const Task& task) {
  return std::make_unique<HostNeighbors>(task);
}

}  // namespace idwgrid::neighbors
