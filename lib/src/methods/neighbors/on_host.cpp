#include <limits>

#include "methods/costs.hpp"
#include "methods/host_sums.hpp"
#include "methods/neighbors/evaluators.hpp"

namespace idwgrid::neighbors {
namespace {

/// Sums `term(i)` in blocks, so that rounding doesn't grow with the count.
template <typename Term>
double sum_of(std::size_t first, std::size_t last, const Term& term) {
  if (last - first > 64) {
    const std::size_t middle = (first + last) / 2;
    return sum_of(first, middle, term) + sum_of(middle, last, term);
  }
  double sum = 0;
  for (std::size_t i = first; i < last; ++i) sum += term(i);
  return sum;
}

void store_value(const Sites& sites, const Target& target, std::span<const Neighbor> neighbors,
                 std::vector<double>& weights, const Output& output) {
  const Job& job = sites.job();
  const double smoothing = job.model.smoothing * job.model.smoothing;
  std::size_t count = 0;
  double nearest = HUGE_VAL;
  weights.resize(neighbors.size());
  for (std::size_t i = 0; i < neighbors.size(); ++i) {
    count += neighbors[i].places;
    // A target with a point on it needs only to have a value, which Contacts replaces.
    weights[i] =
        std::max(neighbors[i].squared + smoothing, std::numeric_limits<double>::denorm_min());
    nearest = std::min(nearest, weights[i]);
  }
  for (double& weight : weights)
    weight = std::min(weight / nearest, std::numeric_limits<double>::max());
  inverse_powers(weights, job.model.power / 2);
  const double total =
      sum_of(0, weights.size(), [&](std::size_t i) { return weights[i] *= neighbors[i].places; });

  const std::size_t left_out = sites.left_out(target.column);
  for (std::size_t band = 0; band < job.bands(); ++band) {
    const double weighted = sum_of(0, weights.size(), [&](std::size_t i) {
      return weights[i] * sites.mean(neighbors[i].site, band, left_out);
    });
    output.store(band, target.column, target.row,
                 count < job.model.min_points ? std::nan("") : weighted / total);
  }
}

class HostNeighbors : public Evaluator {
 public:
  explicit HostNeighbors(const Job& job) : sites_(job) {}

  [[nodiscard]] std::size_t batch_size() const override {
    const double each = costs::neighborhood(sites_.job(), {}, true);
    const double fitting = static_cast<double>(sites_.job().memory) / 128;
    return static_cast<std::size_t>(std::clamp(0.25 / each, 4096.0, std::max(fitting, 4096.0)));
  }

  void evaluate(const Window& window, const Output& output) override {
    weigh_on_host(sites_, Patches(sites_.job(), window), {}, output);
  }

 private:
  Sites sites_;
};

}  // namespace

void weigh_on_host(const Sites& sites, const Patches& patches, std::span<const std::uint64_t> slots,
                   const Output& output) {
  for_each_neighborhood(sites, sites.job().selection, patches, slots, [&] {
    return [&, weights = std::vector<double>()](const Target& target,
                                                std::span<const Neighbor> neighbors) mutable {
      store_value(sites, target, neighbors, weights, output);
    };
  });
}

std::unique_ptr<Evaluator> on_host(const Job& job) {
  return std::make_unique<HostNeighbors>(job);
}

}  // namespace idwgrid::neighbors
