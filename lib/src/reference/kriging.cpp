#include "reference/kriging.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <map>

#include "model/checks.hpp"

namespace idwgrid {
namespace {

using kriging::Block;
using kriging::Spot;

/// The side of the largest blocks with an edge between two coordinates.
double parting_side(double a, double b) {
  if (a == b) return 0;
  if ((a < 0) != (b < 0)) return HUGE_VAL;
  double side = std::ldexp(1, std::ilogb(a - b));
  while (std::floor(a / (2 * side)) != std::floor(b / (2 * side))) side *= 2;
  return side;
}

bool comes_first_in_z_order(const Spot& a, const Spot& b) {
  std::size_t deciding = 0;
  double widest = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (const double side = parting_side(a[axis], b[axis]); side >= widest) {
      widest = side;
      deciding = axis;
    }
  }
  return a[deciding] < b[deciding];
}

class KrigingOracle {
 public:
  KrigingOracle(const PointSet& points, std::size_t band, const Variogram& variogram,
                const Targets& targets, std::span<const Window> cells)
      : points_(points),
        band_(points.bands[band]),
        dimensions_(targets.metric().is_sphere() ? 3 : 2),
        kernel_(variogram, dimensions_ == 3, 1) {
    std::map<Spot, Numbers> readings;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (!takes_part(points, band_, i)) continue;
      if (std::abs(band_.values[i]) > unit_) unit_ = std::ldexp(1, std::ilogb(band_.values[i]));
      readings[kriging::site_at(kriging::spot_at(points.x[i], points.y[i], dimensions_ == 3))]
          .push_back(i);
    }
    kernel_ = {variogram, dimensions_ == 3, unit_};
    for (auto& [spot, own] : readings) sites_.push_back({spot, std::move(own)});
    std::ranges::sort(sites_, comes_first_in_z_order, &Site::spot);
    for (const Window& cell : cells)
      targets_.push_back(
          {kriging::spot_of_target(targets, cell.column, cell.row), targets.left_out(cell.column)});
  }

  std::vector<Kriged> results() {
    double magnitude = 1;
    const auto numbers_of = [&](const auto& all) {
      Numbers numbers;
      for (const auto& each : all) {
        numbers.push_back(numbers.size());
        magnitude = std::max(magnitude, kriging::magnitude(each.spot));
      }
      return numbers;
    };
    const Numbers sites = numbers_of(sites_);
    const Numbers targets = numbers_of(targets_);
    reserve_ = sites;
    const auto kept = static_cast<std::ptrdiff_t>(std::min(sites.size(), kriging::most_members));
    std::ranges::partial_sort(reserve_, reserve_.begin() + kept, {},
                              [&](std::size_t i) { return kriging::lot_of(sites_[i].spot); });
    reserve_.resize(static_cast<std::size_t>(kept));
    divide(Block::root(magnitude), sites, {}, targets);

    std::vector<Kriged> all;
    for (const Target& target : targets_)
      all.push_back({static_cast<double>(target.values / target.weight) * unit_,
                     std::sqrt(static_cast<double>(target.variances / target.weight)) * unit_});
    return all;
  }

 private:
  using Numbers = std::vector<std::size_t>;
  /// Sites, with their scales.
  using Scales = std::map<std::size_t, double>;

  struct Site {
    Spot spot;
    Numbers points;
  };

  struct Target {
    Spot spot;
    std::size_t left_out;
    /// Sums over its patches, by their weights.
    long double values = 0;
    long double variances = 0;
    long double weight = 0;
  };

  /// `sites` and `targets` are those in the block's square, and `offered` comes with its members.
  void divide(const Block& block, const Numbers& sites, Scales offered, const Numbers& targets) {
    // In Z order, a cell's sites follow one another.
    const double side = block.side / kriging::cells_per_side;
    for (auto first = sites.begin(); first != sites.end();) {
      Block cell = {{}, side};
      for (unsigned axis = 0; axis < dimensions_; ++axis)
        cell.centre[axis] = side * (std::floor(sites_[*first].spot[axis] / side) + 0.5);
      const auto last = std::partition_point(first, sites.end(), [&](std::size_t site) {
        return Block{cell.centre, side / 2}.square_holds(sites_[site].spot);
      });
      const auto distance = [&](std::size_t site) { return cell.distance_of(sites_[site].spot); };
      offered.emplace(*std::ranges::min_element(first, last, {}, distance), side);
      first = last;
    }

    for (unsigned number = 0; number < 1U << dimensions_; ++number) {
      const Block child = block.child(number, dimensions_);
      const auto in_square = [&](Numbers numbers, const auto& all) {
        std::erase_if(numbers, [&](std::size_t i) { return !child.square_holds(all[i].spot); });
        return numbers;
      };
      const Numbers covered = in_square(targets, targets_);
      if (covered.empty()) continue;
      const Numbers inside = in_square(sites, sites_);
      std::vector<std::pair<std::size_t, double>> ranked(offered.begin(), offered.end());
      std::ranges::stable_sort(ranked, {}, [&](const auto& one) {
        return child.rank(sites_[one.first].spot, one.second);
      });
      if (inside.size() > kriging::most_inside) {
        ranked.resize(std::min(ranked.size(), kriging::most_members));
        divide(child, inside, {ranked.begin(), ranked.end()}, covered);
        continue;
      }
      Numbers members = inside;
      const auto add = [&](std::size_t site) {
        if (members.size() < kriging::most_members && std::ranges::count(members, site) == 0)
          members.push_back(site);
      };
      for (const auto& [site, scale] : ranked) add(site);
      for (const std::size_t site : reserve_) add(site);
      std::map<std::size_t, Numbers> by_left_out;
      for (const std::size_t target : covered)
        by_left_out[targets_[target].left_out].push_back(target);
      for (const auto& [left_out, own] : by_left_out) krige(child, members, left_out, own);
    }
  }

