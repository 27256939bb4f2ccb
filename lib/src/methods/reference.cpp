#include "methods/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace idwgrid {
namespace {

struct Term {
  double squared_distance;
  double value;
};

/// Neumaier's compensated sum.
class Sum {
 public:
  void add(double term) {
    const double total = total_ + term;
    lost_ += std::abs(total_) >= std::abs(term) ? (total_ - total) + term : (term - total) + total_;
    total_ = total;
  }
  [[nodiscard]] double total() const { return total_ + lost_; }

 private:
  double total_ = 0;
  double lost_ = 0;
};

}  // namespace

double reference_value(const PointSet& points, const Band& band, const Model& model,
                       const Targets& targets, std::size_t column, std::size_t row) {
  const Position target = targets.position(column, row);
  std::vector<Term> terms;
  terms.reserve(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (std::isnan(band.values[i]) || i == targets.left_out(column)) continue;
    const Position point = targets.in_frame(points.x[i], points.y[i]);
    terms.push_back({squared_distance(target, point), band.values[i]});
  }
  if (terms.empty()) return std::numeric_limits<double>::quiet_NaN();

  const double smoothing = model.smoothing * model.smoothing;
  const double contact = targets.contact_radius() * targets.contact_radius();
  const double nearest = std::ranges::min(terms, {}, &Term::squared_distance).squared_distance;
  const bool on_a_point = smoothing == 0 && model.power > 0 && nearest <= contact;
  const auto [lowest, highest] = std::ranges::minmax(terms, {}, &Term::value);
  const double centre = lowest.value / 2 + highest.value / 2;

  Sum weights;
  Sum weighted;
  for (const Term& term : terms) {
    // Relative to the nearest point's, a weight can't overflow, and underflows only if negligible.
    const double weight =
        on_a_point ? static_cast<double>(term.squared_distance <= contact)
                   : std::pow((nearest + smoothing) / (term.squared_distance + smoothing),
                              model.power / 2);
    weights.add(weight);
    weighted.add(weight * (term.value - centre));
  }
  return std::clamp(centre + weighted.total() / weights.total(), lowest.value, highest.value);
}

}  // namespace idwgrid
