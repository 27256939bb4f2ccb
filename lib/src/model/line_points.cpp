// Points along lines. Parts that meet end to end are first joined into chains, and each chain is
// then divided into equal lengths. A chain's points follow from its shape alone, so they are the
// same however densely it was drawn, however it was cut into parts, and in either direction.
#include <algorithm>
#include <cmath>
#include <compare>
#include <numeric>
#include <utility>

#include "model/checks.hpp"
#include "model/flats.hpp"
#include "model/lines.hpp"
#include "model/longitudes.hpp"
#include "model/point_summary.hpp"
#include "model/tin.hpp"

namespace idwgrid {
namespace {

/// The indices of vertices that are joined in this order. A ring ends where it began.
using Chain = std::vector<std::size_t>;

/// The most points that the lines of a model's fixed shapes, or its breaklines, become.
constexpr double most_exact_points = 1e6;
/// The most for the lines among the points, whose spacing the user may have chosen.
constexpr double most_line_points = 1e8;

/// A vertex is a corner where the line turns or tilts by more than about 10 degrees.
constexpr double corner_cosine = 0.985;

/// By position, and then by values.
std::strong_ordering vertex_order(const PointSet& drawn, std::size_t one, std::size_t other) {
  const auto order = [&](const std::vector<double>& column) {
    const double a = std::isnan(column[one]) ? HUGE_VAL : column[one];
    const double b = std::isnan(column[other]) ? HUGE_VAL : column[other];
    return static_cast<int>(a > b) - static_cast<int>(a < b);
  };
  int found = order(drawn.x);
  if (found == 0) found = order(drawn.y);
  for (std::size_t i = 0; found == 0 && i < drawn.bands.size(); ++i)
    found = order(drawn.bands[i].values);
  return found <=> 0;
}

/// The runs of joined vertices, as they were drawn. A vertex without any value ends a run.
std::vector<Chain> drawn_parts(const PointSet& drawn) {
  const auto is_used = [&](std::size_t i) {
    return std::ranges::any_of(drawn.bands,
                               [&](const Band& band) { return takes_part(drawn, band, i); });
  };
  std::vector<Chain> parts;
  for (const auto& [from, to] : joined_points(drawn)) {
    if (!is_used(from) || !is_used(to)) continue;
    if (parts.empty() || parts.back().back() != from) parts.push_back({from});
    parts.back().push_back(to);
  }
  return parts;
}

/// Joins the parts wherever exactly two of their ends meet, with the same values.
std::vector<Chain> chains_of(const PointSet& drawn) {
  const std::vector<Chain> parts = drawn_parts(drawn);
  // The ends of part i are numbered 2 i and 2 i + 1.
  const auto vertex = [&](std::size_t end) {
    return end % 2 == 0 ? parts[end / 2].front() : parts[end / 2].back();
  };
  const auto is_before = [&](std::size_t a, std::size_t b) {
    return std::is_lt(vertex_order(drawn, vertex(a), vertex(b)));
  };
  std::vector<std::size_t> ends(2 * parts.size());
  std::iota(ends.begin(), ends.end(), 0);
  std::ranges::sort(ends, is_before);
  std::vector partners(ends.size(), no_point);
  for (auto first = ends.begin(); first != ends.end();) {
    const auto last = std::upper_bound(first, ends.end(), *first, is_before);
    if (last - first == 2) {
      partners[first[0]] = first[1];
      partners[first[1]] = first[0];
    }
    first = last;
  }

  // Chains with loose ends come first, and whatever they leave is a ring.
  std::stable_partition(ends.begin(), ends.end(),
                        [&](std::size_t end) { return partners[end] == no_point; });
  std::vector<Chain> chains;
  std::vector<bool> is_taken(parts.size());
  for (std::size_t end : ends) {
    if (is_taken[end / 2]) continue;
    Chain& chain = chains.emplace_back(1, vertex(end));
    for (; end != no_point && !is_taken[end / 2]; end = partners[end ^ 1U]) {
      const Chain& part = parts[end / 2];
      is_taken[end / 2] = true;
      if (end % 2 == 0) chain.insert(chain.end(), part.begin() + 1, part.end());
      if (end % 2 == 1) chain.insert(chain.end(), part.rbegin() + 1, part.rend());
    }
  }
  return chains;
}

/// A chain, measured along its length.
class Course {
 public:
  Course(const PointSet& drawn, Chain chain, const Metric& metric)
      : drawn_(&drawn), chain_(std::move(chain)), is_sphere_(metric.is_sphere()) {
    is_ring_ = std::is_eq(vertex_order(drawn, chain_.front(), chain_.back()));
    if (is_ring_) start_ring();
    Bounds box = no_box;
    for (const std::size_t i : chain_) box = joined(box, box_at({drawn.x[i], drawn.y[i]}));
    // One scale serves the whole chain, so that the lengths of a segment's parts add up.
    const LocalMap map(metric, {0, centre_of(box).y});
    for (std::size_t i = 1; i < chain_.size(); ++i) {
      const Position step = step_to(i);
      steps_.push_back(map.offset({step.x, centre_of(box).y + step.y}, 0));
      along_.push_back(along_.back() + std::hypot(steps_.back().x, steps_.back().y));
    }
  }

