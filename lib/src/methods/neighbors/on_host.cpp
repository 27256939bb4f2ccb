#include <limits>

#include "methods/neighbors/evaluators.hpp"
#include "methods/shared/costs.hpp"
#include "methods/shared/host_sums.hpp"

namespace idwgrid::neighbors {
namespace {

class HostNeighbors : public Evaluator {
 public:
  explicit HostNeighbors(const Task& task) : sites_(task) {}

  [[nodiscard]] std::size_t batch_size() const override {
    const double each = costs::neighborhood(sites_.task(), {}, true);
    const double fitting = static_cast<double>(sites_.task().memory) / 128;
    return static_cast<std::size_t>(std::clamp(0.25 / each, 4096.0, std::max(fitting, 4096.0)));
  }

  void evaluate(const Window& window, const Output& output) override {
    weigh_on_host(sites_, Patches(sites_.task(), window), {}, output);
  }

 private:
  Sites sites_;
};

}  // namespace

void store_value(const Sites& sites, const Model& model, const Target& target,
                 std::span<const Neighbor> neighbors, BandRange bands, std::vector<double>& weights,
                 const Output& output) {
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
  const double total = sum_in_pairs(0, weights.size(), [&](std::size_t i) {
    return weights[i] *=
           neighbors[i].taken * sites.means(neighbors[i].site, 0, target.left_out).weight;
  });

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
  for_each_neighborhood(sites, sites.task().selection, patches, slots, [&] {
    return [&, weights = std::vector<double>()](const Target& target,
                                                std::span<const Neighbor> neighbors) mutable {
      store_value(sites, sites.task().model, target, neighbors, {0, sites.task().bands()}, weights,
                  output);
    };
  });
}

std::unique_ptr<Evaluator> on_host(const Task& task) {
  return std::make_unique<HostNeighbors>(task);
}

}  // namespace idwgrid::neighbors
