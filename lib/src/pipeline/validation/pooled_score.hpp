// One score for the readings of several bands.
#pragma once

#include <cmath>
#include <span>

#include "idwgrid/validation.hpp"

namespace idwgrid {

/// Every reading counts equally, so a band counts by its number of them.
[[nodiscard]] inline Score pooled_score(std::span<const Score> scores) {
  Score all;
  for (const Score& each : scores) all.count += each.count;
  if (all.count == 0) return score({}, {});
  for (const Score& each : scores) {
    if (each.count == 0) continue;
    const double share = static_cast<double>(each.count) / static_cast<double>(all.count);
    all.rmse = std::hypot(all.rmse, std::sqrt(share) * each.rmse);
    all.mae += share * each.mae;
    all.bias += share * each.bias;
  }
  return all;
}

}  // namespace idwgrid
