// The weights that make one target's value, for one pattern of gaps.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/message.hpp"
#include "methods/series/stations.hpp"

namespace idwgrid::series {

/// Names the first option of the model that a Row doesn't act on; empty where there is none.
[[nodiscard]] std::optional<OptionName> unknown_to_rows(const Model& model);

/// One thread's.
class Row {
 public:
  struct Term {
    std::uint32_t point;
    /// Among the target's candidates.
    std::uint32_t candidate;
    double weight;
  };

  explicit Row(Search& search) : search_(search), stations_(search.stations()) {}

  /// The weights add up to 1, and there are none where the target has no value. Every point that
  /// bears on them is there, if only with a weight of 0. Those with NaN in `values`, which may be
  /// empty, take no part. Searches as deep as it must.
  [[nodiscard]] std::span<const Term> weigh(Nearby& nearby, std::span<const double> values);

  /// The sum of the weights times `scaled(value)`, or NaN.
  template <typename Scaled>
  [[nodiscard]] double value(Nearby& nearby, std::span<const double> values, const Scaled& scaled) {
    double sum = weigh(nearby, values).empty() ? std::nan("") : 0;
    for (const Term& term : terms_) sum += term.weight * scaled(values[term.point]);
    return sum;
  }

 private:
  [[nodiscard]] bool has(const Nearby& nearby, std::uint32_t point) const {
    return point != nearby.left_out && (values_.empty() || !std::isnan(values_[point]));
  }
  /// Fills the terms with the points' own weights times their shares, and returns the places given.
  std::size_t select(Nearby& nearby, std::size_t limit);
  void rank_chains(Nearby& nearby, std::size_t limit) const;
  bool weigh_coincident(const Nearby& nearby);
  void weigh_by_distance(const Nearby& nearby);
  bool fit_plane(const Nearby& nearby, bool has_beyond);

  Search& search_;
  const Stations& stations_;
  std::span<const double> values_;
  std::vector<Term> terms_;
  /// The places left in each sector.
  std::vector<std::size_t> room_;
};

}  // namespace idwgrid::series
