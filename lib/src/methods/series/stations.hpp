// The distinct locations of a set of points, whatever values they have, and the search among them.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "methods/neighbors/barriers.hpp"
#include "model/quadtree.hpp"
#include "model/selection.hpp"

namespace idwgrid::series {

/// A position in a space where straight lines rank as the metric does: on the sphere, chords.
struct Point3 {
  double x = 0;
  double y = 0;
  double z = 0;
};

[[nodiscard]] inline double squared_chord(const Point3& a, const Point3& b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

/// A station near a target.
struct Candidate {
  double squared = 0;
  double distance = 0;
  /// For the distance alone, over that of the first candidate. Only a series sets it.
  double weight = 0;
  /// Metric::offset, for a plane.
  Position offset;
  std::uint32_t station = 0;
  std::uint32_t sector = 0;
};

/// One target, and the nearest stations that it sees in its area.
struct Nearby {
  Position at;
  Point3 in_space;
  std::size_t left_out = no_point;
  /// In the order of their rank. With each come all that tie with it.
  std::vector<Candidate> candidates;
  /// How many stations the search was for.
  std::size_t depth = 0;
  /// The area holds no others.
  bool is_whole = false;
  /// Some tie with a third but not with each other, so their rank depends on which have values.
  bool has_chain = false;
  /// With sectors, the squared distance beyond which a deeper search passes over each. It holds for
  /// one pattern of gaps.
  std::vector<double> sector_reach;
};

/// The points and the targets outlive it. At least one point has a weight.
class Stations {
 public:
  Stations(const PointSet& points, Model model, const Engine& engine, const Targets& targets);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const Targets& targets() const { return targets_; }
  [[nodiscard]] const Selection& selection() const { return selection_; }

  [[nodiscard]] std::size_t size() const { return in_space_.size(); }
  [[nodiscard]] std::span<const Quadtree::Entry> points_at(std::size_t station) const {
    return tree_.entries().subspan(starts_[station], starts_[station + 1] - starts_[station]);
  }
  [[nodiscard]] Position position(std::size_t station) const {
    return points_at(station).front().position;
  }
  [[nodiscard]] double weight_of(std::size_t point) const {
    return weights_.empty() ? 1 : weights_[point];
  }
  /// Each station is one point, of weight 1.
  [[nodiscard]] bool is_plain() const {
    return weights_.empty() && size() == tree_.entries().size();
  }

  /// Moves to a target, which is counted row after row in the window, and forgets the candidates.
  void aim(Nearby& nearby, const Window& window, std::size_t target) const;

  /// By the metric, to well within the tolerance.
  [[nodiscard]] double squared(const Nearby& from, std::size_t station) const;

  /// The weight at one squared distance over that at another, which is not greater.
  [[nodiscard]] double relative_weight(double squared, double nearest) const {
    const double smoothing = model_.smoothing * model_.smoothing;
    const double ratio = (nearest + smoothing) / (squared + smoothing);
    return model_.power == 2 ? ratio : std::pow(ratio, model_.power / 2);
  }

  /// Model::max_gap with its rounding; infinite where there is none.
  [[nodiscard]] double gap() const {
    return model_.max_gap ? *model_.max_gap + selection_.rounding_at(*model_.max_gap) : HUGE_VAL;
  }

 private:
  friend class Search;

  struct Box {
    Point3 low = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
    Point3 high = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    /// A leaf's stations.
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  [[nodiscard]] Point3 in_space(Position position) const;

  Model model_;
  const Targets& targets_;
  Selection selection_;
  std::span<const double> weights_;
  std::optional<neighbors::Barriers> barriers_;
  Quadtree tree_;
  /// Each station's first entry, and then the end.
  std::vector<std::uint32_t> starts_;
  BigVector<Point3> in_space_;
  /// One for each node.
  std::vector<Box> boxes_;
  /// For a grid on the sphere, the cosine and sine of each column's and each row's angle.
  std::vector<Position> meridians_;
  std::vector<Position> parallels_;
  /// A shorter squared chord has too few digits to give its arc.
  double least_chord_;
};

/// One thread's. It is quickest where each target is close to the one before.
class Search {
 public:
  explicit Search(const Stations& stations) : stations_(stations) {}

  [[nodiscard]] const Stations& stations() const { return stations_; }

  /// Lists the `depth` nearest stations, less those that may tie with one beyond.
  void find(Nearby& nearby, std::size_t depth);
  void deepen(Nearby& nearby) { find(nearby, 2 * nearby.depth); }

 private:
  struct Found {
    double squared_chord;
    std::uint32_t index;
  };

  [[nodiscard]] bool is_hidden(const Nearby& nearby, std::size_t station) const;
  [[nodiscard]] bool wants(const Found& station) const;
  [[nodiscard]] bool may_want(const Bounds& box, double squared_gap) const;
  void visit(std::uint32_t node);
  void trim();
  void rank_ties(Nearby& nearby, double listed) const;

  const Stations& stations_;
  /// Set where the search is a deeper one, which passes over shadows and full sectors.
  const Nearby* choosy_ = nullptr;
  Point3 from_;
  std::size_t depth_ = 0;
  /// Every station with a shorter squared chord is found.
  double bound_ = HUGE_VAL;
  BigVector<Found> found_;
  /// No station that the search passed over has a shorter squared chord.
  double passed_ = 0;
  /// A target nearer to `void_centre_` than the root of this has no station in its area.
  double squared_void_ = 0;
  Point3 void_centre_;
};

}  // namespace idwgrid::series