  [[nodiscard]] double length() const { return along_.back(); }

  /// Appends points about `spacing` apart, from one end to the other, and with `keeps_corners` from
  /// each corner to the next. Even the smallest ring gets three.
  void append_points(double spacing, bool keeps_corners, PointSet& points) const {
    append_point(1, 0, points);
    for (std::size_t first = 0, last = 1; last < chain_.size(); ++last) {
      const bool is_end = last + 1 == chain_.size();
      if (!is_end && !(keeps_corners && is_corner(last))) continue;
      const double span = along_[last] - along_[first];
      const double fewest = span == 0 ? 0 : (is_ring_ && span == length() ? 3 : 1);
      // The shift keeps rounding from deciding the count for a line of round length.
      const double count = std::max(std::floor(span / spacing + 0.500001), fewest);
      std::size_t end = first + 1;
      for (std::size_t i = 1; static_cast<double>(i) < count; ++i) {
        const double at = along_[first] + span * (static_cast<double>(i) / count);
        while (along_[end] < at) ++end;
        append_point(end, (at - along_[end - 1]) / (along_[end] - along_[end - 1]), points);
      }
      if (count > 0 && !(is_end && is_ring_)) append_point(last, 1, points);
      first = last;
    }
  }

 private:
  /// From the vertex before this one, in the points' coordinates.
  [[nodiscard]] Position step_to(std::size_t i) const {
    const double east = drawn_->x[chain_[i]] - drawn_->x[chain_[i - 1]];
    return {is_sphere_ ? std::remainder(east, 360) : east,
            drawn_->y[chain_[i]] - drawn_->y[chain_[i - 1]]};
  }

  /// A ring starts at its outermost vertex in a direction that no drawn edge is square to.
  void start_ring() {
    chain_.pop_back();
    const double west = drawn_->x[chain_[0]];
    const auto outward = [&](std::size_t i) {
      const double x = is_sphere_ ? turned_towards(drawn_->x[i], west) : drawn_->x[i];
      return x + 0.3183098861837907 * drawn_->y[i];
    };
    std::rotate(chain_.begin(), std::ranges::min_element(chain_, {}, outward), chain_.end());
    chain_.push_back(std::size_t{chain_.front()});
  }

  [[nodiscard]] bool is_corner(std::size_t i) const {
    const std::vector<double>& z = drawn_->bands[0].values;
    const auto [before, after] = std::array{steps_[i - 1], steps_[i]};
    const double rise_before = z[chain_[i]] - z[chain_[i - 1]];
    const double rise_after = z[chain_[i + 1]] - z[chain_[i]];
    // A vertex that is drawn twice has no direction, and counts as a corner.
    return before.x * after.x + before.y * after.y + rise_before * rise_after <=
           corner_cosine * std::hypot(before.x, before.y, rise_before) *
               std::hypot(after.x, after.y, rise_after);
  }

  /// The point at this share of the way to vertex `i` from the one before.
  void append_point(std::size_t i, double share, PointSet& points) const {
    const std::size_t from = chain_[i - 1];
    const std::size_t to = chain_[i];
    const auto between = [&](double start, double end) {
      return share == 0 ? start : (share == 1 ? end : start + share * (end - start));
    };
    const double x = drawn_->x[from];
    points.x.push_back(between(x, is_sphere_ ? turned_towards(drawn_->x[to], x) : drawn_->x[to]));
    points.y.push_back(between(drawn_->y[from], drawn_->y[to]));
    for (std::size_t band = 0; band < points.bands.size(); ++band) {
      // A model's lines have one value for all the bands.
      const Band& own = drawn_->bands[std::min(band, drawn_->bands.size() - 1)];
      points.bands[band].values.push_back(between(own.values[from], own.values[to]));
    }
    if (!drawn_->weights.empty()) points.weights.push_back(drawn_->weights[from]);
  }

  const PointSet* drawn_;
  Chain chain_;
  bool is_sphere_;
  bool is_ring_ = false;
  /// Each segment, in the metric's lengths.
  std::vector<Position> steps_;
  /// The length up to each vertex.
  std::vector<double> along_ = {0};
};

struct Courses {
  Courses(const PointSet& drawn, const Metric& metric) {
    for (Chain& chain : chains_of(drawn))
      length += all.emplace_back(drawn, std::move(chain), metric).length();
  }