  struct Members {
    std::vector<Spot> spots;
    std::vector<double> values;
    std::vector<double> weights;
  };

  [[nodiscard]] Members taking_part(const Block& block, const Numbers& sites,
                                    std::size_t left_out) const {
    Members all;
    for (const std::size_t site : sites) {
      long double weights = 0;
      long double sum = 0;
      for (const std::size_t point : sites_[site].points) {
        if (point == left_out) continue;
        const long double weight = points_.weights.empty() ? 1 : points_.weights[point];
        weights += weight;
        sum += weight * band_.values[point];
      }
      if (weights == 0) continue;
      all.spots.push_back(sites_[site].spot);
      all.values.push_back(static_cast<double>(sum / weights) / unit_);
      all.weights.push_back(static_cast<double>(weights));
    }
    const auto [lowest, highest] = kriging::credible_range(all.values);
    Members kept;
    for (std::size_t i = 0; i < all.spots.size(); ++i) {
      if (!block.square_holds(all.spots[i]) && (all.values[i] < lowest || all.values[i] > highest))
        continue;
      kept.spots.push_back(all.spots[i]);
      kept.values.push_back(all.values[i]);
      kept.weights.push_back(all.weights[i]);
    }
    return kept;
  }

  /// The textbook's system: the variogram between the members, bordered so that weights add up
  /// to 1.
  void krige(const Block& block, const Numbers& sites, std::size_t left_out, const Numbers& targets,
             const std::optional<kriging::Kernel>& rougher = {}) {
    const kriging::Kernel& kernel = rougher ? *rougher : kernel_;
    const Members members = taking_part(block, sites, left_out);
    const std::vector<Spot>& spots = members.spots;
    if (spots.empty()) return;
    Spot sides{};
    for (const Spot& from : spots) {
      for (const Spot& to : spots) {
        for (std::size_t axis = 0; axis < 3; ++axis)
          sides[axis] = std::max(sides[axis], to[axis] - from[axis]);
      }
    }
    const double jitter = kernel.jitter(sides);
    const double border = jitter / kriging::jitter_share;
    const auto count = static_cast<Eigen::Index>(spots.size());
    const auto variogram_to = [&](const Spot& spot) {
      Eigen::VectorXd column = Eigen::VectorXd::Constant(count + 1, border);
      for (std::size_t i = 0; i < spots.size(); ++i)
        column.data()[i] = kernel.at(kernel.scaled(spots[i], spot)) - kernel.on_site;
      return column;
    };

    Eigen::MatrixXd matrix = Eigen::MatrixXd::Constant(count + 1, count + 1, border);
    Eigen::VectorXd values = Eigen::VectorXd::Zero(count + 1);
    const double usual = kriging::usual_weight(members.weights);
    for (Eigen::Index i = 0; i < count; ++i) {
      const auto member = static_cast<std::size_t>(i);
      matrix.col(i) = variogram_to(spots[member]);
      matrix(i, i) = -kernel.noise(members.weights[member], usual) - jitter;
      values(i) = members.values[member] - members.values[0];
    }
    matrix(count, count) = 0;
    Eigen::PartialPivLU<Eigen::MatrixXd> solver(matrix);
    const auto squares = [&] { return -values.dot(solver.solve(values)); };
    const auto exact = std::ranges::count_if(
        members.weights, [](double weight) { return weight >= kriging::exact_weight; });
    const double freedom =
        kriging::degrees_of_freedom(spots.size(), static_cast<std::size_t>(exact));
    if (const auto other = kernel.for_rougher(squares() / freedom, sides); other && !rougher)
      return krige(block, sites, left_out, targets, other);
    const auto [lowest, highest] = std::ranges::minmax(members.values);
    if (const double more = kernel.damping(jitter, squares(), spots.size(), highest - lowest);
        more > 0) {
      matrix.diagonal().head(count).array() -= more;
      solver.compute(matrix);
    }
    const double factor = squares() / freedom;

    for (const std::size_t number : targets) {
      Target& target = targets_[number];
      const Eigen::VectorXd column = variogram_to(target.spot);
      const Eigen::VectorXd weights = solver.solve(column);
      long double blend = block.side;
      for (unsigned axis = 0; axis < dimensions_; ++axis)
        blend *= block.blend(axis, target.spot[axis]);
      target.values += blend * (members.values[0] + weights.dot(values));
      target.variances +=
          blend * std::abs(factor) * std::max(weights.dot(column) + kernel.nugget, 0.0);
      target.weight += blend;
    }
  }

  const PointSet& points_;
  const Band& band_;
  unsigned dimensions_;
  kriging::Kernel kernel_;
  /// Values are divided by this, so that their squares can't overflow.
  double unit_ = 0x1p-1000;
  /// In Z order.
  std::vector<Site> sites_;
  Numbers reserve_;
  std::vector<Target> targets_;
};

}  // namespace

std::vector<Kriged> reference_kriging(const PointSet& points, std::size_t band,
                                      const Variogram& variogram, const Targets& targets,
                                      std::span<const Window> cells) {
  return KrigingOracle(points, band, variogram, targets, cells).results();
}

}  // namespace idwgrid
