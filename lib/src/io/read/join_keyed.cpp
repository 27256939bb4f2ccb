#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "base/dates.hpp"
#include "io/read/join.hpp"
#include "io/read/values.hpp"

namespace idwgrid {
namespace {

class KeyedJoin {
 public:
  void add(const PointSet& part) {
    ++parts_;
    const std::vector<std::size_t> bands = places_of(part.bands);
    std::vector<std::size_t> point_of(part.size());
    for (std::size_t i = 0; i < part.size(); ++i) point_of[i] = point_for(part, i, bands);
    check_keyed_size(all_.bands.size(), all_.size());
    for (std::size_t band = 0; band < bands.size(); ++band) {
      std::vector<double>& values = all_.bands[bands[band]].values;
      values.resize(all_.size(), std::nan(""));
      for (std::size_t i = 0; i < part.size(); ++i) {
        const double value = part.bands[band].values[i];
        if (!std::isnan(value)) values[point_of[i]] = value;
      }
    }
  }

  /// Bands that all came with the first part keep its order.
  [[nodiscard]] PointSet finish(std::size_t first_bands) {
    for (Band& band : all_.bands) band.values.resize(all_.size(), std::nan(""));
    if (all_.bands.size() == first_bands) return std::move(all_);
    std::vector<std::string> names(all_.bands.size());
    std::ranges::transform(all_.bands, names.begin(), &Band::name);
    std::vector<Band> sorted;
    for (const std::size_t i : text::natural_order(names))
      sorted.push_back(std::move(all_.bands[i]));
    all_.bands = std::move(sorted);
    return std::move(all_);
  }

 private:
  /// The points with one location and weight.
  struct Site {
    std::vector<std::size_t> points;
    /// How many of them the part at hand has taken or passed over.
    std::size_t part = 0;
    std::size_t tried = 0;
  };

  std::vector<std::size_t> places_of(const std::vector<Band>& bands) {
    std::map<std::string, std::size_t> earlier_namesakes;
    std::vector<std::size_t> places;
    for (const Band& band : bands) {
      const auto [place, is_new] =
          band_places_.try_emplace({band.name, earlier_namesakes[band.name]++}, all_.bands.size());
      if (is_new) all_.bands.push_back({band.name});
      places.push_back(place->second);
    }
    return places;
  }

  /// One that has no value yet in the bands where point `i` of `part` has one.
  std::size_t point_for(const PointSet& part, std::size_t i,
                        const std::vector<std::size_t>& bands) {
    const auto is_free = [&](std::size_t point) {
      for (std::size_t band = 0; band < bands.size(); ++band) {
        const std::vector<double>& values = all_.bands[bands[band]].values;
        const bool is_taken = point < values.size() && !std::isnan(values[point]);
        if (is_taken && !std::isnan(part.bands[band].values[i])) return false;
      }
      return true;
    };
    Site& site = sites_[{part.x[i], part.y[i], part.weights.empty() ? 1 : part.weights[i]}];
    if (std::exchange(site.part, parts_) != parts_) site.tried = 0;
    while (site.tried < site.points.size() && !is_free(site.points[site.tried])) ++site.tried;
    if (site.tried == site.points.size()) {
      site.points.push_back(all_.size());
      all_.x.push_back(part.x[i]);
      all_.y.push_back(part.y[i]);
      if (!part.weights.empty()) all_.weights.push_back(part.weights[i]);
    }
    return site.points[site.tried++];
  }

  /// A band's values may end early, where the rest are missing.
  PointSet all_;
  std::size_t parts_ = 0;
  std::map<std::pair<std::string, std::size_t>, std::size_t> band_places_;
  std::map<std::array<double, 3>, Site> sites_;
};

}  // namespace

PointSet join_keyed_points(std::vector<Input>& inputs) {
  if (inputs.size() == 1) return std::move(inputs[0].points);
  const std::size_t first_bands = inputs[0].points.bands.size();
  KeyedJoin join;
  for (Input& input : inputs) join.add(std::exchange(input.points, {}));
  return join.finish(first_bands);
}

}  // namespace idwgrid