  std::vector<Course> all;
  double length = 0;
};

/// Appends the points along the lines of `drawn`, and calls `after_line` after each line's.
void sample_contours(const PointSet& drawn, const Model& model, PointSet& points,
                     const std::function<void()>& after_line) {
  const Courses courses(drawn, Metric(model, drawn));
  const double spacing = *with_line_spacing(model, drawn).line_spacing;
  if (courses.length / spacing > most_line_points) {
    throw UsageError(prose("at a ", "line-spacing"_option, " of ", spacing, ", the lines would be ",
                           std::round(courses.length / spacing), " points\nGive a longer one."));
  }
  for (const Course& course : courses.all) {
    course.append_points(spacing, false, points);
    after_line();
  }
}

/// Takes the values from the vertices of `drawn`, which `points` has at the same indices. A TIN
/// keeps them, since it follows a line more closely with its corners too.
void clear_vertices(const PointSet& drawn, const Model& model, PointSet& points) {
  if (model.fit == Fit::tin) return;
  for (const Chain& part : drawn_parts(drawn)) {
    for (Band& band : points.bands) {
      for (const std::size_t vertex : part) band.values[vertex] = std::nan("");
    }
  }
}

/// Adds a line as exact vertices, at `value` or else at its own heights.
void draw_exactly(const Line& line, std::optional<double> value, PointSet& drawn) {
  const LinePart part = {drawn.lines.empty() ? 1 : drawn.lines.back().feature + 1};
  // A lone vertex is drawn twice, as a line without length.
  for (std::size_t i = 0; i < (line.x.size() == 1 ? 2 : line.x.size()); ++i) {
    const std::size_t vertex = i % line.x.size();
    drawn.x.push_back(line.x[vertex]);
    drawn.y.push_back(line.y[vertex]);
    drawn.bands[0].values.push_back(value ? *value : line.z[vertex]);
    drawn.weights.push_back(1e50);
    drawn.lines.push_back(part);
  }
}

/// The edges of the flat polygons, or else all the other lines.
void sample_exactly(const Model& model, bool of_flats, double lag, PointSet& points) {
  PointSet shores{.bands = {{}}};
  PointSet breaklines{.bands = {{}}};
  for (const Fixed& fixed : model.fixed) {
    if (fixed.is_flat != of_flats) continue;
    for (const Line& line : fixed.lines) draw_exactly(line, fixed.value, shores);
  }
  for (const Line& line : model.breaklines) {
    if (!of_flats) draw_exactly(line, {}, breaklines);
  }

  const Metric metric(model, points);
  points.weights.resize(points.size(), 1);
  const auto sample = [&](const PointSet& drawn, double spacing, bool keeps_corners) {
    const Courses courses(drawn, metric);
    spacing = std::max(spacing, courses.length / most_exact_points);
    for (const Course& course : courses.all) course.append_points(spacing, keeps_corners, points);
  };
  // Beside a steep bank the surface would sag between points that lie farther apart.
  sample(shores, lag / (of_flats ? 8 : 2), false);
  sample(breaklines, lag / 16, true);
}

}  // namespace

void contours_in_batches(PointSet points, const Model& model,
                         const std::function<void(PointSet)>& take) {
  const Flats flats(model, Metric(model, points).is_sphere());
  PointSet batch = rows_of(points, {});
  const auto hand_over = [&](std::size_t fewest) {
    if (batch.size() < fewest) return;
    flats.clear(batch);
    take(std::exchange(batch, rows_of(points, {})));
  };
  constexpr std::size_t batch_size = 1U << 15U;
  sample_contours(points, model, batch, [&] { hand_over(batch_size); });
  clear_vertices(points, model, points);
  for (std::size_t i = 0; i < points.size(); ++i) {
    append_point(batch, points, i);
    hand_over(i + 1 < points.size() ? batch_size : 0);
  }
}

std::optional<PointsAndModel> lines_as_points(const PointSet& points, const Model& model,
                                              double lag) {
  if (lag == 0 && !model.variograms.empty()) lag = model.variograms[0].lag;
  const bool has_exact_lines = model.fit == Fit::kriging && has_lines(model) && lag > 0;
  const bool has_edges = model.fit == Fit::tin && has_lines(model);
  if (!model.line_spacing && !has_exact_lines && !has_edges && !has_flats(model))
    return std::nullopt;

  PointsAndModel result = {points, model};
  result.points.lines = {};
  result.model.line_spacing.reset();
  if (model.line_spacing) {
    sample_contours(points, model, result.points, [] {});
    clear_vertices(points, model, result.points);
  }
  if (has_exact_lines) sample_exactly(model, false, lag, result.points);
  if (has_flats(model)) Flats(model, Metric(model, points).is_sphere()).clear(result.points);
  if (has_exact_lines) {
    sample_exactly(model, true, lag, result.points);
    std::erase_if(result.model.fixed, [](const Fixed& fixed) { return !fixed.is_flat; });
    result.model.breaklines = {};
  }
  if (has_edges) add_tin_lines(result.model, result.points);
  // Lines alone make no map of a band without readings.
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    if (!has_any_value(points, points.bands[band]))
      std::ranges::fill(result.points.bands[band].values, std::nan(""));
  }
  return result;
}

}  // namespace idwgrid
